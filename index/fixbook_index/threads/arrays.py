"""An index's arrays are mapped and not read, so that opening it costs the same at any size."""

from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def save_arrays(folder: Path, **arrays: Array) -> None:
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)


def map_array(folder: Path, name: str) -> Array:
    return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r", allow_pickle=False))


def starts_of(lengths: list[int]) -> Array:
    """Where each run begins in an array of runs laid end to end, then where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def best(scores: Array, count: int) -> Array:
    """The places of the highest scores, in no order."""
    return np.arange(len(scores)) if count >= len(scores) else np.argpartition(-scores, count)[:count]
