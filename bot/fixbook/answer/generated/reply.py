"""A language model's reply, vetted."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from fixbook.answer.evidence import Evidence, Generated
from fixbook.answer.generated.briefing import MOST_IDEAS, Briefing
from fixbook_kb.advice.generated import Vetting
from fixbook_kb.advice.idea import Idea

_MOST_READ = 10


class ModelReply(NamedTuple):
    generated: Generated
    notice: str | None = None

    @classmethod
    def failed(cls, briefing: Briefing, reason: str) -> "ModelReply":
        """It is not asked again about this fault, or every turn would wait for it."""
        spent = briefing.earlier.model_copy(update={"rounds_left": 0})
        return cls(spent, f"{reason} This is the answer without it.")

    def added_to(self, evidence: Evidence) -> Evidence:
        notices = [*evidence.notices, *filter(None, [self.notice])]
        return evidence.model_copy(update={"generated": self.generated, "notices": notices})


def read_reply(reply: Mapping[str, Any], briefing: Briefing, link_hosts: Collection[str]) -> ModelReply:
    steps, language, earlier = reply.get("steps"), reply.get("language"), briefing.earlier
    if not isinstance(steps, list):
        return ModelReply.failed(briefing, "The language model's reply could not be read.")
    if not steps:
        return ModelReply.failed(briefing, "The language model knew no step.")
    told = json.dumps(briefing.data, ensure_ascii=False)
    vetting = Vetting(briefing.machine, told, briefing.data.get("links", []), link_hosts)
    if not (ideas := list(filter(None, map(vetting.passed, _ideas(steps[:_MOST_READ]))))):
        return ModelReply.failed(briefing, "None of the language model's steps passed fixbook's checks.")
    is_a_name = isinstance(language, str) and re.fullmatch(r"[A-Za-z ()-]{2,30}", language)
    return ModelReply(
        Generated(
            ideas=[*earlier.ideas, *ideas[:MOST_IDEAS]],
            language=earlier.language or (language if is_a_name and "user_wrote" in briefing.data else None),
            rounds_left=earlier.rounds_left - 1,
        )
    )


def _ideas(steps: list[Any]) -> Iterator[Idea]:
    for step in steps:
        try:
            yield Idea.model_validate({key: value for key, value in step.items() if value is not None})
        except (ValidationError, AttributeError):
            continue
