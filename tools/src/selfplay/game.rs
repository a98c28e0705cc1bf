//! One in-process game.

use anyhow::Result;
use idaten::unstable::{PAWN, Task, is_decisive};
use idaten::{Color, Declaration, Ending, EnteringKingRule, Position};

use super::line::Line;
use super::player::Player;
use crate::data::{Game, GameId, ScoredMove};
use crate::stop::Stop;

/// A game is drawn after this many plies from its start.
const MAX_PLIES: usize = 400;
/// The usual score for win adjudication, from which a game's result is hardly in doubt.
pub const WIN_SCORE: i32 = 3000;
/// For how many plies in a row that score must hold.
const WIN_PLIES: i32 = 6;

#[derive(Clone, Copy)]
pub enum Finish {
    /// At a mate score, or by win adjudication.
    Adjudicated { win_score: i32 },
    /// Only by the rules.
    PlayedOut,
}

pub fn task(position: Position) -> Task {
    let mut task = Task::new(position);
    task.rules.entering_king = EnteringKingRule::Points27Handicap;
    // Contempt for both sides. Weak evaluations would otherwise draw a third of their games by repetition.
    task.draw_value = -PAWN / 2;
    task
}

/// `players` is Black and White, or one for both, which plays the forced moves that it foresaw without a new search.
pub fn play(players: &mut [Player], start: Position, id: GameId, finish: Finish, stop: &Stop) -> Result<Game> {
    let (board, first_ply) = (*start.board(), start.ply() as u16);
    let (mut task, mut moves) = (task(start), Vec::new());
    let is_self_play = players.len() == 1;
    if is_self_play {
        task.params = players[0].self_play_params();
    }
    // Consecutive plies over the adjudication score: positive for Black, negative for White.
    let mut streak = 0_i32;
    let mut line: Option<Line> = None;
    let (winner, ending) = loop {
        stop.check()?;
        let us = task.position.side_to_move();
        if let Some(outcome) = task.position.outcome(task.rules) {
            // Shards have one code for both kinds of repetition.
            let is_mate = outcome.ending == Ending::NoLegalMove;
            break (outcome.winner, if is_mate { Ending::NoLegalMove } else { Ending::Repetition });
        }
        if task.position.declaration(task.rules.entering_king) == Declaration::Win {
            break (Some(us), Ending::Declaration);
        }
        if moves.len() == MAX_PLIES {
            break (None, Ending::MoveLimit);
        }
        line = line
            .filter(|line| is_self_play && line.is_forced(task.position.board()))
            .or_else(|| players[us as usize % players.len()].search(&mut task));
        let Some((mv, value)) = line.as_mut().and_then(Line::next_move) else {
            break (Some(!us), Ending::NoLegalMove);
        };
        moves.push(ScoredMove { mv: Some(mv), score: value as i16 });
        task.position.make(mv)?;

        let Finish::Adjudicated { win_score } = finish else { continue };
        let leader = if value > 0 { us } else { !us };
        streak = match leader {
            _ if value.abs() < win_score => 0,
            Color::Black => streak.max(0) + 1,
            Color::White => streak.min(0) - 1,
        };
        match streak.abs() {
            2.. if is_decisive(value) => break (Some(leader), Ending::NoLegalMove),
            WIN_PLIES.. => break (Some(leader), Ending::Adjudication),
            _ => {}
        }
    };
    Ok(Game { id, start: board, first_ply, moves, winner, ending: Some(ending) })
}
