//! Ctrl-C.

use anyhow::{Context, Result};
use crossbeam::channel::{Receiver, unbounded};

/// From now on Ctrl-C does not end the process, but sends a message.
pub fn catch() -> Result<Receiver<()>> {
    let (sender, interrupts) = unbounded();
    ctrlc::set_handler(move || _ = sender.send(())).context("cannot catch Ctrl-C")?;
    Ok(interrupts)
}
