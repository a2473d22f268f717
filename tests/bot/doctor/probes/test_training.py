"""Trainers' configs, and the data that they name."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixbook.doctor.probes.configs import parse_config
from fixbook.doctor.probes.survey import Survey
from fixbook.doctor.probes.training import training_problems
from tests.bot.doctor.machines import write

KOHYA = {
    "pretrained_model_name_or_path": "acme/base",
    "train_data_dir": "img",
    "reg_data_dir": "",
    "vae": "x/v.pt",
}
DATASET = (
    "[general]\ncaption_extension = '.caption'\n[[datasets.subsets]]\nimage_dir = \"img/10_cat\" # cats\n"
)
CONCEPTS = [{"enabled": True, "path": "empty"}, {"enabled": False, "path": "gone"}]


@pytest.fixture
def folder(tmp_path):
    for name in ("img/10_cat/a.png", "img/10_cat/a.txt", "img/dog/b.JPG", "empty/notes.md"):
        write(tmp_path / name, "")
    write(tmp_path / "data.toml", DATASET)
    return tmp_path


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (json.dumps(KOHYA), [("no-repeats", "img/dog"), ("missing", "x/v.pt")]),
        ('train_data_dir = "img/10_cat"', [("not-parent", "img/10_cat")]),
        ('train_data_dir = "gone"\ndataset_config = "data.toml"', [("no-captions", "img/10_cat")]),
        (json.dumps({"concept_file_name": "gone.json", "concepts": CONCEPTS}), [("no-images", "empty")]),
        ('datasets:\n  - folder_path: "C:\\new\\cat"\n    caption_ext: txt', [("missing", "C:\\new\\cat")]),
        ("trigger_word: dog\ndatasets:\n  - folder_path: img/dog\n# - folder_path: gone", []),
    ],
    ids=["kohya", "images-directly", "dataset-file", "onetrainer", "ai-toolkit", "healthy"],
)
def test_what_would_stop_a_training(folder, text, expected):
    found = training_problems(write(folder / "config", text), folder, Survey(folder))
    assert [(each["problem"], each["path"]) for each in found] == expected


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('{"a": ', "not valid JSON"),
        ("hello", "no settings"),
        ('{"a":' * 9999, "nested|JSON"),
        ("#" * 2**21, "1 MB"),
    ],
    ids=["cut", "prose", "deep", "large"],
)
def test_a_config_that_cannot_be_read_says_why(tmp_path, text, reason):
    with pytest.raises(ValueError, match=reason):
        training_problems(write(tmp_path / "config", text), tmp_path, Survey(tmp_path))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.from_regex(r"[\w#=:][\w #=:/\\.-]{0,20}\w", fullmatch=True))
def test_a_path_reads_the_same_in_each_format(path):
    texts = (json.dumps({"image_dir": path}), f"image_dir = {json.dumps(path)}", f"- image_dir: '{path}' # x")
    assert [parse_config(text)[-1] for text in texts] == [{"image_dir": path}] * 3
