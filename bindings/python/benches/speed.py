"""Times Idaten beside cshogi, and a batch beside the same loop in Rust. docs/python.md has the results."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cshogi
import numpy as np
from cshogi import CSA, KIF

import idaten

ROUNDS = 9
BISHOP_EXCHANGE = "ln1g3nl/1r2k1gs1/p1pppp1pp/1p4p2/7P1/2P6/PPSPPPP1P/2G4R1/LN2KGSNL b Bbs 1"


def our_perft(position: idaten.Position, depth: int) -> int:
    count = 0
    for move in position.legal_moves():
        position.push(move)
        count += our_perft(position, depth - 1) if depth > 1 else 1
        position.pop()
    return count


def their_perft(board: Any, depth: int) -> int:
    count = 0
    for move in board.legal_moves:
        board.push(move)
        count += their_perft(board, depth - 1) if depth > 1 else 1
        board.pop()
    return count


def timed(work: Callable[[], int]) -> tuple[float, int]:
    start, result = time.perf_counter(), work()
    return time.perf_counter() - start, result


def compare(name: str, ours: Callable[[], int], theirs: Callable[[], tuple[float, int]]) -> None:
    rounds = [(timed(ours), theirs()) for _ in range(ROUNDS)]
    assert all(our[1] == their[1] for our, their in rounds), rounds
    ratios = [their[0] / our[0] for our, their in rounds]
    print(f"{name}: {statistics.median(ratios):.2f} times ({min(ratios):.2f} to {max(ratios):.2f})")


def play(seed: int, engine: idaten.Engine) -> idaten.Position:
    position = idaten.Position()
    engine.set_option("Seed", seed + 1)
    while len(position.moves) < 200 and not position.outcome() and (move := engine.search(position, depth=1).move):
        position.push(move)
    return position


def in_rust(path: Path) -> tuple[float, int]:
    command = ["cargo", "run", "-q", "--release", "-p", "idaten", "--no-default-features", "--example", "evaluate"]
    seconds, total = subprocess.check_output([*command, str(path)], cwd=Path(__file__).parent).split()
    return float(seconds), int(total)


def compare_perft(name: str, sfen: str) -> None:
    ours, theirs = idaten.Position(sfen), cshogi.Board(sfen)
    compare(f"Perft from {name}", lambda: our_perft(ours, 4), lambda: timed(lambda: their_perft(theirs, 4)))


def compare_reading(games: list[idaten.Position], folder: Path, form: str, read: Callable[[str], Any]) -> None:
    paths = [str(folder / f"{number}.{form}") for number in range(len(games))]
    for path, position in zip(paths, games, strict=True):
        # cshogi takes a .kif file to be in Shift_JIS.
        Path(path).write_text(idaten.Game(position).write(form).replace("UTF-8", "Shift_JIS"), "cp932")
    compare(
        f"Reading {form}",
        lambda: sum(len(idaten.Game.read(path)[0].moves) for path in paths),
        lambda: timed(lambda: sum(len(read(path).moves) for path in paths)),
    )


def main(folder: Path) -> None:
    compare_perft("the start", idaten.Position().sfen())
    compare_perft("a bishop exchange", BISHOP_EXCHANGE)

    player = idaten.Engine(Threads=1, USI_Hash=1, SkillLevel=10)
    games = [play(seed, player) for seed in range(1000)]
    compare_reading(games, folder, "csa", lambda path: CSA.Parser.parse_file(path)[0])
    compare_reading(games, folder, "kif", KIF.Parser.parse_file)

    packed = b"".join(game.to_psfen() for game in games for _ in game.moves if game.pop())
    rows = np.resize(np.frombuffer(packed, np.uint8).reshape(-1, 32), (1_000_000, 32))
    rows.tofile(path := folder / "positions")
    engine = idaten.Engine(Threads=1)
    compare("Evaluating", lambda: int(engine.evaluate_many(rows, packing="psfen").sum()), lambda: in_rust(path))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
