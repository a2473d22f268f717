"""Any sentence-transformers model, by name or folder."""

import hashlib
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fixbook_index.encoders.base import ModelUnavailable, Vectors
from fixbook_index.encoders.hub import require_hub


class SentenceEncoder:
    def __init__(self, model: str) -> None:
        self._model = _load(model)
        self._lock = threading.Lock()  # Its tokenizer is reconfigured on each call.
        probe = self.encode(["fixbook"])
        self.dimension = int(probe.shape[1])
        # A folder has no revision, and a name's can move. The weights themselves tell.
        weights = hashlib.sha256()
        for parameter in self._model.parameters():
            weights.update(parameter.detach().flatten()[:64].float().cpu().numpy().tobytes())
        precision = str(next(self._model.parameters()).dtype).removeprefix("torch.")
        self.stamp = f"{model}@{weights.hexdigest()[:16]}:{precision}"

    def start(self) -> None:
        """The model is loaded already: its stamp depends on it."""

    def encode(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.empty((0, self.dimension), dtype=np.float32)
        with self._lock:
            vectors = self._model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float32)


def _load(model: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except (ImportError, OSError) as failure:
        raise ModelUnavailable(f"the model {model} needs fixbook's extra `models` ({failure})") from failure

    try:
        try:
            return SentenceTransformer(model, local_files_only=True)
        except OSError:
            if Path(model).exists():
                raise
            require_hub(model if "/" in model else f"sentence-transformers/{model}", "config.json")
            return SentenceTransformer(model)
    except Exception as failure:  # Loaders of many formats, each with exceptions of its own.
        reason = str(failure).partition("\n")[0]
        raise ModelUnavailable(f"the model {model} could not be loaded ({reason})") from failure
