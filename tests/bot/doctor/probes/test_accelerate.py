import json

import pytest

from fixbook.doctor.probes.accelerate import parse_accelerate
from fixbook.doctor.script.privacy import tidy


@pytest.mark.parametrize(
    "text",
    [
        "deepspeed_config:\n  num_processes: 9\ngpu_ids: 0,1\nmixed_precision: 'no'\nnum_processes: 2\nuse_cpu: false\n",
        json.dumps(
            {"gpu_ids": "0,1", "mixed_precision": "no", "num_processes": 2, "use_cpu": False}, indent=2
        ),
    ],
)
def test_the_accelerate_config_as_yaml_or_json(text):
    expected = {"gpu_ids": "0,1", "mixed_precision": "no", "num_processes": 2, "use_cpu": False}
    assert tidy(parse_accelerate(text)) == expected
