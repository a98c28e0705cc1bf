//! Reading CSA.

use std::mem::take;

use super::notation::{PositionLines, parse_move, resolve_move, scan_move, signed};
use super::words::{HEADERS, SUMMARIES, parse_server_result, parse_wars_result};
use crate::board::{Ending, Outcome};
use crate::record::builder::{Builder, Collector};
use crate::record::text::{seconds, to_half_width};
use crate::record::{Handicap, Headers, Notes, RecordError, Step, header};
use crate::types::{Color, text::quote};

pub fn identifies_format(line: &str) -> bool {
    let first = to_half_width(line.split([',', '\'']).next().unwrap_or_default());
    is_version(&first) || PositionLines::is_position_line(&first) || scan_move(&first).is_some()
}

fn is_version(statement: &str) -> bool {
    matches!(statement.as_bytes(), [b'V', b'2' | b'3'] | [b'V', b'1'..=b'3', b'.', b'0'..=b'9'])
}

pub fn read(text: &str, collector: &mut Collector) -> Result<(), RecordError> {
    let mut reader = Reader { collector, line: 0, preamble: Preamble::default(), game: None, left: [None; 2] };
    for line in text.lines() {
        reader.line += 1;
        reader.read_line(line.trim())?;
    }
    reader.finish_game()
}

/// What comes before the moves.
#[derive(Default)]
struct Preamble {
    headers: Headers,
    notes: Notes,
    position_lines: Option<PositionLines>,
}

struct Reader<'a> {
    collector: &'a mut Collector,
    line: usize,
    preamble: Preamble,
    /// From the line that gives the side to move.
    game: Option<Builder>,
    /// Each side's seconds, as Shogi Wars last gave them.
    left: [Option<u32>; 2],
}

