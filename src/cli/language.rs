//! Which language a command speaks.

use crate::messages::{Language, Message, message};

#[derive(clap::Args)]
pub struct LanguageFlag {
    /// The language of analyse, mate, doctor and console [default: IDATEN_LANG, or else the system's]
    #[arg(long, global = true, value_name = "LANGUAGE", value_parser = ["en", "ja"])]
    lang: Option<String>,
}

impl LanguageFlag {
    pub fn chosen(&self) -> Language {
        let locale = self.lang.clone().or_else(|| std::env::var("IDATEN_LANG").ok()).or_else(sys_locale::get_locale);
        if locale.is_some_and(|locale| locale.starts_with("ja")) { Language::Japanese } else { Language::English }
    }
}

/// An error and its causes, as far as the catalogue has them.
pub fn error_text(error: &anyhow::Error, language: Language) -> String {
    let cause = error.downcast_ref::<Message>().cloned().unwrap_or_else(|| Message::plain(format_args!("{error:#}")));
    language.say(message!("error").with("cause", cause))
}
