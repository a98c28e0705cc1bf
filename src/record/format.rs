//! The formats that a record can be written in.

use std::{fmt, path::Path};

use super::{Encoding, Record, csa, jkf, kif};

/// A format that a game can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A `position` line of the main line, up to any illegal move.
    Usi,
    /// The last position of that line.
    Sfen,
    Kif,
    Ki2,
    Csa,
    Jkf,
    /// The last position as a diagram.
    Bod,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 7] = [Self::Usi, Self::Sfen, Self::Kif, Self::Ki2, Self::Csa, Self::Jkf, Self::Bod];

    /// In lower case.
    pub fn name(self) -> &'static str {
        ["usi", "sfen", "kif", "ki2", "csa", "jkf", "bod"][self as usize]
    }

    /// The format that a file of this name should be written in.
    #[doc(hidden)]
    pub fn named(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?.to_ascii_lowercase();
        let name = if matches!(&*extension, "kifu" | "ki2u") { &extension[..3] } else { &extension };
        Self::ALL.into_iter().find(|format| format.name() == name)
    }

    /// The encoding that other programs expect of a file with this name.
    #[doc(hidden)]
    pub fn usual_encoding(self, path: &Path) -> Encoding {
        let is_named_so = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(self.name()));
        if is_named_so && matches!(self, Self::Kif | Self::Ki2 | Self::Bod) {
            Encoding::ShiftJis
        } else {
            Encoding::Utf8
        }
    }

    /// What stands between games, if the format can hold several.
    fn separator(self) -> Option<&'static str> {
        match self {
            Self::Usi | Self::Sfen => Some(""),
            Self::Csa => Some("/\n"),
            Self::Kif | Self::Ki2 | Self::Jkf | Self::Bod => None,
        }
    }

    pub(super) fn text(self, record: &Record, encoding: Encoding) -> String {
        match self {
            Self::Usi => record.to_position().to_usi() + "\n",
            Self::Sfen => record.to_position().to_sfen() + "\n",
            Self::Kif => kif::write_kif(record, encoding),
            Self::Ki2 => kif::write_ki2(record, encoding),
            Self::Csa => csa::write_for(record, encoding),
            Self::Jkf => jkf::write(record),
            Self::Bod => kif::write_bod(record),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name().to_uppercase())
    }
}

/// What would be lost by writing a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WriteError {
    #[error("there are {count} games, and a {format} file holds one")]
    SeveralGames { format: Format, count: usize },
    #[error("{} has no {letter:?}", encoding.name())]
    Unencodable { encoding: Encoding, letter: char },
}

/// A whole file.
pub fn write(games: &[Record], format: Format, encoding: Encoding) -> Result<Vec<u8>, WriteError> {
    if games.len() > 1 && format.separator().is_none() {
        return Err(WriteError::SeveralGames { format, count: games.len() });
    }
    let texts: Vec<String> = games.iter().map(|game| format.text(game, encoding)).collect();
    let text = texts.join(format.separator().unwrap_or_default());
    encoding.encode(text).map_err(|letter| WriteError::Unencodable { encoding, letter })
}
