//! YaneuraOu's classic `nn.bin`.
//!
//! The shape is told from the size of the file. Some trainers write a false description or zero hashes, so the
//! hashes only break ties and explain failures, and the description is not read.

use std::io::Read;

use bytemuck::cast_slice_mut;

use super::file::{Header, LoadError, VERSION, read_stack};
use super::transformer::Transformer;
use super::{Family, FeatureSet, Network, Shape, ShapeHint};

const MAX_WIDTH: usize = 4096;

/// `file` is at the transformer's biases.
pub(super) fn read(mut file: impl Read, header: &Header, hint: ShapeHint) -> Result<Network, LoadError> {
    let shape = detect(header.file_size, header.description_size, header.hash, hint)?;
    let transformer = Transformer::new(shape, |row| file.read_exact(cast_slice_mut(row)).map_err(LoadError::from))?;
    Ok(Network::assemble(shape, transformer, &[read_stack(&mut file, shape)?], None))
}

/// The size of a file with an empty description.
fn file_size(shape: Shape) -> u64 {
    (16 + 2 * shape.width * (shape.features.rows() + 1) + shape.stack_size()) as u64
}

fn file_hash(shape: Shape) -> u32 {
    let [_, transformer, stack] = header(shape);
    transformer ^ stack
}

/// The version, and the hashes of the transformer and of the stack.
pub fn header(shape: Shape) -> [u32; 3] {
    let features = if shape.features == FeatureSet::HalfKp { 0x5D69_D5B8 } else { 0x3F57_17FF };
    let inputs = 2 * shape.width as u32;
    let affine = |hash: u32, outputs: usize| (0xCC03_DAE4 + outputs as u32) ^ hash.rotate_right(1);
    let hidden = |hash: u32, outputs: usize| affine(hash, outputs).wrapping_add(0x538D_24C7);
    [VERSION, features ^ inputs, affine(shape.hidden.into_iter().fold(0xEC42_E90D ^ inputs, hidden), 1)]
}

/// Widths are multiples of 32, and hidden layers multiples of 8.
fn shapes() -> impl Iterator<Item = Shape> {
    let hidden = || (8..=Shape::MAX_HIDDEN).step_by(8);
    let widths = || (32..=MAX_WIDTH).step_by(32);
    let sizes = move || hidden().flat_map(move |first| hidden().map(move |second| [first, second]));
    [FeatureSet::HalfKp, FeatureSet::Kp].into_iter().flat_map(move |features| {
        widths().flat_map(move |width| {
            sizes().map(move |hidden| Shape { family: Family::Classic, features, width, hidden })
        })
    })
}

fn detect(size: u64, description: u64, hash: u32, hint: ShapeHint) -> Result<Shape, LoadError> {
    let mut fitting: Vec<Shape> = shapes().filter(|&shape| file_size(shape) + description == size).collect();
    if hint != ShapeHint::default() && !fitting.is_empty() {
        fitting.retain(|&shape| hint.allows(shape));
        match fitting[..] {
            [] => return Err(LoadError::NotAsNamed),
            [shape] => return Ok(shape),
            _ => {}
        }
    }
    let is_hashed = |shape: &Shape| file_hash(*shape) == hash;
    let is_usual = |shape: &Shape| shape.is_usual();
    if let Some(&shape) = fitting.iter().find(|shape| is_hashed(shape)) {
        return Ok(shape);
    }
    match fitting.into_iter().filter(is_usual).collect::<Vec<_>>()[..] {
        [shape] => Ok(shape),
        [first, second, ..] => Err(LoadError::Ambiguous(first, second)),
        [] => {
            let expected = |shape: Shape| file_size(shape) + description;
            let claimed =
                shapes().filter(is_usual).filter(is_hashed).min_by_key(|&shape| expected(shape).abs_diff(size));
            Err(claimed.map_or(LoadError::UnknownShape(size), |shape| LoadError::WrongSize {
                shape,
                expected: expected(shape),
                actual: size,
            }))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commonest_network_has_its_published_size_and_hash() {
        let shape = Shape { family: Family::Classic, features: FeatureSet::HalfKp, width: 256, hidden: [32, 32] };
        assert_eq!((file_size(shape) + 178, file_hash(shape)), (64_217_066, 0x3E5A_A6EE));
    }

    #[test]
    fn popular_shapes_are_told_without_their_hash() {
        let sizes =
            [(256, 32, 32), (512, 8, 64), (512, 8, 96), (512, 16, 32), (768, 16, 64), (1024, 8, 32), (1024, 8, 64)];
        for features in [FeatureSet::HalfKp, FeatureSet::Kp] {
            for (width, first, second) in sizes {
                let shape = Shape { family: Family::Classic, features, width, hidden: [first, second] };
                for hash in [0, 0x3E5A_A6EE, file_hash(shape)] {
                    assert_eq!(detect(file_size(shape) + 100, 100, hash, ShapeHint::default()).unwrap(), shape);
                }
            }
        }
    }
}
