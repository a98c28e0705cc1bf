//! The records of PSV and hcpe files.

use anyhow::{Context, Result, bail};
use idaten::unstable::Board;
use idaten::{Color, Packing};

use super::{Record, ScoredMove};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordFormat {
    Psv,
    Hcpe,
}

impl RecordFormat {
    pub const fn record_size(self) -> usize {
        match self {
            Self::Psv => 40,
            Self::Hcpe => 38,
        }
    }

    pub fn write(self, record: &Record, bytes: &mut Vec<u8>) {
        bytes.extend(self.pack(&record.board));
        bytes.extend(self.move_bytes(record.scored_move));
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
        let board = self.packing().unpack(bytes.first_chunk().expect("a record starts with a position"))?;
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
        Ok(Record { board, ply, scored_move: self.read_move([32, 33, 34, 35].map(|at| bytes[at]))?, winner })
    }

    fn packing(self) -> Packing {
        match self {
            Self::Psv => Packing::YaneuraOu,
            Self::Hcpe => Packing::Apery,
        }
    }

    pub(super) fn pack(self, board: &Board) -> [u8; 32] {
        self.packing().pack(board).expect("self-play and unpacking give only boards that fit")
    }

    /// The score, then the move.
    fn move_bytes(self, scored_move: ScoredMove) -> [u8; 4] {
        let bits = scored_move.mv.map_or(0, |mv| self.packing().pack_move(mv));
        (u32::from(scored_move.score.cast_unsigned()) | u32::from(bits) << 16).to_le_bytes()
    }

    fn read_move(self, [a, b, c, d]: [u8; 4]) -> Result<ScoredMove> {
        let (score, bits) = (i16::from_le_bytes([a, b]), u16::from_le_bytes([c, d]));
        // Engines write "no move", "resign" and "win" as moves that go nowhere.
        if bits >> 7 == bits & 127 {
            return Ok(ScoredMove { mv: None, score });
        }
        let mv = self.packing().unpack_move(bits).with_context(|| format!("{bits:#06x} is not a move"))?;
        Ok(ScoredMove { mv: Some(mv), score })
    }
}

fn winner_byte(winner: Option<Color>) -> u8 {
    winner.map_or(0, |color| 1 + color as u8)
}

fn read_winner(byte: u8) -> Result<Option<Color>> {
    let winners = [None, Some(Color::Black), Some(Color::White)];
    winners.get(usize::from(byte)).copied().with_context(|| format!("the result is {byte}"))
}
