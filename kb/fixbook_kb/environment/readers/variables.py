"""Environment variables that a paste shows being set. Errors that advise setting one do not count."""

import re

from fixbook_kb.environment.readers.reader import Page, Reader, after

_NAMES = (
    "COMMANDLINE_ARGS",
    "CUDA_MODULE_LOADING",
    "CUDA_VISIBLE_DEVICES",
    "HIP_PATH",
    "HIP_VISIBLE_DEVICES",
    "HSA_OVERRIDE_GFX_VERSION",
    "PYTORCH_ALLOC_CONF",
    "PYTORCH_CUDA_ALLOC_CONF",
    "PYTORCH_ENABLE_MPS_FALLBACK",
    "PYTORCH_HIP_ALLOC_CONF",
    "PYTORCH_MPS_HIGH_WATERMARK_RATIO",
    "ROCR_VISIBLE_DEVICES",
    "TORCH_BLAS_PREFER_HIPBLASLT",
)
_WITH_SPACES = ("COMMANDLINE_ARGS", "HIP_PATH")
# At the start of a line or a command, and not in a comment.
_SETTING = r"(?i)(?:^|\n|[>$#] ?(?=set|export|\$env)|\$ )[ \t]*(?:set \"?|export |\$env:|\"|\w+=\S+ )?$"


def _read_variables(page: Page) -> None:
    for name in _NAMES:
        if name not in page.text:
            continue
        value = r"[^\n\"']{1,300}" if name in _WITH_SPACES else r"[\w.,:-]{1,200}(?![^\s\"';])"
        for found in after(page.text, name, rf"(?:\x20?=\x20?|\":\x20(?=\"))[\"']?({value})"):
            start = found.start() - len(name)
            before = page.text[max(0, start - 200) : start]
            if found[0].startswith('":') or (
                re.search(_SETTING, before) and not re.search(r"(?m)^# ?\w+ \Z", before)
            ):
                notes = page.notes_for(name + found[0])
                notes.state(f"env.{name}", found[1].strip(), at=start)
                if name == "HIP_PATH" and (sdk := re.search(r"ROCm\\([0-9]\.[0-9]{1,2})", found[1])):
                    notes.hint("hip", sdk[1])
                    notes.hint("os", "windows")


READER = Reader(markers=(), tables=(_read_variables,))
