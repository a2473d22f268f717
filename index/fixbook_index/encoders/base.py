"""What an encoder offers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, TypeAlias

from fixbook_kb.problems import FixbookError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


class ModelUnavailable(FixbookError):
    """The embedding model is not on this machine and cannot be fetched, or cannot run."""

    def __init__(self, message: str, *, advice: str = "Run `fixbook setup` once you are online.") -> None:
        super().__init__(message)
        self.advice = advice


class Encoder(Protocol):
    stamp: str  # Model, revision and precision: vectors compare only under one stamp.
    dimension: int

    def start(self) -> None:
        """Load now what `encode` would load on first use. Either raises `ModelUnavailable`."""

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text."""
