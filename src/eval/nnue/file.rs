//! A network's file: checking its layout, telling its shape, and loading it.

use std::io::{Cursor, SeekFrom};

use bytemuck::{Pod, cast_slice_mut};

use super::description::Description;
use super::error::LoadError;
use super::identify::{self, Candidate, ShapeHints};
use super::layer_stack::LayerStack;
use super::layer_stack16::LayerStack16;
use super::layers::AffineLayer;
use super::name::ShapeHint;
use super::network::{LayerStacks, Network};
use super::permutation::InputLayout;
use super::progress::ProgressWeights;
use super::read::{self, Source};
use super::shape::{Precision, Shape};
use super::transformer::FeatureTransformer;
use super::{classic, leb128, native, sfnn};
use crate::sys;

const NN16_VERSION: u32 = 0x7AF3_2F17;
const MAX_DESCRIPTION: u32 = 1 << 20;

/// A file whose layout has been checked, and whose weights have not been read.
pub struct NetworkFile<R> {
    source: R,
    size: u64,
    description: Description,
    body: Body,
    candidates: Vec<Candidate>,
}

enum Body {
    Native(Box<native::Weights>),
    /// The offset of the transformer's biases.
    Classic(u64),
    Sfnn(sfnn::Layout),
}

impl<R: Source> NetworkFile<R> {
    pub fn new(mut source: R) -> Result<Self, LoadError> {
        let size = source.seek(SeekFrom::End(0))?;
        source.rewind()?;
        if size < 16 {
            return Err(LoadError::TooShort(size));
        }
        if source.fill_buf()?.starts_with(native::MAGIC) {
            let weights = native::Weights::from_bytes(&read::up_to(&mut source, native::MAX_BYTES)?)?;
            let candidate = Candidate {
                shape: native::Weights::shape(weights.width),
                is_plausible: true,
                is_credible: true,
                is_whole: true,
            };
            let (body, description) = (Body::Native(Box::new(weights)), Description::default());
            return Ok(Self { source, size, description, body, candidates: vec![candidate] });
        }

        let words: Vec<u32> = read::values(&mut source, 3)?;
        let (version, file_hash, description_size) = (words[0], words[1], words[2]);
        let is_nn16 = match version {
            classic::VERSION => false,
            NN16_VERSION => true,
            0x7AF3_2F20 => return Err(LoadError::OtherFormat("rshogi")),
            0x7AF3_2F21 => return Err(LoadError::OtherFormat("tatara")),
            _ => return Err(LoadError::Version(version)),
        };
        let start = 16 + u64::from(description_size) + if is_nn16 { 4 } else { 0 };
        if description_size > MAX_DESCRIPTION || start > size {
            return Err(LoadError::Damaged(format!("its description cannot have {description_size} bytes")));
        }
        let description = Description::new(&read::up_to(&mut source, description_size.into())?);
        let (precision, stated) = match is_nn16 {
            true => nn16(read::values(&mut source, 1)?[0], &description)?,
            false => (Precision::I8, ShapeHint::default()),
        };
        let transformer_hash = read::values(&mut source, 1)?[0];
        let is_compressed = read::up_to(&mut source, leb128::MARKER.len() as u64)? == leb128::MARKER;
        source.go_to(start)?;

        let (candidates, body) = if is_compressed || is_nn16 || file_hash == sfnn::HASH {
            let layout = sfnn::Layout::scan(&mut source, size, &description, precision)?;
            (layout.candidates(&mut source, stated)?, Body::Sfnn(layout))
        } else if let Some(mark) = description.other_arithmetic() {
            return Err(LoadError::OtherArithmetic(mark));
        } else {
            (classic::candidates(&mut source, start, size, [file_hash, transformer_hash])?, Body::Classic(start))
        };
        Ok(Self { source, size, description, body, candidates })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// Whether it is in Idaten's own format.
    pub fn is_native(&self) -> bool {
        matches!(self.body, Body::Native(_))
    }

    /// Every candidate shape that its layout allows.
    pub fn candidates(&self) -> impl ExactSizeIterator<Item = Shape> {
        self.candidates.iter().map(|candidate| candidate.shape)
    }

    /// The `FV_SCALE` that its trainer wrote into it.
    pub fn described_scale(&self) -> Option<i32> {
        self.description.number("fv_scale").filter(|scale| (1..=128).contains(scale)).map(|scale| scale as i32)
    }

    /// Whether it needs a file of progress weights when it is read as `shape`.
    pub fn needs_progress_file(&self, shape: Shape) -> bool {
        shape.rule().needs_progress() && !matches!(&self.body, Body::Sfnn(it) if it.embedded_progress.is_some())
    }

    /// Its shape, if every other candidate is ruled out.
    pub fn identify(&self, hints: ShapeHints) -> Result<Shape, LoadError> {
        let described = match &self.body {
            // Our own format leaves nothing open, so a name that is meant for an `nn.bin` does no harm.
            Body::Native(_) => return Ok(self.candidates[0].shape),
            Body::Classic(_) => self.description.classic(),
            Body::Sfnn(_) => sfnn::described(&self.description, &self.candidates),
        };
        identify::choose(&self.candidates, hints, described, self.size)
    }

    /// `shape` is from [`identify`](Self::identify), and `progress` is the content of its `progress.bin`.
    pub fn load(self, shape: Shape, progress: Option<&[u8]>) -> Result<Network, LoadError> {
        let Self { mut source, body, size, .. } = self;
        let file = &mut source;
        let layout = match body {
            Body::Native(weights) => return weights.network(),
            Body::Classic(start) => {
                file.go_to(start)?;
                let next_row = |row: &mut [i16]| file.read_exact(cast_slice_mut(row)).map_err(LoadError::from);
                let mut transformer = FeatureTransformer::new(shape, next_row)?;
                let inputs = InputLayout::arrange(shape, &mut transformer);
                let stack = LayerStack::new(shape, &read::stack(file, shape)?, &inputs);
                return Ok(Network::assemble(shape, transformer, LayerStacks::I8(vec![stack]), None));
            }
            Body::Sfnn(layout) => layout,
        };

        let buckets = shape.rule().progress;
        let progress = match (layout.embedded_progress, progress) {
            _ if buckets == 1 => None,
            (Some(offset), _) => {
                file.go_to(offset)?;
                Some(ProgressWeights::new(&read::up_to(file, ProgressWeights::EMBEDDED_SIZE)?, buckets)?)
            }
            (None, Some(bytes)) => Some(ProgressWeights::new(bytes, buckets)?),
            (None, None) => return Err(LoadError::Progress("there is no such file".into())),
        };
        let mut blocks = layout.blocks.iter();
        let mut transformer = FeatureTransformer::new(shape, |row| {
            // The first row is the whole of one block, and the second starts the other.
            blocks.next().map_or(Ok(()), |block| block.rewind(file))?;
            leb128::decode(file, row)
        })?;

        // The SIMD layout pads a layer stack, to twice its size at worst.
        sys::ensure_available(usize::try_from(2 * (size - layout.first_stack)).unwrap_or(usize::MAX))?;
        file.go_to(layout.first_stack)?;
        let (transformer, stacks) = match layout.precision {
            Precision::I8 => {
                let inputs = InputLayout::arrange(shape, &mut transformer);
                (
                    transformer,
                    LayerStacks::I8(read_layer_stacks(file, shape, |layers| LayerStack::new(shape, &layers, &inputs))?),
                )
            }
            Precision::I16 { shift } => (
                transformer,
                LayerStacks::I16(read_layer_stacks(file, shape, |layers| LayerStack16::new(shape, layers, shift))?),
            ),
        };
        Ok(Network::assemble(shape, transformer, stacks, progress))
    }
}

fn read_layer_stacks<W: Pod, H>(
    file: &mut impl Source,
    shape: Shape,
    stack: impl Fn([AffineLayer<W>; 3]) -> H,
) -> Result<Vec<H>, LoadError> {
    (0..shape.rule().stacks()).map(|_| Ok(stack(read::stack(file, shape)?))).collect()
}

/// `one` is the weight that stands for 1.0.
fn nn16(one: u32, description: &Description) -> Result<(Precision, ShapeHint), LoadError> {
    let is_valid =
        one.is_power_of_two() && (64..=16384).contains(&one) && description.number("qb") == Some(one as usize);
    let stated = description.nn16().filter(|_| is_valid);
    let stated = stated.ok_or_else(|| LoadError::Damaged("it does not describe its 16-bit weights".into()))?;
    Ok((Precision::I16 { shift: one.trailing_zeros() }, stated))
}

impl Network {
    /// A network that needs no other file, and no word on its shape.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        let file = NetworkFile::new(Cursor::new(bytes))?;
        let shape = file.identify(ShapeHints::default())?;
        file.load(shape, None)
    }
}
