"""Workflows, configs and the Manager's map in a report: told by their content, and not read as a log."""

import json
import re
from itertools import islice
from typing import Any

from fixbook_kb.limits import MAX_CONFIG_BYTES, MAX_WORKFLOW_BYTES
from fixbook_kb.logs.documents import Workflow
from fixbook_kb.logs.intake.configs import config_in
from fixbook_kb.logs.intake.node_map import NodeMap, is_node_map
from fixbook_kb.logs.intake.pictures import saved_graphs
from fixbook_kb.logs.intake.screenshots import NeedsText
from fixbook_kb.logs.intake.workflows import workflow_in
from fixbook_kb.logs.model import Part
from fixbook_kb.problems import LimitExceeded

_HEAD, _LONG_HEAD = 2000, 50_000
_MOST_OPENINGS, _MOST_TRIED = 200, 4
_OPENING = re.compile(r'(?m)^(?:```\w{0,9} ?)?[ \t]{0,8}(\{\s{0,80}")')
_OF_A_WORKFLOW = re.compile(r'"(?:last_?[nN]ode_?[iI]d|class_type)"\s*:|"nodes"\s*:\s*\[\s*\{\s*"id"')


def workflow_of_picture(data: bytes) -> Workflow | None:
    for graph in saved_graphs(data):
        _check_size(len(graph))
        if workflow := workflow_in(_json_at(graph.decode(errors="replace").lstrip())[0]):
            return workflow
    return None


def node_map_in(text: str) -> NodeMap | None:
    if not re.match(r'\s*\{\s*"https?://', text[:_HEAD]):
        return None
    _check_size(len(text), "The Manager's map")
    value = _json_at(text.strip())[0]
    return value if is_node_map(value) else None


def part_of(text: str, name: str | None) -> Part:
    """The text, less the workflow in it. Raises `BadInput` for a file that is a damaged workflow."""
    if (bare := text.strip()).startswith("```") and bare.endswith("```") and bare.count("```") == 2:
        inside = part_of(re.sub(r"^```(?:\w{0,9}\n)?", "", bare[:-3]), name)
        if not inside.text:
            return inside
    if found := _without_workflow(text, is_file=name is not None):
        return Part(found[0], name, (found[1],) if found[1] else ())
    if len(text) > MAX_CONFIG_BYTES:
        if config_in(text[:_LONG_HEAD].rpartition("\n")[0], is_file=False):
            raise LimitExceeded(f"The config is larger than the limit of {MAX_CONFIG_BYTES >> 20} MB.")
        return Part(text, name)
    if config := config_in(text, is_file=name is not None):
        return Part("", name, (config,))
    # A config that is quoted in a message gives its facts, and stays where the writer put it.
    quoted = (block.partition("\n")[2] for block in text.split("```", 2 * _MOST_TRIED)[1::2])
    configs = (config_in(block, is_file=False) for block in quoted)
    return Part(text, name, tuple(filter(None, configs)))


def _without_workflow(text: str, *, is_file: bool) -> tuple[str, Workflow | None] | None:
    """ComfyUI's own error report holds one, below the log."""
    if not any(word in text for word in ('"nodes"', '"class_type"')):
        return None
    tried = 0
    for opening in islice(_OPENING.finditer(text), _MOST_OPENINGS):
        start = opening.start(1)
        is_whole = start < _HEAD and not text[:start].strip()
        looks_like_one = _OF_A_WORKFLOW.search(text, start, start + _HEAD) is not None
        if not looks_like_one and not is_whole:
            continue
        if (tried := tried + 1) > _MOST_TRIED:
            break
        if is_whole and looks_like_one:
            _check_size(len(text))
        value, end = _json_at(text[start : start + MAX_WORKFLOW_BYTES])
        if workflow := workflow_in(value):
            rest = text[start + end :]
            # The lines after it keep their numbers.
            return (text[:start] + "\n" * text.count("\n", start, start + end) + rest).rstrip(), workflow
        if value is None and looks_like_one and '"node_errors"' not in text[start : start + _HEAD]:
            if is_whole and is_file:
                raise NeedsText("The workflow is damaged or cut short. Export it from ComfyUI again.")
            line_end = text.find("\n", start)
            if not is_whole and (line_end < 0 or line_end - start > 200):
                return text[:start] + (text[line_end:] if line_end > 0 else ""), None
    return None


def _json_at(text: str) -> tuple[Any, int]:
    """The value that the text starts with, and where it ends."""
    try:
        return json.JSONDecoder(strict=False).raw_decode(text)
    except (ValueError, RecursionError):
        return None, 0


def _check_size(size: int, subject: str = "The workflow") -> None:
    if size > MAX_WORKFLOW_BYTES:
        raise LimitExceeded(f"{subject} is larger than the limit of {MAX_WORKFLOW_BYTES >> 20} MB.")
