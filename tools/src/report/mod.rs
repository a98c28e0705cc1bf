//! Results for people: text, and pages that stand alone.

mod html;
mod plot;
mod table;
mod text;

pub use html::{match_page, tune_page};
pub use text::{match_text, running_result, speed_text};
