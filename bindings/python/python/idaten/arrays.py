"""Training data as NumPy arrays. The first two dtypes are those of cshogi."""

import os
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._core import shard_to_psv

Packing = Literal["psfen", "hcp"]

PackedSfenValue = np.dtype(
    [
        ("sfen", "u1", 32),
        ("score", "<i2"),
        ("move", "<u2"),
        ("gamePly", "<u2"),
        ("game_result", "i1"),
        ("padding", "u1"),
    ]
)
HuffmanCodedPosAndEval = np.dtype(
    [("hcp", "u1", 32), ("eval", "<i2"), ("bestMove16", "<i2"), ("gameResult", "i1"), ("dummy", "u1")]
)
SearchRecord = np.dtype([("score", "<i4"), ("move", "<u2"), ("depth", "<u2"), ("nodes", "<u8")])
"""`score` is as `int(Score)` gives it. `move` is as in PSV, and 0 if there is none."""
MateRecord = np.dtype([("result", "i1"), ("shortest", "?"), ("plies", "<u2"), ("move", "<u2")])
"""`result` is 1 for a mate, -1 for none and 0 if undecided."""

_DTYPES = {".psv": PackedSfenValue, ".bin": PackedSfenValue, ".hcpe": HuffmanCodedPosAndEval}


def read_positions(path: str | os.PathLike[str]) -> NDArray[np.void]:
    """The records of a `.psv`, `.bin` or `.hcpe` file, or those of a `.shard` as PSV."""
    path = Path(path)
    if path.suffix.lower() == ".shard":
        try:
            return np.frombuffer(bytearray(shard_to_psv(path.read_bytes())), PackedSfenValue)
        except ValueError as error:
            raise ValueError(f"{path}, {error}") from None
    if (dtype := _DTYPES.get(path.suffix.lower())) is None:
        raise ValueError(f"the name of {path} must end in .shard, .psv, .bin or .hcpe")
    if path.stat().st_size % dtype.itemsize:
        raise ValueError(f"{path} is not a whole number of records of {dtype.itemsize} bytes")
    return np.fromfile(path, dtype)


def packed(positions: NDArray[Any], packing: Packing | None) -> tuple[bytes, bool]:
    """The 32 bytes of each position, and whether they are HuffmanCodedPos."""
    positions = np.asarray(positions)
    for name, its_packing in ("sfen", "psfen"), ("hcp", "hcp"):
        if name in (positions.dtype.names or ()):
            if packing not in (None, its_packing):
                raise ValueError(f"these records hold {its_packing}, not {packing}")
            return _bytes(positions[name]), its_packing == "hcp"
    if packing not in ("psfen", "hcp"):
        raise ValueError("bare bytes do not say how they are packed: give packing='psfen' or 'hcp'")
    return _bytes(positions), packing == "hcp"


def _bytes(array: NDArray[Any]) -> bytes:
    if array.dtype != np.uint8 or array.shape[1:] != (32,):
        raise ValueError(f"packed positions are rows of 32 uint8, not {array.dtype} of shape {array.shape}")
    return array.tobytes()
