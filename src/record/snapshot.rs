//! A game as JSON that loses nothing. Each file format leaves something out.

use serde::{Deserialize, Serialize};

use super::limits::{MAX_NESTING, MAX_STEPS};
use super::{Game, NodeId, Notes, PieceMove, Record, RecordError, StartForm, Step};
use crate::board::{Ending, Outcome, Position};
use crate::types::{Color, Piece, PieceKind, versioned};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Snapshot {
    start: String,
    start_form: StartForm,
    headers: Vec<(String, String)>,
    notes: Notes,
    /// Each with its parent's number, where the start is 0 and these follow it.
    nodes: Vec<(usize, Stored, Notes)>,
}

#[derive(Serialize, Deserialize)]
enum Stored {
    /// In USI, with the piece's colour and kind, since the move may be illegal.
    Move(String, usize, usize),
    End(String, Option<usize>),
}

impl Game {
    /// All of the game but its warnings, for [`from_snapshot`](Self::from_snapshot) in this release or a later one.
    pub fn to_snapshot(&self) -> String {
        let record = self.record();
        let node = |id| {
            let stored = match record.step(id) {
                Step::Start => return None,
                Step::Move(PieceMove { piece, mv }) | Step::Illegal(PieceMove { piece, mv }) => {
                    Stored::Move(mv.to_string(), piece.color().index(), piece.kind().index())
                }
                Step::End(outcome) => Stored::End(outcome.ending.name().into(), outcome.winner.map(Color::index)),
            };
            Some((record.parent(id)?.index(), stored, record.notes(id).clone()))
        };
        let snapshot = Snapshot {
            start: record.position(NodeId::ROOT).to_sfen(),
            start_form: record.start_form,
            headers: record.headers.iter().map(|(name, value)| (name.into(), value.into())).collect(),
            notes: record.notes(NodeId::ROOT).clone(),
            nodes: record.ids().filter_map(node).collect(),
        };
        versioned::to_json(&snapshot, VERSION)
    }

    /// The same game again, with the same [`NodeId`]s.
    pub fn from_snapshot(text: &str) -> Result<Self, RecordError> {
        let snapshot = versioned::from_json(text, VERSION).map_err(RecordError::new)?;
        restore(snapshot).map(Self::from_record).ok_or_else(|| RecordError::new("the snapshot is not of a game"))
    }
}

fn restore(Snapshot { start, start_form, headers, notes, nodes }: Snapshot) -> Option<Record> {
    let mut record = Record::from_position(&Position::from_sfen(&start).ok().filter(|_| nodes.len() <= MAX_STEPS)?);
    headers.into_iter().for_each(|(name, value)| record.headers.push(&name, value));
    (record.start_form, *record.notes_mut(NodeId::ROOT)) = (start_form, notes);
    let (mut ids, color) = (vec![NodeId::ROOT], |index: usize| Color::ALL.get(index).copied());
    for (parent, stored, notes) in nodes {
        let parent = *ids.get(parent)?;
        let id = match stored {
            Stored::Move(mv, owner, kind) => {
                let piece = Piece::new(color(owner)?, *PieceKind::ALL.get(kind)?);
                record.play_or_foul(parent, PieceMove { piece, mv: mv.parse().ok()? })
            }
            Stored::End(ending, winner) => {
                record.end(parent, Outcome::new(Ending::named(&ending)?, winner.and_then(color)))
            }
        };
        let id = id.ok().filter(|&id| record.nesting(id) <= MAX_NESTING)?;
        *record.notes_mut(id) = notes;
        ids.push(id);
    }
    Some(record)
}
