//! YaneuraOu's 256-bit positions and 16-bit moves.

use crate::board::{Board, Setup};
use crate::types::PieceKind::{self, *};
use crate::types::{Color, Move, Origin, Piece, Square};

pub(super) type Packed = [u8; 32];

const BITS: usize = 256;
/// The side to move, and the two kings' squares.
const HEAD_BITS: usize = 15;
const DROP: u16 = 1 << 14;
const PROMOTION: u16 = 1 << 15;

/// Each kind's code on the board, first bit lowest, and its length. A bit for promotion follows it, except for a
/// gold, and then one for the colour. Off the board the first bit is left out. Hands are written in this order.
const CODES: [(PieceKind, u64, usize); 7] = [
    (Pawn, 0b01, 2),
    (Lance, 0b0011, 4),
    (Knight, 0b1011, 4),
    (Silver, 0b0111, 4),
    (Gold, 0b01111, 5),
    (Bishop, 0b011111, 6),
    (Rook, 0b111111, 6),
];

/// By the next eight bits: the piece on the board that they start with, and the length of its code.
static PIECES: [(Option<Piece>, u8); 256] = {
    let mut table = [(None, 1); 256];
    let mut at = 0;
    while at < 256 * CODES.len() {
        let (bits, (kind, code, length)) = (at % 256, CODES[at / 256]);
        if bits as u64 & ((1 << length) - 1) == code {
            let color_at = length + kind.promoted().is_some() as usize;
            let piece = Piece::new(Color::ALL[bits >> color_at & 1], kind).promoted_if(bits >> length & 1 == 1);
            table[bits] = (Some(piece), color_at as u8 + 1);
        }
        at += 1;
    }
    table
};

const STRIDE: usize = 12;

/// By the next [`STRIDE`] bits: the length of the whole codes among them, and how many squares those are.
static STRIDES: [(u8, u8); 1 << STRIDE] = {
    let mut table = [(0, 0); 1 << STRIDE];
    let mut bits = 0;
    while bits < table.len() {
        let (length, count) = table[bits];
        let longer = length + PIECES[bits >> length & 255].1;
        if longer as usize <= STRIDE { table[bits] = (longer, count + 1) } else { bits += 1 }
    }
    table
};

/// A piece's code on the board, and its length.
fn code(kind: PieceKind, is_promoted: bool, color: Color) -> (u64, usize) {
    let &(_, code, length) = CODES.iter().find(|(known, ..)| *known == kind).expect("kings have no code");
    let color_at = length + usize::from(kind != Gold);
    (code | u64::from(is_promoted) << length | (color as u64) << color_at, color_at + 1)
}

/// `None` unless there are two kings, and no more pieces than a set has.
pub(super) fn pack(board: &Board) -> Option<Packed> {
    let (mut packed, mut at) = ([0; 32], 0);
    let mut put = |(bits, length): (u64, usize)| {
        for bit in (0..length).filter(|bit| bits >> bit & 1 == 1) {
            packed[(at + bit) / 8 % 32] |= 1 << ((at + bit) % 8);
        }
        at += length;
    };
    put((board.side_to_move() as u64, 1));
    for color in Color::ALL {
        put((board.king(color)?.index() as u64, 7));
    }
    for piece in Square::all().map(|square| board.piece_at(square)) {
        match piece.map(|piece| (piece.kind(), piece.color())) {
            None => put((0, 1)),
            Some((King, _)) => {}
            Some((kind, color)) => put(code(kind.unpromoted(), kind.is_promoted(), color)),
        }
    }
    let mut put_aside = |(bits, length): (u64, usize), count| (0..count).for_each(|_| put((bits >> 1, length - 1)));
    for color in Color::ALL {
        CODES.iter().for_each(|&(kind, ..)| put_aside(code(kind, false, color), board.hand(color).count(kind).into()));
    }
    // A piece that is out of play is written as a promoted one in Black's hand, or for a gold, White's silver.
    let setup = board.to_setup();
    for (kind, ..) in CODES {
        let boxed = if kind == Gold { code(Silver, true, Color::White) } else { code(kind, true, Color::Black) };
        put_aside(boxed, usize::from(kind.in_set()).checked_sub(setup.count(kind))?);
    }
    Some(packed)
}

/// A position's bits, with zeros past the end.
struct Bits([u8; 48]);

