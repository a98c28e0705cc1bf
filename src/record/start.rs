//! Handicaps (手合割): the start positions that have names.

use super::text::to_half_width;
use crate::board::{Board, Position, START_SFEN, Setup};
use crate::types::{Color, PieceKind, Square};

/// The even game, or a handicap that White gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handicap {
    /// As in KIF's `手合割`.
    pub name: &'static str,
    /// One word, to type.
    pub english: &'static str,
    /// As in JKF's `preset`, if JKF has one.
    pub preset: Option<&'static str>,
    /// File and rank, as two digits.
    removed: &'static [u8],
    /// Whether Black holds the pieces that were removed.
    goes_to_black: bool,
    /// The pawns that White holds.
    pawns: u8,
}

/// All of White's pieces but the king: the back rank from the golds outwards, the rook and bishop, then the pawns.
const WHITE_PIECES: [u8; 19] = [41, 61, 31, 71, 21, 81, 11, 91, 82, 22, 13, 23, 33, 43, 53, 63, 73, 83, 93];

const fn handicap(
    [name, english]: [&'static str; 2],
    preset: Option<&'static str>,
    removed: &'static [u8],
) -> Handicap {
    Handicap { name, english, preset, removed, goes_to_black: false, pawns: 0 }
}

impl Handicap {
    pub const EVEN: Self = handicap(["平手", "even"], Some("HIRATE"), &[]);

    pub const ALL: [Self; 17] = [
        Self::EVEN,
        handicap(["香落ち", "lance"], Some("KY"), &[11]),
        handicap(["右香落ち", "right-lance"], Some("KY_R"), &[91]),
        handicap(["両香落ち", "both-lances"], None, &[11, 91]),
        handicap(["角落ち", "bishop"], Some("KA"), &[22]),
        handicap(["飛車落ち", "rook"], Some("HI"), &[82]),
        handicap(["飛香落ち", "rook-lance"], Some("HIKY"), &[82, 11]),
        handicap(["二枚落ち", "2-piece"], Some("2"), &[82, 22]),
        handicap(["三枚落ち", "3-piece"], Some("3"), &[82, 22, 11]),
        handicap(["四枚落ち", "4-piece"], Some("4"), &[82, 22, 11, 91]),
        handicap(["五枚落ち", "5-piece"], Some("5"), &[82, 22, 11, 91, 81]),
        handicap(["左五枚落ち", "left-5-piece"], Some("5_L"), &[82, 22, 11, 91, 21]),
        handicap(["六枚落ち", "6-piece"], Some("6"), &[82, 22, 11, 91, 21, 81]),
        handicap(["左七枚落ち", "left-7-piece"], Some("7_L"), &[82, 22, 11, 91, 21, 81, 31]),
        handicap(["右七枚落ち", "right-7-piece"], Some("7_R"), &[82, 22, 11, 91, 21, 81, 71]),
        handicap(["八枚落ち", "8-piece"], Some("8"), &[82, 22, 11, 91, 21, 81, 31, 71]),
        handicap(["十枚落ち", "10-piece"], Some("10"), &[82, 22, 11, 91, 21, 81, 31, 71, 41, 61]),
    ];

    /// Names that only lishogi has. They are read, and written as diagrams.
    const RARE: [Self; 9] = [
        Self { pawns: 3, ..handicap(["歩三兵", "three-pawns"], None, &WHITE_PIECES) },
        handicap(["裸玉", "naked-king"], None, &WHITE_PIECES),
        handicap(["トンボ", "dragonfly"], None, WHITE_PIECES.split_at(8).0),
        handicap(["トンボ＋香", "dragonfly-lances"], None, WHITE_PIECES.split_at(6).0),
        handicap(["トンボ＋桂香", "dragonfly-knights-lances"], None, WHITE_PIECES.split_at(4).0),
        handicap(["七枚落ち", "7-piece"], None, &[82, 22, 11, 91, 21, 81, 71]),
        handicap(["九枚落ち", "9-piece"], None, &[82, 22, 11, 91, 21, 81, 31, 71, 61]),
        handicap(["太閤将棋", "taiko"], None, &[83]),
        handicap(["太閤落ち", "taiko"], None, &[83]),
    ];

    /// The handicap whose start this is.
    #[doc(hidden)]
    pub fn of(board: &Board) -> Option<Self> {
        let pieces = board.occupied().len() as usize;
        Self::ALL.into_iter().find(|handicap| handicap.removed.len() + pieces == 40 && handicap.board() == *board)
    }

    /// The same, if every program knows its name. The others are safer written out as a board.
    pub(super) fn well_known(board: &Board) -> Option<Self> {
        Self::of(board).filter(|handicap| handicap.preset.is_some() && !matches!(handicap.removed.len(), 3 | 5 | 7))
    }

    /// By its English name, or its Japanese one in any of the usual spellings.
    pub fn named(name: &str) -> Option<Self> {
        const SPELLINGS: [(&str, &str); 14] = [
            ("兩", "両"),
            ("10", "十"),
            ("2", "二"),
            ("3", "三"),
            ("4", "四"),
            ("5", "五"),
            ("6", "六"),
            ("7", "七"),
            ("8", "八"),
            ("9", "九"),
            ("車", ""),
            ("角行", "角"),
            ("左香", "香"),
            ("飛角", "二枚"),
        ];
        let plain = |name: &str| {
            let name = to_half_width(name).trim().trim_end_matches(['ち', '戦']).to_owned();
            SPELLINGS.iter().fold(name, |name, (other, usual)| name.replace(other, usual))
        };
        let (japanese, mut all) = (plain(name), Self::ALL.into_iter().chain(Self::RARE));
        let (japanese, goes_to_black) =
            japanese.strip_suffix('得').map_or((japanese.clone(), false), |it| (format!("{it}落"), true));
        all.find(|it| plain(it.name) == japanese || it.english.eq_ignore_ascii_case(name))
            .map(|it| Self { goes_to_black, ..it })
    }

    /// The squares that White leaves empty.
    pub fn removed(self) -> impl Iterator<Item = Square> {
        self.removed.iter().filter_map(|digits| Square::new(digits / 10, digits % 10))
    }

    /// Its start position.
    pub fn position(self) -> Position {
        Position::from_board(self.board(), 1)
    }

    #[doc(hidden)]
    pub fn setup(self) -> Setup {
        let mut setup = Board::from_sfen(START_SFEN).expect("the start position is valid").0.to_setup();
        for square in self.removed() {
            if let Some(piece) = setup.squares[square].take().filter(|_| self.goes_to_black) {
                setup.hands[Color::Black][piece.kind()] += 1;
            }
            setup.side_to_move = Color::White;
        }
        setup.hands[Color::White][PieceKind::Pawn] = self.pawns;
        setup
    }

    #[doc(hidden)]
    pub fn board(self) -> Board {
        self.setup().build().expect("a handicap is a valid position")
    }
}

/// `残り全部` and `00AL`: gives a player all pieces of the set that are nowhere else, kings apart, as tsume problems do.
pub fn give_remaining_pieces(setup: &mut Setup, color: Color) {
    for kind in PieceKind::IN_HAND {
        setup.hands[color][kind] += usize::from(kind.in_set()).saturating_sub(setup.count(kind)) as u8;
    }
}
