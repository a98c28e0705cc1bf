//! The games that a book has counted, so that a copy, an autosave or a review of one is not another game.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::MARK;
use crate::analysis::review::is_annotated;
use crate::board::{Board, Ending, Position, START_SFEN};
use crate::record::{Record, header};
use crate::sys::Sha256;
use crate::types::{Move, Square};

const HASH_DIGITS: usize = 12;
/// Two records with this many moves, all the same, are of one game wherever they lie. Shorter ones may just share an opening.
const DISTINCTIVE_MOVES: usize = 50;

/// A game's name in the list.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct GameId {
    /// A hash of the players, start time and start position, then three characters for each move. So a game's trail starts
    /// with that of its autosave.
    trail: String,
    /// A hash of the file's name and folder, since short undated games with the same moves may be two games. It is
    /// empty for a dated game or a review, which is the same game in any file.
    place: String,
}

/// How many of a game's moves have been counted.
#[derive(Clone, Copy, Default)]
pub struct Progress {
    pub in_any_run: usize,
    pub in_this_run: usize,
    /// Whether it may come again with more moves.
    is_open: bool,
    /// How many games the list held before it. Its id may change, but this does not.
    index: usize,
}

#[derive(Default)]
pub struct CountedGames {
    games: BTreeMap<GameId, Progress>,
    /// By the hash that starts a trail: its SFEN, unless that is the usual start.
    starts: HashMap<String, String>,
    /// How often this run has met each undated game in each place.
    repeats: HashMap<String, u32>,
}

impl CountedGames {
    pub fn read(header_comments: &[String]) -> Self {
        let parse = |word: &str| {
            let [trail, place, count] = word.split(':').collect::<Vec<_>>().try_into().ok()?;
            let (in_any_run, is_open) = (count.trim_end_matches('+').parse().ok()?, count.ends_with('+'));
            Some((GameId { trail: trail.into(), place: place.into() }, in_any_run, is_open))
        };
        let mut list = Self::default();
        for line in header_comments.iter().filter_map(|line| listed_game(line)) {
            let (word, start) = line.split_once(' ').unzip();
            let Some((id, in_any_run, is_open)) = parse(word.unwrap_or(line)).filter(|_| line.is_ascii()) else {
                continue;
            };
            list.starts.extend(id.trail.get(..HASH_DIGITS).map(str::to_owned).zip(start.map(str::to_owned)));
            list.games.insert(id, Progress { in_any_run, in_this_run: 0, is_open, index: list.games.len() });
        }
        list
    }

    pub fn write(&self, header_comments: &mut Vec<String>) {
        header_comments.retain(|line| listed_game(line).is_none());
        header_comments.extend(self.games.iter().map(|(id @ GameId { trail, place }, progress)| {
            let start = self.start(id).map(|sfen| format!(" {sfen}")).unwrap_or_default();
            format!(
                "{MARK}game {trail}:{place}:{}{}{start}",
                progress.in_any_run,
                if progress.is_open { "+" } else { "" }
            )
        }));
    }

    pub fn is_empty(&self) -> bool {
        self.games.is_empty()
    }

    /// The entry of a game whose main line is `position`. `is_alone` says that its file holds no other.
    pub fn entry(&mut self, file: &Path, game: &Record, position: &Position, is_alone: bool) -> &mut Progress {
        let is_dated = game.headers.get(header::START_TIME).is_some_and(|time| !time.is_empty());
        let mut id = GameId { trail: trail(game, position), place: String::new() };
        let start = position.boards()[0].to_sfen(1);
        if start != START_SFEN {
            self.starts.insert(id.trail[..HASH_DIGITS].to_owned(), start);
        }
        if !is_dated && !is_annotated(game) {
            let place =
                |file: &Path| String::from_iter(file.iter().rev().take(2).map(|it| format!("/{}", it.display())));
            let repeat = self.repeats.entry(format!("{}{}", id.trail, place(file))).or_default();
            *repeat += 1;
            // A conversion differs only in its extension.
            id.place = hash(&format!("{} {repeat}", place(&file.with_extension(""))));
        }
        let is_unfinished = game.outcome().is_none_or(|it| matches!(it.ending, Ending::Interrupted | Ending::Sealed));
        // In a list of undated games, one may well go on from where another stops.
        let is_open = is_unfinished && (is_alone || id.place.is_empty());
        self.join(id, is_open)
    }

    /// Takes in the games of another book, and calls `on_shared` with each move that both have counted.
    pub fn absorb(&mut self, other: Self, mut on_shared: impl FnMut(&Board, Move)) {
        self.starts.extend(other.starts);
        for (id, theirs) in other.games {
            let (start, trail) = (self.start(&id).map_or(START_SFEN, String::as_str).parse(), id.trail.clone());
            let ours = self.join(id, theirs.is_open);
            let shared = ours.in_any_run.min(theirs.in_any_run);
            ours.in_any_run = ours.in_any_run.max(theirs.in_any_run);
            let (Ok::<Position, _>(mut position), Some(codes)) = (start, trail.as_bytes().get(HASH_DIGITS..)) else {
                continue;
            };
            for code in codes.chunks(3).take(shared) {
                let Some(mv) = position.legal_moves().into_iter().find(|&mv| move_code(mv) == code) else { break };
                if is_first_visit(position.boards()) {
                    on_shared(position.board(), mv);
                }
                position.make(mv).expect("the move is legal");
            }
        }
    }

