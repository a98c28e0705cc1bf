//! The verdicts of a check against an exhaustive search, on many small problems.

use std::collections::{BTreeSet, HashMap, VecDeque};

use idaten::unstable::{Board, Random};
use idaten::{MateProblem, Move, Origin, ProblemCheck, Soundness};

use super::engine;
use super::exhaustive::{checks, composed, is_futile, is_mated_within, length_to_five, mates_within};
use super::soundness::solve;

#[derive(Default)]
struct Node {
    is_mate: bool,
    /// For the defender, the replies that have not been tried.
    replies: Vec<Board>,
    /// The nodes that wait for this one to be a mate.
    waiting: Vec<usize>,
}

/// Whether the side to move is mated at any length, without passing a `banned` board. `None` if that takes too many nodes.
///
/// It is the least fixed point over the graph of checks. A defence is tried only once the one before it is mated.
fn is_mated(root: &Board, banned: &[Board]) -> Option<bool> {
    let (mut nodes, mut numbers) = (vec![Node::default()], HashMap::new());
    // A board, and the node that wants to know of it. Node 0 is the caller.
    let (mut queue, mut proved) = (VecDeque::from([(*root, 0)]), Vec::<usize>::new());
    while nodes.len() < 2500 {
        // One of this node's moves has led to a mate.
        if let Some(number) = proved.pop() {
            let node = &mut nodes[number];
            match node.replies.pop() {
                _ if number == 0 => return Some(true),
                Some(reply) => queue.push_back((reply, number)),
                None => {
                    node.is_mate = true;
                    proved.append(&mut node.waiting);
                }
            }
            continue;
        }
        let Some((board, asker)) = queue.pop_front() else { return Some(false) };
        if nodes[asker].is_mate || banned.iter().any(|it| it.board_key() == board.board_key()) {
            continue;
        }
        let number = *numbers.entry(board.key()).or_insert_with(|| {
            let (number, mut node) = (nodes.len(), Node::default());
            if board.side_to_move() == root.side_to_move() {
                let mut replies = board.legal_moves().to_vec();
                replies.sort_by_key(|&mv| (board.is_capture(mv), !mv.is_drop()));
                node.replies = replies.into_iter().map(|mv| board.after(mv)).collect();
                proved.push(number);
            } else {
                queue.extend(checks(&board).into_iter().map(|next| (next, number)));
            }
            nodes.push(node);
            number
        });
        if nodes[number].is_mate { proved.push(asker) } else { nodes[number].waiting.push(asker) }
    }
    None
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

/// The other checks that mate, with their plies and whether they are cooks.
type Others = BTreeSet<(usize, String, bool)>;

fn judge(start: &Board, line: &[Move]) -> Option<(Others, Soundness)> {
    let (mut boards, mut others) = (vec![*start], BTreeSet::new());
    line.iter().for_each(|&mv| boards.push(boards[boards.len() - 1].after(mv)));
    let mut is_sound = boards[line.len()].hand(start.side_to_move()).is_empty();
    for (ply, board) in boards.iter().enumerate() {
        let rest = line.len() - ply;
        for &mv in board.legal_moves().iter().filter(|&mv| line.get(ply) != Some(mv)) {
            let after = board.after(mv);
            if ply % 2 == 1 {
                is_sound &=
                    (rest > 0 && mates_within(&after, rest - 1, true)) || (mv.is_drop() && is_futile(board, mv, rest));
            } else if after.in_check() && is_mated(&after, &[])? {
                let is_detour = !is_mated(&after, &boards[..line.len()])? && !is_mated_within(&after, rest - 1, true);
                let is_cook = rest > 1 && !is_detour && !is_free_choice(board, &line[ply..], mv);
                others.insert((ply, mv.to_string(), is_cook));
                is_sound &= !is_cook;
            }
        }
    }
    Some((others, if is_sound { Soundness::Sound } else { Soundness::Unsound }))
}

fn agrees_with_an_exhaustive_search(count: usize) {
    let (mut random, mut engine, mut verdicts) = (Random::new(8), engine(&[("USI_Hash", "4")]), HashMap::new());
    // Mates in one and no mates are far the commonest, and would leave the rest little room.
    let mut room = HashMap::from([(Some(1), count / 4), (None, count / 8)]);
    while verdicts.values().sum::<usize>() < count {
        let start = composed(&mut random, 2);
        let (board, problem) = (start.board(), MateProblem::new(&start).composed(true));
        let length = length_to_five(board, true);
        if room.get(&length) == Some(&0) {
            continue;
        }
        let Some(mates) = checks(board).iter().map(|it| is_mated(it, &[])).collect::<Option<Vec<bool>>>() else {
            continue;
        };
        // The solution is the line to judge, so that a problem that is too large is left before it is checked.
        let line: Vec<Move> =
            solve(&mut engine, &problem).verdict.to_string().split(' ').flat_map(str::parse).collect();
        assert_eq!(line.is_empty(), !mates.contains(&true), "{start:?}");
        let judged = if line.is_empty() { Some((BTreeSet::new(), Soundness::Unsound)) } else { judge(board, &line) };
        let Some(expected) = judged else { continue };
        room.entry(length).and_modify(|left| *left -= 1);

        let problem = problem.with_composers_line(&line).unwrap().checked();
        let ProblemCheck { soundness, findings, first_moves, .. } = solve(&mut engine, &problem).check.unwrap();
        let of_checks = findings.iter().filter(|it| it.branch.after % 2 == 0 && !it.branch.moves.is_empty());
        let found = of_checks.map(|it| (it.branch.after, it.branch.moves[0].to_string(), it.kind.is_fault()));
        assert_eq!((BTreeSet::from_iter(found), soundness), expected, "{start:?}: {line:?}");
        assert_eq!(first_moves.len(), mates.iter().filter(|&&is_mate| is_mate).count(), "{start:?}");
        *verdicts.entry((length, soundness.name())).or_insert(0) += 1;
    }
    println!("{verdicts:?}");
    for length in [1, 3] {
        assert!(["sound", "unsound"].iter().all(|&it| verdicts.contains_key(&(Some(length), it))), "{verdicts:?}");
    }
}

#[test]
fn checks_agree_with_an_exhaustive_search() {
    agrees_with_an_exhaustive_search(60);
}

#[test]
#[ignore = "takes minutes"]
fn large_sample_of_checks_agrees_with_an_exhaustive_search() {
    agrees_with_an_exhaustive_search(2000);
}
