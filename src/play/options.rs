//! The engine's options, under their USI names.

use super::book_options::BookOptions;
use super::level::{FULL_STRENGTH, STEPS};
use super::option_field::{Field, OptionSpec};
use crate::board::{EnteringKingRule, Rules};
use crate::eval::nnue::{BucketMode, ShapeHint};
use crate::search::Params;
use crate::sys::numa::NumaPolicy;
use crate::types::text::quote;

/// A browser on a phone has little memory to give.
pub const DEFAULT_HASH: i64 = if cfg!(target_family = "wasm") { 32 } else { 256 };
pub(super) const DEFAULT_DRAW_VALUE: i64 = -2;
/// As the path of a network or a book, it names the built-in one.
pub const INTERNAL: &str = "<internal>";
const MAX_HASH: i64 = if cfg!(target_family = "wasm") { 1024 } else { 1 << 25 };
const MAX_THREADS: i64 = 1024;
const HOUR: i64 = 3_600_000;

/// An option that does not exist, or a value that it does not take.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OptionError {
    #[error("unknown option {}", quote(.0))]
    Unknown(String),
    #[error("option {name} takes {expected}, not {}", quote(.value))]
    BadValue { name: &'static str, value: String, expected: String },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    pub threads: i64,
    /// In MiB: whichever of `hash_by_name` last changed.
    pub hash: i64,
    /// What `USI_Hash` and `Hash` were last set to.
    pub(super) hash_by_name: [i64; 2],
    pub numa_policy: NumaPolicy,
    pub ponder: bool,
    pub stochastic_ponder: bool,
    pub multi_pv: i64,
    pub pv_interval: i64,
    pub consideration_mode: bool,
    pub eval_dir: String,
    pub eval_file: String,
    pub eval_shape: ShapeHint,
    pub bucket_mode: BucketMode,
    pub progress_file: String,
    /// Zero is automatic.
    pub(super) fv_scale: i64,
    pub network_delay: i64,
    pub network_delay2: i64,
    pub auto_margin: bool,
    pub minimum_thinking_time: i64,
    pub slow_mover: i64,
    pub round_up_to_full_second: bool,
    pub max_moves_to_draw: i64,
    pub entering_king: EnteringKingRule,
    pub resign_value: i64,
    pub draw_value: [i64; 2],
    pub depth_limit: i64,
    pub nodes_limit: i64,
    pub skill_level: i64,
    pub(super) strength: i64,
    /// Zero is a new one for each game.
    pub(super) seed: i64,
    pub all_legal_moves: bool,
    pub shortest_mate: bool,
    pub omit_futile_interpositions: bool,
    pub log_file: String,
    pub book: BookOptions,
    pub params: Params,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            threads: (crate::sys::cpu::cores() as i64).min(MAX_THREADS),
            hash: DEFAULT_HASH,
            hash_by_name: [DEFAULT_HASH; 2],
            numa_policy: NumaPolicy::Auto,
            ponder: false,
            stochastic_ponder: false,
            multi_pv: 1,
            pv_interval: 100,
            consideration_mode: false,
            eval_dir: String::new(),
            eval_file: String::new(),
            eval_shape: ShapeHint::default(),
            bucket_mode: BucketMode::Unstated,
            progress_file: String::new(),
            fv_scale: 0,
            network_delay: 10,
            network_delay2: 0,
            auto_margin: true,
            minimum_thinking_time: 0,
            slow_mover: 100,
            round_up_to_full_second: false,
            max_moves_to_draw: 0,
            entering_king: EnteringKingRule::default(),
            resign_value: Self::NEVER_RESIGN,
            draw_value: [DEFAULT_DRAW_VALUE; 2],
            depth_limit: 0,
            nodes_limit: 0,
            skill_level: FULL_STRENGTH,
            strength: STEPS * FULL_STRENGTH,
            seed: 0,
            all_legal_moves: false,
            shortest_mate: true,
            omit_futile_interpositions: false,
            log_file: String::new(),
            book: Default::default(),
            params: Params::default(),
        }
    }
}

impl Options {
    pub(super) const NEVER_RESIGN: i64 = 99_999;

