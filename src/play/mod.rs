//! From limits and options to a move: time management, skill levels, the book's choice and the threads' vote.
//!
//! It is all synchronous, and reads no clock. [`SyncEngine`] runs it on the calling thread, and `engine` on many.

mod book_options;
mod catalogue;
mod error;
mod events;
mod info_throttle;
mod level;
mod limits;
mod network_name;
mod option_field;
mod options;
mod plan;
mod problem;
mod repertoire;
mod sync_engine;
mod time_limits;
mod time_manager;
mod vote;

pub use book_options::BookOptions;
pub use catalogue::{Catalogue, Known};
pub use error::{EngineError, tier};
pub use events::{Accuracy, Conclusion, Decision, Event, MateEvent, MateReport, Progress, Variation};
pub use info_throttle::InfoThrottle;
pub use level::{FULL_STRENGTH, STEPS};
pub use limits::{Clock, Limits};
pub use network_name::Name;
pub use option_field::{OptionKind, OptionSpec};
pub use options::{DEFAULT_HASH, INTERNAL, OptionError, Options};
pub use plan::{Answer, Plan};
pub use problem::{LineError, MateProblem};
pub use sync_engine::SyncEngine;
pub use time_manager::TimeManager;
