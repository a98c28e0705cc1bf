//! The nodes and edges of the AND/OR graph.
//!
//! Where futile interpositions (mudaai) are left out of the count, an interposing drop costs no ply, and the node that
//! it leads to records it. From there any piece may capture it with check for no ply either, if it hands the piece back.
//! Any other check pays for both plies.

use crate::board::Board;
use crate::types::{Color, Hand, Move, Origin, Piece, PieceKind, Random, Square};

/// A Zobrist key of the board, the side to move and any interposition, relative to the root. The table keeps 96 bits of
/// it, since the board's own 64 would collide in a long search.
pub type BoardKey = u128;

const fn random_key(random: &mut Random) -> BoardKey {
    (random.next_u64() as BoardKey) << 64 | random.next_u64() as BoardKey
}

/// By piece and square. The last row is for the square of an interposition.
static ZOBRIST: [[BoardKey; Square::COUNT]; Piece::COUNT + 1] = {
    let (mut keys, mut random, mut index) = ([[0; Square::COUNT]; Piece::COUNT + 1], Random::new(4), 0);
    while index < Square::COUNT * keys.len() {
        keys[index / Square::COUNT][index % Square::COUNT] = random_key(&mut random);
        index += 1;
    }
    keys
};
const ROOT: BoardKey = random_key(&mut Random::new(5));
/// Gives a search under other rules its own entries in the table.
pub const OTHER_RULES: BoardKey = random_key(&mut Random::new(7));
const SIDE_TO_MOVE: BoardKey = random_key(&mut Random::new(6));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Normal,
    /// A drop that may prove futile.
    Interposition,
    /// The capture of such a drop, with the piece handed back.
    FutileCapture,
}

/// A move, and how it counts toward the mate length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub mv: Move,
    pub role: Role,
}

impl Edge {
    #[inline(always)]
    pub fn normal(mv: Move) -> Self {
        Self { mv, role: Role::Normal }
    }
}

/// A board key and the attacker's hand. They identify a node, since the defender holds all the other pieces in hand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NodeKey {
    pub board_key: BoardKey,
    /// The attacker's.
    pub hand: Hand,
}

#[derive(Clone, Copy)]
pub struct Node {
    pub board: Board,
    pub key: NodeKey,
    /// The attacker moves at OR nodes, and the defender at AND nodes.
    pub is_or_node: bool,
    /// The square of the drop that has just blocked a check.
    pub interposition: Option<Square>,
}

impl Node {
    pub fn root(board: &Board, is_or_node: bool) -> Self {
        let attacker = if is_or_node { board.side_to_move() } else { !board.side_to_move() };
        Self {
            board: *board,
            key: NodeKey { board_key: ROOT, hand: board.hand(attacker) },
            is_or_node,
            interposition: None,
        }
    }

    /// An OR node whose key does not depend on the root, so that one table can serve a whole game.
    ///
    /// Hand dominance holds only for one attacker and one set of pieces, so the key has both.
    pub fn in_game(board: &Board) -> Self {
        let (attacker, mut counts) = (board.side_to_move(), [0; 8]);
        let mut board_key = 0;
        for (square, piece) in board.occupied().into_iter().filter_map(|square| Some((square, board.piece_at(square)?)))
        {
            board_key ^= ZOBRIST[piece.index()][square];
            counts[piece.kind().unpromoted() as usize] += 1;
        }
        Color::ALL
            .into_iter()
            .flat_map(|color| board.hand(color).iter())
            .for_each(|(kind, count)| counts[kind as usize] += count);
        board_key ^= random_key(&mut Random::new(u64::from_le_bytes(counts) << 1 | attacker as u64 | 1 << 63));
        Self { key: NodeKey { board_key, hand: board.hand(attacker) }, ..Self::root(board, true) }
    }

    /// The plies that an edge counts for.
    #[inline(always)]
    pub fn cost(&self, edge: Edge) -> u16 {
        if edge.role == Role::Normal { 1 + u16::from(self.interposition.is_some()) } else { 0 }
    }

    #[inline(always)]
    pub fn key_after(&self, Edge { mv, role }: Edge) -> NodeKey {
        let on = |piece: Piece, square: Square| ZOBRIST[piece.index()][square];
        let (to, moved, interpositions) = (mv.to(), self.board.moved_piece(mv), &ZOBRIST[Piece::COUNT]);
        let NodeKey { mut board_key, mut hand } = self.key;
        board_key ^= SIDE_TO_MOVE ^ on(moved.promoted_if(mv.is_promotion()), to);
        match mv.origin() {
            Origin::Board(from) => board_key ^= on(moved, from),
            Origin::Hand(kind) if self.is_or_node => hand.remove(kind),
            Origin::Hand(_) if role == Role::Interposition => board_key ^= interpositions[to],
            Origin::Hand(_) => {}
        }
        if let Some(captured) = self.board.piece_at(to) {
            board_key ^= on(captured, to);
            if self.is_or_node && role == Role::Normal {
                hand.add(captured.kind().unpromoted());
            }
        }
        if let Some(square) = self.interposition {
            board_key ^= interpositions[square];
        }
        NodeKey { board_key, hand }
    }

    /// `key` is what [`key_after`](Self::key_after) gave.
    #[inline(always)]
    pub fn advance(&mut self, edge: Edge, key: NodeKey) {
        self.interposition = (edge.role == Role::Interposition).then(|| edge.mv.to());
        let captured = self.board.play(edge.mv).captured;
        if let (Role::FutileCapture, Some(piece)) = (edge.role, captured) {
            self.hand_back(piece.kind());
        }
        (self.key, self.is_or_node) = (key, !self.is_or_node);
    }

    pub fn after(mut self, edge: Edge) -> Self {
        self.advance(edge, self.key_after(edge));
        self
    }

    /// On the real board a captured piece is kept, which can only bring the mate nearer.
    pub fn after_on_board(self, edge: Edge) -> Self {
        self.after(if edge.role == Role::FutileCapture { Edge::normal(edge.mv) } else { edge })
    }

    #[cold]
    fn hand_back(&mut self, kind: PieceKind) {
        let mut setup = self.board.to_setup();
        setup.hands[!setup.side_to_move][kind] -= 1;
        setup.hands[setup.side_to_move][kind] += 1;
        self.board = setup.build().expect("a position stays valid when a piece changes hands");
    }
}
