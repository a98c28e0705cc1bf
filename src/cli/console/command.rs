//! What can be typed.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::cli::options::parse_seconds;
use crate::messages::message;
use crate::record::Handicap;
use crate::types::{Color, text::quote};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Help,
    Quit,
    Handicaps,
    Moves,
    Board,
    Flip,
    Record,
    Sfen,
    Undo(usize),
    Redo(usize),
    Goto(u32),
    New(Handicap),
    Load(PathBuf),
    Save { path: PathBuf, replaces: bool },
    Play(Color),
    Study,
    Go,
    Time(Duration),
    Resign,
    Declare,
    Analyse { lines: usize, time: Duration },
    Mate(Duration),
    Set { name: String, value: String },
}

impl Command {
    /// `None` if the first word is not a command, and so should be a move.
    pub fn parse(line: &str) -> Result<Option<Self>> {
        const LONG: Duration = Duration::from_secs(10);
        let (word, rest) = split(line);
        let plain =
            |command| if rest.is_empty() { Ok(command) } else { bail!(message!("console-takes-nothing", word = word)) };
        let seconds = |text: &str| if text.is_empty() { Ok(LONG) } else { parse_seconds(text) };
        // A path that is copied or dragged in may come in quotes.
        let path = || Some(rest.trim_matches(['"', '\''])).filter(|path| !path.is_empty()).map(expand_home);
        let command = match word.to_ascii_lowercase().as_str() {
            "help" | "?" => Self::Help,
            "quit" | "exit" | "q" => plain(Self::Quit)?,
            "handicaps" => plain(Self::Handicaps)?,
            "moves" | "legal" => plain(Self::Moves)?,
            "board" | "d" => plain(Self::Board)?,
            "flip" => plain(Self::Flip)?,
            "record" => plain(Self::Record)?,
            "sfen" if rest.is_empty() => Self::Sfen,
            "sfen" | "position" | "startpos" => Self::Load(line.into()),
            "undo" | "u" => Self::Undo(number(rest, Some(1))?),
            "redo" | "r" => Self::Redo(number(rest, Some(1))?),
            "goto" => Self::Goto(number(rest, None)?),
            "new" if rest.is_empty() => Self::New(Handicap::EVEN),
            "new" => Self::New(Handicap::named(rest).context(message!("console-no-handicap"))?),
            "load" => Self::Load(path().context(message!("console-load-what"))?),
            "save" | "save!" => {
                Self::Save { path: path().context(message!("console-save-what"))?, replaces: word.ends_with('!') }
            }
            "play" => Self::Play(match rest.to_ascii_lowercase().as_str() {
                "black" | "b" | "sente" | "先手" | "下手" => Color::Black,
                "white" | "w" | "gote" | "後手" | "上手" => Color::White,
                _ => bail!(message!("console-play-what")),
            }),
            "study" => plain(Self::Study)?,
            "go" => plain(Self::Go)?,
            "level" => Self::Set { name: "SkillLevel".into(), value: rest.into() },
            "time" => Self::Time(parse_seconds(rest)?),
            "resign" | "投了" => plain(Self::Resign)?,
            "declare" => plain(Self::Declare)?,
            "analyse" | "analyze" => {
                Self::Analyse { lines: number(split(rest).0, Some(3))?, time: seconds(split(rest).1)? }
            }
            "hint" => plain(Self::Analyse { lines: 1, time: Duration::from_secs(1) })?,
            "mate" => Self::Mate(seconds(rest)?),
            "set" => Self::Set { name: split(rest).0.into(), value: split(rest).1.into() },
            _ => return Ok(None),
        };
        Ok(Some(command))
    }
}

/// No shell has expanded `~` here.
fn expand_home(path: &str) -> PathBuf {
    path.strip_prefix("~/").zip(std::env::home_dir()).map_or(path.into(), |(rest, home)| home.join(rest))
}

/// The first word, and the rest.
fn split(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

fn number<T: FromStr>(text: &str, default: Option<T>) -> Result<T> {
    let number = if text.is_empty() { default } else { text.parse().ok() };
    number.with_context(|| message!("console-not-a-number", text = quote(text)))
}
