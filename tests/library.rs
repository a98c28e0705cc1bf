//! The public API alone, which is all that this file may use.

use std::sync::mpsc::channel;

use idaten::{Color, Engine, Event, Game, Limits, MateVerdict, Position, RecordFormat};

fn engine(options: &[(&str, &str)]) -> Engine {
    let mut engine = Engine::new();
    [("Threads", "1"), ("USI_Hash", "2"), ("USI_OwnBook", "false")]
        .iter()
        .chain(options)
        .for_each(|(name, value)| engine.set_option(name, value).unwrap());
    engine
}

#[test]
fn two_engines_in_one_process_do_not_touch_each_other() {
    let position: Position = "startpos moves 7g7f 3c3d".parse().unwrap();
    let search = |engine: &mut Engine| engine.go(&position, Limits::depth(9), |_| {}).unwrap().wait().progress;
    let alone = search(&mut engine(&[]));

    let mut other = engine(&[("EvalFile", "<material>"), ("Threads", "2"), ("MultiPV", "3")]);
    let (mut endless, (sender, events)) = (Limits::default(), channel());
    endless.infinite = true;
    let running = other.go(&position, endless, move |event| _ = sender.send(event)).unwrap();
    events.recv().unwrap();
    let beside = search(&mut engine(&[]));
    assert_eq!((beside.nodes, beside.variations), (alone.nodes, alone.variations));

    // The first engine has come and gone, and the other is still searching.
    assert!(!events.try_iter().any(|event| matches!(event, Event::Done(_))));
    running.stop();
    assert_eq!(running.wait().progress.variations.len(), 3);
}

#[test]
fn a_record_is_read_solved_and_written() {
    let mut game = Game::read(b"sfen 4k4/9/4P4/9/9/9/9/9/9 b G 1").unwrap().remove(0);
    let verdict = engine(&[]).go_mate(&game.position(), None, |_| {}).unwrap().wait().verdict;
    assert!(matches!(verdict, MateVerdict::Mate { moves, .. } if moves == ["G*5b".parse().unwrap()]));

    game.set_header("先手", "Alice");
    for format in [RecordFormat::Kif, RecordFormat::Ki2, RecordFormat::Csa, RecordFormat::Jkf] {
        let copy = Game::read(game.write(format).as_bytes()).unwrap().remove(0);
        assert_eq!((copy.position(), copy.player(Color::Black)), (game.position(), Some("Alice")));
    }
    assert_eq!(Game::read(b"PI\n+\n+7775FU\n%ILLEGAL_MOVE").unwrap()[0].warnings()[0].line, Some(3));
    assert_eq!(Game::read("▲７六歩\n△５二金".as_bytes()).unwrap_err().line, Some(2));
}
