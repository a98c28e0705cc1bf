//! Whatever a file holds is found, however it was saved.

use std::collections::BTreeMap;

use crate::board::Board;
use crate::book::{Book, BookMove, BookPolicy, Entries, Format, Losses, Matching, MemoryBook};
use crate::engine::files::open_book;
use crate::types::{Color, Random};

use crate::common::book::{BOOK, START, moves, open};
use crate::common::{position, random_games, test_data};

const EXACT: Matching = Matching { ignore_ply: false, flipped: false };
const OPENING: &str = "7g7f 3c3d 41 32 5, 2g2f none 35 30 94, 9g9f none -20 12 1";

fn written(table: &MemoryBook, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    table.write(format, &mut bytes, &mut Losses::default()).unwrap();
    bytes
}

#[test]
fn a_book_saved_in_another_way_reads_the_same() {
    let utf16 =
        |mark: &str, bytes: fn(u16) -> [u8; 2]| format!("{mark}{BOOK}").encode_utf16().flat_map(bytes).collect();
    let texts = [
        BOOK.to_owned(),
        BOOK.replace('\n', "\r\n"),
        BOOK.replace('\n', "\r"),
        BOOK.replace('\n', " \t\n\n  "),
        BOOK.replace('#', "// "),
        BOOK.trim_end().to_owned() + "\u{1a}",
        format!("\u{feff}{}", BOOK.split_once('\n').unwrap().1),
        format!("My book\n{BOOK}"),
    ];
    let spaced = ["  ", "\t", "\u{3000}", "\u{a0}"].map(|space| BOOK.replace(' ', space));
    let encoded = [
        encoding_rs::SHIFT_JIS.encode(&BOOK.replace(' ', "\u{3000}")).0.into_owned(),
        encoding_rs::EUC_JP.encode(BOOK).0.into_owned(),
        utf16("\u{feff}", u16::to_le_bytes),
        utf16("\u{feff}", u16::to_be_bytes),
    ];
    for (number, bytes) in texts.into_iter().chain(spaced).map(String::into_bytes).chain(encoded).enumerate() {
        let book = open(bytes);
        let found = ["startpos", "startpos moves 7g7f 3c3d 8h2b+ 3a2b"].map(|line| moves(&book, line));
        assert_eq!((book.positions(), found), (3, [OPENING.into(), "B*4e none -80 18 2".into()]), "variant {number}");
    }
}

#[test]
fn fields_may_be_absent_or_empty() {
    for (line, expected) in [
        ("7g7f", "7g7f none 0 0 1"),
        ("7g7f resign 12", "7g7f none 12 0 1"),
        ("7g7f None none none none", "7g7f none 0 0 0"),
        ("7g7f none   8", "7g7f none 0 0 8"),
        ("7g7f\tnone\t\t\t8", "7g7f none 0 0 8"),
        ("7g7f 3c3d  40 32", "7g7f 3c3d 40 32 1"),
        ("7g7f none   -9", "7g7f none -9 0 1"),
        ("7g7f\nsfem 4k4/9/9/9/9/9/9/9/4K4 b - 1\n2g2f", "7g7f none 0 0 1"),
        ("7g7f  none  8", "7g7f none 8 0 1"),
        ("7g7f 3c3d +5 6 7 more#text", "7g7f 3c3d 5 6 7"),
    ] {
        assert_eq!(moves(&open(format!("sfen {START}\n{line}")), START), expected, "{line}");
    }
}

#[test]
fn junk_and_illegal_moves_are_passed_over_and_repeats_are_merged() {
    let junk = "sfen 9/9/9/9/9/9/9/9/9 b - 1\nnone none 1 1 1\nsfen broken\n5g5f none 999 1 1";
    let book = open(format!(
        "sfen {START}\n7g7e none 900\n7g7f 3c3e 1 1 2\n???\n2g2f 2a2b\n{junk}\nsfen {START}\n7g7f 8c8d 9 9 3"
    ));
    assert_eq!(moves(&book, START), "7g7f 8c8d 9 9 5, 2g2f none 0 0 1");
}

#[test]
fn a_repeated_position_with_no_values_does_not_lead_the_searched_moves() {
    let book = open(format!("sfen {START}\n7g7f none -50 30 1\nsfen {START}\n1g1f none 0 0 1\n"));
    assert_eq!(moves(&book, START), "7g7f none -50 30 1, 1g1f none -31753 0 1");
}

#[test]
fn a_position_is_found_however_its_sfen_is_spelled() {
    for sfen in ["4k4/9/9/9/9/9/9/9/4K4 b p1RPP", "4k13/9/45/9/9/9/9/9/4K4 b R2Pp 0", "4k4/9/9/9/9/9/9/9/4K4 b R2Pp -1"]
    {
        assert_eq!(moves(&open(format!("sfen {sfen}\nR*5e")), "4k4/9/9/9/9/9/9/9/4K4 b R2Pp 77"), "R*5e none 0 0 1");
    }
}

