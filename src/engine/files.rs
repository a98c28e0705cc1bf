//! Records, books and networks from paths. The core reads them from bytes.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use crate::book::{Book, BookFile, Storage};
use crate::eval::nnue::{LoadError, NetworkFile};
use crate::record::{self, Game, ParsedFile, RecordError};
use crate::sys::file::FileStamp;

pub fn read_record(path: &Path) -> Result<ParsedFile, RecordError> {
    let name = path.display().to_string();
    let file = File::open(path).map_err(|cause| RecordError { file: Some(name.clone()), ..RecordError::new(cause) })?;
    record::read_from(&name, file)
}

impl Game {
    /// As [`read`](Self::read), with the file's name in any error.
    pub fn read_file(path: impl AsRef<Path>) -> Result<Vec<Self>, RecordError> {
        read_record(path.as_ref()).map(Self::all)
    }
}

pub fn open_network(path: &Path) -> Result<NetworkFile<BufReader<File>>, LoadError> {
    // Checked before opening, because opening a pipe would wait for a writer.
    if !fs::metadata(path)?.is_file() {
        return Err(LoadError::NotAFile);
    }
    NetworkFile::new(BufReader::with_capacity(1 << 17, File::open(path)?))
}

pub fn open_book(path: &Path) -> io::Result<BookFile> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let file = File::open(path)?;
    BookFile::new(BookOnDisk { stamp: FileStamp::of(&file.metadata()?), file: Mutex::new(file) })
}

/// The books that come before `x.db` or `x.ybb`, as in YaneuraOu: `x-000`, `x-001` and so on, in either format.
pub fn priority_books(book: &Path) -> Vec<PathBuf> {
    let endings = match book.extension().and_then(|ending| ending.to_str()) {
        Some("db") => ["db", "ybb"],
        Some("ybb") => ["ybb", "db"],
        _ => return Vec::new(),
    };
    let numbered = |number: u32, ending: &str| {
        let mut name = book.with_extension("").into_os_string();
        name.push(format!("-{number:03}.{ending}"));
        PathBuf::from(name)
    };
    (0..)
        .map_while(|number| endings.map(|ending| numbered(number, ending)).into_iter().find(|it| it.is_file()))
        .collect()
}

impl Book {
    /// Reads a file once to index it. The moves stay on disk.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::new(open_book(path.as_ref())?)
    }
}

/// A book that is read on the fly. It is not mapped: a mapped file that someone overwrites would crash the engine in
/// mid-game.
struct BookOnDisk {
    file: Mutex<File>,
    stamp: FileStamp,
}

impl Storage for BookOnDisk {
    fn size(&self) -> u64 {
        self.stamp.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read_at(offset, buffer)
    }

    /// Checks the open file, not the path: one that was replaced by a rename is still intact.
    fn has_changed(&self) -> bool {
        !self.file.lock().metadata().is_ok_and(|now| FileStamp::of(&now) == self.stamp)
    }
}
