//! Reviews as one HTML file that needs nothing else. The web page is built from the same board and review.

use serde_json::{Map, Value};

use super::{Review, to_json};
use crate::messages::Language;

/// Each module comes after those that it imports.
const MODULES: [&str; 5] = [
    include_str!("page/dom.js"),
    include_str!("page/position.js"),
    include_str!("page/board.js"),
    include_str!("page/review.js"),
    include_str!("page/standalone.js"),
];

/// Users' text is only in the data, which the script shows as text.
pub fn to_html<'a>(reviews: impl IntoIterator<Item = (&'a str, &'a Review)>) -> String {
    // With no `<` in it, nothing in the data can close its element.
    let embedded = |value: Value| value.to_string().replace('<', "\\u003c");
    let templates = |language: Language| (language.tag().to_owned(), Value::from_iter(language.common_templates()));
    let (data, messages) = (embedded(to_json(reviews)), embedded(Map::from_iter(Language::ALL.map(templates)).into()));
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    let script: String = lines.filter(|line| !line.starts_with("import ")).collect();
    let style = concat!(include_str!("page/theme.css"), include_str!("page/review.css"));
    format!(include_str!("page/standalone.html"), style = style, data = data, messages = messages, script = script)
}
