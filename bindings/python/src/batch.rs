//! Whole arrays of packed positions, on many threads. Results are the bytes of NumPy records.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use idaten::{
    Decision, EngineError, Limits, MateVerdict, Move, Packing, Position, Score, ShardError, ShardGame, SyncEngine,
    Timer,
};
use pyo3::prelude::*;

use crate::interrupt::Interrupt;
use crate::{bad, failure};

/// A mate in `n` plies scores this less `n`, as in PSV.
const MATE: i32 = 32_000;

pub struct Batch<'a> {
    pub packed: &'a [u8],
    pub is_hcp: bool,
    pub engines: Vec<SyncEngine>,
    pub interrupt: Interrupt,
}

impl Batch<'_> {
    pub fn set_option(&mut self, name: &str, value: impl ToString) -> PyResult<()> {
        self.engines.iter_mut().try_for_each(|engine| engine.set_option(name, &value.to_string())).map_err(bad)
    }

    pub fn with_hash(mut self, mebibytes: u32) -> PyResult<Self> {
        self.set_option("MultiPV", 1)?;
        self.set_option("USI_Hash", mebibytes).map(|()| self)
    }

    /// Each thread takes `share` positions at a time.
    pub fn run<const N: usize>(
        self,
        py: Python<'_>,
        share: usize,
        work: impl Fn(&mut SyncEngine, &Position) -> Result<[u8; N], EngineError> + Sync,
    ) -> PyResult<Vec<u8>> {
        let (inputs, packing) =
            (self.packed.as_chunks::<32>().0, if self.is_hcp { Packing::Apery } else { Packing::YaneuraOu });
        let mut outputs = vec![[0; N]; inputs.len()];
        let queue = Mutex::new(inputs.chunks(share).zip(outputs.chunks_mut(share)).enumerate());
        let next =
            || queue.lock().unwrap_or_else(PoisonError::into_inner).next().filter(|_| !self.interrupt.wants_stop());
        let serve = |engine: &mut SyncEngine| {
            for (part, (inputs, outputs)) in std::iter::from_fn(next) {
                for (index, (input, output)) in (part * share..).zip(inputs.iter().zip(outputs)) {
                    let position = Position::from_packed(packing, input, 1)
                        .map_err(|cause| bad(format!("position {index}: {cause}")))?;
                    *output = work(engine, &position).map_err(failure)?;
                }
            }
            Ok(())
        };
        self.interrupt.run(py, self.engines.into_iter().map(|mut engine| move || serve(&mut engine)).collect())?;
        Ok(outputs.into_flattened())
    }
}

fn move_bytes(mv: Option<Move>) -> [u8; 2] {
    mv.map_or(0, |mv| Packing::YaneuraOu.pack_move(mv)).to_le_bytes()
}

/// A record of `idaten.SearchRecord`. Each search starts afresh, so that no result depends on the threads.
pub fn search(engine: &mut SyncEngine, position: &Position, limits: Limits) -> Result<[u8; 16], EngineError> {
    engine.prepare()?;
    let conclusion = engine.go(position, limits, |_| {})?;
    let line = &conclusion.progress.variations[0];
    let score = match line.score {
        Score::Centipawns(centipawns) => centipawns.clamp(-30_000, 30_000),
        Score::Win(plies) => MATE - plies as i32,
        Score::Loss(plies) => plies as i32 - MATE,
    };
    let mv = if let Decision::Play { mv, .. } = conclusion.decision { Some(mv) } else { None };
    let fields = [
        &score.to_le_bytes()[..],
        &move_bytes(mv),
        &(line.depth as u16).to_le_bytes(),
        &conclusion.progress.nodes.to_le_bytes(),
    ];
    Ok(fields.concat().try_into().expect("the fields fill the record"))
}

/// A record of `idaten.MateRecord`.
pub fn solve(engine: &mut SyncEngine, position: &Position, time: Option<Duration>) -> Result<[u8; 6], EngineError> {
    let (result, plies, mv, is_shortest) = match engine.go_mate(position, time, |_| {})?.verdict {
        MateVerdict::Mate { moves, within, is_shortest, .. } => {
            (1_i8, within as u16, moves.first().copied(), is_shortest)
        }
        MateVerdict::NoMate => (-1, 0, None, false),
        MateVerdict::Undecided => (0, 0, None, false),
    };
    Ok([[result.cast_unsigned(), is_shortest.into()], plies.to_le_bytes(), move_bytes(mv)]
        .as_flattened()
        .try_into()
        .expect("there are six"))
}

/// The positions of a shard, as PSV records.
#[pyfunction]
pub fn shard_to_psv(py: Python<'_>, shard: &[u8]) -> PyResult<Vec<u8>> {
    let (mut records, mut offset) = (Vec::new(), 0);
    while offset < shard.len() {
        let (game, size) = match ShardGame::read(&shard[offset..]) {
            // The last game may still be being written, if no other follows.
            Err(ShardError::CutShort) if !(offset + 1..shard.len()).any(|at| ShardGame::read(&shard[at..]).is_ok()) => {
                break;
            }
            read => read.map_err(|cause| bad(format!("offset {offset}: {cause}")))?,
        };
        let mut position = game.start();
        for (index, &(score, mv)) in (0..).zip(&game.moves) {
            let ply = if game.first_ply == 0 { 0 } else { game.first_ply.saturating_add(index) };
            let result = game.winner.map_or(0, |winner| if winner == position.side_to_move() { 1 } else { u8::MAX });
            records.extend(position.to_packed(Packing::YaneuraOu).expect("what was unpacked packs"));
            records.extend([score.to_le_bytes(), move_bytes(mv), ply.to_le_bytes(), [result, 0]].as_flattened());
            mv.into_iter().for_each(|mv| _ = position.make(mv));
        }
        offset += size;
        py.check_signals()?;
    }
    Ok(records)
}
