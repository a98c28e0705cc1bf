"""Books that are built on a cluster."""

import json
import shutil
import subprocess
from pathlib import Path

from conftest import wait_until
from test_cluster import DRIVER, ENGINE, NETWORK, run

BUILD = ["book", "a.db", "--nodes", "20000", "--option", "USI_Hash=1", "--json"]


def positions():
    return Path("a.db").read_text().count("sfen") if Path("a.db").exists() else 0


def test_a_build_survives_a_killed_worker_and_a_killed_driver(cluster):
    shutil.copy(NETWORK, "my net.idn")
    command = [*DRIVER, "--engine", ENGINE, "--scheduler", cluster.address, *BUILD, "--option", "EvalFile=my net.idn"]
    driver = subprocess.Popen([*command, "--positions", "9999"])
    wait_until(lambda: positions() >= 4)
    cluster.workers["a"].kill()
    before = positions()
    wait_until(lambda: positions() >= before + 6)
    driver.kill()
    driver.wait()
    wait_until(lambda: not list(Path().glob("*.lock")))

    goal = positions() + 5
    assert json.loads(run(*command, "--positions", str(goal))) == {"positions": goal, "searched": goal}
    run(ENGINE, "book", "check", "a.db")
    # It is a book like any other of that network.
    local = [ENGINE, "book", "build", *BUILD[1:], "--positions", str(goal + 1)]
    assert "from the network" in run(*local, status=1)
    assert json.loads(run(*local, "--option", "EvalFile=my net.idn"))["searched"] == goal + 1


def test_the_builds_own_errors_come_through():
    command = [*DRIVER, "--engine", ENGINE, "--local-threads", "1", *BUILD]
    assert "--nonsense" in run(*command, "--nonsense", status=2)
    assert json.loads(run(*command, "--positions", "3"))["searched"] == 3
