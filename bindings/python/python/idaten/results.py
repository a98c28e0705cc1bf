"""What the engine finds."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from ._core import Move
from .game import Game
from .values import Color, Score


def _moves(texts: list[str]) -> list[Move]:
    return [Move(text) for text in texts]


@dataclass(frozen=True)
class Line:
    """A line of play, and its score for the side to move."""

    score: Score
    depth: int
    moves: list[Move]


@dataclass(frozen=True)
class Progress:
    """The best lines so far, best first, and what they cost."""

    lines: list[Line]
    nodes: int
    seconds: float

    @property
    def score(self) -> Score:
        """That of the best line."""
        return self.lines[0].score


@dataclass(frozen=True)
class SearchResult(Progress):
    """The end of a search. With no `move`, the engine `declares` an entered king, or else resigns."""

    move: Move | None
    ponder: Move | None
    declares: bool


def progress_from(data: dict[str, Any]) -> Progress:
    lines = [Line(Score(**line["score"]), line["depth"], _moves(line["moves"])) for line in data["lines"]]
    if not (it := data.get("decision")):
        return Progress(lines, data["nodes"], data["seconds"])
    move, ponder = (it[key] and Move(it[key]) for key in ("move", "ponder"))
    return SearchResult(lines, data["nodes"], data["seconds"], move, ponder, it["declares"])


@dataclass(frozen=True)
class Finding:
    """A cook or another flaw: its `kind`, as docs/mate.md names them, and its line from the move numbered `ply`."""

    kind: str
    ply: int
    moves: list[Move]
    is_fault: bool


@dataclass(frozen=True)
class MateResult:
    """A mate search's answer. It is true if there is a mate."""

    result: Literal["mate", "nomate", "timeout"]
    moves: list[Move]
    is_shortest: bool
    nodes: int
    seconds: float
    verdict: Literal["sound", "unsound", "undecided"] | None
    """After a check, as are the next two."""
    first_moves: list[Move]
    findings: list[Finding]
    game: Game = field(repr=False)
    """The problem with its solution, variations and findings."""

    def __bool__(self) -> bool:
        return self.result == "mate"


def mate_from(data: dict[str, Any], game: Game) -> MateResult:
    findings = [Finding(it["kind"], it["ply"], _moves(it["moves"]), it["fault"]) for it in data.get("findings", [])]
    return MateResult(
        result=data["result"],
        moves=_moves(data.get("moves", [])),
        is_shortest=data.get("shortest", False),
        nodes=data["nodes"],
        seconds=data["seconds"],
        verdict=data.get("verdict"),
        first_moves=_moves(data.get("first_moves", [])),
        findings=findings,
        game=game,
    )


@dataclass(frozen=True)
class ReviewedMove:
    """A move of a game, the win rate from 0 to 1 that it gave away, and the `best` line in its place."""

    ply: int
    color: Color
    move: Move
    japanese: str
    loss: float
    mark: Literal["inaccuracy", "mistake", "blunder"] | None
    missed_mate: int | None
    best: list[Move]
    win_rate: float
    """Black's, after the move."""


@dataclass(frozen=True)
class Review:
    """What each move of a game gave away."""

    moves: list[ReviewedMove]
    game: Game = field(repr=False)
    """The game with a comment on each position, and the better line beside each fault."""
    html: str = field(repr=False)
    """The page of `idaten analyse`."""


def review_from(data: dict[str, Any], game: Game, html: str) -> Review:
    befores = [data["start"], *(move["after"] for move in data["moves"])]
    moves = [
        ReviewedMove(
            **{key: it[key] for key in ("ply", "color", "japanese", "loss", "mark", "missed_mate")},
            move=Move(it["usi"]),
            best=_moves(before["best"]),
            win_rate=it["after"]["win_rate"],
        )
        for it, before in zip(data["moves"], befores, strict=False)
    ]
    return Review(moves, game, html)
