//! Positions.

use idaten::{Color, Declaration, EnteringKingRule, Handicap, Packing, Piece, PieceKind, Rules, Square};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyList, PyType};

use crate::bad;
use crate::moves::{AnyMove, Interned, list, plain};

/// A start position and the moves played from it.
///
/// It takes an SFEN or a USI `position` line, and is an even game without one. It prints as a diagram.
#[pyclass(eq, module = "idaten")]
#[derive(Clone, PartialEq)]
pub struct Position(pub idaten::Position);

pub fn color_name(color: Color) -> &'static str {
    ["black", "white"][color as usize]
}

pub fn color_named(name: &str) -> PyResult<Color> {
    Color::ALL
        .into_iter()
        .find(|&color| color_name(color) == name)
        .ok_or_else(|| bad(format!("{name:?} is not 'black' or 'white'")))
}

/// An `idaten.Outcome`.
pub fn outcome(py: Python<'_>, outcome: Option<idaten::Outcome>) -> PyResult<Option<Bound<'_, PyAny>>> {
    let object = |it: idaten::Outcome| {
        py.import("idaten")?.call_method1("Outcome", (it.winner.map(color_name), it.ending.name(), it.to_string()))
    };
    outcome.map(object).transpose()
}

/// From bytes, or anything else that holds 32 of them.
fn unpack(packing: Packing, packed: &Bound<'_, PyAny>, ply: u16) -> PyResult<Position> {
    let bytes = packed.py().import("builtins")?.call_method1("memoryview", (packed,))?.call_method0("tobytes")?;
    let bytes: &[u8] = bytes.extract()?;
    let bytes = bytes.try_into().map_err(|_| bad(format!("a packed position has 32 bytes, not {}", bytes.len())))?;
    idaten::Position::from_packed(packing, bytes, ply).map(Position).map_err(bad)
}

impl Position {
    fn pack(&self, packing: Packing) -> PyResult<Vec<u8>> {
        self.0
            .to_packed(packing)
            .map(Vec::from)
            .ok_or_else(|| bad("only a position with both kings and no extra piece packs"))
    }
}

#[pymethods]
impl Position {
    #[new]
    #[pyo3(signature = (sfen = "startpos"))]
    fn new(sfen: &str) -> PyResult<Self> {
        sfen.parse().map(Self).map_err(bad)
    }

    /// The start of a handicap game, by its English or Japanese name: `"rook"`, `"二枚落ち"`.
    #[staticmethod]
    fn handicap(name: &str) -> PyResult<Self> {
        let names = || Handicap::ALL.map(|handicap| handicap.english).join(", ");
        Handicap::named(name)
            .map(|it| Self(it.position()))
            .ok_or_else(|| bad(format!("{name:?} is not one of {}", names())))
    }

    /// From the 32 bytes of YaneuraOu's PackedSfen.
    #[staticmethod]
    #[pyo3(signature = (packed, ply = 1))]
    fn from_psfen(packed: &Bound<'_, PyAny>, ply: u16) -> PyResult<Self> {
        unpack(Packing::YaneuraOu, packed, ply)
    }

    /// From the 32 bytes of Apery's HuffmanCodedPos.
    #[staticmethod]
    #[pyo3(signature = (packed, ply = 1))]
    fn from_hcp(packed: &Bound<'_, PyAny>, ply: u16) -> PyResult<Self> {
        unpack(Packing::Apery, packed, ply)
    }

    /// As a PackedSfen.
    fn to_psfen(&self) -> PyResult<Vec<u8>> {
        self.pack(Packing::YaneuraOu)
    }

    /// As a HuffmanCodedPos.
    fn to_hcp(&self) -> PyResult<Vec<u8>> {
        self.pack(Packing::Apery)
    }

    /// Every legal move, in no promised order.
    fn legal_moves<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        list(py, &self.0.legal_moves())
    }

    /// Whether a move may be played.
    #[pyo3(signature = (mv, /))]
    fn is_legal(&self, mv: AnyMove) -> bool {
        self.0.legal_moves().contains(&mv.0)
    }

    /// Plays a move. An illegal one raises `ValueError`, and changes nothing.
    #[pyo3(signature = (mv, /))]
    fn push(&mut self, mv: AnyMove) -> PyResult<()> {
        self.0.make(mv.0).map_err(bad)
    }

    /// Takes back the last move, and returns it.
    fn pop(&mut self) -> PyResult<Interned> {
        self.0.unmake().map(Interned).ok_or_else(|| PyIndexError::new_err("there is no move to take back"))
    }

    /// The current position, without its moves.
    fn sfen(&self) -> String {
        self.0.to_sfen()
    }

    /// The start and the moves, as a USI `position` line.
    fn usi(&self) -> String {
        self.0.to_usi()
    }

    /// Legal moves that follow one another from here, in Japanese notation.
    pub fn japanese(&self, moves: Vec<AnyMove>) -> PyResult<Vec<String>> {
        let (moves, mut position) = (plain(moves), self.0.clone());
        moves.iter().try_for_each(|&mv| position.make(mv)).map_err(bad)?;
        Ok(self.0.to_japanese(&moves))
    }

    /// The move that Japanese text names here, as in `▲５八金右` or `５八金(49)`.
    fn parse_japanese(&self, text: &str) -> PyResult<Interned> {
        self.0.parse_japanese(text).map(Interned).map_err(|cause| bad(format!("{text:?}: {cause}")))
    }

    /// The moves played since the start.
    #[getter]
    fn moves<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        list(py, self.0.moves())
    }

    /// Whose move it is: `"black"` or `"white"`.
    #[getter]
    fn turn(&self) -> &'static str {
        color_name(self.0.side_to_move())
    }

    /// The number of the next move, from 1.
    #[getter]
    fn ply(&self) -> u32 {
        self.0.ply()
    }

    /// A 64-bit hash of the board, the hands and the turn. It may differ between releases.
    fn key(&self) -> u64 {
        self.0.key()
    }

    /// The piece on a square such as `"7g"`, as SFEN writes it: `"P"`, `"+r"`.
    fn piece_at(&self, square: &str) -> PyResult<Option<String>> {
        let found = Square::all()
            .find(|it| it.to_string() == square)
            .ok_or_else(|| bad(format!("{square:?} is not a square")))?;
        Ok(self.0.piece_at(found).map(|piece| piece.to_string()))
    }

    /// How many of each piece a side holds, as in `{"B": 1, "P": 2}`.
    fn hand<'py>(&self, py: Python<'py>, color: &str) -> PyResult<Bound<'py, PyDict>> {
        let color = color_named(color)?;
        let counts =
            PieceKind::IN_HAND.map(|kind| (Piece::new(Color::Black, kind).to_string(), self.0.in_hand(color, kind)));
        counts.into_iter().filter(|&(_, count)| count > 0).into_py_dict(py)
    }

    /// Whether the side to move is in check.
    fn in_check(&self) -> bool {
        self.0.in_check()
    }

    /// How the rules end the game here, by mate or repetition, or `None`.
    fn outcome<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        outcome(py, self.0.outcome(Rules::default()))
    }

    /// Whether the side to move would win by declaring an entered king.
    #[pyo3(signature = (rule = "CSARule27"))]
    fn can_declare(&self, rule: &str) -> PyResult<bool> {
        Ok(self.0.declaration(rule.parse::<EnteringKingRule>().map_err(bad)?) == Declaration::Win)
    }

    /// Another position with the same moves.
    fn copy(&self) -> Self {
        self.clone()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("Position('{}')", self.0.to_usi().trim_start_matches("position "))
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyType>, (String,))> {
        Ok((this.get_type(), (this.try_borrow()?.usi(),)))
    }

    fn _repr_svg_<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        this.py().import("idaten._svg")?.call_method1("draw", (this,))
    }
}
