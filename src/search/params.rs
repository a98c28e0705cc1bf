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

// Margins are values, and reductions are in 1024ths of a ply.
params! {
    aspiration_window: 24, 5, 80;
    razor_base: 450, 100, 1200;
    razor_per_depth_squared: 300, 50, 700;
    reverse_futility_per_depth: 100, 40, 220;
    reverse_futility_improving: 90, 0, 250;
    null_margin_base: 300, 0, 700;
    null_margin_per_depth: 20, 0, 60;
    null_reduction_base: 5120, 2048, 8192;
    null_reduction_per_depth: 340, 128, 640;
    probcut_margin: 240, 80, 600;
    late_move_base: 3, 1, 12;
    futility_base: 150, 0, 500;
    futility_per_depth: 130, 40, 300;
    capture_futility_base: 280, 50, 700;
    capture_futility_per_depth: 240, 60, 500;
    history_pruning_per_depth: 2400, 500, 8000;
    history_per_pruning_ply: 6000, 2000, 16000;
    quiet_see_per_depth_squared: 40, 5, 150;
    capture_see_per_depth: 260, 60, 600;
    singular_margin: 20, 6, 64;
    double_extension_margin: 24, 0, 150;
    check_extension_depth: 6, 1, 20;
    reduction_scale: 470, 250, 750;
    reduction_base: 800, 0, 2048;
    reduction_not_improving: 450, 0, 1500;
    reduction_cut_node: 1800, 0, 3500;
    reduction_table_capture: 900, 0, 2048;
    reduction_many_cutoffs: 800, 0, 2048;
    reduction_was_pv: 1000, 0, 2500;
    reduction_pv: 700, 0, 2048;
    reduction_capture: 900, 0, 2048;
    reduction_check: 800, 0, 2048;
    reduction_per_history: 110, 20, 300;
    deeper_margin: 70, 10, 200;
    bonus_per_depth: 170, 60, 400;
    bonus_limit: 1900, 800, 4000;
    malus_per_depth: 260, 60, 800;
    malus_limit: 1700, 600, 4000;
    fail_low_bonus_per_depth: 70, 0, 250;
    quiescence_futility: 320, 80, 800;
    quiescence_see: 100, 0, 500;
    check_order_bonus: 12000, 0, 30000;
    order_weight_alone: 24, 8, 48;
    order_promotion: 4000, 0, 16000;
    order_interposition: 8, 0, 40;
    futility_promotion: 200, 0, 600;
    order_risk: 8, 0, 40;
    order_loose_drop: 14, 0, 60;
    order_escape: 8, 0, 40;
    reduction_near_king: 600, 0, 2048;
    correction_weight: 70, 0, 200;
    correction_rate: 24, 4, 80;
    tempo: 80, 0, 250;
    evaluation_bonus: 5, 0, 20;
    hindsight_gain: 0, -200, 400;
    hindsight_loss: 220, 0, 800;
    table_probcut_margin: 450, 100, 1200;
    surprise_bonus: 700, 0, 3000;
    fail_low_surprise: 150, 0, 600;
}
