import json

import pytest

from fixbook.cli.batch import json_lines


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_is_told_to_be_json_lines(tmp_path, indent):
    (tmp_path / "batch").write_text(json.dumps([{"text": "Killed"}], indent=indent))
    first, *_ = json_lines(str(tmp_path / "batch"))
    assert "JSON Lines" in str(first)