impl Bits {
    fn new(packed: &Packed) -> Self {
        let mut padded = [0; 48];
        padded[..32].copy_from_slice(packed);
        Self(padded)
    }

    /// At least 57 bits.
    fn from(&self, at: usize) -> u64 {
        let at = at.min(BITS);
        u64::from_le_bytes(*self.0[at / 8..].first_chunk().expect("there is padding")) >> (at % 8)
    }
}

pub(super) fn unpack(packed: &Packed) -> Result<Board, String> {
    let (bits, mut setup, mut at) = (Bits::new(packed), Setup::EMPTY, HEAD_BITS);
    setup.side_to_move = Color::ALL[bits.from(0) as usize & 1];
    for (color, at) in [(Color::Black, 1), (Color::White, 8)] {
        let square = Square::from_index(bits.from(at) as usize & 127).filter(|&at| setup.squares[at].is_none());
        setup.squares[square.ok_or_else(|| format!("{color} has no king"))?] = Some(Piece::new(color, King));
    }
    for square in setup.squares.iter_mut().filter(|square| square.is_none()) {
        let (piece, length) = PIECES[bits.from(at) as usize & 255];
        (*square, at) = (piece, at + usize::from(length));
    }
    while at < BITS {
        let (piece, length) = PIECES[(bits.from(at) << 1 | 1) as usize & 255];
        if let Some(piece) = piece.filter(|piece| !piece.kind().is_promoted()) {
            setup.hands[piece.color()][piece.kind()] += 1;
        }
        at += usize::from(length) - 1;
    }
    if at > BITS { Err("its pieces do not fit in 256 bits".into()) } else { setup.build().map_err(|e| e.to_string()) }
}

/// The first bytes, which hold most of the board and nothing of the hands: a writer may put those in another order.
pub(super) fn board_bytes(packed: &Packed) -> &[u8] {
    let (bits, mut at, mut squares) = (Bits::new(packed), HEAD_BITS, Square::COUNT - 2);
    // A square takes at least one bit, so a stride never sees past the board.
    while squares >= STRIDE {
        let (length, count) = STRIDES[bits.from(at) as usize % STRIDES.len()];
        (at, squares) = (at + usize::from(length), squares - usize::from(count));
    }
    &packed[..(at + squares).min(BITS) / 8]
}

pub(super) fn pack_move(mv: Move) -> u16 {
    let origin = match mv.origin() {
        Origin::Board(from) => (from.index() as u16) << 7 | (PROMOTION * u16::from(mv.is_promotion())),
        Origin::Hand(kind) => (kind.index() as u16 + 1) << 7 | DROP,
    };
    origin | mv.to().index() as u16
}

pub(super) fn unpack_move(bits: u16) -> Option<Move> {
    let (origin, to) = (usize::from(bits >> 7 & 127), Square::from_index(usize::from(bits & 127))?);
    match bits & (DROP | PROMOTION) {
        DROP => Move::drop(*PieceKind::ALL[..7].get(origin.checked_sub(1)?)?, to),
        0 | PROMOTION => Move::new(Square::from_index(origin)?, to, bits & PROMOTION != 0),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Position;

    #[test]
    fn the_published_examples_are_matched() {
        let hex: String = pack(Position::startpos().board()).unwrap().iter().map(|b| format!("{b:02x}")).collect();
        assert_eq!(hex, "58a451220ceb67227e9653221caf447824c22b119e53221ceb6f223e9651220c");
        for (text, bits) in [("7g7f", 0x1e3b), ("8h2b+", 0xa30a), ("P*5e", 0x40a8)] {
            assert_eq!((pack_move(text.parse().unwrap()), unpack_move(bits)), (bits, text.parse().ok()));
        }
    }

    #[test]
    fn the_board_bytes_do_not_depend_on_the_hands() {
        let bytes = |sfen| board_bytes(&pack(&Board::from_sfen(sfen).unwrap().0).unwrap()).to_vec();
        assert_eq!(bytes("4k4/9/9/9/9/9/9/9/p3K4 b R"), bytes("4k4/9/9/9/9/9/9/9/p3K4 b 2Pr"));
        assert_ne!(bytes("4k4/9/9/9/9/9/9/9/2p1K4 b R"), bytes("4k4/9/9/9/9/9/9/9/2P1K4 b R"));
    }
}
