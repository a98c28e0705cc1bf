//! Normalising typed text, and sanitising text for a line-based format.

use std::time::Duration;

use unicode_width::UnicodeWidthStr;

/// `text` with ASCII in place of its full-width forms and of every kind of space.
pub fn to_half_width(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    plain.extend(text.chars().map(half_width_char));
    plain
}

pub fn half_width_char(letter: char) -> char {
    match letter {
        '！'..='～' => char::from((u32::from(letter) - 0xfee0) as u8),
        _ if letter.is_whitespace() => ' ',
        _ => letter,
    }
}

/// The number that `text` starts with, in digits of either width, and what follows it.
pub fn leading_number(text: &str) -> Option<(usize, &str)> {
    let rest = text.trim_start_matches(|letter| half_width_char(letter).is_ascii_digit());
    Some((to_half_width(&text[..text.len() - rest.len()]).parse().ok()?, rest))
}

/// A time to the millisecond, unless it is negative or absurd.
pub fn seconds(seconds: f64) -> Option<Duration> {
    (0.0..1e9).contains(&seconds).then(|| Duration::from_millis((seconds * 1000.0).round() as u64))
}

/// Anything that some program takes for the end of a line.
fn breaks_line(letter: char) -> bool {
    matches!(letter, '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{1c}'..='\u{1e}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// `text` with a space for each line break or other control character, tabs apart.
pub fn one_line(text: &str) -> String {
    text.replace(|letter: char| breaks_line(letter) || (letter.is_control() && letter != '\t'), " ")
}

/// The lines of some texts, each safe to write behind a comment mark.
pub fn safe_lines(texts: &[impl AsRef<str>]) -> impl Iterator<Item = String> {
    texts.iter().flat_map(|text| text.as_ref().split("\r\n")).flat_map(|text| text.split(breaks_line)).map(one_line)
}

/// With spaces up to a width in columns, and at least one.
pub fn padded(text: &str, columns: usize) -> String {
    let width = text.width_cjk();
    format!("{text}{}", " ".repeat(columns.saturating_sub(width).max(1)))
}
