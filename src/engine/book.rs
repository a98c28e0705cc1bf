//! Finding and opening the book that the options name.

use std::io;
use std::path::{Path, PathBuf};

use super::files::priority_books;
use super::status::Warning;
use crate::book::Book;
use crate::play::{BookOptions, INTERNAL};
use crate::sys::file::FileStamp;
use crate::sys::folders::locate;

const NO_BOOK: &str = "no_book";
/// YaneuraOu's default.
const STANDARD_BOOK: &str = "standard_book.db";

#[derive(PartialEq, Eq)]
enum Origin {
    BuiltIn,
    /// In order of priority.
    Files(Vec<(PathBuf, Option<FileStamp>)>),
}

/// Which books an empty `BookFile` may stand for, in order of preference.
#[derive(Clone, Copy)]
pub(super) struct DefaultBooks {
    /// YaneuraOu's default, in `BookDir`.
    pub standard: bool,
    /// The built-in book. It was made with the built-in network, and would hold back a stronger one.
    pub built_in: bool,
}

impl Origin {
    /// As in YaneuraOu, a missing `x.db` stands for `x.ybb`. A file that is not in `BookDir` may be named by itself.
    fn of(options: &BookOptions, defaults: DefaultBooks) -> Option<Self> {
        let BookOptions { is_on, folder, file, .. } = options;
        match &**file {
            _ if !is_on => None,
            NO_BOOK => None,
            INTERNAL => Some(Self::BuiltIn),
            "" => {
                let standard = Path::new(folder).join(STANDARD_BOOK);
                let forms = [locate(&standard), locate(standard.with_extension("ybb"))];
                // A folder that the user named must have the book, so that its absence is reported.
                let is_named = !folder.is_empty() && *folder != BookOptions::default().folder;
                let is_wanted = is_named || !priority_books(&forms[0]).is_empty();
                let found = forms.iter().find(|path| path.is_file()).or(is_wanted.then_some(&forms[0]));
                let found = found.filter(|_| defaults.standard).cloned();
                found.map(Self::file).or(defaults.built_in.then_some(Self::BuiltIn))
            }
            _ => {
                let named = Path::new(folder).join(file);
                let binary = file.ends_with(".db").then(|| named.with_extension("ybb"));
                let mut choices = [Some(named.clone()), binary, Some(file.into())].into_iter().flatten().map(locate);
                Some(Self::file(choices.find(|path| path.exists()).unwrap_or_else(|| locate(named))))
            }
        }
    }

    fn file(path: PathBuf) -> Self {
        let mut paths = priority_books(&path);
        paths.extend((paths.is_empty() || path.exists()).then_some(path));
        Self::Files(paths.into_iter().map(|path| (path.clone(), FileStamp::of_path(&path))).collect())
    }
}

/// Keeps the last book, so that it is not read again for each game.
#[derive(Default)]
pub(super) struct BookCache {
    open: Option<(Origin, Book)>,
    is_disabled: bool,
}

impl BookCache {
    /// One that never opens a book.
    pub fn disabled() -> Self {
        Self { open: None, is_disabled: true }
    }

    /// An engine can play without its book, so one that cannot be read is only a warning.
    pub fn update(&mut self, options: &BookOptions, defaults: DefaultBooks, warnings: &mut Vec<Warning>) {
        let wanted = Origin::of(options, defaults).filter(|_| !self.is_disabled);
        self.open.take_if(|(origin, _)| wanted.as_ref() != Some(origin));
        let Some(origin) = wanted.filter(|_| self.open.is_none()) else { return };
        let book = match &origin {
            Origin::BuiltIn => Some(Book::built_in()),
            Origin::Files(files) => {
                let books = files.iter().rev().filter_map(|(path, _)| {
                    let warn = |error: &io::Error| {
                        warnings.push(Warning::Book { path: path.clone(), cause: error.to_string() })
                    };
                    Book::open(path).inspect_err(warn).ok()
                });
                books.reduce(|fallback, book| book.or(fallback))
            }
        };
        self.open = book.map(|book| (origin, book));
    }

    pub fn book(&self) -> Option<&Book> {
        self.open.as_ref().map(|(_, book)| book)
    }

    /// For people to read.
    pub fn describe(&self) -> Option<String> {
        self.open.as_ref().map(|(origin, book)| match origin {
            Origin::BuiltIn => format!("built in, with {} positions", book.positions()),
            Origin::Files(files) => {
                let paths = Vec::from_iter(files.iter().map(|(path, _)| path.display().to_string()));
                format!("{} with {} positions", paths.join(", "), book.positions())
            }
        })
    }
}
