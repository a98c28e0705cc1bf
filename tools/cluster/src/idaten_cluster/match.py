"""`idaten-cluster match`: batches of rounds, collected into one match folder."""

import contextlib
import json
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from .bundle import pack
from .dispatch import Batch, Cluster
from .errors import Failure
from .lab import Lab

FILES = ["match.json", "games.jsonl"]


def run(flags: list[str], lab: Lab, cluster: Cluster) -> None:
    plan = lab.plan("match", flags)
    bundle, command = pack(plan["files"]), [plan["lab"], "match", *plan["arguments"], "--out", "batch"]
    out, rounds, size = plan["out"], range(*plan["rounds"]), plan["batch"]
    for warning in plan["warnings"]:
        print(warning, file=sys.stderr)

    summary = json.loads(lab.run("report", "--json", "--", out)) if Path(out, FILES[0]).exists() else None
    played = set(plan["played"])
    total, now_ms = len(rounds) + sum(number not in rounds for number in played), time.time_ns() // 10**6
    collect = [
        "collect",
        "--json",
        "--first-stands",
        f"--out={out}",
        *plan["collect"],
        "--running",
        str(total),
        str(now_ms),
    ]
    stops_early = not plan["plays_on"]
    if played and ((stops_early and _is_decided(summary)) or played.issuperset(rounds)):
        # Replay one round, which adds no game, since only a batch shows whether the settings still match the folder's.
        rounds, played = range(min(played), min(played) + 1), set()

    with contextlib.closing(cluster.run(bundle, _batches(command, rounds, played, size))) as arrivals:
        for arrived in arrivals:
            for batch, (header, _) in arrived:
                _check(batch, header, plan["engines"])
            summary = _collect(lab, collect, [files for _, files in arrived])
            print(_progress(summary), file=sys.stderr)
            if stops_early and _is_decided(summary):
                break
    print(lab.run("report", *plan["report"], "--", out), end="")


def _check(batch: Batch, header: bytes, expected: list[dict[str, Any]]) -> None:
    """Refuses a batch whose engines are not those that the command gives on this machine."""
    for here, there in zip(expected, json.loads(header)["settings"]["engines"], strict=True):
        if found := list(_differences("", here, there)):
            cause = f"{here['name']} does not find on a worker what it finds here: {'; '.join(found)}"
            raise Failure(f"{batch.name}: {cause}. Name its files by relative paths, or put them in its dir=")


def _differences(path: str, here: Any, there: Any) -> Iterator[str]:
    if isinstance(here, dict) and isinstance(there, dict):
        for key in here | there:
            yield from _differences(f"{path}.{key}" if path else key, here.get(key), there.get(key))
    elif here != there:
        yield f"{path} is {there}, not {here}"


def _batches(command: list[str], rounds: range, played: set[int], size: int) -> Iterator[Batch]:
    start = rounds.start
    while start < rounds.stop:
        run = list(islice(range(start, rounds.stop), size))
        count = next((index for index, number in enumerate(run) if number in played), len(run))
        if count:
            limits = ["--firstround", str(start), "--rounds", str(count)]
            yield Batch(f"round {start}", command + limits, [f"batch/{name}" for name in FILES])
        start += max(count, 1)


def _collect(lab: Lab, command: list[str], batches: list[list[bytes]]) -> Any:
    with tempfile.TemporaryDirectory() as root:
        folders = [Path(root, str(number)) for number in range(len(batches))]
        for folder, files in zip(folders, batches, strict=True):
            folder.mkdir()
            for name, content in zip(FILES, files, strict=True):
                (folder / name).write_bytes(content)
        return json.loads(lab.run(*command, *map(str, folders)))


def _is_decided(summary: Any) -> bool:
    return summary["sprt"] is not None and summary["sprt"]["verdict"] != "undecided"


def _progress(summary: Any) -> str:
    first, test = summary["engines"][0], summary["sprt"]
    faults = sum(sum(engine["faults"].values()) for engine in summary["engines"])
    text = f"{summary['games']} games: +{first['wins']} ={first['draws']} -{first['losses']}"
    return text + (f", LLR {test['llr']:.2f}" if test else "") + (f", {faults} faults" if faults else "")
