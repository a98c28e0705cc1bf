//! Why a file is not a network.

use std::io;

use super::shape::Shape;
use crate::sys::OutOfMemory;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("{0}")]
    Memory(#[from] OutOfMemory),
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it is cut short: it has only {0} bytes, too few for a network")]
    TooShort(u64),
    #[error("it is not an nn.bin: its version is {0:#010x}, not 0x7af32f16")]
    Version(u32),
    #[error("it is in {0}'s own format: export it for YaneuraOu")]
    OtherFormat(&'static str),
    #[error("it has version {found} of Idaten's format, and this release reads up to version {known}")]
    NativeVersion { found: u32, known: u32 },
    #[error("it is cut short or damaged: {0}")]
    Damaged(String),
    #[error("it is cut short or damaged: its header is that of {shape}, which takes {expected} bytes, not {actual}")]
    WrongSize { shape: Shape, expected: u64, actual: u64 },
    #[error("it is cut short or damaged, or of an unknown kind: its {0} bytes fit no network that Idaten knows")]
    UnknownShape(u64),
    #[error("it was trained with {0}, which is not YaneuraOu's arithmetic, so no option can give its values")]
    OtherArithmetic(String),
    /// The likeliest comes first.
    #[error(
        "nothing tells which of these it is, the likeliest first: {}. Set the option EvalShape to the right one, or \
        run idaten net add with --shape to have it remembered",
        list(.0)
    )]
    Ambiguous(Vec<Shape>),
    #[error("it does not have the shape that EvalShape or --shape names: it could be {}", list(.0))]
    NotAsNamed(Vec<Shape>),
    #[error(
        "it is cut short or damaged: its description states other layers than it has room for. If it is whole, set \
        EvalShape or --shape: it could be {}",
        list(.0)
    )]
    NotAsDescribed(Vec<Shape>),
    #[error("the common+shard layout that is stated for it does not fit {0}: set EvalShape to the right one")]
    Shards(Shape),
    #[error("it is an SFNN network with {0}, which is not supported")]
    Unsupported(String),
    #[error("its stacks are chosen by progress.bin, which must be beside it or named by LS_PROGRESS_COEFF: {0}")]
    Progress(String),
}

fn list(shapes: &[Shape]) -> String {
    const MOST: usize = 12;
    let mut names: Vec<String> = shapes.iter().take(MOST).map(Shape::to_string).collect();
    if shapes.len() > MOST {
        names.push(format!("and {} more", shapes.len() - MOST));
    }
    names.join("; ")
}
