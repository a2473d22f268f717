"""Trying case files against the whole library before they go live."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from fixbook.answer.conclude import conclude, gather
from fixbook.answer.consider import consider
from fixbook.answer.model import Answer
from fixbook.library.shelf import Shelf
from fixbook_index.cases.index import CaseIndex, build_index
from fixbook_index.cases.storage import stored_index
from fixbook_kb.apps.library import Apps, BrokenProfile, load_apps, read_profile
from fixbook_kb.apps.lint import lint_written
from fixbook_kb.cases.library import CaseFile, case_files, load_library, read_case
from fixbook_kb.cases.lint import lint_case
from fixbook_kb.cases.model import Case
from fixbook_kb.environment.read import MARKERS
from fixbook_kb.logs.model import Part, Report
from fixbook_kb.logs.read import read
from fixbook_kb.problems import BadInput, BrokenCase


def try_case(shelf: Shelf, path: Path, report: Report) -> Answer:
    return _answer(shelf, _index_of(shelf, [*shelf.case_layers(), _files_at([path])]), report)


def lint(shelf: Shelf, paths: Sequence[Path]) -> list[str]:
    try:
        apps = load_apps(*shelf.profiles.layers())
    except BrokenProfile as problem:
        return [str(problem)]  # Cases cannot be judged without the profiles.
    return [*([] if paths else _profile_problems(shelf, apps)), *_case_problems(shelf, paths, apps)]


def _profile_problems(shelf: Shelf, apps: Apps) -> Iterator[str]:
    for file in chain(*shelf.profiles.layers()):
        yield from (f"{file.path}: {problem}" for problem in lint_written(read_profile(file), apps))


def _case_problems(shelf: Shelf, paths: Sequence[Path], apps: Apps) -> list[str]:
    layers = shelf.case_layers()
    if paths:
        layers.append(_files_at(paths))
    checked = layers[-1] if paths else [file for layer in layers for file in layer]
    entries, broken = {}, {}
    for file in (file for layer in layers for file in layer):
        try:
            entries[file] = read_case(file, apps)
        except BrokenCase as problem:
            broken[file] = str(problem)
    problems = [broken[file] for file in checked if file in broken]
    try:
        index = _index_of(shelf, [[file for file in layer if file in entries] for layer in layers])
    except BrokenCase as problem:
        return [*problems, str(problem)]
    # A disabled or renamed case may still be named by another.
    ids = {entry.id for entry in entries.values()} | {alias for case in index for alias in case.aliases}
    for file in checked:
        if isinstance(case := entries.get(file), Case) and case in (
            index.get(case.id),
            index.rules.get(case.id),
        ):
            hosts = shelf.settings.link_hosts
            found = [
                *lint_case(case, file_stem=file.path.stem, ids=ids, link_hosts=hosts, apps=apps),
                *(f"aliases: {name} is another case's" for name in case.aliases if index.get(name) != case),
                *(
                    _example_problems(shelf, index, case)
                    if case.basis == "case"
                    else _rule_problems(shelf, index, case)
                ),
            ]
            problems += [f"{file.path}: {problem}" for problem in found]
    return problems


def _files_at(paths: Sequence[Path]) -> list[CaseFile]:
    for path in paths:
        if not path.exists():
            raise BadInput(f"there is no file or folder {path}")
    return list(dict.fromkeys(file for path in paths for file in case_files(path)))


def _index_of(shelf: Shelf, layers: Sequence[Sequence[CaseFile]]) -> CaseIndex:
    with suppress(BrokenCase):
        shelf.refresh()  # So that the library's vectors are made once, and kept.
    return build_index(
        load_library(layers, shelf.apps, unfinished=True),
        shelf.encoder,
        previous=stored_index(shelf.settings.home),
    )


def _answer(shelf: Shelf, index: CaseIndex, report: Report) -> Answer:
    evidence = gather(report, read(report, MARKERS), index, shelf.encoder, shelf.apps)
    return conclude(evidence, index, apps=shelf.apps, history=shelf.history, without=(), votes={})


def _example_problems(shelf: Shelf, index: CaseIndex, case: Case) -> Iterator[str]:
    example = _answer(shelf, index, Report((Part(case.example),)))
    if not example.matches:
        yield "example: it gets no case"
    elif (first := example.matches[0]).id != case.id:
        yield f"example: it gets {first.id} first"
    elif case.signatures and not first.evidence[0].startswith("found:"):
        yield "example: no signature finds it"
    near_miss = _answer(shelf, index, Report((Part(case.near_miss),)))
    if near_miss.verdict == "match" and any(match.id == case.id for match in near_miss.matches):
        yield "near_miss: it gets a sure answer from this case"


def _rule_problems(shelf: Shelf, index: CaseIndex, rule: Case) -> Iterator[str]:
    def applies(text: str) -> bool:
        report = Report((Part(text),))
        evidence = gather(report, read(report, MARKERS), index, None, shelf.apps)
        considered = consider(evidence, index, apps=shelf.apps, history=shelf.history, without=(), votes={})
        return any(each.rule == rule.id for agenda in considered.agendas for each in agenda.proposals)

    if not applies(rule.example):
        yield "example: this rule proposes nothing for it"
    if applies(rule.near_miss):
        yield "near_miss: this rule applies to it"
