//! Committing a run's files.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Commits these files of `dir` if they have changed, and nothing else.
pub fn commit_changes(dir: &Path, files: &[&str], subject: &str, body: &str) -> Result<()> {
    let git = |words: &[&str]| {
        let output = Command::new("git").current_dir(dir).args(words).arg("--").args(files).output();
        let output = output.context("cannot run git")?;
        ensure!(output.status.success(), "git {} failed: {}", words[0], String::from_utf8_lossy(&output.stderr).trim());
        Ok(output.stdout)
    };
    if git(&["status", "--porcelain", "--untracked-files=all", "--ignored"])?.is_empty() {
        return Ok(());
    }
    git(&["add"])?;
    git(&["commit", "--message", subject, "--message", body]).map(drop)
}
