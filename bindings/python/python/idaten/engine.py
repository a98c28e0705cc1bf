"""The engine. Every long call releases the GIL, and Ctrl-C stops it."""

from __future__ import annotations

import json
import os
import threading
import warnings
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import Move, Position
from .arrays import MateRecord, Packing, SearchRecord, packed
from .game import Game
from .results import MateResult, Progress, Review, SearchResult, mate_from, progress_from, review_from

if TYPE_CHECKING:
    from typing_extensions import Self

Option = str | int | bool | os.PathLike[str]
Limits = tuple[int | None, int | None, int | None]


class Analysis(Iterator[Progress]):
    """A running search, as a stream of progress. The last item is its `SearchResult`."""

    def __init__(self, stream: _core.Stream, engine: _core.Engine) -> None:
        # The search would end with its engine.
        self._stream, self._engine = stream, engine

    def __next__(self) -> Progress:
        try:
            event = self._stream.next()
        except BaseException:
            self.stop()
            raise
        if event is None:
            raise StopIteration
        return progress_from(json.loads(event[0]))

    def stop(self) -> None:
        """Ends the search, whose result then comes at once."""
        self._stream.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class Engine:
    """An engine with its own threads and tables. It takes any USI option, as in `Engine(Threads=1, EvalDir="eval")`.

    It has the built-in network, and plays from no book unless `USI_OwnBook` is set. Threads that share one take turns.
    """

    def __init__(self, **options: Option) -> None:
        self._engine, self._lock, self._multipv = _core.Engine(), threading.RLock(), 1
        self._threads, self._is_prepared = os.cpu_count() or 1, False
        for name, value in {"USI_OwnBook": False, **options}.items():
            self.set_option(name, value)

    def set_option(self, name: str, value: Option) -> None:
        """Sets a USI option. It takes effect with the next call."""
        self._engine.set_option(name, os.fspath(value) if isinstance(value, os.PathLike) else str(value))
        if name.lower() == "threads":
            self._threads = int(str(value))
        if name.lower() == "multipv":
            self._multipv = int(str(value))
        self._is_prepared = False

    @property
    def _turn(self) -> threading.RLock:
        # After a fork, the lock may be held by a thread that is not there.
        self._engine.check_process()
        return self._lock

    def new_game(self) -> None:
        """Forgets earlier searches, and loads what the options ask for."""
        with self._turn:
            for warning in self._engine.prepare():
                warnings.warn(warning, stacklevel=2)
            self._is_prepared = True

    def evaluate(self, position: Position) -> int:
        """The network's value for the side to move, with no search. It is on the scale of PSV, where a pawn is 90."""
        return self._engine.evaluate(position)

    def search(
        self,
        position: Position,
        *,
        nodes: int | None = None,
        movetime: int | None = None,
        depth: int | None = None,
        multipv: int | None = None,
        moves: Iterable[Move | str] = (),
    ) -> SearchResult:
        """Searches until the first limit, or for a second. `movetime` is in milliseconds, and `moves` are those to choose from."""
        with self._turn:
            *_, result = self._start(position, _limits(nodes, movetime, depth), multipv, moves, is_infinite=False)
        assert isinstance(result, SearchResult)
        return result

    def analyse(
        self,
        position: Position,
        *,
        nodes: int | None = None,
        movetime: int | None = None,
        depth: int | None = None,
        multipv: int | None = None,
        moves: Iterable[Move | str] = (),
    ) -> Analysis:
        """The same as a stream. With no limit it runs until it is stopped or dropped, or another search starts."""
        limits = _limits(nodes, movetime, depth)
        with self._turn:
            return self._start(position, limits, multipv, moves, is_infinite=not any(limits))

    def _start(
        self, position: Position, limits: Limits, multipv: int | None, moves: Iterable[Move | str], is_infinite: bool
    ) -> Analysis:
        self._prepare(multipv)
        return Analysis(self._engine.go(position, limits, list(moves), is_infinite), self._engine)

    def _prepare(self, multipv: int | None = 1) -> None:
        self._engine.set_option("MultiPV", str(self._multipv if multipv is None else multipv))
        if not self._is_prepared:
            self.new_game()

    def mate(
        self,
        problem: Position | Game,
        *,
        movetime: int | None = None,
        check: bool = False,
        line: Iterable[Move | str] = (),
        composed: bool | None = None,
        defender_first: bool = False,
    ) -> MateResult:
        """Looks for the shortest mate by checks, as `idaten mate` does.

        `check` also says whether the problem is sound, in a minute at most unless `movetime` is given, and `line` is then
        the composer's. `composed` chooses composers' rules, which are the default with no attacking king.
        """
        source = problem._tree if isinstance(problem, Game) else problem
        _, movetime, _ = _limits(None, 60_000 if check and movetime is None else movetime, None)
        with self._turn:
            self._prepare()
            stream = self._engine.solve(source, movetime, (composed, defender_first, check), list(line))
            try:
                report, snapshot = stream.next() or []
            finally:
                stream.stop()
        return mate_from(json.loads(report), Game._of(_core.Tree(snapshot)))

    def review(
        self, game: Game, *, nodes: int | None = None, movetime: int | None = None, depth: int | None = None
    ) -> Review:
        """Searches each position of the main line on one thread, for 170 ms unless told, as `idaten analyse` does."""
        if not isinstance(game, Game):
            raise TypeError("review takes a Game")
        limits = _limits(nodes, movetime, depth)
        data, html, tree = self._engine.review(game._tree, limits if any(limits) else (None, 170, None), 40)
        return review_from(json.loads(data)["games"][0], Game._of(tree), html)

    def evaluate_many(self, positions: NDArray[Any], *, packing: Packing | None = None) -> NDArray[np.int32]:
        """`evaluate` for an array of PSV or hcpe records, or of rows of 32 bytes in the given `packing`, on all `Threads`."""
        return np.frombuffer(bytearray(self._engine.evaluate_all(*packed(positions, packing), self._threads)), "<i4")

    def search_many(
        self,
        positions: NDArray[Any],
        *,
        nodes: int | None = None,
        movetime: int | None = None,
        depth: int | None = None,
        packing: Packing | None = None,
    ) -> NDArray[np.void]:
        """A `SearchRecord` for each position. Each is searched afresh on one thread, so the threads change no result."""
        limits = _required(_limits(nodes, movetime, depth))
        records = self._engine.search_all(*packed(positions, packing), self._threads, _hash(limits), limits)
        return np.frombuffer(bytearray(records), SearchRecord)

    def mate_many(
        self,
        positions: NDArray[Any],
        *,
        nodes: int | None = None,
        movetime: int | None = None,
        packing: Packing | None = None,
    ) -> NDArray[np.void]:
        """A `MateRecord` for each position."""
        limits = _required(_limits(nodes, movetime, None))
        records = self._engine.solve_all(*packed(positions, packing), self._threads, _hash(limits), limits)
        return np.frombuffer(bytearray(records), MateRecord)


def _limits(nodes: int | None, movetime: int | None, depth: int | None) -> Limits:
    for name, value in {"nodes": nodes, "movetime": movetime, "depth": depth}.items():
        if value is not None and not 1 <= value < 2**31 * (2**31 if name == "nodes" else 1):
            raise ValueError(f"{name} must be a positive whole number of a usual size, not {value}")
    return nodes, movetime, depth


def _required(limits: Limits) -> Limits:
    if not any(limits):
        raise ValueError("a batch needs a limit for each position, such as nodes=")
    return limits


def _hash(limits: Limits) -> int:
    """MiB for one search. The table is cleared for each, so a larger one would only cost time."""
    nodes, movetime, _ = limits
    return min(1 + (nodes or 1500 * (movetime or 100)) // 20_000, 256)
