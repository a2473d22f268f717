"""all-MiniLM-L6-v2 in int8, on onnxruntime: no PyTorch, which is often the broken part."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from fixbook_index.encoders.base import Vectors
from fixbook_index.encoders.prepared import open_session

_MAX_TOKENS = 256  # What the model was built for. Its tokenizer file says 128.
_MAX_CHARACTERS = 4000  # More than those tokens can hold, so the tokenizer never reads a whole log.
_WORTH_A_POOL = 8


class OnnxModel:
    def __init__(self, weights: Callable[[], Path], tokenizer: Path, copies: Path) -> None:
        onnxruntime.disable_telemetry_events()
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._tokenizer.no_padding()
        self._session = open_session(weights, copies)

    def encode(self, texts: Sequence[str]) -> Vectors:
        # One text at a time: int8 vectors shift with their batch.
        if len(texts) < _WORTH_A_POOL:
            vectors = [self._encode_one(text) for text in texts]
        else:
            with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
                vectors = list(pool.map(self._encode_one, texts))
        return np.array(vectors, dtype=np.float32)

    def _encode_one(self, text: str) -> Vectors:
        text = text[:_MAX_CHARACTERS].encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: Vectors = self._session.run(None, feed)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)
