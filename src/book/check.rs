//! Finding what is wrong with a book.

use std::collections::HashMap;
use std::io;

use super::entry::{BookMove, Item, Location, key};
use super::file::BookFile;
use super::format::Format;
use crate::board::Board;
use crate::board::packed::Packing;
use crate::types::Move;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A move or a reply.
    Illegal,
    /// A position or a move that was given before.
    Duplicate,
    /// Unsorted or not canonical, so a program that uses binary search or compares SFENs would miss it.
    Order,
    Junk,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Illegal, Self::Duplicate, Self::Order, Self::Junk];

    pub fn name(self) -> &'static str {
        ["illegal", "duplicate", "order", "junk"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub location: Location,
    pub kind: Kind,
    pub cause: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub positions: u64,
    pub moves: u64,
    /// In the order of [`Kind::ALL`].
    pub findings: [u64; 4],
}

/// Reads a whole book, and gives `report` each finding in the order of the file.
pub fn check(file: &BookFile, report: &mut dyn FnMut(Finding)) -> io::Result<Counts> {
    let mut checker = Checker {
        format: file.format,
        report,
        counts: Counts::default(),
        seen: HashMap::new(),
        previous: None,
        board: None,
        moves: Vec::new(),
    };
    file.for_each(&mut |location, item| match item {
        Item::Position { read, raw } => checker.check_position(location, read, raw),
        Item::Move(found) => checker.check_move(location, found),
        Item::NoMove => checker.find(location, Kind::Illegal, "\"none\" is not a move that can be played".into()),
        Item::Comment(_) | Item::Unreached(_) => {}
        Item::Junk(cause) => checker.find(location, Kind::Junk, cause),
    })?;
    Ok(checker.counts)
}

struct Checker<'a> {
    format: Option<Format>,
    report: &'a mut dyn FnMut(Finding),
    counts: Counts,
    /// Where each position first came, by its hash key.
    seen: HashMap<u64, Location>,
    /// The last position's location and sort key.
    previous: Option<(Location, Vec<u8>)>,
    /// The last position, unless it was junk, and its moves so far.
    board: Option<Board>,
    moves: Vec<(Move, Location)>,
}

impl Checker<'_> {
    fn find(&mut self, location: Location, kind: Kind, cause: String) {
        self.counts.findings[kind as usize] += 1;
        (self.report)(Finding { location, kind, cause });
    }

    fn check_position(&mut self, location: Location, read: Result<(Board, u32), String>, raw: &[u8]) {
        self.moves.clear();
        self.board = read.map_err(|cause| self.find(location, Kind::Junk, cause)).ok().map(|(board, _)| board);
        let previous = self.previous.replace((location, raw.to_vec()));
        if let Some((before, _)) = previous.filter(|(_, before)| self.format.is_some() && raw < &before[..]) {
            self.find(location, Kind::Order, format!("the position sorts before the one at {before}"));
        }
        let Some(board) = self.board else { return };
        self.counts.positions += 1;
        let is_canonical = match self.format {
            None => true,
            Some(Format::Db2016) => raw.starts_with(key(&board).as_bytes()),
            Some(Format::Ybb) => Packing::YaneuraOu.pack(&board).is_some_and(|packed| packed == raw),
        };
        if !is_canonical {
            self.find(location, Kind::Order, format!("the position is not in its standard form, {}", key(&board)));
        }
        match self.seen.get(&board.key()) {
            Some(&first) => self.find(location, Kind::Duplicate, format!("the position is also at {first}")),
            None => drop(self.seen.insert(board.key(), location)),
        }
    }

    fn check_move(&mut self, location: Location, BookMove { mv, ponder, .. }: BookMove) {
        let Some(board) = self.board else {
            // A junk position has been reported, and its moves cannot be judged.
            if self.previous.is_none() {
                self.find(location, Kind::Junk, format!("{mv} has no position above it"));
            }
            return;
        };
        self.counts.moves += 1;
        match self.moves.iter().find(|(earlier, _)| *earlier == mv) {
            Some(&(_, first)) => self.find(location, Kind::Duplicate, format!("{mv} is also at {first}")),
            None => self.moves.push((mv, location)),
        }
        if let Err(violation) = board.validate(mv) {
            self.find(location, Kind::Illegal, format!("{mv} is illegal: {violation}"));
        } else if let Some(reply) = ponder
            && let Err(violation) = board.after(mv).validate(reply)
        {
            self.find(location, Kind::Illegal, format!("the reply {reply} to {mv} is illegal: {violation}"));
        }
    }
}
