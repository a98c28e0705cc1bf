use std::collections::HashSet;

use crate::board::{Board, Promotions, Setup, capture_value};
use crate::types::MoveList;
use crate::{Color, Move, Origin, PieceKind, Position, Square};

use crate::common::{naive, position, random_games};

fn boards(seed: u64, games: usize) -> Vec<Board> {
    random_games(seed, games, 150).flat_map(|game| game.boards().to_vec()).collect()
}

fn set(moves: &[Move]) -> HashSet<Move> {
    let set: HashSet<Move> = moves.iter().copied().collect();
    assert_eq!(set.len(), moves.len(), "a move is listed twice in {moves:?}");
    set
}

fn generated(generate: impl FnOnce(&mut MoveList)) -> HashSet<Move> {
    let mut list = MoveList::new();
    generate(&mut list);
    set(&list)
}

#[test]
fn the_generator_agrees_with_the_naive_one() {
    for board in boards(1, 90) {
        let setup = board.to_setup();
        assert_eq!(set(&board.legal_moves()), set(&naive::legal_moves(&setup)), "{board:?}");
        assert_eq!(board.in_check(), naive::in_check(&setup, board.side_to_move()), "{board:?}");
    }
}

#[test]
fn the_stages_add_up_to_all_moves() {
    for board in boards(2, 240) {
        for promotions in [Promotions::Optional, Promotions::Preferred] {
            let all = generated(|list| board.generate_all(promotions, list));
            let those =
                |keep: &dyn Fn(Move) -> bool| all.iter().copied().filter(|&mv| keep(mv)).collect::<HashSet<_>>();
            if board.in_check() {
                assert_eq!(generated(|list| board.generate_evasions(promotions, list)), all);
            } else {
                let captures = generated(|list| board.generate_captures(promotions, list));
                assert_eq!(captures, those(&|mv| board.is_capture(mv)), "{board:?}");
                let quiets = generated(|list| board.generate_quiets(promotions, list));
                assert_eq!(quiets, those(&|mv| !board.is_capture(mv)), "{board:?}");
            }
            let checks = generated(|list| board.generate_checks(promotions, list));
            assert_eq!(checks, those(&|mv| board.after(mv).in_check()), "{board:?}");
            assert_eq!(checks, those(&|mv| board.gives_check(mv)), "{board:?}");
            assert_eq!(checks, those(&|mv| board.gives_check_with(&board.check_squares(), mv)), "{board:?}");
        }
    }
}

#[test]
fn the_attacked_squares_are_those_with_an_attacker() {
    for board in boards(8, 60) {
        for color in Color::ALL {
            let expected = Square::all().filter(|&square| board.attackers(color, square, board.occupied()).any());
            assert!(board.attacked_by(color).into_iter().eq(expected), "{board:?} {color}");
        }
    }
}

#[test]
fn preferring_promotions_skips_only_the_pointless_refusals() {
    for board in boards(3, 60) {
        let all = set(&board.legal_moves());
        let is_pointless = |mv: Move| {
            let Origin::Board(from) = mv.origin() else { return false };
            let second_rank = if board.side_to_move() == Color::Black { 2 } else { 8 };
            !mv.is_promotion()
                && all.contains(&Move::new(from, mv.to(), true).unwrap())
                && match board.moved_piece(mv).kind() {
                    PieceKind::Pawn | PieceKind::Bishop | PieceKind::Rook => true,
                    PieceKind::Lance => mv.to().rank() == second_rank,
                    _ => false,
                }
        };
        let expected: HashSet<Move> = all.iter().copied().filter(|&mv| !is_pointless(mv)).collect();
        assert_eq!(generated(|list| board.generate_all(Promotions::Preferred, list)), expected, "{board:?}");
    }
}

