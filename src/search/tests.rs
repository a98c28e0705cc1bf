//! The searches, through the library.

mod solver;

use std::sync::{Arc, mpsc};
use std::time::Duration;

use crate::board::Board;
use crate::common::network::SeededNetwork;
use crate::common::{mv, position, random_games};
use crate::eval::Evaluation;
use crate::eval::nnue::Network;
use crate::mate::mate_in_one;
use crate::search::node_type::Pv;
use crate::search::textbook::{Method, search};
use crate::search::tt::{DEPTH_UNSEARCHED, TtEntry};
use crate::search::value::{NO_VALUE, SUPERIOR, is_estimate};
use crate::search::worker::Worker;
use crate::search::{Bound, Params, STACK_SIZE, Searcher, Signals, Task, TranspositionTable, pvs};
use crate::simd::{Scalar, Tier};
use crate::{Color, Conclusion, Decision, Engine, Event, Limits, Position, Score};

/// It counts material, so that what the tests expect does not hang on a network.
fn engine(options: &[(&str, &str)]) -> Engine {
    let mut engine = Engine::new();
    let usual = [("Threads", "1"), ("USI_Hash", "4"), ("EvalFile", "<material>"), ("USI_OwnBook", "false")];
    for (name, value) in usual.iter().chain(options) {
        engine.set_option(name, value).unwrap();
    }
    engine
}

/// A test's own thread has too little stack for a [`Searcher`].
fn on_search_stack(check: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK_SIZE).spawn(check).unwrap().join().unwrap();
}

fn think(engine: &mut Engine, position: &Position, limits: Limits) -> Conclusion {
    engine.go(position, limits, |_| {}).unwrap().wait()
}

fn verdict(options: &[(&str, &str)], game: &str, depth: u32) -> (String, Score) {
    let best = think(&mut engine(options), &position(game), Limits::depth(depth)).progress.variations.remove(0);
    (best.moves[0].to_string(), best.score)
}

#[test]
fn the_textbook_searches_agree_and_the_pruning_ones_need_far_fewer_nodes() {
    let mut nodes = [0; 3];
    for game in random_games(11, 18, 60) {
        let board = game.board();
        let depth = if board.legal_moves().len() < 70 { 3 } else { 2 };
        let solutions = [Method::Minimax, Method::AlphaBeta, Method::Pvs].map(|method| search(method, board, depth));
        for (total, solution) in nodes.iter_mut().zip(solutions) {
            assert_eq!((solution.value, solution.best_move), (solutions[0].value, solutions[0].best_move), "{board:?}");
            *total += solution.nodes;
        }
    }
    assert!(nodes[1] < nodes[0] / 5 && nodes[2] < nodes[0] / 5, "{nodes:?}");
}

#[test]
fn the_mate_probe_is_always_right_and_finds_most_mates() {
    let (mut mates, mut found) = (0, 0);
    for game in random_games(12, 600, 150) {
        for board in game.boards().iter().filter(|board| !board.in_check()) {
            let mating: Vec<_> =
                board.legal_moves().iter().copied().filter(|&mv| board.gives_check(mv) && board.mates(mv)).collect();
            let probed = mate_in_one(board);
            assert!(probed.is_none_or(|mv| mating.contains(&mv)), "{board:?} {probed:?}");
            mates += usize::from(!mating.is_empty());
            found += usize::from(probed.is_some());
        }
    }
    assert!(mates > 1000 && found * 100 > mates * 85, "{found} of {mates}");
}

#[test]
fn every_tier_searches_the_same_nodes() {
    let bytes = SeededNetwork::half_kp(64, [16, 32]).bytes();
    let network = Arc::new(Network::from_bytes(&bytes).unwrap());
    let results = |tier, evaluation: &Evaluation| {
        let (mut searcher, table) = (Searcher::new(tier, evaluation).unwrap(), TranspositionTable::new(1).unwrap());
        let tasks = random_games(13, 6, 24).map(|game| Task { nodes: 5000, ..Task::new(game) });
        tasks.map(|task| searcher.search_alone(&task, &table)).collect::<Vec<_>>()
    };
    let compare = move || {
        for evaluation in [Evaluation::Material, Evaluation::Network { network, scale: 16 }] {
            let expected = results(Tier::Scalar, &evaluation);
            for tier in Tier::supported() {
                assert_eq!(results(tier, &evaluation), expected, "{tier}");
            }
        }
    };
    on_search_stack(compare);
}

