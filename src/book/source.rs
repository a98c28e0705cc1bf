//! A book's bytes, and their format.
//!
//! Files are read, not mapped: a mapped file that someone overwrites would crash the engine in mid-game.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::SystemTime;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use parking_lot::Mutex;

use super::entry::{Item, Place};
use super::{binary, text};

/// An offset and a hash share 64 bits of the index.
pub(super) const OFFSET_BITS: u32 = 40;
/// UTF-16 text is decoded into memory.
const MAX_UTF16_MIB: u64 = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// DB2016.
    Text,
    /// YBB.
    Binary,
}

impl Format {
    /// The format to write a file of this name in. Reading goes by the bytes.
    pub fn named(path: &Path) -> Self {
        if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("ybb")) { Self::Binary } else { Self::Text }
    }
}

enum Bytes {
    File { file: Mutex<File>, version: Version },
    Memory(Vec<u8>),
}

type Version = (u64, Option<SystemTime>);

fn version(file: &fs::Metadata) -> Version {
    (file.len(), file.modified().ok())
}

pub(super) struct Source {
    bytes: Bytes,
    pub format: Format,
}

impl Source {
    pub fn open(path: &Path) -> io::Result<Self> {
        // Opening a pipe could wait for ever.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        let file = File::open(path)?;
        let version = version(&file.metadata()?);
        if version.0 >> OFFSET_BITS > 0 {
            return Err(io::Error::other("it is larger than the limit of 1 TiB"));
        }
        Self::new(Bytes::File { file: Mutex::new(file), version })
    }

    pub fn from_bytes(bytes: Vec<u8>) -> io::Result<Self> {
        Self::new(Bytes::Memory(bytes))
    }

    fn new(bytes: Bytes) -> io::Result<Self> {
        let mut source = Self { bytes, format: Format::Text };
        let mut head = Vec::new();
        source.from(0).take(256).read_to_end(&mut head)?;
        if head.starts_with(binary::FAMILY) {
            source.format = Format::Binary;
        } else if let Some(encoding) = utf16(&head) {
            if source.len() > MAX_UTF16_MIB << 20 {
                let cause = format!("it is UTF-16 and larger than {MAX_UTF16_MIB} MiB: save it as UTF-8");
                return Err(io::Error::other(cause));
            }
            let mut whole = Vec::new();
            source.from(0).read_to_end(&mut whole)?;
            source.bytes = Bytes::Memory(encoding.decode(&whole).0.into_owned().into_bytes());
        } else if head.contains(&0) {
            return Err(text::not_a_book("it has NUL bytes, and no YBB header"));
        }
        Ok(source)
    }

    pub fn len(&self) -> u64 {
        match &self.bytes {
            Bytes::File { version, .. } => version.0,
            Bytes::Memory(bytes) => bytes.len() as u64,
        }
    }

    /// Whether the open file has been written over. One that was replaced by renaming is still whole.
    pub fn has_changed(&self) -> bool {
        match &self.bytes {
            Bytes::File { file, version: old } => !file.lock().metadata().is_ok_and(|now| version(&now) == *old),
            Bytes::Memory(_) => false,
        }
    }

    /// Whether `path` still holds what was opened.
    pub fn is_at(&self, path: &Path) -> bool {
        let Bytes::File { version: old, .. } = &self.bytes else { return false };
        path.metadata().is_ok_and(|now| version(&now) == *old)
    }

    /// Readers do not disturb each other.
    pub fn from(&self, offset: u64) -> impl Read {
        Reader { bytes: &self.bytes, offset }
    }

    pub fn buffered_from(&self, offset: u64) -> impl Read {
        BufReader::with_capacity(1 << 17, self.from(offset))
    }

    /// Shows `visit` everything in the book.
    pub fn each(&self, visit: &mut dyn FnMut(Place, Item)) -> io::Result<()> {
        match self.format {
            Format::Text => text::each(self, visit),
            Format::Binary => binary::each(self, visit),
        }
    }
}

/// By its mark, or else by the zero byte beside each of the first ASCII letters.
fn utf16(head: &[u8]) -> Option<&'static Encoding> {
    match head {
        [0xff, 0xfe, ..] | [1..=127, 0, 1..=127, 0, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=127, 0, 1..=127, ..] => Some(UTF_16BE),
        _ => None,
    }
}

struct Reader<'a> {
    bytes: &'a Bytes,
    offset: u64,
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match self.bytes {
            Bytes::File { file, .. } => {
                let mut file = file.lock();
                file.seek(SeekFrom::Start(self.offset))?;
                file.read(buffer)?
            }
            Bytes::Memory(bytes) => bytes.get(self.offset as usize..).unwrap_or_default().read(buffer)?,
        };
        self.offset += count as u64;
        Ok(count)
    }
}
