//! Seeded networks in the classic format, and a plain evaluator for them.

use idaten::unstable::board::Board;
use idaten::{Color, PieceKind, PieceKind::*};

pub struct SeededNetwork {
    half_kp: bool,
    width: usize,
    hidden: [usize; 2],
}

/// The generator of the published test network.
fn noise(stream: u32, index: usize) -> i32 {
    let x = (index as u32).wrapping_add(stream << 26).wrapping_mul(2_654_435_761);
    ((x ^ x >> 15).wrapping_mul(2_246_822_519) >> 24) as i32
}

fn transformer_bias(index: usize) -> i32 {
    noise(1, index) % 64
}

fn transformer_weight(index: usize) -> i32 {
    noise(2, index) % 31 - 15
}

fn bias(layer: usize, index: usize) -> i32 {
    16 * (noise(3 + 2 * layer as u32, index) - 128)
}

fn weight(layer: usize, index: usize) -> i32 {
    let range = [15, 63, 255][layer];
    noise(4 + 2 * layer as u32, index) % range - range / 2
}

impl SeededNetwork {
    pub fn half_kp(width: usize, hidden: [usize; 2]) -> Self {
        Self { half_kp: true, width, hidden }
    }

    pub fn kp(width: usize, hidden: [usize; 2]) -> Self {
        Self { half_kp: false, width, hidden }
    }

    fn layers(&self) -> [(usize, usize); 3] {
        [(2 * self.width, self.hidden[0]), (self.hidden[0], self.hidden[1]), (self.hidden[1], 1)]
    }

    /// With zero hashes and a false description, as some trainers write.
    pub fn bytes(&self) -> Vec<u8> {
        let description = b"Features=HalfKP(Friend)[125388->256x2]";
        let mut file: Vec<u8> = [0x7AF3_2F16, 0, description.len() as u32].map(u32::to_le_bytes).concat();
        file.extend(description.iter().chain(&[0; 4]));
        let weights = if self.half_kp { 125_388 } else { 1710 } * self.width;
        for value in (0..self.width).map(transformer_bias).chain((0..weights).map(transformer_weight)) {
            file.extend_from_slice(&(value as i16).to_le_bytes());
        }
        file.extend([0; 4]);
        for (layer, (inputs, outputs)) in self.layers().into_iter().enumerate() {
            file.extend((0..outputs).flat_map(|index| bias(layer, index).to_le_bytes()));
            file.extend((0..outputs * inputs.next_multiple_of(32)).map(|index| weight(layer, index) as u8));
        }
        file
    }

    /// The value at FV_SCALE 1.
    pub fn value(&self, board: &Board) -> i32 {
        let mut values = Vec::new();
        for viewer in [board.side_to_move(), !board.side_to_move()] {
            let rows = self.rows(board, viewer);
            let sum = |at: usize| rows.iter().map(|row| transformer_weight(row * self.width + at)).sum::<i32>();
            values.extend((0..self.width).map(|at| (transformer_bias(at) + sum(at)).clamp(0, 127)));
        }
        for (layer, (inputs, outputs)) in self.layers().into_iter().enumerate() {
            let sum = |output: usize| {
                let product =
                    |input: usize| values[input] * weight(layer, output * inputs.next_multiple_of(32) + input);
                bias(layer, output) + (0..inputs).map(product).sum::<i32>()
            };
            values = (0..outputs).map(|at| if layer < 2 { (sum(at) >> 6).clamp(0, 127) } else { sum(at) }).collect();
        }
        values[0].clamp(-31_753, 31_753)
    }

    fn rows(&self, board: &Board, viewer: Color) -> Vec<usize> {
        let seen = |square: idaten::Square| if viewer == Color::Black { square.index() } else { 80 - square.index() };
        let order = |kind: PieceKind| {
            [Pawn, Lance, Knight, Silver, Gold, Bishop, Horse, Rook, Dragon, King]
                .iter()
                .position(|&k| k == kind)
                .unwrap_or(4)
        };
        let placed = board.placed().map(|(square, piece)| {
            90 + 162 * order(piece.kind()) + 81 * usize::from(piece.color() != viewer) + seen(square)
        });
        let (mut rows, kings): (Vec<usize>, Vec<usize>) = placed.partition(|&row| row < 1548);
        let mut first = 1;
        for (kind, slots) in [(Pawn, 19), (Lance, 5), (Knight, 5), (Silver, 5), (Gold, 5), (Bishop, 3), (Rook, 3)] {
            for owner in [viewer, !viewer] {
                rows.extend(first..first + usize::from(board.hand(owner).count(kind)));
                first += slots;
            }
        }
        rows.resize(38, 0);
        if self.half_kp {
            let king = board.king(viewer).map_or(44, seen);
            rows.iter().map(|row| 1548 * king + row).collect()
        } else {
            [rows, kings].concat()
        }
    }
}
