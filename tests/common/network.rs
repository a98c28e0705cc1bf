//! Seeded networks in both of YaneuraOu's formats, and a plain evaluator for them.

use std::path::Path;

use idaten::unstable::board::Board;
use idaten::{Color, PieceKind, PieceKind::*};

#[derive(Clone, Copy)]
pub struct SeededNetwork {
    features: &'static str,
    width: usize,
    hidden: [usize; 2],
    /// Zero for a classic network.
    stacks: usize,
    by_progress: bool,
}

/// The generator of the published test network.
fn noise(stream: usize, index: usize) -> i32 {
    let x = (index as u32).wrapping_add((stream as u32) << 26).wrapping_mul(2_654_435_761);
    ((x ^ x >> 15).wrapping_mul(2_246_822_519) >> 24) as i32
}

fn bias(stack: usize, layer: usize, index: usize) -> i32 {
    16 * (noise(3 + 2 * layer + 6 * stack, index) - 128)
}

fn weight(stack: usize, layer: usize, index: usize) -> i32 {
    let range = [15, 63, 255][layer];
    noise(4 + 2 * layer + 6 * stack, index) % range - range / 2
}

fn progress_weight(index: usize) -> f64 {
    (f64::from(noise(63, index)) - 127.5) / 600.0
}

fn compressed(values: impl Iterator<Item = i32>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for mut value in values {
        while !(-64..64).contains(&value) {
            bytes.push(value as u8 | 128);
            value >>= 7;
        }
        bytes.push(value as u8 & 127);
    }
    [b"COMPRESSED_LEB128", &(bytes.len() as u32).to_le_bytes()[..], &bytes].concat()
}

impl SeededNetwork {
    pub fn half_kp(width: usize, hidden: [usize; 2]) -> Self {
        Self::sfnn("halfkp", width, hidden, 0)
    }

    pub fn kp(width: usize, hidden: [usize; 2]) -> Self {
        Self::sfnn("kp", width, hidden, 0)
    }

    /// Eight stacks are chosen by progress, and nine by k3k3.
    pub fn sfnn(features: &'static str, width: usize, hidden: [usize; 2], stacks: usize) -> Self {
        Self { features, width, hidden, stacks, by_progress: stacks == 8 }
    }

    pub fn by_progress(self) -> Self {
        Self { by_progress: true, ..self }
    }

    fn layers(&self) -> [(usize, usize); 3] {
        let [first, second] = self.hidden;
        match self.stacks {
            0 => [(2 * self.width, first), (first, second), (second, 1)],
            _ => [(self.width, first.next_multiple_of(8)), (2 * first, second), (second, 1)],
        }
    }

    fn transformer_bias(&self, index: usize) -> i32 {
        noise(1, index) % 64
    }

    /// In an SFNN a few take two bytes, with either sign.
    fn transformer_weight(&self, index: usize) -> i32 {
        (noise(2, index) % 31 - 15) * if self.stacks > 0 && index.is_multiple_of(61) { 9 } else { 1 }
    }

    /// A classic one has zero hashes and a false description, as some trainers write, and junk in its padding.
    pub fn bytes(&self) -> Vec<u8> {
        let (hash, description) = match self.stacks {
            0 => (0, "Features=HalfKP(Friend)[125388->256x2]".to_owned()),
            stacks => (0x3C20_3B32, format!("ModelType=SFNNWithoutPsqt;Network=Seeded{{LayerStack={stacks}}}")),
        };
        let mut file: Vec<u8> = [0x7AF3_2F16, hash, description.len() as u32].map(u32::to_le_bytes).concat();
        file.extend(description.bytes().chain((if self.stacks > 0 { 0x5F13_4AB8_u32 } else { 0 }).to_le_bytes()));
        let rows = match self.features {
            "halfkp" => 125_388,
            "kp" => 1710,
            "halfka1" => 138_510,
            "halfka2" => 131_949,
            "halfkahm1" => 76_950,
            "halfkahm2" => 73_305,
            _ => 1791,
        };
        let biases = (0..self.width).map(|index| self.transformer_bias(index));
        let weights = (0..rows * self.width).map(|index| self.transformer_weight(index));
        if self.stacks > 0 {
            file.extend([compressed(biases), compressed(weights)].concat());
        } else {
            biases.chain(weights).for_each(|value| file.extend_from_slice(&(value as i16).to_le_bytes()));
        }
        for stack in 0..self.stacks.max(1) {
            file.extend((if self.stacks > 0 { 0x6333_718A_u32 } else { 0 }).to_le_bytes());
            for (layer, (inputs, outputs)) in self.layers().into_iter().enumerate() {
                let stride = inputs.next_multiple_of(32);
                let is_written = |index: usize| self.stacks == 0 || index % stride < inputs;
                file.extend((0..outputs).flat_map(|index| bias(stack, layer, index).to_le_bytes()));
                file.extend((0..outputs * stride).map(|at| weight(stack, layer, at) as u8 * u8::from(is_written(at))));
            }
        }
        file
    }

