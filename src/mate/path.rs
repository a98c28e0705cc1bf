//! The positions from the root to the current one, for finding repetitions.

use super::node::{Identity, Key};
use crate::types::Random;

const LISTS: usize = 1 << 12;
const END: u16 = u16::MAX;

struct Visit {
    id: Identity,
    /// A hash of the whole path as far as here.
    trail: u64,
    /// The last ply before this one in the same list.
    earlier: u16,
}

pub struct Path {
    visits: Vec<Visit>,
    /// The last ply among the boards whose keys end alike.
    latest: Box<[u16; LISTS]>,
}

impl Path {
    pub fn new() -> Self {
        Self { visits: Vec::new(), latest: Box::new([END; LISTS]) }
    }

    #[inline(always)]
    pub fn len(&self) -> u16 {
        self.visits.len() as u16
    }

    #[inline(always)]
    pub fn push(&mut self, id: Identity) {
        let before = self.visits.last().map_or(0, |visit| visit.trail);
        let trail = Random::new(before ^ id.key as u64 ^ u64::from(id.hand.bits())).next_u64();
        let earlier = std::mem::replace(&mut self.latest[id.key as usize % LISTS], self.visits.len() as u16);
        self.visits.push(Visit { id, trail, earlier });
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        if let Some(visit) = self.visits.pop() {
            self.latest[visit.id.key as usize % LISTS] = visit.earlier;
        }
    }

    /// A ply with the same board, where the attacker held no less. Coming back to it is no way to mate.
    #[inline(always)]
    pub fn repeated_by(&self, id: Identity) -> Option<u16> {
        let mut ply = self.latest[id.key as usize % LISTS];
        while let Some(visit) = self.visits.get(usize::from(ply)) {
            if visit.id.key == id.key && visit.id.hand.covers(id.hand) {
                return Some(ply);
            }
            ply = visit.earlier;
        }
        None
    }

    /// What the table calls `id` when it lies below the path as far as `ply`.
    #[inline(always)]
    pub fn below(&self, ply: u16, id: Identity) -> Option<Identity> {
        let trail = self.visits.get(usize::from(ply))?.trail;
        Some(Identity { key: id.key ^ Key::from(trail), hand: id.hand })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::{Hand, PieceKind};

    #[test]
    fn a_board_repeats_only_with_no_more_in_hand() {
        let id = |key, pawns| Identity { key, hand: Hand::EMPTY.with(PieceKind::Pawn, pawns) };
        let mut path = Path::new();
        [id(7, 2), id(7 + LISTS as Key, 9), id(7, 3)].into_iter().for_each(|id| path.push(id));
        assert_eq!([2, 3, 4].map(|pawns| path.repeated_by(id(7, pawns))), [Some(2), Some(2), None]);
        path.pop();
        assert_eq!([2, 3].map(|pawns| path.repeated_by(id(7, pawns))), [Some(0), None]);
    }
}
