//! Writes the tables as Rust source. Their types are in `src/attacks/mod.rs`.

use crate::geometry::{DIAGONAL, DIRECTIONS, GOLD, KING, KNIGHT, PAWN, SILVER, STRAIGHT, facing, set_of, slide, step};
use crate::magics::{Magic, Sliders, file_shift, rays};

const DIRECTION_NAMES: [&str; 8] = ["Up", "Down", "Right", "Left", "UpRight", "DownLeft", "DownRight", "UpLeft"];

pub fn source(sliders: &Sliders) -> String {
    let reached = |table: &[Vec<u128>]| array(9, |from| array(128, |index| bitboard(table[from][index])));
    let tables = [
        ("LINES: [Lines; 81]", array(81, |square| lines(square, &sliders.lines[square]))),
        ("FILE_FILLS: [[Bitboard; 128]; 9]", reached(&sliders.file_fills)),
        ("RANK_FILLS: [[Bitboard; 128]; 9]", reached(&sliders.rank_fills)),
        ("STEPS: [Steps; 81]", array(81, steps)),
        ("RAYS: [[Bitboard; 9]; 81]", array(81, |square| array(9, |direction| ray(square, direction)))),
        ("DIRECTIONS: [[Direction; 81]; 81]", array(81, |from| array(81, |to| direction(from, to)))),
        ("SNIPERS: [Snipers; 81]", array(81, snipers)),
        (
            "KING_RING_ATTACKERS: [[KingRingAttackers; 81]; 2]",
            array(2, |color| array(81, |king| king_ring_attackers(color, king))),
        ),
    ];
    tables.map(|(declaration, value)| format!("static {declaration} = {value};\n")).concat()
}

fn array(len: usize, item: impl Fn(usize) -> String) -> String {
    format!("[{}]\n", (0..len).map(item).collect::<Vec<_>>().join(","))
}

fn bitboard(set: u128) -> String {
    format!("Bitboard::from_bits({set:#x})")
}

fn lines(square: usize, lines: &[Magic; 3]) -> String {
    let [rank, rising, falling] = lines.each_ref().map(|Magic { squares, mask, magic }| {
        format!("Magic {{ squares: {}, mask: {mask:#x}, magic: {magic:#x} }}", bitboard(*squares))
    });
    let (squares, shift) = (bitboard(slide(square, rays(0), 0)), file_shift(square));
    let file = format!("File {{ squares: {squares}, fills: &RANK_FILLS[{}], shift: {shift} }}", square % 9);
    format!("Lines {{ file: {file}, rank: {rank}, diagonals: [{rising}, {falling}] }}")
}

/// In the order of `attacks::step_slot`.
fn steps(square: usize) -> String {
    let kinds = [PAWN, KNIGHT, SILVER, GOLD];
    let slot = |slot: usize| match slot {
        0..8 => step(square, slot / 4, kinds[slot % 4]),
        8 => step(square, 0, KING),
        _ => 0,
    };
    format!("Steps({})", array(10, |index| bitboard(slot(index))))
}

fn ray(square: usize, direction: usize) -> String {
    bitboard(DIRECTIONS.get(direction).map_or(0, |&step| slide(square, &[step], 0)))
}

fn direction(from: usize, to: usize) -> String {
    let found = DIRECTIONS.iter().position(|&step| slide(from, &[step], 0) >> to & 1 == 1);
    format!("Direction::{}", found.map_or("Unaligned", |index| DIRECTION_NAMES[index]))
}

fn snipers(square: usize) -> String {
    format!(
        "Snipers {{ lances: {}, bishops: {}, rooks: {} }}",
        array(2, |color| bitboard(slide(square, &[facing(color, (0, 1))], 0))),
        bitboard(slide(square, DIAGONAL, 0)),
        bitboard(slide(square, STRAIGHT, 0)),
    )
}

fn king_ring_attackers(color: usize, king: usize) -> String {
    let ring = step(king, 0, &DIRECTIONS);
    let origins = |reach: &dyn Fn(usize) -> u128| bitboard(set_of((0..81).filter(|&from| reach(from) & ring != 0)));
    format!(
        "KingRingAttackers {{ steppers: {}, lances: {}, bishops: {}, rooks: {} }}",
        origins(&|from| step(from, color, KING) | step(from, color, KNIGHT)),
        origins(&|from| slide(from, &[facing(color, (0, -1))], 0)),
        origins(&|from| slide(from, DIAGONAL, 0)),
        origins(&|from| slide(from, STRAIGHT, 0)),
    )
}
