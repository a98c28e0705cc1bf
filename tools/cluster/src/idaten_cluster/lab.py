"""Runs idaten-lab on this machine. It parses the command line, so the driver need not know its flags."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

from .errors import Failure, WrongUsage


def find_program(program: str) -> str:
    found = shutil.which(program) or shutil.which(Path(program).absolute())
    if found is None:
        raise Failure(f"cannot find the program {program}")
    return found


class Lab:
    def __init__(self, program: str) -> None:
        self.program = find_program(program)

    def run(self, *arguments: str) -> str:
        command = [self.program, *arguments]
        done = subprocess.run(command, check=False, capture_output=True, encoding="utf-8", errors="replace")
        if done.returncode != 0:
            kind = WrongUsage if done.returncode == WrongUsage.status else Failure
            raise kind(done.stderr.strip().removeprefix("error: "))
        return done.stdout

    def plan(self, command: str, flags: list[str]) -> dict[str, Any]:
        """The files to ship, a batch's arguments, and how to split the job: see tools/src/cli/cluster_plan.rs."""
        return dict(json.loads(self.run("cluster-plan", command, *flags)))
