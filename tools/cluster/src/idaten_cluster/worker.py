"""What runs on a worker."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import IO

from distributed import Worker, WorkerPlugin, get_worker

from .bundle import ROOT
from .errors import Failure, WrongUsage

# Nothing of ours runs after `kill -9`, so a shell leads each batch's process group and waits for a pipe to close.
GUARD = ["/bin/sh", "-c", "read line; kill -s KILL 0"]


class Depot(WorkerPlugin):
    """Unpacks a bundle on each worker, those that join later included, and clears up after the job."""

    def __init__(self, name: str, files: dict[str, tuple[bytes, bool]]) -> None:
        self.name = name
        self.files = files
        self.root = Path()
        self.lifelines: set[IO[bytes]] = set()

    def setup(self, worker: Worker) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="idaten-", dir=worker.local_directory)).absolute()
        while self.files:
            name, (content, is_program) = self.files.popitem()
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            path.chmod(0o700 if is_program else 0o600)

    def teardown(self, worker: Worker) -> None:
        for lifeline in list(self.lifelines):
            lifeline.close()
        shutil.rmtree(self.root, ignore_errors=True)

    def run(self, command: list[str], folder: str) -> subprocess.CompletedProcess[bytes]:
        with subprocess.Popen(GUARD, stdin=subprocess.PIPE, process_group=0) as guard:
            assert guard.stdin is not None
            self.lifelines.add(guard.stdin)
            try:
                command = [word.replace(ROOT, str(self.root)) for word in command]
                return subprocess.run(
                    command,
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    check=False,
                    capture_output=True,
                    process_group=guard.pid,
                )
            finally:
                self.lifelines.discard(guard.stdin)


def run_batch(depot_name: str, command: list[str], outputs: list[str]) -> list[bytes]:
    """Runs idaten-lab in an empty folder, and returns the files that are asked for."""
    worker = get_worker()
    depot = worker.plugins[depot_name]
    assert isinstance(depot, Depot)
    with tempfile.TemporaryDirectory(dir=depot.root) as folder:
        try:
            done = depot.run(command, folder)
        except OSError as error:
            raise Failure(f"cannot run idaten-lab on {worker.address}: {error}") from None
        if done.returncode != 0:
            said = done.stderr.decode(errors="replace").rpartition("error: ")[2].strip()[-4000:]
            if done.returncode == WrongUsage.status:
                raise WrongUsage(said)
            raise Failure(f"on {worker.address}: {said or f'idaten-lab ended with status {done.returncode}'}")
        return [Path(folder, name).read_bytes() for name in outputs]
