//! Reading what an engine prints, on a thread of its own.
//!
//! `info` lines stop here, so that the thread that runs the game wakes once a move.

use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::SyncSender;
use std::time::Instant;

use idaten::unstable::decode;
use parking_lot::Mutex;

use super::Fault;
use super::complaint::Complaint;
use crate::log::Log;

const MAX_LINE_BYTES: usize = 64 << 10;
/// The most bytes that an engine may print between two commands.
const MAX_ANSWER_BYTES: usize = 16 << 20;
/// The most unread complaints of each kind to keep.
const MAX_COMPLAINTS: usize = 256;
/// A mate in `n` plies scores `MATE - n`.
const MATE: i32 = 100_000;

/// The end of a search.
#[derive(Debug)]
pub struct BestMove {
    /// A move, `resign`, `win`, or any nonsense.
    pub word: String,
    pub ponder: Option<String>,
    /// The last score of the first PV, in centipawns for the side to move.
    pub score: Option<i32>,
    pub nodes: Option<u64>,
}

pub enum Message {
    BestMove(BestMove),
    /// Any other line but `info`.
    Line(String),
}

/// A message and when it was read, or the reason that there will be no more.
pub type Event = Result<(Message, Instant), Fault>;

#[derive(Default)]
pub struct Shared {
    /// Bytes printed since the last command.
    pub printed: AtomicUsize,
    /// The last free-text line on either stream, which often tells why an engine died.
    pub last_message: Mutex<String>,
    pub complaints: Mutex<Vec<(Complaint, String)>>,
    /// The log, and the process's name in it.
    pub log: Option<(Arc<Log>, String)>,
}

impl Shared {
    fn hear(&self, text: &str) {
        text.clone_into(&mut self.last_message.lock());
        if let Some(kind) = Complaint::of(text) {
            let mut complaints = self.complaints.lock();
            if complaints.iter().filter(|it| it.0 == kind).count() < MAX_COMPLAINTS {
                complaints.push((kind, text.into()));
            }
        }
    }

    pub fn log(&self, direction: &str, lines: &str) {
        self.log.iter().for_each(|(log, name)| log.traffic(name, direction, lines));
    }
}

#[derive(Default)]
struct Info {
    score: Option<i32>,
    nodes: Option<u64>,
}

impl Info {
    fn update<'a>(&mut self, mut words: impl Iterator<Item = &'a str>) {
        let (mut score, mut is_best_line) = (None, true);
        while let Some(word) = words.next() {
            match word {
                "pv" | "string" => break,
                "nodes" => self.nodes = words.next().and_then(|word| word.parse().ok()).or(self.nodes),
                "multipv" => is_best_line = matches!(words.next(), Some("0" | "1")),
                "cp" => score = words.next().and_then(|word| word.parse().ok()).map(|cp: i32| cp.clamp(-MATE, MATE)),
                // The length may be missing, as in `mate +`, and `mate -0` is a loss.
                "mate" => {
                    score = words.next().map(|word| {
                        let plies: u16 = word.trim_start_matches(['+', '-']).parse().unwrap_or(0);
                        (MATE - i32::from(plies)) * if word.starts_with('-') { -1 } else { 1 }
                    });
                }
                _ => {}
            }
        }
        if is_best_line {
            self.score = score.or(self.score);
        }
    }
}

/// Returns at the end of the output, on a fault, or when the receiver is dropped.
pub fn read_stdout(stdout: impl Read, shared: &Shared, events: &SyncSender<Event>) {
    let (mut reader, mut bytes, mut info) = (BufReader::new(stdout), Vec::new(), Info::default());
    let fault = loop {
        let length = next_line(&mut reader, &mut bytes);
        if length == 0 {
            break Fault::Crash(String::new());
        }
        if length >= MAX_LINE_BYTES || shared.printed.fetch_add(length, Ordering::Relaxed) > MAX_ANSWER_BYTES {
            break Fault::Flood;
        }
        // The escape character is let through for coloured banners.
        let is_text = |c: char| !c.is_control() || c.is_ascii_whitespace() || c == '\x1b';
        let decoded = decode(&bytes);
        if decoded.is_damaged || !decoded.text.chars().all(is_text) {
            break Fault::NotText;
        }
        let line = decoded.text.trim();
        shared.log("--->", line);
        let mut words = line.split_ascii_whitespace();
        let message = match words.next() {
            None => continue,
            Some("info") => {
                match line.strip_prefix("info string ") {
                    Some(text) => shared.hear(text),
                    None => info.update(words),
                }
                continue;
            }
            Some("bestmove") => {
                let Info { score, nodes } = std::mem::take(&mut info);
                let word = words.next().unwrap_or_default().into();
                let ponder = words.skip_while(|&word| word != "ponder").nth(1).map(str::to_owned);
                Message::BestMove(BestMove { word, ponder, score, nodes })
            }
            Some(first) => {
                if !matches!(first, "id" | "option" | "usiok" | "readyok") {
                    line.clone_into(&mut shared.last_message.lock());
                }
                Message::Line(line.into())
            }
        };
        if events.send(Ok((message, Instant::now()))).is_err() {
            return;
        }
    };
    let _ = events.send(Err(fault));
}

/// Drains standard error, or the engine would block on a full pipe.
pub fn read_stderr(stderr: impl Read, shared: &Shared) {
    let (mut reader, mut bytes) = (BufReader::new(stderr), Vec::new());
    while next_line(&mut reader, &mut bytes) > 0 {
        let line = decode(bytes.trim_ascii()).text;
        // Rust follows a panic's message with a note on backtraces.
        if !line.is_empty() && !line.starts_with("note: ") {
            *shared.last_message.lock() = line.into();
        }
    }
}

fn next_line(reader: &mut impl BufRead, bytes: &mut Vec<u8>) -> usize {
    bytes.clear();
    reader.take(MAX_LINE_BYTES as u64).read_until(b'\n', bytes).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn search(output: &[u8]) -> BestMove {
        let (sender, events) = std::sync::mpsc::sync_channel(2);
        read_stdout(output, &Shared::default(), &sender);
        let Ok((Message::BestMove(best), _)) = events.recv().unwrap() else { panic!("no bestmove") };
        best
    }

    #[test]
    fn the_score_is_the_best_lines_last() {
        let best = search(
            b"info depth 1 score cp 5 nodes 9 pv 7g7f rep_draw\r\ninfo multipv 1 score cp -20 upperbound\n\
              info score cp 900 multipv 2 nodes 30\ninfo string \x92\xe8\x90\xd5 cp 7\n\nbestmove 7g7f ponder 3c3d\r\n",
        );
        assert_eq!((&*best.word, best.ponder.as_deref()), ("7g7f", Some("3c3d")));
        assert_eq!((best.score, best.nodes), (Some(-20), Some(30)));
    }

    #[test]
    fn mates_keep_their_sign() {
        for (word, score) in [("3", MATE - 3), ("-4", 4 - MATE), ("+", MATE), ("-", -MATE), ("-0", -MATE)] {
            assert_eq!(search(format!("info score mate {word}\nbestmove resign\n").as_bytes()).score, Some(score));
        }
    }
}
