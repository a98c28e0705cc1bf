//! Random access to a book's bytes, in memory or on disk.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use parking_lot::Mutex;

/// Bytes that several readers can read at once.
pub trait Storage: Send + Sync {
    fn size(&self) -> u64;

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// Whether they have been written over since they were opened.
    fn has_changed(&self) -> bool {
        false
    }
}

impl Storage for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        usize::try_from(offset).ok().and_then(|offset| self.get(offset..)).unwrap_or_default().read(buffer)
    }
}

impl<S: Read + Seek + Send> Storage for Mutex<S> {
    fn size(&self) -> u64 {
        self.lock().seek(SeekFrom::End(0)).unwrap_or(0)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.lock();
        file.seek(SeekFrom::Start(offset))?;
        file.read(buffer)
    }
}

pub(super) struct Source(pub Box<dyn Storage>);

impl Source {
    pub fn len(&self) -> u64 {
        self.0.size()
    }

    pub fn from(&self, offset: u64) -> impl Read {
        Reader { storage: &*self.0, offset }
    }

    pub fn buffered_from(&self, offset: u64) -> impl BufRead {
        BufReader::with_capacity(1 << 17, self.from(offset))
    }
}

struct Reader<'a> {
    storage: &'a dyn Storage,
    offset: u64,
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.storage.read_at(self.offset, buffer).inspect(|&count| self.offset += count as u64)
    }
}
