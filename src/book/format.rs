//! The formats that books are written in.

use std::io::{self, Write};
use std::path::Path;

use super::entry::{Losses, Stream, key};
use super::{binary, text};
use crate::board::Board;
use crate::board::packed::Packing::YaneuraOu;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// YaneuraOu's text format.
    Db2016,
    /// YaneuraOu's binary format.
    Ybb,
}

impl Format {
    /// The format to write a file of this name in. Reading goes by the bytes.
    pub fn named(path: &Path) -> Self {
        if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("ybb")) { Self::Ybb } else { Self::Db2016 }
    }

    /// What the format sorts a position by. `None` if it cannot hold it.
    pub fn key(self, board: &Board) -> Option<Vec<u8>> {
        match self {
            Self::Db2016 => Some(key(board).into_bytes()),
            Self::Ybb => YaneuraOu.pack(board).map(Vec::from),
        }
    }

    /// The inverse of [`key`](Self::key).
    pub fn board(self, key: &[u8]) -> Board {
        let board = match self {
            Self::Db2016 => str::from_utf8(key).ok().and_then(|sfen| Some(Board::from_sfen(sfen).ok()?.0)),
            Self::Ybb => key.try_into().ok().and_then(|packed| YaneuraOu.unpack(packed).ok()),
        };
        board.expect("a key is made from a board")
    }
}

/// A book that can be read through, any number of times, in the order of a format.
pub trait Entries {
    /// The comments above the first position.
    fn header_comments(&self) -> &[String];

    fn sorted(&self, format: Format) -> Stream<'_>;

    /// How many positions [`sorted`](Self::sorted) leaves out, because the format cannot hold them.
    fn left_out(&self, format: Format) -> usize;

    /// Returns how many positions it wrote.
    fn write(&self, format: Format, out: &mut dyn Write, losses: &mut Losses) -> io::Result<usize> {
        losses.positions += self.left_out(format);
        match format {
            Format::Db2016 => text::write(self.header_comments(), self.sorted(format), out),
            Format::Ybb => {
                losses.comments += self.header_comments().len();
                binary::write(&|| self.sorted(format), out, losses)
            }
        }
    }
}
