//! The flags that several commands share.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::value_parser;
use idaten::EnteringKingRule;

use super::key_values::{KeyValues, millis};
use super::terminal::cores;
use crate::engine::{Limit, Spec, Time, is_same_setting};
use crate::matches::{Conditions, Headers};
use crate::openings::{OpeningOptions, Order};
use crate::play::{DrawRule, Referee, ResignRule};

pub const MAX_ROUNDS: u64 = 10_000_000;
pub const MAX_GAMES: i64 = 1_000_000_000;
pub const MAX_NODES: u64 = 100_000_000;
const MAX_ENGINES: usize = 64;
const LIMIT_KEYS: [&str; 6] = ["tc=", "byoyomi=", "st=", "nodes=", "depth=", "plies="];

#[derive(clap::Args)]
pub struct EngineFlags {
    /// An engine: cmd=PROGRAM [name=NAME] [args=WORDS] [dir=FOLDER] [option.NAME=VALUE] [env.NAME=VALUE]
    /// [tc=SECONDS[+INCREMENT]] [byoyomi=SECONDS] [st=SECONDS] [nodes=N] [depth=N] [ponder] [timemargin=MS]
    /// [timeout=SECONDS] [restart=on|off]
    #[arg(long, required = true, num_args = 1.., value_name = "KEY=VALUE")]
    engine: Vec<String>,
    /// The same keys, for every engine. A key, and an engine's limits, go either here or there
    #[arg(long, num_args = 1.., value_name = "KEY=VALUE")]
    each: Vec<String>,
}

impl EngineFlags {
    /// `engines` holds the words of each `-engine`. `fallback` is the limit of an engine that is given none.
    pub fn specs(&self, engines: &[Vec<String>], fallback: Option<Limit>) -> Result<Vec<Spec>> {
        ensure!(engines.len() <= MAX_ENGINES, "there are more than {MAX_ENGINES} engines");
        let is_limit = |word: &String| word != "tc=inf" && LIMIT_KEYS.iter().any(|key| word.starts_with(key));
        let mut specs = Vec::new();
        for (number, own) in (1..).zip(engines) {
            // `speed`, the only caller with a fallback, has no counterpart in fastchess to disagree with.
            if fallback.is_none() {
                ensure_unambiguous(own, &self.each, is_limit).with_context(|| format!("engine {number}"))?;
            }
            ensure_not_masked(own, &self.each).with_context(|| format!("engine {number}"))?;
            let shared = self.each.iter().filter(|word| !is_limit(word) || !own.iter().any(is_limit));
            let words: Vec<String> = shared.chain(own).cloned().collect();
            let mut spec = KeyValues::read(&format!("engine {number}"), &words, spec)?;
            if spec.limit == Limit::default() {
                spec.limit =
                    fallback.with_context(|| format!("engine {number} needs one of {}", LIMIT_KEYS.join(" ")))?;
            }
            specs.push(spec);
        }
        Ok(specs)
    }
}

/// Refuses what fastchess would read differently: there `-each` overrides `-engine`, and their limits combine.
fn ensure_unambiguous(own: &[String], each: &[String], is_limit: impl Fn(&String) -> bool) -> Result<()> {
    let by_key = |words: &[String]| -> BTreeMap<String, String> {
        words.iter().map(|word| (word.split('=').next().unwrap_or_default().to_lowercase(), word.clone())).collect()
    };
    let (own, each) = (by_key(own), by_key(each));
    let value = |word: &str| word.split_once('=').map_or("true", |(_, value)| value).to_owned();
    for (key, shared) in &each {
        match (own.get(key), own.values().find(|word| is_limit(word))) {
            (Some(word), _) if value(word) != value(shared) => bail!(
                "it has {word}, and -each has {shared}, which would win in fastchess. For {word} here, move {shared} \
                from -each to the other engines. For {shared} everywhere, remove {word}"
            ),
            (None, Some(word)) if is_limit(shared) => bail!(
                "it has {word}, and -each has {shared}, which fastchess would add. For both, give this engine {shared} \
                too. For {word} alone, move {shared} from -each to the other engines"
            ),
            _ => {}
        }
    }
    Ok(())
}

