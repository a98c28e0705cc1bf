//! Writing a user's files.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::engine::files::read_record;
use crate::record::{self, Encoding, Format, Record, WriteError};

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// Passes on the outcome of printing, except that files are still wanted when the reader, such as `head`, has gone.
pub fn after_printing(printed: io::Result<()>, writes_files: bool) -> io::Result<()> {
    printed.or_else(|error| if writes_files && error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// A file's games, if it is byte for byte what we would write for them. Then it holds nothing that reading skips.
pub fn read_if_canonical(path: &Path, format: Format) -> Option<Vec<Record>> {
    let games = read_record(path).ok()?.games;
    let matches_file = |encoding| record::write(&games, format, encoding).is_ok_and(|bytes| has_bytes(path, &bytes));
    (matches_file(Encoding::Utf8) || matches_file(Encoding::ShiftJis)).then_some(games)
}

pub fn has_bytes(path: &Path, bytes: &[u8]) -> bool {
    path.metadata().is_ok_and(|old| old.len() == bytes.len() as u64) && fs::read(path).is_ok_and(|old| old == bytes)
}

/// Games in the encoding that other programs expect of a file with this name, or in UTF-8 if that cannot hold them.
pub fn encode(games: &[Record], format: Format, path: &Path) -> Result<Vec<u8>, WriteError> {
    match record::write(games, format, format.usual_encoding(path)) {
        Err(error @ WriteError::Unencodable { .. }) => {
            note!("warning: {error}, so the file is written in UTF-8");
            record::write(games, format, Encoding::Utf8)
        }
        written => written,
    }
}
