//! The main line and the check of composed problems.

use std::collections::BTreeSet;

use idaten::unstable::{Board, Random};
use idaten::{Engine, FindingKind, MateProblem, MateReport, MateVerdict, Move, Soundness};

use super::common::{mv, position};
use super::engine;
use super::exhaustive::{checks, composed, is_mated_within};

pub fn solve(engine: &mut Engine, problem: &MateProblem) -> MateReport {
    engine.solve(problem, None, |_| {}).unwrap().wait()
}

fn moves(text: &str) -> Vec<Move> {
    text.split_whitespace().map(mv).collect()
}

/// The position, the line, whether that is given as the composer's, the verdict, and the findings.
#[rustfmt::skip]
const EXAMPLES: [(&str, &str, bool, Soundness, &[&str]); 16] = [
    ("8k/9/6G2/9/9/9/9/9/9 b SN2r2b3g3s3n4l18p 1", "S*2b 1a1b N*2d", false, Soundness::Sound, &[]),
    ("5+B3/7k1/9/5l3/9/9/9/9/9 b GP2rb3g4s4n3l17p 1", "G*2c 2b1a P*1b 1a2a 4a3b", false, Soundness::Sound, &[]),
    ("5+B3/7k1/7G1/5l3/9/9/9/9/9 w P2rb3g4s4n3l17p 1", "2b1a P*1b 1a2a 4a3b", false, Soundness::Sound, &[]),
    ("6G2/8k/9/7+P1/9/9/9/9/9 b SN2r2b3g3s3n4l17p 1", "S*1c 1b1a N*2c", false, Soundness::Unsound, &["cook 1 S*2a"]),
    ("6+Pgk/8p/9/6lN1/9/9/9/9/9 b S2r2b3g3s3n3l16p 1", "3a2a 1a2a G*3b 2a1a S*2b", false, Soundness::Unsound, &["cook 3 S*3b"]),
    ("7n1/8k/6+P2/9/7l1/9/9/9/9 b G2r2b3g4s3n3l17p 1", "G*2c 1b1a 2c2b", true, Soundness::Sound, &["last-move 3 3c2b"]),
    ("9/7k1/9/5S1+P1/9/9/9/9/9 b G2r2b3g3s4n4l17p 1", "4d3c+ 2b1a G*2b", false, Soundness::Sound, &["promotion 1 4d3c", "last-move 3 G*1b"]),
    ("6l1k/9/7+P1/9/8p/9/9/9/9 b L2r2b4g4s4n2l16p 1", "L*1c 1a2a 1c1b+", false, Soundness::Sound, &["distance 1 L*1d"]),
    ("6k2/9/9/6N2/9/9/9/9/9 b 2G2r2b2g4s3n4l18p 1", "G*2b 3a4a G*4b", true, Soundness::Unsound, &["move-order 1 G*4b"]),
    ("4p+P+B2/9/6kl1/4l4/5G1l1/9/9/9/9 b G2rb2g4s4nl16p 1", "G*3d", false, Soundness::Sound, &["detour 1 3a4b"]),
    ("7k1/5l1p1/8p/6+P2/9/9/9/9/9 b G2N2r2b3g4s2n3l15p 1", "N*3c 2a1a G*2a 1a1b N*2d", true, Soundness::Sound,
        &["equal-defence 2 2a1b", "equal-defence 2 2a3a", "equal-defence 2 2a3b"]),
    ("8k/6+Pps/8p/9/9/9/9/9/9 b GN2r2b3g3s3n4l15p 1", "N*2c 2b2c G*2b", true, Soundness::Unsound, &["longer-defence 2 1b2c"]),
    ("8k/6p2/7S1/6L2/9/9/9/9/9 b P2r2b4g3s4n3l16p 1", "P*1b 1a2a 3d3b+", false, Soundness::Unsound, &["leftover 4"]),
    ("7nk/9/7G1/9/9/9/9/9/9 b P2r2b3g4s3n4l17p 1", "", false, Soundness::Unsound, &["no-mate 1"]),
    ("8k/7pp/6N2/5+R3/9/9/9/9/9 b r2b4g4s3n4l16p 1", "4d4a", false, Soundness::Sound, &[]),
    ("8k/9/6G2/9/9/9/9/9/9 b SN2r2b3g3s3n4l18p 1", "N*2c", true, Soundness::Unsound, &[]),
];

