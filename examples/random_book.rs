//! Prints a text book of so many positions, with four random moves in each, to time `idaten book` with.

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};

use fastrand::Rng;
use idaten::Position;

/// Returns how many positions it printed.
fn grow(
    position: &mut Position,
    most: u64,
    seen: &mut HashSet<u64>,
    random: &mut Rng,
    out: &mut impl Write,
) -> io::Result<u64> {
    let moves = random.choose_multiple(position.legal_moves(), 4);
    if most == 0 || moves.is_empty() || !seen.insert(position.key()) {
        return Ok(0);
    }
    writeln!(out, "sfen {}", position.to_sfen())?;
    moves.iter().try_for_each(|mv| writeln!(out, "{mv} none {} {} 1", random.i32(-500..500), random.u8(20..40)))?;
    let mut count = 1;
    for (index, &mv) in moves.iter().enumerate() {
        let share = if index + 1 < moves.len() { (most - count) * 2 / 3 } else { most - count };
        position.make(mv).expect("the move is legal");
        count += grow(position, share, seen, random, out)?;
        position.unmake();
    }
    Ok(count)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let numbers = std::env::args().skip(1).map(|word| word.parse()).collect::<Result<Vec<u64>, _>>()?;
    let [positions, seed] = numbers[..] else { return Err("give the number of positions, and a seed".into()) };
    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "#YANEURAOU-DB2016 1.00")?;
    grow(&mut Position::startpos(), positions, &mut HashSet::new(), &mut Rng::with_seed(seed), &mut out)?;
    Ok(out.flush()?)
}
