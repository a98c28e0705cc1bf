//! The DB2016 text format.

use std::io::{self, Write};

use encoding_rs::{Encoding, UTF_8};

use super::entry::{BookMove, Item, Location, Stream, key};
use super::lines;
use super::source::Source;
use crate::board::Board;
use crate::sys::text::{Decoded, decode, is_japanese_utf8};
use crate::types::Move;
use crate::types::text::quote;

const HEADER: &str = "#YANEURAOU-DB2016 1.00";
/// Header comments that are dropped on reading, since they describe the old file.
const HEADER_PREFIXES: [&str; 2] = ["YANEURAOU-DB", "NOE:"];
/// Move, ponder move, value, depth and count.
const FIELDS: usize = 5;

pub(super) fn not_a_book(sign: &str) -> io::Error {
    io::Error::other(format!("it is not a DB2016 or YBB book, nor one of Apery or ShogiGUI: {sign}"))
}

/// A line's trimmed content, and its comment.
fn split(line: &str) -> (&str, Option<&str>) {
    let (content, comment) = line.split_once('#').map_or((line, None), |(content, comment)| (content, Some(comment)));
    let (content, comment) =
        content.find("//").map_or((content, comment), |at| (&content[..at], Some(&line[at + 2..])));
    (content.trim_matches(is_blank), comment.map(str::trim_end))
}

/// Files joined end to end have byte-order marks in the middle, and DOS ended files with control-Z.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{1a}')
}

fn sfen_of(content: &str) -> Option<&str> {
    content.strip_prefix("sfen").filter(|rest| rest.is_empty() || rest.starts_with(is_blank)).map(str::trim_start)
}

fn is_none(word: &str) -> bool {
    word.eq_ignore_ascii_case("none") || word == "resign"
}

/// A line with a board in it, though it does not start with `sfen`. The moves below it are not the last position's.
fn is_damaged_position(content: &str) -> bool {
    content.matches('/').count() >= 8
}

/// Any run of blanks is one separator, except in `move reply   count`, as ShogiHome 1.20 wrote lines.
fn fields(content: &str) -> Vec<&str> {
    let words: Vec<&str> = content.split_whitespace().collect();
    if let [mv, reply, count] = words[..] {
        let rest = &content[mv.len()..];
        let gap = &rest[..rest.len() - rest.trim_start().len()];
        if count.parse::<u64>().is_ok() && content == [mv, reply, "", "", count].join(gap) {
            return vec![mv, reply, "0", "0", count];
        }
    }
    words
}

fn number(word: &str) -> Option<i128> {
    word.parse().ok().or_else(|| word.parse::<f64>().ok().map(|real| real as i128))
}

/// A move is used even if a later field cannot be read, as YaneuraOu uses it. That field is junk.
fn read_move(content: &str, visit: &mut dyn FnMut(Item)) {
    let fields = fields(content);
    let mv = match fields[0].parse() {
        Ok(mv) => mv,
        Err(_) if is_none(fields[0]) => return visit(Item::NoMove),
        Err(_) => return visit(Item::Junk(format!("{} is not a position or a move", quote(content)))),
    };
    let ponder = fields.get(1).and_then(|word| word.parse().ok());
    let field = |index: usize| fields.get(index).map(|word| number(word).unwrap_or(0));
    visit(Item::Move(BookMove {
        mv,
        ponder,
        value: field(2).unwrap_or(0).clamp((-i32::MAX).into(), i32::MAX.into()) as i32,
        depth: field(3).unwrap_or(0).clamp(0, u16::MAX.into()) as u16,
        count: field(4).unwrap_or(1).clamp(0, u64::MAX.into()) as u64,
    }));
    for (index, word) in fields.iter().enumerate().skip(1) {
        let fault = match index {
            FIELDS.. => "comes after the count",
            1 if ponder.is_none() && !is_none(word) => "is not a reply",
            2.. if number(word).is_none() && !is_none(word) => "is not a number",
            _ => continue,
        };
        return visit(Item::Junk(format!("{} {fault}", quote(word))));
    }
}

fn parse_position(sfen: &str) -> Result<(Board, u32), String> {
    // The ply is often meaningless, so a strange one does not hide the position.
    let without_ply = || sfen.split_whitespace().take(3).collect::<Vec<_>>().join(" ");
    Board::from_sfen(sfen).or_else(|_| Board::from_sfen(&without_ply())).map_err(|error| error.to_string())
}

/// Calls `visit` with the items of one line, and returns whether it opened a position.
fn read_line(line: Decoded, visit: &mut dyn FnMut(Item)) -> bool {
    let (content, comment) = split(&line.text);
    let sfen = sfen_of(content);
    match sfen {
        Some(sfen) => visit(Item::Position { read: parse_position(sfen), raw: sfen.as_bytes() }),
        None if content.is_empty() => {}
        None if is_damaged_position(content) => {
            let read = Err(format!("{} does not start with sfen", quote(content)));
            visit(Item::Position { read, raw: content.as_bytes() });
        }
        None => read_move(content, visit),
    }
    if let Some(comment) =
        comment.filter(|text| !HEADER_PREFIXES.iter().any(|start| text.trim_start().starts_with(start)))
    {
        visit(Item::Comment(comment));
        if line.is_damaged {
            visit(Item::Junk(format!("the comment is not valid {}", line.encoding.name())));
        }
    }
    sfen.is_some()
}

