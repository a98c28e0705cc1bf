//! Keeping free text from breaking the lines of a format.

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
