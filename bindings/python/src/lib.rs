//! `idaten._core`. The package's Python files give its results their types.

mod batch;
mod engine;
mod game;
mod interrupt;
mod moves;
mod position;
mod reports;

use idaten::EngineError;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

fn bad(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

fn failure(error: EngineError) -> PyErr {
    if matches!(error, EngineError::Network { .. }) { bad(error) } else { PyRuntimeError::new_err(error.to_string()) }
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::batch::shard_to_psv;
    #[pymodule_export]
    use super::engine::{Engine, Stream};
    #[pymodule_export]
    use super::game::{Book, Tree};
    #[pymodule_export]
    use super::moves::Move;
    #[pymodule_export]
    use super::position::Position;
}