    /// Writes `nn.bin`, and `progress.bin` if it needs one.
    pub fn install(&self, folder: &Path) {
        std::fs::create_dir_all(folder).unwrap();
        std::fs::write(folder.join("nn.bin"), self.bytes()).unwrap();
        if self.by_progress {
            let weights: Vec<u8> = (0..125_388).flat_map(|index| progress_weight(index).to_le_bytes()).collect();
            std::fs::write(folder.join("progress.bin"), weights).unwrap();
        }
    }

    pub fn stack(&self, board: &Board) -> usize {
        let viewers = [board.side_to_move(), !board.side_to_move()];
        if self.by_progress {
            let rows = viewers.into_iter().flat_map(|viewer| rows("halfkp", board, viewer));
            let sum: f64 = rows.map(|row| (progress_weight(row) * 65536.0).round()).sum();
            let thresholds = [-127_527.0, -71_999.0, -33_477.0, 0.0, 33_477.0, 71_999.0, 127_527.0];
            return thresholds.into_iter().filter(|&threshold| threshold <= sum).count();
        }
        let [ours, theirs] = viewers.map(|viewer| king(board, viewer) % 9 / 3);
        if self.stacks == 9 { 3 * ours + theirs } else { 0 }
    }

    /// The value at FV_SCALE 1.
    pub fn value(&self, board: &Board) -> i32 {
        let (mut values, mut shortcut, stack) = (Vec::new(), 0, self.stack(board));
        for viewer in [board.side_to_move(), !board.side_to_move()] {
            let rows = rows(self.features, board, viewer);
            let sum = |at: usize| rows.iter().map(|row| self.transformer_weight(row * self.width + at)).sum::<i32>();
            let value = |at: usize| (self.transformer_bias(at) + sum(at)).clamp(0, 127);
            match self.stacks {
                0 => values.extend((0..self.width).map(value)),
                _ => values.extend((0..self.width / 2).map(|at| (value(at) * value(at + self.width / 2)) >> 7)),
            }
        }
        for (layer, (inputs, outputs)) in self.layers().into_iter().enumerate() {
            let sum = |output: usize| {
                let first = output * inputs.next_multiple_of(32);
                let product = |input: usize| values[input] * weight(stack, layer, first + input);
                bias(stack, layer, output) + (0..inputs).map(product).sum::<i32>()
            };
            let mut sums: Vec<i32> = (0..outputs).map(sum).collect();
            let mut next = Vec::new();
            if layer == 0 && self.stacks > 0 {
                shortcut = sums.split_off(self.hidden[0]).first().copied().unwrap_or(0);
                next.extend(sums.iter().map(|&sum| (i64::from(sum).pow(2) >> 19).min(127) as i32));
            }
            next.extend(sums.iter().map(|&sum| if layer < 2 { (sum >> 6).clamp(0, 127) } else { sum }));
            values = next;
        }
        (values[0] + shortcut).clamp(-31_753, 31_753)
    }
}

fn seen(square: idaten::Square, viewer: Color) -> usize {
    if viewer == Color::Black { square.index() } else { 80 - square.index() }
}

fn king(board: &Board, viewer: Color) -> usize {
    board.king(viewer).map_or(44, |square| seen(square, viewer))
}

fn rows(features: &str, board: &Board, viewer: Color) -> Vec<usize> {
    let mirrors = features.contains("hm") && king(board, viewer) >= 45;
    let mirrored = |square: usize| if mirrors { 9 * (8 - square / 9) + square % 9 } else { square };
    let order = |kind: PieceKind| {
        let kinds = [Pawn, Lance, Knight, Silver, Gold, Bishop, Horse, Rook, Dragon, King];
        kinds.iter().position(|&k| k == kind).unwrap_or(4)
    };
    let placed = board.placed().map(|(square, piece)| {
        90 + 162 * order(piece.kind()) + 81 * usize::from(piece.color() != viewer) + mirrored(seen(square, viewer))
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
    let folded = kings.iter().map(|row| 1548 + (row - 1548) % 81);
    let bucket_size = match features {
        "halfkp" => 1548,
        "kp" => return [rows, kings].concat(),
        "ka2" => return rows.into_iter().chain(folded).chain(kings.iter().map(|row| row + 81)).collect(),
        "halfka1" | "halfkahm1" => {
            rows.extend(kings);
            1710
        }
        _ => {
            rows.extend(folded);
            1629
        }
    };
    rows.iter().map(|row| bucket_size * mirrored(king(board, viewer)) + row).collect()
}
