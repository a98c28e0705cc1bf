//! A game so far.

use std::{fmt, str::FromStr};

use super::packed::Packing;
use super::{Board, Declaration, EnteringKingRule, IllegalMove, PositionError, START_SFEN};
use crate::types::{Color, Move, Piece, PieceKind, Square, text::quote};

/// A start position and the moves played from it.
///
/// It parses from an SFEN or a USI `position` line, and prints as a board diagram. As in composed problems, kings may
/// be missing, and pawns may start doubled or on the last rank.
///
/// ```
/// use idaten::Position;
///
/// let mut position: Position = "startpos moves 7g7f 3c3d".parse()?;
/// position.make("8h2b+".parse()?)?;
/// assert_eq!(position.to_sfen(), "lnsgkgsnl/1r5+B1/pppppp1pp/6p2/9/2P6/PP1PPPPPP/7R1/LNSGKGSNL w B 4");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Position {
    /// One more than there are moves.
    boards: Vec<Board>,
    moves: Vec<Move>,
    first_ply: u32,
}

impl Position {
    /// The start of an even game.
    pub fn startpos() -> Self {
        Self::from_sfen(START_SFEN).expect("the start position is valid")
    }

    /// The ply number may be missing.
    pub fn from_sfen(sfen: &str) -> Result<Self, PositionError> {
        Board::from_sfen(sfen).map(|(board, ply)| Self::from_board(board, ply))
    }

    /// The current position, without its history.
    pub fn to_sfen(&self) -> String {
        self.board().to_sfen(self.ply())
    }

    /// The position before the first move.
    pub fn start_sfen(&self) -> String {
        self.boards[0].to_sfen(self.first_ply)
    }

    /// The whole game as a USI `position` line.
    pub fn to_usi(&self) -> String {
        let start = self.start_sfen();
        let mut line = if start == START_SFEN { "position startpos".into() } else { format!("position sfen {start}") };
        if !self.moves.is_empty() {
            line += " moves";
            line.extend(self.moves.iter().map(|mv| format!(" {mv}")));
        }
        line
    }

    /// Plays a move if it is legal. Play may go on past a repetition or a move limit.
    pub fn make(&mut self, mv: Move) -> Result<(), IllegalMove> {
        self.board().validate(mv).map_err(|violation| IllegalMove { mv, violation })?;
        // Playing in place spares a second copy of the board.
        let last = self.boards.len() - 1;
        self.boards.extend_from_within(last..);
        self.boards[last + 1].play(mv);
        self.moves.push(mv);
        Ok(())
    }

    /// Takes back the last move, if there is one, and returns it.
    pub fn unmake(&mut self) -> Option<Move> {
        let mv = self.moves.pop()?;
        self.boards.pop();
        Some(mv)
    }

    /// Every legal move, in no promised order.
    pub fn legal_moves(&self) -> Vec<Move> {
        self.board().legal_moves().to_vec()
    }

    /// The moves played since the start position.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The number of the next ply, as in SFEN: 1 at the start of a game.
    pub fn ply(&self) -> u32 {
        self.first_ply + self.moves.len() as u32
    }

    /// Whose turn it is.
    pub fn side_to_move(&self) -> Color {
        self.board().side_to_move()
    }

    /// `None` on an empty square.
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        self.board().piece_at(square)
    }

    /// How many pieces of `kind` a player holds.
    pub fn in_hand(&self, color: Color, kind: PieceKind) -> u8 {
        self.board().hand(color).count(kind)
    }

    /// Whether the side to move is in check.
    pub fn in_check(&self) -> bool {
        self.board().in_check()
    }

    /// Refuses doubled pawns and pawns on the last rank, which a composed position may have and no game can reach.
    pub fn check_pawns(&self) -> Result<(), PositionError> {
        self.board().check_pawns()
    }

    /// The Zobrist key of the board, the hands and the side to move. It may differ between releases.
    pub fn key(&self) -> u64 {
        self.board().key()
    }

    /// The current position in 32 bytes. `None` if the format cannot hold it, as when a king is missing.
    ///
    /// ```
    /// use idaten::{Packing, Position};
    ///
    /// let position: Position = "startpos moves 7g7f".parse()?;
    /// let packed = position.to_packed(Packing::YaneuraOu).unwrap();
    /// assert_eq!(Position::from_packed(Packing::YaneuraOu, &packed, 2)?.to_sfen(), position.to_sfen());
    /// # Ok::<(), idaten::PositionError>(())
    /// ```
    pub fn to_packed(&self, packing: Packing) -> Option<[u8; 32]> {
        packing.pack(self.board())
    }

    /// The inverse of [`to_packed`](Self::to_packed). The bytes do not hold the number of the `ply`.
    pub fn from_packed(packing: Packing, packed: &[u8; 32], ply: u16) -> Result<Self, PositionError> {
        Ok(Self::from_board(packing.unpack(packed)?, ply.max(1).into()))
    }

    /// What would come of a declaration by the side to move.
    pub fn declaration(&self, rule: EnteringKingRule) -> Declaration {
        self.board().declaration(rule)
    }

    #[doc(hidden)]
    pub fn from_board(board: Board, ply: u32) -> Self {
        Self { boards: vec![board], moves: Vec::new(), first_ply: ply }
    }

    #[doc(hidden)]
    pub fn board(&self) -> &Board {
        &self.boards[self.moves.len()]
    }

    /// The board before each move, then the current one.
    #[doc(hidden)]
    pub fn boards(&self) -> &[Board] {
        &self.boards
    }
}

impl FromStr for Position {
    type Err = PositionError;

    /// Reads `[position] (startpos | [sfen] SFEN) [moves ...]`.
    fn from_str(line: &str) -> Result<Self, PositionError> {
        Self::parse(line, &[])
    }
}

impl Position {
    /// Any of `passes` among the moves gives the turn away. The position then starts there, so that repetition does
    /// not look back past it.
    pub(crate) fn parse(line: &str, passes: &[&str]) -> Result<Self, PositionError> {
        let mut words = line.split_whitespace().peekable();
        words.next_if_eq(&"position");
        let start: Vec<&str> = words.by_ref().take_while(|&word| word != "moves").collect();
        let syntax = |message: String| Err(PositionError::Syntax(message));
        let mut position = match start[..] {
            ["startpos"] => Self::startpos(),
            ["startpos", extra, ..] => {
                return syntax(format!("expected \"moves\" after startpos, not {}", quote(extra)));
            }
            ["sfen", ..] => Self::from_sfen(&start[1..].join(" "))?,
            [board, ..] if board.contains('/') => Self::from_sfen(&start.join(" "))?,
            [other, ..] => return syntax(format!("expected startpos or an SFEN, not {}", quote(other))),
            [] => return syntax("expected startpos or an SFEN".into()),
        };
        for (number, word) in (1..).zip(words) {
            if passes.contains(&word) {
                if position.in_check() {
                    return syntax(format!("move {number} is a pass while in check"));
                }
                let mut board = *position.board();
                board.make_null_move();
                position = Self::from_board(board, position.ply() + 1);
                continue;
            }
            let mv = word.parse().map_err(|cause| PositionError::UnreadableMove { number, cause })?;
            position.make(mv).map_err(|cause| PositionError::IllegalMove { number, cause })?;
        }
        Ok(position)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.board().diagram())
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_usi())
    }
}
