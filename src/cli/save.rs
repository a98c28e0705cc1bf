//! Writing a user's files.

use std::path::Path;

use anyhow::{Context, Result};

use crate::record::{self, Encoding, Format, Record, WriteError};
use crate::sys::file;

pub fn bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    file::replace(path, |out| out.write_all(bytes)).with_context(|| format!("cannot write {}", path.display()))
}

/// Games in the encoding that other programs expect of a file with this name, or in UTF-8 if that cannot hold them.
pub fn encode(games: &[Record], format: Format, path: &Path) -> Result<Vec<u8>, WriteError> {
    match record::write(games, format, format.usual_encoding(path)) {
        Err(error @ WriteError::Unencodable { .. }) => {
            eprintln!("warning: {error}, so the file is written in UTF-8");
            record::write(games, format, Encoding::Utf8)
        }
        written => written,
    }
}
