//! The solver's positions and the steps between them.
//!
//! Where futile interpositions are left out of the count, an interposing drop costs no ply, and leads to a node that
//! is marked with its square. From there the checking piece may take it for no ply either, if it hands the piece back.
//! Any other check pays for both plies.

use crate::board::Board;
use crate::types::{Hand, Move, Origin, Piece, PieceKind, Random, Square};

/// A hash of the board, the side to move and the mark, relative to the problem's start. The table keeps 96 bits of it,
/// where the board's own 64 would collide in a long search.
pub type Key = u128;

const fn draw(random: &mut Random) -> Key {
    (random.next_u64() as Key) << 64 | random.next_u64() as Key
}

/// By piece and square. The last row is for marks.
static KEYS: [[Key; Square::COUNT]; Piece::COUNT + 1] = {
    let (mut keys, mut random, mut index) = ([[0; Square::COUNT]; Piece::COUNT + 1], Random::new(4), 0);
    while index < Square::COUNT * keys.len() {
        keys[index / Square::COUNT][index % Square::COUNT] = draw(&mut random);
        index += 1;
    }
    keys
};
const START: Key = draw(&mut Random::new(5));
const TURN: Key = draw(&mut Random::new(6));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// A drop that may prove futile.
    Interposition,
    /// The capture of such a drop, with the piece handed back.
    Refund,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub mv: Move,
    pub role: Role,
}

impl Step {
    #[inline(always)]
    pub fn plain(mv: Move) -> Self {
        Self { mv, role: Role::Plain }
    }
}

/// Tells a node from the others of its problem, since the defender holds whatever the attacker does not.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity {
    pub key: Key,
    /// The attacker's.
    pub hand: Hand,
}

#[derive(Clone, Copy)]
pub struct Node {
    pub board: Board,
    pub id: Identity,
    /// Whether the attacker is to move.
    pub attacks: bool,
    /// The squares of the checking piece and of the drop that has just blocked it.
    pub mark: Option<(Square, Square)>,
}

impl Node {
    pub fn root(board: &Board) -> Self {
        Self {
            board: *board,
            id: Identity { key: START, hand: board.hand(board.side_to_move()) },
            attacks: true,
            mark: None,
        }
    }

    /// The plies that a step counts for.
    #[inline(always)]
    pub fn cost(&self, step: Step) -> u16 {
        if step.role == Role::Plain { 1 + u16::from(self.mark.is_some()) } else { 0 }
    }

    #[inline(always)]
    pub fn identity_after(&self, Step { mv, role }: Step) -> Identity {
        let on = |piece: Piece, square: Square| KEYS[piece.index()][square];
        let (to, moved, marks) = (mv.to(), self.board.moved_piece(mv), &KEYS[Piece::COUNT]);
        let Identity { mut key, mut hand } = self.id;
        key ^= TURN ^ on(moved.promoted_if(mv.is_promotion()), to);
        match mv.origin() {
            Origin::Board(from) => key ^= on(moved, from),
            Origin::Hand(kind) if self.attacks => hand.remove(kind),
            Origin::Hand(_) if role == Role::Interposition => key ^= marks[to],
            Origin::Hand(_) => {}
        }
        if let Some(captured) = self.board.piece_at(to) {
            key ^= on(captured, to);
            if self.attacks && role == Role::Plain {
                hand.add(captured.kind().unpromoted());
            }
        }
        if let Some((_, square)) = self.mark {
            key ^= marks[square];
        }
        Identity { key, hand }
    }

    /// `id` is what [`identity_after`](Self::identity_after) gave.
    #[inline(always)]
    pub fn advance(&mut self, step: Step, id: Identity) {
        self.mark = match step.role {
            Role::Interposition => self.board.checkers().first().map(|checker| (checker, step.mv.to())),
            _ => None,
        };
        let captured = self.board.play(step.mv).captured;
        if let (Role::Refund, Some(piece)) = (step.role, captured) {
            self.hand_back(piece.kind());
        }
        (self.id, self.attacks) = (id, !self.attacks);
    }

    pub fn after(mut self, step: Step) -> Self {
        self.advance(step, self.identity_after(step));
        self
    }

    #[cold]
    fn hand_back(&mut self, kind: PieceKind) {
        let mut setup = self.board.to_setup();
        setup.hands[!setup.side_to_move][kind] -= 1;
        setup.hands[setup.side_to_move][kind] += 1;
        self.board = setup.build().expect("a position stays valid when a piece changes hands");
    }
}
