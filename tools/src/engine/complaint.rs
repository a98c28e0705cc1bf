//! The `info string` lines in which an engine says that it is not playing as it was told.

/// What a line means for a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Complaint {
    /// Idaten plays without a setting, so a result would be of something else than it says.
    Fallback,
    /// Idaten has doubts, but plays as it was told.
    Warning,
    /// YaneuraOu plays without its book. Under its defaults that is usual, since it comes with none.
    UnreadBook,
    /// An option file has set something. Behind a wrapper, it may be a file that we have not found.
    OptionFile,
}

const IDATEN_SETS: &str = "_options.txt sets ";
const YANEURAOU_SETS: &str = "engine option override. name = ";

/// How each line starts, and what comes later in it. The tests pin Idaten's to its own messages.
const PATTERNS: [(&str, &str, Complaint); 12] = [
    ("cannot allocate a hash ", "", Complaint::Fallback),
    ("cannot start ", " threads: ", Complaint::Fallback),
    ("cannot bind the threads ", "", Complaint::Fallback),
    ("cannot read the book ", "", Complaint::Fallback),
    ("unknown option ", "", Complaint::Fallback),
    ("option ", " takes ", Complaint::Fallback),
    ("the network looks wrong: ", "", Complaint::Warning),
    ("", "_options.txt: ", Complaint::Warning),
    ("", ": LS_BUCKET_MODE is ignored: ", Complaint::Warning),
    ("Error! : can't read file : ", "", Complaint::UnreadBook),
    ("", IDATEN_SETS, Complaint::OptionFile),
    (YANEURAOU_SETS, "", Complaint::OptionFile),
];

impl Complaint {
    pub fn of(line: &str) -> Option<Self> {
        PATTERNS.iter().find(|(start, later, _)| line.starts_with(start) && line.contains(later)).map(|row| row.2)
    }
}

/// The names and values in a line of [`Complaint::OptionFile`].
pub fn settings_in(line: &str) -> Vec<(&str, &str)> {
    match line.split_once(IDATEN_SETS) {
        Some((_, settings)) => settings.split(", ").filter_map(|setting| setting.split_once('=')).collect(),
        None => Vec::from_iter(line.trim_start_matches(YANEURAOU_SETS).split_once(" , value = ")),
    }
}

#[cfg(test)]
mod tests {
    use idaten::Warning;

    use super::*;

    #[test]
    fn idatens_own_messages_are_known() {
        let (cause, mut engine) = (|| "line 1: unknown option X".to_owned(), idaten::Engine::new());
        let fallbacks = [
            Warning::Hash { requested_mib: 8192 }.to_string(),
            Warning::Threads { requested: 9, cause: cause() }.to_string(),
            Warning::Binding { cause: cause() }.to_string(),
            Warning::Book { path: "mine.db".into(), cause: cause() }.to_string(),
            engine.set_option("EvalShape", "round").unwrap_err().to_string(),
            engine.set_option("Nothing", "1").unwrap_err().to_string(),
        ];
        for line in fallbacks {
            assert_eq!(Complaint::of(&line), Some(Complaint::Fallback), "{line}");
        }
        let path = "eval/eval_options.txt".into();
        for warning in [Warning::Network { cause: cause() }, Warning::OptionFile { path, cause: cause() }] {
            assert_eq!(Complaint::of(&warning.to_string()), Some(Complaint::Warning), "{warning}");
        }
    }

    #[test]
    fn both_engines_say_what_an_option_file_has_set() {
        for (line, settings) in [
            ("a/engine_options.txt sets SkillLevel=0, Hash=1", &[("SkillLevel", "0"), ("Hash", "1")][..]),
            ("engine option override. name = FV_SCALE , value = 24", &[("FV_SCALE", "24")]),
        ] {
            assert_eq!((Complaint::of(line), &settings_in(line)[..]), (Some(Complaint::OptionFile), settings));
        }
    }
}
