//! Streams games from files, skipping corrupt data.

use std::fmt;
use std::fs::File;
use std::io::{Read, Take};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use idaten::ShardGame;
use serde::Serialize;

use super::{Format, Game, GameId, Record, RecordFormat, shard};
use crate::files::cannot_read;

pub(super) const MIB: u64 = 1 << 20;
/// A file with no valid record in its first this many MiB is refused.
const MAX_BAD_PREFIX_MIB: u64 = 16;
/// The most corrupt ranges to report in one file. The rest are only counted.
pub(super) const MAX_REPORTED: usize = 20;
/// PSV and hcpe have no game ids. Games that start in one block of this many records share an id, so that the
/// validation split takes whole games, even if their records have gaps.
const BLOCK: u64 = 1024;

/// A corrupt byte range, and the error at its start.
#[derive(Clone, Debug, Serialize)]
pub struct Damage {
    pub file: String,
    #[serde(flatten)]
    pub bytes: Range<u64>,
    pub cause: String,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, bytes: Range { start, end }, cause } = self;
        write!(f, "{file}, offset {start}: {cause}; {} bytes skipped", end - start)
    }
}

pub struct Reader {
    path: PathBuf,
    format: Format,
    file: Take<File>,
    /// Of the bytes read so far.
    pub(super) checksum: crc32fast::Hasher,
    buffer: Vec<u8>,
    /// The next byte's place in the buffer, and in the file.
    at: usize,
    pub(super) offset: u64,
    /// The first record of the next game, read ahead.
    pending: Option<Record>,
    pub damage: Vec<Damage>,
    pub damaged_bytes: u64,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        Self::prefix(path, u64::MAX)
    }

    /// Reads no more than the first `size` bytes.
    pub(super) fn prefix(path: &Path, size: u64) -> Result<Self> {
        let (format, file) = (Format::of(path)?, File::open(path).with_context(|| cannot_read(path))?);
        let (file, checksum, buffer, damage) = (file.take(size), crc32fast::Hasher::new(), Vec::new(), Vec::new());
        Ok(Self {
            path: path.into(),
            format,
            file,
            checksum,
            buffer,
            at: 0,
            offset: 0,
            pending: None,
            damage,
            damaged_bytes: 0,
        })
    }

    pub fn next_game(&mut self) -> Result<Option<Game>> {
        let Format::Flat(record_format) = self.format else { return self.next_in_shard() };
        let first = if self.pending.is_some() { self.pending.take() } else { self.next_record(record_format)? };
        let Some(mut last) = first else { return Ok(None) };
        let id = GameId { run: 0, number: (self.offset / record_format.record_size() as u64 / BLOCK) as u32 };
        let mut game = Game::starting_with(&last, id, None);
        while let Some(next) = self.next_record(record_format)? {
            if !game.extend(&last, &next) {
                self.pending = Some(next);
                break;
            }
            last = next;
        }
        Ok(Some(game))
    }

    fn next_in_shard(&mut self) -> Result<Option<Game>> {
        while let bytes @ [_, ..] = self.peek(ShardGame::MAX_BYTES)? {
            match shard::read(bytes) {
                Ok((game, size)) => {
                    self.advance(size);
                    return Ok(Some(game));
                }
                Err(cause) => {
                    let size = (1..bytes.len()).find(|&at| ShardGame::may_start(&bytes[at..])).unwrap_or(bytes.len());
                    self.skip(size, &cause)?;
                }
            }
        }
        Ok(None)
    }

    fn next_record(&mut self, record_format: RecordFormat) -> Result<Option<Record>> {
        while let bytes @ [_, ..] = self.peek(record_format.record_size())? {
            let size = bytes.len();
            let whole = Some(bytes).filter(|_| size == record_format.record_size()).context("the record is cut short");
            match whole.and_then(|bytes| record_format.read(bytes)) {
                Ok(record) => {
                    self.advance(size);
                    return Ok(Some(record));
                }
                Err(cause) => self.skip(size, &cause)?,
            }
        }
        Ok(None)
    }

    /// The next `size` bytes, or all that are left.
    fn peek(&mut self, size: usize) -> Result<&[u8]> {
        if self.buffer.len() - self.at < size {
            self.buffer.drain(..std::mem::take(&mut self.at));
            let kept = self.buffer.len();
            (&mut self.file).take(MIB).read_to_end(&mut self.buffer).with_context(|| cannot_read(&self.path))?;
            self.checksum.update(&self.buffer[kept..]);
        }
        Ok(&self.buffer[self.at..self.buffer.len().min(self.at + size)])
    }

    fn advance(&mut self, size: usize) {
        self.at += size;
        self.offset += size as u64;
    }

    fn skip(&mut self, size: usize, cause: &dyn fmt::Display) -> Result<()> {
        let (bytes, named) = (self.offset..self.offset + size as u64, self.damage.len());
        match self.damage.last_mut() {
            Some(last) if last.bytes.end == bytes.start => last.bytes.end = bytes.end,
            _ if named == MAX_REPORTED => {}
            _ => self.damage.push(Damage { file: self.path.display().to_string(), bytes, cause: cause.to_string() }),
        }
        self.advance(size);
        self.damaged_bytes += size as u64;
        if self.offset >= MAX_BAD_PREFIX_MIB * MIB { self.ensure_some_good() } else { Ok(()) }
    }

    pub(super) fn ensure_some_good(&self) -> Result<()> {
        match self.damage.first() {
            Some(first) if self.damaged_bytes == self.offset => {
                bail!(
                    "{} has no good record in its first {} bytes; at offset 0, {}",
                    first.file,
                    self.offset,
                    first.cause
                )
            }
            _ => Ok(()),
        }
    }
}
