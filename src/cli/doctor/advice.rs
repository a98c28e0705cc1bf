//! Turning the measurements into advice.

use std::path::Path;

use serde::Serialize;

use super::measure::Measurements;
use crate::board::EnteringKingRule;
use crate::engine::Warning;
use crate::engine::networks::Source;
use crate::messages::{Message, message};
use crate::play::{EngineError, FULL_STRENGTH, STEPS};

/// Past this, the margin takes a large part of a usual byoyomi.
const MAX_MARGIN_MS: i64 = 2000;
/// The table should hold a move of this many seconds, at about this many bytes for each node.
const LONG_MOVE_SECONDS: f64 = 20.0;
const BYTES_PER_NODE: f64 = 5.0;
/// What the rest of the machine needs, so that the table is never swapped out.
const SPARE_MIB: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Level {
    Ok,
    /// It costs strength, or may be a mistake.
    Warning,
    /// It would lose games.
    Problem,
}

#[derive(Serialize)]
pub(super) struct Finding {
    pub level: Level,
    pub topic: Message,
    pub found: Message,
    pub advice: Option<Message>,
}

impl Finding {
    fn new(topic: Message, found: Message) -> Self {
        Self { level: Level::Ok, topic, found, advice: None }
    }

    /// Sets the level and advice if it `applies`, unless an earlier call has.
    fn or(self, level: Level, applies: bool, advice: Message) -> Self {
        if applies && self.level == Level::Ok { Self { level, advice: Some(advice), ..self } } else { self }
    }
}

pub(super) fn cannot_start(error: &EngineError) -> Finding {
    let (topic, advice) = match error {
        EngineError::Network { .. } => (message!("topic-network"), message!("advice-network")),
        EngineError::VectorTier(_) => (message!("topic-tier"), message!("advice-unset-simd")),
        _ => (message!("topic-memory"), message!("advice-memory")),
    };
    Finding::new(topic, Message::plain(error)).or(Level::Problem, true, advice)
}

pub(super) fn findings(measured: &Measurements) -> Vec<Finding> {
    let checks = [tier, threads, speed_up, memory, huge_pages, network, book, lateness, settings];
    let others = measured.status.warnings.iter().filter_map(|warning| {
        let (topic, level, advice) = match warning {
            Warning::Binding { .. } => (message!("topic-threads"), Level::Warning, message!("advice-numa")),
            Warning::OptionFile { .. } => (message!("topic-settings"), Level::Problem, message!("advice-option-file")),
            _ => return None,
        };
        Some(Finding::new(topic, Message::plain(warning)).or(level, true, advice))
    });
    let files =
        measured.status.option_files.iter().map(|file| Finding::new(message!("topic-settings"), Message::plain(file)));
    checks.iter().map(|check| check(measured)).chain(files).chain(others).collect()
}

fn tier(Measurements { status, best_tier, .. }: &Measurements) -> Finding {
    Finding::new(message!("topic-tier"), Message::plain(&status.vector_tier))
        .or(Level::Warning, status.vector_tier != *best_tier, message!("advice-best-tier", tier = best_tier))
        .or(Level::Warning, cfg!(debug_assertions), message!("advice-debug-build"))
}

fn threads(&Measurements { ref options, ref status, cores, .. }: &Measurements) -> Finding {
    let asked = options.threads as usize;
    Finding::new(message!("topic-threads"), message!("found-threads", asked = asked, cores = cores))
        .or(Level::Problem, asked > cores, message!("advice-fewer-threads", cores = cores))
        .or(Level::Problem, status.threads < asked, message!("advice-thread-limit"))
        .or(Level::Warning, asked < cores - cores / 8, message!("advice-more-threads", cores = cores))
}

fn speed_up(&Measurements { ref status, speeds: [single_nps, smp_nps], .. }: &Measurements) -> Finding {
    let (threads, speed_up) = (status.threads, smp_nps / single_nps.max(1.0));
    let found = message!(
        "found-speed-up",
        ratio = format!("{speed_up:.2}"),
        all = smp_nps.round(),
        single = single_nps.round()
    );
    // Two threads on one physical core give about 0.6 each.
    Finding::new(message!("topic-speed-up"), found).or(
        Level::Warning,
        speed_up < 0.55 * threads as f64,
        message!("advice-speed-up"),
    )
}

