"""The app's model files. Only those with a problem are named; the others are listed by a short hash."""

from __future__ import annotations

import re
from pathlib import Path

from fixbook.doctor.probes.files import Facts, exists, home_folder, read
from fixbook.doctor.probes.headers import Header, read_header
from fixbook.doctor.probes.survey import Survey
from fixbook_kb.environment.model_files import MODEL_SUFFIXES, folder_role, is_misplaced, name_hash

MAX_HASHED = 5000  # More would not fit into a report.


def extra_model_folders(config: Path) -> list[tuple[str, Path]]:
    """ComfyUI's `extra_model_paths.yaml`: sections, each with a `base_path` and folders by their use."""
    folders = []
    for section in re.split(r"(?m)^(?=[^\s#])", read(config)):
        use, named = "", []
        for line in section.splitlines()[1:]:
            pair = re.match(r"\s+(\w{2,}):(?:\s|$)(.*)", line)
            use, value = (pair[1], pair[2]) if pair else (use, line)
            value = re.split(r"(?:^|\s)#", value.strip())[0].strip(" \t'\"")
            if value not in ("", "|") and "\0" not in value:
                named.append((use, value))
        base = config.parent / re.sub(
            r"^~(?=/)", lambda _: str(home_folder()), dict(named).get("base_path", "")
        )
        others = ("base_path", "is_default", "custom_nodes", "download_model_base")
        folders += [(use, base / value) for use, value in named if use not in others]
    return folders


def _header(path: Path, survey: Survey) -> Header | None:
    try:
        if not path.is_file():  # Opening a pipe could wait for ever.
            return None if path.exists() else Header("dead-link")
        with path.open("rb") as file:
            return read_header(file, path.suffix.lower())
    except OSError as error:
        survey.failed(path, error)
        return Header()


def _facts(path: Path, header: Header, use: str, survey: Survey) -> Facts | None:
    problem = header.problem
    if not problem and is_misplaced(header.kind, use):
        # The parts of a diffusers model lie together, and a VAE may be named after the checkpoint beside it.
        belongs = ".vae." in path.name or exists(path.with_name("config.json"))
        problem = None if belongs else "misplaced"
    if not problem:
        return None
    size = path.stat().st_size if header.expected else None
    return {"path": survey.shown(path), **header._asdict(), "problem": problem, "size": size}


def model_files(code: Path, survey: Survey) -> Facts:
    root = code / "models"
    seen: set[str] = set()
    folders = [(each.name, root / each.name) for each in survey.entries(root) if survey.is_folder(each)]
    folders += [("embeddings", code / "embeddings"), *extra_model_folders(code / "extra_model_paths.yaml")]
    # Folders of a known use come first: a file counts under the first name that leads to it.
    folders.sort(key=lambda each: folder_role(each[0]) is None)
    paths: list[tuple[str, Path]] = []
    for use, folder in [*folders, ("", root)]:
        survey.progress(f"Model files: {len(paths)} found")
        paths += [(use, path) for path in survey.files(folder, seen) if path.suffix.lower() in MODEL_SUFFIXES]
    problems = []
    hashes: dict[str, set[str]] = {}
    for number, (use, path) in enumerate(paths, 1):
        survey.progress(f"Model files: {number} of {len(paths)}")
        header = _header(path, survey)
        if header:
            group = f"{folder_role(use) or ''}/{header.kind or ''}/{header.family or ''}"
            hashes.setdefault(group, set()).add(name_hash(path.name))
            problems.append(_facts(path, header, use, survey))
    listed = {group: "".join(sorted(names)) for group, names in sorted(hashes.items())}
    if len(paths) > MAX_HASHED:
        listed = {}
    return {"model_count": len(paths), "bad_models": list(filter(None, problems)), "models": listed}
