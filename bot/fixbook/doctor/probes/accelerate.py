"""accelerate's saved config."""

from __future__ import annotations

from pathlib import Path
from typing import Mapping

from fixbook.doctor.probes.files import Facts, find, home_folder, words


def accelerate_file(folder: Path, variables: Mapping[str, str]) -> Path:
    cache = folder / (variables.get("XDG_CACHE_HOME") or home_folder() / ".cache")
    return folder / (variables.get("HF_HOME") or cache / "huggingface") / "accelerate/default_config.yaml"


def parse_accelerate(text: str) -> Facts:
    config: Facts = {}
    for key in words("distributed_type num_processes num_machines gpu_ids mixed_precision use_cpu"):
        # accelerate writes either YAML or JSON under this name.
        value = (find(rf'^(?: *"{key}"|{key}): *([^#\n]+)', text) or "").rstrip(",").strip("'\"")
        if key.startswith("num_"):
            config[key] = int(value) if value.isdecimal() else None
        elif value not in ("", "null"):
            config[key] = value.lower() == "true" if key == "use_cpu" else value
    return config
