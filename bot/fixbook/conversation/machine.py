"""What is known of the machine after a turn. Unlike within one report, the newer account wins."""

from fixbook_kb.environment.merge import merge, origin_of
from fixbook_kb.environment.model import Environment, Origin

_GROUPS = ("packages", "env")
_TRIAL = ("torch_status", "torch_error")


def stated_in(environment: Environment) -> set[str]:
    """Its facts, by the keys of `origins`."""
    known = environment.model_dump(exclude_defaults=True, exclude={"origins", "backend_assumed"})
    if environment.backend_assumed:
        known.pop("backend", None)
    return {key for key in known if key not in _GROUPS} | {
        f"{group}.{name}" for group in _GROUPS for name in known.get(group, {})
    }


def updated(old: Environment, new: Environment) -> Environment:
    if "doctor" in new.origins.values():
        # A package that the newer report lacks is gone.
        old = _without(old, {key for key in stated_in(old) if origin_of(old, key) == "doctor"})
    if new.packages.get("torch", old.packages.get("torch")) != old.packages.get("torch"):
        old = _without(old, set(_TRIAL))
    # What the user says in reply is meant as a correction.
    said: dict[str, Origin] = {key: "reply" if each == "prose" else each for key, each in new.origins.items()}
    new = new.model_copy(update={"origins": said})
    outdated: dict[str, Origin] = {
        key: "prose" for key in stated_in(old) & stated_in(new) if _gives_way(key, old, new)
    }
    return merge(new, old.model_copy(update={"origins": old.origins | outdated}))


def _gives_way(key: str, old: Environment, new: Environment) -> bool:
    if key == "gpus":
        # A log shows one card of the doctor's list, and so does a user who names one of them.
        names = {card.name for card in old.gpus}
        return origin_of(new, key) == "reply" and any(
            card.name and card.name not in names for card in new.gpus
        )
    is_corrected = origin_of(old, key) == "reply" and origin_of(new, key) == "log" and "." not in key
    return not is_corrected and _value(old, key) != _value(new, key)


def _value(environment: Environment, key: str) -> object:
    field, _, name = key.partition(".")
    return getattr(environment, field)[name] if name else getattr(environment, field)


def _without(environment: Environment, keys: set[str]) -> Environment:
    fields = environment.model_dump(exclude=keys)
    for group in _GROUPS:
        fields[group] = {name: each for name, each in fields[group].items() if f"{group}.{name}" not in keys}
    return Environment.model_validate(fields)
