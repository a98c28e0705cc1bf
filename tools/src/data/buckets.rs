//! Items dealt into temporary files, each small enough to work on in memory.

use std::fs::File;
use std::io::{BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::draft::{cannot_read, cannot_write};
use crate::watch::Watch;

const MOST_BUCKETS: u64 = 1 << 16;

pub type Item = [u8; 40];

pub struct Buckets {
    folder: TempDir,
    /// What is yet to be written. Files are opened only to take it, so their number meets no limit of the system.
    waiting: Vec<Vec<Item>>,
    most_waiting: usize,
}

impl Buckets {
    /// For `items` at most, in a folder beside `neighbour`. A bucket gets a quarter of `memory`, to leave room for work.
    pub fn new(items: u64, memory: u64, neighbour: &Path) -> Result<Self> {
        let room = memory / 4 / size_of::<Item>() as u64;
        let count = items.div_ceil(room).max(1);
        ensure!(count <= MOST_BUCKETS, "this much data needs more --memory");
        let folder = TempDir::with_prefix_in("idaten-lab-", neighbour.parent().unwrap_or(neighbour));
        let folder = folder.with_context(|| cannot_write(neighbour))?;
        Ok(Self { folder, waiting: vec![Vec::new(); count as usize], most_waiting: (room / count).max(1) as usize })
    }

    /// `hash` chooses the bucket.
    pub fn add(&mut self, hash: u64, item: Item) -> Result<()> {
        let bucket = (hash % self.waiting.len() as u64) as usize;
        self.waiting[bucket].push(item);
        if self.waiting[bucket].len() >= self.most_waiting { self.flush(bucket) } else { Ok(()) }
    }

    /// Passes each bucket's items to `each`, in the order that they were added, and then `None`.
    pub fn drain(mut self, watch: Watch, mut each: impl FnMut(Option<Item>) -> Result<()>) -> Result<()> {
        watch.stage(0, self.waiting.len() as u64, "parts");
        (0..self.waiting.len()).try_for_each(|bucket| self.flush(bucket))?;
        for path in (0..self.waiting.len()).map(|bucket| self.path(bucket)) {
            let (mut file, mut item) = (BufReader::new(File::open(&path)?), [0; _]);
            loop {
                match file.read_exact(&mut item) {
                    Err(error) if error.kind() == ErrorKind::UnexpectedEof => break,
                    result => result.with_context(|| cannot_read(&path))?,
                }
                each(Some(item))?;
            }
            each(None)?;
            std::fs::remove_file(&path)?;
            watch.progress(1)?;
        }
        Ok(())
    }

    fn path(&self, bucket: usize) -> PathBuf {
        self.folder.path().join(bucket.to_string())
    }

    fn flush(&mut self, bucket: usize) -> Result<()> {
        let (path, items) = (self.path(bucket), std::mem::take(&mut self.waiting[bucket]));
        let file = File::options().create(true).append(true).open(&path);
        file.and_then(|mut file| file.write_all(items.as_flattened())).with_context(|| cannot_write(&path))
    }
}
