//! Apery's `book.bin`: records of a position's Zobrist key, a move, its count and its value, sorted by key.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Read};

use rand_mt::Mt64;

use super::entry::{BookMove, Item, Location};
use super::source::Source;
use crate::board::packed::Packing::Apery;
use crate::board::{Board, Position};
use crate::types::{Color, PieceKind, Square};

const RECORD_SIZE: usize = 16;
/// The format has no depths. With this one in play, as in YaneuraOu, no depth limit leaves its moves out.
const PLAYED_DEPTH: u16 = 256;
const PIECE_NUMBERS: usize = 31;
const HAND_COUNTS: usize = 19;

/// Apery's keys are the first outputs of MT19937-64 with its default seed.
pub(super) struct Zobrist(Vec<u64>);

impl Zobrist {
    pub fn new() -> Self {
        let mut random = Mt64::new_unseeded();
        Self((0..PIECE_NUMBERS * Square::COUNT + 7 * HAND_COUNTS + 1).map(|_| random.next_u64()).collect())
    }

    /// Only the hand of the side to move counts.
    pub fn key(&self, board: &Board) -> Option<u64> {
        use PieceKind::*;
        let ((pieces, hands), us) = (self.0.split_at(PIECE_NUMBERS * Square::COUNT), board.side_to_move());
        let mut key = if us == Color::White { *hands.last()? } else { 0 };
        for square in board.occupied() {
            let piece = board.piece_at(square)?;
            let number = 1 + piece.kind() as usize + 16 * piece.color() as usize;
            key ^= pieces[number * Square::COUNT + square.index()];
        }
        for (row, kind) in hands.chunks(HAND_COUNTS).zip([Pawn, Lance, Knight, Silver, Gold, Bishop, Rook]) {
            key ^= row.get(usize::from(board.hand(us).count(kind)))?;
        }
        Some(key)
    }
}

fn parse(record: &[u8; RECORD_SIZE]) -> (u64, Option<BookMove>) {
    let bits = u128::from_le_bytes(*record);
    let (count, value) = (u64::from((bits >> 80) as u16), (bits >> 96) as i32);
    (bits as u64, Apery.unpack_move((bits >> 64) as u16).map(|mv| BookMove { count, value, ..BookMove::new(mv) }))
}

/// It has no signature, but text never looks like sorted keys with moves and small values.
pub(super) fn is_start_of(head: &[u8]) -> bool {
    let records = Vec::from_iter(head.as_chunks().0.iter().map(parse));
    let is_plausible = |found: BookMove| found.value.unsigned_abs() < 1 << 19;
    !records.is_empty()
        && records.is_sorted_by_key(|it| it.0)
        && records.iter().all(|it| it.1.is_some_and(is_plausible))
}

/// Calls `visit` with the offset of each record from `start` on, and what it holds, until that returns false.
fn records(source: &Source, start: u64, mut visit: impl FnMut(u64, u64, Option<BookMove>) -> bool) -> io::Result<()> {
    if !source.len().is_multiple_of(RECORD_SIZE as u64) {
        return Err(io::Error::other("it is an Apery book that is cut short"));
    }
    let (mut reader, mut record) = (io::BufReader::new(source.from(start)), [0; RECORD_SIZE]);
    for offset in (start..source.len()).step_by(RECORD_SIZE) {
        reader.read_exact(&mut record)?;
        let (key, found) = parse(&record);
        if !visit(offset, key, found) {
            break;
        }
    }
    Ok(())
}

pub(super) fn index(source: &Source, add: &mut dyn FnMut(u64, u64)) -> io::Result<()> {
    let mut last = None;
    records(source, 0, |offset, key, _| {
        if last.replace(key) != Some(key) {
            add(key, offset);
        }
        true
    })
}

pub(super) fn read_at(
    source: &Source,
    zobrist: &Zobrist,
    offset: u64,
    (board, ply): (&Board, u32),
    visit: &mut dyn FnMut(Item),
) -> io::Result<()> {
    let wanted = zobrist.key(board);
    visit(Item::Position { read: Ok((*board, ply)), raw: &[] });
    records(source, offset, |_, key, found| {
        let found = found.filter(|_| Some(key) == wanted);
        found.into_iter().for_each(|found| visit(Item::Move(BookMove { depth: PLAYED_DEPTH, ..found })));
        Some(key) == wanted
    })
}

/// A key does not give its position back, so this walks from the start: by any move that stays in the book, and by any
/// reply to one of the book's own moves, since a book may hold only one side's positions.
pub(super) fn for_each(source: &Source, zobrist: &Zobrist, visit: &mut dyn FnMut(Location, Item)) -> io::Result<()> {
    let mut unreached = HashMap::<u64, (u64, Vec<Option<BookMove>>)>::new();
    records(source, 0, |offset, key, found| {
        unreached.entry(key).or_insert((1 + offset / RECORD_SIZE as u64, Vec::new())).1.push(found);
        true
    })?;
    let mut queue = VecDeque::from([(*Position::startpos().board(), 1)]);
    let mut meet = |board: Board, ply: u32, queue: &mut VecDeque<_>| {
        let Some((number, moves)) = zobrist.key(&board).and_then(|key| unreached.remove(&key)) else { return };
        visit(Location::Position(number), Item::Position { read: Ok((board, ply)), raw: &[] });
        queue.push_back((board, ply));
        for found in moves {
            queue.extend(found.filter(|it| board.is_legal(it.mv)).map(|it| (board.after(it.mv), ply + 1)));
            visit(Location::Position(number), found.map_or(Item::NoMove, Item::Move));
        }
    };
    meet(queue[0].0, 1, &mut queue);
    while let Some((board, ply)) = queue.pop_front() {
        board.legal_moves().iter().for_each(|&mv| meet(board.after(mv), ply + 1, &mut queue));
    }
    visit(Location::Position(1), Item::Unreached(unreached.values().map(|(_, moves)| moves.len()).sum()));
    Ok(())
}
