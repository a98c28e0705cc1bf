//! Columns of plain text.

use console::{Alignment, measure_text_width, pad_str};

/// Engines choose their own names, and a terminal would obey any escape sequence in one.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "?")
}

/// The first column is set to the left and the rest to the right.
pub fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let header = header.iter().map(|&cell| cell.to_owned()).collect();
    let rows: Vec<Vec<String>> = [header].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| measure_text_width(&printable(&row[column]))).max().unwrap_or(0);
    let mut text = String::new();
    for row in &rows {
        for (column, cell) in row.iter().enumerate() {
            let (gap, side) = if column == 0 { (0, Alignment::Left) } else { (2, Alignment::Right) };
            text += &pad_str(&printable(cell), width(column) + gap, side, None);
        }
        text.push('\n');
    }
    text
}
