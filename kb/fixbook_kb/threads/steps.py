"""What a post proposes, as the step of a case: an instruction, its kind, and its commands."""

import re
from dataclasses import dataclass

from fixbook_kb.apps.model import WayAction
from fixbook_kb.cases.kinds import KIND_OF_ACTION, StepKind, guess_kind
from fixbook_kb.logs.patterns import Pattern
from fixbook_kb.threads.actions import MENDED, action_in, asks_to_update, culprit_in
from fixbook_kb.threads.commands import exports_in, for_a_case, what_one_does
from fixbook_kb.threads.packages import is_known_package, pinning_command, pips_in, what_they_do
from fixbook_kb.threads.safety import LINK_REMOVED, without_links
from fixbook_kb.threads.scene import ThreadScene
from fixbook_kb.threads.sifting import sifted, stands_alone
from fixbook_kb.threads.speech import Utterance
from fixbook_kb.threads.wording import instruction_in, plain

MAX_TEXT = 700  # More than lint lets a step have, since only the reviewer can tell which part to drop.
_MAX_COMMANDS = 12
_MAX_SHOWN_CODE = 120
_WITH_NEWER = Pattern(
    r"(?i)\b(?:with|in|on) (?:the |an? )?(?:more |most )?(?:new(?:er|est)?|latest|recent|last) (?:\S+ )?"
    r"(?:version|release|update|commit|build)|\bafter (?:an?|the) (?:\w+ )?update\b"
)
# The name is enough to find the thing by, and the source has the link.
_NAME_AND_LINK = Pattern(rf"(\w[-_]\S*\w) \({re.escape(LINK_REMOVED)}\)?")
_NO_NAMES = ("all", "any", "other", "it", "this", "that", "these", "at", "from", "latest", "everything")
_WORDS: dict[WayAction, str] = {
    "update-app": "Update {}.",
    "update-addon": "Update {}.",
    "disable-addon": "Disable {}.",
    "install-addon": "Install {}.",
    "reinstall-addon": "Reinstall {}.",
    "install-requirements": "Install what {} requires.",
    "install-addon-requirements": "Install what {} requires.",
    "rebuild-environment": "Make the Python environment of {} anew.",
    "add-flag": "Add the flag {}.",
    "remove-flag": "Remove the flag {}.",
    "set-variable": "Set the variable {}.",
}
# People's instructions, where `guess_kind` knows those of cases. The first that fits counts.
_CUES: tuple[tuple[StepKind, str], ...] = (
    (
        "edit-code",
        r"\.(?:py|js)\b.*\b(?:line|change|replace|add)|^(?:edit|change|replace|comment|modify)\b.*\.(?:py"
        r"|js)\b|\bline \d",
    ),
    (
        "driver-or-system",
        r"\bpython ?3\.\d+|\b(?:kernel|bios|graphics card|firmware|reboot|system package|ubuntu|grub|dpkg)"
        r"|\b(?:render|video)\W* group",
    ),
    (
        "input-data",
        r"^(?:connect|disconnect|resize|convert)\b|\b(?:image|resolution) (?:size|to)\b|\b(?:divisible"
        r"|multiple of)",
    ),
    (
        "model-file",
        r"^(?:re-?)?(?:download|use|select|load|switch|put|place|move|replace|choose|make sure)\b.*"
        r"(?:\b(?:models?|checkpoint|vae|text encoder|clip\w*|weights)\b|\.(?:safetensors|ckpt|pth?|gguf"
        r"|bin)\b)",
    ),
    ("setting", r"^(?:set the variable|(?:add|remove|use) (?:the )?(?:flag |option )?`?--)"),
    (
        "driver-or-system",
        r"^(?:use|(?:re|un)?install|switch to) (?:all |the )?(?:rocm|cuda|amdgpu|hip sdk)\b",
    ),
    (
        "driver-or-system",
        r"^install (?:the )?`?(?:lib[\w+.-]+|[\w+.-]+-dev(?:el)?|mesa\S*|ffmpeg|git)\b(?!-)",
    ),
    ("rebuild-environment", r"^re-?install \S+ from scratch"),
    ("roll-back-app", r"^(?:downgrade|revert|roll ?back|go back)"),
)


@dataclass(frozen=True)
class ThreadStep:
    text: str
    kind: StepKind
    commands: tuple[str, ...] = ()
    do: WayAction | None = None  # The profile has better words and commands for it than `text`.
    target: str | None = None
    is_worded: bool = True  # Otherwise `text` is a quote in which no instruction was found.

    @property
    def is_usable(self) -> bool:
        """It can be followed by somebody who has not read the thread."""
        is_whole = self.is_worded and LINK_REMOVED not in self.text
        return is_whole and bool(self.do or self.commands or stands_alone(self.text))