#[test]
fn the_ply_and_flipping_count_only_when_asked() {
    let book = open(BOOK);
    let mirrored = position("lnsgkgsnl/1r7/pppppp1pp/6p2/9/2P6/PP1PPPPPP/1S5R1/LN1GKGSNL w Bb 5");
    assert_eq!(moves(&book, &mirrored.to_sfen()), "B*6e none -80 18 2");
    assert_eq!(moves(&book, &START.replace(" b ", " w ")).split(',').next(), Some("3c3d 7g7f 41 32 5"));
    assert_eq!(book.moves(mirrored.board(), 5, EXACT).unwrap(), []);
    assert_eq!([1, 3].map(|ply| book.moves(position(START).board(), ply, EXACT).unwrap().len()), [3, 0]);
}

#[test]
fn every_position_of_a_shuffled_book_is_found_in_both_formats() {
    let mut table = MemoryBook::default();
    for game in random_games(8, 28, 80) {
        for (ply, (board, &mv)) in (1..).zip(game.boards().iter().zip(game.moves())) {
            table.entry(board, ply).add(BookMove { value: -(ply as i32), depth: 9, ..BookMove::new(mv) });
        }
    }
    table.entries_mut().for_each(|entry| entry.moves.truncate(1));
    table.entries_mut().for_each(|entry| entry.moves[0].count = 1);

    let text = String::from_utf8(written(&table, Format::Db2016)).unwrap();
    let mut entries: Vec<&str> = text.split("sfen ").skip(1).collect();
    Random::new(1).shuffle(&mut entries);
    let mut binary = written(&table, Format::Ybb);
    let packed = u64::from_le_bytes(binary[16..24].try_into().unwrap()) as usize;
    Random::new(2).shuffle(binary[32..32 + 44 * packed].as_chunks_mut::<44>().0);

    for (book, count) in [(open(format!("sfen {}", entries.join("sfen "))), table.positions()), (open(binary), packed)]
    {
        let found = table.boards().filter(|(board, entry)| book.moves(board, entry.ply, EXACT).unwrap() == entry.moves);
        assert_eq!(found.count(), count);
    }
    // Only the games with one king are missing from the binary book.
    let has_kings = |board: &Board| crate::Color::ALL.iter().all(|&color| board.king(color).is_some());
    assert_eq!(packed, table.boards().filter(|(board, _)| has_kings(board)).count());
    assert!(packed > 1000);
}

#[test]
fn the_binary_format_is_as_published_with_or_without_depths() {
    let start = "58a451220ceb67227e9653221caf447824c22b119e53221ceb6f223e9651220c";
    let start: Vec<u8> = (0..32).map(|at| u8::from_str_radix(&start[2 * at..][..2], 16).unwrap()).collect();
    let file = |flags: u64, moves: &[u8]| {
        [&b"YANE-BINBOOK-V1\0"[..], &1_u64.to_le_bytes(), &flags.to_le_bytes(), &start, &[0; 8], &[1, 0, 1, 0], moves]
            .concat()
    };
    let whole = file(1, &[0x3b, 0x1e, 0xfe, 0xff, 20, 0]);
    assert_eq!(moves(&open(&whole), START), "7g7f none -2 20 1");
    assert_eq!(moves(&open(file(0, &[0x3b, 0x1e, 5, 0])), START), "7g7f none 5 0 1");

    let error = |bytes: &[u8]| Book::from_bytes(bytes.to_vec()).err().unwrap().to_string();
    assert!(error(&file(2, &[0; 6])).contains("unknown version or flags"));
    (16..whole.len()).for_each(|length| assert!(error(&whole[..length]).contains("cut short"), "{length}"));
    for (at, byte) in (16..whole.len()).flat_map(|at| [(at, 0), (at, 0x55), (at, 0xff)]) {
        let mut damaged = whole.clone();
        damaged[at] = byte;
        let start = position(START);
        let found = Book::from_bytes(damaged).and_then(|book| book.moves(start.board(), 1, EXACT)).unwrap_or_default();
        assert!(found.iter().all(|found| start.board().is_legal(found.mv)));
    }
}

#[test]
fn another_kind_of_file_is_refused_and_an_empty_book_is_not() {
    for bytes in [&b"V2.2\nPI\n+\n+7776FU\n"[..], b"7z\xbc\xaf\x27\x1c\0\x04"] {
        assert!(Book::from_bytes(bytes.to_vec()).err().unwrap().to_string().contains("not a DB2016 or YBB book"));
    }
    assert_eq!(open("#YANEURAOU-DB2016 1.00\n").positions(), 0);
}

