//! Safe file writes: a lock against a second writer, an atomic rename, and a guard against overwriting a user's work.
//!
//! The lock file and the temporary file lie beside the target, under names derived from its own. A lock that nobody
//! holds marks what a killed process left, which is then cleared.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use same_file::Handle;
use tempfile::TempPath;

use super::hash::Sha256;
use super::text::{HAS_NUL, decode};

/// How the names of locks and drafts start.
pub const PREFIX: &str = ".idaten-";

/// An exclusive lock for writing a file.
pub struct WriteLock {
    path: PathBuf,
    /// `None` for a pipe or a device, which has nothing to keep and must not be replaced by a file.
    target: Option<Arc<Mutex<Target>>>,
}

impl WriteLock {
    /// For a file whose name the program chose. The error's kind is `WouldBlock` if another process has it.
    pub fn new(path: &Path) -> io::Result<Self> {
        Self::take(path, false)
    }

    fn take(path: &Path, is_forced: bool) -> io::Result<Self> {
        if fs::metadata(path).is_ok_and(|old| !old.is_file() && !old.is_dir()) {
            return Ok(Self { path: path.into(), target: None });
        }
        // Resolve symbolic links, so that the rename replaces the target and not the link.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        if path.is_dir() {
            return Err(io::Error::other("it is a folder"));
        }
        // Some file systems ignore case.
        let name = Sha256::of(path.file_name().unwrap_or_default().to_string_lossy().to_lowercase().as_bytes());
        let lock = Lock::take(path.with_file_name(format!("{PREFIX}{}.lock", name.short())))?;
        let target =
            Target { lock, is_forced, path: path.clone(), stamp: FileStamp::of_path(&path), is_diverted: false };
        Ok(Self { path, target: Some(Arc::new(Mutex::new(target))) })
    }

    /// For a file that the user named. Unless it is forced, it may not be one of `inputs`, where `-` is standard input.
    pub fn named<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>, is_forced: bool) -> io::Result<Self> {
        if !is_forced && inputs.into_iter().any(|input| is_same(input, path)) {
            return Err(refusal("it is a file being read"));
        }
        let claim = Self::take(path, is_forced)?;
        claim.path.parent().filter(|_| claim.target.is_some()).into_iter().for_each(remove_stale_locks);
        Ok(claim)
    }

    /// Whether there is anything in the file to lose.
    pub fn has_content(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|old| old.is_file() && old.len() > 0)
    }

    /// Refuses with `cause` unless the file is empty, the user forces it, or `is_ours` finds that nothing would be lost.
    pub fn ensure_ours(&self, cause: &str, is_ours: impl FnOnce(&Path) -> bool) -> io::Result<()> {
        let is_forced = self.target.as_ref().is_some_and(|target| target.lock().is_forced);
        if is_forced || !self.has_content() || is_ours(&self.path) { Ok(()) } else { Err(refusal(cause)) }
    }

    /// Opens the temporary file that will replace it.
    pub fn draft(&self) -> io::Result<AtomicFile> {
        let Some(target) = &self.target else {
            return Ok(AtomicFile { file: BufWriter::new(File::create(&self.path)?), target: None });
        };
        let old = fs::metadata(&self.path).ok().map(|old| old.permissions());
        if old.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::other("it is read-only"));
        }
        // Remove a stale temporary file rather than open it: in a shared folder it could be a symbolic link.
        let draft = target.lock().lock.draft();
        let _ = fs::remove_file(&draft);
        let (file, draft) = (File::create_new(&draft)?, TempPath::try_from_path(draft)?);
        old.map_or(Ok(()), |old| file.set_permissions(old))?;
        Ok(AtomicFile { file: BufWriter::with_capacity(1 << 17, file), target: Some((draft, target.clone())) })
    }

    /// Replaces the file atomically with what `write` writes.
    pub fn replace(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let mut draft = self.draft()?;
        write(&mut draft)?;
        draft.finish()
    }
}

fn refusal(cause: &str) -> io::Error {
    io::Error::other(format!("{cause}; choose another name, or give --force to replace it"))
}

/// A temporary file that is renamed over the target on [`finish`](Self::finish). It holds the lock until then.
pub struct AtomicFile {
    file: BufWriter<File>,
    target: Option<(TempPath, Arc<Mutex<Target>>)>,
}

impl AtomicFile {
    pub fn finish(mut self) -> io::Result<()> {
        self.file.flush()?;
        let Some((draft, target)) = self.target else { return Ok(()) };
        self.file.get_ref().sync_all()?;
        target.lock().take_in(draft)
    }
}

/// A locked file. Other programs know nothing of the lock, and may write there during a long run.
struct Target {
    lock: Lock,
    is_forced: bool,
    path: PathBuf,
    /// As it was when it was locked or last replaced.
    stamp: Option<FileStamp>,
    /// Whether `path` is a new name, which was taken to spare another program's work.
    is_diverted: bool,
}

impl Target {
    fn take_in(&mut self, draft: TempPath) -> io::Result<()> {
        if !self.is_forced && FileStamp::of_path(&self.path).is_some_and(|now| now.size > 0 && Some(now) != self.stamp)
        {
            let free = alternative_names(&self.path).find(|path| path.symlink_metadata().is_err());
            (self.path, self.is_diverted) = (free.expect("the numbers do not end"), true);
        }
        draft.persist(&self.path)?;
        self.stamp = FileStamp::of_path(&self.path);
        let cause = || format!("it has changed since this run began, so the result is in {}", self.path.display());
        if self.is_diverted { Err(io::Error::other(cause())) } else { Ok(()) }
    }
}

