//! Reading JKF.

use std::{collections::VecDeque, mem::take, time::Duration};

use serde::de::IgnoredAny;
use serde_json::Value;

use super::cursor::Cursor;
use super::schema::{DROP, Initial, JsonMove, MOTIONS, OTHER, Point, SIDES, State, Times};
use crate::board::{Board, Setup};
use crate::record::builder::{Builder, Collector, too_deep, too_many_steps};
use crate::record::csa::words::PIECES;
use crate::record::japanese::{Description, Motion, Side};
use crate::record::limits::{MAX_NESTING, MAX_STEPS};
use crate::record::{Handicap, Headers, NotationError, Notes, RecordError, header};
use crate::types::{Piece, Square, text::quote};

/// The offset of the first line that opens a JSON object with a field, or a list of them.
pub fn find_start(text: &str) -> Option<usize> {
    let mut offset = text.find('{').map(|_| 0)?;
    text.split_inclusive('\n').find_map(|line| {
        let start = offset + line.len() - line.trim_start().len();
        offset += line.len();
        // Skip blank lines here, or trimming from each of them would take quadratic time.
        let rest = (start < offset).then(|| &text[start..])?;
        let object = rest.strip_prefix('[').map_or(rest, str::trim_start);
        object.strip_prefix('{')?.trim_start().starts_with('"').then_some(start)
    })
}

/// Games may come in a list, or one after another.
pub fn read(text: &str, collector: &mut Collector) -> Result<(), RecordError> {
    let mut cursor = Cursor::new(text, find_start(text).unwrap_or(0));
    while !cursor.is_at_end() {
        if cursor.take('[') {
            while cursor.has_item(']')? {
                read_game(&mut cursor, collector)?;
            }
        } else {
            read_game(&mut cursor, collector)?;
        }
    }
    Ok(())
}

/// An item of a list of moves.
#[derive(Default)]
struct Entry {
    line: usize,
    mv: Option<JsonMove>,
    special: Option<String>,
    time: Option<Duration>,
    comments: Vec<String>,
    /// Indexes of other lists.
    forks: Vec<usize>,
}

fn read_game(cursor: &mut Cursor<'_>, collector: &mut Collector) -> Result<(), RecordError> {
    let first_line = cursor.line;
    let (mut headers, mut start, mut lists) = (Headers::default(), None, None);
    let mut handicap = None;
    cursor.expect('{')?;
    while let Some(key) = cursor.next_key()? {
        let line = cursor.line;
        match key.as_str() {
            "header" => handicap = read_headers(cursor, &mut headers)?.map(|name| (line, name)),
            "initial" => {
                let initial: Option<Initial> = cursor.value()?;
                start = initial.map(start_board).transpose().map_err(|cause| RecordError::at(line, cause))?;
            }
            "moves" if lists.is_some() => return Err(RecordError::at(line, "bad JKF: \"moves\" comes twice")),
            "moves" => lists = Some(read_lists(cursor)?),
            _ => drop(cursor.value::<IgnoredAny>()?),
        }
    }
    let lists = lists.ok_or_else(|| RecordError::at(first_line, "this JSON is not JKF: it has no \"moves\""))?;
    let start = match (start, handicap) {
        (Some(start), _) => start,
        (None, Some((line, name))) => {
            let unknown = || RecordError::at(line, format!("the handicap {} is unknown", quote(&name)));
            Handicap::named(&name).ok_or_else(unknown)?.board()
        }
        (None, None) => Handicap::EVEN.board(),
    };
    let game = build(Builder::of_diagram(start, false, headers, Notes::default()), lists, collector)?;
    collector.add(game)
}

/// Gives the handicap's name apart, since it belongs to the position.
fn read_headers(cursor: &mut Cursor<'_>, headers: &mut Headers) -> Result<Option<String>, RecordError> {
    let mut handicap = None;
    cursor.expect('{')?;
    while let Some(name) = cursor.next_key()? {
        match cursor.value()? {
            Value::String(text) if name == "手合割" => handicap = Some(text).filter(|text| !text.trim().is_empty()),
            Value::String(text) => headers.push(header::canonical_name(&name), text),
            Value::Null => {}
            other => headers.push(&name, other.to_string()),
        }
    }
    Ok(handicap)
}

/// The main line, then every variation.
fn read_lists(cursor: &mut Cursor<'_>) -> Result<Vec<Vec<Entry>>, RecordError> {
    enum Inside {
        List(usize),
        /// An entry that will go on the end of this list.
        Entry(usize, Entry),
        /// The same, within its `forks`.
        Forks(usize, Entry),
    }
    let (mut lists, mut items) = (vec![Vec::new()], 0);
    cursor.expect('[')?;
    let mut stack = vec![Inside::List(0)];
    while let Some(inside) = stack.pop() {
        match inside {
            Inside::List(list) if cursor.has_item(']')? => {
                stack
                    .extend([Inside::List(list), Inside::Entry(list, Entry { line: cursor.line, ..Entry::default() })]);
                cursor.expect('{')?;
                items += 1;
            }
            Inside::List(_) => {}
            Inside::Entry(list, mut entry) => match cursor.next_key()? {
                Some(key) if key == "forks" && cursor.take('[') => stack.push(Inside::Forks(list, entry)),
                Some(key) => {
                    read_field(cursor, &key, &mut entry)?;
                    stack.push(Inside::Entry(list, entry));
                }
                None => lists[list].push(entry),
            },
            Inside::Forks(list, mut entry) if cursor.has_item(']')? => {
                cursor.expect('[')?;
                entry.forks.push(lists.len());
                stack.extend([Inside::Forks(list, entry), Inside::List(lists.len())]);
                lists.push(Vec::new());
            }
            Inside::Forks(list, entry) => stack.push(Inside::Entry(list, entry)),
        }
        if stack.len() > 2 * (MAX_NESTING + 1) {
            return Err(too_deep(cursor.line));
        } else if items.max(lists.len()) > MAX_STEPS + 1 {
            return Err(too_many_steps(cursor.line));
        }
    }
    Ok(lists)
}

