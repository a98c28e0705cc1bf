//! Building a board from loose pieces, and refusing impossible ones.

use super::{Board, IllegalMove};
use crate::types::{Color, ParseMoveError, Piece, PieceKind, Square};

/// Why some text or arrangement of pieces is not a position.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PositionError {
    /// The text is not an SFEN or a `position` line.
    #[error("{0}")]
    Syntax(String),
    #[error("{0} has more than one king")]
    TwoKings(Color),
    #[error("there are {count} {kind}s, and the limit is {limit}")]
    TooMany { kind: PieceKind, count: usize, limit: usize },
    #[error("a {0} cannot be in hand")]
    NotForHand(PieceKind),
    #[error("{color} has two pawns on file {file}")]
    TwoPawns { color: Color, file: u8 },
    #[error("the {kind} on {square} has no move")]
    DeadPiece { kind: PieceKind, square: Square },
    #[error("{0}'s king can be captured: it is in check on the other side's turn")]
    KingCapturable(Color),
    /// `number` counts the moves of the list from 1.
    #[error("move {number}: {cause}")]
    UnreadableMove { number: usize, cause: ParseMoveError },
    /// `number` counts the moves of the list from 1.
    #[error("move {number}: {cause}")]
    IllegalMove { number: usize, cause: IllegalMove },
}

/// An arrangement of pieces that has not been checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setup {
    pub squares: [Option<Piece>; Square::COUNT],
    /// Counts by colour and kind.
    pub hands: [[u8; PieceKind::COUNT]; 2],
    pub side_to_move: Color,
}

impl Setup {
    pub const EMPTY: Self =
        Self { squares: [None; Square::COUNT], hands: [[0; PieceKind::COUNT]; 2], side_to_move: Color::Black };

    /// The pieces of an unpromoted kind, on the board either way up and in both hands.
    pub fn count(&self, kind: PieceKind) -> usize {
        let placed = self.squares.iter().flatten().filter(|piece| piece.kind().unpromoted() == kind).count();
        placed + self.hands.iter().map(|hand| usize::from(hand[kind])).sum::<usize>()
    }

    /// Kings and other pieces may be missing. There may be 18 pawns and four of any other kind, because published
    /// test positions have more rooks and bishops than a set does. Pawns may start doubled or on the last rank, as they
    /// do in some composed problems.
    pub fn build(&self) -> Result<Board, PositionError> {
        let mut counts = PieceKind::ALL.map(|kind| usize::from(self.hands[0][kind]) + usize::from(self.hands[1][kind]));
        self.squares.iter().flatten().for_each(|piece| counts[piece.kind().unpromoted()] += 1);
        for kind in PieceKind::IN_HAND {
            let (count, limit) = (counts[kind], usize::from(kind.in_set().max(4)));
            if count > limit {
                return Err(PositionError::TooMany { kind, count, limit });
            }
        }
        let mut board = Board::EMPTY;
        for square in Square::all() {
            if let Some(piece) = self.squares[square] {
                check_placement(&board, piece, square)?;
                board.put_piece(piece, square);
            }
        }
        for color in Color::ALL {
            for kind in PieceKind::ALL.into_iter().filter(|&kind| self.hands[color][kind] > 0) {
                if !PieceKind::IN_HAND.contains(&kind) {
                    return Err(PositionError::NotForHand(kind));
                }
                (0..self.hands[color][kind]).for_each(|_| board.add_to_hand(color, kind));
            }
            board.update_slider_blockers(color);
        }

        let us = self.side_to_move;
        if us == Color::White {
            board.make_null_move();
        }
        let checkers = |color: Color| board.king(color).map(|king| board.attackers(!color, king, board.occupied()));
        if checkers(!us).unwrap_or_default().any() {
            return Err(PositionError::KingCapturable(!us));
        }
        board.checkers = checkers(us).unwrap_or_default();
        Ok(board)
    }
}

fn check_placement(board: &Board, piece: Piece, square: Square) -> Result<(), PositionError> {
    let (color, kind) = (piece.color(), piece.kind());
    match kind {
        PieceKind::Pawn => Ok(()),
        _ if !Board::playable_squares(color, kind).contains(square) => Err(PositionError::DeadPiece { kind, square }),
        PieceKind::King if board.king(color).is_some() => Err(PositionError::TwoKings(color)),
        _ => Ok(()),
    }
}

impl Board {
    /// Refuses the doubled and stuck pawns that a board may start with, but that no game can reach.
    pub fn check_pawns(&self) -> Result<(), PositionError> {
        let mut seen = [[false; 9]; 2];
        for (square, pawn) in self.placed().filter(|(_, piece)| piece.kind() == PieceKind::Pawn) {
            if !Self::playable_squares(pawn.color(), PieceKind::Pawn).contains(square) {
                return Err(PositionError::DeadPiece { kind: PieceKind::Pawn, square });
            }
            if std::mem::replace(&mut seen[pawn.color()][square.file_index()], true) {
                return Err(PositionError::TwoPawns { color: pawn.color(), file: square.file() });
            }
        }
        Ok(())
    }

    pub fn to_setup(&self) -> Setup {
        let hands = self.hands.map(|hand| PieceKind::ALL.map(|kind| hand.count(kind)));
        Setup { squares: self.squares.by_square(), hands, side_to_move: self.side }
    }
}