/// `book (2).db`, `book (3).db` and so on, for when `book.db` is taken.
pub fn alternative_names(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let path = path.to_owned();
    (2..).map(move |number| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!(" ({number})"));
        path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
    })
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// A lock file. The target itself cannot be locked: it gets replaced, and on Windows a lock would keep readers out.
struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    fn take(path: PathBuf) -> io::Result<Self> {
        // Another process may hold it for a moment, to see whether it is stale.
        for _ in 0..5 {
            let file = File::options().create(true).write(true).truncate(false).open(&path)?;
            // A file system that has no locks gives another error, and is no reason to refuse.
            if !matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && is_at(&file, &path) {
                return Ok(Self { path, _file: file });
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Err(io::Error::new(io::ErrorKind::WouldBlock, "it is in use by another run"))
    }

    fn draft(&self) -> PathBuf {
        self.path.with_extension("part")
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // What cannot be removed now is swept later.
        let _ = [fs::remove_file(self.draft()), fs::remove_file(&self.path)];
    }
}

/// Whether `path` still names `file`. The lock's last holder may have removed it since it was opened.
fn is_at(file: &File, path: &Path) -> bool {
    let open = file.try_clone().and_then(Handle::from_file);
    open.is_ok_and(|open| Handle::from_path(path).is_ok_and(|named| named == open))
}

/// Removes the locks and drafts that killed processes left in a folder.
pub fn remove_stale_locks(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (name, path) = (entry.file_name(), entry.path());
        if name.to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(".lock"))
            && path.is_file()
            && let Ok(file) = File::options().write(true).open(&path)
            && file.try_lock().is_ok()
            && is_at(&file, &path)
        {
            drop(Lock { path, _file: file });
        }
    }
}

/// [`WriteLock::replace`], for a file in a folder of the program's own.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    WriteLock::new(path)?.replace(write)
}

/// Adds all the bytes to the end of a file that is open for writing, or none of them.
pub fn append(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    let length = file.seek(SeekFrom::End(0))?;
    // The first error is the one to report.
    file.write_all(bytes).inspect_err(|_| _ = file.set_len(length))
}

/// Reads and [`decode`]s a file of at most `limit` MiB.
pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take((limit << 20) + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit << 20 {
        return Err(io::Error::other(format!("it is larger than {limit} MiB")));
    }
    match decode(&bytes) {
        read if read.text.contains('\0') => Err(io::Error::other(HAS_NUL)),
        read if read.is_damaged => Err(io::Error::other(format!("it is not valid {} text", read.encoding.name()))),
        read => Ok(read.text.into()),
    }
}

/// A file's size and modification time, to detect a change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileStamp {
    pub size: u64,
    modified: Option<SystemTime>,
}

impl FileStamp {
    pub fn of(file: &fs::Metadata) -> Self {
        Self { size: file.len(), modified: file.modified().ok() }
    }

    pub fn of_path(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::of)
    }
}

/// Whether both paths lead to one regular file. The first may be `-`, for standard input.
pub fn is_same(a: &Path, b: &Path) -> bool {
    // Opening a pipe would wait for a writer.
    let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    open(b).is_some_and(|b| Some(b) == if a == Path::new("-") { Handle::stdin().ok() } else { open(a) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_half_way_leaves_the_old_file_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("book.db");
        replace(&path, |out| out.write_all(b"old")).unwrap();
        let failing = |out: &mut dyn Write| out.write_all(&[0; 1 << 18]).and(Err(io::Error::other("disk full")));
        assert!(replace(&path, failing).is_err());
        assert_eq!((fs::read(&path).unwrap(), fs::read_dir(folder.path()).unwrap().count()), (b"old".to_vec(), 1));
    }

    #[test]
    fn what_another_program_writes_during_a_run_is_kept_beside_the_result() {
        for (is_forced, kept, diverted) in [(false, "the user's", Some("last")), (true, "last", None)] {
            let folder = tempfile::tempdir().unwrap();
            let (path, read) = (folder.path().join("a.db"), |name| fs::read_to_string(folder.path().join(name)).ok());
            let claim = WriteLock::named(&path, [], is_forced).unwrap();
            let save = |text: &str| claim.replace(|out| out.write_all(text.as_bytes()));
            save("first").and_then(|()| save("second")).unwrap();
            fs::write(&path, "the user's").unwrap();
            for text in ["third", "last"] {
                assert_eq!(save(text).is_err_and(|error| error.to_string().ends_with("a (2).db")), !is_forced);
            }
            assert_eq!((read("a.db").as_deref(), read("a (2).db").as_deref()), (Some(kept), diverted));
        }
    }

    #[test]
    fn a_file_has_one_writer_and_a_sweep_takes_only_what_is_stale() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        let mut draft = WriteLock::new(&path).unwrap().draft().unwrap();
        assert_eq!(WriteLock::new(&folder.path().join("./a")).err().unwrap().kind(), io::ErrorKind::WouldBlock);
        for name in [".idaten-0.lock", ".idaten-0.part"] {
            fs::write(folder.path().join(name), "stale").unwrap();
        }
        drop(WriteLock::named(&folder.path().join("b"), [], false).unwrap());
        draft.write_all(b"new").and_then(|()| draft.finish()).unwrap();
        assert_eq!((fs::read(&path).unwrap(), fs::read_dir(folder.path()).unwrap().count()), (b"new".to_vec(), 1));
    }
}
