//! ShogiGUI's `.sbk`, a graph of positions in Protocol Buffers. It is read by turning it into DB2016 text.

use std::collections::VecDeque;
use std::io::{self, Read, Write};

use prost::Message;
use prost::encoding::decode_varint;

use super::source::Source;
use crate::board::{Board, Position};
use crate::types::{Move, PieceKind, Square};

#[derive(Message)]
struct SBook {
    #[prost(string, tag = 1)]
    author: String,
    #[prost(string, tag = 2)]
    description: String,
    #[prost(message, repeated, tag = 3)]
    states: Vec<State>,
}

#[derive(Message)]
struct State {
    /// Only one that no move leads to needs it.
    #[prost(string, tag = 7)]
    sfen: String,
    #[prost(string, tag = 8)]
    comment: String,
    #[prost(message, repeated, tag = 9)]
    moves: Vec<StateMove>,
}

#[derive(Message)]
struct StateMove {
    #[prost(int32, tag = 1)]
    bits: i32,
    #[prost(int32, tag = 2)]
    evaluation: i32,
    #[prost(int32, tag = 3)]
    weight: i32,
    /// Its place among the states, or -1.
    #[prost(int32, tag = 4)]
    next: i32,
}

impl StateMove {
    fn to_move(&self) -> Option<Move> {
        use PieceKind::*;
        let nibble = |index: u32| (self.bits >> (4 * index) & 15) as u8;
        let to = Square::new(nibble(3), nibble(2))?;
        match Square::new(nibble(1), nibble(0)) {
            Some(from) => Move::new(from, to, self.bits >> 19 & 1 == 1),
            None => Move::drop(
                *[Pawn, Lance, Knight, Silver, Gold, Bishop, Rook].get(usize::from(nibble(6)).checked_sub(1)?)?,
                to,
            ),
        }
    }
}

/// It has no signature. After any author and description, the tag of a state is control-Z, which text has only at its end.
pub(super) fn is_one(source: &Source) -> bool {
    let (mut offset, mut bytes) = (0, Vec::new());
    for _ in 0..3 {
        bytes.clear();
        let _ = source.from(offset).take(12).read_to_end(&mut bytes);
        let Some((&tag, mut rest)) = bytes.split_first() else { return false };
        match (tag, decode_varint(&mut rest)) {
            (0x0a | 0x12, Ok(length)) if length < source.len() => offset += (bytes.len() - rest.len()) as u64 + length,
            (0x1a, Ok(length)) => return length < source.len(),
            _ => return false,
        }
    }
    false
}

/// A move that is marked as bad becomes a comment, so that it is not played. The format gives moves no values.
pub(super) fn to_text(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let book = SBook::decode(bytes).map_err(|error| io::Error::other(format!("it is a damaged .sbk book: {error}")))?;
    let mut text = Vec::new();
    let comment = |text: &mut Vec<u8>, lines: &str| {
        lines.split(['\r', '\n']).filter(|line| !line.is_empty()).try_for_each(|line| writeln!(text, "#{line}"))
    };
    [&book.author, &book.description].into_iter().try_for_each(|lines| comment(&mut text, lines))?;
    let mut is_met = vec![false; book.states.len()];
    for (root, state) in book.states.iter().enumerate() {
        let start = Position::startpos();
        let known =
            if root == 0 && state.sfen.is_empty() { Ok((*start.board(), 1)) } else { Board::from_sfen(&state.sfen) };
        let mut queue = VecDeque::from_iter(known.map(|(board, ply)| (root, board, ply)));
        while let Some((index, board, ply)) = queue.pop_front() {
            if is_met.get_mut(index).is_none_or(|is_met| std::mem::replace(is_met, true)) {
                continue;
            }
            let State { comment: lines, moves, .. } = &book.states[index];
            if !(moves.is_empty() && lines.is_empty()) {
                writeln!(text, "sfen {}", board.to_sfen(ply))?;
                comment(&mut text, lines)?;
            }
            for found in moves {
                let Some(mv) = found.to_move() else {
                    writeln!(text, "{:#x}", found.bits)?;
                    continue;
                };
                match found.evaluation {
                    3 => writeln!(text, "#{mv} 疑問手"),
                    4 => writeln!(text, "#{mv} 悪手"),
                    _ => writeln!(text, "{mv} none 0 0 {}", found.weight.max(0)),
                }?;
                let next = usize::try_from(found.next).ok().filter(|_| board.is_legal(mv));
                queue.extend(next.map(|next| (next, board.after(mv), ply.saturating_add(1))));
            }
        }
    }
    // Each becomes junk, so that it is reported.
    for (index, _) in book.states.iter().enumerate().filter(|&(index, state)| !is_met[index] && !state.moves.is_empty())
    {
        writeln!(text, "sfen state {index}, which has no position")?;
    }
    Ok(text)
}
