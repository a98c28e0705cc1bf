//! The main line and the check of composed problems.

use std::collections::{BTreeSet, HashMap};

use idaten::unstable::{Board, Random};
use idaten::{
    Engine, FindingKind, MateProblem, MateReport, MateVerdict, Move, Origin, Position, ProblemCheck, Soundness,
};

use super::common::{mv, position};
use super::engine;
use super::exhaustive::{checks, composed, is_futile, is_mated_within, length_to_five, mates_within};

fn solve(engine: &mut Engine, problem: &MateProblem) -> MateReport {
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

/// Every position that checks can reach from a root.
struct Graph {
    boards: Vec<Board>,
    numbers: HashMap<u64, usize>,
    edges: Vec<Vec<usize>>,
}

impl Graph {
    /// `None` if there are too many.
    fn of(root: &Board) -> Option<Self> {
        let mut graph = Self { boards: vec![*root], numbers: HashMap::from([(root.key(), 0)]), edges: Vec::new() };
        while let Some(&board) = graph.boards.get(graph.edges.len()) {
            let attacks = board.side_to_move() == root.side_to_move();
            let next =
                if attacks { checks(&board) } else { board.legal_moves().iter().map(|&mv| board.after(mv)).collect() };
            let number = |board: Board| {
                *graph.numbers.entry(board.key()).or_insert_with(|| {
                    graph.boards.push(board);
                    graph.boards.len() - 1
                })
            };
            let edges = next.into_iter().map(number).collect();
            graph.edges.push(edges);
            if graph.boards.len() > 1500 {
                return None;
            }
        }
        Some(graph)
    }

    /// Which positions are mate, working back from the mates, if the `banned` boards are not.
    fn mates(&self, banned: &[Board]) -> Vec<bool> {
        let attacker = self.boards[0].side_to_move();
        let is_banned: Vec<bool> =
            self.boards.iter().map(|board| banned.iter().any(|it| it.board_key() == board.board_key())).collect();
        let mut is_won = vec![false; self.boards.len()];
        loop {
            let wins = |node: usize| match self.boards[node].side_to_move() == attacker {
                true => self.edges[node].iter().any(|&next| is_won[next]),
                false => self.edges[node].iter().all(|&next| is_won[next]),
            };
            let next: Vec<bool> = (0..is_won.len()).map(|node| !is_banned[node] && wins(node)).collect();
            if next == is_won {
                return is_won;
            }
            is_won = next;
        }
    }
}

/// Whether one piece, promoted or not or at another distance, plays out the same line to a mate.
fn is_free_choice(board: &Board, line: &[Move], other: Move) -> bool {
    let offset = |from: idaten::Square, to: idaten::Square| {
        [i32::from(to.file()) - i32::from(from.file()), i32::from(to.rank()) - i32::from(from.rank())]
    };
    let in_line = |from| {
        let ([a, b], [c, d]) = (offset(from, line[0].to()), offset(from, other.to()));
        (a * b == 0 || a.abs() == b.abs()) && a * d == b * c && a * c + b * d > 0
    };
    use idaten::PieceKind::*;
    let slides = matches!(board.moved_piece(other).kind(), Lance | Bishop | Rook | Horse | Dragon);
    let is_aligned = in_line(board.king(!board.side_to_move()).unwrap())
        || matches!(other.origin(), Origin::Board(from) if in_line(from));
    if other.origin() != line[0].origin() || (other.to() != line[0].to() && !(slides && is_aligned)) {
        return false;
    }
    let (mut board, mut theirs, mut ours) = (board.after(other), Some(line[0].to()), other.to());
    for (ply, &mv) in line.iter().enumerate().skip(1) {
        let is_the_piece = theirs.is_some_and(|square| mv.origin() == Origin::Board(square));
        let (origin, to) = (
            if is_the_piece { Origin::Board(ours) } else { mv.origin() },
            if theirs == Some(mv.to()) { ours } else { mv.to() },
        );
        let mut choices = board.legal_moves().to_vec();
        choices.retain(|it| {
            (it.origin(), it.to()) == (origin, to) && (is_the_piece || it.is_promotion() == mv.is_promotion())
        });
        choices.retain(|&it| ply % 2 == 1 || board.gives_check(it));
        let Some(next) = choices.into_iter().min_by_key(|it| it.is_promotion() != mv.is_promotion()) else {
            return false;
        };
        (theirs, ours) = if is_the_piece { (Some(to), to) } else { (theirs.filter(|&it| it != mv.to()), ours) };
        board.play(next);
    }
    is_mated_within(&board, 0, true)
}

/// The other checks that mate, by ply, and the verdict, from the whole graph.
fn judge(graph: &Graph, line: &[Move]) -> (BTreeSet<(usize, String, bool)>, Soundness) {
    let mut boards = vec![graph.boards[0]];
    line.iter().for_each(|&mv| boards.push(boards[boards.len() - 1].after(mv)));
    let ([mates, mates_apart], mut others) =
        ([&[][..], &boards[..line.len()]].map(|banned| graph.mates(banned)), BTreeSet::new());
    let mut is_sound = boards[line.len()].hand(boards[0].side_to_move()).is_empty();
    for (ply, board) in boards.iter().enumerate() {
        let rest = line.len() - ply;
        for &mv in board.legal_moves().iter().filter(|&mv| line.get(ply) != Some(mv)) {
            let after = board.after(mv);
            if ply % 2 == 1 {
                is_sound &=
                    (rest > 0 && mates_within(&after, rest - 1, true)) || (mv.is_drop() && is_futile(board, mv, rest));
            } else if after.in_check() && mates[graph.numbers[&after.key()]] {
                let is_detour = !mates_apart[graph.numbers[&after.key()]] && !is_mated_within(&after, rest - 1, true);
                let is_cook = rest > 1 && !is_detour && !is_free_choice(board, &line[ply..], mv);
                others.insert((ply, mv.to_string(), is_cook));
                is_sound &= !is_cook;
            }
        }
    }
    (others, if is_sound { Soundness::Sound } else { Soundness::Unsound })
}

fn agrees_with_the_whole_graph(count: usize) {
    let (mut random, mut engine, mut verdicts) = (Random::new(8), engine(&[("USI_Hash", "4")]), HashMap::new());
    let mut kept = 0;
    while verdicts.values().sum::<usize>() < count {
        let start: Position = composed(&mut random, 2);
        // Mates in one are far the commonest, and would leave the rest little room.
        let length = length_to_five(start.board(), true);
        kept += 1;
        if !match length {
            Some(1) => kept % 6 == 0,
            None => kept % 40 == 0,
            _ => true,
        } {
            continue;
        }
        let Some(graph) = Graph::of(start.board()).filter(|graph| length.is_some() || !graph.mates(&[])[0]) else {
            continue;
        };
        let ProblemCheck { soundness, main_line, findings, first_moves, .. } =
            solve(&mut engine, &MateProblem::new(&start).composed(true).checked()).check.unwrap();
        let (expected, verdict) =
            if length.is_some() { judge(&graph, &main_line) } else { (BTreeSet::new(), Soundness::Unsound) };
        let of_checks = findings.iter().filter(|it| it.branch.after % 2 == 0 && !it.branch.moves.is_empty());
        let found = of_checks.map(|it| (it.branch.after, it.branch.moves[0].to_string(), it.kind.is_fault()));
        assert_eq!((BTreeSet::from_iter(found), soundness), (expected, verdict), "{start:?}: {main_line:?}");
        assert!(main_line.len() >= length.unwrap_or(0), "{start:?}");
        let mates = graph.mates(&[]);
        assert_eq!(first_moves.len(), graph.edges[0].iter().filter(|&&next| mates[next]).count(), "{start:?}");
        *verdicts.entry((length, soundness.name())).or_insert(0) += 1;
    }
    println!("{verdicts:?}");
    assert!(
        [Some(1), Some(3)]
            .iter()
            .all(|&length| ["sound", "unsound"].iter().all(|&it| verdicts.contains_key(&(length, it))))
    );
}

#[test]
fn checks_agree_with_the_whole_graph() {
    agrees_with_the_whole_graph(150);
}

#[test]
#[ignore = "takes minutes"]
fn large_sample_of_checks_agrees_with_the_whole_graph() {
    agrees_with_the_whole_graph(2000);
}
