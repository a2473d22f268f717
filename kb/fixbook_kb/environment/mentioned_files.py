"""The names of model files in a report, which a doctor's report can then say more about."""

import re
from collections.abc import Iterable

_MOST_FILES = 20
_ENDINGS = (".safetensors", ".sft", ".gguf", ".ckpt", ".pt")


def mentioned_files(lines: Iterable[str]) -> list[str]:
    """The last ones. A name may hold spaces, so each is given with and without the words before it."""
    names: list[str] = []
    for line in lines:
        if not any(ending in line for ending in _ENDINGS):
            continue
        chosen = line.partition(" not in [")[0]  # What follows lists all that there is to choose from.
        for ending in re.finditer(r"\.(?:safetensors|sft|gguf|ckpt|pth?)\b", chosen):
            before = chosen[max(0, ending.start() - 100) : ending.start()]
            stem = re.split(r"""[\\/'"`:=]""", before)[-1].lstrip()
            # Without a folder or a quote before it, the rest of the line may be somebody's sentence.
            is_marked = len(stem) < len(before.lstrip())
            stems = [*([stem] if is_marked else []), stem.rpartition(" ")[2]]
            names += [each + ending[0] for each in stems if each]
    return list(dict.fromkeys(reversed(names)))[:_MOST_FILES]
