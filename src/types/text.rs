//! Users' text in messages.

/// `text` in quotes, cut short and with control characters escaped, for an error message.
pub fn quote(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String = text.chars().take(LONGEST).collect();
    format!("\"{}{}\"", shown.escape_debug(), if shown.len() < text.len() { "..." } else { "" })
}
