"""Paste an error, get the fix that worked.

>>> import fixbook
>>> answer = fixbook.ask("torch.OutOfMemoryError: CUDA out of memory.")
>>> answer.matches[0].id
'cuda-out-of-memory'
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fixbook import discord as discord
    from fixbook.answer.evidence import Evidence
    from fixbook.answer.model import Answer, ErrorLine, FittedFix, Match, SimilarThread, Step, Suspect
    from fixbook.book import Fixbook, ask
    from fixbook.conversation.core import Conversation
    from fixbook.conversation.turn import Turn
    from fixbook.settings import Settings, load_settings
    from fixbook_kb.cases.model import Case
    from fixbook_kb.environment.model import Environment, Finding, Question
    from fixbook_kb.logs.intake.files import collect
    from fixbook_kb.logs.model import Report
    from fixbook_kb.problems import BadInput, BrokenCase, FixbookError, LimitExceeded

__all__ = [
    "Answer",
    "BadInput",
    "BrokenCase",
    "Case",
    "Conversation",
    "Environment",
    "ErrorLine",
    "Evidence",
    "Finding",
    "FittedFix",
    "Fixbook",
    "FixbookError",
    "LimitExceeded",
    "Match",
    "Question",
    "Report",
    "Settings",
    "SimilarThread",
    "Step",
    "Suspect",
    "Turn",
    "ask",
    "collect",
    "load_settings",
]

# Imported on first use, so that a command pays only for what it needs.
_MODULES = {
    "fixbook.answer.model": ("Answer", "ErrorLine", "FittedFix", "Match", "SimilarThread", "Step", "Suspect"),
    "fixbook.book": ("Fixbook", "ask"),
    "fixbook.answer.evidence": ("Evidence",),
    "fixbook.conversation.core": ("Conversation",),
    "fixbook.conversation.turn": ("Turn",),
    "fixbook.settings": ("Settings", "load_settings"),
    "fixbook_kb.cases.model": ("Case",),
    "fixbook_kb.environment.model": ("Environment", "Finding", "Question"),
    "fixbook_kb.logs.intake.files": ("collect",),
    "fixbook_kb.logs.model": ("Report",),
    "fixbook_kb.problems": ("BadInput", "BrokenCase", "FixbookError", "LimitExceeded"),
}


def __getattr__(name: str) -> Any:
    if name == "discord":
        return importlib.import_module("fixbook.discord")
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(module), name)
    raise AttributeError(f"module 'fixbook' has no attribute {name!r}")