/// Refuses an option of `-each` that could undo one of the engine's own under another name.
fn ensure_not_masked(own: &[String], each: &[String]) -> Result<()> {
    fn options(words: &[String]) -> impl Iterator<Item = (&str, &str)> {
        words.iter().filter_map(|word| word.strip_prefix("option.")?.split_once('='))
    }
    // `EvalFile` wins over `EvalDir`, so an engine's own is safe.
    for (name, value) in options(own).filter(|(name, _)| !name.eq_ignore_ascii_case("EvalFile")) {
        let masks = |&(other, shared): &(&str, &str)| {
            !other.eq_ignore_ascii_case(name) && is_same_setting(name, other) && shared != value
        };
        if let Some((other, _)) = options(each).find(masks) {
            bail!("option.{other} in -each would undo its option.{name}: move it from -each to the other engines");
        }
    }
    Ok(())
}

pub fn spec(keys: &mut KeyValues) -> Result<Spec> {
    let mut spec = Spec::new(keys.text("cmd").context("cmd= is missing")?, limit(keys)?);
    spec.name = keys.parsed("name", "printable text", |name| {
        (!name.trim().is_empty() && !name.contains(char::is_control)).then(|| name.into())
    })?;
    spec.args = keys.parsed("args", "words quoted as for a shell", shlex::split)?.unwrap_or_default();
    spec.dir = keys.text("dir").map(Into::into);
    spec.options = keys.with_prefix("option.");
    spec.env = keys.with_prefix("env.").into_iter().collect();
    keys.parsed("proto", "usi", |protocol| (protocol == "usi").then_some(()))?;
    spec.ponder = keys.switch("ponder")?;
    spec.restarts = keys.choice("restart", [("on", true), ("off", false)])?.unwrap_or(false);
    spec.margin = keys.number("timemargin", 0..=3_600_000)?.map_or(spec.margin, Duration::from_millis);
    spec.timeout = keys.millis("timeout")?.map_or(spec.timeout, Duration::from_millis);
    Ok(spec)
}

fn limit(keys: &mut KeyValues) -> Result<Limit> {
    let tc = keys.parsed("tc", "seconds such as 60, 1:00 or 10+0.1", |text| {
        if text == "inf" {
            return Some(None);
        }
        let (main, increment) = text.split_once('+').unwrap_or((text, "0"));
        Some(Some((millis(main)?, millis(increment)?)))
    })?;
    let time = match (tc.flatten(), keys.millis("byoyomi")?, keys.millis("st")?) {
        (None, None, fixed) => fixed.map(|move_ms| Time::Fixed { move_ms }),
        (_, _, Some(_)) => bail!("st= cannot go with tc= or byoyomi="),
        (Some((0, 0)), None, _) => bail!("tc= gives no time at all"),
        (Some((_, 1..)), Some(_), _) => bail!("USI has no byoyomi together with an increment"),
        (Some((main_ms, increment_ms @ 1..)), ..) => Some(Time::Fischer { main_ms, increment_ms }),
        (tc, byoyomi, _) => Some(Time::Byoyomi { main_ms: tc.map_or(0, |tc| tc.0), byoyomi_ms: byoyomi.unwrap_or(0) }),
    };
    let nodes = keys.number("nodes", 1..=i64::MAX as u64)?;
    Ok(Limit { time, nodes, depth: keys.number("depth", 1..=1000)?.or(keys.number("plies", 1..=1000)?) })
}

#[derive(clap::Args)]
pub struct GameFlags {
    /// [file=FILE] [order=random|sequential] [start=N] [plies=N]. With no file, the built-in set
    #[arg(long, num_args = 1.., value_name = "KEY=VALUE")]
    openings: Vec<String>,
    /// The seed of the openings' order
    #[arg(long, value_name = "SEED", default_value_t = 1)]
    srand: u64,
    /// Draw a game after the ply of this number
    #[arg(long, value_name = "PLY", default_value_t = Referee::default().maxmoves, value_parser = value_parser!(u32).range(1..=10_000))]
    maxmoves: u32,
    /// CSARule27, CSARule27H, CSARule24, CSARule24H, TryRule or NoEnteringKing
    #[arg(long, value_name = "RULE", default_value_t)]
    enteringking: EnteringKingRule,
    /// Adjudicate draws: [movenumber=PLY] movecount=N score=CP
    #[arg(long, num_args = 1.., value_name = "KEY=VALUE")]
    draw: Option<Vec<String>>,
    /// Adjudicate losses: movecount=N score=CP [twosided=true]
    #[arg(long, num_args = 1.., value_name = "KEY=VALUE")]
    resign: Option<Vec<String>>,

