//! Why a call failed, in a form that the page can say in either language.

use idaten::{EngineError, LineError, OptionError, PositionError, RecordError};
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Serialize)]
pub struct Failure {
    /// The page's message.
    id: &'static str,
    /// Its variables. `cause` is all of it in English.
    values: Value,
}

impl Failure {
    fn new(id: &'static str, mut values: Value, cause: impl ToString) -> Self {
        values["cause"] = cause.to_string().into();
        Self { id, values }
    }

    pub fn other(cause: impl ToString) -> Self {
        Self::new("failure", json!({}), cause)
    }
}

impl From<PositionError> for Failure {
    fn from(error: PositionError) -> Self {
        let (id, values) = match error {
            PositionError::TwoPawns { file, .. } => ("failure-two-pawns", json!({ "file": file })),
            PositionError::DeadPiece { square, .. } => {
                ("failure-dead-piece", json!({ "file": square.file(), "rank": square.rank() }))
            }
            PositionError::KingCapturable(_) => ("failure-king-capturable", json!({})),
            _ => ("failure-position", json!({})),
        };
        Self::new(id, values, error)
    }
}

impl From<RecordError> for Failure {
    fn from(error: RecordError) -> Self {
        let id = if error.line.is_some() { "failure-record-line" } else { "failure-record" };
        Self::new(id, json!({ "line": error.line.unwrap_or(0), "detail": error.cause }), error)
    }
}

impl From<EngineError> for Failure {
    fn from(error: EngineError) -> Self {
        match error {
            EngineError::Network { cause, .. } => Self::new("failure-network", json!({}), cause),
            _ => Self::other(error),
        }
    }
}

impl From<OptionError> for Failure {
    fn from(error: OptionError) -> Self {
        Self::other(error)
    }
}

impl From<LineError> for Failure {
    fn from(error: LineError) -> Self {
        Self::other(error)
    }
}
