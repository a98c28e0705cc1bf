//! The solver against searches that prune nothing, on seeded random positions.

use std::collections::HashMap;

use idaten::unstable::{Board, Random, Setup};
use idaten::{Color, MateVerdict, Move, Piece, PieceKind, Position, Square};

use super::common::random_games;
use super::{engine, replay, shortest, solve, verdict};

/// A king near an edge, a few pieces of both sides around it, and a few in hand. Some attackers have a king in the
/// thick of it, for the sake of counter-checks and pins.
pub fn composed(random: &mut Random, most_in_hand: usize) -> Position {
    loop {
        let attacker = Color::ALL[random.below(2)];
        let mut setup = Setup { side_to_move: attacker, ..Setup::EMPTY };
        let mut place = |random: &mut Random, span: usize, color, kind| {
            let (file, rank) = (1 + random.below(span) as u8, 1 + random.below(span) as u8);
            let rank = if attacker == Color::Black { rank } else { 10 - rank };
            setup.squares[Square::new(file, rank).unwrap()] = Some(Piece::new(color, kind));
        };
        for _ in 0..3 + random.below(7) {
            let (color, kind) = (Color::ALL[random.below(2)], random.choose(&PieceKind::ALL).unwrap());
            if kind != PieceKind::King || color == attacker {
                place(random, 5, color, kind);
            }
        }
        place(random, 3, !attacker, PieceKind::King);
        for color in Color::ALL {
            for _ in 0..random.below(most_in_hand + 1) {
                setup.hands[color][random.choose(&PieceKind::IN_HAND).unwrap()] += 1;
            }
        }
        if let Ok(board) = setup.build()
            && board.check_pawns().is_ok()
        {
            return Position::from_board(board, 1);
        }
    }
}

pub fn checks(board: &Board) -> Vec<Board> {
    board.legal_moves().iter().map(|&mv| board.after(mv)).filter(Board::in_check).collect()
}

pub fn mates_within(board: &Board, plies: usize, skips_futile: bool) -> bool {
    checks(board).iter().any(|next| is_mated_within(next, plies - 1, skips_futile))
}

pub fn is_mated_within(board: &Board, plies: usize, skips_futile: bool) -> bool {
    board.legal_moves().iter().all(|&mv| {
        (plies > 0 && mates_within(&board.after(mv), plies - 1, skips_futile))
            || (skips_futile && mv.is_drop() && is_futile(board, mv, plies))
    })
}

/// The definition of `docs/mate.md`.
pub fn is_futile(board: &Board, drop: Move, plies: usize) -> bool {
    let blocked = board.after(drop);
    blocked.legal_moves().iter().filter(|capture| capture.to() == drop.to()).any(|&capture| {
        let setup = Setup { hands: board.to_setup().hands, ..blocked.after(capture).to_setup() };
        let next = setup.build().unwrap();
        let is_safe = next.legal_moves().iter().all(|reply| reply.to() != drop.to());
        next.in_check() && is_safe && is_mated_within(&next, plies, true)
    })
}

pub fn length_to_five(board: &Board, skips_futile: bool) -> Option<usize> {
    [1, 3, 5].into_iter().find(|&plies| mates_within(board, plies, skips_futile))
}

#[test]
fn verdicts_and_lengths_agree_with_the_complete_tree_to_five_plies() {
    let mut random = Random::new(1);
    let positions = (0..850).map(|_| composed(&mut random, 3)).chain(random_games(2, 70, 80));
    let limit = ("NodesLimit", "40000");
    let mut engines = [&[limit][..], &[limit, ("USI_Hash", "1")], &[limit, ("Threads", "3")]].map(engine);
    let mut counts = HashMap::new();
    for (number, position) in positions.enumerate() {
        let expected = length_to_five(position.board(), false);
        *counts.entry(expected).or_insert(0) += 1;
        // Threads are slow to meet on a loaded machine.
        for engine in &mut engines[..if number % 4 == 0 { 3 } else { 2 }] {
            if expected.is_some() {
                engine.set_option("NodesLimit", "0").unwrap();
                assert_eq!(shortest(&solve(engine, &position)), expected, "{position:?}");
                engine.set_option(limit.0, limit.1).unwrap();
            } else if let MateVerdict::Mate { moves, is_shortest, .. } = solve(engine, &position) {
                assert!(moves.len() > 5 || !is_shortest, "{position:?}");
            }
        }
    }
    assert!([None, Some(1), Some(3), Some(5)].iter().all(|length| counts[length] >= 20), "{counts:?}");
}

