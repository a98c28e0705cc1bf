//! Content hashes, as folders record them: `sha256:HEX`.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use crate::files::cannot_read;

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    format!("sha256:{:x}", Sha256::digest(bytes))
}

/// A hash's first digits, for a file's name.
pub fn short(hash: &str) -> String {
    hash.trim_start_matches("sha256:").chars().take(8).collect()
}

/// The hash of the files' bytes, one after another.
pub fn hash_files(paths: &[impl AsRef<Path>]) -> Result<String> {
    hash_prefixes(paths.iter().map(|path| (path.as_ref(), u64::MAX)))
}

/// The same, of no more than so many bytes of each.
pub fn hash_prefixes<'a>(files: impl IntoIterator<Item = (&'a Path, u64)>) -> Result<String> {
    let mut hasher = Sha256::new();
    for (path, size) in files {
        File::open(path)
            .and_then(|file| io::copy(&mut file.take(size), &mut hasher))
            .with_context(|| cannot_read(path))?;
    }
    Ok(format!("sha256:{:x}", hasher.finalize()))
}
