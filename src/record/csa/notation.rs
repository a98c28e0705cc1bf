//! Parsing CSA's moves and boards.

use super::words::{SIGNS, parse_piece};
use crate::board::{Board, Setup};
use crate::record::start::give_remaining_pieces;
use crate::record::{Handicap, NotationError, PieceMove};
use crate::types::{Color, Piece, PieceKind, Square, text::quote};

/// The move that text like `+7776FU` names. It may be illegal: see [`PieceMove::why_illegal`].
pub fn parse_move(text: &str, board: &Board) -> Result<PieceMove, NotationError> {
    resolve_move(scan_move(text).ok_or(NotationError::Unreadable("CSA"))?, board)
}

/// The same from what [`scan_move`] gives.
pub fn resolve_move(
    (landing, from, to): (Piece, Option<Square>, Square),
    board: &Board,
) -> Result<PieceMove, NotationError> {
    let promoting = from
        .and_then(|from| board.piece_at(from))
        .filter(|&piece| piece != landing && piece.promoted_if(true) == landing);
    PieceMove::new(promoting.unwrap_or(landing), from, to, promoting.is_some())
}

/// The piece as it lands, its origin unless it is dropped, and its destination.
pub fn scan_move(text: &str) -> Option<(Piece, Option<Square>, Square)> {
    let (color, rest) = signed(text)?;
    let (from, landing) = rest.split_at_checked(2)?;
    let (to, kind) = placed(landing)?;
    Some((Piece::new(color, kind), place(from)?, to?))
}

/// The colour of a leading sign, and what follows it.
pub fn signed(text: &str) -> Option<(Color, &str)> {
    Color::ALL.into_iter().find_map(|color| Some((color, text.strip_prefix(SIGNS[color])?)))
}

/// Two digits: a square, or `00` for the hand.
fn place(digits: &str) -> Option<Option<Square>> {
    match *digits.as_bytes() {
        [b'0', b'0'] => Some(None),
        [file, rank] => Square::new(file.wrapping_sub(b'0'), rank.wrapping_sub(b'0')).map(Some),
        _ => None,
    }
}

/// As in `82HI`.
fn placed(text: &str) -> Option<(Option<Square>, PieceKind)> {
    let (digits, name) = text.split_at_checked(2)?;
    Some((place(digits)?, parse_piece(name)?))
}

/// The `P` lines of one game.
pub struct PositionLines {
    setup: Setup,
    ranks: [bool; 9],
    /// Who gets `00AL`, once everything else is placed.
    rest: Option<Color>,
}

impl PositionLines {
    pub const EMPTY: Self = Self { setup: Setup::EMPTY, ranks: [false; 9], rest: None };

    /// Whether a statement is meant as one of these lines, rather than as a title that starts with a P.
    pub fn is_position_line(statement: &str) -> bool {
        match statement.as_bytes() {
            [b'P', b'I' | b'+' | b'-'] | [b'P', b'I' | b'+' | b'-', b'0'..=b'9', ..] => true,
            [b'P', b'1'..=b'9', ..] => statement[2..].trim_start().starts_with(['*', '+', '-']),
            _ => false,
        }
    }

    /// Adds a statement for which [`is_position_line`](Self::is_position_line) holds.
    pub fn add(&mut self, statement: &str) -> Result<(), String> {
        let unreadable = || format!("{} does not describe pieces", quote(statement));
        let body: String = statement[2..].split_whitespace().collect();
        if !body.is_ascii() {
            return Err(unreadable());
        }
        let items = (0..body.len()).step_by(4).map(|at| body.get(at..at + 4).unwrap_or_default());
        match (statement.as_bytes()[1], signed(&statement[1..])) {
            (_, Some((color, _))) => {
                for item in items {
                    if item == "00AL" {
                        self.rest = Some(color);
                    } else {
                        let (square, kind) = placed(item).ok_or_else(unreadable)?;
                        self.put(Piece::new(color, kind), square)?;
                    }
                }
            }
            (b'I', _) => {
                self.setup = Handicap::EVEN.setup();
                for item in items {
                    let (square, kind) = placed(item).ok_or_else(unreadable)?;
                    let removed = square.and_then(|square| self.setup.squares[square].take());
                    let removed = removed.filter(|piece| piece.kind() == kind);
                    self.setup.side_to_move = removed.ok_or_else(|| format!("an even game has no {item}"))?.color();
                }
            }
            (digit, _) => self.add_rank(digit - b'0', &body)?,
        }
        Ok(())
    }

    fn put(&mut self, piece: Piece, square: Option<Square>) -> Result<(), String> {
        match square {
            Some(square) if self.setup.squares[square].replace(piece).is_some_and(|old| old != piece) => {
                return Err(format!("there are two pieces on {square}"));
            }
            Some(_) => {}
            None => {
                let held = &mut self.setup.hands[piece.color()][piece.kind()];
                *held = held.saturating_add(1);
            }
        }
        Ok(())
    }

    /// `cells` has no spaces, since editors and web pages change them.
    fn add_rank(&mut self, rank: u8, mut cells: &str) -> Result<(), String> {
        let wrong = || format!("P{rank} is not a row of 9 squares");
        if std::mem::replace(&mut self.ranks[usize::from(rank - 1)], true) {
            return Err(format!("P{rank} comes twice"));
        }
        for square in (1..=9).rev().filter_map(|file| Square::new(file, rank)) {
            let piece = || {
                let (color, rest) = signed(cells)?;
                Some((Some(Piece::new(color, parse_piece(rest.get(..2)?)?)), &rest[2..]))
            };
            (self.setup.squares[square], cells) =
                cells.strip_prefix('*').map(|rest| (None, rest)).or_else(piece).ok_or_else(wrong)?;
        }
        if cells.is_empty() { Ok(()) } else { Err(wrong()) }
    }

    pub fn gives_rest(&self) -> bool {
        self.rest.is_some()
    }

    pub fn build(mut self, turn: Option<Color>) -> Result<Board, String> {
        if let Some(missing) = self.ranks.iter().position(|&given| !given).filter(|_| self.ranks.contains(&true)) {
            return Err(format!("the board has no row P{}", missing + 1));
        }
        if let Some(color) = self.rest {
            give_remaining_pieces(&mut self.setup, color);
        }
        self.setup.side_to_move = turn.unwrap_or(self.setup.side_to_move);
        self.setup.build().map_err(|cause| format!("the start position is impossible: {cause}"))
    }
}
