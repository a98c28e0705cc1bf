//! What is said to people, in Japanese and English. The catalogue is in Fluent, and the pages read it too.

use std::fmt;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};
use fluent_syntax::ast::Entry;
use once_cell::sync::Lazy;

use crate::types::Color;

const COMMON: [&str; 2] = [include_str!("en/common.ftl"), include_str!("ja/common.ftl")];
const TERMINAL: [&str; 2] = [include_str!("en/terminal.ftl"), include_str!("ja/terminal.ftl")];

static BUNDLES: Lazy<[FluentBundle<FluentResource>; 2]> = Lazy::new(|| Language::ALL.map(Language::bundle));

/// A [`Message`], as in `message!("mate-exact", plies = 3)`.
macro_rules! message {
    ($id:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::messages::Message::new($id)$(.with_text(stringify!($name).trim_start_matches("r#"), &$value))*
    };
}
pub(crate) use message;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    English,
    Japanese,
}

impl Language {
    pub const ALL: [Self; 2] = [Self::English, Self::Japanese];

    pub fn tag(self) -> &'static str {
        ["en", "ja"][self as usize]
    }

    pub fn say(self, message: impl Into<Message>) -> String {
        let (Message { id, texts, parts }, bundle) = (message.into(), &BUNDLES[self as usize]);
        let arguments = FluentArgs::from_iter(
            texts.into_iter().chain(parts.into_iter().map(|(name, part)| (name, self.say(part)))),
        );
        let pattern = bundle.get_message(&id).and_then(|message| message.value());
        // A variable that is not given stays in the text, as `{$name}`.
        pattern.map_or(id, |pattern| bundle.format_pattern(pattern, Some(&arguments), &mut Vec::new()).into())
    }

    /// The messages that pages use, by their ids.
    pub fn common_templates(self) -> Vec<(String, String)> {
        ids(COMMON[self as usize]).into_iter().map(|id| (id.clone(), self.say(Message::new(id)))).collect()
    }

    fn bundle(self) -> FluentBundle<FluentResource> {
        let mut bundle = FluentBundle::new_concurrent(vec![self.tag().parse().expect("the tag is valid")]);
        // Terminals show the marks that isolate right-to-left text.
        bundle.set_use_isolating(false);
        for text in [COMMON[self as usize], TERMINAL[self as usize]] {
            bundle.add_resource(resource(text)).expect("no id comes twice");
        }
        bundle
    }
}

fn resource(text: &str) -> FluentResource {
    FluentResource::try_new(text.into()).expect("the catalogue is valid")
}

fn ids(text: &str) -> Vec<String> {
    let id =
        |entry: &Entry<&str>| if let Entry::Message(message) = entry { Some(message.id.name.into()) } else { None };
    resource(text).entries().filter_map(id).collect()
}

/// An entry of the catalogue, with its variables. It prints in English, and can be an error.
#[derive(Clone, Debug)]
pub struct Message {
    id: String,
    texts: Vec<(&'static str, String)>,
    parts: Vec<(&'static str, Message)>,
}

impl Message {
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), texts: Vec::new(), parts: Vec::new() }
    }

    /// Text that is the same in any language.
    pub fn plain(text: impl fmt::Display) -> Self {
        message!("plain", text = text)
    }

    pub fn with_text(mut self, name: &'static str, text: &dyn fmt::Display) -> Self {
        self.texts.push((name, text.to_string()));
        self
    }

    /// With a variable that is itself translated.
    pub fn with(mut self, name: &'static str, part: impl Into<Self>) -> Self {
        self.parts.push((name, part.into()));
        self
    }
}

impl From<Color> for Message {
    fn from(color: Color) -> Self {
        Self::new(["black", "white"][color])
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Language::English.say(self.clone()))
    }
}

impl serde::Serialize for Message {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl std::error::Error for Message {}

#[cfg(all(test, feature = "cli", not(emulated)))]
mod tests {
    use super::*;

    #[test]
    fn both_languages_have_every_message_that_the_source_names() {
        let [english, japanese] = [0, 1].map(|language| [ids(COMMON[language]), ids(TERMINAL[language])].concat());
        assert_eq!(english, japanese);
        let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).into_iter().flatten();
        let source: String = files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect();
        let calls = source.split(concat!("message", "!(")).skip(1);
        let named: Vec<&str> =
            calls.filter_map(|call| call.trim_start().strip_prefix('"')?.split('"').next()).collect();
        assert!(named.len() > 80);
        assert_eq!(Vec::from_iter(named.iter().filter(|id| !english.iter().any(|known| known == *id))), [&""; 0]);
    }

    #[test]
    fn variables_stay_text_and_parts_are_translated() {
        let message = message!("analyse-title-ended", name = "{ $count }", count = 3).with("outcome", Color::White);
        assert_eq!(
            Language::ALL.map(|it| it.say(message.clone())),
            ["{ $count }: 3 moves, White", "{ $count }: 3手、後手"]
        );
    }
}
