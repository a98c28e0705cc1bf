//! Reading a file of any format and encoding.

use std::io::Read;

use super::builder::Collector;
use super::limits::{MAX_BYTES, MAX_LINES};
use super::{Record, RecordError, csa, jkf, kif, usi};
use crate::sys::text::{HAS_NUL, decode, is_japanese_utf8};

/// What a file holds.
#[derive(Clone, Debug)]
pub struct ParsedFile {
    /// At least one.
    pub games: Vec<Record>,
    /// What a user should be told, such as that a game stops at an illegal move.
    pub warnings: Vec<RecordError>,
}

/// Reads no further than the size limit. `name` is for the messages.
pub fn read_from(name: &str, source: impl Read) -> Result<ParsedFile, RecordError> {
    let named = |problem| RecordError { file: Some(name.to_owned()), ..problem };
    let mut bytes = Vec::with_capacity(1 << 14);
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|cause| named(RecordError::new(cause)))?;
    let ParsedFile { games, warnings } = read(&bytes).map_err(named)?;
    Ok(ParsedFile { games, warnings: warnings.into_iter().map(named).collect() })
}

pub fn read(bytes: &[u8]) -> Result<ParsedFile, RecordError> {
    if bytes.len() > MAX_BYTES {
        return Err(RecordError::new(format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20)));
    }
    let decoded = decode(bytes);
    // Files joined end to end have byte order marks in the middle, and DOS ended files with control-Z.
    let text = decoded.text.trim_end_matches(['\0', '\u{1a}']);
    let cleaned = (text.contains('\r') || text.contains("\u{feff}"))
        .then(|| text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{feff}', ""));
    let text = cleaned.as_deref().unwrap_or(text);
    if text.len() > MAX_LINES && text.lines().nth(MAX_LINES).is_some() {
        return Err(RecordError::new(format!("it is longer than the limit of {MAX_LINES} lines")));
    }
    let mut collector = Collector::default();
    let encoding = decoded.encoding.name();
    if decoded.is_damaged {
        let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1;
        collector.warn(line, format!("some bytes are not valid {encoding}, and are read as U+FFFD"));
    }
    if encoding != "UTF-8"
        && decoded.encoding.is_ascii_compatible()
        && let Some(index) = bytes.split(|&byte| byte == b'\n').position(is_japanese_utf8)
    {
        collector.warn(index + 1, format!("this line is UTF-8 and others are not, so it is misread as {encoding}"));
    }
    let problem = match (choose_reader(text)(text, &mut collector), &collector.games[..]) {
        (Ok(()), [_, ..]) => return Ok(ParsedFile { games: collector.games, warnings: collector.warnings }),
        _ if text.contains('\0') => RecordError::new(HAS_NUL),
        (Err(problem), _) => problem,
        _ if text.trim().is_empty() => RecordError::new("it is empty"),
        _ => RecordError::new("it holds no game or position in KIF, KI2, CSA, JKF, BOD, SFEN or USI form"),
    };
    // One bad byte can make a file look like another encoding.
    let is_usual = (["UTF-8", "Shift_JIS"].contains(&encoding) && !decoded.is_damaged) || text.contains('\0');
    Err(if is_usual {
        problem
    } else {
        RecordError { cause: format!("{} (read as {encoding})", problem.cause), ..problem }
    })
}

type Reader = fn(&str, &mut Collector) -> Result<(), RecordError>;

/// Detects the format by the first line that only one format could have, so any other text may stand above it.
fn choose_reader(text: &str) -> Reader {
    let by_line = |line: &str| -> Option<Reader> {
        match line.trim() {
            line if csa::identifies_format(line) => Some(csa::read),
            line if usi::identifies_format(line) => Some(usi::read),
            line if kif::identifies_format(line) => Some(kif::read),
            _ => None,
        }
    };
    let before_json = jkf::find_start(text);
    let mut lines = text[..before_json.unwrap_or(text.len())].lines();
    // KIF is the fallback: its reader takes a file of headers alone, and can explain a damaged first move.
    lines.find_map(by_line).unwrap_or(if before_json.is_some() { jkf::read } else { kif::read })
}
