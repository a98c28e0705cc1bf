//! Writing and reading YaneuraOu's classic `nn.bin`.

use bytemuck::{cast_slice, pod_collect_to_vec};
use idaten::unstable::{AffineLayer, FeatureSet, Shape};

/// `rows` is the transformer's biases, then its weights.
pub fn write(shape: Shape, rows: &[i16], layers: &[AffineLayer; 3]) -> Vec<u8> {
    let (Shape { features, width, hidden: [first, second], .. }, inputs) = (shape, 2 * shape.width);
    let name = if features == FeatureSet::Kp { "K+P" } else { "HalfKP(Friend)" };
    // Other programs read the shape from this.
    let description = format!(
        "Features={name}[{}->{width}x2],Network=AffineTransform[1<-{second}](ClippedReLU[{second}](\
         AffineTransform[{second}<-{first}](ClippedReLU[{first}](AffineTransform[{first}<-{inputs}](\
         InputSlice[{inputs}(0:{inputs})])))))",
        features.rows()
    );
    let [version, transformer_hash, stack_hash] = shape.classic_header();
    let mut bytes = cast_slice(&[version, transformer_hash ^ stack_hash, description.len() as u32]).to_vec();
    bytes.extend(description.bytes().chain(transformer_hash.to_le_bytes()));
    bytes.extend_from_slice(cast_slice(rows));
    bytes.extend(stack_hash.to_le_bytes());
    for layer in layers {
        bytes.extend([cast_slice::<_, u8>(&layer.biases), cast_slice(&layer.weights)].concat());
    }
    bytes
}

/// The inverse of [`write`], whatever the description says.
pub fn read(shape: Shape, mut bytes: &[u8]) -> Option<(Vec<i16>, [AffineLayer; 3])> {
    let mut take = |count: usize| bytes.split_off(..count);
    let description = u32::from_le_bytes(*take(12)?.last_chunk()?);
    take(description as usize + 4)?;
    let rows = pod_collect_to_vec(take(2 * (shape.features.rows() + 1) * shape.width)?);
    take(4)?;
    let [first, second, output] = shape.layers().map(|(inputs, outputs)| {
        let (biases, stride) = (pod_collect_to_vec(take(4 * outputs)?), inputs.next_multiple_of(32));
        Some(AffineLayer { biases, weights: pod_collect_to_vec(take(outputs * stride)?), stride })
    });
    Some((rows, [first?, second?, output?])).filter(|_| bytes.is_empty())
}
