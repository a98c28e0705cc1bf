//! Opening a network's file, and the parts that both kinds of `nn.bin` share.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use super::{Network, PlainLayer, Shape, ShapeHint, classic, native, sfnn};
use crate::sys::OutOfMemory;

pub(super) const VERSION: u32 = 0x7AF3_2F16;
/// The rest of a longer description is passed over.
const DESCRIPTION_READ: u64 = 4096;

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
    #[error("it has version {found} of Idaten's format, and this release reads version {known}")]
    NativeVersion { found: u32, known: u32 },
    #[error("it is cut short or damaged: {0}")]
    Damaged(String),
    #[error("it is cut short or damaged: its header is that of {shape}, which takes {expected} bytes, not {actual}")]
    WrongSize { shape: Shape, expected: u64, actual: u64 },
    #[error("its size, {0} bytes, fits no HalfKP or K-P network; if the size is unusual, set EvalShape")]
    UnknownShape(u64),
    #[error("it could be {0} or {1}: set the option EvalShape to the right one")]
    Ambiguous(Shape, Shape),
    #[error("it does not have the shape that the option EvalShape names")]
    NotAsNamed,
    #[error("it is an SFNN network with {0}, which is not supported")]
    Unsupported(String),
    #[error("its stacks are chosen by progress.bin, which must be beside it: {0}")]
    Progress(String),
}

pub(super) struct Header {
    pub file_size: u64,
    pub hash: u32,
    pub description_size: u64,
    pub description: String,
}

impl Network {
    /// `hint` settles what the file leaves open.
    pub fn load(path: &Path, hint: ShapeHint) -> Result<Self, LoadError> {
        // Checked before opening, because opening a pipe would wait for a writer.
        if !std::fs::metadata(path)?.is_file() {
            return Err(LoadError::NotAFile);
        }
        let progress = path.with_file_name("progress.bin");
        read(BufReader::with_capacity(1 << 17, File::open(path)?), hint, progress.is_file().then_some(&progress))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        read(Cursor::new(bytes), ShapeHint::default(), None)
    }
}

fn read(mut file: impl BufRead + Seek, hint: ShapeHint, progress: Option<&Path>) -> Result<Network, LoadError> {
    let file_size = file.seek(SeekFrom::End(0))?;
    file.rewind()?;
    if file_size < 12 {
        return Err(LoadError::TooShort(file_size));
    }
    if file.fill_buf()?.starts_with(native::MAGIC) {
        return native::Weights::from_bytes(&read_up_to(&mut file, native::MAX_BYTES)?)?.network();
    }
    let words: Vec<u32> = read_values(&mut file, 3)?;
    let (version, hash, description_size) = (words[0], words[1], u64::from(words[2]));
    if version != VERSION {
        return Err(LoadError::Version(version));
    }
    let description = String::from_utf8_lossy(&read_up_to(&mut file, description_size.min(DESCRIPTION_READ))?).into();
    let header = Header { file_size, hash, description_size, description };

    // The transformer's hash follows the description.
    let biases = SeekFrom::Start(16 + description_size);
    file.seek(biases)?;
    let is_sfnn = hash == sfnn::HASH || read_up_to(&mut file, sfnn::MARKER.len() as u64)? == sfnn::MARKER;
    file.seek(biases)?;
    if is_sfnn { sfnn::read(file, &header, hint, progress) } else { classic::read(file, &header, hint) }
}

pub(super) fn read_up_to(file: &mut impl Read, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn read_values<T: bytemuck::Pod>(file: &mut impl Read, count: usize) -> io::Result<Vec<T>> {
    let mut values = bytemuck::zeroed_vec(count);
    file.read_exact(bytemuck::cast_slice_mut(&mut values))?;
    Ok(values)
}

/// A hash, then the three dense layers.
pub(super) fn read_stack(file: &mut impl Read, shape: Shape) -> io::Result<[PlainLayer; 3]> {
    read_values::<u32>(file, 1)?;
    let [first, second, output] = shape.layers().map(|(inputs, outputs)| -> io::Result<_> {
        let stride = inputs.next_multiple_of(32);
        Ok(PlainLayer { biases: read_values(file, outputs)?, weights: read_values(file, outputs * stride)?, stride })
    });
    Ok([first?, second?, output?])
}
