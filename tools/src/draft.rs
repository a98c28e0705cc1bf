//! Writing a file so that a kill leaves the old one or the new one, never a part.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Dropped before [`finish`](Self::finish), it leaves nothing behind.
pub struct Draft {
    file: BufWriter<File>,
    draft: PathBuf,
    path: PathBuf,
}

impl Draft {
    pub fn path_for(path: &Path) -> PathBuf {
        path.with_added_extension("part")
    }

    pub fn new(path: &Path) -> Result<Self> {
        let draft = Self::path_for(path);
        let file = File::create(&draft).with_context(|| cannot_write(path))?;
        Ok(Self { file: BufWriter::with_capacity(1 << 20, file), draft, path: path.into() })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).with_context(|| cannot_write(&self.path))
    }

    pub fn finish(mut self) -> Result<()> {
        let synced = self.file.flush().and_then(|()| self.file.get_ref().sync_all());
        synced.and_then(|()| fs::rename(&self.draft, &self.path)).with_context(|| cannot_write(&self.path))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.draft);
    }
}

pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut draft = Draft::new(path)?;
    draft.write(bytes)?;
    draft.finish()
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}
