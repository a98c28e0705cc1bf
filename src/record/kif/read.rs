//! Reading KIF, KI2 and BOD.

use std::mem::take;
use std::str::Lines;

use super::diagram::Diagram;
use super::ending;
use super::line::{KifLine, Moves, StartLine, classify, parse_time, scan_moves};
use crate::record::builder::{Builder, Collector, InsertPoint};
use crate::record::japanese::{Description, mark, scan, starts_like_move};
use crate::record::text::leading_number;
use crate::record::{Headers, Notes, RecordError, Step, header};
use crate::types::{Color, text::quote};

/// Below a game's moves, one of these starts the next game. Any other header may belong to either.
const OPENING_HEADERS: [&str; 4] = [header::BLACK, header::WHITE, header::START_TIME, header::EVENT];

pub fn read(text: &str, collector: &mut Collector) -> Result<(), RecordError> {
    let mut reader = Reader { collector, line: 0, preamble: Preamble::default(), game: None };
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        reader.line += 1;
        reader.read_line(line.trim(), lines.clone())?;
    }
    reader.finish()
}

/// What comes before the moves of the next game.
#[derive(Default)]
struct Preamble {
    headers: Headers,
    notes: Notes,
    diagram: Diagram,
    /// The error for a line that looked like a move and could not be read. A header after it shows that it was a title.
    deferred_error: Option<RecordError>,
}

struct Game {
    tree: Builder,
    /// By depth: where the latest step of that depth was added. A variation is an alternative to that step.
    forks: Vec<InsertPoint>,
    /// The number of moves before the diagram, if the file's numbers count them.
    offset: usize,
    /// What `offset` may turn out to be, if there is a diagram.
    played: Option<usize>,
    /// No step has come since `変化`.
    is_branching: bool,
}

impl Game {
    /// Notes where a variation on the next step would start. Call it before each step.
    fn mark_fork(&mut self) {
        let (depth, insert_point) = (self.tree.depth(), self.tree.insert_point());
        self.is_branching = false;
        match self.forks.get_mut(depth) {
            _ if self.tree.has_ended() => {}
            Some(fork) => *fork = insert_point,
            None => self.forks.push(insert_point),
        }
    }

    /// Ends a line by 81Dojo's closing comment, if it has one. Call it when the line has no more steps.
    fn end_by_comment(&mut self, collector: &mut Collector, line: usize) -> Result<(), RecordError> {
        let turn = self.tree.turn();
        match self.tree.notes().comments.iter().rev().find_map(|comment| ending::parse_comment(comment, turn)) {
            Some(outcome) if !self.tree.has_ended() && !self.is_branching => {
                self.mark_fork();
                self.tree.end(collector, line, outcome)
            }
            _ => Ok(()),
        }
    }

    fn play(
        &mut self,
        collector: &mut Collector,
        source: (usize, &str),
        description: Description,
    ) -> Result<(), RecordError> {
        self.mark_fork();
        self.tree.play(collector, source, |board, previous| description.resolve(board, previous))
    }
}

struct Reader<'a> {
    collector: &'a mut Collector,
    line: usize,
    preamble: Preamble,
    /// From the first move, or from KIF's column titles.
    game: Option<Game>,
}

