"""What runs on a worker."""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import IO

from distributed import Worker, WorkerPlugin, get_worker

from .bundle import ROOT, Bundle
from .errors import Failure, WrongUsage

# A shell leads each batch's process group, and kills it when our end of a pipe closes: even after `kill -9`.
WATCHDOG = ["/bin/sh", "-c", "read line; kill -s KILL 0"]
# Among a batch's outputs, this stands for what its command prints.
STANDARD_OUTPUT = "-"


class BundlePlugin(WorkerPlugin):
    """Unpacks a bundle on each worker, those that join later included, and clears up after the job."""

    def __init__(self, name: str, bundle: Bundle) -> None:
        self.name = name
        self.bundle = bundle
        self.root = Path()
        self.watchdog_pipes: set[IO[bytes]] = set()

    def setup(self, worker: Worker) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="idaten-", dir=worker.local_directory)).absolute()
        self.bundle.unpack(self.root)

    def teardown(self, worker: Worker) -> None:
        for pipe in list(self.watchdog_pipes):
            pipe.close()
        shutil.rmtree(self.root, ignore_errors=True)

    def run(self, command: list[str], folder: str) -> subprocess.CompletedProcess[bytes]:
        with subprocess.Popen(WATCHDOG, stdin=subprocess.PIPE, process_group=0) as watchdog:
            assert watchdog.stdin is not None
            self.watchdog_pipes.add(watchdog.stdin)
            try:
                command = [word.replace(ROOT, str(self.root)) for word in command]
                return subprocess.run(
                    command,
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    check=False,
                    capture_output=True,
                    process_group=watchdog.pid,
                )
            finally:
                self.watchdog_pipes.discard(watchdog.stdin)


def run_batch(plugin_name: str, command: list[str], outputs: list[str]) -> list[bytes]:
    """Runs a command in an empty folder, and returns the files that are asked for."""
    worker = get_worker()
    plugin = worker.plugins[plugin_name]
    assert isinstance(plugin, BundlePlugin)
    with tempfile.TemporaryDirectory(dir=plugin.root) as folder:
        try:
            done = plugin.run(command, folder)
        except OSError as error:
            raise Failure(f"cannot run {Path(command[0]).name} on {worker.address}: {error}") from None
        if done.returncode != 0:
            message = done.stderr.decode(errors="replace").rpartition("error: ")[2].strip()[-4000:]
            if done.returncode == WrongUsage.status:
                raise WrongUsage(message)
            raise Failure(f"on {worker.address}: {message or f'the program ended with status {done.returncode}'}")
        return [done.stdout if name == STANDARD_OUTPUT else Path(folder, name).read_bytes() for name in outputs]
