"""Shogi: the rules, records, books, an engine and a mate solver, with batches in NumPy."""

from ._core import Move, Position
from .arrays import HuffmanCodedPosAndEval, MateRecord, PackedSfenValue, SearchRecord, read_positions
from .book import Book, BookMove
from .engine import Analysis, Engine
from .game import Game, Node
from .results import Finding, Line, MateResult, Progress, Review, ReviewedMove, SearchResult
from .values import Color, Outcome, Score

__all__ = [
    "Analysis",
    "Book",
    "BookMove",
    "Color",
    "Engine",
    "Finding",
    "Game",
    "HuffmanCodedPosAndEval",
    "Line",
    "MateRecord",
    "MateResult",
    "Move",
    "Node",
    "Outcome",
    "PackedSfenValue",
    "Position",
    "Progress",
    "Review",
    "ReviewedMove",
    "Score",
    "SearchRecord",
    "SearchResult",
    "read_positions",
]
