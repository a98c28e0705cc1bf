"""`idaten-cluster book`: `idaten book build` runs here, and its searches run on the workers. See src/cli/book/remote.rs."""

import contextlib
import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .bundle import MAX_BYTES, Bundle
from .dispatch import Batch, Cluster
from .errors import Failure, WrongUsage
from .worker import STANDARD_OUTPUT


class Build(Iterator[Batch]):
    """The searches that a build wants. When it has none to give, it may have more after the next findings."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin and process.stdout
        self.requests, self.replies = process.stdin, process.stdout
        self.command: list[str] = []

    def read(self) -> bytes:
        if not (line := self.replies.readline()):
            raise BrokenPipeError
        return line

    def send(self, line: bytes) -> None:
        self.requests.write(line)
        self.requests.flush()

    def start(self) -> Bundle:
        plan = json.loads(self.read())
        self.command = plan["command"]
        paths = {name: Path(source) for name, source in plan["files"].items()}
        if sum(path.stat().st_size for path in paths.values()) > MAX_BYTES:
            raise Failure(f"the files to ship pass the limit of {MAX_BYTES >> 30} GiB")
        return Bundle(files={name: (path.read_bytes(), os.access(path, os.X_OK)) for name, path in paths.items()})

    def __next__(self) -> Batch:
        self.send(b"null\n")
        if (task := json.loads(self.read())) is None:
            raise StopIteration
        return Batch(task["sfen"], [*self.command, json.dumps(task)], [STANDARD_OUTPUT])


def run(flags: list[str], engine: str, cluster: Cluster) -> None:
    # In a session of its own, the build outlives a signal to the driver for long enough to save the book.
    process = subprocess.Popen(
        [engine, "book", "build", "--driven", *flags],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
    )
    build = Build(process)
    try:
        # A build that fails says why itself.
        with contextlib.suppress(BrokenPipeError), contextlib.closing(cluster.run(build.start(), build)) as arrivals:
            for arrived in arrivals:
                for _, (findings,) in arrived:
                    build.send(findings)
    finally:
        with contextlib.suppress(BrokenPipeError):
            build.requests.close()
        summary, status = build.replies.readlines()[-1:], process.wait()
    if status:
        raise (WrongUsage if status == WrongUsage.status else Failure)("the build has stopped")
    print(b"".join(summary).decode(), end="")