impl Reader<'_> {
    fn read_line(&mut self, line: &str, below: Lines<'_>) -> Result<(), RecordError> {
        match classify(line) {
            KifLine::Decoration => {}
            KifLine::Comment(text) => self.notes().comments.push(text.to_owned()),
            KifLine::Bookmark(text) => self.notes().bookmark = Some(text.to_owned()),
            KifLine::Header(name, _) if self.game.is_some() && contains_move(name) => self.read_other(line)?,
            KifLine::Header(name, value) => {
                let name = header::canonical_name(name);
                if OPENING_HEADERS.contains(&name) && self.game.as_ref().is_some_and(|game| !game.forks.is_empty()) {
                    self.close_game()?;
                }
                self.preamble.deferred_error = None;
                self.preamble.headers.push(name, value);
            }
            KifLine::Start(start) => self.read_start(start, line)?,
            KifLine::Columns if self.game.as_ref().is_some_and(|game| game.is_branching) => {}
            KifLine::Columns => {
                self.close_game()?;
                self.preamble.deferred_error = None;
                self.with_game(None, |_, _, _| Ok(()))?;
            }
            KifLine::Numbered(number, step) => self.read_numbered(number, step, line)?,
            KifLine::Moves => self.read_moves(line)?,
            KifLine::Variation(text) if self.game.is_some() => {
                self.with_game(None, |game, collector, line| branch(game, collector, line, text, next_number(below)))?
            }
            KifLine::Summary(text) if self.game.is_some() || !self.preamble.diagram.is_empty() => {
                self.read_summary(text)?
            }
            KifLine::Variation(_) | KifLine::Summary(_) | KifLine::Other => self.read_other(line)?,
        }
        Ok(())
    }

    fn notes(&mut self) -> &mut Notes {
        self.game.as_mut().map_or(&mut self.preamble.notes, |game| game.tree.notes())
    }

    fn read_start(&mut self, start: StartLine<'_>, line: &str) -> Result<(), RecordError> {
        if self.game.is_none() && self.preamble.diagram.is_closed_to(start) {
            self.with_game(None, |_, _, _| Ok(()))?;
        }
        match start {
            StartLine::Turn(_) | StartLine::Played(_) if self.game.is_some() => {
                return Err(RecordError::at(self.line, format!("{} belongs above the moves", quote(line))));
            }
            // Too short for a rank: a title with `|` in it.
            StartLine::Row(row) if !self.preamble.diagram.has_board() && row.chars().count() < 11 => {
                return self.read_other(line);
            }
            StartLine::Played(_) => self.preamble.notes.comments.push(line.to_owned()),
            _ => {}
        }
        self.close_game()?;
        self.preamble.deferred_error = None;
        self.preamble.diagram.add(self.line, start)
    }

    fn read_numbered(&mut self, number: usize, step: &str, line: &str) -> Result<(), RecordError> {
        let scanned = scan(step);
        let word_end = step.find(|letter: char| letter.is_whitespace() || "(（+".contains(letter));
        let (word, after_word) = step.split_at(word_end.unwrap_or(step.len()));
        let tail = scanned.map_or(after_word, |(_, tail)| tail);
        let is_step =
            scanned.is_some() || (!contains_move(word) && ending::parse_special_move(word, Color::Black).is_some());
        let (true, Ok(time)) = (is_step, parse_time(tail)) else {
            let problem =
                RecordError::at(self.line, format!("move {number}, {}: it is not a move or an ending", quote(step)));
            return if self.game.is_some() || starts_like_move(step) {
                self.defer_error(problem)
            } else {
                self.read_other(line)
            };
        };
        if number == 1 && self.has_ended() {
            self.close_game()?;
        }
        self.with_game(scanned.and_then(|(description, _)| description.color), |game, collector, line| {
            // Below a diagram that does not say how many moves led to it, the first number may be any.
            if game.forks.is_empty()
                && let Some(before) = number.checked_sub(1)
                && game.played.is_some_and(|played| played == before || played == 0)
            {
                (game.offset, game.played) = (before, Some(before));
            }
            if scanned.is_none() && game.tree.has_ended() {
                // Some programs write a second ending.
                return Ok(());
            }
            let expected = game.offset.saturating_add(game.tree.depth() + 1);
            if number != expected {
                return Err(RecordError::at(
                    line,
                    format!("this is numbered {number}, where move {expected} should be"),
                ));
            }
            if let Some((description, tail)) = scanned {
                game.play(collector, (line, &step[..step.len() - tail.len()]), description)?;
            } else if let Some(outcome) = ending::parse_special_move(word, game.tree.turn()) {
                game.mark_fork();
                game.tree.end(collector, line, outcome)?;
            }
            game.tree.set_time(time);
            Ok(())
        })
    }

    fn read_moves(&mut self, line: &str) -> Result<(), RecordError> {
        let summary = match scan_moves(line) {
            Ok(summary) => summary,
            Err(_) if !contains_move(line) && (self.game.is_none() || self.has_ended()) => {
                return self.read_other(line);
            }
            Err(rest) => return self.defer_error(RecordError::at(self.line, format!("{} is not a move", quote(rest)))),
        };
        if self.has_ended() {
            self.close_game()?;
        }
        self.with_game(line.chars().next().and_then(mark), |game, collector, number| {
            Moves(line).try_for_each(|(description, text)| game.play(collector, (number, text), description))
        })?;
        summary.map_or(Ok(()), |summary| self.read_summary(summary))
    }

    fn read_summary(&mut self, text: &str) -> Result<(), RecordError> {
        self.with_game(None, |game, collector, line| {
            game.end_by_comment(collector, line)?;
            let known = if let Step::End(outcome) = game.tree.step() { Some(outcome) } else { None };
            let moves = game.tree.depth();
            // KI2 has no other check that every move is there. A foul or a sealed move may be counted or not.
            let counts = [moves, moves.saturating_add(game.played.unwrap_or(0))];
            if let Some((stated, _)) = leading_number(text.trim_start_matches(['、', ' ', '\u{3000}']))
                && known.is_none()
                && counts.iter().all(|count| count.abs_diff(stated) > usize::from(text.contains(['反', '封'])))
            {
                collector.warn(line, format!("the summary says {stated} moves, and there are {moves}"));
            }
            let Some(outcome) = ending::parse_summary(text, game.tree.turn(), known) else { return Ok(()) };
            game.mark_fork();
            game.tree.update_outcome(collector, line, outcome)
        })
    }

    /// Free text is a title above the moves. Among them it is kept as a comment, unless it could hide a move.
    fn read_other(&mut self, line: &str) -> Result<(), RecordError> {
        let is_garbled = line.contains(char::REPLACEMENT_CHARACTER);
        if contains_move(line) || (is_garbled && self.game.is_some()) {
            return self
                .defer_error(RecordError::at(self.line, format!("{} is not a move, header or comment", quote(line))));
        }
        if self.game.is_some() {
            self.collector.warn(self.line, format!("{} is not a move, and is kept as a comment", quote(line)));
            self.notes().comments.push(line.to_owned());
        }
        Ok(())
    }

    fn defer_error(&mut self, problem: RecordError) -> Result<(), RecordError> {
        if self.game.is_some() && !self.has_ended() {
            return Err(problem);
        }
        self.preamble.deferred_error.get_or_insert(problem);
        Ok(())
    }

    fn has_ended(&self) -> bool {
        self.game.as_ref().is_some_and(|game| game.tree.has_ended())
    }

    /// Runs `act` on the game in progress, or on a new one made from the preamble.
    fn with_game(
        &mut self,
        first_mover: Option<Color>,
        act: impl FnOnce(&mut Game, &mut Collector, usize) -> Result<(), RecordError>,
    ) -> Result<(), RecordError> {
        let Preamble { headers, notes, diagram, deferred_error } = take(&mut self.preamble);
        deferred_error.map_or(Ok(()), Err)?;
        let game = match &mut self.game {
            Some(game) => {
                game.tree.record.headers.extend(&headers);
                game
            }
            vacant => {
                let played = diagram.has_board().then_some(diagram.played);
                let gives_rest = diagram.gives_rest();
                let tree = Builder::of_diagram(diagram.build(first_mover)?, gives_rest, headers, notes);
                vacant.insert(Game { tree, forks: Vec::new(), offset: 0, played, is_branching: false })
            }
        };
        act(game, self.collector, self.line)
    }

    fn close_game(&mut self) -> Result<(), RecordError> {
        let Some(mut game) = self.game.take() else { return Ok(()) };
        game.end_by_comment(self.collector, self.line)?;
        self.collector.add(game.tree)
    }

    fn finish(mut self) -> Result<(), RecordError> {
        self.preamble.deferred_error.take().map_or(Ok(()), Err)?;
        let is_bare = self.game.is_none() && self.preamble.diagram.is_empty();
        let names_a_game = OPENING_HEADERS.iter().any(|name| self.preamble.headers.get(name).is_some());
        if is_bare && (self.collector.add_trailing(&self.preamble.headers) || !names_a_game) {
            return Ok(());
        }
        self.with_game(None, |_, _, _| Ok(()))?;
        self.close_game()
    }
}

