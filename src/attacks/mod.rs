//! Attack tables, which `build.rs` writes. `build/magics.rs` explains the sliders' magic bitboards.

use std::hint::select_unpredictable;

use crate::types::{Bitboard, Color, Piece, PieceKind, Square};

include!(concat!(env!("OUT_DIR"), "/tables.rs"));

struct Magic {
    squares: Bitboard,
    mask: u64,
    magic: u64,
}

impl Magic {
    #[inline(always)]
    fn attacks(&self, square: Square, occupied: Bitboard) -> Bitboard {
        let index = ((occupied.bits() >> 9) as u64 & self.mask).wrapping_mul(self.magic) >> 57;
        FILE_FILLS[square.file_index()][index as usize] & self.squares
    }
}

/// A file's squares are next to each other, so a shift takes the place of the magic.
struct File {
    squares: Bitboard,
    fills: &'static [Bitboard; 128],
    /// The first square that can block. All seven are in its word.
    shift: u32,
}

/// A rook reads the first cache line and a bishop the second.
#[repr(C, align(64))]
struct Lines {
    file: File,
    rank: Magic,
    diagonals: [Magic; 2],
}

/// One square's step attacks, by [`step_slot`]. All of one colour's share a cache line.
#[repr(align(64))]
struct Steps([Bitboard; 10]);

/// Black's pawn, knight, silver and gold; White's; the king; and nothing, for the pieces that only slide.
#[inline(always)]
const fn step_slot(color: Color, kind: PieceKind) -> usize {
    match kind {
        PieceKind::Pawn => 4 * color.index(),
        PieceKind::Knight => 4 * color.index() + 1,
        PieceKind::Silver => 4 * color.index() + 2,
        PieceKind::King | PieceKind::Horse | PieceKind::Dragon => 8,
        PieceKind::Lance | PieceKind::Bishop | PieceKind::Rook => 9,
        _ => 4 * color.index() + 3,
    }
}

/// As Black sees the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
    Right,
    Left,
    UpRight,
    DownLeft,
    DownRight,
    UpLeft,
    Unaligned,
}

/// Pseudo-attacks: where sliders would attack a square from, on an empty board.
#[repr(align(64))]
pub struct Snipers {
    /// By the lance's colour.
    pub lances: [Bitboard; 2],
    pub bishops: Bitboard,
    pub rooks: Bitboard,
}

/// Where pieces would attack the king ring from, on an empty board.
#[repr(align(64))]
pub struct KingRingAttackers {
    pub steppers: Bitboard,
    pub lances: Bitboard,
    pub bishops: Bitboard,
    pub rooks: Bitboard,
}

/// The squares that a piece reaches without sliding. For a horse or a dragon, that is all its neighbours.
#[inline(always)]
pub fn steps(piece: Piece, square: Square) -> Bitboard {
    const SLOTS: [u8; Piece::COUNT] = {
        let mut slots = [0; Piece::COUNT];
        let mut index = 0;
        while index < Piece::COUNT {
            slots[index] = step_slot(Color::ALL[index % 2], PieceKind::ALL[index / 2]) as u8;
            index += 1;
        }
        slots
    };
    STEPS[square].0[usize::from(SLOTS[piece]).min(9)]
}

/// As [`steps`], for callers whose `kind` is a constant.
#[inline(always)]
pub fn steps_of_kind(color: Color, kind: PieceKind, square: Square) -> Bitboard {
    STEPS[square].0[step_slot(color, kind)]
}

#[inline(always)]
pub fn king(square: Square) -> Bitboard {
    steps_of_kind(Color::Black, PieceKind::King, square)
}

#[inline(always)]
pub fn file(square: Square, occupied: Bitboard) -> Bitboard {
    let (line, bits) = (&LINES[square].file, occupied.bits());
    let word = select_unpredictable(line.shift < 64, bits as u64, (bits >> 64) as u64);
    line.fills[word.wrapping_shr(line.shift) as usize % 128] & line.squares
}

#[inline(always)]
pub fn rank(square: Square, occupied: Bitboard) -> Bitboard {
    LINES[square].rank.attacks(square, occupied)
}

#[inline(always)]
pub fn lance(color: Color, square: Square, occupied: Bitboard) -> Bitboard {
    file(square, occupied) & SNIPERS[square].lances[!color]
}

#[inline(always)]
pub fn bishop(square: Square, occupied: Bitboard) -> Bitboard {
    let [first, second] = &LINES[square].diagonals;
    first.attacks(square, occupied) | second.attacks(square, occupied)
}

#[inline(always)]
pub fn rook(square: Square, occupied: Bitboard) -> Bitboard {
    file(square, occupied) | rank(square, occupied)
}

/// The squares that any piece attacks.
#[inline(always)]
pub fn of(piece: Piece, square: Square, occupied: Bitboard) -> Bitboard {
    use PieceKind::*;
    // One test for all the steppers is predicted better than a jump for each kind.
    match piece.kind() {
        kind @ (Lance | Bishop | Rook | Horse | Dragon) => of_kind(piece.color(), kind, square, occupied),
        _ => steps(piece, square),
    }
}

/// As [`of`], for callers whose `kind` is a constant.
#[inline(always)]
pub fn of_kind(color: Color, kind: PieceKind, square: Square, occupied: Bitboard) -> Bitboard {
    match kind {
        PieceKind::Lance => lance(color, square, occupied),
        PieceKind::Bishop => bishop(square, occupied),
        PieceKind::Rook => rook(square, occupied),
        PieceKind::Horse => bishop(square, occupied) | king(square),
        PieceKind::Dragon => rook(square, occupied) | king(square),
        _ => steps_of_kind(color, kind, square),
    }
}

/// Whether `piece` on `from` attacks `to`. It needs no slider look-up and no branch on the kind.
#[inline(always)]
pub fn reaches(piece: Piece, from: Square, to: Square, occupied: Bitboard) -> bool {
    /// A bit for each `Direction`, by piece.
    const SLIDES: [u16; Piece::COUNT] = {
        let mut slides = [0; Piece::COUNT];
        let mut index = 0;
        while index < Piece::COUNT {
            slides[index] = match PieceKind::ALL[index / 2] {
                PieceKind::Lance => 1 << (index % 2),
                PieceKind::Bishop | PieceKind::Horse => 0xF0,
                PieceKind::Rook | PieceKind::Dragon => 0x0F,
                _ => 0,
            };
            index += 1;
        }
        slides
    };
    steps(piece, from).contains(to)
        || (SLIDES[piece] >> direction(from, to) as u16 & 1 == 1 && (between(from, to) & occupied).is_empty())
}

#[inline(always)]
pub fn direction(from: Square, to: Square) -> Direction {
    DIRECTIONS[from][to]
}

/// The squares from `from`, exclusive, through `toward` to the edge. Empty if the two share no line.
#[inline(always)]
pub fn ray(from: Square, toward: Square) -> Bitboard {
    RAYS[from][direction(from, toward) as usize]
}

/// The squares strictly between two. Empty if they share no line.
#[inline(always)]
pub fn between(a: Square, b: Square) -> Bitboard {
    ray(a, b) & ray(b, a)
}

#[inline(always)]
pub fn snipers(square: Square) -> &'static Snipers {
    &SNIPERS[square]
}

#[inline(always)]
pub fn king_ring_attackers(attacker: Color, king: Square) -> &'static KingRingAttackers {
    &KING_RING_ATTACKERS[attacker][king]
}
