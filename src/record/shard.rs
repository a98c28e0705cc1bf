//! Our own format for self-play: whole games, four bytes a position. docs/training.md has the layout.
//!
//! Each game has its own magic, version and checksum, so corruption costs only the games that it touches, and shards
//! can be concatenated.

use crate::board::packed::Packing;
use crate::board::{Board, Ending, Position, PositionError};
use crate::types::{Color, Move};

const MAGIC: &[u8] = b"IDS";
const VERSION: u8 = 1;
const HEADER_BYTES: usize = 54;
/// By their codes.
const WINNERS: [Option<Color>; 3] = [None, Some(Color::Black), Some(Color::White)];

/// One game of a shard that `idaten-lab datagen` wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShardGame {
    /// A hash of what played it, and its number among those games.
    pub id: (u64, u32),
    #[doc(hidden)]
    pub board: Board,
    /// Zero if it is not known.
    pub first_ply: u16,
    /// Each position's score for the side to move, where a pawn is 90, and its move. All but the last move are legal.
    pub moves: Vec<(i16, Option<Move>)>,
    pub winner: Option<Color>,
    pub ending: Option<Ending>,
}

/// Why some bytes do not start with a game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ShardError {
    #[error("no game starts here")]
    NoGame,
    #[error("the game is cut short")]
    CutShort,
    #[error("the game has version {0}, and this program reads version {VERSION}")]
    Version(u8),
    #[error("the game claims {0} positions")]
    Length(usize),
    #[error("the checksum is wrong")]
    Checksum,
    #[error("the result or the ending is unknown")]
    Outcome,
    #[error("the game has an illegal move")]
    IllegalMove,
    #[error(transparent)]
    Position(#[from] PositionError),
}

impl ShardGame {
    pub const MAX_MOVES: usize = 4096;
    pub const MAX_BYTES: usize = HEADER_BYTES + 4 * Self::MAX_MOVES + 4;
    /// The endings that a shard can hold, by their codes.
    pub const ENDINGS: [Option<Ending>; 6] = {
        use Ending::*;
        [None, Some(NoLegalMove), Some(Adjudication), Some(Repetition), Some(Declaration), Some(MoveLimit)]
    };

    /// The game that `bytes` start with, and its size.
    pub fn read(bytes: &[u8]) -> Result<(Self, usize), ShardError> {
        fn field<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
            *bytes[at..].first_chunk().expect("the length was checked")
        }
        let require = |holds: bool, otherwise| if holds { Ok(()) } else { Err(otherwise) };
        require(Self::may_start(bytes), ShardError::NoGame)?;
        require(bytes.len() >= HEADER_BYTES, ShardError::CutShort)?;
        require(bytes[3] == VERSION, ShardError::Version(bytes[3]))?;
        let count = usize::from(u16::from_le_bytes(field(bytes, 4)));
        require((1..=Self::MAX_MOVES).contains(&count), ShardError::Length(count))?;
        let end = HEADER_BYTES + 4 * count;
        require(bytes.len() >= end + 4, ShardError::CutShort)?;
        require(crc32fast::hash(&bytes[..end]) == u32::from_le_bytes(field(bytes, end)), ShardError::Checksum)?;

        let scored_move = |&[a, b, c, d]: &[u8; 4]| {
            (i16::from_le_bytes([a, b]), Packing::YaneuraOu.unpack_move(u16::from_le_bytes([c, d])))
        };
        let game = Self {
            id: (u64::from_le_bytes(field(bytes, 6)), u32::from_le_bytes(field(bytes, 14))),
            board: Packing::YaneuraOu.unpack(&field(bytes, 18))?,
            first_ply: u16::from_le_bytes(field(bytes, 50)),
            winner: *WINNERS.get(usize::from(bytes[52])).ok_or(ShardError::Outcome)?,
            ending: *Self::ENDINGS.get(usize::from(bytes[53])).ok_or(ShardError::Outcome)?,
            moves: bytes[HEADER_BYTES..end].as_chunks().0.iter().map(scored_move).collect(),
        };
        let mut board = game.board;
        for &(_, mv) in &game.moves[..count - 1] {
            board.play(mv.filter(|&mv| board.is_legal(mv)).ok_or(ShardError::IllegalMove)?);
        }
        Ok((game, end + 4))
    }

    /// Whether a game could start with these bytes, however few they are.
    pub fn may_start(bytes: &[u8]) -> bool {
        bytes.iter().zip(MAGIC).all(|(byte, magic)| byte == magic)
    }

    /// The position before the first move.
    pub fn start(&self) -> Position {
        Position::from_board(self.board, self.first_ply.max(1).into())
    }

    #[doc(hidden)]
    pub fn new(id: (u64, u32), board: Board, first_ply: u16, moves: Vec<(i16, Option<Move>)>) -> Self {
        Self { id, board, first_ply, moves, winner: None, ending: None }
    }

    /// The board must be one that packs. An ending that has no code is stored as unknown.
    #[doc(hidden)]
    pub fn write(&self, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        bytes.extend(MAGIC.iter().chain(&[VERSION]));
        bytes.extend((self.moves.len() as u16).to_le_bytes());
        bytes.extend(self.id.0.to_le_bytes());
        bytes.extend(self.id.1.to_le_bytes());
        bytes.extend(Packing::YaneuraOu.pack(&self.board).expect("the board packs"));
        bytes.extend(self.first_ply.to_le_bytes());
        let codes =
            [WINNERS.iter().position(|&it| it == self.winner), Self::ENDINGS.iter().position(|&it| it == self.ending)];
        bytes.extend(codes.map(|code| code.unwrap_or(0) as u8));
        for &(score, mv) in &self.moves {
            bytes.extend(
                [score.to_le_bytes(), mv.map_or(0, |mv| Packing::YaneuraOu.pack_move(mv)).to_le_bytes()].as_flattened(),
            );
        }
        bytes.extend(crc32fast::hash(&bytes[start..]).to_le_bytes());
    }
}
