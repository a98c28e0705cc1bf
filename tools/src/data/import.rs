//! Training data from a match's log, and from game records.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use idaten::unstable::{MATE, PAWN};
use idaten::{Color, Outcome, Packing, Position, RecordFormat};

use super::{Game, GameId, Record, ScoredMove};
use crate::files::cannot_read;
use crate::play::{self, GameResult, Termination};

pub const MATCH_LOG: &str = "games.jsonl";
/// The lab's own score for a mate at once. Other programs write anything from 30,000 up.
const MATE_CENTIPAWNS: i32 = 100_000;

pub fn is_import(path: &Path) -> bool {
    path.ends_with(MATCH_LOG) || RecordFormat::named(path).is_some()
}

/// A score in centipawns, on the scale of training data.
pub fn from_centipawns(centipawns: i32) -> i16 {
    let size = match centipawns.saturating_abs() {
        size @ ..30_000 => size * PAWN / 100,
        size => MATE - (MATE_CENTIPAWNS - size).clamp(0, 200),
    };
    (size * centipawns.signum()) as i16
}

/// Counts what it leaves out.
#[derive(Default)]
pub struct Importer {
    keeps_unscored: bool,
    positions: u64,
    unscored: u64,
    unusable_games: u64,
}

impl Importer {
    pub fn new(keeps_unscored: bool) -> Self {
        Self { keeps_unscored, ..Self::default() }
    }

    /// Gives `each` the games in the first `size` bytes of a file, and returns the CRC of those bytes.
    pub fn read(&mut self, path: &Path, size: u64, each: &mut dyn FnMut(Game) -> Result<()>) -> Result<u32> {
        let mut checksum = crc32fast::Hasher::new();
        if !path.ends_with(MATCH_LOG) {
            for record in idaten::Game::read_file(path)? {
                let (position, scores) = (record.position(), record_scores(&record));
                checksum.update(format!("{} {scores:?}", position.to_usi()).as_bytes());
                let result = record.outcome().or_else(|| position.outcome(Default::default()));
                self.add(&position, &scores, result.filter(|it| it.winner.is_some() || it.is_draw()), each)?;
            }
            return Ok(checksum.finalize());
        }
        let mut lines = BufReader::new(File::open(path).with_context(|| cannot_read(path))?.take(size));
        for number in 1.. {
            let mut line = String::new();
            lines.read_line(&mut line).with_context(|| cannot_read(path))?;
            let game = match serde_json::from_str::<play::Game>(&line) {
                // The match may be writing its last line.
                Err(_) if !line.ends_with('\n') => break,
                game => game.with_context(|| format!("{}, line {number}", path.display()))?,
            };
            checksum.update(line.as_bytes());
            let position: Position = format!("sfen {} moves {}", game.start, game.moves.join(" ")).parse()?;
            let winner = Color::ALL.into_iter().find(|&color| game.result == GameResult::won_by(Some(color)));
            let outcome =
                if let Termination::Ending(ending) = game.reason { Some(Outcome::new(ending, winner)) } else { None };
            self.add(
                &position,
                &[vec![None; game.opening_plies.min(game.moves.len())], game.scores].concat(),
                outcome,
                each,
            )?;
        }
        Ok(checksum.finalize())
    }

    /// Each run of scored moves becomes a game. `scores` are in centipawns for the mover.
    fn add(
        &mut self,
        position: &Position,
        scores: &[Option<i32>],
        outcome: Option<Outcome>,
        each: &mut dyn FnMut(Game) -> Result<()>,
    ) -> Result<()> {
        let Some(Outcome { winner, ending, .. }) = outcome.filter(|_| position.to_packed(Packing::YaneuraOu).is_some())
        else {
            self.unusable_games += 1;
            return Ok(());
        };
        // Formats differ in the move number that they start from.
        let mut renumbered = Position::from_board(position.boards()[0], 1);
        position.moves().iter().try_for_each(|&mv| renumbered.make(mv))?;
        let id = GameId { run: crc32fast::hash(renumbered.to_usi().as_bytes()).into(), number: GameId::IMPORTED };
        let (first_ply, mut part) = (position.ply() as usize - position.moves().len(), None::<Game>);
        for (index, (&board, &mv)) in position.boards().iter().zip(position.moves()).enumerate() {
            let score = scores.get(index).copied().flatten().or(self.keeps_unscored.then_some(0));
            part.take_if(|part| score.is_none() || part.moves.len() == Game::MAX_MOVES).map_or(Ok(()), &mut *each)?;
            let Some(score) = score.map(from_centipawns) else {
                self.unscored += 1;
                continue;
            };
            self.positions += 1;
            let (scored_move, ply) = (ScoredMove { mv: Some(mv), score }, (first_ply + index).try_into().unwrap_or(0));
            match &mut part {
                Some(part) => part.moves.push(scored_move),
                None => part = Some(Game::starting_with(&Record { board, ply, scored_move, winner }, id, Some(ending))),
            }
        }
        part.map_or(Ok(()), each)
    }

    pub fn warnings(&self) -> Result<Vec<String>> {
        ensure!(
            self.positions > 0 || self.unscored == 0,
            "the games have no scores: `idaten-lab data rescore` gives them some"
        );
        let kinds = [
            (self.unscored, "moves that have no score"),
            (self.unusable_games, "games with no result, a fault or a missing king"),
        ];
        Ok(kinds
            .into_iter()
            .filter(|&(count, _)| count > 0)
            .map(|(count, what)| format!("warning: left out {count} {what}"))
            .collect())
    }
}

/// The scores that CSA clients send with their moves, as `'** SCORE LINE`. Those are Black's.
fn record_scores(record: &idaten::Game) -> Vec<Option<i32>> {
    let mut mover = !record.position_at(idaten::NodeId::ROOT).side_to_move();
    let score = |node| {
        mover = !mover;
        let mut scores =
            record.comments(node).iter().filter_map(|it| it.strip_prefix("* ")?.split(' ').next()?.parse::<i32>().ok());
        scores.next().map(|score| if mover == Color::Black { score } else { score.saturating_neg() })
    };
    record.main_line().map(score).collect()
}