/// The number of the step that these lines start with.
fn next_number(lines: Lines<'_>) -> Option<usize> {
    let is_aside = |line: &KifLine| {
        matches!(line, KifLine::Decoration | KifLine::Comment(_) | KifLine::Bookmark(_) | KifLine::Columns)
    };
    if let KifLine::Numbered(number, _) = lines.map(|line| classify(line.trim())).find(|line| !is_aside(line))? {
        Some(number)
    } else {
        None
    }
}

fn branch(
    game: &mut Game,
    collector: &mut Collector,
    line: usize,
    text: &str,
    next: Option<usize>,
) -> Result<(), RecordError> {
    let unreadable = || RecordError::at(line, format!("{} is not the number of a move", quote(text)));
    let (number, _) = leading_number(text).ok_or_else(unreadable)?;
    // In a handicap game, lishogi's headings are one too high.
    let number = next.filter(|&next| number.checked_sub(1) == Some(next)).unwrap_or(number);
    game.end_by_comment(collector, line)?;
    // KI2 shows no numbers before its first variation, so they may count the moves that led to the diagram.
    let offset = game.played.filter(|&played| number > game.forks.len() && number > played).unwrap_or(game.offset);
    let depth = number.checked_sub(offset.saturating_add(1));
    match depth.and_then(|depth| game.forks.get(depth)) {
        Some(&insert_point) => game.tree.go_to(insert_point)?,
        None if depth == Some(game.tree.depth()) && !game.tree.has_ended() => {
            collector.warn(line, format!("there is no move {number} to vary, so the variation continues the line"));
        }
        None => {
            return Err(RecordError::at(
                line,
                format!("a variation starts at move {number}, and there is no such move"),
            ));
        }
    }
    game.is_branching = true;
    Ok(())
}

/// Whether there is something like a move anywhere in the text.
fn contains_move(text: &str) -> bool {
    // Spaces are dropped first, or a long run of them would be skipped once for each of its characters.
    let text: String = text.split_whitespace().collect();
    text.char_indices().any(|(at, letter)| {
        let rest = &text[at..];
        scan(rest).is_some() || (mark(letter).is_some() && starts_like_move(rest))
    })
}
