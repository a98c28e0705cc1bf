//! Parsing the host's commands.

use std::iter::Peekable;
use std::str::SplitWhitespace;
use std::time::Duration;

use crate::board::{MAX_PERFT_DEPTH, Position, PositionError};
use crate::play::{Clock, Limits};
use crate::types::{Move, text::quote};

pub enum Command {
    Usi,
    IsReady,
    SetOption {
        name: String,
        value: String,
    },
    /// The error is why there is no position.
    Position(Result<Position, String>),
    Go(Limits),
    /// `go mate`, with its `searchmoves`. `None` is `infinite`.
    GoMate(Option<Duration>, Vec<Move>),
    Perft(u32),
    PonderHit(Option<Clock>),
    Stop,
    Quit,
    Diagram,
    Eval,
    Network,
    /// With the flags of `idaten bench`.
    Bench(Vec<String>),
    #[cfg(feature = "tune")]
    Spsa,
    /// A blank line, or a command that needs no action.
    Nothing,
}

impl Command {
    /// Lenient: each error is added to `warnings`, and the rest of the line is still parsed.
    pub fn parse(line: &str, warnings: &mut Vec<String>) -> Self {
        let mut words = line.split_whitespace().peekable();
        match words.next() {
            Some("usi") => Self::Usi,
            Some("isready") => Self::IsReady,
            Some("setoption") => parse_option(line).unwrap_or_else(|| {
                warnings.push("expected \"setoption name NAME value VALUE\"".into());
                Self::Nothing
            }),
            Some("position") => Self::Position(parse_position(line).map_err(|error| format!("bad position: {error}"))),
            Some("go") => parse_go(words, warnings),
            Some("ponderhit") => match parse_go(words, warnings) {
                Self::Go(limits) => Self::PonderHit(limits.clock),
                _ => Self::PonderHit(None),
            },
            Some("stop" | "gameover") => Self::Stop,
            Some("quit") => Self::Quit,
            Some("d") => Self::Diagram,
            Some("eval") => Self::Eval,
            Some("network") => Self::Network,
            Some("bench") => Self::Bench(words.map(String::from).collect()),
            #[cfg(feature = "tune")]
            Some("spsa") => Self::Spsa,
            // `usinewgame` needs no action: the `isready` before it cleared the tables, off the clock.
            Some("usinewgame") | None => Self::Nothing,
            Some(other) => {
                warnings.push(format!("unknown command {}", quote(other)));
                Self::Nothing
            }
        }
    }

    /// Whether it must wait for any running search to end.
    pub fn starts_work(&self) -> bool {
        matches!(self, Self::Go(_) | Self::GoMate(..) | Self::Perft(_) | Self::Bench(_))
    }
}

fn parse_position(line: &str) -> Result<Position, PositionError> {
    let position = Position::parse(line, &["pass", "0000", "null"])?;
    position.check_pawns()?;
    Ok(position)
}

/// The first word of `text`, and the rest with its inner spacing kept.
fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).unwrap_or((text, ""))
}

fn parse_option(line: &str) -> Option<Command> {
    let ("name", mut rest) = split_word(split_word(line).1) else { return None };
    let mut name = Vec::new();
    loop {
        let (word, after) = split_word(rest);
        if word.is_empty() || word == "value" {
            return (!name.is_empty()).then(|| Command::SetOption { name: name.join(" "), value: after.trim().into() });
        }
        name.push(word);
        rest = after;
    }
}

type Words<'a> = Peekable<SplitWhitespace<'a>>;

fn parse_go(mut words: Words, warnings: &mut Vec<String>) -> Command {
    const MAX_WARNINGS: usize = 4;
    let (mut limits, mut mate) = (Limits::default(), None);
    while let Some(word) = words.next() {
        let result = match word {
            "mate" if words.peek().is_none_or(|word| ["infinite", "searchmoves"].contains(word)) => {
                mate = Some(None);
                Ok(())
            }
            "mate" => {
                // Fall back to a second, not to infinite: this host expects an answer and will send no `stop`.
                let time = parse_number(word, &mut words);
                mate = Some(Some(Duration::from_millis(time.clone().unwrap_or(1000).max(0).unsigned_abs())));
                time.map(drop)
            }
            "perft" => {
                let depth = words.next().and_then(|depth| depth.parse().ok());
                return depth.filter(|&depth| depth <= MAX_PERFT_DEPTH).map(Command::Perft).unwrap_or_else(|| {
                    warnings.push(format!("perft takes a depth from 0 to {MAX_PERFT_DEPTH}"));
                    Command::Nothing
                });
            }
            _ => parse_limit(word, &mut words, &mut limits),
        };
        warnings.extend(result.err().filter(|_| warnings.len() < MAX_WARNINGS));
    }
    match mate {
        Some(time) => Command::GoMate(time, limits.moves),
        None => Command::Go(limits),
    }
}

fn parse_number(name: &str, words: &mut Words) -> Result<i64, String> {
    // Read as a float, which takes fractions and saturates rather than overflows.
    let number = words.peek().and_then(|word| word.parse::<f64>().ok()).filter(|number| number.is_finite());
    let found = words.peek().map_or("nothing".into(), |word| quote(word));
    number.inspect(|_| _ = words.next()).map(|n| n as i64).ok_or(format!("{name} takes a number, not {found}"))
}

fn parse_limit(name: &str, words: &mut Words, limits: &mut Limits) -> Result<(), String> {
    let mut signed = || parse_number(name, words);
    let mut unsigned = || signed().map(|number| number.max(0).unsigned_abs());
    let small = |number: u64| u32::try_from(number).unwrap_or(u32::MAX);
    match name {
        "btime" | "wtime" => limits.clock.get_or_insert_default().time_ms[usize::from(name == "wtime")] = signed()?,
        "binc" | "winc" => limits.clock.get_or_insert_default().increment_ms[usize::from(name == "winc")] = unsigned()?,
        "byoyomi" => limits.clock.get_or_insert_default().byoyomi_ms = unsigned()?,
        "movestogo" => limits.clock.get_or_insert_default().moves_to_go = Some(small(unsigned()?)),
        "movetime" => limits.move_time = Some(Duration::from_millis(unsigned()?)),
        "depth" => limits.depth = Some(small(unsigned()?)),
        "nodes" => limits.nodes = Some(unsigned()?),
        "infinite" => limits.infinite = true,
        "ponder" => limits.ponder = true,
        "searchmoves" => {
            while let Some(mv) = words.peek().and_then(|word| word.parse().ok()) {
                words.next();
                if !limits.moves.contains(&mv) {
                    limits.moves.push(mv);
                }
            }
        }
        _ => return Err(format!("skipped the unknown word {}", quote(name))),
    }
    Ok(())
}
