//! Writing files without harm to the old ones.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Replaces a file only by a whole new one, which `write` fills.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        write(&mut out).and_then(|()| out.flush())
    };
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device has nothing to keep, and must not be replaced by a file.
        return fill(&File::create(path)?);
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    // A link stays a link.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let draft = path.with_file_name(format!(".idaten-{:016x}.tmp", super::seed()));
    let file = File::create_new(&draft)?;
    let saved = old
        .map_or(Ok(()), |old| file.set_permissions(old.permissions()))
        .and_then(|()| fill(&file))
        .and_then(|()| file.sync_all())
        .and_then(|()| fs::rename(&draft, &path));
    if saved.is_err() {
        // The first error is the one to report.
        let _ = fs::remove_file(&draft);
    }
    saved
}

/// Whether both paths lead to one file that exists.
pub fn is_same(a: &Path, b: &Path) -> bool {
    fs::canonicalize(a).is_ok_and(|a| fs::canonicalize(b).is_ok_and(|b| a == b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_half_way_leaves_the_old_file_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("book.db");
        replace(&path, |out| out.write_all(b"old")).unwrap();
        let failing = |out: &mut dyn Write| out.write_all(&[0; 1 << 16]).and(Err(io::Error::other("disk full")));
        assert!(replace(&path, failing).is_err());
        assert_eq!((fs::read(&path).unwrap(), fs::read_dir(folder.path()).unwrap().count()), (b"old".to_vec(), 1));
    }
}