    fn start(&self, id: &GameId) -> Option<&String> {
        self.starts.get(id.trail.get(..HASH_DIGITS)?)
    }

    /// A game's entry, which is that of another form of it if the list has one.
    fn join(&mut self, mut id: GameId, is_open: bool) -> &mut Progress {
        let mut progress = Progress { is_open, index: self.games.len(), ..Progress::default() };
        if let Some((known, old)) = self.find(&id, is_open).and_then(|known| self.games.remove_entry(&known)) {
            let goes_on = |trail: &str, other: &str, is_open| is_open || trail.len() < other.len();
            let is_open = goes_on(&id.trail, &known.trail, is_open) && goes_on(&known.trail, &id.trail, old.is_open);
            progress = Progress { is_open, ..old };
            id = GameId { trail: id.trail.max(known.trail), place: id.place.max(known.place) };
        }
        self.games.entry(id).or_insert(progress)
    }

    /// The same game in the list: with the same moves, or with more if this one is open, or with fewer if that one is.
    fn find(&self, id: &GameId, is_open: bool) -> Option<GameId> {
        let from = |trail: &str, place: &str| self.games.range(GameId { trail: trail.into(), place: place.into() }..);
        let is_distinctive = |trail: &str| trail.len() >= HASH_DIGITS + 3 * DISTINCTIVE_MOVES;
        let is_here =
            |known: &GameId, shared: &str| known.place == id.place || id.place.is_empty() || is_distinctive(shared);
        let with_trail = |trail: &str| {
            let mut candidates = [id.place.as_str(), ""].into_iter().filter_map(|place| from(trail, place).next());
            candidates.find(|(known, _)| known.trail == trail && (known.place.is_empty() || is_here(known, trail)))
        };
        let longer = || {
            let mut longer = from(&id.trail, "").take_while(|(known, _)| is_open && known.trail.starts_with(&id.trail));
            longer.find(|(known, _)| is_here(known, &id.trail))
        };
        let shorter = || {
            let mut found =
                (HASH_DIGITS..id.trail.len()).step_by(3).rev().filter_map(|length| with_trail(&id.trail[..length]));
            found.find(|(_, progress)| progress.is_open)
        };
        with_trail(&id.trail).or_else(longer).or_else(shorter).map(|(known, _)| known.clone())
    }
}

/// One value for each game: that of its longest form, or else of the first.
pub struct DistinctGames<T> {
    counted: CountedGames,
    /// Each game's number of moves, and its value.
    kept: Vec<(usize, T)>,
}

impl<T> Default for DistinctGames<T> {
    fn default() -> Self {
        Self { counted: CountedGames::default(), kept: Vec::new() }
    }
}

impl<T> DistinctGames<T> {
    /// `file` must be canonical. `is_alone` says that it holds no other game.
    pub fn add(&mut self, file: &Path, game: &Record, is_alone: bool, value: impl FnOnce(&Position) -> T) {
        let position = game.to_position();
        let (index, moves) = (self.counted.entry(file, game, &position, is_alone).index, position.moves().len());
        match self.kept.get_mut(index) {
            None => self.kept.push((moves, value(&position))),
            Some(kept) if moves > kept.0 => *kept = (moves, value(&position)),
            Some(_) => {}
        }
    }

    pub fn into_values(self) -> impl Iterator<Item = T> {
        self.kept.into_iter().map(|(_, value)| value)
    }
}

fn listed_game(comment: &str) -> Option<&str> {
    comment.strip_prefix(MARK)?.strip_prefix("game ")
}

fn trail(game: &Record, position: &Position) -> String {
    let headers = [header::BLACK, header::WHITE, header::START_TIME].map(|it| game.headers.get(it).unwrap_or_default());
    let mut trail = hash(&format!("{} {}", position.boards()[0].to_sfen(1), headers.join("\n")));
    trail.extend(position.moves().iter().flat_map(|&mv| move_code(mv)).map(char::from));
    trail
}

/// Base 36 holds each origin, destination and promotion in three digits.
fn move_code(mv: Move) -> [u8; 3] {
    let number = (mv.origin_index() * Square::COUNT + mv.to().index()) * 2 + usize::from(mv.is_promotion());
    [number / 36 / 36, number / 36 % 36, number % 36].map(|digit| b"0123456789abcdefghijklmnopqrstuvwxyz"[digit])
}

/// Whether the last of a game's boards so far is new. A repeated position counts once for a game.
pub fn is_first_visit(boards: &[Board]) -> bool {
    boards.split_last().is_some_and(|(last, earlier)| !earlier.contains(last))
}

fn hash(text: &str) -> String {
    Sha256::of(text.as_bytes()).to_string()[..HASH_DIGITS].to_owned()
}