fn read_field(cursor: &mut Cursor<'_>, key: &str, entry: &mut Entry) -> Result<(), RecordError> {
    match key {
        "move" => entry.mv = cursor.value()?,
        "special" => entry.special = cursor.value()?,
        "comments" => entry.comments = cursor.value::<Option<_>>()?.unwrap_or_default(),
        "time" => entry.time = cursor.value::<Option<Times>>()?.and_then(|times| times.now?.duration()),
        // Anything but a list of variations must be null.
        "forks" => cursor.value()?,
        _ => drop(cursor.value::<IgnoredAny>()?),
    }
    Ok(())
}

fn build(mut game: Builder, mut lists: Vec<Vec<Entry>>, collector: &mut Collector) -> Result<Builder, RecordError> {
    let mut queue = VecDeque::from([(0, game.insert_point())]);
    while let Some((list, insert_point)) = queue.pop_front() {
        game.go_to(insert_point)?;
        for (index, entry) in take(&mut lists[list]).into_iter().enumerate() {
            queue.extend(entry.forks.iter().map(|&fork| (fork, game.insert_point())));
            let line = entry.line;
            if let Some(mv) = &entry.mv {
                let description = describe(mv);
                let to = description
                    .as_ref()
                    .ok()
                    .and_then(|description| description.to)
                    .map(|to| format!("{}{}", to.file(), to.rank()));
                let text = to.unwrap_or_default() + PIECES[mv.piece.0];
                game.play(collector, (line, &text), |board, previous| description?.resolve(board, previous))?;
            }
            if let Some(word) = &entry.special {
                game.end_by_special_move(collector, line, word.trim_start_matches('%'))?;
            }
            if entry.mv.is_some() || entry.special.is_some() {
                game.set_time(entry.time);
            } else if index > 0 {
                collector.warn(line, format!("the entry after move {} has no move", game.depth()));
            }
            game.notes().comments.extend(entry.comments);
        }
    }
    Ok(game)
}

/// JKF made from KI2 may have no origins, and then the move is worked out as in KI2.
fn describe(mv: &JsonMove) -> Result<Description, NotationError> {
    let unreadable = NotationError::Unreadable("JKF");
    let square = |point: Option<Point>| point.map(|point| point.square().ok_or(unreadable.clone())).transpose();
    let relative = mv.relative.as_deref().unwrap_or_default();
    let description = Description {
        color: mv.color.map(|player| player.0),
        to: square(mv.to)?,
        side: [Side::Left, Side::Straight, Side::Right]
            .into_iter()
            .find(|&side| relative.contains(SIDES[side as usize])),
        motion: [Motion::Forward, Motion::Sideways, Motion::Backward]
            .into_iter()
            .find(|&motion| relative.contains(MOTIONS[motion as usize])),
        promote: mv.promote.filter(|&promote| promote),
        drop: relative.contains(DROP) || mv.from == Some(Point::HAND),
        from: square(mv.from.filter(|&from| from != Point::HAND))?,
        ..Description::of(mv.piece.0)
    };
    if description.to.is_none() && mv.same != Some(true) { Err(unreadable) } else { Ok(description) }
}

fn start_board(initial: Initial) -> Result<Board, String> {
    match (Handicap::ALL.into_iter().find(|handicap| handicap.preset == Some(&initial.preset)), initial.data) {
        (Some(handicap), _) => Ok(handicap.board()),
        (None, Some(state)) => {
            setup(&state)?.build().map_err(|cause| format!("the start position is impossible: {cause}"))
        }
        (None, None) if initial.preset == OTHER => Err("the start position has no \"data\"".into()),
        (None, None) => Err(format!("the preset {} is unknown", quote(&initial.preset))),
    }
}

fn setup(state: &State) -> Result<Setup, String> {
    let mut setup = Setup { side_to_move: state.color.0, ..Setup::EMPTY };
    for square in Square::all() {
        let cell = state.board[square.file_index()][square.rank_index()];
        setup.squares[square] = match (cell.color, cell.kind) {
            (Some(owner), Some(kind)) => Some(Piece::new(owner.0, kind.0)),
            (None, None) => None,
            _ => return Err(format!("the piece on {square} needs both a colour and a kind")),
        };
    }
    for (hand, counts) in setup.hands.iter_mut().zip(&state.hands) {
        counts.iter().for_each(|(kind, &count)| hand[kind.0] = count);
    }
    Ok(setup)
}
