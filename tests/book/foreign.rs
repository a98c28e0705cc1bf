//! The books of Apery and ShogiGUI.

use idaten::Packing;

use crate::common::book::{START, moves, open};
use crate::common::mv;
use crate::folder::{folder_with, idaten};

const AFTER_EXCHANGE: &str = "lnsgk1snl/1r4g2/p1pppp1pp/6p2/1p5P1/2P6/PPSPPPP1P/7R1/LN1GKGSNL w Bb 12";

/// The keys are those that Apery gives the start, the position after 7g7f, and the one above.
fn apery() -> Vec<u8> {
    let mut records: [(u64, &str, u16, i32); 4] = [
        (0xeebe_8ee7_e1ad_7e15, "7g7f", 9, 50),
        (0xeebe_8ee7_e1ad_7e15, "2g2f", 3, -20),
        (0x3e7b_1f82_5672_20d5, "3c3d", 1, 5),
        (0xe783_dab6_ffe8_59ac, "B*4d", 2, 7),
    ];
    records.sort_by_key(|record| record.0);
    let bytes = |(key, text, count, value): (u64, &str, u16, i32)| {
        [
            &key.to_le_bytes()[..],
            &Packing::Apery.pack_move(mv(text)).to_le_bytes(),
            &count.to_le_bytes(),
            &value.to_le_bytes(),
        ]
        .concat()
    };
    records.map(bytes).concat()
}

fn field(tag: u8, content: &[u8]) -> Vec<u8> {
    [&[tag << 3 | 2, content.len() as u8], content].concat()
}

fn sbk() -> Vec<u8> {
    let played = |bits: u32, evaluation: u8, weight: u8, next: u8| {
        let bits = [0, 7, 14, 21].map(|shift| (bits >> shift) as u8 & 127 | u8::from(shift < 21) << 7);
        field(9, &[&[8], &bits[..], &[16, evaluation, 24, weight, 32, next]].concat())
    };
    let start = [field(8, "初手\r\nsfen".as_bytes()), played(0x0100_7677, 0, 5, 1), played(0x0100_8687, 4, 0, 9)];
    let apart = [vec![8, 2], field(7, AFTER_EXCHANGE.as_bytes()), played(0x0600_4400, 0, 2, 9)];
    let states = [start.concat(), [vec![8, 1], played(0x0100_3433, 2, 3, 9)].concat(), apart.concat()];
    [field(1, b"author"), field(2, b""), states.map(|state| field(3, &state)).concat()].concat()
}

#[test]
fn both_are_played_from() {
    let all = |bytes| {
        [START, "startpos moves 7g7f", AFTER_EXCHANGE, "startpos moves 2g2f"].map(|line| moves(&open(&bytes), line))
    };
    assert_eq!(all(apery()), ["7g7f none 50 256 9, 2g2f none -20 256 3", "3c3d none 5 256 1", "B*4d none 7 256 2", ""]);
    assert_eq!(all(sbk()), ["7g7f none 0 0 5", "3c3d none 0 0 3", "B*4d none 0 0 2", ""]);
}

#[test]
fn both_convert_and_neither_is_written_over() {
    let folder = folder_with("");
    for (name, bytes, positions, warning) in
        [("book.bin", apery(), 2, "1 moves of an Apery book"), ("b.sbk", sbk(), 3, "")]
    {
        std::fs::write(folder.path().join(name), &bytes).unwrap();
        let (status, out, errors) = idaten(folder.path(), &format!("book convert {name} -o {name}.db"));
        assert!(status == 0 && out == format!("{positions} positions\n") && errors.contains(warning), "{out}{errors}");
        for command in [format!("book convert {name} -o {name}"), format!("book build {name}")] {
            assert_eq!(idaten(folder.path(), &command).0, 1);
        }
        assert_eq!(std::fs::read(folder.path().join(name)).unwrap(), bytes);
        assert!(idaten::Book::from_bytes(bytes[..bytes.len() - 3].to_vec()).is_err());
    }
    assert!(
        std::fs::read_to_string(folder.path().join("b.sbk.db"))
            .unwrap()
            .contains("#初手\n#sfen\n7g7f none 0 0 5\n#8g8f 悪手\n")
    );
}
