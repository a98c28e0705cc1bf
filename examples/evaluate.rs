//! Evaluates a file of packed SFENs on one thread, and prints the seconds that it took and the sum of the values.

use std::time::Instant;

use idaten::{Packing, Position, SyncEngine};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bytes = std::fs::read(std::env::args_os().nth(1).ok_or("name a file of 32-byte packed SFENs")?)?;
    let mut engine = SyncEngine::new(Instant::now());
    // This loads the network.
    engine.evaluate(&Position::startpos())?;
    let (start, mut sum) = (Instant::now(), 0);
    for packed in bytes.as_chunks().0 {
        sum += i64::from(engine.evaluate(&Position::from_packed(Packing::YaneuraOu, packed, 1)?)?);
    }
    println!("{} {sum}", start.elapsed().as_secs_f64());
    Ok(())
}
