"""What to ask when a fact is unknown, and how the reply becomes one."""

import re
from collections.abc import Mapping
from typing import Any

from fixbook_kb.apps.implications import with_profile
from fixbook_kb.apps.library import Apps, bundled_apps
from fixbook_kb.environment.cards import card_name, completed, identify
from fixbook_kb.environment.facts import FACT_TYPES, FactType, fact_type
from fixbook_kb.environment.merge import merge
from fixbook_kb.environment.model import Environment, Gpu, Question
from fixbook_kb.environment.notes import Notes
from fixbook_kb.environment.readers.prose_cards import cards_in
from fixbook_kb.environment.readers.reader import sm_arch
from fixbook_kb.environment.tables import table
from fixbook_kb.environment.versions import VERSION, package_name
from fixbook_kb.problems import BadInput

_WHOLE_NUMBERS = ("ram_mb", "gpu.vram_mb", "gpu.count")
_FIELDS = {
    "app.version": "app_version",
    "torch.build": "torch_build",
    "torch.cuda": "torch_cuda",
    "gpu.count": "gpu_count",
}
_MAX_REPLIES = 200


def question_for(fact: str, apps: Apps | None = None, *, app: str | None = None) -> Question | None:
    """A question that somebody can answer without a terminal, if there is one for this fact."""
    if not (entry := table("questions").get(fact)):
        return None
    apps, choices = apps or bundled_apps(), entry.get("choices", {})
    if fact == "app":
        choices = {profile.id: profile.name for profile in apps}
    elif fact == "edition" and (profile := apps.get(app)):
        choices = {id: label for id, label in choices.items() if profile.edition(id)}
    if len(choices) < 2:
        return None
    return Question(fact=fact, text=entry["text"], choices=list(choices), labels=list(choices.values()))


def with_replies(
    environment: Environment, facts: Mapping[str, object], apps: Apps | None = None
) -> Environment:
    """Add replies such as `{"gpu.vendor": "amd"}`. They beat everything but the doctor's measurements."""
    if not facts:
        return environment
    if len(facts) > _MAX_REPLIES:
        raise BadInput(f"facts holds {len(facts)} entries; the limit is {_MAX_REPLIES}")
    apps, notes = apps or bundled_apps(), Notes()
    card: dict[str, Any] = {}
    for fact, reply in facts.items():
        kind = (
            fact_type(fact)
            if re.fullmatch(r"[a-z_]+(?:\.[A-Za-z0-9_][\w.-]{0,60})?", str(fact), re.ASCII)
            else None
        )
        if not kind:
            raise BadInput(
                f"unknown fact {_shown(fact)}; use packages.NAME, env.NAME or {', '.join(FACT_TYPES)}"
            )
        if fact == "app":
            kind = FactType("choice", tuple(profile.id for profile in apps))
        elif fact == "app.role":
            raise BadInput("app.role follows from the app; give app instead")
        text = _as_text(fact, reply)
        if fact.startswith("gpu.") and fact != "gpu.count":
            card |= _card_parts(fact, kind, text)
        else:
            name = f"packages.{package_name(fact[9:])}" if fact.startswith("packages.") else fact
            notes.state(_FIELDS.get(fact, name), _value(fact, kind, text), at=0)
    if card:
        notes.see([completed(Gpu(**card))])
    # A later reply corrects an earlier one.
    return with_profile(merge(notes.environment("reply"), environment), apps)


def _as_text(fact: str, reply: object) -> str:
    if isinstance(reply, bool):
        return "yes" if reply else "no"
    if isinstance(reply, float) and fact != "gpu.capability":
        raise BadInput(f'give {fact} as text, such as "3.10": as a number it would be read as 3.1')
    if not isinstance(reply, str | int | float) or (isinstance(reply, int) and abs(reply) > 10**9):
        raise BadInput(f"{fact} takes a word or a number")
    return str(reply).strip()


def _value(fact: str, kind: FactType, text: str) -> object:
    if kind.choices:
        if (choice := text.lower()) not in kind.choices:
            raise BadInput(f"{fact} is one of {', '.join(kind.choices)}, not {_shown(text)}")
        return choice == "yes" if choice in ("yes", "no") else choice
    if fact in _WHOLE_NUMBERS:
        if not re.fullmatch(r"[0-9]{1,9}", text):
            raise BadInput(f"{fact} takes a whole number, not {_shown(text)}")
        return int(text)
    if kind.kind == "version":
        if not re.fullmatch(
            VERSION if fact.startswith("packages.") else r"\d{1,4}(?:\.\d{1,6}){0,3}", text, re.ASCII
        ):
            raise BadInput(f"{fact} takes a version such as 2.4, not {_shown(text)}")
    elif len(text) > 300 or not text.isprintable():
        raise BadInput(f"{fact} takes one line of at most 300 characters")
    return text


def _card_parts(fact: str, kind: FactType, text: str) -> dict[str, object]:
    # A question about one maker's cards lets the owners of other makes say so.
    if fact != "gpu.vram_mb" and text.lower() in FACT_TYPES["gpu.vendor"].choices:
        return {"vendor": text.lower()}
    if fact == "gpu.capability":
        if not (arch := sm_arch(text if "." in text else f"{text}.0")):
            raise BadInput(f"{fact} takes a number such as 8.6, not {_shown(text)}")
        return {"arch": arch}
    if fact == "gpu.arch":
        if not re.fullmatch(r"sm_[0-9]{2,3}|gfx[0-9]{2,3}[0-9a-f]", text.lower()):
            raise BadInput(f"{fact} takes a name such as sm_86 or gfx1030, not {_shown(text)}")
        return {"arch": text.lower()}
    if fact == "gpu.name":
        return _named_card(text)
    return {fact.removeprefix("gpu."): _value(fact, kind, text)}


def _named_card(text: str) -> dict[str, object]:
    if (name := card_name(text[:200])) == text and identify(text).model:
        return {"name": name}
    if cards := cards_in(f"my {text[:200].lower()}"):
        return {part: value for part, value in cards[0] if value is not None} | (
            {"name": name} if name else {}
        )
    if name:
        return {"name": name}
    raise BadInput(f"gpu.name takes a card's name such as RTX 4070 or RX 7900 XT, not {_shown(text)}")


def _shown(value: object) -> str:
    from fixbook_kb.logs.redact import redact

    return repr(redact(str(value)[:200])[:60])