def step_of(
    turn: Utterance,
    sentences: tuple[str, ...],
    scene: ThreadScene,
    *,
    repo: str,
    is_own: bool,
    reply: str = "",
) -> ThreadStep:
    """`is_own` says that the writer had the fault, so that "it is fixed" announces no release.

    `reply` is the post that confirms the step.
    """
    said = [each for each in dict.fromkeys(sentences) if each]
    given = for_a_case([command for lead, command in turn.commands if lead in sentences])
    # A command that fetches from a stranger's address is not safe with it, and the rest no use without it.
    is_whole = len(given) <= _MAX_COMMANDS and all(without_links(each, repo) == each for each in given)
    found = (_with_code(text, turn, each) for each in said if (text := instruction_in(each)))
    worded = sifted(
        [_NAME_AND_LINK.sub(r"\1", without_links(each, repo)) for each in dict.fromkeys(found)], reply
    )
    given = given or exports_in(worded)
    action = action_in(worded, " ".join(said), given, scene)
    if action := action or (None if given else culprit_in("".join(worded[:1]), turn.text, scene)):
        return _of_profile(*action, scene)
    is_mended = not is_own and len(worded) < 2 and any(map(MENDED.search, said))
    is_update = is_mended and not re.search(r"\d\.\d", "".join(worded))
    is_update |= not worded and any(map(_WITH_NEWER.search, said))
    if given == ("git pull",) or (not given and (is_update or any(map(asks_to_update, worded[:1])))):
        return update_step(scene)
    if unwanted := re.match(r"Remove (?:the )?`?(--[\w-]+)", "".join(worded[:1])):
        given = tuple(each for each in given if unwanted[1] not in each)  # That is how it failed.
    worded = [
        re.sub(r"^Update to (?:ver\w* )?(?=v?\d\S* or later)", lambda _: f"Update to {scene.project} ", each)
        for each in worded
    ]
    is_own_release = worded and worded[0].startswith(f"Update to {scene.project} ")
    if is_own_release and not given and (scene.is_addons_tracker or scene.is_apps_tracker):
        return update_step(scene)
    commands = (given or pinning_command(worded)) if is_whole else ()
    text = _about_commands(commands, worded) if commands else _joined(worded)
    quote = _joined([without_links(plain(each), repo) for each in said])
    quote = quote or (f"See the code in the source. {LINK_REMOVED}" if turn.blocks else "")
    lack = "" if is_whole else f" The commands are in the source. {LINK_REMOVED}"
    return typed_step(f"{text or quote}{lack}".strip(), commands, scene, is_worded=bool(text))


def typed_step(
    text: str,
    commands: tuple[str, ...],
    scene: ThreadScene,
    *,
    kind: StepKind | None = None,
    is_worded: bool = True,
) -> ThreadStep:
    named = re.match(r"(?i)(\w+) (?:the |your |to )*`?([a-z][\w.-]*\w)", text)
    kind = kind or _kind_of(text, commands, named)
    is_of_profile = kind in ("update-app", "update-addon", "disable-addon", "rebuild-environment")
    is_name = named and named[2].lower() not in _NO_NAMES and kind != "rebuild-environment"
    own = None if kind == "disable-addon" else scene.subject
    target = (named[2] if named and is_name else own) if is_of_profile else None
    return ThreadStep(text, kind, commands, target=target, is_worded=is_worded)


def update_step(scene: ThreadScene) -> ThreadStep:
    """For a fault that was mended in the tracker's own project."""
    if scene.is_addons_tracker:
        return _of_profile("update-addon", scene.addon, scene)
    if scene.is_apps_tracker:
        return _of_profile("update-app", None, scene)
    return ThreadStep(f"Update {scene.project} to its newest version.", "update-app", target=scene.project)


def _of_profile(action: WayAction, target: str | None, scene: ThreadScene) -> ThreadStep:
    text = _WORDS[action].format(target or (scene.app.name if scene.app else scene.project))
    return ThreadStep(text, KIND_OF_ACTION[action], do=action, target=target)


def _kind_of(text: str, commands: tuple[str, ...], named: re.Match[str] | None) -> StepKind:
    if pips_in(commands):
        return guess_kind("", commands)
    if named and is_known_package(named[2]) and re.search(r"(?i)install|grade|update|use|pin", named[1]):
        return (
            "install-package"
            if named[1] == "Install" and not re.search(r"\d", text)
            else "change-package-version"
        )
    cued = (kind for kind, cue in _CUES if re.search(cue, text, re.IGNORECASE))
    kind = next(cued, None) or guess_kind(re.sub(r"`[^`]*`", "", text), commands)
    if re.match(r"Up(?:date|grade) |Install the latest", text):
        return "update-app" if kind == "setting" else kind
    return "setting" if kind == "update-app" else kind


def _with_code(text: str, turn: Utterance, sentence: str) -> str:
    """A sentence that ends in a colon is nothing without the line below it."""
    code = " ".join(line.strip() for line in turn.blocks.get(sentence, []))
    leads_up = sentence.rstrip().endswith((":", " to", " with")) or not stands_alone(text)
    is_shown = leads_up and 0 < len(code) <= _MAX_SHOWN_CODE
    return f"{text[:-1]}: `{code.replace('`', '')}`." if is_shown else text


def _about_commands(commands: tuple[str, ...], worded: list[str]) -> str:
    """What only leads up to the commands is left out, since they stand apart."""
    rest = [
        each
        for each in worded
        if not re.match(r"(?:Run|Open|Use `|Make sure)", each)
        and len(each.split()) > 2
        and LINK_REMOVED not in each
    ]
    if done := what_they_do(commands):
        return _joined(
            [done, *(each for each in rest if not re.search(r"(?i)install|pip|grade|update|==", each))][:2]
        )
    deeds = [what_one_does(each) for each in commands]
    if len(deeds) <= 2 and all(deeds):
        return " ".join(filter(None, deeds))
    return _joined(rest) or f"Run {'this command' if len(commands) == 1 else 'these commands'}."


def _joined(sentences: list[str]) -> str:
    """As many whole sentences as there is room for."""
    text = sentences[0] if sentences else ""
    for sentence in sentences[1:]:
        if len(text) + len(sentence) >= MAX_TEXT:
            break
        text += f" {sentence}"
    return text if len(text) <= MAX_TEXT else text[:MAX_TEXT].rsplit(" ", 1)[0] + " …"
