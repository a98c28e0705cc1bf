//! USI engines: their configuration, identity and processes.

mod complaint;
mod fault;
mod files;
mod identity;
mod input;
mod limit;
mod options;
mod output;
mod probe;
mod process;
mod spec;
mod wrapped;

pub use fault::Fault;
pub use files::{NETWORK_SIDE_FILES, is_same_setting};
pub use identity::Identity;
pub use limit::{Limit, Time};
pub use output::BestMove;
pub use probe::{DATA_VARIABLE, Engine};
pub use process::{Deadline, Process, ProcessOptions};
pub use spec::{Edition, Spec};
