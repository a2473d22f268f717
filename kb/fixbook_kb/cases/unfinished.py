"""The words that a template or a draft holds in the place of what a person must write."""

from collections.abc import Iterator

from fixbook_kb.cases.model import Case

UNFINISHED = "TODO"
STAND_IN_LINE = "the line as it is printed"
STAND_IN_LOOKALIKE = "a line that looks alike and has another cause"


def unfinished_fields(case: Case) -> Iterator[str]:
    texts = [
        *shown_texts(case),
        *(("symptoms", symptom) for symptom in case.symptoms),
        *(("messages", message) for message in case.messages),
        *(("signatures", signature.pattern) for signature in case.signatures),
        ("example", case.example),
        ("near_miss", case.near_miss),
    ]
    yield from dict.fromkeys(field for field, text in texts if _is_placeholder(text))


def publishable(case: Case) -> Case | None:
    """None while its advice is unwritten. A left-over symptom or message only drops out."""
    if any(_is_placeholder(text) for _, text in shown_texts(case)):
        return None
    if not any(map(_is_placeholder, [*case.symptoms, *case.messages])):
        return case
    symptoms = [each for each in case.symptoms if not _is_placeholder(each)] or [case.title]
    messages = [each for each in case.messages if not _is_placeholder(each)]
    return case.model_copy(update={"symptoms": symptoms, "messages": messages})


def shown_texts(case: Case) -> Iterator[tuple[str, str]]:
    """The fields that answers are made of."""
    yield from (("title", case.title), ("cause", case.cause))
    yield from (("sources", source) for source in case.sources)
    for number, fix in enumerate(case.fixes):
        for name in ("text", "why", "otherwise", "warning", "target", "flag", "variable", "version"):
            yield f"fixes[{number}].{name}", getattr(fix, name) or ""
        yield from ((f"fixes[{number}].commands", command) for command in fix.commands)
        yield from ((f"fixes[{number}].sources", source) for source in fix.sources)


def _is_placeholder(text: str) -> bool:
    return text.startswith(UNFINISHED) or text.endswith((STAND_IN_LINE, STAND_IN_LOOKALIKE))
