"""Opening books."""

import json
import os
from dataclasses import dataclass

from . import _core
from ._core import Move, Position
from .values import Score


@dataclass(frozen=True)
class BookMove:
    """A move as a book gives it. `ponder` is the expected reply, and `count` how often it was played."""

    move: Move
    ponder: Move | None
    score: Score
    depth: int
    count: int


class Book:
    """A book in one of YaneuraOu's formats, DB2016 or YBB. The moves stay on disk."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._book = _core.Book(path)

    def __len__(self) -> int:
        return self._book.positions()

    def probe(self, position: Position) -> list[BookMove]:
        """The legal moves that it has for a position, best first."""
        return [
            BookMove(
                Move(it["move"]), it["ponder"] and Move(it["ponder"]), Score(**it["score"]), it["depth"], it["count"]
            )
            for it in json.loads(self._book.probe(position))
        ]
