//! Start positions for self-play: random ones, for which no book or outside game is used, or those of a file.

use std::path::Path;

use anyhow::{Result, ensure};
use idaten::unstable::{Bitboard, Board, FULL_SET, Random, Setup, Task};
use idaten::{Color, Declaration, Handicap, Move, Packing, Piece, PieceKind, Position, Square};

use super::castles::castled;
use super::game::{Finish, task};
use super::opening::played;
use super::player::Player;
use crate::hash::sha256;
use crate::openings::{move_weight, weighted_moves};
use crate::text;

/// Tries at finding a balanced start before any is taken, since an evaluation may find none balanced.
const TRIES: usize = 20;
/// About how long two castles take to build.
const CASTLED_PLY: u32 = 40;

#[derive(Clone, Copy)]
enum Kind {
    Played,
    Castled,
    /// Any moves at all.
    RandomMoves,
    Handicap,
    EnteringKing,
    /// Most pieces are missing, as in a problem or a lesson.
    Sparse,
}

/// A start position that is not yet decided, and whether its game is adjudicated at `win_score`.
pub fn choose(player: &mut Player, win_score: i32, random: &mut Random) -> (Position, Finish) {
    // `margin` is the largest absolute score allowed at the start.
    let (kind, margin): (Kind, i32) = match random.below(100) {
        0..4 => (Kind::Handicap, 3000),
        4..7 => (Kind::EnteringKing, 1500),
        7..8 => (Kind::Sparse, 3000),
        8..15 => (Kind::RandomMoves, 800),
        15..45 => (Kind::Castled, 500),
        _ => (Kind::Played, 500),
    };
    // Games that are played out teach the network how to convert a lead into mate or a declaration.
    let finish = match kind {
        Kind::Played | Kind::Castled | Kind::RandomMoves if random.below(4) > 0 => Finish::Adjudicated { win_score },
        _ => Finish::PlayedOut,
    };
    let mut tries = 0;
    loop {
        let mut task = task(match kind {
            Kind::Played => played(player, 8 + random.below(36), random),
            Kind::Castled => match castled(random) {
                Some(board) => Position::from_board(board, CASTLED_PLY),
                None => continue,
            },
            Kind::RandomMoves => walk(Position::startpos(), 6 + random.below(8), random, |_, _| 1),
            Kind::Handicap => {
                // Up to six pieces. The larger ones are rare, and say little.
                let board = Handicap::ALL[1 + random.below(12)].board();
                walk(Position::from_board(board, 1), 4 + random.below(12), random, developing)
            }
            Kind::EnteringKing | Kind::Sparse => match scattered(kind, random) {
                Some(board) => Position::from_board(board, 1),
                None => continue,
            },
        });
        tries += 1;
        if is_open(&task) && player.think(&mut task).is_some_and(|(_, value)| value.abs() <= margin || tries >= TRIES) {
            return (task.position, finish);
        }
    }
}

fn is_open(task: &Task) -> bool {
    task.position.outcome(task.rules).is_none()
        && task.position.declaration(task.rules.entering_king) == Declaration::False
}

/// The positions of a file.
pub struct StartList {
    sfens: Vec<String>,
    pub hash: String,
}

impl StartList {
    pub fn read(path: &Path) -> Result<Self> {
        let sfens = text::parse_file(path, |line| {
            let task = task(line.parse()?);
            ensure!(is_open(&task), "the game is already over");
            ensure!(
                task.position.to_packed(Packing::YaneuraOu).is_some(),
                "training data needs both kings, and no extra piece"
            );
            Ok(task.position.to_sfen())
        })?;
        Ok(Self { hash: sha256(sfens.join("\n")), sfens })
    }

    /// They are taken in turn. A search is deterministic, so after the first lap a few random moves keep games apart.
    pub fn choose(&self, number: u32, win_score: i32, random: &mut Random) -> (Position, Finish) {
        let (lap, index) = (number as usize / self.sfens.len(), number as usize % self.sfens.len());
        let start: Position = self.sfens[index].parse().expect("it was checked when it was read");
        let plies = if lap == 0 { 0 } else { 3 + lap.ilog10() as usize + random.below(2) };
        let varied = task(walk(start.clone(), plies, random, developing));
        let finish = if random.below(4) > 0 { Finish::Adjudicated { win_score } } else { Finish::PlayedOut };
        (if is_open(&varied) { varied.position } else { start }, finish)
    }
}

fn developing(position: &Position, mv: Move) -> usize {
    let board = position.board();
    // King moves are oversampled, since the features are king-relative.
    let boost = if board.moved_piece(mv).kind() == PieceKind::King { 3 } else { 1 };
    if board.see_ge(mv, 0) { boost * move_weight(position, mv) } else { 0 }
}

/// A random walk, with moves sampled in proportion to `weight`.
fn walk(mut position: Position, plies: usize, random: &mut Random, weight: fn(&Position, Move) -> usize) -> Position {
    for _ in 0..plies {
        let weighted = weighted_moves(&position.legal_moves(), |mv| weight(&position, mv));
        let Some(mv) = random.choose(&weighted) else { break };
        position.make(mv).expect("the move is legal");
    }
    position
}

/// A random placement with each king among its own pieces. Unless it is sparse, one king or both are near the far side.
/// `None` if it is illegal.
fn scattered(kind: Kind, random: &mut Random) -> Option<Board> {
    let mut setup = Setup { side_to_move: Color::ALL[random.below(2)], ..Setup::EMPTY };
    let (stays_home, pieces) = match kind {
        Kind::Sparse => ([true; 2], 1 + random.below(20)),
        _ => (random.choose(&[[false; 2], [true, false], [false, true]])?, usize::MAX),
    };
    let mut kings = Vec::new();
    for color in Color::ALL {
        let from_far_side = if stays_home[color] { 7 + random.below(3) } else { 2 + random.below(4) } as u8;
        let king = Square::new(1 + random.below(9) as u8, [from_far_side, 10 - from_far_side][color])?;
        setup.squares[king].replace(Piece::new(color, PieceKind::King)).is_none().then_some(())?;
        kings.push(king);
    }
    let mut set: Vec<PieceKind> =
        FULL_SET.into_iter().flat_map(|(kind, count)| std::iter::repeat_n(kind, count)).collect();
    random.shuffle(&mut set);
    for kind in set.into_iter().take(pieces) {
        let color = Color::ALL[random.below(2)];
        let mut near = |line: u8| (line + random.below(7) as u8).saturating_sub(3);
        let square = Square::new(near(kings[color as usize].file()), near(kings[color as usize].rank()));
        let placed = square.filter(|&square| setup.squares[square].is_none()).map(|square| {
            let promotes = Bitboard::promotion_zone(color).contains(square);
            (square, Piece::new(color, kind.promoted().filter(|_| promotes).unwrap_or(kind)))
        });
        let is_doubled = |&(square, piece): &(Square, Piece)| {
            let mut file = Square::all().filter(|other| other.file() == square.file());
            piece.kind() == PieceKind::Pawn && file.any(|other| setup.squares[other] == Some(piece))
        };
        match placed.filter(|placed| !is_doubled(placed)) {
            Some((square, piece)) => setup.squares[square] = Some(piece),
            None => setup.hands[color][kind] += 1,
        }
    }
    setup.build().ok().filter(|board| !board.in_check())
}
