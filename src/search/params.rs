//! The search's tunable parameters. They are constants, unless the `tune` feature makes them options.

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

// Margins are values, reductions are in 1024ths of a ply, and counts of moves are in sixteenths.
params! {
    aspiration_window: 40, 5, 80;

    solver_attack_share: 48, 0, 128;
    solver_defence_share: 12, 0, 64;

    razor_base: 357, 50, 900;
    razor_per_depth_squared: 241, 50, 700;
    reverse_futility_per_depth: 137, 40, 220 => 97;
    reverse_futility_per_correction: 12, 0, 32;
    reverse_futility_improving: 58, 0, 250;
    null_margin_base: 328, 0, 700;
    null_margin_per_depth: 20, 0, 60;
    null_reduction_base: 4798, 2048, 8192;
    null_reduction_per_depth: 340, 128, 640;
    probcut_margin: 219, 60, 500;
    tt_probcut_margin: 450, 100, 1200;

    late_move_base: 65, 16, 192 => 105;
    late_move_per_depth_squared: 18, 8, 48 => 26;
    late_move_per_piece: 15, 0, 64;
    futility_base: 20, -200, 300 => 110;
    futility_per_piece: 12, 0, 36;
    futility_per_depth: 120, 40, 300;
    futile_node_base: 150, 0, 600;
    futile_node_per_depth: 30, 0, 150;
    futility_promotion: 202, 0, 600;
    capture_futility_base: 398, 50, 900;
    capture_futility_per_depth: 259, 60, 500;
    capture_futility_per_history: 27, 0, 100;
    history_pruning_per_depth: 5117, 1000, 10000;
    history_per_pruning_ply: 5351, 2000, 14000;
    quiet_see_per_depth_squared: 57, 5, 150 => 79;
    capture_see_per_depth: 304, 60, 600;
    capture_see_history_limit: 150, 0, 300;
    history_per_see: 32, 12, 100;
    quiescence_futility: 257, 50, 700;
    quiescence_see: 134, 0, 600;

    singular_margin: 20, 6, 64;
    double_extension_margin: 31, 0, 150;
    deeper_margin: 53, 10, 200;
    hindsight_gain: -5, -300, 400;
    hindsight_loss: 139, -100, 700;
    reduction_scale: 421, 250, 750;
    reduction_base: 1515, 0, 3000;
    reduction_not_improving: 391, 0, 1500;
    reduction_cut_node: 1514, 0, 3500;
    reduction_many_cutoffs: 804, 0, 2048;
    reduction_per_gap: 33, 0, 120;
    reduction_tt_capture: 955, 0, 2400;
    reduction_tt_pv: 1000, 0, 2500;
    reduction_tt_pv_support: 504, 0, 1500;
    reduction_pv: 567, 0, 2048;
    reduction_per_move: 41, 0, 100 => 25;
    reduction_per_history: 123, 20, 300;
    reduction_killer: 700, 0, 2048;
    reduction_capture: 1047, 0, 2500;
    reduction_check: 703, 0, 2500;
    reduction_near_king: 623, 0, 2048;
    reduction_threat: 1098, 0, 2500;
    reduction_board_threat: 600, 0, 2048;
    reduction_guard: 448, 0, 2048;

    check_order_bonus: 15827, 0, 36000;
    order_main_history: 24, 8, 48;
    order_promotion: 5677, 0, 16000;
    order_capture_promotion: 1200, 0, 4000;
    order_pawn_drop: 236, -3000, 6000 => -1820;
    order_interposition: 7, 0, 32;
    order_threatened_to: 3, 0, 20;
    order_hanging_drop: 19, 0, 50;
    order_threatened_from: 8, 0, 26;

    bonus_per_depth: 332, 60, 700 => 408;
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
    correction_weight: 106, 0, 200;
    correction_rate: 31, 4, 80 => 21;
    fail_low_bonus_per_depth: 167, 0, 400;
    fail_low_margin: 156, 0, 600;
}