#[test]
fn each_kind_of_finding_is_named_on_its_example() {
    let mut engines = [&[][..], &[("Threads", "2")]].map(engine);
    for (index, (sfen, line, is_given, soundness, expected)) in EXAMPLES.into_iter().enumerate() {
        let given = if is_given { moves(line) } else { Vec::new() };
        let problem = MateProblem::new(&position(sfen)).with_composers_line(&given).unwrap().checked();
        let check = solve(&mut engines[index % 2], &problem).check.unwrap();
        let found = check.findings.iter().map(|it| {
            let first = it.branch.moves.first().map_or(String::new(), |mv| format!(" {mv}"));
            format!("{} {}{first}", it.kind.name(), it.branch.after + 1)
        });
        let found: BTreeSet<String> = found.collect();
        assert_eq!((&check.main_line, check.soundness), (&moves(line), soundness), "{sfen}: {found:?}");
        assert!(expected.iter().all(|it| found.contains(*it)), "{sfen}: {found:?}");
    }
}

#[test]
fn a_composers_longer_line_has_a_shorter_mate_and_a_false_one_an_escape() {
    let check = |sfen, line| {
        let problem = MateProblem::new(&position(sfen)).with_composers_line(&moves(line)).unwrap().checked();
        Vec::from_iter(solve(&mut engine(&[]), &problem).check.unwrap().findings.iter().map(|it| it.kind))
    };
    assert!(check("8k/9/7G1/9/9/9/9/9/9 b 2G2r2bg4s4n4l18p 1", "G*2a 1a2a G*2b").contains(&FindingKind::ShorterMate));
    assert!(check("8k/9/9/9/9/9/9/9/9 b G2r2b3g4s4n4l18p 1", "G*2b").contains(&FindingKind::NoMate));
}

#[test]
fn of_equal_defences_the_one_that_leaves_no_piece_is_shown() {
    let problem = MateProblem::new(&position("n+B1sS4/1R1g5/1Ls6/2k6/2n6/3L5/R8/9/9 b B2P3gs2n2l16p 1"));
    let MateVerdict::Mate { moves, is_shortest: true, .. } = solve(&mut engine(&[]), &problem).verdict else {
        panic!()
    };
    let mut end = problem.position().clone();
    moves.iter().for_each(|&mv| end.make(mv).unwrap());
    assert!(end.board().hand(idaten::Color::Black).is_empty(), "{moves:?}");
}

#[test]
fn a_check_that_is_cut_short_is_undecided() {
    let problem = MateProblem::new(&position(super::problems::KOTOBUKI)).checked();
    for nodes in ["100", "1500000"] {
        assert_eq!(
            solve(&mut engine(&[("NodesLimit", nodes)]), &problem).check.unwrap().soundness,
            Soundness::Undecided
        );
    }
}

#[test]
fn the_shortest_mates_of_several_first_moves_come_in_order() {
    let (mut random, mut engine, mut several) =
        (Random::new(9), engine(&[("MultiPV", "3"), ("NodesLimit", "50000")]), 0);
    for start in (0..600).map(|_| composed(&mut random, 2)) {
        let length = |after: &Board| [0, 2].into_iter().find(|&plies| is_mated_within(after, plies, false));
        let mut expected: Vec<usize> = checks(start.board()).iter().filter_map(length).map(|plies| plies + 1).collect();
        expected.sort_unstable();
        expected.truncate(3);
        if expected.len() > 1 {
            let report = solve(&mut engine, &MateProblem::new(&start).composed(false));
            let found =
                [report.verdict].into_iter().chain(report.others).map(|verdict| verdict.to_string().split(' ').count());
            assert_eq!(Vec::from_iter(found.take(expected.len())), expected, "{start:?}");
            several += 1;
        }
    }
    assert!(several >= 20, "{several}");
}

#[test]
fn of_equal_defences_the_one_with_sound_play_is_checked() {
    let problem = MateProblem::new(&position("n+B1sS4/1R1g5/1Ls6/2k6/2n6/3L5/R8/9/9 b B2P3gs2n2l16p 1")).checked();
    let check = solve(&mut engine(&[]), &problem).check.unwrap();
    assert_eq!((check.soundness, check.main_line.len()), (Soundness::Sound, 21));
}
