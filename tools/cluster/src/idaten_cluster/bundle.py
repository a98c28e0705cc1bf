"""The files that a job needs, packed for the workers."""

import hashlib
import os
import shutil
from pathlib import Path

from .errors import Failure

# In an argument, this stands for the folder that a worker has unpacked the bundle in. No real argument can hold it.
ROOT = "\0"
MOST_BYTES = 2 << 30


class Bundle:
    def __init__(self) -> None:
        # By path within the bundle: the bytes, and whether it is a program.
        self.files: dict[str, tuple[bytes, bool]] = {}
        self._places: dict[Path, str] = {}
        self._size = 0

    def add(self, path: Path) -> str:
        """Adds a file or a folder, and returns the argument that names it on a worker."""
        path = Path(os.path.abspath(path))
        for known, place in self._places.items():
            if path.is_relative_to(known):
                return f"{ROOT}/{(place / path.relative_to(known)).as_posix()}"
        place = f"{len(self._places)}/{path.name}"
        self._places[path] = place
        for file in sorted(it for it in path.rglob("*") if it.is_file()) if path.is_dir() else [path]:
            self._size += file.stat().st_size
            if self._size > MOST_BYTES:
                raise Failure(f"with {path}, the files to ship pass the limit of {MOST_BYTES >> 30} GiB")
            self.files[(place / file.relative_to(path)).as_posix()] = (file.read_bytes(), os.access(file, os.X_OK))
        return f"{ROOT}/{place}"


def find_program(command: str, folder: Path) -> Path:
    """As idaten-lab finds it: a bare name on PATH, or else a path from `folder`."""
    is_bare = Path(command).name == command
    found = (shutil.which(command) if is_bare else None) or shutil.which(folder.absolute() / command)
    if found is None:
        raise Failure(f"cannot find the program {command}")
    return Path(found)


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
