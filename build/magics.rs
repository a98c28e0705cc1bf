//! Kindergarten-style magic bitboards: one magic for each rank and diagonal through each square.
//!
//! Only the seven inner squares of a line can block it. A multiply gathers them, in order, into the top seven bits
//! of a word. Because the order is kept, all lines share two small tables whose entries are whole files or whole
//! ranks; the look-up masks the entry with the line. A file's squares are together already, and need only a shift.

use crate::geometry::{DIRECTIONS, Step, set_of, slide, squares_in};

const INDEX_SHIFT: usize = 57;

pub struct Magic {
    /// The line, without the slider's own square.
    pub squares: u128,
    /// The squares that can block, as bits of the word that is multiplied.
    pub mask: u64,
    pub magic: u64,
}

pub struct Sliders {
    /// For each square: its rank and two diagonals.
    pub lines: Vec<[Magic; 3]>,
    /// By the slider's file and the index: the files that it reaches.
    pub file_fills: Vec<Vec<u128>>,
    /// By the slider's rank and the index: the ranks that it reaches.
    pub rank_fills: Vec<Vec<u128>>,
}

impl Sliders {
    pub fn derive() -> Self {
        Self {
            lines: (0..81).map(|square| std::array::from_fn(|line| derive_line(square, line + 1))).collect(),
            file_fills: attack_table(|square| square / 9),
            rank_fills: attack_table(|square| square % 9),
        }
    }

    /// Looks up every occupancy of every line, with the rest of the board both empty and full.
    pub fn verify(&self) {
        for square in 0..81 {
            for axis in 0..4 {
                let line = slide(square, rays(axis), 0);
                let squares: Vec<usize> = squares_in(line).collect();
                for pattern in 0..1_u32 << squares.len() {
                    let blockers = set_of((0..squares.len()).filter(|i| pattern >> i & 1 == 1).map(|i| squares[i]));
                    let walked = slide(square, rays(axis), blockers);
                    for occupied in [blockers, blockers | set_of(0..81) & !line] {
                        assert_eq!(self.look_up(square, axis, occupied), walked, "square {square}, axis {axis}");
                    }
                }
            }
        }
    }

    fn look_up(&self, square: usize, axis: usize, occupied: u128) -> u128 {
        if axis == 0 {
            let index = (occupied >> file_shift(square)) as usize % 128;
            return self.rank_fills[square % 9][index] & slide(square, rays(0), 0);
        }
        let line = &self.lines[square][axis - 1];
        let index = ((occupied >> 9) as u64 & line.mask).wrapping_mul(line.magic) >> INDEX_SHIFT;
        self.file_fills[square / 9][index as usize] & line.squares
    }
}

/// Axis 0 is the file.
pub fn rays(axis: usize) -> &'static [Step] {
    &DIRECTIONS[2 * axis..2 * axis + 2]
}

/// The first square of its file that can block.
pub fn file_shift(square: usize) -> usize {
    square / 9 * 9 + 1
}

fn derive_line(square: usize, axis: usize) -> Magic {
    let squares = slide(square, rays(axis), 0);
    let (mut mask, mut magic) = (0, 0);
    // The inner files fit one word.
    for blocker in squares_in(squares).filter(|blocker| (1..8).contains(&(blocker / 9))) {
        mask |= 1 << (blocker - 9);
        magic |= 1 << (INDEX_SHIFT + blocker / 9 - 1 - (blocker - 9));
    }
    Magic { squares, mask, magic }
}

/// `place` gives a square's position along the line.
fn attack_table(place: fn(usize) -> usize) -> Vec<Vec<u128>> {
    let entry = |from: usize, index: usize| {
        let is_open = |to: usize| (from.min(to) + 1..from.max(to)).all(|inner| index >> (inner - 1) & 1 == 0);
        set_of((0..81).filter(|&square| is_open(place(square))))
    };
    (0..9).map(|from| (0..128).map(|index| entry(from, index)).collect()).collect()
}