#[test]
fn a_short_search_prunes_the_root_unless_it_must_rank_or_choose_from_given_moves() {
    let check = || {
        let mut searcher = Searcher::new(Tier::Scalar, &Evaluation::Material).unwrap();
        let mut search = |task: &Task| searcher.search_alone(task, &TranspositionTable::new(1).unwrap());
        let many_drops = Task { depth: 1, ..Task::new(position("sfen 4k4/9/9/9/9/9/9/9/4K4 b GSNLPgsnlp 1")) };
        let (moves, short) = (many_drops.root_moves(), Task { params: Params::short(), ..many_drops.clone() });
        assert!(search(&many_drops).1 >= moves.len() as u64 && search(&short).1 < moves.len() as u64 / 4);
        assert_eq!(search(&Task { multi_pv: moves.len(), ..short.clone() }).0.lines.len(), moves.len());
        assert_eq!(search(&Task { moves: vec![mv("P*9h")], ..short }).0.lines[0].moves[0], mv("P*9h"));

        for game in random_games(15, 60, 120).filter(|game| !game.legal_moves().is_empty()) {
            let (report, _) = search(&Task { depth: 4, params: Params::short(), ..Task::new(game.clone()) });
            assert!(game.legal_moves().contains(&report.lines[0].moves[0]), "{game:?}");
        }
    };
    on_search_stack(check);
}

#[test]
fn pruning_does_not_make_an_inferior_repetition_look_forced() {
    let check = || {
        let task = Task::new(position("sfen 4k4/9/9/9/9/9/9/9/4K4 b p 1"));
        let mut searcher = Searcher::new(Tier::Scalar, &Evaluation::Material).unwrap();
        let (table, signals) = (TranspositionTable::new(1).unwrap(), Signals::new(1, None));
        let mut worker = Worker::new(Scalar, &mut searcher.data, &task, &table, &signals, 0);
        let mut board = *task.position.board();
        for (ply, played) in ["5i5h", "P*4h", "5h4h", "5a5b", "4h5i"].into_iter().enumerate() {
            worker.make_move(&mut board, mv(played), ply);
        }

        // White has given up its pawn, and the TT move returns to the first board without it.
        let (mut child, back) = (board, mv("5b5a"));
        worker.make_move(&mut child, back, 5);
        assert_eq!(worker.terminal_value(&child, 6), Some(SUPERIOR));
        worker.unmake_move();
        let entry = TtEntry::new(Some(back), NO_VALUE, NO_VALUE, DEPTH_UNSEARCHED, Bound::None, false);
        worker.tt.store(board.key(), 5, entry);

        // So far below alpha, every other move is one to prune.
        let value = pvs::search::<Pv>(&mut worker, &board, 5000, SUPERIOR, 1, 5, false);
        assert!(is_estimate(value), "{value}");
    };
    on_search_stack(check);
}

/// Whether the side to move wins within `plies`, by trying everything.
fn wins_within(board: &Board, plies: u32) -> bool {
    plies > 0 && board.legal_moves().iter().any(|&mv| loses_within(&board.after(mv), plies - 1))
}

fn loses_within(board: &Board, plies: u32) -> bool {
    board.legal_moves().iter().all(|&mv| plies > 1 && wins_within(&board.after(mv), plies - 1))
}

#[test]
fn every_variation_is_legal_and_every_short_mate_is_real() {
    let mut mates = 0;
    for threads in ["1", "3"] {
        let mut engine = engine(&[("Threads", threads), ("PvInterval", "0"), ("MultiPV", threads), ("USI_Hash", "1")]);
        for game in random_games(14, 140, 70) {
            let (sender, events) = mpsc::channel();
            let end = engine.go(&game, Limits::nodes(6000), move |event| sender.send(event).unwrap()).unwrap().wait();
            let shown =
                events.try_iter().filter_map(|event| if let Event::Progress(p) = event { Some(p) } else { None });
            for variation in shown.chain([end.progress.clone()]).flat_map(|progress| progress.variations) {
                let mut line = game.clone();
                variation.moves.iter().for_each(|&mv| line.make(mv).unwrap());
            }
            let best = &end.progress.variations[0];

            match (end.decision, best.score) {
                (Decision::Play { mv, .. }, Score::Win(plies @ ..=3)) => {
                    assert!(loses_within(&game.board().after(mv), plies - 1), "{game:?}");
                    mates += 1;
                }
                (Decision::Play { mv, .. }, _) => assert_eq!(best.moves[0], mv),
                (decision, _) => assert_eq!((decision, game.legal_moves()), (Decision::Resign, vec![])),
            }
        }
    }
    assert!(mates > 5, "{mates}");
}

