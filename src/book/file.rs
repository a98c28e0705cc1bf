//! A book file in any format: detecting which, and dispatching to its code.

use std::io::{self, Read};

use super::entry::{Entry, Item, Location, Losses};
use super::format::Format;
use super::source::{Source, Storage};
use super::{apery, binary, sbk, text};
use crate::board::Board;
use crate::sys::text::decode;

/// An offset and a hash share 64 bits of a book's index.
pub(super) const OFFSET_BITS: u32 = 40;
/// UTF-16 text and ShogiGUI's books are decoded into memory.
const MAX_DECODED_MIB: u64 = 512;

enum Layout {
    Text,
    Binary,
    Apery(apery::Zobrist),
}

pub struct BookFile {
    source: Source,
    layout: Layout,
    /// `None` for one that Idaten does not write.
    pub format: Option<Format>,
}

impl BookFile {
    pub fn new(storage: impl Storage + 'static) -> io::Result<Self> {
        let (mut source, mut head) = (Source(Box::new(storage)), Vec::new());
        if source.len() >> OFFSET_BITS > 0 {
            return Err(io::Error::other("it is larger than the limit of 1 TiB"));
        }
        source.from(0).take(256).read_to_end(&mut head)?;
        let whole = |source: &Source, kind: &str, remedy: &str| {
            if source.len() > MAX_DECODED_MIB << 20 {
                return Err(io::Error::other(format!("it is {kind} and larger than {MAX_DECODED_MIB} MiB: {remedy}")));
            }
            let mut bytes = Vec::new();
            source.from(0).read_to_end(&mut bytes).map(|_| bytes)
        };
        let (layout, format) = if head.starts_with(binary::MAGIC_PREFIX) {
            (Layout::Binary, Some(Format::Ybb))
        } else if apery::is_start_of(&head) {
            (Layout::Apery(apery::Zobrist::new()), None)
        } else if sbk::is_one(&source) {
            source = Source(Box::new(sbk::to_text(&whole(&source, "an .sbk", "export it as text")?)?));
            (Layout::Text, None)
        } else {
            // Lines are split on single bytes.
            if !decode(&head).encoding.is_ascii_compatible() {
                source = Source(Box::new(
                    decode(&whole(&source, "UTF-16", "save it as UTF-8")?).text.into_owned().into_bytes(),
                ));
            } else if head.contains(&0) {
                return Err(text::not_a_book(crate::sys::text::HAS_NUL));
            }
            (Layout::Text, Some(Format::Db2016))
        };
        Ok(Self { source, layout, format })
    }

    pub(super) fn has_changed(&self) -> bool {
        self.source.0.has_changed()
    }

    /// Calls `visit` with every item of the book.
    pub(super) fn for_each(&self, visit: &mut dyn FnMut(Location, Item)) -> io::Result<()> {
        match &self.layout {
            Layout::Text => text::for_each(&self.source, visit),
            Layout::Binary => binary::for_each(&self.source, visit),
            Layout::Apery(zobrist) => apery::for_each(&self.source, zobrist, visit),
        }
    }

    /// Gives `add` the [`hash`](Self::hash) and the offset of each position.
    pub(super) fn index(&self, add: &mut dyn FnMut(u64, u64)) -> io::Result<()> {
        match self.layout {
            Layout::Text => text::index(&self.source, add),
            Layout::Binary => binary::index(&self.source, add),
            Layout::Apery(_) => apery::index(&self.source, add),
        }
    }

    /// `None` for a position that the format cannot hold.
    pub(super) fn hash(&self, board: &Board) -> Option<u64> {
        match &self.layout {
            Layout::Text => Some(text::hash(board)),
            Layout::Binary => binary::hash(board),
            Layout::Apery(zobrist) => zobrist.key(board),
        }
    }

    /// Calls `visit` with the position at an offset from the index, and its moves. A book that holds only hashes can
    /// but say whether it is the `wanted` one.
    pub(super) fn read_at(&self, offset: u64, wanted: (&Board, u32), visit: &mut dyn FnMut(Item)) -> io::Result<()> {
        match &self.layout {
            Layout::Text => text::read_at(&self.source, offset, visit),
            Layout::Binary => binary::read_at(&self.source, offset, visit),
            Layout::Apery(zobrist) => apery::read_at(&self.source, zobrist, offset, wanted, visit),
        }
    }

    /// Gives `add` each position as the file has it, and returns the comments above the first.
    pub fn read_entries(&self, losses: &mut Losses, add: &mut dyn FnMut(&Board, Entry)) -> io::Result<Vec<String>> {
        // The position being read: `None` above the first, and an error if it is junk.
        let (mut open, mut header_comments): (Option<Result<(Board, Entry), String>>, _) = (None, Vec::new());
        let mut close = |open| {
            if let Some(Ok((board, entry))) = open {
                add(&board, entry);
            }
        };
        self.for_each(&mut |_, item| match (item, &mut open) {
            (Item::Position { read, .. }, _) => {
                losses.junk += usize::from(read.is_err());
                close(open.replace(read.map(|(board, ply)| (board, Entry { ply, ..Entry::default() }))));
            }
            (Item::Move(found), Some(Ok((_, entry)))) => entry.moves.push(found),
            (Item::Comment(text), Some(Ok((_, entry)))) => {
                entry.comments.push((entry.moves.last().map(|last| last.mv), text.to_owned()));
            }
            (Item::Comment(text), None) => header_comments.push(text.to_owned()),
            (Item::Unreached(moves), _) => losses.unreached += moves,
            _ => losses.junk += 1,
        })?;
        close(open);
        if self.has_changed() {
            return Err(io::Error::other("it was written over while it was being read"));
        }
        Ok(header_comments)
    }
}
