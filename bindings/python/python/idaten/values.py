"""Small values that many results hold."""

from dataclasses import dataclass
from typing import Literal

Color = Literal["black", "white"]


@dataclass(frozen=True)
class Outcome:
    """How a game ended. It prints as in `Black wins by resignation`."""

    winner: Color | None
    ending: str
    """Such as `mate`, `resignation`, `repetition`, `perpetual-check`, `time`, `foul` or `declaration`."""
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Score:
    """A verdict for the side to move: `centipawns`, or else a `mate` in so many plies, which it `wins` or loses."""

    centipawns: int | None = None
    mate: int | None = None
    wins: bool | None = None

    def __int__(self) -> int:
        """One number that orders scores. A mate in n plies is 32000 - n, and being mated is minus that."""
        if self.mate is None:
            return max(-30_000, min(30_000, self.centipawns or 0))
        return (32_000 - self.mate) * (1 if self.wins else -1)

    def __str__(self) -> str:
        return f"cp {self.centipawns}" if self.mate is None else f"mate {'' if self.wins else '-'}{self.mate}"