    // Accepted so that fastchess commands run unchanged. What they ask for is always done.
    #[arg(long, hide = true, alias = "force-concurrency")]
    recover: bool,
    #[arg(long, hide = true, num_args = 0..=1, value_parser = ["2"])]
    repeat: Option<Option<String>>,
    #[arg(long, hide = true, value_parser = ["2"])]
    games: Option<String>,
    #[arg(long, hide = true, value_parser = ["penta=true"])]
    report: Option<String>,
    #[arg(long, hide = true)]
    autosaveinterval: Option<u64>,
    #[arg(long, hide = true)]
    scoreinterval: Option<u64>,
    #[arg(long, hide = true, default_value_t = 10)]
    pub ratinginterval: u64,
}

impl GameFlags {
    pub fn conditions(&self) -> Result<Conditions> {
        let openings = KeyValues::read("-openings", &self.openings, |keys| {
            // Both names mean one position a line, the only format.
            keys.choice("format", [("sfen", ()), ("epd", ())])?;
            let order = keys.choice("order", [("random", Order::Random), ("sequential", Order::Sequential)])?;
            Ok(OpeningOptions {
                file: keys.text("file").map(Into::into),
                order: order.unwrap_or_default(),
                seed: self.srand,
                skipped: keys.number("start", 1..=MAX_GAMES as u64)?.map_or(0, |start| start - 1),
                // As in fastchess, -1 means all plies.
                plies: keys.number("plies", -1..=10_000)?.and_then(|plies: i32| plies.try_into().ok()),
            })
        })?;
        let run = |keys: &mut KeyValues| {
            anyhow::Ok((keys.required("movecount", 1..=1000)?, keys.required("score", 0..=100_000)?))
        };
        let draw = self.draw.as_ref().map(|words| {
            KeyValues::read("-draw", words, |keys| {
                let (movecount, score) = run(keys)?;
                Ok(DrawRule { movenumber: keys.number("movenumber", 0..=10_000)?.unwrap_or(0), movecount, score })
            })
        });
        let resign = self.resign.as_ref().map(|words| {
            KeyValues::read("-resign", words, |keys| {
                let (movecount, score) = run(keys)?;
                Ok(ResignRule { movecount, score, twosided: keys.switch("twosided")? })
            })
        });
        let (draw, resign) = (draw.transpose()?, resign.transpose()?);
        let referee = Referee { entering_king: self.enteringking, maxmoves: self.maxmoves, draw, resign };
        Ok(Conditions { referee, openings })
    }
}

#[derive(clap::Args)]
pub struct RecordFlags {
    /// The event's name, for the games' records
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// Its place
    #[arg(long, value_name = "NAME")]
    site: Option<String>,
}

impl RecordFlags {
    pub fn headers(&self) -> Headers {
        [("棋戦", &self.event), ("場所", &self.site)]
            .into_iter()
            .filter_map(|(name, value)| Some((name, value.clone()?)))
            .collect()
    }
}

#[derive(clap::Args)]
pub struct ThreadFlags {
    /// Threads to work on [default: one for each core]
    #[arg(long, alias = "threads", value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    concurrency: Option<u16>,
}

impl ThreadFlags {
    pub fn count(&self) -> usize {
        self.concurrency.map_or_else(cores, usize::from)
    }
}

#[derive(clap::Args)]
pub struct MemoryFlags {
    /// The memory to hold positions in. More data than that is taken in parts
    #[arg(long, value_name = "MIB", default_value_t = 4096, value_parser = value_parser!(u32).range(1..))]
    memory: u32,
}

impl MemoryFlags {
    pub fn bytes(&self) -> u64 {
        u64::from(self.memory) << 20
    }
}
