//! A mate problem, and the conventions that it is solved by. docs/mate.md has them.

use super::options::Options;
use crate::board::{Board, IllegalMove, Position};
use crate::mate::{Goal, Task};
use crate::record::{Game, Handicap, Headers, NodeId, Record, StartForm, Step, give_remaining_pieces};
use crate::types::Move;

/// Headers that only the file of a composed problem has.
const PROBLEM_HEADERS: [&str; 6] = ["作品名", "作者", "発表誌", "作品番号", "完全性", "受賞"];

/// A position to solve for a mate by checks.
///
/// ```
/// use idaten::{Engine, MateProblem, Soundness};
///
/// let mut engine = Engine::new();
/// engine.set_option("USI_Hash", "16")?;
/// let problem = MateProblem::new(&"8k/9/7G1/9/9/9/9/9/9 b G2r2b2g4s4n4l18p 1".parse()?).checked();
/// let check = engine.solve(&problem, None, |_| {})?.wait().check.unwrap();
/// assert_eq!((check.soundness, check.first_moves.contains(&"G*1b".parse()?)), (Soundness::Sound, true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct MateProblem {
    position: Position,
    is_composed: bool,
    defender_moves_first: bool,
    has_filled_hand: bool,
    first_moves: Vec<Move>,
    composers_line: Vec<Move>,
    line_error: Option<LineError>,
    is_checked: bool,
    pub(crate) headers: Headers,
}

/// Why some moves are not a solution of a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LineError {
    #[error("move {number}: {cause}")]
    Illegal { number: usize, cause: IllegalMove },
    #[error("move {number}, {mv}, is no check")]
    NoCheck { number: usize, mv: Move },
    #[error("the line must end with a move of the attacker")]
    EndsWithDefence,
}

impl MateProblem {
    /// The position after its moves. If only one side has a king, that side defends, whoever is to move, and the problem
    /// is a composed one. Otherwise the side to move attacks, by the rules of play.
    pub fn new(position: &Position) -> Self {
        let (board, us) = (position.board(), position.side_to_move());
        let [has_ours, has_theirs] = [us, !us].map(|color| board.king(color).is_some());
        Self {
            is_composed: has_ours != has_theirs,
            defender_moves_first: has_ours && !has_theirs,
            ..Self::in_game(position)
        }
    }

    /// The side to move attacks, by the rules of play.
    pub(crate) fn in_game(position: &Position) -> Self {
        let (is_composed, defender_moves_first, has_filled_hand, is_checked) = Default::default();
        let (position, (first_moves, composers_line, headers)) = (position.clone(), Default::default());
        Self {
            position,
            is_composed,
            defender_moves_first,
            has_filled_hand,
            first_moves,
            composers_line,
            line_error: None,
            is_checked,
            headers,
        }
    }

    /// The problem in a file, with the composer's line if it has one, or else the last position of a game.
    ///
    /// If the diagram of a composed problem gives the defender no hand, it gets all the remaining pieces.
    pub fn from_game(game: &Game) -> Self {
        Self::from_record(game.record())
    }

    pub(crate) fn from_record(record: &Record) -> Self {
        let (game, mut problem) = (record.to_position(), Self::new(&record.position(NodeId::ROOT)));
        let attacks_only_by_checks = |defender_moves_first: bool| {
            game.boards().iter().skip(usize::from(!defender_moves_first)).step_by(2).all(Board::in_check)
        };
        // With two kings, only the line can tell that the defender moves first.
        problem.defender_moves_first |=
            !attacks_only_by_checks(false) && game.moves().len() > 1 && attacks_only_by_checks(true);
        let is_diagram = record.start_form != StartForm::Sfen && Handicap::of(record.start()).is_none();
        let is_marked = record.start_form == StartForm::DiagramWithRest
            || PROBLEM_HEADERS.iter().any(|name| record.headers.get(name).is_some());
        let starts_with_check = game.boards().iter().take(2).any(Board::in_check);
        let is_problem = is_diagram && (is_marked || (problem.is_composed && starts_with_check));
        if !is_problem && !attacks_only_by_checks(problem.defender_moves_first) {
            return Self { headers: record.headers.clone(), ..Self::new(&game) };
        }
        problem.is_composed |= is_diagram && (is_marked || !game.moves().is_empty());
        problem.has_filled_hand = problem.is_composed && record.start_form == StartForm::DiagramWithRest;
        if problem.is_composed && is_diagram {
            problem.fill_hand();
        }
        problem.headers = record.headers.clone();
        let illegal = record
            .main_line()
            .find_map(|node| if let Step::Illegal(it) = record.step(node) { Some(it.mv) } else { None });
        let line = Vec::from_iter(game.moves().iter().copied().chain(illegal));
        problem.clone().with_composers_line(&line).unwrap_or_else(|error| Self { line_error: Some(error), ..problem })
    }

