//! The mate solver at the root.

use super::*;
use crate::Variation;
use crate::search::root_moves::RootMoves;
use crate::search::{PvLine, Report};
use crate::types::score::mated_in;

/// Black mates in 17, by sacrifices.
const MATE: &str = "sfen lr5nl/6k2/6bpp/p1p1S1R2/1P1np2P1/P1P1P3P/3K5/1S3G3/LN5NL b 2G6Pbg2sp 95";
/// Black's best move by the search, 4c5c, allows a long mate.
const TRAP: &str = "sfen lnrk1S1nl/9/p3gG1pp/2ppp4/1p4p2/2P1P4/PPNP2SPP/1K1G5/L2s2+bNL b SPrbg2p 67";

fn best(options: &[(&str, &str)], game: &str, limits: Limits) -> Variation {
    think(&mut engine(options), &position(game), limits).progress.variations.remove(0)
}

#[test]
fn the_solver_finds_a_mate_that_the_search_prunes_and_keeps_us_out_of_one() {
    for lines in ["1", "3"] {
        let (mut engine, mut game) = (engine(&[("MultiPV", lines)]), position(MATE));
        let best = think(&mut engine, &game, Limits::nodes(100_000)).progress.variations.remove(0);
        let Score::Win(plies) = best.score else { panic!("{best:?}") };
        for _ in 0..plies {
            if let Decision::Play { mv, .. } = think(&mut engine, &game, Limits::nodes(20_000)).decision {
                game.make(mv).unwrap();
            }
        }
        assert_eq!(game.outcome(Default::default()).and_then(|it| it.winner), Some(Color::Black));
    }
    // White's pawn move would leave that position.
    let before = position(&MATE.replace("6bpp/p1p1", "p5bpp/2p1").replace(" b ", " w "));
    let limits = |moves: &[&str]| Limits {
        moves: moves.iter().map(|it| it.parse().unwrap()).collect(),
        ..Limits::nodes(400_000)
    };
    assert!(matches!(think(&mut engine(&[]), &before, limits(&["9c9d"])).progress.variations[0].score, Score::Loss(_)));
}

#[test]
fn the_solver_sees_no_mate_after_a_move_that_draws() {
    let game = format!("sfen 4k4/9/9/9/9/9/1g7/8G/K8 w g 1 moves {}5a5b 1h1g 5b5a", "5a5b 1h1g 5b5a 1g1h ".repeat(2));
    let best = think(&mut engine(&[]), &position(&game), Limits::nodes(20_000)).progress.variations.remove(0);
    assert!(best.moves[0].to_string() == "1g1h" && matches!(best.score, Score::Centipawns(-9..9)), "{best:?}");
}

#[test]
fn a_refuted_move_is_not_played_wherever_the_search_stops() {
    for lines in ["1", "2"] {
        let stops = (6000..50_000).step_by(700).map(|nodes| best(&[("MultiPV", lines)], TRAP, Limits::nodes(nodes)));
        let stops: Vec<_> = stops.collect();
        assert!(stops.iter().all(|line| matches!(line.score, Score::Centipawns(_))), "{stops:?}");
        assert!(stops[0].moves[0] == mv("4c5c") && stops.last().unwrap().moves[0] != mv("4c5c"), "{stops:?}");
    }
}

#[test]
fn stopped_lines_stay_in_order_when_the_best_is_refuted() {
    let order = |refutations: &[(usize, usize)]| {
        let mut root = RootMoves::new(&Task::new(Position::startpos()));
        let moves: Vec<_> = root.moves.iter().map(|root| root.mv).collect();
        let lines = (0..3).map(|at| PvLine::of_move(moves[at], 9, -100 * at as i32, Bound::Exact)).collect();
        refutations.iter().for_each(|&(at, plies)| root.moves[at].refutation = Some(mated_in(plies)));
        let lines = root.avoid_losses(Report { lines, ..Report::default() }).lines;
        lines.iter().map(|line| moves.iter().position(|&mv| mv == line.moves[0]).unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(order(&[(0, 8)]), [1, 2, 0]);
    assert_eq!(order(&[(0, 8), (1, 12)]), [2, 1, 0]);
    assert_eq!(order(&[(0, 8), (1, 12), (2, 10)]), [3, 1, 2]);
}

#[test]
fn a_report_names_a_refuted_move_after_another_has_taken_its_place() {
    on_search_stack(|| {
        let mut searcher = Searcher::new(Tier::Scalar, &Evaluation::Material).unwrap();
        let task = Task { nodes: 50_000, uses_solver: true, ..Task::new(position(TRAP)) };
        let (report, _) = searcher.search_alone(&task, &TranspositionTable::new(1).unwrap());
        assert!(report.lost_moves.contains(&mv("4c5c")) && !report.lost_moves.contains(&report.lines[0].moves[0]));
    });
}

#[test]
fn many_lines_leave_the_search_most_of_the_nodes() {
    let line = best(&[("MultiPV", "50")], &MATE.replace(" b ", " w "), Limits::nodes(500_000));
    assert!(line.depth >= 5, "{line:?}");
}

#[test]
fn a_mate_counts_for_both_sides_after_a_repetition_that_does_not_end_the_game() {
    let again = format!("{MATE} moves 4h4i 8a7a 4i4h");
    let allows = Limits { moves: vec![mv("7a8a")], ..Limits::nodes(400_000) };
    assert!(matches!(best(&[], &again, allows).score, Score::Loss(_)));

    let checked = |times| {
        let start = "sfen l1+R4nl/1p3kgs1/p2+Bpp1p1/b2p2p1P/8p/P1p6/2GP1PP2/9/L1SKP+r2L b GS3N3Pgs 75";
        best(&[], &format!("{start} moves {}", "7a4a 4b3c 4a7a 3c4b ".repeat(times)), Limits::nodes(100_000))
    };
    for line in [checked(1), checked(2)] {
        assert!(matches!(line.score, Score::Win(_)), "{line:?}");
    }
}

#[test]
fn a_mate_on_the_last_ply_of_the_game_counts() {
    let score = |last| best(&[("MaxMovesToDraw", last)], MATE, Limits::nodes(300_000)).score;
    assert!(score("111") == Score::Win(17) && matches!(score("110"), Score::Centipawns(_)));
}
