"""Gathering settings from their three sources."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from fixbook.settings.model import Settings, default_home
from fixbook_kb.problems import BadInput
from fixbook_kb.record import describe_invalid
from fixbook_kb.tomlfile import parse_toml

_FILE_NAME = "fixbook.toml"
_CONFIG_VARIABLE = "FIXBOOK_CONFIG"
_VARIABLES = "the FIXBOOK_* variables"
_SENDING = ("llm", "pack_url", "search_trackers")
# Kubernetes sets these, and NAME_PORT=tcp://..., for each Service whose name starts with fixbook.
_OF_A_SERVICE = r"_SERVICE_(?:HOST$|PORT)|_PORT_\d+_(?:TCP|UDP)"


def load_settings(*, config: Path | None = None, **flags: object) -> Settings:
    """`flags` are top-level settings; those that are `None` were not given."""
    given: dict[str, Any] = _from_variables(os.environ) | {
        key: value for key, value in flags.items() if value is not None
    }
    named = config or (Path(name) if (name := os.environ.get(_CONFIG_VARIABLE)) else None)
    path = named or _find_file(given)
    stored = _from_file(path) if path else {}
    if path and not named and path.resolve() != _in_home(given).resolve():
        _refuse_sending(path, stored, given)
    for key, value in given.items():
        stored[key] = stored.get(key, {}) | value if isinstance(value, dict) else value
    settings = _validated(stored, source=_VARIABLES)
    return settings.model_copy(update={"home": settings.home.expanduser()})


def setting_fields(model: type[BaseModel] = Settings) -> Iterator[tuple[tuple[str, ...], FieldInfo]]:
    """Each setting with its path, such as `("github", "token")`."""
    for name, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from (((name, *path), inner) for path, inner in setting_fields(field.annotation))
        else:
            yield (name,), field


def variable_name(path: tuple[str, ...]) -> str:
    return "_".join(("fixbook", *path)).upper()


def _find_file(given: Mapping[str, Any]) -> Path | None:
    return next((path for path in (Path(_FILE_NAME), _in_home(given)) if path.is_file()), None)


def _in_home(given: Mapping[str, Any]) -> Path:
    return Path(given.get("home") or default_home()).expanduser() / _FILE_NAME


def _refuse_sending(path: Path, stored: Mapping[str, Any], given: dict[str, Any]) -> None:
    """The current folder may be a stranger's, so its file has no say in where a report goes."""
    keys = [key for key in _SENDING if stored.get(key)]
    is_steered = "api_url" in stored.get("github", {}) and "api_url" not in given.get("github", {})
    if is_steered and _validated(given, source=_VARIABLES).search_trackers:
        keys.append("github.api_url for a search")
    if keys:
        raise BadInput(
            f"{path} in the current folder may not set {' or '.join(keys)}, as it could be a stranger's. "
            f"If it is your own, name it with --config or {_CONFIG_VARIABLE}"
        )


def _from_file(path: Path) -> dict[str, Any]:
    try:
        values = parse_toml(path.read_bytes(), name=str(path))
    except OSError as failure:
        raise BadInput(f"cannot read the settings in {path}: {failure.strerror}") from failure
    checked = _validated(values, source=str(path))
    # Folders are relative to the file, so that it means the same from anywhere.
    values["case_folders"] = [path.parent / folder.expanduser() for folder in checked.case_folders]
    if "home" in values:
        values["home"] = path.parent / checked.home.expanduser()
    return values


def _from_variables(variables: Mapping[str, str]) -> dict[str, Any]:
    known = {variable_name(path): (path, field) for path, field in setting_fields()}
    values: dict[str, Any] = {}
    for name, text in variables.items():
        if not name.startswith("FIXBOOK_") or name == _CONFIG_VARIABLE or not text.strip():
            continue
        if re.search(_OF_A_SERVICE, name) or (
            name.endswith("_PORT") and text.startswith(("tcp://", "udp://"))
        ):
            continue
        if name not in known:
            _refuse_or_warn(name, list(known))
            continue
        (*section, key), field = known[name]
        is_list = get_origin(field.annotation) is list
        target = values.setdefault(section[0], {}) if section else values
        target[key] = [item.strip() for item in text.split(",") if item.strip()] if is_list else text.strip()
    return values


def _refuse_or_warn(name: str, known: list[str]) -> None:
    import difflib

    if meant := difflib.get_close_matches(name, known, n=1, cutoff=0.9):
        raise BadInput(f"{name} is not a setting; did you mean {meant[0]}?")
    # Not every such variable is ours.
    print(f"fixbook: ignoring {name}, which is not a setting", file=sys.stderr)


def _validated(values: dict[str, Any], *, source: str) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as invalid:
        raise BadInput(f"{source}: {describe_invalid(invalid)}") from None
