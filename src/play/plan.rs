//! One `go`: the task that its limits and the options make, and the answer that its results make.

use fastrand::Rng;

use super::events::{Accuracy, Conclusion, Decision, Progress, Variation};
use super::level::Level;
use super::limits::Limits;
use super::options::{DEFAULT_DRAW_VALUE, Options};
use super::repertoire;
use super::vote::vote;
use crate::board::{Board, Declaration, EnteringKingRule, Position, Promotions};
use crate::book::Book;
use crate::eval::{Evaluation, nnue::ShownScale};
use crate::search::{Bound, MAX_DEPTH, PvLine, Report, Searcher, Signals, Task, TranspositionTable};
use crate::simd::Tier;
use crate::types::score::PAWN;
use crate::types::{Move, Score, Value};

const LARGEST_DRAW_VALUE: i64 = 20_000;

pub struct Plan {
    pub task: Task,
    /// With the limits of the options and the skill level.
    pub limits: Limits,
    pub options: Options,
    level: Option<Level>,
    /// The next move of a level's formation.
    planned: Option<Move>,
    /// For every choice that is left to chance.
    seed: u64,
    shown_scale: ShownScale,
}

/// A decision, and the lines behind it.
pub struct Answer {
    decision: Decision,
    variations: Vec<Variation>,
}

impl Answer {
    pub fn into_conclusion(self, signals: &Signals, tt: &TranspositionTable) -> Conclusion {
        Conclusion { decision: self.decision, progress: progress(self.variations, signals, tt) }
    }

    fn of_line(decision: Decision, depth: u32, score: Score, moves: Vec<Move>) -> Self {
        Self { decision, variations: vec![Variation::exact(depth, score, moves)] }
    }
}

impl Plan {
    /// `seeds` are one for this game and one for this move. The `Seed` option takes the place of both.
    pub fn new(
        position: &Position,
        mut limits: Limits,
        options: Options,
        evaluation: &Evaluation,
        seeds: [u64; 2],
    ) -> Self {
        // Analysis is at full strength.
        let level = Level::of_strength(options.strength()).filter(|_| !limits.infinite && !limits.is_analysis);
        let depth_limit = (options.depth_limit > 0).then_some(options.depth_limit as u32);
        limits.depth = limits.depth.into_iter().chain(depth_limit).min();
        limits.nodes = [limits.nodes, options.most_nodes(), level.map(|level| level.nodes)].into_iter().flatten().min();

        let (shown_scale, centipawns) = (evaluation.shown_scale(), options.draw_value[position.side_to_move()]);
        // The default only breaks ties. Scaling it would let FV_SCALE change the play.
        let scale = if centipawns == DEFAULT_DRAW_VALUE { ShownScale::SAME } else { shown_scale };
        let draw_value = scale.searched(centipawns * i64::from(PAWN) / 100);
        let task = Task {
            position: position.clone(),
            rules: options.rules(),
            draw_value: draw_value.clamp(-LARGEST_DRAW_VALUE, LARGEST_DRAW_VALUE) as Value,
            promotions: if options.all_legal_moves { Promotions::Optional } else { Promotions::Preferred },
            moves: position.legal_moves().into_iter().filter(|mv| limits.moves.contains(mv)).collect(),
            multi_pv: options.multi_pv as usize,
            depth: limits.depth.unwrap_or(MAX_DEPTH),
            nodes: limits.nodes.unwrap_or(u64::MAX),
            uses_solver: level.is_none(),
            params: options.params,
        };
        let [game_seed, seed] = match Rng::with_seed(options.seed as u64).u64(..) {
            _ if options.seed == 0 => seeds,
            seed => [seed, seed ^ position.key() ^ u64::from(position.ply())],
        };
        let has_formation =
            level.is_some_and(|level| !level.is_random()) && task.moves.is_empty() && task.multi_pv == 1;
        let planned =
            has_formation.then(|| repertoire::planned_move(position, game_seed, &mut Rng::with_seed(!seed))).flatten();
        Self { task, limits, options, level, planned, seed, shown_scale }
    }

    /// Whether no level is set. A level searches on one thread, with cleared tables, so that it is the same everywhere.
    pub fn is_full_strength(&self) -> bool {
        self.level.is_none()
    }

    /// The end of the game, a low level's careless move, or the book's move.
    pub fn answer_without_search(&self, evaluation: &Evaluation, tier: Tier, book: Option<&Book>) -> Option<Answer> {
        // A level's own formations come before a book that nobody named, which would play the same few.
        let book = book.filter(|_| self.planned.is_none() || !self.options.book.file.is_empty());
        let random = &mut Rng::with_seed(self.seed);
        (self.end_of_game())
            .or_else(|| self.careless_move(evaluation, tier, random))
            .or_else(|| self.book_move(book?, random))
    }

    /// One thread's search. A level plays the move of its formation, if that is sound.
    pub fn search(
        &self,
        searcher: &mut Searcher,
        tt: &TranspositionTable,
        signals: &Signals,
        thread: usize,
        on_report: &mut dyn FnMut(Report),
    ) -> Report {
        let planned = self.planned.filter(|&mv| repertoire::is_playable(mv, &self.task, searcher, tt));
        let narrowed = planned.map(|mv| Task { moves: vec![mv], ..self.task.clone() });
        searcher.search(narrowed.as_ref().unwrap_or(&self.task), tt, signals, thread, on_report)
    }

