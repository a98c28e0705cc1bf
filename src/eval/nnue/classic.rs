//! Reading YaneuraOu's classic `nn.bin`.
//!
//! The shape is told from the size of the file. Some trainers write a false description or zero hashes, so the
//! hashes only break ties and explain failures, and the description is not read.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use bytemuck::cast_slice_mut;

use super::layers::{Head, PlainLayer};
use super::transformer::Transformer;
use super::{FeatureSet, Network, Shape};
use crate::sys::OutOfMemory;

const VERSION: u32 = 0x7AF3_2F16;
const SFNN_HASH: u32 = 0x3C20_3B32;

const _: () = assert!(cfg!(target_endian = "little"), "weights are read in place");

/// Why a file is not a network.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("{0}")]
    Memory(#[from] OutOfMemory),
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it has only {0} bytes, too few for a network")]
    TooShort(u64),
    #[error("it is not an nn.bin: its version is {0:#010x}, not {VERSION:#010x}")]
    Version(u32),
    #[error("it is an SFNN network, and only classic HalfKP and K-P networks are supported")]
    Sfnn,
    #[error("it is cut short or damaged: its header is that of {shape}, which takes {expected} bytes, not {actual}")]
    WrongSize { shape: Shape, expected: u64, actual: u64 },
    #[error("its size, {0} bytes, fits no HalfKP or K-P network")]
    UnknownShape(u64),
    #[error("its size fits both {0} and {1}, and its hash fits neither")]
    Ambiguous(Shape, Shape),
}

impl Network {
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        // Checked before opening, because opening a pipe would wait for a writer.
        let metadata = std::fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(LoadError::NotAFile);
        }
        Self::read(BufReader::new(File::open(path)?), metadata.len())
    }

    /// Reads a file of `size` bytes.
    pub fn read(mut file: impl Read, size: u64) -> Result<Self, LoadError> {
        if size < 12 {
            return Err(LoadError::TooShort(size));
        }
        let header: Vec<u32> = read_values(&mut file, 3)?;
        let (version, hash, description) = (header[0], header[1], u64::from(header[2]));
        if version != VERSION {
            return Err(LoadError::Version(version));
        }
        let shape = detect(size, description, hash)?;
        // The transformer's hash follows the description.
        io::copy(&mut file.by_ref().take(description + 4), &mut io::sink())?;
        let transformer = read_transformer(&mut file, shape)?;
        read_values::<u32>(&mut file, 1)?;
        let [first, second, output] =
            layer_sizes(shape).map(|(inputs, outputs)| read_layer(&mut file, inputs, outputs));
        Ok(Self { shape, transformer, head: Head::new(shape, [first?, second?, output?]) })
    }
}

fn read_values<T: bytemuck::Pod>(file: &mut impl Read, count: usize) -> io::Result<Vec<T>> {
    let mut values = bytemuck::zeroed_vec(count);
    file.read_exact(cast_slice_mut(&mut values))?;
    Ok(values)
}

fn read_transformer(file: &mut impl Read, shape: Shape) -> Result<Transformer, LoadError> {
    let mut transformer = Transformer::zeroed(shape)?;
    let padded = 64 * transformer.blocks;
    file.read_exact(cast_slice_mut(&mut transformer.values_mut(transformer.bias_row(), 1)[..shape.width]))?;
    let weights = transformer.values_mut(0, shape.features.rows());
    if padded == shape.width {
        file.read_exact(cast_slice_mut(weights))?;
    } else {
        for row in weights.chunks_exact_mut(padded) {
            file.read_exact(cast_slice_mut(&mut row[..shape.width]))?;
        }
    }
    Ok(transformer)
}

fn read_layer(file: &mut impl Read, inputs: usize, outputs: usize) -> io::Result<PlainLayer> {
    let stride = inputs.next_multiple_of(32);
    Ok(PlainLayer { biases: read_values(file, outputs)?, weights: read_values(file, outputs * stride)?, stride })
}

/// The inputs and outputs of each dense layer.
fn layer_sizes(Shape { width, hidden: [first, second], .. }: Shape) -> [(usize, usize); 3] {
    [(2 * width, first), (first, second), (second, 1)]
}

/// The size of a file with an empty description.
fn file_size(shape: Shape) -> u64 {
    let layers = layer_sizes(shape).map(|(inputs, outputs)| outputs * (4 + inputs.next_multiple_of(32)));
    (20 + 2 * shape.width * (shape.features.rows() + 1) + layers.iter().sum::<usize>()) as u64
}

fn file_hash(shape: Shape) -> u32 {
    let features = match shape.features {
        FeatureSet::HalfKp => 0x5D69_D5B8,
        FeatureSet::Kp => 0x3F57_17FF,
    };
    let inputs = 2 * shape.width as u32;
    let affine = |hash: u32, outputs: usize| (0xCC03_DAE4 + outputs as u32) ^ hash.rotate_right(1);
    let hidden = |hash: u32, outputs: usize| affine(hash, outputs).wrapping_add(0x538D_24C7);
    features ^ inputs ^ affine(shape.hidden.into_iter().fold(0xEC42_E90D ^ inputs, hidden), 1)
}

/// Widths are multiples of 32, and hidden layers multiples of 8.
fn shapes() -> impl Iterator<Item = Shape> {
    let hidden = || (8..=Shape::MAX_HIDDEN).step_by(8);
    let widths =
        (32..=Shape::MAX_WIDTH).step_by(32).flat_map(|width| FeatureSet::ALL.map(|features| (features, width)));
    widths.flat_map(move |(features, width)| {
        hidden().flat_map(move |first| hidden().map(move |second| Shape { features, width, hidden: [first, second] }))
    })
}

fn detect(size: u64, description: u64, hash: u32) -> Result<Shape, LoadError> {
    if hash == SFNN_HASH {
        return Err(LoadError::Sfnn);
    }
    let fitting: Vec<Shape> = shapes().filter(|&shape| file_size(shape) + description == size).collect();
    let is_hashed = |shape: &Shape| file_hash(*shape) == hash;
    // Powers of two, and three times those, are the only sizes that people train.
    let is_usual = |shape: &Shape| {
        [shape.width, shape.hidden[0], shape.hidden[1]].iter().all(|size| size >> size.trailing_zeros() <= 3)
    };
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
        let shape = Shape { features: FeatureSet::HalfKp, width: 256, hidden: [32, 32] };
        assert_eq!((file_size(shape) + 178, file_hash(shape)), (64_217_066, 0x3E5A_A6EE));
    }

    #[test]
    fn popular_shapes_are_told_without_their_hash() {
        let sizes =
            [(256, 32, 32), (512, 8, 64), (512, 8, 96), (512, 16, 32), (768, 16, 64), (1024, 8, 32), (1024, 8, 64)];
        for features in FeatureSet::ALL {
            for (width, first, second) in sizes {
                let shape = Shape { features, width, hidden: [first, second] };
                for hash in [0, 0x3E5A_A6EE, file_hash(shape)] {
                    assert_eq!(detect(file_size(shape) + 100, 100, hash).unwrap(), shape);
                }
            }
        }
    }
}