fn memory(Measurements { options, status, speeds, free_mib, .. }: &Measurements) -> Finding {
    let (asked, hash) = (options.hash as usize, status.hash_mib);
    let most = free_mib.map(|free| ((hash + free).saturating_sub(SPARE_MIB) * 3 / 4).max(1));
    let enough = ((speeds[1] * LONG_MOVE_SECONDS * BYTES_PER_NODE) as usize >> 20).next_power_of_two();
    let better = most.map_or(enough, |most| most.min(enough));
    let lower = most.map_or(message!("advice-lower-hash"), |most| message!("advice-hash-at-most", most = most));
    let found = free_mib.map_or(message!("found-memory-unknown"), |free| message!("found-memory", free = free));
    let is_refused = status.warnings.iter().any(|warning| matches!(warning, Warning::Hash { .. }));
    let is_tight = free_mib.is_some_and(|free| free < SPARE_MIB.min(hash));
    Finding::new(message!("topic-memory"), found.with_text("hash", &hash))
        .or(Level::Problem, is_refused, message!("advice-no-room", asked = asked).with("lower", lower.clone()))
        .or(Level::Problem, is_tight, message!("advice-may-swap").with("lower", lower))
        .or(Level::Warning, hash <= better / 2, message!("advice-more-hash", better = better))
}

fn huge_pages(Measurements { status, huge_mib, .. }: &Measurements) -> Finding {
    let topic = message!("topic-huge-pages");
    let Some(huge) = *huge_mib else { return Finding::new(topic, message!("found-no-huge-pages")) };
    let percent = (100 * huge / status.hash_mib.max(1)).min(100);
    Finding::new(topic, message!("found-huge-pages", percent = percent)).or(
        Level::Warning,
        percent < 50,
        message!("advice-huge-pages"),
    )
}

fn network(&Measurements { ref status, ref network, score_ratio, .. }: &Measurements) -> Finding {
    let flaw = status.warnings.iter().find(|it| matches!(it, Warning::Network { .. }));
    let found = flaw.map_or(status.evaluation.clone(), |flaw| format!("{}; {flaw}", status.evaluation));
    Finding::new(message!("topic-network"), Message::plain(found))
        .or(Level::Problem, *network == Source::Material, message!("advice-material"))
        .or(Level::Problem, flaw.is_some(), message!("advice-flawed-network"))
        .or(Level::Warning, *network == Source::BuiltIn, message!("advice-stronger-network"))
        // Publishers' scales differ, so only one that is several times off is reported.
        .or(
            Level::Warning,
            !(0.25..4.0).contains(&score_ratio),
            message!("advice-scale", ratio = format!("{score_ratio:.1}")),
        )
}

fn book(Measurements { status, opens_from_book, .. }: &Measurements) -> Finding {
    let topic = message!("topic-book");
    if let Some(warning) = status.warnings.iter().find(|warning| matches!(warning, Warning::Book { .. })) {
        return Finding::new(topic, Message::plain(warning)).or(Level::Problem, true, message!("advice-book"));
    }
    Finding::new(topic, status.book.as_ref().map_or(message!("found-no-book"), Message::plain)).or(
        Level::Warning,
        status.book.is_some() && !opens_from_book,
        message!("advice-silent-book"),
    )
}

fn lateness(Measurements { options, lateness, .. }: &Measurements) -> Finding {
    let (late, margin) = (lateness.as_millis() as i64, options.margin_ms(1000.0) as i64);
    let advice = message!("advice-more-margin", margin = 3 * late + 100);
    Finding::new(message!("topic-lateness"), message!("found-lateness", late = late, margin = margin))
        .or(Level::Problem, late >= margin, advice.clone())
        .or(Level::Warning, 2 * late >= margin, advice)
        .or(Level::Warning, margin > MAX_MARGIN_MS, message!("advice-less-margin"))
}

