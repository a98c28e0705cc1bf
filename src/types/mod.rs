//! The small values that everything else is made of.

/// Lets a type index an array of exactly its size, with no cast and no bounds check.
macro_rules! indexes_arrays {
    ($type:ty, $count:expr) => {
        #[doc(hidden)]
        impl<T> std::ops::Index<$type> for [T; $count] {
            type Output = T;

            #[inline(always)]
            fn index(&self, at: $type) -> &T {
                &self[at.index()]
            }
        }

        #[doc(hidden)]
        impl<T> std::ops::IndexMut<$type> for [T; $count] {
            #[inline(always)]
            fn index_mut(&mut self, at: $type) -> &mut T {
                &mut self[at.index()]
            }
        }
    };
}

mod bitboard;
mod color;
mod hand;
mod move_list;
mod moves;
mod piece;
mod random;
pub mod score;
mod square;
pub mod text;
mod timer;
pub mod versioned;

pub use bitboard::Bitboard;
pub use color::Color;
pub use hand::Hand;
pub use move_list::MoveList;
pub use moves::{Move, Origin, ParseMoveError};
pub use piece::{Piece, PieceKind};
pub use random::Random;
pub use score::{Score, Value};
pub use square::Square;
pub use timer::{Stopwatch, Timer};
