"""The facts about a fault that a condition can name. Unlike those of a machine, each is always known."""

from fixbook_kb.environment.facts import YES_NO, FactType

NONE = "none"
# What a rule may fill in besides its signatures' groups.
FAULT_CAPTURES = frozenset(
    ["module", "library", "caller", "missing", "at_least", "below", "node", "wrong", "meant"]
)
FAULT_FACTS = {
    "fault.addon": FactType(
        "choice", ("raised", "called", "patched", "failed", "signed", "last", "named", "guessed", NONE)
    ),
    "fault.addon_name": FactType("text"),
    "fault.app": FactType("text"),
    "fault.edition": FactType("text"),
    "fault.role": FactType("choice", ("generator", "trainer", NONE)),
    "fault.error": FactType("choice", YES_NO),
    "fault.on_purpose": FactType("choice", (*YES_NO, "inner")),
    "fault.stage": FactType("choice", ("start", "run", "page", NONE)),
    "fault.node": FactType("choice", ("core", "other", NONE)),
    "fault.loaded": FactType("choice", (*YES_NO, NONE)),
    "fault.card": FactType("choice", YES_NO),
    "fault.raised_in": FactType("choice", ("app", "addon", "package", "script", NONE)),
    "fault.package": FactType("text"),
    "fault.missing": FactType("choice", ("module", "name", "member", "argument", NONE)),
    "fault.missing_from": FactType("choice", ("app", "addon", "package", "python", "other", NONE)),
    "fault.history": FactType("choice", ("too-old", "gone", "stale-copy", "present", "unheard-of", NONE)),
    "fault.versioned": FactType("choice", YES_NO),
    "fault.asker": FactType("choice", ("app", "addon", "package", NONE)),
    "fault.misspelt": FactType("choice", YES_NO),
}