/// Of the lines that are not UTF-8, taken together, since a comment of a word or two does not tell its own.
fn encoding_of_comments(source: &Source) -> io::Result<&'static Encoding> {
    let mut sample = Vec::new();
    lines::for_each(source.from(0), |line| {
        if str::from_utf8(line.bytes).is_err() {
            sample.extend(line.bytes.iter().chain(b" "));
        }
        sample.len() < 1 << 12
    })?;
    Ok(decode(&sample).encoding)
}

pub(super) fn for_each(source: &Source, visit: &mut dyn FnMut(Location, Item)) -> io::Result<()> {
    let (mut has_position, mut has_junk, encoding) = (false, false, encoding_of_comments(source)?);
    lines::for_each(source.from(0), |line| {
        // Books are joined end to end, so some of the lines may be UTF-8.
        let (text, encoding, is_damaged) =
            if is_japanese_utf8(line.bytes) { UTF_8 } else { encoding }.decode(line.bytes);
        has_position |= read_line(Decoded { text, encoding, is_damaged }, &mut |item| {
            has_junk |= matches!(item, Item::Junk(_) | Item::Position { read: Err(_), .. });
            visit(Location::Line(line.number), item);
        });
        true
    })?;
    if has_junk && !has_position { Err(not_a_book("no line starts with sfen")) } else { Ok(()) }
}

/// Calls `visit` with the position whose line is at `offset`, and its moves.
pub(super) fn read_at(source: &Source, offset: u64, visit: &mut dyn FnMut(Item)) -> io::Result<()> {
    lines::for_each(source.from(offset), |line| {
        let opens = |content| sfen_of(content).is_some() || is_damaged_position(content);
        let decoded = decode(line.bytes);
        let is_next = line.number > 1 && opens(split(&decoded.text).0);
        if !is_next {
            read_line(decoded, visit);
        }
        !is_next
    })
}

/// Calls `add` with the [`hash`] and offset of each position. A normal SFEN is hashed as text, and only others are
/// parsed.
pub(super) fn index(source: &Source, add: &mut dyn FnMut(u64, u64)) -> io::Result<()> {
    let mut has_position = false;
    lines::for_each(source.from(0), |line| {
        let found = match line.bytes {
            [] | [b'1'..=b'9' | b'A'..=b'Z' | b'#', ..] => None,
            bytes => bytes.strip_prefix(b"sfen ").and_then(hash_sfen_text).or_else(|| {
                let (board, _) = parse_position(sfen_of(split(&decode(bytes).text).0)?).ok()?;
                Some(hash(&board))
            }),
        };
        has_position |= found.inspect(|&hash| add(hash, line.offset)).is_some();
        true
    })?;
    // With no position, parse it all to tell an empty book from another kind of file.
    if has_position { Ok(()) } else { for_each(source, &mut |_, _| {}) }
}

pub(super) fn hash(board: &Board) -> u64 {
    hash_sfen_text(key(board).as_bytes()).expect("a key is spelled plainly")
}

/// Hashes an SFEN's text, ignoring the ply and the order of the hands. `None` if it is unusual in any other way.
fn hash_sfen_text(sfen: &[u8]) -> Option<u64> {
    let (board, rest) = sfen.split_at(memchr::memchr(b' ', sfen)?);
    let [b' ', side @ (b'b' | b'w'), b' ', rest @ ..] = rest else { return None };
    // No early exit, so that the compiler vectorises the loop.
    let is_odd =
        |(a, b): (&u8, &u8)| (a.is_ascii_digit() & b.is_ascii_digit()) | !a.is_ascii_graphic() | !b.is_ascii_graphic();
    if board.iter().zip(board.get(1..)?).fold(false, |odd, pair| odd | is_odd(pair)) {
        return None;
    }
    let hands = rest.split(|&byte| byte == b' ').next().filter(|hands| !hands.is_empty())?;
    let (mut sum, mut count) = (u64::from(*side), 0_u64);
    for &byte in hands {
        match byte {
            b'0'..=b'9' => count = (10 * count + u64::from(byte - b'0')).min(99),
            b'A'..=b'Z' | b'a'..=b'z' => sum += std::mem::take(&mut count).max(1) * u64::from(byte).pow(4),
            b'-' => {}
            _ => return None,
        }
    }
    Some(super::hash::mix(sum, board))
}

pub(super) fn write(header_comments: &[String], entries: Stream, out: &mut dyn Write) -> io::Result<usize> {
    writeln!(out, "{HEADER}")?;
    header_comments.iter().try_for_each(|comment| writeln!(out, "#{comment}"))?;
    let mut positions = 0;
    for keyed in entries {
        let (key, entry) = keyed?;
        positions += 1;
        let comments = |out: &mut dyn Write, subject: Option<Move>| {
            entry.comments.iter().filter(|(on, _)| *on == subject).try_for_each(|(_, text)| writeln!(out, "#{text}"))
        };
        writeln!(out, "sfen {} {}", String::from_utf8_lossy(&key), entry.ply)?;
        comments(out, None)?;
        for &BookMove { mv, ponder, value, depth, count } in &entry.moves {
            match ponder {
                Some(ponder) => writeln!(out, "{mv} {ponder} {value} {depth} {count}")?,
                None => writeln!(out, "{mv} none {value} {depth} {count}")?,
            }
            comments(out, Some(mv))?;
        }
    }
    Ok(positions)
}