impl Reader<'_> {
    fn read_line(&mut self, line: &str) -> Result<(), RecordError> {
        // Most lines are one move, which needs none of the work below.
        if let (Some(game), Some(scanned)) = (&mut self.game, scan_move(line)) {
            return game.play(self.collector, (self.line, line), |board, _| resolve_move(scanned, board));
        }
        // Names and headers run to the end of the line, commas and all.
        if let Some((color, name)) = line.strip_prefix('N').and_then(signed) {
            if self.game.as_ref().is_some_and(|game| game.depth() > 0) {
                self.finish_game()?;
            }
            self.add_header(header::PLAYERS[color], name);
        } else if let Some((key, value)) = line.strip_prefix('$').and_then(|rest| rest.split_once(':')) {
            self.add_keyed_header(key, value);
        } else {
            let (statements, comment) = line.split_once('\'').map_or((line, None), |(a, b)| (a, Some(b)));
            let mut statements = to_half_width(statements);
            // Shogi Wars separates its moves with tabs.
            if statements.starts_with(['+', '-']) && statements.contains(",L") {
                statements = statements.replace(' ', ",");
            }
            for (index, statement) in statements.split(',').map(str::trim).filter(|text| !text.is_empty()).enumerate() {
                if !self.read_statement(statement)? {
                    return self.read_other(if index == 0 { line } else { statement });
                }
            }
            comment.map_or(Ok(()), |comment| self.read_comment(comment))?;
        }
        Ok(())
    }

    /// False if it is not a statement.
    fn read_statement(&mut self, statement: &str) -> Result<bool, RecordError> {
        let line = self.line;
        if statement == "/" || (is_version(statement) && self.has_position()) {
            self.finish_game()?;
        } else if PositionLines::is_position_line(statement) {
            if self.game.is_some() {
                self.finish_game()?;
            }
            self.preamble
                .position_lines
                .get_or_insert(PositionLines::EMPTY)
                .add(statement)
                .map_err(|cause| RecordError::at(line, cause))?;
        } else if let Some((turn, "")) = signed(statement).filter(|_| self.game.is_none() && self.has_position()) {
            self.game = Some(self.take_game(Some(turn))?);
        } else if let Some((color, _)) = signed(statement).filter(|(_, rest)| self.is_meant_as_move(rest)) {
            let mut game = self.take_game(Some(color))?;
            game.play(self.collector, (line, statement), |board, _| parse_move(statement, board))?;
            self.game = Some(game);
        } else if let Some(word) = statement.strip_prefix('%').filter(|_| self.has_position()) {
            let mut game = self.take_game(None)?;
            game.end_by_special_move(self.collector, line, word)?;
            self.game = Some(game);
        } else if let (Some(game), Some(Ok(time))) = (&mut self.game, statement.strip_prefix('T').map(str::parse)) {
            game.set_time(seconds(time));
        } else if let (Some(game), Some(Ok(left))) = (&mut self.game, statement.strip_prefix('L').map(str::parse)) {
            let used = self.left[!game.turn()].replace(left).and_then(|before| before.checked_sub(left));
            game.set_time(used.and_then(|used| seconds(used.into())));
        } else if let Some(outcome) = self.server_outcome(statement) {
            let mut game = self.take_game(None)?;
            game.update_outcome(self.collector, line, outcome)?;
            self.game = Some(game);
        } else {
            return Ok(is_version(statement));
        }
        Ok(true)
    }

    /// An ending in the words of a server.
    fn server_outcome(&self, statement: &str) -> Option<Outcome> {
        let Some(word) = statement.strip_prefix('#') else {
            return parse_wars_result(statement).filter(|_| self.has_position());
        };
        let game = self.game.as_ref()?;
        parse_server_result(word, game.turn(), if let Step::End(outcome) = game.step() { Some(outcome) } else { None })
    }

    fn has_position(&self) -> bool {
        self.game.is_some() || self.preamble.position_lines.is_some()
    }

    /// Above the position, a title may start with a dash too.
    fn is_meant_as_move(&self, after_sign: &str) -> bool {
        let digits = after_sign.bytes().take_while(u8::is_ascii_digit).count();
        if self.has_position() { digits > 0 } else { digits == 4 && after_sign.len() == 6 }
    }

    /// Free text may stand above a game or below its end. Anywhere else it could be a damaged move.
    fn read_other(&mut self, text: &str) -> Result<(), RecordError> {
        let is_from_server = text.starts_with('#') || text.starts_with("END ") || text.starts_with("START:");
        if !self.has_position() || is_from_server {
            Ok(())
        } else if self.game.as_ref().is_some_and(Builder::has_ended) {
            self.collector.warn(self.line, format!("{} is not part of the game, and is left out", quote(text)));
            Ok(())
        } else {
            Err(RecordError::at(self.line, format!("{} is not a CSA move, time, ending or comment", quote(text))))
        }
    }

    fn read_comment(&mut self, comment: &str) -> Result<(), RecordError> {
        if let Some(game) = &mut self.game
            && let Some(outcome) = parse_summary(comment, &game.record.headers)
        {
            return game.update_outcome(self.collector, self.line, outcome);
        }
        if let Some(time) = comment.strip_prefix("$END_TIME:") {
            self.add_header(header::END_TIME, time);
        } else if !comment.starts_with("CSA encoding=") && !comment.starts_with("encoding=") {
            let notes = self.game.as_mut().map_or(&mut self.preamble.notes, Builder::notes);
            notes.comments.push(comment.strip_prefix('*').unwrap_or(comment).to_owned());
        }
        Ok(())
    }

    fn add_keyed_header(&mut self, key: &str, value: &str) {
        let name = HEADERS.iter().find(|(known, _)| *known == key).map_or(key, |(_, name)| name);
        if name == header::NOTE {
            let parts: Vec<String> = value.split("\\\\").map(|part| part.replace("\\n", "\n")).collect();
            self.add_header(name, &parts.join("\\"));
        } else {
            self.add_header(name, value);
        }
    }

    fn add_header(&mut self, name: &str, value: &str) {
        self.game.as_mut().map_or(&mut self.preamble.headers, |game| &mut game.record.headers).push(name, value.trim());
    }

    /// The game in progress, or a new one from the head. Moves with no position above them start an even game.
    fn take_game(&mut self, turn: Option<Color>) -> Result<Builder, RecordError> {
        if let Some(game) = self.game.take() {
            return Ok(game);
        }
        let Preamble { headers, notes, position_lines } = take(&mut self.preamble);
        let gives_rest = position_lines.as_ref().is_some_and(|lines| lines.gives_rest());
        let start =
            position_lines.map_or_else(|| Ok(Handicap::EVEN.board()), |position_lines| position_lines.build(turn));
        Ok(Builder::of_diagram(start.map_err(|cause| RecordError::at(self.line, cause))?, gives_rest, headers, notes))
    }

    fn finish_game(&mut self) -> Result<(), RecordError> {
        self.left = [None; 2];
        if self.has_position() {
            let game = self.take_game(None)?;
            return self.collector.add(game);
        }
        if take(&mut self.preamble).headers.iter().len() > 0 {
            self.collector.warn(self.line, "the headers above have no position or moves, and are left out");
        }
        Ok(())
    }
}

/// shogi-server's `summary:toryo:NAME win:NAME lose`, which is all that it writes of some endings.
fn parse_summary(comment: &str, headers: &Headers) -> Option<Outcome> {
    const FOULS: [&str; 3] = ["illegal", "oute_", "uchifuzume"];
    let mut fields = comment.strip_prefix("summary:")?.split(':');
    let word = fields.next()?;
    let ending = SUMMARIES.iter().find(|(known, _)| word.starts_with(known)).map(|&(_, ending)| ending);
    let ending = ending.or_else(|| FOULS.iter().any(|foul| word.starts_with(foul)).then_some(Ending::Foul))?;
    let players = [fields.next()?.rsplit_once(' ')?, fields.next()?.rsplit_once(' ')?];
    // Old servers put White first at times. The names are among the first headers, if they are there at all.
    let is_black = |name| headers.iter().take(16).any(|header| header == (header::BLACK, name));
    let is_swapped = players[0].0 != players[1].0 && is_black(players[1].0);
    let winner = Color::ALL.into_iter().find(|&color| players[color].1 == "win");
    Some(Outcome { ending, winner: winner.map(|color| if is_swapped { !color } else { color }) })
}
