//! Game trees and books.

use std::path::PathBuf;
use std::time::Duration;

use idaten::{Ending, Game, NodeId, Outcome, RecordError, RecordFormat};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyType};

use crate::bad;
use crate::moves::{AnyMove, Interned, list};
use crate::position::{Position, color_named, outcome};

/// A game's nodes by number, where the start is 0.
#[pyclass(module = "idaten._core")]
pub struct Tree(pub Game);

/// The games of a file, and the warnings about them.
type Games = (Vec<Tree>, Vec<String>);

fn with_warnings(games: Vec<Game>) -> Games {
    let warnings = games[0].warnings().iter().map(RecordError::to_string).collect();
    (games.into_iter().map(Tree).collect(), warnings)
}

impl Tree {
    fn id(&self, node: usize) -> PyResult<NodeId> {
        self.0.node(node).ok_or_else(|| PyIndexError::new_err("the game has no such node"))
    }
}

#[pymethods]
impl Tree {
    #[new]
    fn new(snapshot: &str) -> PyResult<Self> {
        Game::from_snapshot(snapshot).map(Self).map_err(bad)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyType>, (String,))> {
        Ok((this.get_type(), (this.try_borrow()?.0.to_snapshot(),)))
    }

    #[staticmethod]
    fn of(position: &Position) -> Self {
        Self(Game::from_position(&position.0))
    }

    #[staticmethod]
    fn parse(py: Python<'_>, data: &[u8]) -> PyResult<Games> {
        py.detach(|| Game::read(data)).map(with_warnings).map_err(bad)
    }

    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf) -> PyResult<Games> {
        py.detach(|| Game::read_file(&path)).map(with_warnings).map_err(|problem| match path.metadata() {
            Err(error) => std::io::Error::new(error.kind(), problem.to_string()).into(),
            Ok(_) => bad(problem),
        })
    }

    fn write(&self, format: &str) -> PyResult<String> {
        let names = || RecordFormat::ALL.map(RecordFormat::name).join(", ");
        let found = RecordFormat::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(format));
        found.map(|format| self.0.write(format)).ok_or_else(|| bad(format!("{format:?} is not one of {}", names())))
    }

    fn headers(&self) -> Vec<(&str, &str)> {
        self.0.headers().collect()
    }

    fn set_header(&mut self, name: &str, value: &str) {
        self.0.set_header(name, value);
    }

    fn moves<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        list(py, &self.0.moves())
    }

    fn main_line(&self) -> Vec<usize> {
        self.0.main_line().map(NodeId::index).collect()
    }

    fn children(&self, node: usize) -> PyResult<Vec<usize>> {
        Ok(self.0.children(self.id(node)?).map(NodeId::index).collect())
    }

    fn parent(&self, node: usize) -> PyResult<Option<usize>> {
        Ok(self.0.parent(self.id(node)?).map(NodeId::index))
    }

    fn move_at(&self, node: usize) -> PyResult<Option<Interned>> {
        Ok(self.0.move_at(self.id(node)?).map(Interned))
    }

    fn outcome_at<'py>(&self, py: Python<'py>, node: usize) -> PyResult<Option<Bound<'py, PyAny>>> {
        outcome(py, self.0.outcome_at(self.id(node)?))
    }

    fn position_at(&self, node: usize) -> PyResult<Position> {
        Ok(Position(self.0.position_at(self.id(node)?)))
    }

    fn comments(&self, node: usize) -> PyResult<Vec<String>> {
        Ok(self.0.comments(self.id(node)?).to_vec())
    }

    fn seconds(&self, node: usize) -> PyResult<Option<f64>> {
        Ok(self.0.time(self.id(node)?).map(|time| time.as_secs_f64()))
    }

    fn add_move(&mut self, node: usize, mv: AnyMove, seconds: Option<f64>) -> PyResult<usize> {
        let time = seconds
            .map(Duration::try_from_secs_f64)
            .transpose()
            .map_err(|_| bad("the seconds must be zero or more"))?;
        let added = self
            .0
            .add_move(self.id(node)?, mv.0)
            .map_err(|cause| bad(format!("{} cannot be played: {cause}", mv.0)))?;
        time.into_iter().for_each(|time| self.0.set_time(added, time));
        Ok(added.index())
    }

    fn add_outcome(&mut self, node: usize, ending: &str, winner: Option<&str>) -> PyResult<usize> {
        let ending = Ending::named(ending).ok_or_else(|| bad(format!("{ending:?} is not an ending")))?;
        let outcome = Outcome::new(ending, winner.map(color_named).transpose()?);
        self.0.add_outcome(self.id(node)?, outcome).map(NodeId::index).map_err(bad)
    }

    fn add_comment(&mut self, node: usize, comment: &str) -> PyResult<()> {
        self.0.add_comment(self.id(node)?, comment);
        Ok(())
    }
}

#[pyclass(frozen, module = "idaten._core")]
pub struct Book(idaten::Book);

#[pymethods]
impl Book {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let named = |error: std::io::Error| {
            std::io::Error::new(error.kind(), format!("cannot read the book {}: {error}", path.display()))
        };
        Ok(Self(py.detach(|| idaten::Book::open(&path)).map_err(named)?))
    }

    fn positions(&self) -> usize {
        self.0.positions()
    }

    /// As JSON.
    fn probe(&self, position: &Position) -> PyResult<String> {
        Ok(crate::reports::book_moves(&self.0.probe(&position.0)?).to_string())
    }
}
