//! The records of PSV and hcpe files.

use anyhow::{Context, Result, bail};
use idaten::{Color, Move, Origin, PieceKind, Square};

use super::packed::{pack, unpack};
use super::{Record, Turn};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Psv,
    Hcpe,
}

impl Dialect {
    pub const fn record_size(self) -> usize {
        match self {
            Self::Psv => 40,
            Self::Hcpe => 38,
        }
    }

    pub fn write(self, record: &Record, bytes: &mut Vec<u8>) {
        bytes.extend(pack(&record.board, self));
        bytes.extend(self.turn_bytes(record.turn));
        if self == Self::Psv {
            let result = record.winner.map_or(0, |winner| if winner == record.board.side_to_move() { 1 } else { 255 });
            bytes.extend(record.ply.to_le_bytes());
            bytes.extend([result, 0]);
        } else {
            bytes.extend([winner_byte(record.winner), 0]);
        }
    }

    /// `bytes` is one record.
    pub fn read(self, bytes: &[u8]) -> Result<Record> {
        let board = unpack(bytes.first_chunk().expect("a record starts with a position"), self)?;
        let (ply, winner) = match bytes[36..] {
            [low, high, result, _] => {
                let winner = match result.cast_signed() {
                    0 => None,
                    1 => Some(board.side_to_move()),
                    -1 => Some(!board.side_to_move()),
                    other => bail!("the result is {other}"),
                };
                (u16::from_le_bytes([low, high]), winner)
            }
            _ => (0, read_winner(bytes[36])?),
        };
        Ok(Record { board, ply, turn: self.read_turn([32, 33, 34, 35].map(|at| bytes[at]))?, winner })
    }

    /// The bit of a promotion, and the origin of a pawn drop. Other drops follow in the order of [`PieceKind`].
    fn move_layout(self) -> (usize, usize) {
        match self {
            Self::Psv => (1 << 15, 129),
            Self::Hcpe => (1 << 14, 81),
        }
    }

    /// The score, then the move.
    pub(super) fn turn_bytes(self, turn: Turn) -> [u8; 4] {
        let (promotion, pawn_drop) = self.move_layout();
        let bits = turn.mv.map_or(0, |mv| {
            let origin = match mv.origin() {
                Origin::Board(from) => from.index(),
                Origin::Hand(kind) => pawn_drop + kind as usize,
            };
            mv.to().index() | origin << 7 | (promotion * usize::from(mv.is_promotion()))
        });
        (u32::from(turn.score.cast_unsigned()) | (bits as u32) << 16).to_le_bytes()
    }

    pub(super) fn read_turn(self, [a, b, c, d]: [u8; 4]) -> Result<Turn> {
        let (promotion, pawn_drop) = self.move_layout();
        let (score, bits) = (i16::from_le_bytes([a, b]), usize::from(u16::from_le_bytes([c, d])));
        let (to, origin, promotes) = (bits & 127, (bits & !promotion) >> 7, bits & promotion != 0);
        // Engines write "no move", "resign" and "win" as moves that go nowhere.
        if origin == to {
            return Ok(Turn { mv: None, score });
        }
        let mv = Square::from_index(to).and_then(|to| match Square::from_index(origin) {
            Some(from) => Move::new(from, to, promotes),
            None => Move::drop(*PieceKind::ALL.get(origin.checked_sub(pawn_drop)?)?, to).filter(|_| !promotes),
        });
        Ok(Turn { mv: Some(mv.with_context(|| format!("{bits:#06x} is not a move"))?), score })
    }
}

pub(super) fn winner_byte(winner: Option<Color>) -> u8 {
    winner.map_or(0, |color| 1 + color as u8)
}

pub(super) fn read_winner(byte: u8) -> Result<Option<Color>> {
    let winners = [None, Some(Color::Black), Some(Color::White)];
    winners.get(usize::from(byte)).copied().with_context(|| format!("the result is {byte}"))
}
