"""The steps to try, in order."""

from collections.abc import Collection

from fixbook.answer.model import Match, Step

MOST_STEPS = 5


def plan(matches: list[Match], *, ruled_out: Collection[str]) -> list[Step]:
    steps = [
        Step(
            id=f"setting:{fix.id}",
            kind="setting",
            text=fix.text,
            commands=fix.commands,
            why=match.cause,
            basis="case",
            case=match.id,
            warning=fix.warning,
            sources=fix.sources,
        )
        for match in matches
        for fix in match.to_try
    ]
    return [step for step in steps if step.id not in ruled_out][:MOST_STEPS]