    /// What a search is to show of its lines so far.
    pub fn progress(&self, lines: &[PvLine], signals: &Signals, tt: &TranspositionTable) -> Progress {
        progress(self.variations(lines, tt), signals, tt)
    }

    /// `reports` has the latest of each thread.
    pub fn answer(&self, reports: &[Report], tt: &TranspositionTable) -> Answer {
        // Under MultiPV or a depth limit, the caller wants the main thread's own result.
        let main_decides = (self.task.multi_pv > 1 || self.task.depth < MAX_DEPTH) && !reports[0].lines.is_empty();
        let lines = match vote(if main_decides { &reports[..1] } else { reports }) {
            Some(report) => report.lines.clone(),
            None => vec![PvLine::of_move(self.task.root_moves()[0], 0, 0, Bound::Exact)],
        };
        let (variations, moves) = (self.variations(&lines, tt), self.extend_from_tt(&lines[0].moves, 2, tt));
        let play = Decision::Play { mv: moves[0], ponder: moves.get(1).copied() };
        Answer { decision: if self.resigns(variations[0].score) { Decision::Resign } else { play }, variations }
    }

    fn end_of_game(&self) -> Option<Answer> {
        let board = self.task.position.board();
        let (decision, score, moves) = match (self.task.rules.entering_king, board.winning_try()) {
            _ if !self.task.moves.is_empty() => return None,
            (EnteringKingRule::Try, Some(mv)) => (Decision::Play { mv, ponder: None }, Score::Win(1), vec![mv]),
            (rule, _) if board.declaration(rule) == Declaration::Win => (Decision::Declare, Score::Win(1), vec![]),
            _ if board.legal_moves().is_empty() => (Decision::Resign, Score::Loss(0), vec![]),
            _ => return None,
        };
        Some(Answer::of_line(decision, 0, score, moves))
    }

    fn careless_move(&self, evaluation: &Evaluation, tier: Tier, random: &mut Rng) -> Option<Answer> {
        let (mv, score) = self.level?.careless_move(&self.task, evaluation, tier, self.planned, random)?;
        // Resigning is left to a search.
        (!self.resigns(score)).then(|| Answer::of_line(Decision::Play { mv, ponder: None }, 1, score, vec![mv]))
    }

    fn book_move(&self, book: &Book, random: &mut Rng) -> Option<Answer> {
        let (position, options) = (&self.task.position, &self.options.book);
        // Analysis wants a search.
        if !options.is_on || self.limits.infinite || self.limits.is_analysis || self.task.multi_pv > 1 {
            return None;
        }
        let (board, ply, policy) = (position.board(), position.ply(), &options.policy);
        let mut moves = book.moves(board, ply, policy.matching).ok()?;
        moves.retain(|found| self.limits.moves.is_empty() || self.limits.moves.contains(&found.mv));
        let chosen = policy.choose(&moves, board.side_to_move(), ply, random);
        // A book knows nothing of the game so far, and could walk into a repetition or a perpetual check.
        let chosen = chosen.filter(|chosen| !position.boards().contains(&board.after(chosen.mv)))?;

        let mut pv = book.pv(board, ply, chosen, options.pv_plies.max(2) as usize, policy.matching);
        let decision = Decision::Play { mv: chosen.mv, ponder: pv.get(1).copied() };
        pv.truncate(options.pv_plies as usize);
        Some(Answer::of_line(decision, chosen.depth.into(), chosen.score(), pv))
    }

    fn resigns(&self, score: Score) -> bool {
        match score {
            Score::Centipawns(centipawns) => i64::from(centipawns) < -self.options.resign_value,
            Score::Loss(_) => self.options.resign_value < Options::NEVER_RESIGN,
            Score::Win(_) => false,
        }
    }

    fn variations(&self, lines: &[PvLine], tt: &TranspositionTable) -> Vec<Variation> {
        let variation = |line: &PvLine| Variation {
            depth: line.depth,
            selective_depth: line.selective_depth.max(line.depth),
            score: Score::from_value(line.shown_value(self.shown_scale)),
            accuracy: match line.bound {
                Bound::Lower => Accuracy::AtLeast,
                Bound::Upper => Accuracy::AtMost,
                Bound::Exact | Bound::None => Accuracy::Exact,
            },
            moves: self.extend_from_tt(&line.moves, if self.options.consideration_mode { 64 } else { 0 }, tt),
        };
        lines.iter().map(variation).collect()
    }

    /// A PV, continued to `length` plies with TT moves, as far as they are legal and do not repeat.
    fn extend_from_tt(&self, pv: &[Move], length: usize, tt: &TranspositionTable) -> Vec<Move> {
        let mut pv = pv.to_vec();
        let mut board = pv.iter().fold(*self.task.position.board(), |board: Board, &mv| board.after(mv));
        let mut seen = Vec::new();
        while pv.len() < length && !seen.contains(&board.key()) {
            let Some(mv) = board.legal_move_from_bits(tt.move_bits(board.key())) else { break };
            seen.push(board.key());
            pv.push(mv);
            board.play(mv);
        }
        pv
    }
}

fn progress(variations: Vec<Variation>, signals: &Signals, tt: &TranspositionTable) -> Progress {
    Progress { variations, nodes: signals.nodes(), time: signals.elapsed(), hash_full: tt.hashfull() }
}
