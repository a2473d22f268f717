"""The default model. Its runtime is half of a cold start, and is loaded only when a text needs it."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from fixbook_index.encoders.base import DEFAULT_MODEL, ModelUnavailable, Vectors
from fixbook_index.encoders.hub import REVISION, TOKENIZER, WEIGHTS, copies_folder, model_file

if TYPE_CHECKING:
    from fixbook_index.encoders.onnx import OnnxModel

_NEEDS_RUNTIME = "Install Microsoft's Visual C++ Redistributable (x64), 2019 or newer."


class DefaultEncoder:
    stamp = f"{DEFAULT_MODEL}@{REVISION}:int8"
    dimension = 384

    def __init__(self) -> None:
        self._weights = cache(lambda: model_file(WEIGHTS))
        if not any(copies_folder().glob("*/CURRENT")):  # A copy has a checksum of its own.
            self._weights()
        self._tokenizer = model_file(TOKENIZER)
        self._model: OnnxModel | None = None
        self._lock = threading.Lock()

    def start(self) -> None:
        self._started()

    def encode(self, texts: Sequence[str]) -> Vectors:
        return self._started().encode(texts).reshape(len(texts), self.dimension)

    def _started(self) -> "OnnxModel":
        with self._lock:
            if self._model is None:
                try:
                    from fixbook_index.encoders.onnx import OnnxModel

                    self._model = OnnxModel(self._weights, self._tokenizer, copies_folder())
                except ModelUnavailable:
                    raise
                except Exception as failure:  # A missing DLL, or an unfit release: each has its own type.
                    raise ModelUnavailable(
                        f"the model's runtime does not load here ({failure})",
                        advice=_NEEDS_RUNTIME if "DLL" in str(failure) else "Install fixbook again.",
                    ) from failure
            return self._model
