"""The copy of the model that starts quickly."""

import numpy as np
import pytest

from fixbook_index.encoders import hub
from fixbook_index.encoders.onnx import OnnxModel


def vector(copies, weights=lambda: hub.model_file(hub.WEIGHTS)):
    return OnnxModel(weights, hub.model_file(hub.TOKENIZER), copies).encode(["My pictures are black"])


@pytest.fixture
def original(tmp_path):
    """From a cache in which no copy can be made."""
    (tmp_path / "file").touch()
    return vector(tmp_path / "file")


def test_the_copy_gives_the_same_vectors_without_the_original(tmp_path, original):
    vector(tmp_path)
    assert np.array_equal(vector(tmp_path, weights=pytest.fail), original)


def test_a_damaged_copy_is_made_again(tmp_path, original):
    vector(tmp_path)
    with next(tmp_path.rglob("weights.bin")).open("r+b") as weights:
        weights.seek(-4_000_000, 2)
        weights.write(bytes(3_000_000))
    assert np.array_equal(vector(tmp_path), original)
    assert np.array_equal(vector(tmp_path, weights=pytest.fail), original)
