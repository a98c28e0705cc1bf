"""Game records, with their variations and comments."""

from __future__ import annotations

import copy
import os
import warnings
from dataclasses import dataclass

from ._core import Move, Position, Tree
from .values import Color, Outcome


class Game:
    """A game record: a tree whose nodes are moves and endings. A new one has the start and moves of a position."""

    __slots__ = ("_tree",)

    def __init__(self, position: Position | None = None) -> None:
        self._tree = Tree.of(Position() if position is None else position)

    @classmethod
    def _of(cls, tree: Tree) -> Game:
        game = cls.__new__(cls)
        game._tree = tree
        return game

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> list[Game]:
        """The games of a KIF, KI2, CSA, JKF, BOD, SFEN or USI file, in any usual encoding."""
        return cls._all(*Tree.read(path))

    @classmethod
    def parse(cls, data: str | bytes) -> list[Game]:
        """The same from the content of a file."""
        return cls._all(*Tree.parse(data.encode() if isinstance(data, str) else data))

    @classmethod
    def _all(cls, trees: list[Tree], problems: list[str]) -> list[Game]:
        for problem in problems:
            warnings.warn(problem, stacklevel=3)
        return [cls._of(tree) for tree in trees]

    def write(self, format: str = "kif") -> str:
        """The text of a file, to be saved as UTF-8: `kif`, `ki2`, `csa`, `jkf`, `bod`, `sfen` or `usi`."""
        return self._tree.write(format)

    @property
    def root(self) -> Node:
        """The start."""
        return Node(self, 0)

    @property
    def main_line(self) -> list[Node]:
        """The nodes of the game as it was played, after the root."""
        return [Node(self, index) for index in self._tree.main_line()]

    @property
    def last(self) -> Node:
        """The end of the main line."""
        return Node(self, [0, *self._tree.main_line()][-1])

    @property
    def moves(self) -> list[Move]:
        """The moves of the main line, up to any illegal one."""
        return self._tree.moves()

    @property
    def start(self) -> Position:
        """The position before the first move."""
        return self.root.position

    @property
    def position(self) -> Position:
        """The start with those moves played."""
        return self.last.position

    @property
    def outcome(self) -> Outcome | None:
        """How the main line ends, if the record says."""
        return self.last.outcome

    @property
    def black(self) -> str | None:
        """The name of the first player, or of the one who gets a handicap."""
        return self.header("先手")

    @property
    def white(self) -> str | None:
        """The name of the other."""
        return self.header("後手")

    @property
    def headers(self) -> list[tuple[str, str]]:
        """Names and values, in the order of the file. They have their KIF names, whatever the format."""
        return self._tree.headers()

    def header(self, name: str) -> str | None:
        """The first header of this name, such as `棋戦` or `開始日時`."""
        return next((value for key, value in self.headers if key == name), None)

    def set_header(self, name: str, value: str) -> None:
        """Replaces a header, or adds it."""
        self._tree.set_header(name, value)

    def __copy__(self) -> Game:
        return copy.deepcopy(self)

    def __getstate__(self) -> Tree:
        return self._tree

    def __setstate__(self, tree: Tree) -> None:
        self._tree = tree

    def __repr__(self) -> str:
        return f"<Game {self.black!r} against {self.white!r}, {len(self.moves)} moves>"


@dataclass(frozen=True)
class Node:
    """A place in a game: its start, a move or an ending."""

    game: Game
    index: int

    @property
    def move(self) -> Move | None:
        """The last move of a line may be the illegal one that lost the game."""
        return self.game._tree.move_at(self.index)

    @property
    def outcome(self) -> Outcome | None:
        """`None` unless the node is an ending."""
        return self.game._tree.outcome_at(self.index)

    @property
    def position(self) -> Position:
        """The start, and the legal moves up to and with this node."""
        return self.game._tree.position_at(self.index)

    @property
    def comments(self) -> list[str]:
        """A line each."""
        return self.game._tree.comments(self.index)

    @property
    def seconds(self) -> float | None:
        """The time that it took, if the record says."""
        return self.game._tree.seconds(self.index)

    @property
    def parent(self) -> Node | None:
        """`None` for the root."""
        index = self.game._tree.parent(self.index)
        return None if index is None else Node(self.game, index)

    @property
    def children(self) -> list[Node]:
        """The node that continues this line, and then the first node of each variation."""
        return [Node(self.game, index) for index in self.game._tree.children(self.index)]

    def add_move(self, move: Move | str, seconds: float | None = None) -> Node:
        """Adds a legal move after this node. It starts a variation if something follows already."""
        return Node(self.game, self.game._tree.add_move(self.index, move, seconds))

    def add_outcome(self, ending: str, winner: Color | None = None) -> Node:
        """Adds an ending in the same way."""
        return Node(self.game, self.game._tree.add_outcome(self.index, ending, winner))

    def add_comment(self, comment: str) -> None:
        """Adds a comment's lines after the others."""
        self.game._tree.add_comment(self.index, comment)
