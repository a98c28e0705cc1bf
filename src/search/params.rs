//! The search's numbers. They are constants, unless the `tune` feature makes them options.

/// Each line is `name: default, min, max`.
macro_rules! params {
    ($($name:ident: $default:literal, $min:literal, $max:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct Params {
            $(#[cfg(feature = "tune")] $name: i64,)*
        }

        // Not derivable under the `tune` feature.
        #[allow(clippy::derivable_impls)]
        impl Default for Params {
            fn default() -> Self {
                Self { $(#[cfg(feature = "tune")] $name: $default,)* }
            }
        }

        impl Params {
            $(
                #[inline(always)]
                pub(super) fn $name(&self) -> i32 {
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
    aspiration_window: 32, 5, 80;

    razor_base: 370, 50, 900;
    razor_per_depth_squared: 280, 50, 700;
    reverse_futility_per_depth: 118, 40, 220;
    reverse_futility_improving: 50, 0, 250;
    null_margin_base: 300, 0, 700;
    null_margin_per_depth: 20, 0, 60;
    null_reduction_base: 5120, 2048, 8192;
    null_reduction_per_depth: 340, 128, 640;
    probcut_margin: 200, 60, 500;
    table_probcut_margin: 450, 100, 1200;

    late_move_base: 64, 16, 192;
    late_move_per_depth_squared: 20, 8, 48;
    late_move_per_piece: 16, 0, 64;
    futility_base: 80, -100, 400;
    futility_per_depth: 132, 40, 300;
    futility_promotion: 200, 0, 600;
    capture_futility_base: 400, 50, 900;
    capture_futility_per_depth: 240, 60, 500;
    capture_futility_per_history: 30, 0, 100;
    history_pruning_per_depth: 5000, 1000, 10000;
    history_per_pruning_ply: 6000, 2000, 14000;
    quiet_see_per_depth_squared: 48, 5, 150;
    capture_see_per_depth: 265, 60, 600;
    quiescence_futility: 300, 50, 700;
    quiescence_see: 130, 0, 600;

    singular_margin: 20, 6, 64;
    double_extension_margin: 24, 0, 150;
    deeper_margin: 60, 10, 200;
    hindsight_gain: 0, -300, 400;
    hindsight_loss: 140, -100, 700;
    reduction_scale: 475, 250, 750;
    reduction_base: 1600, 0, 3000;
    reduction_not_improving: 330, 0, 1500;
    reduction_cut_node: 1600, 0, 3500;
    reduction_many_cutoffs: 750, 0, 2048;
    reduction_per_gap: 48, 0, 120;
    reduction_table_capture: 900, 0, 2400;
    reduction_was_pv: 1000, 0, 2500;
    reduction_pv_backing: 450, 0, 1500;
    reduction_pv: 700, 0, 2048;
    reduction_per_move: 32, 0, 100;
    reduction_per_history: 112, 20, 300;
    reduction_capture: 1000, 0, 2500;
    reduction_check: 800, 0, 2500;
    reduction_near_king: 600, 0, 2048;
    reduction_threat: 950, 0, 2500;
    reduction_guard: 500, 0, 2048;

    check_order_bonus: 18000, 0, 36000;
    order_weight_alone: 22, 8, 48;
    order_promotion: 5500, 0, 16000;
    order_pawn_drop: 1000, -3000, 6000;
    order_interposition: 9, 0, 32;
    order_risk: 4, 0, 20;
    order_loose_drop: 20, 0, 50;
    order_escape: 7, 0, 26;

    bonus_per_depth: 310, 60, 700;
    bonus_per_move: 50, 0, 150;
    bonus_limit: 1900, 800, 4000;
    capture_bonus: 21, 4, 48;
    malus_per_depth: 520, 100, 1100;
    malus_limit: 1500, 600, 3000;
    surprise_bonus: 700, 0, 3000;
    evaluation_bonus: 2, 0, 8;
    tempo: 20, -100, 150;
    history_kept: 9, 0, 16;
    correction_weight: 82, 0, 200;
    correction_rate: 33, 4, 80;
    fail_low_bonus_per_depth: 160, 0, 400;
    fail_low_surprise: 130, 0, 600;
}
