//! Weaker play, for people: the `SkillLevel` and `Strength` options.
//!
//! The upper levels only search less. The lower ones also make some moves as a beginner does, by how the board looks
//! after the move and with no thought for the reply. So they take defended pieces, leave their own hanging, and miss
//! threats of mate.

use fastrand::Rng;

use crate::board::Board;
use crate::eval::{Evaluation, Evaluator};
use crate::search::Task;
use crate::simd::Tier;
use crate::types::{Move, Score, Value};

/// The value of the option that holds nothing back.
pub const FULL_STRENGTH: i64 = LEVELS.len() as i64;

/// The steps of `Strength` in a level.
pub const STEPS: i64 = 3;

/// Enough that even a low level usually ends a game that it has won.
const MATE_BONUS: Value = 3700;

#[derive(Clone, Copy)]
pub(super) struct Level {
    /// The percentage of moves that are made with no search.
    careless: usize,
    /// The range of the random noise added to such a move's static evaluation. `None` moves at random.
    noise: Option<Value>,
    /// For the other moves.
    pub nodes: u64,
}

const fn careless(careless: usize, noise: Value) -> Level {
    Level { careless, noise: Some(noise), nodes: 1 }
}

const fn searching(nodes: u64) -> Level {
    Level { careless: 0, noise: None, nodes }
}

/// docs/analysis.md has the measured steps. Against a random mover even a trace of evaluation wins, hence the wide noise.
const LEVELS: [Level; 20] = [
    Level { careless: 100, noise: None, nodes: 1 },
    careless(100, 112_000),
    careless(100, 41_000),
    careless(100, 19_300),
    careless(100, 10_600),
    careless(100, 5720),
    careless(100, 3230),
    careless(100, 1330),
    careless(76, 584),
    careless(45, 360),
    careless(19, 249),
    searching(1),
    searching(380),
    searching(750),
    searching(1600),
    searching(3400),
    searching(7000),
    searching(14_000),
    searching(30_000),
    searching(65_000),
];

impl Level {
    /// The level of a `Strength`, which may lie between two of the table's. `None` at full strength.
    pub fn of_strength(strength: i64) -> Option<Self> {
        let (number, part) = ((strength / STEPS) as usize, (strength % STEPS) as f64 / STEPS as f64);
        let below = *LEVELS.get(number)?;
        let above = LEVELS.get(number + 1).copied().unwrap_or(searching(2 * below.nodes));
        let between = |low: f64, high: f64| (low * (high / low).powf(part)).round();
        // A search of one ply takes about this many nodes, however few it is given.
        const ONE_PLY_NODES: u64 = 130;
        Some(match (below.noise, above.noise) {
            _ if part == 0.0 => below,
            (None, None) => searching(between(below.nodes.max(ONE_PLY_NODES) as f64, above.nodes as f64) as u64),
            (low, high) => {
                let (low, high) = (low.or(high.map(|high| 6 * high))?, high.or(low)?);
                let share = below.careless as f64 + part * (above.careless as f64 - below.careless as f64);
                careless(share.round() as usize, between(low.into(), high.into()) as Value)
            }
        })
    }

    /// Whether it looks at the board at all.
    pub fn is_random(self) -> bool {
        self.careless == 100 && self.noise.is_none()
    }

    /// The move and the static score, if this is one of the moves that it makes with no search.
    pub fn careless_move(
        self,
        task: &Task,
        evaluation: &Evaluation,
        tier: Tier,
        planned: Option<Move>,
        random: &mut Rng,
    ) -> Option<(Move, Score)> {
        if random.usize(..100) >= self.careless {
            return None;
        }
        let (board, mut evaluator) = (task.position.board(), Evaluator::new(evaluation));
        evaluator.reset(board);
        let score = Score::from_value(evaluation.value(tier, board));
        let mv = match self.noise {
            // Even a beginner knows a formation, but is drawn from it by a capture.
            Some(_)
                if planned.is_some_and(|mv| board.see_ge(mv, 0)) && !has_winning_capture(board) && random.bool() =>
            {
                planned?
            }
            None if task.moves.is_empty() => *random.choice(&*board.legal_moves())?,
            None => *random.choice(&task.moves)?,
            Some(noise) => {
                let noisy_value = |&mv: &Move| {
                    let mut after = *board;
                    evaluator.push(after.play(mv));
                    let value = -evaluator.evaluate_on(tier, &after);
                    evaluator.pop();
                    let mates = after.in_check() && after.legal_moves().is_empty();
                    value + MATE_BONUS * Value::from(mates) + random.i32(0..noise)
                };
                task.root_moves().into_iter().max_by_key(noisy_value)?
            }
        };
        Some((mv, score))
    }
}

fn has_winning_capture(board: &Board) -> bool {
    board.legal_moves().iter().any(|&mv| board.is_capture(mv) && board.see_ge(mv, 1))
}