fn settings(Measurements { options, .. }: &Measurements) -> Finding {
    use EnteringKingRule::*;
    let is_limited = options.nodes_limit > 0 || options.depth_limit > 0;
    let rule = options.entering_king;
    let lacks_log_folder = Path::new(&options.log_file).parent().is_some_and(|folder| !folder.join(".").is_dir());
    let found = format!("MultiPV {}, ResignValue {}, {rule}", options.multi_pv, options.resign_value);
    Finding::new(message!("topic-settings"), Message::plain(found))
        .or(Level::Problem, is_limited, message!("advice-limits"))
        .or(
            Level::Problem,
            options.is_weakened(),
            message!("advice-level", level = FULL_STRENGTH, strength = STEPS * FULL_STRENGTH),
        )
        .or(Level::Problem, options.multi_pv > 1, message!("advice-multi-pv"))
        .or(Level::Problem, options.resign_value < 1000, message!("advice-resign"))
        .or(Level::Problem, lacks_log_folder, message!("advice-log"))
        .or(Level::Warning, !(50..=200).contains(&options.slow_mover), message!("advice-slow-mover"))
        .or(Level::Warning, !matches!(rule, Points27 | Points27Handicap), message!("advice-rule"))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::engine::Engine;

    /// The topics at fault on a good machine with eight cores, after a change.
    fn faults(change: impl FnOnce(&mut Measurements)) -> Vec<(&'static str, Level)> {
        let mut engine = Engine::new();
        [("Threads", "1"), ("USI_Hash", "1")].iter().for_each(|(name, value)| engine.set_option(name, value).unwrap());
        let (mut status, mut options) = (engine.prepare().unwrap(), engine.options().into_owned());
        (status.threads, status.hash_mib, status.evaluation) = (8, 4096, "HalfKP".into());
        status.book = None;
        (options.threads, options.hash) = (8, 4096);
        let mut measured = Measurements {
            best_tier: status.vector_tier.clone(),
            options,
            status,
            cores: 8,
            speeds: [1e6, 7.5e6],
            free_mib: Some(8000),
            huge_mib: Some(4096),
            network: Source::Folder("eval".into()),
            score_ratio: 0.5,
            opens_from_book: false,
            lateness: Duration::from_millis(8),
        };
        change(&mut measured);
        let at_fault = findings(&measured)
            .into_iter()
            .filter(|found| found.level != Level::Ok && found.topic.to_string() != "vector tier");
        at_fault.map(|found| (&*found.topic.to_string().leak(), found.level)).collect()
    }

    #[test]
    fn each_fault_is_found_alone() {
        use Level::*;
        assert_eq!(faults(|_| {}), []);
        assert_eq!(faults(|measured| measured.cores = 4), [("threads", Problem)]);
        assert_eq!(faults(|measured| measured.cores = 16), [("threads", Warning)]);
        assert_eq!(faults(|measured| measured.speeds[1] = 3e6), [("speed-up", Warning)]);
        assert_eq!(faults(|measured| measured.free_mib = Some(100)), [("memory", Problem)]);
        assert_eq!(faults(|measured| measured.status.hash_mib = 64), [("memory", Warning)]);
        assert_eq!(faults(|measured| measured.huge_mib = Some(0)), [("huge pages", Warning)]);
        assert_eq!(faults(|measured| measured.score_ratio = 8.0), [("network", Warning)]);
        let flaw = crate::Warning::Network { cause: "it does not prefer an extra rook".into() };
        assert_eq!(faults(|measured| measured.status.warnings.push(flaw)), [("network", Problem)]);
        assert_eq!(faults(|measured| measured.network = Source::Material), [("network", Problem)]);
        assert_eq!(faults(|measured| measured.status.book = Some("book.db".into())), [("book", Warning)]);
        assert_eq!(faults(|measured| measured.lateness = Duration::from_millis(70)), [("lateness", Warning)]);
        assert_eq!(faults(|measured| measured.lateness = Duration::from_millis(300)), [("lateness", Problem)]);
        assert_eq!(faults(|measured| measured.options.network_delay2 = 9000), [("lateness", Warning)]);
        assert_eq!(faults(|measured| measured.options.slow_mover = 1), [("settings", Warning)]);
        assert_eq!(faults(|measured| measured.options.log_file = "log".into()), []);
        assert_eq!(faults(|measured| measured.options.log_file = "no/such/log".into()), [("settings", Problem)]);
        assert_eq!(faults(|measured| measured.options.nodes_limit = 1000), [("settings", Problem)]);
        assert_eq!(faults(|measured| measured.options.skill_level = 19), [("settings", Problem)]);
        assert_eq!(faults(|measured| measured.network = Source::BuiltIn), [("network", Warning)]);
    }
}
