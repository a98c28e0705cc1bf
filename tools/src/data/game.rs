//! Training records and games.

use idaten::unstable::{Board, Random};
use idaten::{Color, Ending, Move};

/// A search's best move and score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScoredMove {
    /// Other programs' files may hold no move, or one that is not legal.
    pub mv: Option<Move>,
    /// For the side to move.
    pub score: i16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record {
    pub board: Board,
    /// Zero if it is not known.
    pub ply: u16,
    pub scored_move: ScoredMove,
    pub winner: Option<Color>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct GameId {
    /// A hash of the evaluator, node limit and seed.
    pub run: u64,
    pub number: u32,
}

impl GameId {
    /// The number of every game from a record or a match, whose `run` is a hash of its moves.
    pub const IMPORTED: u32 = u32::MAX;

    /// The game's own random stream.
    pub fn random(self) -> Random {
        Random::new(Random::new(self.number.into()).next_u64() ^ self.run)
    }
}

/// A game, or a contiguous part of one. Every move but the last is legal and leads to the next position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    pub id: GameId,
    pub start: Board,
    /// Zero if plies are not known.
    pub first_ply: u16,
    pub moves: Vec<ScoredMove>,
    pub winner: Option<Color>,
    /// `None` if it is not known. A mate may be one that the search proved.
    pub ending: Option<Ending>,
}

impl Game {
    pub const MAX_MOVES: usize = idaten::ShardGame::MAX_MOVES;

    pub fn starting_with(record: &Record, id: GameId, ending: Option<Ending>) -> Self {
        Self {
            id,
            start: record.board,
            first_ply: record.ply,
            moves: vec![record.scored_move],
            winner: record.winner,
            ending,
        }
    }

    pub fn records(&self) -> impl Iterator<Item = Record> {
        let mut board = self.start;
        (0..self.moves.len()).map(move |index| {
            if let Some(mv) = self.moves[..index].last().and_then(|scored_move| scored_move.mv) {
                board.play(mv);
            }
            Record { board, ply: self.ply(index), scored_move: self.moves[index], winner: self.winner }
        })
    }

    /// Appends `next` if it follows from `last`, the game's last record.
    pub fn extend(&mut self, last: &Record, next: &Record) -> bool {
        let follows = self.moves.len() < Self::MAX_MOVES
            && (next.winner, next.ply) == (self.winner, self.ply(self.moves.len()))
            && last
                .scored_move
                .mv
                .is_some_and(|mv| last.board.is_legal(mv) && last.board.after(mv).key() == next.board.key());
        self.moves.extend(follows.then_some(next.scored_move));
        follows
    }

    fn ply(&self, index: usize) -> u16 {
        if self.first_ply == 0 { 0 } else { self.first_ply.saturating_add(index as u16) }
    }
}

/// Follows a stream of games. A record with unscored moves comes in parts, and is still one game.
#[derive(Default)]
pub(super) struct Parts {
    /// The last part's game, the ply of that game's first part, and its own.
    last: Option<(GameId, u16, u16)>,
}

impl Parts {
    /// How many plies after its game's first part this one starts. It is zero for a new game.
    pub fn offset(&mut self, part: &Game) -> u16 {
        let earlier =
            self.last.filter(|&(id, _, ply)| id == part.id && ply < part.first_ply && id.number == GameId::IMPORTED);
        let first = earlier.map_or(part.first_ply, |(_, first, _)| first);
        self.last = Some((part.id, first, part.first_ply));
        part.first_ply - first
    }
}