#[test]
fn mates_are_scored_by_their_distance() {
    let mate_in_three = "3sks3/9/4S4/9/9/8B/9/9/9 b S2rb4g4n4l18p 1";
    assert_eq!(verdict(&[], mate_in_three, 12), ("1f5b+".into(), Score::Win(3)));
    assert_eq!(verdict(&[], &format!("{mate_in_three} moves 1f5b+"), 8).1, Score::Loss(2));
}

#[test]
fn the_losing_side_takes_a_repetition_and_the_winning_side_avoids_it() {
    let game = |hands: &str| {
        format!("4k4/9/9/9/9/9/9/9/4K4 w {hands} 1 moves {}5a5b 5i5h 5b5a", "5a5b 5i5h 5b5a 5h5i ".repeat(2))
    };
    assert_eq!(verdict(&[("DrawValueBlack", "-100")], &game("2g"), 6), ("5h5i".into(), Score::Centipawns(-100)));
    assert_ne!(verdict(&[], &game("G"), 6).0, "5h5i");
}

#[test]
fn it_does_not_complete_a_perpetual_check() {
    let game = format!("8k/9/9/9/9/9/9/9/K7R w 2g 1 moves {}1a2a 1i2i 2a1a", "1a2a 1i2i 2a1a 2i1i ".repeat(2));
    assert_ne!(verdict(&[], &game, 1).0, "2i1i");
    let mut only = Limits::depth(3);
    only.moves = vec![mv("2i1i")];
    assert_eq!(think(&mut engine(&[]), &position(&game), only).progress.variations[0].score, Score::Loss(1));
}

#[test]
fn the_move_limit_turns_a_lead_into_a_draw() {
    let ahead = "4k4/9/9/9/9/9/9/9/4K4 b R 99";
    assert_eq!(verdict(&[("MaxMovesToDraw", "100"), ("DrawValueBlack", "0")], ahead, 5).1, Score::Centipawns(0));
    assert!(matches!(verdict(&[("MaxMovesToDraw", "200")], ahead, 5).1, Score::Centipawns(500..)));
}

#[test]
fn it_sees_a_declaration_and_a_try_coming() {
    let one_short = "RB2K2GG/SS5+N+N/7L1/9/9/9/9/9/4k4 b L10P 1";
    assert_eq!(verdict(&[], one_short, 16).1, Score::Win(3));
    assert!(matches!(verdict(&[("EnteringKingRule", "NoEnteringKing")], one_short, 2).1, Score::Centipawns(_)));
    assert_eq!(verdict(&[("EnteringKingRule", "TryRule")], "k8/9/4K4/9/9/9/9/9/9 b - 1", 4).1, Score::Win(3));
    let checks_do_not_help = "9/4K4/9/9/9/k8/9/9/9 w l 1";
    assert_eq!(verdict(&[("EnteringKingRule", "TryRule")], checks_do_not_help, 10).1, Score::Loss(2));
}

/// Plays until a side declares or resigns. The other side has an engine of its own. Returns the last position and decision.
fn play_on(first: &mut Engine, mut game: Position, nodes: u64, most_plies: usize) -> (Position, Option<Decision>) {
    let engines = [first, &mut engine(&[])];
    for ply in 0..most_plies {
        match think(engines[ply % 2], &game, Limits::nodes(nodes)).decision {
            Decision::Play { mv, .. } => game.make(mv).unwrap(),
            decision => return (game, Some(decision)),
        }
    }
    (game, None)
}

#[test]
fn an_entered_king_gathers_its_pieces_and_declares() {
    // Both kings are safe, and only Black has the points. It needs five more pieces in the zone.
    let start = "KG7/GS7/+P+P7/9/9/9/6+p+p+p/6+lsg/6+lgk b 2R2B2S4N2L9P4p 1";
    let (game, end) = play_on(&mut engine(&[("EvalFile", "<empty>")]), position(start), 3000, 61);
    assert_eq!((game.side_to_move(), end), (Color::Black, Some(Decision::Declare)), "{}", game.to_usi());
}

