//! Finding the games to review.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::analysis::book::DistinctGames;
use crate::analysis::review::is_annotated;
use crate::cli::input;
use crate::record::Record;

/// A game, and where it is from.
pub struct Game {
    pub file: PathBuf,
    /// The file's path within the folder that was given, or its name.
    pub label: PathBuf,
    /// If the file has several.
    pub number: Option<usize>,
    pub record: Record,
}

impl Game {
    pub fn name(&self) -> String {
        let label = input::name(&self.label);
        self.number.map_or(label.clone(), |number| format!("{label}, game {number}"))
    }
}

/// Leaves out each earlier review whose game is there too.
pub fn drop_reviews(games: &mut Vec<Game>) {
    let last_key = |game: &Game| game.record.board(game.record.last()).key();
    let mut originals = HashMap::<u64, Vec<&Record>>::new();
    for game in games.iter().filter(|game| !is_annotated(&game.record)) {
        originals.entry(last_key(game)).or_default().push(&game.record);
    }
    let has_original =
        |game: &Game| originals.get(&last_key(game)).into_iter().flatten().any(|it| it.is_same_game(&game.record));
    let are_reviews: Vec<bool> = games.iter().map(|game| is_annotated(&game.record) && has_original(game)).collect();
    let mut are_reviews = are_reviews.into_iter();
    games.retain(|_| are_reviews.next() == Some(false));
}

/// Keeps one form of each game, so that a sum over them is true.
pub fn drop_copies(games: &mut Vec<Game>) {
    let (mut seen, mut distinct) = (HashSet::new(), DistinctGames::default());
    for (index, game) in games.iter().enumerate() {
        let file = game.file.canonicalize().unwrap_or_else(|_| game.file.clone());
        if seen.insert((file.clone(), game.number)) {
            distinct.add(&file, &game.record, game.number.is_none(), |_| index);
        }
    }
    let (kept, mut indexes) = (HashSet::<usize>::from_iter(distinct.into_values()), 0..);
    games.retain(|_| indexes.next().is_some_and(|index| kept.contains(&index)));
}

/// At least one game. Earlier reviews in the output folder, `reviews`, are left out.
pub fn gather(source: &Path, wanted: Option<u32>, reviews: Option<&Path>) -> Result<Vec<Game>> {
    let (reviews, mut games) = (reviews.and_then(|folder| folder.canonicalize().ok()), Vec::new());
    let mut add = |file: &Path, label: &Path, records: Vec<Record>| {
        let is_alone = records.len() == 1;
        games.extend((1..).zip(records).map(|(number, record)| Game {
            file: file.into(),
            label: label.into(),
            number: (!is_alone).then_some(number),
            record,
        }));
    };
    if source.is_dir() {
        ensure!(wanted.is_none(), "--game chooses within a file, and {} is a folder", source.display());
        for found in input::folder(source) {
            let (file, parsed) = found?;
            let mut below = file.ancestors().take_while(|folder| *folder != source);
            let is_in_output = below.any(|folder| reviews.is_some() && folder.canonicalize().ok() == reviews);
            if !(is_in_output && parsed.games.iter().all(is_annotated)) {
                add(&file, file.strip_prefix(source)?, input::report_warnings(parsed));
            }
        }
    } else {
        let records = input::games(source)?;
        let records = if let Some(number) = wanted { vec![input::pick(records, number, source)?] } else { records };
        let label = source.file_name().filter(|_| source.exists() || input::is_stream(source));
        add(source, Path::new(label.unwrap_or("position".as_ref())), records);
    }
    ensure!(!games.is_empty(), "{} holds no game record", source.display());
    Ok(games)
}
