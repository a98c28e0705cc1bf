//! YaneuraOu's SFNN `nn.bin`.
//!
//! The counts of its compressed values tell the features and the width, and the spacing of the stacks' hashes tells
//! the hidden sizes. The description is unreliable, so it only breaks ties.

use std::io::{BufRead, Seek};
use std::path::Path;

use super::file::{Header, LoadError, read_stack, read_up_to};
use super::leb128::{Block, decode};
use super::stacks::ProgressWeights;
use super::transformer::Transformer;
use super::{Family, FeatureSet, Network, Shape, ShapeHint, StackRule};

pub(super) const HASH: u32 = 0x3C20_3B32;
pub(super) const MARKER: &[u8] = b"COMPRESSED_LEB128";

/// More than nine stacks of the largest size take.
const MAX_STACK_BYTES: u64 = 64 << 20;

/// `file` is at the transformer's biases. `progress` is the `progress.bin` beside it, if there is one.
pub(super) fn read(
    mut file: impl BufRead + Seek,
    header: &Header,
    hint: ShapeHint,
    progress: Option<&Path>,
) -> Result<Network, LoadError> {
    let (biases, weights) = (Block::scan(&mut file)?, Block::scan(&mut file)?);
    let width = biases.values;
    if !(2..=Shape::MAX_WIDTH).contains(&width) || width % 2 == 1 {
        return Err(LoadError::Unsupported(format!("a width of {width}")));
    }
    let features = FeatureSet::ALL.into_iter().find(|features| features.rows() * width == weights.values);
    let features = features.ok_or_else(|| LoadError::Unsupported(format!("{} features", weights.values / width)))?;
    let stack_bytes = header.file_size.saturating_sub(file.stream_position()?);
    if stack_bytes > MAX_STACK_BYTES {
        return Err(LoadError::Unsupported(format!("{} MiB of stacks", stack_bytes >> 20)));
    }
    let tail = read_up_to(&mut file, stack_bytes)?;

    let shape = choose(candidates(features, width, &tail)?, &tail, &header.description, hint, progress.is_some())?;
    let stacks = tail.chunks(shape.stack_size()).map(|mut stack| read_stack(&mut stack, shape));
    let stacks = stacks.collect::<Result<Vec<_>, _>>()?;
    let progress = (shape.family == Family::Sfnn(StackRule::Progress8)).then(|| read_progress(progress)).transpose()?;

    let mut blocks = [biases, weights].into_iter();
    let transformer = Transformer::new(shape, |row| {
        // The first row is the whole of one block, and the second starts the other.
        blocks.next().map_or(Ok(()), |block| block.rewind(&mut file))?;
        decode(&mut file, row)
    })?;
    Ok(Network::assemble(shape, transformer, &stacks, progress))
}

/// The shapes whose stacks fill `tail`, each starting with the same hash.
fn candidates(features: FeatureSet, width: usize, tail: &[u8]) -> Result<Vec<Shape>, LoadError> {
    let sizes = || (8..=Shape::MAX_HIDDEN).step_by(8);
    let hidden = sizes().flat_map(|first| sizes().flat_map(move |second| [[first - 1, second], [first, second]]));
    let stacks = |shape: &Shape| tail.len() / shape.stack_size();
    let fitting: Vec<Shape> = hidden
        .map(|hidden| Shape { family: Family::Sfnn(StackRule::Single), features, width, hidden })
        .filter(|shape| !tail.is_empty() && tail.len().is_multiple_of(shape.stack_size()))
        .filter(|shape| tail.chunks(shape.stack_size()).all(|stack| stack[..4] == tail[..4]))
        .collect();
    // Several stacks can add up to the size of one larger one, but their hashes would not recur by chance.
    let recurs = || tail[..4] != [0; 4] && tail.chunks(4).skip(1).any(|word| word == &tail[..4]);
    let count = fitting.iter().map(stacks).max().filter(|&count| count > 1 || !recurs()).ok_or_else(|| {
        LoadError::Damaged(format!("its last {} bytes are not whole stacks of dense layers", tail.len()))
    })?;
    let rules: &[StackRule] = match count {
        1 => &[StackRule::Single],
        8 => &[StackRule::Progress8],
        // One trainer writes nine stacks whatever the rule.
        9 => &[StackRule::K3k3, StackRule::Progress8],
        _ => return Err(LoadError::Unsupported(format!("{count} stacks, chosen by neither k3k3 nor progress8"))),
    };
    let with_rules = |shape: Shape| rules.iter().map(move |&rule| Shape { family: Family::Sfnn(rule), ..shape });
    Ok(fitting.into_iter().filter(|shape| stacks(shape) == count).flat_map(with_rules).collect())
}

fn choose(
    mut shapes: Vec<Shape>,
    tail: &[u8],
    description: &str,
    hint: ShapeHint,
    has_progress: bool,
) -> Result<Shape, LoadError> {
    shapes.retain(|&shape| hint.allows(shape));
    // Each clue counts only if some shape agrees with it.
    let mut prefer = |clue: &dyn Fn(Shape) -> bool| {
        if shapes.iter().any(|&shape| clue(shape)) {
            shapes.retain(|&shape| clue(shape));
        }
    };
    prefer(&Shape::is_usual);
    prefer(&|shape| padding_starts_after_inputs(shape, tail));
    let name = description.split_once("Network=").and_then(|(_, name)| name.split('{').next()).unwrap_or_default();
    // The first SFNN, 1536-15-32, is named by its width alone.
    prefer(&|shape| !name.starts_with("SFNN-1536") || shape.has_shortcut());
    let (named, _) = ShapeHint::read(name);
    prefer(&|shape| named.without_rule().allows(shape));
    prefer(&|shape| has_progress || shape.family != Family::Sfnn(StackRule::Progress8));
    match shapes[..] {
        [] => Err(LoadError::NotAsNamed),
        [shape] => Ok(shape),
        [first, .., last] => Err(LoadError::Ambiguous(first, last)),
    }
}

/// A first hidden layer of 7 and a shortcut takes as many bytes as one of 8. They differ in where the second layer's
/// weights give way to the zeros that pad its rows.
fn padding_starts_after_inputs(shape: Shape, tail: &[u8]) -> bool {
    let inputs = shape.layers()[1].0;
    let stacks = tail.chunks(shape.stack_size()).filter_map(|mut stack| read_stack(&mut stack, shape).ok());
    let used = |row: &[i8]| row.iter().rposition(|&weight| weight != 0).map_or(0, |last| last + 1);
    let longest = stacks.filter_map(|[_, second, _]| second.weights.chunks(second.stride).map(used).max()).max();
    // Rows with no padding could be shorter ones padded with junk.
    !inputs.is_multiple_of(32) && longest.is_some_and(|longest| (inputs - 1..=inputs).contains(&longest))
}

fn read_progress(path: Option<&Path>) -> Result<ProgressWeights, LoadError> {
    let path = path.ok_or_else(|| LoadError::Progress("there is no such file".into()))?;
    let size = ProgressWeights::file_size();
    match std::fs::File::open(path).and_then(|mut file| read_up_to(&mut file, size as u64 + 1)) {
        Ok(bytes) if bytes.len() == size => Ok(ProgressWeights::new(&bytes)),
        Ok(_) => Err(LoadError::Progress(format!("that file does not have {size} bytes"))),
        Err(error) => Err(LoadError::Progress(error.to_string())),
    }
}
