"""The faults of a report: its errors grouped by add-on, the fatal one first."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from fixbook_kb.diagnosis.addons import known_addon, known_in, stem
from fixbook_kb.diagnosis.focus import FAILED_TO_LOAD, last_words, stops_mid_run
from fixbook_kb.diagnosis.model import CodeOwner, Fault, Involved, Involvement
from fixbook_kb.diagnosis.names import is_core_node, named_in
from fixbook_kb.diagnosis.pasted import pasted_message
from fixbook_kb.diagnosis.spelling import flags_in, misspelling
from fixbook_kb.diagnosis.unframed import loaded_addons, packs_of, refusing_addons
from fixbook_kb.logs.errors.recognise import EXCEPTION
from fixbook_kb.logs.frames import Frame, addon_in, tracebacks
from fixbook_kb.logs.model import Reading, Role
from fixbook_kb.logs.patterns import Pattern

MOST_FAULTS = 8
_MOST_ADDONS = 3
_ERROR_LENGTH = 400
_SOURCE_LENGTH = 160
_SHORT_PASTE = 12
_SHORT_TEXT = 2000

_FAILED_TO_RUN = Pattern(r"Error (?:running \w+:|executing callback|calling:|loading extension)")
# A node's class, in an error about calling it.
_OWN_CLASS = Pattern(r"\b([A-Z]\w{4,60})\.(?:IS_CHANGED|INPUT_TYPES|VALIDATE_INPUTS)\(")
# Add-ons sign their lines.
_SPEAKER = Pattern(
    r"\[(?!INFO|WARN|ERROR|DEBUG|START|DONE|Prompt Server)([A-Za-z][\w .-]{2,40})\]|#+ Loading: ([\w-]+)"
)
_ABSENCE = Pattern(r"(?i)missing|not found|n['’]?t find|not find|not exist|缺失|缺少|找不到")
_NODE_TYPE = Pattern(r"(?<![\w.])[A-Z][a-zA-Z0-9]*[a-z][A-Z]\w{2,60}")
_NO_SUCH_NODE = Pattern(r"(?i)node\b.{0,100}(?:does not exist|not found)|Node ID .#\d")
_ABSENT_NODE = Pattern(r"because node (.{1,80}?) does not exist|Node \\?'(.{1,80}?)\\?' not found")
_NODE = Pattern(
    r"(?:Node Type:\**|Error occurred when executing"
    r"|[\"']node_type[\"']:) *[\"']?(\w[^\"'\n]{0,79}?)[\"':,]*$"
    r"|retrieving information for the '(\w[^'\n]{0,79})' node"
)
# The app's code that hands over to add-ons. An add-on that any other code calls has put itself there.
_DISPATCHERS = Pattern(
    r"/(?:execution|nodes|main|server|scripts|scripts_postprocessing|script_loading|script_callbacks"
    r"|call_queue|_?io|__init__|launch_utils|txt2img|img2img)\.py$"
)
_LOADERS = ("load_custom_node", "load_module", "load_scripts", "execute_script", "prepare_environment")


@dataclass
class _Group:
    """The errors of one add-on, or the root error with all that no add-on owns."""

    addon: str | None
    errors: list[int] = field(default_factory=list)
    announcement: str | None = None  # The app's own line about the add-on.


def faults_of(reading: Reading, app: str | None) -> list[Fault]:
    """At least one fault, even of a text that has none: whether it does is not decided here."""
    stacks = tracebacks(reading)
    main, *others = _groups(reading, stacks, app)
    faults = [_fault(main, reading, stacks, app, is_main=True)]
    faults += [_fault(group, reading, stacks, app, is_main=False) for group in others[: MOST_FAULTS - 1]]
    return faults


def _groups(reading: Reading, stacks: dict[int | None, list[Frame]], app: str | None) -> list[_Group]:
    by_addon: dict[str, _Group] = {}
    unowned = _Group(None)

    def group_of(addon: str) -> _Group:
        """Loose files are most often one pack that was unpacked without its folder."""
        return by_addon.setdefault(".py" if addon.endswith(".py") else stem(addon), _Group(addon))

    for index, error in enumerate(reading.errors):
        frames = stacks.get(index, [])
        is_remark = error.role is Role.WARNING and not error.survived
        if is_remark or (index and not frames):
            unowned.errors.append(index)
            continue
        involved = _in_frames(frames, app)
        is_side_issue = index > 0 and _stage(frames) == "start"
        owner = involved[0].name if involved and (index == 0 or is_side_issue) else None
        (group_of(owner) if owner else unowned).errors.append(index)
    announced = set()
    for line in reading.lines:
        if (
            line.role is not Role.PROSE
            and FAILED_TO_LOAD.search(line.text)
            and (addon := addon_in(line.text))
        ):
            group = group_of(addon)
            group.announcement = group.announcement or line.text
            if line.error in unowned.errors and line.error not in announced:
                announced.add(line.error)
                unowned.errors.remove(line.error)
                group.errors.append(line.error)
    # An add-on that did not load at all is worse off than one that lost a part.
    groups = sorted(by_addon.values(), key=lambda group: group.announcement is None)
    is_root_a_fault = reading.root is not None and reading.root.role is Role.ERROR
    main = next((group for group in groups if 0 in group.errors), None)
    if main is None and not is_root_a_fault and groups and not stacks.get(None):
        main = groups[0]
    if main is None and reading.root and not stacks.get(0):
        # An error without its traceback, above the line in which the app repeats it.
        message = reading.root.text.partition(": ")[2][:60]
        main = next((group for group in groups if message and message in (group.announcement or "")), None)
        if main:
            main.errors.insert(0, unowned.errors.pop(0))
    if (
        main is None
        and groups
        and groups[0].announcement
        and reading.root
        and _NO_SUCH_NODE.search(reading.root.text)
    ):
        main = groups[0]  # The node is missing because its pack did not load.
    if main is None:
        return [unowned, *groups]
    main.errors += unowned.errors
    return [main, *(group for group in groups if group is not main)]


def _fault(
    group: _Group, reading: Reading, stacks: dict[int | None, list[Frame]], app: str | None, *, is_main: bool
) -> Fault:
    errors = [reading.errors[index] for index in group.errors]
    error = errors[0] if errors else None
    is_remark = error is not None and error.role is Role.WARNING and not error.survived
    frames = stacks.get(group.errors[0], []) if errors and not is_remark else []
    if is_main and not frames and not group.announcement and not is_remark:
        # The error was quoted above its log, or the log stops before it.
        raised = (
            stacks[index] for index in group.errors if index in stacks and not reading.errors[index].survived
        )
        frames = stacks.get(None) or next(raised, [])
    elif is_main and is_remark:
        frames = stacks.get(None, [])
    addons = _in_frames(frames, app)
    if group.addon:
        addons.append(Involved(name=group.addon, part="failed"))
    absent = _absent_node(reading) if is_main else None
    loaded = loaded_addons(reading) if absent else []
    if absent and not addons and not is_core_node(absent):
        addons = packs_of(absent, loaded)
    callers = [frame for frame in frames if frame.name != "torch"]  # It only hands calls on.
    if error and callers and not addons and callers[-1].owner == "program":
        addons = refusing_addons(error.text[:_ERROR_LENGTH], reading, app)
    if is_main:
        addons += _outside_frames(reading, group, app, has_frames=bool(frames))
    ending = last_words(reading) if is_main and not group.addon else None
    if ending and (speaker := _SPEAKER.match(ending.text)):
        known = known_in(name := speaker[1] or speaker[2], app)
        addons.insert(0, Involved(name=known[0].name if known else name.strip(), part="last"))
    code = [frame for frame in frames if frame.owner != "python"]
    packages = list(dict.fromkeys(frame.name for frame in _last_packages(code)))
    text = error.text if error and (error.role is not Role.WRAPPER or not group.announcement) else None
    text = text or group.announcement
    if is_remark:
        text = group.announcement
    node = (absent or _node(reading)) if is_main else None
    if is_main and not (text or frames) and (pasted := pasted_message(reading)):
        text, node = pasted.message, node or (pasted.node if app in (None, "comfyui") else None)
    is_cut = is_main and not text and stops_mid_run(reading)
    return Fault(
        error=text and text[:_ERROR_LENGTH],
        errors=group.errors,
        fatal=bool(
            error and error.role is not Role.WARNING and not error.survived and not group.announcement
        ),
        is_partial=bool(group.addon and error and error.survived and not group.announcement),
        stage="start" if group.announcement or ending else _stage(frames) or ("run" if is_cut else None),
        addons=_distinct(addons)[:_MOST_ADDONS],
        node=node,
        is_loaded=any(addon.name in loaded for addon in addons[:1]) if loaded else None,
        raised_in=_code_owner(code[-1], app) if code else None,
        package=packages[0] if packages else None,
        caller=packages[1] if len(packages) > 1 else None,
        misspelt=misspelling(text, flags_in(line.text for line in reading.lines)) if text else None,
        file=code[-1].path.rpartition("/")[2] if code and code[-1].owner == "program" else None,
        function=frames[-1].function or None if frames else None,
        source=frames[-1].source[:_SOURCE_LENGTH] or None if frames else None,
    )


def _in_frames(frames: Sequence[Frame], app: str | None) -> list[Involved]:
    """The add-ons in a traceback, the innermost first."""
    code = [frame for frame in frames if frame.owner != "python"]
    involved = []
    for place, frame in enumerate(code):
        is_entry = frame.owner == "addon" and (place == 0 or code[place - 1].name != frame.name)
        if not (is_entry and frame.name):
            continue
        own = [each for each in code[place:] if each.name == frame.name]
        is_last = code[-1].name == frame.name
        if not is_last and _is_bystander(own, app):
            continue
        before = next((each for each in reversed(code[:place]) if each.owner != "package"), None)
        has_patched = before and before.owner == "program" and not _DISPATCHERS.search(f"/{before.path}")
        part: Involvement = (
            "raised" if is_last else "patched" if has_patched and not frame.in_browser else "called"
        )
        involved.append(Involved(name=frame.name, part=part))
    return _distinct(involved[::-1])


def _is_bystander(frames: list[Frame], app: str | None) -> bool:
    known = known_addon(frames[0].name or "", app)
    files = [(frame.path.rpartition("/")[2], frame.function) for frame in frames]
    return known is not None and all(
        file in known.bystander or f"{file}:{function}" in known.bystander for file, function in files
    )


def _outside_frames(reading: Reading, group: _Group, app: str | None, *, has_frames: bool) -> list[Involved]:
    """The add-ons that the error's own words, the node's name and the writer point to."""
    root = reading.root.text if reading.root and reading.root.role is not Role.WARNING else ""
    said = [root, *(line.text for line in reading.lines if _FAILED_TO_RUN.search(line.text[:100]))]
    involved = [Involved(name=name, part="failed") for text in said if (name := addon_in(text))]
    # A path in a message holds the names of models and folders, which are not add-ons.
    words = " ".join(word for word in root[:_ERROR_LENGTH].split() if "/" not in word and "\\" not in word)
    signed = known_in(f"{_node(reading) or ''} . {'' if has_frames else words}", app)
    involved += [Involved(name=addon.name, part="signed") for addon in signed]
    named = named_in(reading.prose, app)
    if has_frames or involved or group.addon:
        is_traced = group.addon is not None
        named = [
            each for each in named if each.part == "named" and stem(each.name) != "manager" and not is_traced
        ]
    elif not named:
        # A short paste without frames: whatever add-on its lines speak of.
        lines = [line.text for line in reading.lines if line.role is not Role.PROSE]
        if len(lines) <= _SHORT_PASTE:
            lines = [text for text in lines if not _is_managers_routine(text)]
            paths = [name for text in lines if (name := addon_in(text)) and " seconds: " not in text]
            named = [Involved(name=name, part="named") for name in paths]
            text = "\n".join(lines)
            # "Lantern failed to import" reads like a program's line, whoever wrote it.
            named += [
                each
                for each in named_in(text, app)
                if each.part == "named" or text.startswith(f"{each.name} fail")
            ]
    if (
        not (involved or named or has_frames)
        and (found := _OWN_CLASS.search(root))
        and app in ("comfyui", "swarmui")
    ):
        named = [Involved(name=found[1], part="guessed")] if not is_core_node(found[1]) else []
    return involved + named


def _is_managers_routine(line: str) -> bool:
    """It prints at every start, whatever goes wrong afterwards."""
    line = line.lower()
    return "manager" in line and not any(word in line for word in ("fail", "error", "not ", "n't ", "unable"))


def _distinct(addons: list[Involved]) -> list[Involved]:
    by_stem: dict[str, Involved] = {}
    for addon in addons:
        by_stem.setdefault(stem(addon.name), addon)
    return list(by_stem.values())


def _last_packages(code: list[Frame]) -> list[Frame]:
    """The frames in packages below the last one of an app or an add-on, the innermost first."""
    frames = []
    for frame in reversed(code):
        if frame.owner != "package":
            break
        frames.append(frame)
    return frames


def _code_owner(frame: Frame, app: str | None) -> CodeOwner:
    if frame.owner == "addon":
        return "addon"
    if frame.owner == "package":
        return "app" if app and frame.name == app.replace("-", "_") else "package"
    return "app" if app or frame.in_browser else "script"


def _stage(frames: Sequence[Frame]) -> Literal["start", "run", "page"] | None:
    if not frames:
        return None
    if frames[0].in_browser:
        return "page"
    code = [frame for frame in frames if frame.owner in ("program", "addon")]
    is_importing = all(frame.function == "<module>" for frame in code or frames)
    return "start" if is_importing or any(frame.function in _LOADERS for frame in frames) else "run"


def _absent_node(reading: Reading) -> str | None:
    marked = (
        line.text for line in reading.lines if "does not exist" in line.text or "not found" in line.text
    )
    stated = next((found[1] or found[2] for text in marked if (found := _ABSENT_NODE.search(text))), None)
    if stated or (reading.root and EXCEPTION.match(reading.root.text)) or len(reading.lines) > _SHORT_PASTE:
        return stated
    # People's own words are trusted only for a node that is known.
    text = reading.text[:_SHORT_TEXT]
    is_about_nodes = ("node" in text.lower() or "节点" in text) and _ABSENCE.search(text)
    names = (found[0] for found in _NODE_TYPE.finditer(text)) if is_about_nodes else ()
    return next(filter(is_core_node, names), None)


def _node(reading: Reading) -> str | None:
    marked = (line.text for line in reading.lines if "ode" in line.text or "executing" in line.text)
    return next((found[1] or found[2] for text in marked if (found := _NODE.search(text[:300]))), None)
