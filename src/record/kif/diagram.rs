//! The start position, from a handicap's name or a diagram.

use super::line::StartLine;
use crate::board::{Board, Setup};
use crate::record::japanese::{digit, mark, piece};
use crate::record::start::give_remaining_pieces;
use crate::record::text::{leading_number, to_half_width};
use crate::record::{Handicap, RecordError};
use crate::types::{Color, Piece, PieceKind, Square, text::quote};

/// The lines about one game's start.
#[derive(Default)]
pub struct Diagram {
    /// An error only if no board follows: a diagram may have any name.
    handicap: Option<Result<Handicap, RecordError>>,
    rows: Vec<[Option<Piece>; 9]>,
    hands: [Option<HandSpec>; 2],
    turn: Option<Color>,
    /// The number of moves that led to the diagram.
    pub played: usize,
    last_mover: Option<Color>,
    last_line: Option<usize>,
}

#[derive(Clone, Copy)]
enum HandSpec {
    Counts([u8; PieceKind::COUNT]),
    AllRemaining,
}

impl Diagram {
    pub fn is_empty(&self) -> bool {
        self.last_line.is_none()
    }

    pub fn has_board(&self) -> bool {
        !self.rows.is_empty()
    }

    pub fn gives_rest(&self) -> bool {
        self.hands.iter().any(|hand| matches!(hand, Some(HandSpec::AllRemaining)))
    }

    /// Whether a line can only belong to the next diagram.
    pub fn is_closed_to(&self, line: StartLine<'_>) -> bool {
        self.rows.len() == 9
            && match line {
                StartLine::Handicap(_) => self.handicap.is_some(),
                StartLine::Hand(color, _) => self.hands[self.owner(color)].is_some(),
                StartLine::Row(_) => true,
                StartLine::Turn(_) | StartLine::Played(_) => false,
            }
    }

    /// White's hand stands above the board, and Black's below.
    fn owner(&self, stated: Option<Color>) -> Color {
        stated.unwrap_or(if self.has_board() { Color::Black } else { Color::White })
    }

    pub fn add(&mut self, number: usize, line: StartLine<'_>) -> Result<(), RecordError> {
        self.last_line = Some(number);
        match line {
            StartLine::Handicap("") => {}
            StartLine::Handicap(name) => {
                let unknown = || format!("the handicap {} is unknown, and there is no diagram", quote(name));
                self.handicap = Some(Handicap::named(name).ok_or_else(|| RecordError::at(number, unknown())));
            }
            StartLine::Hand(color, text) => {
                let unreadable = || RecordError::at(number, format!("{} is not a list of pieces in hand", quote(text)));
                let owner = self.owner(color);
                self.hands[owner] = Some(parse_hand(text).ok_or_else(unreadable)?);
            }
            StartLine::Row(text) => {
                let rank = self.rows.len() + 1;
                let unreadable = || RecordError::at(number, format!("{} is not rank {rank} of a board", quote(text)));
                self.rows.push(parse_row(text, rank).ok_or_else(unreadable)?);
            }
            StartLine::Turn(color) => self.turn = Some(color),
            StartLine::Played(text) => {
                self.played = leading_number(text).map_or(0, |(played, _)| played);
                self.last_mover = text.chars().find_map(mark);
            }
        }
        Ok(())
    }

    /// `first_mover` is the mark on the first move, which settles a diagram that does not say whose turn it is.
    pub fn build(self, first_mover: Option<Color>) -> Result<Board, RecordError> {
        let problem = |cause: String| RecordError { line: self.last_line, ..RecordError::new(cause) };
        let mut setup = match (self.rows.len(), self.handicap) {
            (0, None) if self.hands.iter().any(Option::is_some) => {
                return Err(problem("there are pieces in hand, and no board or handicap".into()));
            }
            (0, handicap) => handicap.unwrap_or(Ok(Handicap::EVEN))?.setup(),
            (9, handicap) => {
                let named = handicap.and_then(Result::ok).map(|handicap| handicap.setup().side_to_move);
                let turn = first_mover.or(self.last_mover.map(|color| !color)).or(named);
                let mut setup = Setup { side_to_move: turn.unwrap_or(Color::Black), ..Setup::EMPTY };
                for square in Square::all() {
                    setup.squares[square] = self.rows[square.rank_index()][8 - square.file_index()];
                }
                setup
            }
            (rows, _) => return Err(problem(format!("the board has {rows} ranks, not 9"))),
        };
        setup.side_to_move = self.turn.unwrap_or(setup.side_to_move);
        for color in Color::ALL {
            if let Some(HandSpec::Counts(counts)) = self.hands[color] {
                setup.hands[color] = counts;
            }
        }
        if let Some(color) =
            Color::ALL.into_iter().find(|&color| matches!(self.hands[color], Some(HandSpec::AllRemaining)))
        {
            give_remaining_pieces(&mut setup, color);
        }
        setup.build().map_err(|cause| problem(format!("the start position is impossible: {cause}")))
    }
}

/// Half-width and without spaces, since editors and web pages change them.
fn strip_spaces(text: &str) -> String {
    to_half_width(text).replace(' ', "")
}

fn parse_row(text: &str, rank: usize) -> Option<[Option<Piece>; 9]> {
    let text = strip_spaces(text);
    let (mut cells, label) = text.split_once('|')?;
    let mut row = [None; 9];
    for cell in &mut row {
        let unmarked = cells.strip_prefix(['v', 'V']);
        let color = if unmarked.is_some() { Color::White } else { Color::Black };
        cells = unmarked.or(cells.strip_prefix('^')).unwrap_or(cells);
        // One character, or `桂馬` would be one piece.
        let (mut name, rest) = cells.split_at(cells.chars().next()?.len_utf8());
        if !matches!(name, "・" | "･" | "·" | "." | "□") {
            *cell = Some(Piece::new(color, piece(&mut name)?));
        }
        cells = rest;
    }
    let is_in_order = label.chars().next().and_then(digit).is_none_or(|label| usize::from(label) == rank);
    (cells.is_empty() && is_in_order).then_some(row)
}

fn parse_hand(text: &str) -> Option<HandSpec> {
    let text = strip_spaces(text).replace(['、', ',', '・', '枚'], "");
    if text.starts_with('残') {
        return Some(HandSpec::AllRemaining);
    }
    let mut rest = if matches!(text.as_str(), "なし" | "無し" | "ナシ" | "無") { "" } else { text.as_str() };
    let mut counts = [0_u8; PieceKind::COUNT];
    while !rest.is_empty() {
        let kind = piece(&mut rest)?;
        counts[kind] = counts[kind].checked_add(take_count(&mut rest)?)?;
    }
    Some(HandSpec::Counts(counts))
}

/// `十八`, `18` or nothing, which is one.
fn take_count(text: &mut &str) -> Option<u8> {
    if let Some((count, rest)) = leading_number(text) {
        *text = rest;
        return count.try_into().ok();
    }
    let tens = text.strip_prefix('十').map(|rest| *text = rest).map_or(0, |()| 10);
    let mut letters = text.chars();
    let units = letters.next().and_then(digit).inspect(|_| *text = letters.as_str());
    Some((tens + units.unwrap_or(0)).max(1))
}