/// The exact plies to mate, by working back from the mates through every position that checks can reach.
/// The outer `None` means that there are too many.
fn length_in_whole_graph(root: &Board) -> Option<Option<usize>> {
    const MOST_POSITIONS: usize = 3000;
    let (mut boards, mut numbers) = (vec![*root], HashMap::from([(root.key(), 0)]));
    let mut edges: Vec<Vec<usize>> = Vec::new();
    while let Some(&board) = boards.get(edges.len()) {
        let attacks = board.side_to_move() == root.side_to_move();
        let next =
            if attacks { checks(&board) } else { board.legal_moves().iter().map(|&mv| board.after(mv)).collect() };
        let number = |board: Board| {
            *numbers.entry(board.key()).or_insert_with(|| {
                boards.push(board);
                boards.len() - 1
            })
        };
        edges.push(next.into_iter().map(number).collect());
        if boards.len() > MOST_POSITIONS {
            return None;
        }
    }
    let mut is_won = vec![false; boards.len()];
    for plies in 0.. {
        let wins = |node: usize| match boards[node].side_to_move() == root.side_to_move() {
            true => edges[node].iter().any(|&next| is_won[next]),
            false => edges[node].iter().all(|&next| is_won[next]),
        };
        let next: Vec<bool> = (0..boards.len()).map(wins).collect();
        if next[0] || next == is_won {
            return Some(next[0].then_some(plies));
        }
        is_won = next;
    }
    None
}

#[test]
fn verdicts_and_lengths_agree_with_the_whole_graph_where_checks_go_round_in_circles() {
    let mut random = Random::new(3);
    let mut engines = [&[("USI_Hash", "1")][..], &[("Threads", "2")]].map(engine);
    let mut no_mates = 0;
    for (number, position) in (0..1500).map(|_| composed(&mut random, 1)).enumerate() {
        let Some(expected) = length_in_whole_graph(position.board()) else { continue };
        no_mates += usize::from(expected.is_none());
        let verdict = solve(&mut engines[usize::from(number % 8 == 0)], &position);
        let found = (shortest(&verdict), verdict == MateVerdict::NoMate);
        assert_eq!(found, (expected, expected.is_none()), "{position:?}");
    }
    assert!(no_mates >= 200, "{no_mates}");
}

#[test]
fn mates_in_seven_and_nine_are_forced_and_the_shortest() {
    let (mut random, mut engine) = (Random::new(5), engine(&[("NodesLimit", "5000")]));
    let solved = (0..5000).map(|_| composed(&mut random, 2)).filter_map(|position| {
        let plies = shortest(&verdict(&mut engine, &position)).filter(|plies| (7..=9).contains(plies))?;
        Some((*position.board(), plies))
    });
    let solved: Vec<_> = solved.take(12).collect();
    assert_eq!(solved.len(), 12);
    for (board, plies) in solved {
        assert!(mates_within(&board, plies, false) && !mates_within(&board, plies - 2, false), "{board:?}");
    }
}

#[test]
fn futile_interpositions_are_left_out_as_documented() {
    let mut random = Random::new(4);
    let mut engine = engine(&[("OmitFutileInterpositions", "true")]);
    let mut shortened = 0;
    // Only a check from a distance can be blocked.
    let has_drops = |position: &Position| {
        checks(position.board()).iter().any(|next| next.legal_moves().iter().any(|mv| mv.is_drop()))
    };
    for position in (0..2500).map(|_| composed(&mut random, 2)).filter(has_drops) {
        let Some(expected) = length_to_five(position.board(), true) else { continue };
        let MateVerdict::Mate { moves, is_shortest: true, .. } = verdict(&mut engine, &position) else {
            panic!("{position:?} is mate");
        };
        let mut game = position.clone();
        // A drop that is shown, though it is taken and not needed, is the only way for the line to be longer.
        let mut uncounted = 0;
        for (ply, &mv) in moves.iter().enumerate() {
            let left = (expected + uncounted).saturating_sub(ply);
            if ply % 2 == 1 && mv.is_drop() && moves[ply + 1].to() == mv.to() && is_futile(game.board(), mv, left) {
                uncounted += 2;
            }
            game.make(mv).unwrap();
        }
        assert!((expected..=expected + uncounted).contains(&moves.len()), "{position:?}: {moves:?}");
        assert!(
            replay(&position, &moves).iter().all(|&mv| mv.is_drop() && is_futile(game.board(), mv, 0)),
            "{position:?}"
        );
        shortened += usize::from(!mates_within(position.board(), moves.len(), false));
    }
    assert!(shortened >= 3, "{shortened}");
}
