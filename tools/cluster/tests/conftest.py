import json
import subprocess
import sys
import time
from pathlib import Path

import pytest
from distributed import Client

BIN = Path(sys.executable).parent
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, "it hangs"
        time.sleep(0.02)
    return result


class RealCluster:
    """A scheduler and two workers, each a process of its own, in folders that hold none of the job's files."""

    def __init__(self, root):
        self.root, self.processes, self.workers = root, [], {}
        self.start("scheduler", "--port", "0", "--scheduler-file", root / "scheduler.json")
        self.address = wait_until(self.read_address)
        self.client = Client(self.address)
        for name in "ab":
            flags = ["--nthreads", "1", "--no-nanny", "--name", name, "--local-directory", root / name]
            self.workers[name] = self.start("worker", self.address, *flags)
        self.client.wait_for_workers(2, timeout=120)

    def start(self, *arguments):
        self.processes.append(subprocess.Popen([BIN / "dask", *arguments, *LOOPBACK], cwd=self.root))
        return self.processes[-1]

    def read_address(self):
        try:
            return json.loads((self.root / "scheduler.json").read_text())["address"]
        except (OSError, ValueError):
            return None

    def kill_in_mid_batch(self, pattern):
        """Kills a worker once it has written part of a batch."""

        def has_begun():
            try:
                return any(path.stat().st_size for path in (self.root / "a").rglob(pattern))
            except OSError:
                return False

        wait_until(has_begun)
        self.workers["a"].kill()

    def close(self):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture
def cluster(tmp_path_factory):
    started = RealCluster(tmp_path_factory.mktemp("cluster"))
    yield started
    started.close()


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
