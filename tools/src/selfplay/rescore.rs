//! Labelling positions again, with a network in this process or with any USI engine.

use std::path::Path;
use std::sync::mpsc::sync_channel;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use idaten::Position;
use idaten::unstable::{MATE, is_same};

use super::game::task;
use super::jobs::run_jobs;
use super::player::{Evaluator, NodeLimit, Player};
use super::writer::{ShardWriter, Totals, run_hash};
use crate::data::{Game, GameId, Inputs, from_centipawns};
use crate::engine::{Deadline, Engine, Process, Time};
use crate::hash::hash_prefixes;
use crate::monitor::Monitor;
use crate::stop::{Stop, Stopped};

pub enum Labeller {
    Network { evaluator: Evaluator, nodes: u64 },
    Engine(Box<Engine>),
}

enum Worker<'a> {
    Network(Box<Player>),
    Engine(&'a Engine, Process),
}

impl Labeller {
    /// Writes the games with new scores, and with their own moves and results. It adds those that the shard lacks.
    pub fn rescore(&self, mut inputs: Inputs, path: &Path, threads: usize, monitor: Monitor) -> Result<Totals> {
        ensure!(!inputs.files.iter().any(|file| is_same(&file.0, path)), "{} is a file being read", path.display());
        let data = hash_prefixes(inputs.files.iter().map(|(file, size)| (file.as_path(), *size)))?;
        let run = run_hash(&match self {
            Self::Network { evaluator, nodes } => format!("{data} {} {nodes}", evaluator.name),
            Self::Engine(engine) => format!("{data} {}", serde_json::to_string(&engine.identity()?)?),
        });
        let shard = ShardWriter::open(path, run, "holds other data, or the scores of another search", monitor)?;
        inputs.keeps_unscored = true;
        let (sender, games) = sync_channel(threads);
        let (read, scored) = std::thread::scope(|scope| {
            let (present, mut numbers) = (&shard.present, 0..u32::MAX);
            let reader = scope.spawn(move || {
                inputs.each_game(monitor, |game| match numbers.next().context("there are too many games")? {
                    number if present.contains(&number) => Ok(()),
                    number => Ok(sender.send(Game { id: GameId { run, number }, ..game }).map_err(|_| Stopped)?),
                })
            });
            let work = |worker: &mut Worker, game, stop: &Stop| shard.add(&worker.rescore(game, stop)?);
            let scored = run_jobs(games.into_iter(), threads, monitor.stop, || self.worker(monitor.stop), work);
            (reader.join().expect("the reader does not panic"), scored)
        });
        scored.and(read).and_then(|()| shard.finish())
    }

    fn worker(&self, stop: &Stop) -> Result<Worker<'_>> {
        Ok(match self {
            Self::Network { evaluator, nodes } => {
                Worker::Network(Box::new(Player::new(evaluator, NodeLimit::soft(*nodes))?))
            }
            Self::Engine(engine) => Worker::Engine(engine, engine.start(Default::default(), stop)?),
        })
    }
}

impl Worker<'_> {
    fn rescore(&mut self, mut game: Game, stop: &Stop) -> Result<Game> {
        match self {
            Self::Network(player) => player.new_game(),
            Self::Engine(engine, process) => {
                process.get_ready(engine.spec.timeout).with_context(|| format!("cannot start {}", engine.name))?;
                engine.ensure_as_probed(process)??;
                process.send("usinewgame");
            }
        }
        let mut position = Position::from_board(game.start, game.first_ply.max(1).into());
        for scored_move in &mut game.moves {
            stop.check()?;
            scored_move.score = if position.legal_moves().is_empty() { -MATE as i16 } else { self.score(&position)? };
            // Only a game's last move may be missing or illegal.
            scored_move.mv.into_iter().for_each(|mv| _ = position.make(mv));
        }
        Ok(game)
    }

    fn score(&mut self, position: &Position) -> Result<i16> {
        match self {
            Self::Network(player) => {
                Ok(player.think(&mut task(position.clone())).context("there is no move")?.1 as i16)
            }
            Self::Engine(Engine { spec, name, .. }, process) => {
                let move_ms = if let Some(Time::Fixed { move_ms }) = spec.limit.time { move_ms } else { 0 };
                let (line, deadline) =
                    (position.to_usi(), Deadline::after(spec.timeout + Duration::from_millis(move_ms)));
                process.send(&format!("{line}\ngo{}", spec.limit.go_words()));
                let (best, _) = process.best_move(deadline).with_context(|| format!("{name} failed on {line}"))?;
                let score = best.score.map(from_centipawns).or((best.word == "win").then_some(MATE as i16 - 1));
                score.with_context(|| format!("{name} gave no score for {line}"))
            }
        }
    }
}
