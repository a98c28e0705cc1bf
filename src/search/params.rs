//! The search's tunable parameters. They are constants, unless the `tune` feature makes them options.

/// Reductions are fractional: this is one ply.
pub(super) const ONE_PLY: i32 = 1024;

/// Each line is `name: default, min, max`, and after `=>` any other value that [`Params::short`] has.
macro_rules! params {
    ($($name:ident: $default:literal, $min:literal, $max:literal $(=> $short:literal)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct Params {
            is_short: bool,
            $(#[cfg(feature = "tune")] $name: i64,)*
        }

        impl Params {
            fn new(is_short: bool) -> Self {
                Self { is_short, $(#[cfg(feature = "tune")] $name: $default,)* }
            }

            $(
                #[inline(always)]
                pub(super) fn $name(&self) -> i32 {
                    $(if self.is_short {
                        return $short;
                    })?
                    #[cfg(feature = "tune")]
                    return self.$name as i32;
                    #[cfg(not(feature = "tune"))]
                    return $default;
                }
            )*

            /// Each one's name, value, least and greatest value.
            #[cfg(feature = "tune")]
            pub fn fields(&mut self) -> Vec<(&'static str, &mut i64, i64, i64)> {
                vec![$((stringify!($name), &mut self.$name, $min, $max)),*]
            }
        }
    };
}

impl Default for Params {
    fn default() -> Self {
        Self::new(false)
    }
}

impl Params {
    /// For self-play at a few thousand nodes a move, where the histories know little and the root's moves would take most
    /// of the nodes. It prunes those like any node's, so it can overlook a move at every depth.
    pub fn short() -> Self {
        Self::new(true)
    }

    #[inline(always)]
    pub(super) fn prunes_root(&self) -> bool {
        self.is_short
    }

    #[inline(always)]
    pub(super) fn history_bonus(&self, depth: i32) -> i32 {
        (self.bonus_per_depth() * (2 * depth - 1) / 2).min(self.bonus_limit())
    }

    #[inline(always)]
    pub(super) fn history_malus(&self, depth: i32) -> i32 {
        (self.malus_per_depth() * (2 * depth - 1) / 2).min(self.malus_limit())
    }
}

#[cfg(feature = "tune")]
impl Params {
    /// The list that `idaten-lab tune` and OpenBench read.
    pub fn spsa_list(mut self) -> String {
        let line = |(name, value, min, max): (&str, &mut i64, i64, i64)| {
            format!("{name}, int, {value}, {min}, {max}, {}, 0.002", (max - min) as f64 / 20.0)
        };
        self.fields().into_iter().map(line).collect::<Vec<_>>().join("\n")
    }
}

// Margins are values, and reductions are in 1024ths of a ply. Those named `order_` or `quiet_` are scores of moves,
// but `order_loss`, `order_escape`, `order_at_stake` and `order_interposition` multiply a piece's value.
params! {
    aspiration_window: 31, 5, 80;

    solver_attack_share: 48, 0, 128;
    solver_defence_share: 12, 0, 64;

    reverse_futility_per_depth: 137, 40, 220 => 97;
    reverse_futility_per_correction: 12, 0, 32;
    reverse_futility_improving: 58, 0, 250;
    null_margin_base: 328, 0, 700;
    null_margin_per_depth: 20, 0, 60;
    null_reduction_base: 4798, 2048, 8192;
    null_reduction_per_depth: 340, 128, 640;
    probcut_margin: 192, 60, 500;
    tt_probcut_margin: 450, 100, 1200;

    futility_base: 200, 0, 600 => 170;
    futility_per_piece: 12, 0, 36;
    futility_per_depth: 30, 0, 150;
    futility_promotion: 200, 0, 600;

    quiet_base: 9800, -10000, 30000 => 12000;
    quiet_per_depth: 4900, 1000, 10000;
    quiet_per_log_count: 6950, 0, 14000;
    quiet_per_lead: 50, 0, 120;
    quiet_improving: 3200, 0, 12000;
    quiet_cut_node: 3400, -4000, 12000;
    quiet_tt_pv: 5800, 0, 16000;

    merit_base: 1600, -2000, 5000;
    merit_per_depth: 670, 100, 1500;
    merit_per_lead: 89, 0, 250;
    merit_check: 3650, 0, 9000;
    merit_quiet: 350, -2000, 3000;
    merit_killer: 5150, 0, 10000;
    merit_recapture: 4000, 0, 9000;
    merit_capture_history: 283, 0, 800;
    merit_evasion: -1570, -5000, 2000;
    merit_evasion_history: 560, 0, 1200;
    see_per_merit_squared: 38, 8, 100 => 32;
    quiescence_futility: 257, 50, 700;
    quiescence_see: 134, 0, 600;

    singular_margin: 20, 6, 64;
    double_extension_margin: 41, 0, 150;
    deeper_margin: 70, 10, 200;
    hindsight_gain: -5, -300, 400;
    hindsight_loss: 139, -100, 700;
    reduction_base: 1250, -1000, 4000;
    reduction_per_log_depth: 810, 0, 1800;
    reduction_scale: 355, 0, 750;
    reduction_cut_node: 2320, 0, 4500;
    reduction_no_tt_move: 600, 0, 2048;
    reduction_improving: 500, 0, 1500;
    reduction_tt_pv: 1230, 0, 3500;
    reduction_pv: 700, 0, 2048;
    reduction_per_piece: 150, 0, 500;
    reduction_quiet: 791, -1000, 3000;
    reduction_per_score: 95, 0, 250;
    reduction_killer: 4600, 0, 8000;
    reduction_capture: 1630, 0, 4500;
    reduction_capture_history: 422, 0, 900;
    reduction_evasion: 1900, 0, 4500;
    reduction_evasion_history: 147, 0, 400;

    order_check: 15200, 0, 36000;
    order_safe_check: 6400, 0, 20000;
    order_attack: 8200, 0, 20000;
    order_attack_better: 8000, 0, 20000;
    order_defence: 7600, 0, 20000;
    order_promotion: 10500, 0, 24000;
    order_loss: 36, 0, 64;
    order_escape: 22, 0, 40;
    order_at_stake: 11, 0, 24;
    order_near_their_king: 2704, 0, 6000;
    order_near_our_king: 1440, 0, 4000;
    order_near_last_move: 2104, 0, 5000;
    order_capture_promotion: 1200, 0, 4000;
    order_interposition: 7, 0, 32;

    bonus_per_depth: 390, 60, 700;
    bonus_per_move: 57, 0, 150;
    bonus_limit: 2015, 800, 4000;
    capture_bonus: 24, 4, 48;
    malus_per_depth: 578, 100, 1100;
    malus_limit: 1516, 600, 3000;
    malus_half_life: 8, 3, 20;
    post_lmr_bonus: 765, 0, 3000;
    eval_diff_bonus: 3, 0, 8 => 4;
    tempo: 7, -100, 150;
    history_kept: 10, 0, 16 => 14;
    correction_weight: 120, 0, 200;
    correction_rate: 31, 4, 80 => 21;
    fail_low_bonus_per_depth: 167, 0, 400;
    fail_low_margin: 156, 0, 600;
}
