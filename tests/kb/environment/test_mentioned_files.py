"""The model files that a report mentions."""

import pytest

from fixbook_kb.environment.mentioned_files import mentioned_files


@pytest.mark.parametrize(
    ("line", "names"),
    [
        (r"Loading weights from C:\sd\My Model.safetensors", {"My Model.safetensors", "Model.safetensors"}),
        ("my own words about style.gguf", {"style.gguf"}),
        ("lora_name: 'a.pt' not in ['b.pt', 'c.pt']", {"a.pt"}),
    ],
)
def test_a_name_without_its_folder_or_the_sentence_around_it(line, names):
    assert set(mentioned_files([line])) == names
