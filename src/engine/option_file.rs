//! `engine_options.txt` and `eval_options.txt`, whose values override the host's.

use std::path::Path;

use super::{Options, Warning};
use crate::types::text;

const MAX_MIB: u64 = 1;

/// Applies each line of the file, if it exists. A bad line is reported and skipped.
pub(super) fn apply(path: &Path, options: &mut Options, warnings: &mut Vec<Warning>) {
    if !path.is_file() {
        return;
    }
    let mut warn = |cause: String| warnings.push(Warning::OptionFile { path: path.to_owned(), cause });
    let text = match text::read(path, MAX_MIB) {
        Ok(text) => text,
        Err(error) => return warn(error.to_string()),
    };
    // A size given here counts even if the host sent the same one under the same name.
    options.hash_by_name = [0; 2];
    for (number, line) in text::content_lines(&text) {
        let (name, value) = setting(line);
        if let Err(error) = options.set(name, value) {
            warn(format!("line {number}: {error}"));
        }
    }
}

/// Reads `NAME VALUE`, `NAME=VALUE`, or a USI `option` line, whose default is the value.
fn setting(line: &str) -> (&str, &str) {
    if line.split_whitespace().next() == Some("option") {
        let after = |keyword: &str| line.split_whitespace().skip_while(|&word| word != keyword).nth(1);
        return (after("name").unwrap_or(line), after("default").unwrap_or(""));
    }
    let is_separator = |c: char| c == '=' || c.is_whitespace();
    let (name, value) = line.split_once(is_separator).unwrap_or((line, ""));
    (name, value.trim_start_matches(is_separator))
}
