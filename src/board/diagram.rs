//! The kanji board diagram of KIF, KI2 and BOD files.

use super::Board;
use crate::types::{Color, Hand, Piece};

pub const NUMERALS: [&str; 10] = ["", "一", "二", "三", "四", "五", "六", "七", "八", "九"];
const FRAME: &str = "+---------------------------+\n";

impl Board {
    /// Whole lines, from White's hand to Black's, then `後手番` if White is to move.
    pub fn diagram(&self) -> String {
        let mut text = format!("後手の持駒：{}\n", hand_text(self.hands[Color::White]));
        text += "  ９ ８ ７ ６ ５ ４ ３ ２ １\n";
        text += FRAME;
        for rank in 1..=9 {
            let cells: String = self.rank_pieces(rank).map(cell).collect();
            text += &format!("|{cells}|{}\n", NUMERALS[usize::from(rank)]);
        }
        text += FRAME;
        text += &format!("先手の持駒：{}\n", hand_text(self.hands[Color::Black]));
        text + ["", "後手番\n"][self.side]
    }
}

fn cell(piece: Option<Piece>) -> String {
    piece.map_or(" ・".into(), |piece| format!("{}{}", [' ', 'v'][piece.color()], piece.kind().kanji()))
}

pub fn hand_text(hand: Hand) -> String {
    if hand.is_empty() {
        return "なし".into();
    }
    let items = hand.iter().map(|(kind, count)| {
        let tens = if count >= 10 { "十" } else { "" };
        let units = if count > 1 { NUMERALS[usize::from(count % 10)] } else { "" };
        format!("{}{tens}{units}", kind.kanji())
    });
    items.collect::<Vec<_>>().join("\u{3000}")
}
