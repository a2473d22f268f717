"""What a reporter's own words hold against a step. A doubt costs only silence, so these err towards it."""

import re
from collections.abc import Iterator
from functools import cached_property

from fixbook.answer.model import Step
from fixbook_kb.cases.kinds import StepKind
from fixbook_kb.logs.patterns import Pattern

_LONGEST = 200_000
_PRINTED = Pattern(
    r"""\s*(?:File "|Traceback|(?:!!! )?[\w.]*(?:Error|Exception|Warning)\b)|.*Tried to alloc"""
)
_ATTEMPT = Pattern(
    r"\b(?:tried|trying|tested|already|even (?:with|after|when|if|at|on|though)|despite|still|regardless"
    r"|(?:changed|did|does) nothing|no (?:luck|change|effect|difference|avail|matter)"
    r"|can(?:no|['’])?t run|i do have|my \w+ is (?:set|in)|without (?:success|luck)|(?:re-?)?installed"
    r"|i(?: have|['’]ve)? (?:\w+ )?(?:set|added|removed|changed|did|ran|deleted|replaced|copied|followed)"
    r"|(?:n['’]?t|not|nothing|none|neither)(?: \w+){0,4} (?:help|fix|solv|chang)\w*)\b|试过|试了|仍然|还是",
    re.IGNORECASE,
)
_OPTION = Pattern(r"(?<![\w-])--[a-z][\w-]{3,}|\b[A-Z][A-Z0-9]+(?:_[A-Z0-9]+)+\b")
_TAKES_AWAY = Pattern(r"\b(?:remove|delete|unset|take out|without|drop|replace)\b", re.IGNORECASE)
_MENTIONS: dict[StepKind, str] = {
    "update-app": r"\bupdat(?:ed|ing|e\.bat|e \.bat)|\blatest\b|\bnewest\b|git pull|\bfresh\b|更新|最新",
    "update-addon": r"\bupdat(?:ed|ing)\b|\blatest\b|\bnewest\b|git pull|更新|最新",
    "rebuild-environment": r"\bre-?install(?:ed|ing)|\b(?:fresh|clean) (?:\w+ )?install|重装",
}
_SAVES_MEMORY = Pattern(r"resolution|batch size|smaller picture")
_HAS_SAVED_MEMORY = Pattern(
    r"(?:low|med|no)vram|batch.size\W{1,4}1\b|(?:lower|reduc)\w+ (?:the )?res", re.IGNORECASE
)
_IS_PAST_ADVICE = Pattern(
    r"\b(?:tried|tested|trying|through) (?:\w+ ){0,6}(?:every(?:thing)?|all (?:the|of|kinds)|many|several"
    r"|multiple|various|(?:a few|lots of|a lot of|different) \w+)\b|\bexhausted\b|\bregression\b",
    re.IGNORECASE,
)
_CARD = Pattern(r"\b(?:(rx ?\d)\d{3}|([rg]tx ?\d\d))", re.IGNORECASE)
_SCOPE = Pattern(r"(?:On|In|With|For) ([^,:]{1,60})[,:]")
_COMMON = frozenset(
    """
    about after again already also another before both click close command could does done each error every
    file files first folder from have here install installed into line make more most much must name need
    needs once only open other over press python restart same should since some start starts still such than
    that their them then there these they this those tried under until used uses version versions what when
    where which while will windows with without work works would your yourself comfyui forge webui model
    """.split()  # noqa: SIM905
)
_DISTRIBUTIONS = {
    "apt": r"ubuntu|debian|linux ?mint|pop[!_ ]+os|\bkali\b",
    "dnf": r"fedora|\brhel\b|red ?hat|centos|rocky linux|almalinux|nobara|bazzite",
    "pacman": r"arch ?linux|\bon arch\b|manjaro|endeavour|cachyos|garuda|steam ?(?:os|deck)",
    "zypper": r"suse\b|\bsles\b|tumbleweed",
    "emerge": r"gentoo",
    "nix-env": r"nixos",
}
_RELEASE = Pattern(r"ubuntu\W{0,3}(\d\d\.\d\d)", re.IGNORECASE)
_OTHER_SOFTWARE = Pattern(
    r"llama[.-]c(?:pp|li)|\bollama\b|\bvllm\b|\bsglang\b|lm ?studio|tensorflow-(?:rocm|\d)|import tensorflow"
    r"|\bjax\b|hashcat|\bblender\b|darktable|davinci|\bhipcc\b|\bamd-smi\b|^\W{0,8}>>> |\bslurm\b|\bhpc\b",
    re.IGNORECASE | re.MULTILINE,
)
_HAS_A_CURE = Pattern(
    r"\A\W{0,8}(?:solution|fix|workaround) (?:to|for)\b|\[(?:solved|fixed)\]"
    r"|^\W{0,8}(?:solved|solution|workarounds?"
    r"|(?:proposed|suggested|possible) (?:fix|solution)"
    r"|fix|root cause)\W{0,8}(?::|$)|\b(?:i|we)(?: have|['’]ve)? (?:fixed|solved|resolved|worked around)\b"
    r"|\b(?:fixed|solved|resolved) (?:it |this )?by\b|\bthe (?:fix|solution|workaround) (?:is|was)\b"
    r"|^diff --git",
    re.IGNORECASE | re.MULTILINE,
)