#[test]
fn a_made_move_gives_the_board_and_keys_built_afresh() {
    for board in boards(4, 30) {
        for &mv in board.legal_moves().iter() {
            let fresh = naive::after(&board.to_setup(), mv).build().unwrap();
            assert!(board.after(mv) == fresh, "{board:?} {mv}");
            assert_eq!(board.key_after(mv), fresh.key());
            assert_ne!(board.key(), fresh.key());
        }
    }
}

#[test]
fn unmake_restores_everything() {
    for mut game in random_games(5, 60, 150) {
        let mut replay = Position::from_sfen(&game.start_sfen()).unwrap();
        let mut earlier = Vec::new();
        for &mv in game.moves() {
            earlier.push((replay.clone(), mv));
            replay.make(mv).unwrap();
        }
        for (before, mv) in earlier.into_iter().rev() {
            assert_eq!(game.unmake(), Some(mv));
            assert_eq!(game, before);
        }
        assert_eq!(game.unmake(), None);
    }
}

#[test]
fn sfen_and_position_lines_round_trip() {
    for game in random_games(6, 60, 150) {
        assert_eq!(position(&game.to_usi()), game);
        for (ply, board) in (1..).zip(game.boards()) {
            assert_eq!(Board::from_sfen(&board.to_sfen(ply)), Ok((*board, ply)));
        }
    }
}

#[test]
fn any_sixteen_bits_are_rejected_or_a_legal_move() {
    for board in boards(7, 18) {
        let accepted: Vec<Move> = (0..=u16::MAX).filter_map(|bits| board.legal_move_from_bits(bits)).collect();
        assert_eq!(set(&accepted), set(&board.legal_moves()), "{board:?}");
    }
}

/// What the side to move gains by taking on the square with its cheapest piece, or declining.
/// `None` where that is not clear-cut: a pin, a check, or a choice between pieces of one kind.
fn exchange(setup: &Setup, square: crate::Square) -> Option<i32> {
    let order = |kind: PieceKind| match kind.unpromoted() {
        PieceKind::King => 7,
        PieceKind::Rook => 6,
        PieceKind::Bishop => 5,
        plain if plain == PieceKind::Gold || kind.is_promoted() => 4,
        plain => plain as usize,
    };
    let board = setup.build().ok()?;
    if board.in_check() || Color::ALL.iter().any(|&color| board.pinned(color).any()) {
        return None;
    }
    let mut takers: Vec<_> = (board.placed())
        .filter(|&(from, piece)| piece.color() == setup.side_to_move && naive::attacks(setup, from, square))
        .map(|(from, piece)| (order(piece.kind()), from))
        .collect();
    takers.sort();
    match takers[..] {
        [] => Some(0),
        [(a, _), (b, _), ..] if a == b => None,
        [(_, from), ..] => {
            let reply = exchange(&naive::after(setup, Move::new(from, square, false)?), square)?;
            Some((capture_value(setup.squares[square]?.kind()) - reply).max(0))
        }
    }
}

#[test]
fn see_equals_the_exchange_played_out() {
    let mut contested = 0;
    for board in boards(8, 30).into_iter().filter(|board| Color::ALL.iter().all(|&c| board.pinned(c).is_empty())) {
        for &mv in board.legal_moves().iter().filter(|mv| !mv.is_promotion()) {
            let Some(reply) = exchange(&naive::after(&board.to_setup(), mv), mv.to()) else { continue };
            let value = board.piece_at(mv.to()).map_or(0, |victim| capture_value(victim.kind())) - reply;
            assert!(board.see_ge(mv, value) && !board.see_ge(mv, value + 1), "{board:?} {mv} {value}");
            contested += usize::from(reply > 0);
        }
    }
    assert!(contested > 10_000, "only {contested} exchanges were compared");
}

#[test]
fn see_does_not_let_a_pinned_piece_take_back() {
    let capture = crate::common::mv("4e4c");
    assert!(position("4k4/4g4/5p3/9/4LR3/9/9/9/K8 b - 1").board().see_ge(capture, 1));
    assert!(!position("4k4/4g4/5p3/9/5R3/9/9/9/K8 b - 1").board().see_ge(capture, 0));
}
