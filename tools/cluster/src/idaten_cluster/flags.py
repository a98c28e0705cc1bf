"""idaten-lab's command line, as far as the driver has to understand it."""

import re
from dataclasses import dataclass

from .errors import WrongUsage

FLAG = re.compile(r"--?([a-z][a-z-]+)(?:=(.*))?", re.DOTALL)


@dataclass
class Flag:
    name: str
    words: list[str]

    def take(self, key: str) -> str | None:
        """Removes each `KEY=VALUE` word with this key, and returns the last value."""
        values = [word.partition("=")[2] for word in self.words if word.startswith(f"{key}=")]
        self.words = [word for word in self.words if not word.startswith(f"{key}=")]
        return values[-1] if values else None


class Flags:
    def __init__(self, arguments: list[str]) -> None:
        self.all: list[Flag] = []
        for argument in arguments:
            if found := FLAG.fullmatch(argument):
                self.all.append(Flag(found[1], [] if found[2] is None else [found[2]]))
            elif self.all:
                self.all[-1].words.append(argument)
            else:
                raise WrongUsage(f"expected a flag, not {argument!r}")

    def named(self, name: str) -> list[Flag]:
        return [flag for flag in self.all if flag.name == name]

    def take(self, name: str) -> list[Flag]:
        taken, self.all = self.named(name), [flag for flag in self.all if flag.name != name]
        return taken

    def take_text(self, name: str) -> str | None:
        taken = self.take(name)
        if any(len(flag.words) != 1 for flag in taken):
            raise WrongUsage(f"--{name} takes one value")
        return taken[-1].words[0] if taken else None

    def take_count(self, name: str, default: int, most: int) -> int:
        text = self.take_text(name)
        if text is not None and not (re.fullmatch(r"[0-9]{1,12}", text) and 1 <= int(text) <= most):
            raise WrongUsage(f"--{name} takes a whole number from 1 to {most}, not {text!r}")
        return default if text is None else int(text)

    def arguments(self) -> list[str]:
        return [word for flag in self.all for word in (f"--{flag.name}", *flag.words)]