class Told:
    def __init__(self, text: str) -> None:
        self._text = text[:_LONGEST]

    @cached_property
    def _own(self) -> list[str]:
        """Without the errors, which often name the very flag that cures them."""
        return [line for line in self._text.splitlines() if not _PRINTED.match(line)]

    @cached_property
    def _attempts(self) -> list[set[str]]:
        sentences = (each for line in self._own for each in re.split(r"(?<=[.!?])\s+", line))
        return [set(_words(each)) for each in sentences if _ATTEMPT.search(each)]

    @property
    def has_a_cure(self) -> bool:
        return bool(_HAS_A_CURE.search(self._text))

    @property
    def is_past_usual_advice(self) -> bool:
        return bool(_IS_PAST_ADVICE.search(self._text))

    @property
    def is_about_other_software(self) -> bool:
        return bool(_OTHER_SOFTWARE.search(self._text))

    def has_tried(self, step: Step, error: str) -> bool:
        own = "\n".join(self._own)
        if (mention := _MENTIONS.get(step.kind)) and re.search(mention, own, re.IGNORECASE):
            return True
        if _SAVES_MEMORY.search(step.text) and step.kind == "less-memory" and _HAS_SAVED_MEMORY.search(own):
            return True
        if any(option in own and option not in error for option in options_in(step)):
            return True
        commands = (re.sub(r"^\S*python\S* -m |^sudo ", "", command) for command in step.commands)
        if any(len(command) > 15 and command in own for command in commands):
            return True
        words = set(_words(" ".join([step.text, *step.commands])))
        target = set(_words(step.target or "")) if "package" in step.kind else set()
        return any(len(words & each) > 1 or target & each for each in self._attempts)

    def bears_out(self, step: Step, facts: str) -> bool:
        """Whether the report shows what the step supposes: a card or distribution, or "On a Mac, ..."."""
        known = f"{self._text} {facts}"
        cards = set() if re.search("older|newer than|or (?:later|newer)", step.text) else _series(step.text)
        if step.text.startswith("If ") or (cards and not cards & _series(known)):
            return False
        if not all(theirs for theirs, _ in self._systems(step)):
            return False
        scope = found[1] if (found := _SCOPE.match(step.text)) else ""
        names = re.findall(r"\b(?:[A-Z]|[a-z]+[\d_])\w+", scope)
        words = set(re.findall(r"\w+", known.lower())) if names else set()
        return words.issuperset(map(str.lower, names)) and "your own" not in scope

    def rules_out(self, step: Step) -> bool:
        """Whether the step is for another distribution of Linux, or another release of it."""
        return any(theirs - wanted for theirs, wanted in self._systems(step))

    def _systems(self, step: Step) -> Iterator[tuple[set[str], set[str]]]:
        """The reporter's and the step's: package managers, then releases, where the step has any."""
        commands = set(re.findall(r"[\w-]+", " ".join(step.commands).replace("apt-get", "apt")))
        scope = found[1] if (found := _SCOPE.match(step.text)) else ""
        if tools := (_DISTRIBUTIONS.keys() & commands) or _tools(scope):
            yield _tools(self._text), tools
        if releases := set(_RELEASE.compiled.findall(step.text)):
            yield set(_RELEASE.compiled.findall(self._text)), releases


def options_in(step: Step) -> list[str]:
    """The flags and variables that the step sets."""
    if step.kind != "setting" or _TAKES_AWAY.search(step.text):
        return []
    return _OPTION.compiled.findall(" ".join([step.text, *step.commands]))


def _tools(text: str) -> set[str]:
    return {tool for tool, names in _DISTRIBUTIONS.items() if re.search(names, text, re.IGNORECASE)}


def _words(text: str) -> Iterator[str]:
    return (word[:6] for word in re.findall(r"[a-z][a-z0-9+_]{3,}", text.lower()) if word not in _COMMON)


def _series(text: str) -> set[str]:
    return {(found[1] or found[2]).lower().replace(" ", "") for found in _CARD.finditer(text)}