    fn fields(&mut self) -> Vec<(&'static str, Field<'_>)> {
        use Field::*;
        let ([usi_hash, hash], [black_draw, white_draw]) = (&mut self.hash_by_name, &mut self.draw_value);
        let mut fields = vec![
            ("Threads", Spin(&mut self.threads, 1, MAX_THREADS)),
            ("USI_Hash", Spin(usi_hash, 1, MAX_HASH)),
            ("Hash", Spin(hash, 1, MAX_HASH)),
            ("NumaPolicy", Numa(&mut self.numa_policy)),
            ("USI_Ponder", Check(&mut self.ponder)),
            ("Stochastic_Ponder", Check(&mut self.stochastic_ponder)),
            ("MultiPV", Spin(&mut self.multi_pv, 1, 800)),
            ("PvInterval", Spin(&mut self.pv_interval, 0, HOUR)),
            ("ConsiderationMode", Check(&mut self.consideration_mode)),
            ("EvalDir", Text(&mut self.eval_dir)),
            ("EvalFile", File(&mut self.eval_file)),
            ("EvalShape", Shape(&mut self.eval_shape)),
            ("LS_BUCKET_MODE", Mode(&mut self.bucket_mode)),
            ("LS_PROGRESS_COEFF", Text(&mut self.progress_file)),
            ("FV_SCALE", Spin(&mut self.fv_scale, 0, 128)),
            ("NetworkDelay", Spin(&mut self.network_delay, 0, 10_000)),
            ("NetworkDelay2", Spin(&mut self.network_delay2, 0, 10_000)),
            ("AutoMargin", Check(&mut self.auto_margin)),
            ("MinimumThinkingTime", Spin(&mut self.minimum_thinking_time, 0, HOUR)),
            ("SlowMover", Spin(&mut self.slow_mover, 1, 1000)),
            ("RoundUpToFullSecond", Check(&mut self.round_up_to_full_second)),
            ("MaxMovesToDraw", Spin(&mut self.max_moves_to_draw, 0, 100_000)),
            ("EnteringKingRule", Rule(&mut self.entering_king)),
            ("ResignValue", Spin(&mut self.resign_value, 0, Self::NEVER_RESIGN)),
            ("DrawValueBlack", Spin(black_draw, -30_000, 30_000)),
            ("DrawValueWhite", Spin(white_draw, -30_000, 30_000)),
            ("DepthLimit", Spin(&mut self.depth_limit, 0, i32::MAX.into())),
            ("NodesLimit", Spin(&mut self.nodes_limit, 0, i64::MAX)),
            ("SkillLevel", Spin(&mut self.skill_level, 0, FULL_STRENGTH)),
            ("Strength", Spin(&mut self.strength, 0, STEPS * FULL_STRENGTH)),
            ("Seed", Spin(&mut self.seed, 0, i32::MAX.into())),
            ("GenerateAllLegalMoves", Check(&mut self.all_legal_moves)),
            ("PostSearchLevel", Either(&mut self.shortest_mate, ["None", "MinLength"])),
            ("OmitFutileInterpositions", Check(&mut self.omit_futile_interpositions)),
            ("DebugLogFile", Text(&mut self.log_file)),
        ];
        fields.extend(self.book.fields());
        #[cfg(feature = "tune")]
        fields.extend(self.params.fields().into_iter().map(|(name, value, min, max)| (name, Spin(value, min, max))));
        fields
    }

    pub fn rules(&self) -> Rules {
        let max_plies = (self.max_moves_to_draw > 0).then_some(self.max_moves_to_draw as u32);
        Rules { entering_king: self.entering_king, max_plies }
    }

    /// The lower of `Strength` and `SkillLevel`, in the steps of the first.
    pub fn strength(&self) -> i64 {
        self.strength.min(STEPS * self.skill_level)
    }

    pub fn is_weakened(&self) -> bool {
        self.strength() < STEPS * FULL_STRENGTH
    }

    /// `None` if it is automatic.
    pub fn fv_scale(&self) -> Option<i32> {
        (self.fv_scale > 0).then_some(self.fv_scale as i32)
    }

    /// Names are matched in any case. A refused value leaves the option as it was.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), OptionError> {
        let wanted = if name.eq_ignore_ascii_case("USI_MultiPV") { "MultiPV" } else { name };
        let hash_before = self.hash_by_name;
        let found = self.fields().into_iter().find(|(known, _)| known.eq_ignore_ascii_case(wanted));
        let (name, field) = found.ok_or_else(|| OptionError::Unknown(name.to_owned()))?;
        field.set(value.trim()).map_err(|expected| OptionError::BadValue {
            name,
            value: value.to_owned(),
            expected,
        })?;
        // GUIs resend every option, so an unchanged value must not undo the other name's.
        if let Some((now, _)) = self.hash_by_name.into_iter().zip(hash_before).find(|(now, before)| now != before) {
            self.hash = now;
        }
        Ok(())
    }

    /// As [`set`](Self::set), but a size of hash counts even if the same one was set under the same name before.
    pub fn force_set(&mut self, name: &str, value: &str) -> Result<(), OptionError> {
        self.hash_by_name = [0; 2];
        self.set(name, value)
    }

    /// In the order of the reply to `usi`.
    pub fn specs() -> Vec<OptionSpec> {
        Self::default().current()
    }

    /// The same, with these values in place of the defaults.
    pub fn current(mut self) -> Vec<OptionSpec> {
        self.fields().into_iter().map(|(name, field)| OptionSpec { name, kind: field.kind() }).collect()
    }

    /// The time that is kept back when a move may take `allowed_ms`.
    pub fn margin_ms(&self, allowed_ms: f64) -> f64 {
        let automatic = if self.auto_margin { (10.0 + allowed_ms / 10.0).min(500.0) } else { 0.0 };
        automatic.max(self.network_delay.max(self.network_delay2) as f64)
    }

    /// `NodesLimit`, if it is set.
    pub fn most_nodes(&self) -> Option<u64> {
        (self.nodes_limit > 0).then_some(self.nodes_limit as u64)
    }
}
