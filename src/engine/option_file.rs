//! `engine_options.txt` and `eval_options.txt`, whose values override the host's.

use std::path::{Path, PathBuf};

use super::{Options, Warning};
use crate::types::text;

const MAX_MIB: u64 = 1;

/// Where USI looks for `engine_options.txt`: in the working folder, or else beside the executable.
pub fn engine_options_path() -> PathBuf {
    let here = PathBuf::from("engine_options.txt");
    if here.exists() { here } else { super::locate(here) }
}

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
        // A path may have spaces in it. After other values come their limits.
        let text = line.split_once(" default ").filter(|_| matches!(after("type"), Some("string" | "filename")));
        let value = text.map(|(_, text)| text.trim()).or_else(|| after("default"));
        return (after("name").unwrap_or(line), value.unwrap_or(""));
    }
    let is_separator = |c: char| c == '=' || c.is_whitespace();
    let (name, value) = line.split_once(is_separator).unwrap_or((line, ""));
    (name, value.trim_start_matches(is_separator))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_text_runs_to_the_end_of_an_option_line() {
        assert_eq!(setting("option name EvalDir type string default my eval"), ("EvalDir", "my eval"));
        assert_eq!(setting("option name Threads type spin default 4 min 1 max 8"), ("Threads", "4"));
    }
}
