from importlib.util import find_spec

import numpy as np
import pytest

from fixbook_index.encoders import ModelUnavailable, load_encoder
from tests.library import ids, own_book, write_case
from tests.support import missing

FULL_PRECISION = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = [
    "RuntimeError: CUDA error: out of memory",
    "My pictures come out completely black",
    "The training is slow. " * 30 + "In the end the card runs out of video memory. " * 8,
]


@pytest.fixture(scope="module")
def onnx():
    return load_encoder()


@pytest.fixture(scope="module")
def sentence():
    if not find_spec("sentence_transformers"):
        missing("the extra `models`")
    return load_encoder(FULL_PRECISION)


def test_a_vector_does_not_depend_on_its_batch(onnx):
    assert np.array_equal(onnx.encode(TEXTS * 4)[0], onnx.encode(TEXTS[:1])[0])


def test_text_past_128_tokens_counts_and_text_past_256_does_not(onnx):
    short, longer, long, longest = onnx.encode(
        ["cat " * 130, "cat " * 130 + "dog " * 99, "cat " * 260, "cat " * 260 + "dog"]
    )
    assert short @ longer < 0.99
    assert np.array_equal(long, longest)


def test_both_back_ends_agree(onnx, sentence):
    assert np.sum(onnx.encode(TEXTS) * sentence.encode(TEXTS), axis=1).min() > 0.97
    assert onnx.stamp != sentence.stamp


def test_the_index_follows_the_model_by_name_or_folder(tmp_path, sentence):
    from sentence_transformers import SentenceTransformer

    SentenceTransformer(FULL_PRECISION, local_files_only=True).save(str(tmp_path / "model"))
    write_case(tmp_path)
    stamps = set()
    for settings in ({}, {"model": FULL_PRECISION}, {"model": str(tmp_path / "model")}):
        book = own_book(tmp_path, **settings)
        answer = book.ask("The kettle clicks off at once and the tea is never made")
        assert (ids(answer), answer.notices) == (["kettle-empty"], [])
        stamps.add(book.index.stamp)
    assert len(stamps) == 3


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(ModelUnavailable, match=tmp_path.name):
        load_encoder(str(tmp_path))
