//! A whole book in memory.

use std::collections::BTreeMap;
use std::io;

use super::entry::{Entry, Losses, Stream, key};
use super::file::BookFile;
use super::format::{Entries, Format};
use crate::board::Board;

/// Each position once, at the lowest ply that it was given with.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MemoryBook {
    /// The comments above the first position.
    pub header_comments: Vec<String>,
    /// By [`key`].
    entries: BTreeMap<String, Entry>,
}

impl MemoryBook {
    pub fn read(file: &BookFile, losses: &mut Losses) -> io::Result<Self> {
        let mut table = Self::default();
        table.header_comments = file.read_entries(losses, &mut |board, new| table.entry(board, new.ply).merge(new))?;
        Ok(table)
    }

    pub fn positions(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&self, board: &Board) -> Option<&Entry> {
        self.entries.get(&key(board))
    }

    /// A position's entry, which is added if it is new.
    pub fn entry(&mut self, board: &Board, ply: u32) -> &mut Entry {
        let entry = self.entries.entry(key(board)).or_insert_with(|| Entry { ply, ..Entry::default() });
        entry.ply = entry.ply.min(ply);
        entry
    }

    /// In the order of their keys.
    pub fn boards(&self) -> impl Iterator<Item = (Board, &Entry)> {
        self.entries.iter().map(|(key, entry)| (Board::from_sfen(key).expect("a key is an SFEN").0, entry))
    }

    /// In the same order.
    pub fn entries_mut(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.entries.values_mut()
    }
}

impl Entries for MemoryBook {
    fn header_comments(&self) -> &[String] {
        &self.header_comments
    }

    fn sorted(&self, format: Format) -> Stream<'_> {
        if format == Format::Db2016 {
            return Box::new(self.entries.iter().map(|(key, entry)| Ok((key.clone().into_bytes(), entry.clone()))));
        }
        let mut keyed = Vec::from_iter(self.boards().filter_map(|(board, entry)| Some((format.key(&board)?, entry))));
        keyed.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Box::new(keyed.into_iter().map(|(key, entry)| Ok((key, entry.clone()))))
    }

    fn left_out(&self, format: Format) -> usize {
        if format == Format::Db2016 {
            0
        } else {
            self.boards().filter(|(board, _)| format.key(board).is_none()).count()
        }
    }
}