#[test]
#[ignore = "needs IDATEN_TEST_DATA"]
fn every_position_and_legal_move_of_the_public_books_is_found() {
    for (name, positions, illegal) in [("user_book1.db", 3614, 1), ("yaneuraou-bom-crlf.db", 5, 0)] {
        let path = test_data(&format!("book/{name}"));
        let binary =
            open(written(&MemoryBook::read(&open_book(&path).unwrap(), &mut Losses::default()).unwrap(), Format::Ybb));
        let text = std::fs::read_to_string(&path).unwrap();
        for book in [Book::open(&path).unwrap(), binary] {
            let mut counts = (0, 0);
            for entry in text.split("sfen ").skip(1) {
                let mut lines = entry.lines().filter(|line| !line.starts_with('#'));
                let position = position(lines.next().unwrap());
                let found = book.moves(position.board(), 1, Matching { ignore_ply: true, flipped: false }).unwrap();
                for word in lines.filter_map(|line| line.split_whitespace().next()) {
                    let is_legal = word.parse().is_ok_and(|mv| position.board().is_legal(mv));
                    assert_eq!(found.iter().any(|found| found.mv.to_string() == word), is_legal, "{entry}");
                    counts.1 += usize::from(!is_legal);
                }
                counts.0 += 1;
            }
            assert_eq!(counts, (positions, illegal));
        }
    }
}

#[test]
fn moves_are_chosen_by_margin_or_by_frequency() {
    let found = open(BOOK).moves(position(START).board(), 1, Matching::default()).unwrap();
    let percentages = |policy: BookPolicy| {
        let (mut random, mut counts) = (fastrand::Rng::with_seed(5), BTreeMap::<String, u32>::new());
        for _ in 0..40_000 {
            *counts.entry(policy.choose(&found, Color::Black, 1, &mut random).unwrap().mv.to_string()).or_default() +=
                1;
        }
        counts.iter().map(|(mv, count)| format!("{mv} {}", (count + 200) / 400)).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(percentages(BookPolicy { eval_diff: 5, ..BookPolicy::default() }), "7g7f 100");
    assert_eq!(percentages(BookPolicy { eval_diff: 6, ..BookPolicy::default() }), "2g2f 50, 7g7f 50");
    assert_eq!(
        percentages(BookPolicy { eval_diff: 99, consider_move_count: true, ..BookPolicy::default() }),
        "2g2f 94, 7g7f 5, 9g9f 1"
    );
    assert_eq!(percentages(BookPolicy { eval_diff: 0, narrow: true, ..BookPolicy::default() }), "2g2f 100");
}

#[test]
fn short_comments_keep_their_text_in_any_encoding_and_in_joined_books() {
    let (first, second) = (format!("sfen {START}\n#角換わりの定跡\n#匿名\n#龍\n#七\n#罠\n"), "#同竜\n");
    for encoding in [encoding_rs::SHIFT_JIS, encoding_rs::EUC_JP] {
        let file = crate::book::BookFile::new([&encoding.encode(&first).0, second.as_bytes()].concat()).unwrap();
        let text =
            String::from_utf8(written(&MemoryBook::read(&file, &mut Losses::default()).unwrap(), Format::Db2016));
        assert!(text.unwrap().ends_with(&format!("{first}{second}")), "{}", encoding.name());
    }
}

#[test]
fn a_sides_own_options_go_by_the_most_played_move() {
    let found = open(BOOK).moves(position(START).board(), 1, Matching::default()).unwrap();
    let choices = |policy: BookPolicy, us| {
        let chosen = (0..99).filter_map(|seed| policy.choose(&found, us, 1, &mut fastrand::Rng::with_seed(seed)));
        Vec::from_iter(std::collections::BTreeSet::from_iter(chosen.map(|it| it.mv.to_string()))).join(" ")
    };
    let policy = BookPolicy { side_eval_diff: [0, 55], ..BookPolicy::default() };
    assert_eq!(Color::ALL.map(|us| choices(policy.clone(), us)), ["2g2f 7g7f", "2g2f 7g7f 9g9f"]);
    let policy = BookPolicy { side_depth_limit: [30, 31], depth_limit: 99, ..BookPolicy::default() };
    assert_eq!(Color::ALL.map(|us| choices(policy.clone(), us)), ["2g2f 7g7f", ""]);
}

#[test]
fn sorting_on_disk_in_many_runs_gives_what_memory_does() {
    let (mut random, mut text) = (Random::new(6), String::new());
    let boards = Vec::from_iter(random_games(6, 5, 30).map(|game| *game.board()));
    for _ in 0..600 {
        let board = random.choose(&boards).unwrap();
        text += &format!("sfen {}\n#note {}\n", board.to_sfen(1 + random.below(9) as u32), random.below(3));
        for mv in board.legal_moves().iter().take(random.below(4)) {
            text += &format!("{mv} none {} {} {}\n", random.below(99), random.below(3), random.below(9));
        }
    }
    let file = super::BookFile::new(text.into_bytes()).unwrap();
    for format in [Format::Db2016, Format::Ybb] {
        let (mut sorter, mut bytes, losses) =
            (super::Sorter::new(format, tempfile::tempfile().unwrap()), Vec::new(), &mut Losses::default());
        let comments = sorter.add(&file, losses).unwrap().comments;
        sorter.finish(comments).unwrap().write(format, &mut bytes, losses).unwrap();
        assert_eq!(bytes, written(&MemoryBook::read(&file, losses).unwrap(), format));
    }
}
