//! A position in 256 bits: YaneuraOu's PackedSfen and Apery's HuffmanCodedPos, which differ only in their codes.

use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use idaten::PieceKind::{self, *};
use idaten::unstable::board::{Board, Setup};
use idaten::{Color, Piece, Square};

use super::Dialect;

pub type Packed = [u8; 32];

/// The kinds in the order that hands are written, and how many a set has.
pub const SET: [(PieceKind, usize); 7] =
    [(Pawn, 18), (Lance, 4), (Knight, 4), (Silver, 4), (Gold, 4), (Bishop, 2), (Rook, 2)];

/// Each kind's code on the board, in hand and out of play, first bit first. `p` is promotion and `c` colour.
type Spellings = [[&'static str; 3]; 7];

const PSV: Spellings = [
    ["10pc", "00c", "010"],
    ["1100pc", "1000c", "10010"],
    ["1101pc", "1010c", "10110"],
    ["1110pc", "1100c", "11010"],
    ["11110c", "1110c", "11011"],
    ["111110pc", "111100c", "1111010"],
    ["111111pc", "111110c", "1111110"],
];
const HCP: Spellings = [
    ["10cp", "00c", "010"],
    ["1100cp", "1000c", "10010"],
    ["1110cp", "1100c", "11010"],
    ["1101cp", "1010c", "10110"],
    ["11110c", "1110c", "10111"],
    ["111110cp", "111110c", "1111000"],
    ["111111cp", "111111c", "1111010"],
];

#[derive(Clone, Copy, Default)]
struct Code {
    bits: u8,
    length: u8,
}

impl Code {
    fn new(spelling: &str, piece: Piece) -> Self {
        let bit = |letter| match letter {
            b'p' => piece.kind().is_promoted(),
            b'c' => piece.color() == Color::White,
            digit => digit == b'1',
        };
        let bits = spelling.bytes().rev().fold(0, |bits, letter| bits << 1 | u8::from(bit(letter)));
        Self { bits, length: spelling.len() as u8 }
    }
}

/// A prefix code for a piece or none, both ways.
struct Alphabet {
    codes: [Code; 28],
    /// By the next eight bits: the piece, and the length of its code, which is zero if there is no such code.
    meanings: [(Option<Piece>, u8); 256],
}

impl Alphabet {
    fn define(&mut self, code: Code, piece: Option<Piece>) {
        piece.into_iter().for_each(|piece| self.codes[piece] = code);
        for byte in (usize::from(code.bits)..256).step_by(1 << code.length) {
            self.meanings[byte] = (piece, code.length);
        }
    }
}

struct Codes {
    on_board: Alphabet,
    /// A piece that is out of play reads as none.
    off_board: Alphabet,
    out_of_play: [Code; 7],
}

const EMPTY_SQUARE: Code = Code { bits: 0, length: 1 };

impl Codes {
    fn of(dialect: Dialect) -> &'static Self {
        static CODES: LazyLock<[Codes; 2]> = LazyLock::new(|| [PSV, HCP].map(Codes::new));
        &CODES[dialect as usize]
    }

    fn new(spellings: Spellings) -> Self {
        let blank = || Alphabet { codes: [Code::default(); _], meanings: [(None, 0); _] };
        let mut codes = Self { on_board: blank(), off_board: blank(), out_of_play: Default::default() };
        codes.on_board.define(EMPTY_SQUARE, None);
        for (index, ((kind, _), [on_board, in_hand, out_of_play])) in SET.into_iter().zip(spellings).enumerate() {
            for color in Color::ALL {
                let plain = Piece::new(color, kind);
                codes.off_board.define(Code::new(in_hand, plain), Some(plain));
                for piece in kind.promoted().map(|kind| Piece::new(color, kind)).into_iter().chain([plain]) {
                    codes.on_board.define(Code::new(on_board, piece), Some(piece));
                }
                codes.out_of_play[index] = Code::new(out_of_play, plain);
            }
            codes.off_board.define(codes.out_of_play[index], None);
        }
        codes
    }
}

/// A stream of bits, low bit first. The spare byte lets the last ones be reached in pairs of bytes too.
struct Bits {
    bytes: [u8; 33],
    at: usize,
}

impl Bits {
    fn put(&mut self, Code { bits, length }: Code) {
        let [low, high] = (u16::from(bits) << (self.at % 8)).to_le_bytes();
        self.bytes[self.at / 8] |= low;
        self.bytes[self.at / 8 + 1] |= high;
        self.at += usize::from(length);
    }

    fn take(&mut self, alphabet: &Alphabet) -> Result<Option<Piece>> {
        ensure!(self.at < 256, "the position has too many pieces");
        let next = u16::from_le_bytes([self.bytes[self.at / 8], self.bytes[self.at / 8 + 1]]) >> (self.at % 8);
        let (piece, length) = alphabet.meanings[usize::from(next as u8)];
        self.at += usize::from(length);
        ensure!(length > 0 && self.at <= 256, "the position has a code that is no piece");
        Ok(piece)
    }
}

/// The board must have both kings and no more pieces than a set, as all that [`unpack`] gives do.
pub fn pack(board: &Board, dialect: Dialect) -> Packed {
    let (codes, mut bits) = (Codes::of(dialect), Bits { bytes: [0; _], at: 0 });
    bits.put(Code { bits: board.side_to_move() as u8, length: 1 });
    for color in Color::ALL {
        bits.put(Code { bits: board.king(color).expect("there are two kings").index() as u8, length: 7 });
    }
    let mut counts = [0; PieceKind::ALL.len()];
    for square in Square::all() {
        match board.piece_at(square) {
            None => bits.put(EMPTY_SQUARE),
            Some(piece) if piece.kind() == King => {}
            Some(piece) => {
                counts[piece.kind().unpromoted()] += 1;
                bits.put(codes.on_board.codes[piece]);
            }
        }
    }
    for color in Color::ALL {
        for (kind, _) in SET {
            let held = usize::from(board.hand(color).count(kind));
            counts[kind] += held;
            (0..held).for_each(|_| bits.put(codes.off_board.codes[Piece::new(color, kind)]));
        }
    }
    for ((kind, in_set), code) in SET.into_iter().zip(codes.out_of_play) {
        (counts[kind]..in_set).for_each(|_| bits.put(code));
    }
    *bits.bytes.first_chunk().expect("it has a byte more")
}

pub fn unpack(packed: &Packed, dialect: Dialect) -> Result<Board> {
    let (codes, mut bits) = (Codes::of(dialect), Bits { bytes: [0; _], at: 15 });
    bits.bytes[..32].copy_from_slice(packed);
    let head = usize::from(u16::from_le_bytes([packed[0], packed[1]]));
    let mut setup = Setup { side_to_move: Color::ALL[head & 1], ..Setup::EMPTY };
    for (color, index) in Color::ALL.into_iter().zip([head >> 1 & 127, head >> 8 & 127]) {
        let square = Square::from_index(index).filter(|&square| setup.squares[square].is_none());
        setup.squares[square.context("the position lacks a king")?] = Some(Piece::new(color, King));
    }
    for place in setup.squares.iter_mut().filter(|place| place.is_none()) {
        *place = bits.take(&codes.on_board)?;
    }
    while bits.at < 256 {
        if let Some(piece) = bits.take(&codes.off_board)? {
            setup.hands[piece.color()][piece.kind()] += 1;
        }
    }
    // A board allows four of these, which would not fit here again.
    for kind in [Bishop, Rook] {
        ensure!(setup.count(kind) <= 2, "the position has more than two {kind}s");
    }
    Ok(setup.build()?)
}
