//! Moves.

use idaten::{Origin, Packing, Piece};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;

use crate::bad;
use crate::position::Position;

/// A move or a drop, from its USI text: `Move("7g7f")`, `Move("8h2b+")`, `Move("P*5e")`.
///
/// It is well formed, but only a position can tell whether it is legal.
#[pyclass(frozen, eq, hash, module = "idaten")]
#[derive(PartialEq, Hash)]
pub struct Move(idaten::Move);

/// The one object of each move, so that a list of moves allocates none.
pub fn interned(py: Python<'_>, mv: idaten::Move) -> PyResult<&'static Py<Move>> {
    static ALL: PyOnceLock<Vec<PyOnceLock<Py<Move>>>> = PyOnceLock::new();
    let all = ALL.get_or_init(py, || (0..=u16::MAX).map(|_| PyOnceLock::new()).collect());
    all[usize::from(Packing::YaneuraOu.pack_move(mv))].get_or_try_init(py, || Py::new(py, Move(mv)))
}

pub fn list<'py>(py: Python<'py>, moves: &[idaten::Move]) -> PyResult<Bound<'py, pyo3::types::PyList>> {
    pyo3::types::PyList::new(py, moves.iter().map(|&mv| Interned(mv)))
}

/// A move on its way to Python.
pub struct Interned(pub idaten::Move);

impl<'py> IntoPyObject<'py> for Interned {
    type Target = Move;
    type Output = Bound<'py, Move>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(interned(py, self.0)?.bind(py).clone())
    }
}

/// An argument that is a `Move` or its text.
pub struct AnyMove(pub idaten::Move);

impl<'py> FromPyObject<'_, 'py> for AnyMove {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Ok(mv) = object.cast_exact::<Move>() {
            return Ok(Self(mv.get().0));
        }
        let text: &str = object.extract().map_err(|_| PyTypeError::new_err("a move is a Move, or its USI text"))?;
        text.parse().map(Self).map_err(bad)
    }
}

pub fn plain(moves: Vec<AnyMove>) -> Vec<idaten::Move> {
    moves.into_iter().map(|mv| mv.0).collect()
}

#[pymethods]
impl Move {
    #[new]
    fn new(usi: &str) -> PyResult<Self> {
        usi.parse().map(Self).map_err(bad)
    }

    /// The move of a PSV record.
    #[staticmethod]
    fn from_psv(bits: u16) -> PyResult<Self> {
        Packing::YaneuraOu.unpack_move(bits).map(Self).ok_or_else(|| bad(format!("{bits:#06x} is not a move")))
    }

    /// The move of an hcpe record, which is cshogi's `move16`.
    #[staticmethod]
    fn from_hcpe(bits: i32) -> PyResult<Self> {
        let unsigned = u16::try_from(bits).ok().or(i16::try_from(bits).ok().map(i16::cast_unsigned));
        unsigned
            .and_then(|bits| Packing::Apery.unpack_move(bits))
            .map(Self)
            .ok_or_else(|| bad(format!("{bits:#06x} is not a move")))
    }

    /// Its 16 bits in a PSV record.
    fn to_psv(&self) -> u16 {
        Packing::YaneuraOu.pack_move(self.0)
    }

    /// Its 16 bits in an hcpe record.
    fn to_hcpe(&self) -> u16 {
        Packing::Apery.pack_move(self.0)
    }

    /// Its USI text, which is also how it prints.
    fn usi(&self) -> String {
        self.0.to_string()
    }

    /// Its Japanese text in a position where it is legal, as in `▲５八金右`.
    fn japanese(&self, position: &Position) -> PyResult<String> {
        Ok(position.japanese(vec![AnyMove(self.0)])?.concat())
    }

    /// The square that it leaves, as in `"7g"`, or `None` for a drop.
    #[getter]
    fn origin(&self) -> Option<String> {
        if let Origin::Board(square) = self.0.origin() { Some(square.to_string()) } else { None }
    }

    /// The square that it lands on.
    #[getter]
    fn to(&self) -> String {
        self.0.to().to_string()
    }

    /// The letter of the piece that it drops, or `None`.
    #[getter]
    fn drop(&self) -> Option<String> {
        if let Origin::Hand(kind) = self.0.origin() {
            Some(Piece::new(idaten::Color::Black, kind).to_string())
        } else {
            None
        }
    }

    /// Whether the piece promotes.
    #[getter]
    fn promotes(&self) -> bool {
        self.0.is_promotion()
    }

    fn __str__(&self) -> String {
        self.usi()
    }

    fn __repr__(&self) -> String {
        format!("Move('{}')", self.0)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyType>, (String,))> {
        Ok((this.get_type(), (this.get().usi(),)))
    }
}
