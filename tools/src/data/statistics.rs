//! The figures of `data stats`.

use std::collections::BTreeMap;

use anyhow::Result;
use idaten::Color;
use idaten::unstable::{Bitboard, FULL_SET};
use serde::Serialize;

use super::game::Parts;
use super::{Damage, EndingCode, Game, Inputs};
use crate::monitor::Monitor;

#[derive(Debug, Default, Serialize)]
pub struct Statistics {
    pub files: usize,
    pub bytes: u64,
    /// Where a file does not mark them, contiguous sequences of positions.
    pub games: u64,
    pub black_wins: u64,
    pub white_wins: u64,
    pub draws: u64,
    pub handicap_games: u64,
    pub endings: BTreeMap<EndingCode, u64>,
    pub positions: u64,
    pub in_check: u64,
    /// Positions whose move is a capture.
    pub captures: u64,
    /// Positions with a king in the enemy's camp.
    pub entered: u64,
    /// A histogram of absolute scores. [`Self::BANDS`] has the lower bounds.
    pub scores: [u64; 6],
    pub damage: Vec<Damage>,
}

impl Statistics {
    pub const BANDS: [u16; 6] = [0, 100, 300, 1000, 3000, 30_000];

    pub fn of(inputs: &mut Inputs, monitor: Monitor) -> Result<Self> {
        let mut statistics = Self { files: inputs.files.len(), bytes: inputs.bytes(), ..Self::default() };
        let mut parts = Parts::default();
        inputs.each_game(monitor, |game| {
            if parts.offset(&game) == 0 {
                statistics.add_game(&game);
            }
            statistics.add_positions(&game);
            Ok(())
        })?;
        Ok(Self { damage: inputs.damage.clone().unwrap_or_default(), ..statistics })
    }

    fn add_game(&mut self, game: &Game) {
        self.games += 1;
        *match game.winner {
            Some(Color::Black) => &mut self.black_wins,
            Some(Color::White) => &mut self.white_wins,
            None => &mut self.draws,
        } += 1;
        let setup = game.start.to_setup();
        self.handicap_games += u64::from(FULL_SET.iter().any(|&(kind, in_set)| setup.count(kind) < in_set));
        *self.endings.entry(EndingCode::of(game.ending)).or_default() += 1;
    }

    fn add_positions(&mut self, game: &Game) {
        for record in game.records() {
            let board = &record.board;
            let has_entered =
                |color| board.king(color).is_some_and(|king| Bitboard::promotion_zone(color).contains(king));
            self.positions += 1;
            self.in_check += u64::from(board.in_check());
            self.captures += u64::from(record.scored_move.mv.is_some_and(|mv| board.is_capture(mv)));
            self.entered += u64::from(Color::ALL.into_iter().any(has_entered));
            self.scores[Self::BANDS.partition_point(|&low| low <= record.scored_move.score.unsigned_abs()) - 1] += 1;
        }
    }
}
