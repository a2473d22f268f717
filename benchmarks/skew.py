"""Whether the first step moves the side that is behind, by name, when a name came or went.

    python -m benchmarks.skew [--count N] [--seed N] [--misses]

The reports are made from the tables that fixbook answers from. So this measures reading, choosing and
advising. It says nothing on whether the tables are right: tests/kb/history/test_bundled.py checks that.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from fixbook import Fixbook
from fixbook_index.cures import Remedy, ScoredStep
from fixbook_kb.history import History
from fixbook_kb.history.model import MissingKind
from fixbook_kb.history.table import Heading, NameTable

BAR = 0.90
ROOT = "D:\\ComfyUI_windows_portable"
APP = f"{ROOT}\\ComfyUI"
PACKAGES = f"{ROOT}\\python_embeded\\Lib\\site-packages"
ADDONS = ("ComfyUI-Lantern", "comfyui_tidewater_nodes", "Marble-Toolkit")
Situation = Literal["add-on calls app", "add-on calls library", "app calls library", "app calls a copy"]
SITUATIONS: tuple[Situation, ...] = get_args(Situation)


@dataclass(frozen=True)
class Change:
    heading: Heading
    kind: MissingKind
    module: str
    owner: str  # The class or the function.
    name: str
    came: bool
    lacking: str | None  # A version without the name, next to the change.


def changes(table: NameTable) -> Iterator[Change]:
    """The public names that came once and stayed, or left for good, while their owner was there."""
    modules: dict[str, int] = {}
    masks: dict[tuple[str, str], int] = defaultdict(int)
    written: dict[tuple[str, str], int] = defaultdict(int)
    keywords: dict[tuple[str, str, str], int] = defaultdict(int)
    defined, rootless, open_ended = set(), set(), set()
    for (head, shape, module), mask in table.entries():
        if not head:
            modules[module] = modules.get(module, 0) | mask
            written[module, ""] |= mask if shape == "read" else 0
            continue
        masks[module, head] |= mask
        kind, *words = shape.split()
        if kind != "import" or "." not in module:
            defined.add((module, head))
        if kind in ("class", "def"):
            written[module, head] |= mask
        if shape == "class":
            rootless.add((module, head))
        if "**" in words or (kind == "class" and words):
            open_ended.add((module, head))
        for word in words if kind == "def" else ():
            keywords[module, head, word.rstrip("=")] |= mask

    def change(
        kind: MissingKind, module: str, owner: str, name: str, mask: int, within: int
    ) -> Iterator[Change]:
        releases = table.heading.releases
        lacks, public = within & ~mask, name[0].isalpha() and "._" not in f".{module}"
        if public and mask and lacks and within >> len(releases) - 1:
            came = lacks < mask & -mask
            if came or mask < lacks & -lacks:
                place = lacks.bit_length() if came else (lacks & -lacks).bit_length()
                yield Change(table.heading, kind, module, owner, name, came, releases[place - 1].version)

    for module, mask in modules.items():
        if parent := modules.get(module.rpartition(".")[0]):
            yield from change("module", module, "", module, mask, parent)
    for (module, head), mask in masks.items():
        owner, _, name = head.rpartition(".")
        if not owner and (module, head) in defined and f"{module}.{head}" not in modules:
            yield from change("import", module, "", name, mask, written[module, ""])
            yield from change("attribute", module, "", name, mask, written[module, ""])
        elif (module, owner) in rootless and (module, owner) not in open_ended:
            yield from change("member", module, owner, name, mask, written[module, owner])
    for (module, head, word), mask in keywords.items():
        if (module, head) not in open_ended and word not in ("self", "cls"):
            yield from change("keyword", module, head, word, mask, written[module, head])


def failure(change: Change) -> tuple[str, str]:
    """The line that fails, and its error."""
    module, owner, name = change.module, change.owner, change.name
    path = "\\".join([APP if change.heading.is_app else PACKAGES, *module.split(".")])
    call = owner.removesuffix(".__init__").rpartition(".")[2]
    return {
        "module": (f"import {module}", f"ModuleNotFoundError: No module named '{module}'"),
        "import": (
            f"from {module} import {name}",
            f"ImportError: cannot import name '{name}' from '{module}' ({path}.py)",
        ),
        "attribute": (
            f"result = {module}.{name}",
            f"AttributeError: module '{module}' has no attribute '{name}'",
        ),
        "member": (f"result = item.{name}", f"AttributeError: '{owner}' object has no attribute '{name}'"),
        "keyword": (
            f"result = {call}(item, {name}=value)",
            f"TypeError: {owner}() got an unexpected keyword argument '{name}'",
        ),
    }[change.kind]


def report(change: Change, situation: Situation, addon: str, states_version: bool) -> str:
    line, error = failure(change)
    folder = f"{APP}\\custom_nodes\\{addon}"
    at_start = change.kind in ("module", "import")
    if at_start:
        frames = [(f"{APP}\\nodes.py", "load_custom_node", "module_spec.loader.exec_module(module)")]
    else:
        frames = [(f"{APP}\\execution.py", "process_inputs", "result = f(**inputs)")]
    function = "<module>" if at_start else "run"
    if situation == "app calls a copy":
        frames.append((f"{folder}\\nodes.py", "run", "return self.patched(model)"))
        frames.append((f"{APP}\\comfy\\samplers.py", "sample", line))
        error = error.replace(change.owner, change.owner.rpartition(".")[2], 1)
    elif situation == "app calls library":
        frames.append((f"{APP}\\comfy\\sd.py", function, line))
    else:
        frames.append((f"{folder}\\nodes.py", function, line))
    lines = ["Traceback (most recent call last):"]
    for number, (path, name, source) in enumerate(frames):
        lines += [f'  File "{path}", line {211 - 60 * number}, in {name}', f"    {source}"]
    lines.append(error)
    if at_start and situation.startswith("add-on"):
        lines += ["", f"Cannot import {folder} module for custom nodes: {error.partition(': ')[2]}"]
    if states_version and change.lacking and situation != "app calls a copy":
        project = change.heading.project
        stated = "ComfyUI version: " if change.heading.is_app else f"{project}=="
        lines.insert(0, stated + change.lacking)
    return "\n".join(lines)


def cure(change: Change, situation: Situation, addon: str) -> Remedy:
    if change.came and situation.endswith("library"):
        return Remedy(kind="change-package-version", mentions=[change.heading.project])
    if situation == "app calls library" or (change.came and situation == "add-on calls app"):
        return Remedy(kind="update-app", mentions=["ComfyUI"])
    return Remedy(kind="update-addon", mentions=[addon])


def drawn(count: int, seed: int) -> Iterator[tuple[Situation, Change, str, Remedy]]:
    """Evenly over situations, then projects, then kinds of error and directions."""
    draw = random.Random(seed)
    pools: dict[str, dict[tuple[str, bool], list[Change]]] = {}
    for project, table in History().tables.items():
        if project == "comfyui" or not table.heading.is_app:
            for change in changes(table):
                pools.setdefault(project, {}).setdefault((change.kind, change.came), []).append(change)
    app = pools.pop("comfyui")
    for number in range(count):
        situation, addon = SITUATIONS[number % len(SITUATIONS)], draw.choice(ADDONS)
        pool = draw.choice(list(pools.values())) if situation.endswith("library") else app
        key = ("keyword", True) if situation == "app calls a copy" else draw.choice(list(pool))
        change = draw.choice(pool[key])
        while situation == "app calls a copy" and "__" in change.owner:
            change = draw.choice(pool[key])
        text = report(change, situation, addon, states_version=draw.random() < 0.5)
        yield situation, change, text, cure(change, situation, addon)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="print each report that was not cured")
    arguments = parser.parse_args()
    book = Fixbook()
    book.refresh()
    cured: Counter[str] = Counter()
    asked: Counter[str] = Counter()
    for situation, change, text, remedy in drawn(arguments.count, arguments.seed):
        steps = book.ask(text, similar=0).steps[:1]
        first = [ScoredStep(step.kind, (step.target or "", step.text, *step.commands)) for step in steps]
        is_cured = any(map(remedy.is_met_by, first))
        for group in ("all", f"{situation}, the name {'came' if change.came else 'left'}"):
            asked[group] += 1
            cured[group] += is_cured
        if arguments.misses and not is_cured:
            print(f"{text}\n=> {situation}: wanted {remedy.kind}, got {[step.id for step in steps]}\n")
    for group in sorted(asked):
        print(f"{group:40} {cured[group] / asked[group]:.3f}  ({cured[group]} of {asked[group]})")
    if cured["all"] < BAR * asked["all"]:
        raise SystemExit(f"below the bar of {BAR}")


if __name__ == "__main__":
    main()