#[test]
fn a_reported_mate_is_played_out() {
    let (mut engine, mut mates) = (engine(&[]), 0);
    for game in random_games(15, 140, 60) {
        engine.prepare().unwrap();
        let end = think(&mut engine, &game, Limits::nodes(20_000));
        let Score::Win(plies @ 5..) = end.progress.variations[0].score else { continue };
        // What follows has too few nodes to find the mate again.
        let (last, end) = play_on(&mut engine, game.clone(), 100, plies as usize + 1);
        assert_eq!((last.side_to_move(), end), (!game.side_to_move(), Some(Decision::Resign)), "{}", last.to_usi());
        mates += 1;
    }
    assert!(mates > 3, "{mates}");
}

#[test]
fn a_known_mate_is_given_up_if_the_move_limit_comes_first() {
    let mate_in_three = |ply: u32| position(&format!("3sks3/9/4S4/9/9/8B/9/9/9 b S2rb4g4n4l18p {ply}"));
    let mut engine = engine(&[("MaxMovesToDraw", "100")]);
    let mut score =
        |game: &Position, depth| think(&mut engine, game, Limits::depth(depth)).progress.variations[0].score;
    assert_eq!(score(&mate_in_three(1), 12), Score::Win(3));
    assert!(matches!(score(&mate_in_three(99), 2), Score::Centipawns(_)));
}

#[test]
fn a_known_mate_is_given_up_if_its_first_move_draws_by_repetition() {
    let mut engine = engine(&[]);
    let mut best = |game: &str, depth| {
        let line = think(&mut engine, &position(game), Limits::depth(depth)).progress.variations.remove(0);
        (line.moves[0], line.score)
    };
    assert_eq!(best("9/4k4/+R8/8+R/9/9/9/9/4K4 b - 1", 12), (mv("1d1b"), Score::Win(3)));
    let cycles = "5b5a 1b1d 5a5b 1d1b ".repeat(2);
    assert_ne!(best(&format!("9/4k3+R/+R8/9/9/9/9/9/4K4 w - 1 moves {cycles}5b5a 1b1d 5a5b"), 1).0, mv("1d1b"));
}

#[test]
fn one_thread_repeats_itself_after_prepare_and_beside_another_engine() {
    let (mut first, mut other) = (engine(&[]), engine(&[("Threads", "2")]));
    let endless = Limits { infinite: true, ..Limits::default() };
    let beside = other.go(&Position::startpos(), endless, |_| {}).unwrap();
    let mut run = || {
        first.prepare().unwrap();
        let progress = think(&mut first, &Position::startpos(), Limits::nodes(20_000)).progress;
        (progress.nodes, progress.variations)
    };
    let once = run();
    assert_eq!(once.0, 20_000);
    assert_eq!(run(), once);
    beside.stop();
    assert!(matches!(beside.wait().decision, Decision::Play { .. }));
}

#[test]
fn far_more_threads_than_cores_still_answer() {
    let mut engine = engine(&[("Threads", "64")]);
    let mut game = Position::startpos();
    for _ in 0..6 {
        let Decision::Play { mv, .. } =
            think(&mut engine, &game, Limits::move_time(Duration::from_millis(20))).decision
        else {
            panic!("no move in {game:?}");
        };
        game.make(mv).unwrap();
    }
}

#[test]
fn a_stopped_multipv_search_gives_lines_of_one_depth() {
    let mut engine = engine(&[("MultiPV", "3")]);
    for nodes in (5000..25_000).step_by(1000) {
        let variations =
            think(&mut engine, &position("startpos moves 7g7f 3c3d"), Limits::nodes(nodes)).progress.variations;
        assert_eq!(variations.iter().map(|line| line.depth).collect::<Vec<_>>(), [variations[0].depth; 3]);
    }
}

#[test]
fn a_panic_in_the_callback_leaves_the_engine_usable() {
    let (mut engine, mut endless, (alive, dead)) = (engine(&[]), Limits::default(), mpsc::channel::<()>());
    endless.infinite = true;
    let search =
        engine.go(&Position::startpos(), endless, move |_| std::panic::resume_unwind(Box::new(format!("{alive:?}"))));
    assert!(search.is_ok() && dead.recv().is_err());
    engine.prepare().unwrap();
}
