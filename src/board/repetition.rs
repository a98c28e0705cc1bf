//! Repetition detection for the search, at any distance: sennichite, perpetual check, and superior and inferior hands.

use std::cmp::Ordering;

use super::{Board, Position};
use crate::types::{Color, Hand};

/// What a return to an earlier board means for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    Draw,
    /// The fourth occurrence, with the opponent checking throughout.
    Win,
    /// The fourth occurrence, with the side to move checking throughout.
    Loss,
    /// The opponent has wasted the cycle: it gave up pieces in hand, or checked throughout and must vary.
    Superior,
    /// The side to move has wasted the cycle.
    Inferior,
}

#[derive(Clone, Copy)]
struct HistoryEntry {
    board_key: u64,
    /// The same board has the same pieces off it, so one hand tells both.
    black_hand: Hand,
    in_check: bool,
    after_pass: bool,
    /// Whether no earlier entry has its bit of the filter.
    is_new: bool,
}

const FILTER_WORDS: usize = 128;
/// How much of a game is remembered, which keeps a search's start quick after an absurdly long one.
const LONGEST_GAME: usize = 4096;

/// The boards from the start of the game to the current node.
pub struct KeyHistory {
    entries: Vec<HistoryEntry>,
    /// A Bloom filter of the board keys, small enough to stay in the cache. Most nodes are new to it, and need no scan.
    filter: [u64; FILTER_WORDS],
}

impl KeyHistory {
    pub fn new() -> Self {
        Self { entries: Vec::new(), filter: [0; _] }
    }

    /// Starts again from a game, with room for `depth` more plies.
    pub fn reset(&mut self, position: &Position, depth: usize) {
        let boards = position.boards();
        self.entries.clear();
        self.filter.fill(0);
        boards[boards.len().saturating_sub(LONGEST_GAME)..].iter().for_each(|board| self.push(board, false));
        self.entries.reserve(depth);
    }

    /// No repetition is seen across a null move.
    #[inline(always)]
    pub fn push(&mut self, board: &Board, after_pass: bool) {
        let (board_key, black_hand) = (board.board_key(), board.hand(Color::Black));
        let (word, bit) = self.filter_bit(board_key);
        let is_new = *word & bit == 0;
        *word |= bit;
        self.entries.push(HistoryEntry { board_key, black_hand, in_check: board.in_check(), after_pass, is_new });
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        if let Some(entry) = self.entries.pop() {
            let (word, bit) = self.filter_bit(entry.board_key);
            *word ^= bit * u64::from(entry.is_new);
        }
    }

    #[inline(always)]
    fn filter_bit(&mut self, board_key: u64) -> (&mut u64, u64) {
        (&mut self.filter[board_key as usize / 64 % FILTER_WORDS], 1 << (board_key % 64))
    }

    /// The repetition state of `board`, the last one pushed, `ply` plies below the root.
    ///
    /// One repeat inside the search counts, since whoever chose it could choose it again. Moves before the root
    /// were not this search's choice, so there it takes two repeats for a draw, and all three for a perpetual check.
    #[inline(always)]
    pub fn repetition(&self, board: &Board, ply: usize) -> Option<Repetition> {
        if self.entries.last()?.is_new { None } else { self.scan(board, ply) }
    }

    #[inline(never)]
    fn scan(&self, board: &Board, ply: usize) -> Option<Repetition> {
        let (now, earlier) = self.entries.split_last()?;
        // Whether each side was in check on all its turns since this entry: the side to move, then the other.
        let mut always_checked = [now.in_check, true];
        let mut verdict = None;
        let mut repeats = 0;
        let mut later = now;
        for (distance, entry) in (1..).zip(earlier.iter().rev()) {
            if later.after_pass {
                break;
            }
            later = entry;
            if entry.board_key == now.board_key {
                match compare_hands(now.black_hand, entry.black_hand, board.side_to_move()) {
                    Some(Ordering::Equal) => {
                        repeats += 1;
                        match (repeats, always_checked) {
                            (3, [false, false]) => return Some(Repetition::Draw),
                            (3, [true, _]) => return Some(Repetition::Win),
                            (3, [false, true]) => return Some(Repetition::Loss),
                            (2, [false, false]) => verdict = verdict.or(Some(Repetition::Draw)),
                            _ if distance > ply => {}
                            (_, [false, false]) => verdict = verdict.or(Some(Repetition::Draw)),
                            (_, [true, _]) => verdict = verdict.or(Some(Repetition::Superior)),
                            (_, [false, true]) => verdict = verdict.or(Some(Repetition::Inferior)),
                        }
                    }
                    Some(Ordering::Greater) if distance <= ply => verdict = verdict.or(Some(Repetition::Superior)),
                    Some(Ordering::Less) if distance <= ply => verdict = verdict.or(Some(Repetition::Inferior)),
                    _ => {}
                }
            }
            always_checked[distance % 2] &= entry.in_check;
        }
        verdict
    }
}

impl Default for KeyHistory {
    fn default() -> Self {
        Self::new()
    }
}

/// How `color`'s hand now compares with then, given Black's hand at both times.
fn compare_hands(now: Hand, then: Hand, color: Color) -> Option<Ordering> {
    let for_black = match (now.dominates(then), then.dominates(now)) {
        (true, true) => Ordering::Equal,
        (true, false) => Ordering::Greater,
        (false, true) => Ordering::Less,
        (false, false) => return None,
    };
    Some(if color == Color::Black { for_black } else { for_black.reverse() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn popping_a_repeat_leaves_its_first_board_in_the_filter() {
        let (mut history, mut boards) = (KeyHistory::new(), vec![*Position::startpos().board()]);
        for mv in ["5i5h", "5a5b", "5h5i", "5b5a"] {
            boards.push(boards[boards.len() - 1].after(mv.parse().unwrap()));
        }
        boards[..4].iter().for_each(|board| history.push(board, false));
        for _ in 0..2 {
            history.push(&boards[4], false);
            assert_eq!(history.repetition(&boards[4], 4), Some(Repetition::Draw));
            history.pop();
        }
        (0..4).for_each(|_| history.pop());
        assert_eq!(history.filter, [0; FILTER_WORDS]);
    }
}
