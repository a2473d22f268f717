"""A language model's ideas as steps for this machine."""

from collections.abc import Iterator

from fixbook.answer.evidence import Generated
from fixbook.answer.model import Step
from fixbook.answer.plan import Proposal
from fixbook_kb.advice.fit import MAX_STEP_LENGTH
from fixbook_kb.advice.generated import advice_of
from fixbook_kb.advice.machine import Machine

# Enough to be shown beside a likely step, and too little to make a suspect of its target.
_CHANCE = 0.2


def from_generated(generated: Generated, machine: Machine) -> Iterator[Proposal]:
    for idea in generated.ideas:
        if (advice := advice_of(idea, machine)) and len(advice.text) <= MAX_STEP_LENGTH:
            # Where the profile's words leave no room for the model's, those are still in the user's language.
            why = " ".join(filter(None, ["" if idea.text in advice.text else idea.text, idea.why]))
            step = Step(
                id=advice.step_id,
                kind=advice.fix.step_kind,
                target=advice.target,
                text=advice.text,
                commands=advice.commands,
                why=why or "The language model gave no reason.",
                basis="generated",
                warning=advice.warning,
            )
            yield Proposal(step, "hint", _CHANCE)
