//! Telling a book as a build left it from one whose values were edited, which a build would undo.

use super::MARK;
use super::graph::Graph;
use crate::book::{MemoryBook, UNSEARCHED};

/// Whether a build could have left these values: they are those of minimax, only a searched move has one, and any
/// checksum agrees.
pub fn has_built_values(table: &MemoryBook) -> bool {
    let mut moves = table.boards().flat_map(|(_, entry)| &entry.moves);
    let mut checksums = table.header_comments.iter().filter(|line| is_checksum(line));
    checksums.all(|line| *line == comment(table))
        && moves.all(|found| found.depth > 0 || matches!(found.value, 0 | UNSEARCHED))
        && Graph::of(table).backed_up().agrees_with(table)
}

pub(super) fn update(table: &mut MemoryBook) {
    table.header_comments.retain(|line| !is_checksum(line));
    let comment = comment(table);
    table.header_comments.push(comment);
}

pub fn is_checksum(comment: &str) -> bool {
    comment.strip_prefix(MARK).is_some_and(|rest| rest.starts_with("values "))
}

/// The header comment with the checksum of a book's moves, values, depths and counts. It is a sum, so that the order of positions and moves does not matter.
fn comment(table: &MemoryBook) -> String {
    let mut sum = 0_u32;
    for (board, entry) in table.boards() {
        let sfen = board.to_sfen(1);
        for found in &entry.moves {
            let line = format!("{sfen} {} {} {} {}", found.mv, found.value, found.depth, found.count);
            sum = sum.wrapping_add(crc32fast::hash(line.as_bytes()));
        }
    }
    format!("{MARK}values {sum:08x}")
}