    fn fill_hand(&mut self) {
        let (board, us) = (*self.position.board(), self.position.side_to_move());
        let (defender, mut setup) = (if self.defender_moves_first { us } else { !us }, board.to_setup());
        give_remaining_pieces(&mut setup, defender);
        if let Some(filled) = setup.build().ok().filter(|filled| board.hand(defender).is_empty() && *filled != board) {
            (self.position, self.has_filled_hand) = (Position::from_board(filled, self.position.ply()), true);
        }
    }

    /// By composers' rules, which leave futile interpositions out, or by the rules of play.
    #[must_use]
    pub fn composed(self, is_composed: bool) -> Self {
        Self { is_composed, ..self }
    }

    /// With the side to move as the defender. It forgets any composer's line for the other side.
    #[must_use]
    pub fn with_defender_to_move(self) -> Self {
        if self.defender_moves_first {
            self
        } else {
            Self { defender_moves_first: true, composers_line: Vec::new(), ..self }
        }
    }

    /// With only these as the attacker's first move. Illegal ones are left out, and if none is legal, all are tried. A
    /// check ignores them.
    #[must_use]
    pub fn with_first_moves(self, moves: &[Move]) -> Self {
        Self { first_moves: moves.iter().copied().filter(|&mv| self.position.board().is_legal(mv)).collect(), ..self }
    }

    /// With the line that the composer meant, for a check to compare the other moves with.
    pub fn with_composers_line(self, moves: &[Move]) -> Result<Self, LineError> {
        let mut position = self.position.clone();
        for (number, &mv) in (1..).zip(moves) {
            position.make(mv).map_err(|cause| LineError::Illegal { number, cause })?;
            if (number % 2 == 1) != self.defender_moves_first && !position.in_check() {
                return Err(LineError::NoCheck { number, mv });
            }
        }
        if !moves.is_empty() && (moves.len() % 2 == 1) == self.defender_moves_first {
            return Err(LineError::EndsWithDefence);
        }
        Ok(Self { composers_line: moves.to_vec(), line_error: None, ..self })
    }

    /// Solving it then also checks whether it is sound.
    #[must_use]
    pub fn checked(self) -> Self {
        Self { is_checked: true, ..self }
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn is_composed(&self) -> bool {
        self.is_composed
    }

    pub fn defender_moves_first(&self) -> bool {
        self.defender_moves_first
    }

    /// Whether the defender holds pieces that its diagram does not list.
    pub fn has_filled_hand(&self) -> bool {
        self.has_filled_hand
    }

    /// Empty if there is none.
    pub fn composers_line(&self) -> &[Move] {
        &self.composers_line
    }

    /// Why the moves of its record are not taken for the composer's line.
    pub fn line_error(&self) -> Option<LineError> {
        self.line_error
    }

    pub(crate) fn task(&self, options: &Options) -> Task {
        Task {
            board: *self.position.board(),
            defender_moves_first: self.defender_moves_first,
            wants_shortest: options.shortest_mate,
            skips_futile: self.is_composed || options.omit_futile_interpositions,
            goal: match self.is_checked {
                // A defender who is not in check has no line to check.
                true if self.defender_moves_first && !self.position.in_check() => Goal::Check { line: Vec::new() },
                true => Goal::Check { line: self.composers_line.clone() },
                false => Goal::Mates { count: options.multi_pv as usize, first_moves: self.first_moves.clone() },
            },
        }
    }
}
