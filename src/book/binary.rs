//! The YBB binary format: a header, an index of positions, then their moves.

use std::io::{self, Read, Write};

use super::entry::{BookMove, Item, Location, Losses, Stream};
use super::hash::mix;
use super::source::Source;
use crate::board::Board;
use crate::board::packed::{Packed, Packing::YaneuraOu, board_bytes};

/// What every version starts with.
pub(super) const MAGIC_PREFIX: &[u8] = b"YANE-BINBOOK-";
const MAGIC: &[u8; 16] = b"YANE-BINBOOK-V1\0";
const HEADER_SIZE: u64 = 32;
const INDEX_RECORD_SIZE: u64 = 44;
const HAS_DEPTHS: u64 = 1;

fn read<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    match reader.read_exact(&mut bytes) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(truncated()),
        outcome => outcome.map(|()| bytes),
    }
}

fn truncated() -> io::Error {
    io::Error::other("it is cut short or damaged")
}

struct Header {
    positions: u64,
    move_size: u64,
    moves_start: u64,
}

/// A position in the index.
struct IndexRecord {
    packed: Packed,
    ply: u16,
    /// In the file.
    moves_start: u64,
    moves_size: u64,
}

impl Header {
    fn read(source: &Source) -> io::Result<Self> {
        let mut reader = source.from(0);
        let magic = read(&mut reader)?;
        let (positions, flags) = (u64::from_le_bytes(read(&mut reader)?), u64::from_le_bytes(read(&mut reader)?));
        if magic != *MAGIC || flags & !HAS_DEPTHS != 0 {
            return Err(io::Error::other("it is a later kind of YBB book, with an unknown version or flags"));
        }
        let moves_start = positions.saturating_mul(INDEX_RECORD_SIZE).saturating_add(HEADER_SIZE);
        let move_size = if flags == HAS_DEPTHS { 6 } else { 4 };
        if moves_start > source.len() { Err(truncated()) } else { Ok(Self { positions, move_size, moves_start }) }
    }

    fn index_record(&self, source: &Source, reader: &mut impl Read) -> io::Result<IndexRecord> {
        let bytes: [u8; INDEX_RECORD_SIZE as usize] = read(reader)?;
        let reader = &mut &bytes[..];
        let record = IndexRecord {
            packed: read(reader)?,
            moves_start: u64::from_le_bytes(read(reader)?).saturating_add(self.moves_start),
            ply: u16::from_le_bytes(read(reader)?),
            moves_size: u64::from(u16::from_le_bytes(read(reader)?)) * self.move_size,
        };
        if record.moves_start.saturating_add(record.moves_size) > source.len() { Err(truncated()) } else { Ok(record) }
    }

    fn items(&self, source: &Source, record: &IndexRecord, visit: &mut dyn FnMut(Item)) -> io::Result<()> {
        let read = YaneuraOu.unpack(&record.packed).map(|board| (board, record.ply.max(1).into()));
        let read = read.map_err(|error| error.to_string());
        visit(Item::Position { read, raw: &record.packed });
        let mut bytes = vec![0; record.moves_size as usize];
        source.from(record.moves_start).read_exact(&mut bytes)?;
        for fields in bytes.chunks(self.move_size as usize) {
            let word = |index: usize| fields.as_chunks().0.get(index).map_or(0, |&pair| u16::from_le_bytes(pair));
            match YaneuraOu.unpack_move(word(0)) {
                Some(mv) => {
                    visit(Item::Move(BookMove { value: (word(1) as i16).into(), depth: word(2), ..BookMove::new(mv) }))
                }
                None if word(0) == 0 => visit(Item::NoMove),
                None => visit(Item::Junk(format!("{:#06x} is not a move", word(0)))),
            }
        }
        Ok(())
    }
}

pub(super) fn for_each(source: &Source, visit: &mut dyn FnMut(Location, Item)) -> io::Result<()> {
    let (header, mut reader) = (Header::read(source)?, source.buffered_from(HEADER_SIZE));
    (1..=header.positions).try_for_each(|number| {
        header.items(source, &header.index_record(source, &mut reader)?, &mut |item| {
            visit(Location::Position(number), item)
        })
    })
}

/// Calls `visit` with the position whose index record is at `offset`, and its moves.
pub(super) fn read_at(source: &Source, offset: u64, visit: &mut dyn FnMut(Item)) -> io::Result<()> {
    let header = Header::read(source)?;
    header.items(source, &header.index_record(source, &mut source.from(offset))?, visit)
}

/// Gives `add` the [`hash`] and the offset of each position.
pub(super) fn index(source: &Source, add: &mut dyn FnMut(u64, u64)) -> io::Result<()> {
    let (header, mut reader) = (Header::read(source)?, source.buffered_from(HEADER_SIZE));
    for number in 0..header.positions {
        add(
            mix(0, board_bytes(&header.index_record(source, &mut reader)?.packed)),
            HEADER_SIZE + number * INDEX_RECORD_SIZE,
        );
    }
    Ok(())
}

/// `None` for a position that the format cannot hold.
pub(super) fn hash(board: &Board) -> Option<u64> {
    Some(mix(0, board_bytes(&YaneuraOu.pack(board)?)))
}

/// Each of the file's three parts takes a pass over the entries.
pub(super) fn write<'a>(
    entries: &dyn Fn() -> Stream<'a>,
    out: &mut dyn Write,
    losses: &mut Losses,
) -> io::Result<usize> {
    let positions = entries().try_fold(0, |count, keyed| keyed.map(|_| count + 1))?;
    out.write_all(&[&MAGIC[..], &(positions as u64).to_le_bytes(), &HAS_DEPTHS.to_le_bytes()].concat())?;
    let mut offset = 0_u64;
    for keyed in entries() {
        let (packed, entry) = keyed?;
        // There are fewer than 2^16 different moves.
        let (ply, count) = (u16::try_from(entry.ply).unwrap_or(u16::MAX), entry.moves.len() as u16);
        [&packed[..], &offset.to_le_bytes(), &ply.to_le_bytes(), &count.to_le_bytes()]
            .iter()
            .try_for_each(|field| out.write_all(field))?;
        offset += 6 * u64::from(count);
        losses.comments += entry.comments.len();
    }
    for keyed in entries() {
        for found in keyed?.1.moves {
            let value = found.value.clamp(i16::MIN.into(), i16::MAX.into());
            out.write_all(
                [YaneuraOu.pack_move(found.mv), value as u16, found.depth].map(u16::to_le_bytes).as_flattened(),
            )?;
            losses.details += usize::from(found.ponder.is_some() || found.count != 1 || value != found.value);
        }
    }
    Ok(positions)
}
