"""The steps that people propose to each other."""

import re

from fixbook_kb.threads import cues, phrases
from fixbook_kb.threads.commands import for_a_case
from fixbook_kb.threads.faults import ThreadFault
from fixbook_kb.threads.speech import Utterance


def advice_for(
    turns: list[Utterance], fault: ThreadFault, faults: list[ThreadFault]
) -> list[tuple[Utterance, tuple[str, ...]]]:
    """Advice is about the fault of whoever it names, or else of whoever last spoke of theirs."""
    owner = {turns[0].person: faults[0]}
    topic, found = faults[0], []
    for turn in turns[1:]:
        owner.update((turn.person, each) for each in faults if each.people.get(turn.person) == turn.index)
        topic = owner.get(turn.person, topic)
        named = [owner[name] for name in mentions(turn) if name in owner]
        about = any(each is fault for each in named or [topic])
        if about and turn.person != turns[0].person and (said := advice_in(turn)):
            found.append((turn, said))
    return found


def advice_in(turn: Utterance) -> tuple[str, ...]:
    said = tuple(
        sentence
        for sentence in turn.sentences
        if (cues.advises(sentence) and not (cues.failure(sentence) and cues.tells_trial(sentence)))
        or (cues.success(sentence) and cues.tells_step(sentence))
    )
    if any(map(_is_numbered, said)):
        return tuple(sentence for sentence in turn.sentences if sentence in said or _is_numbered(sentence))
    leads = tuple(lead for lead in command_leads(turn) if not phrases.HOUSEKEEPING.search(lead))
    if said:
        return tuple(sentence for sentence in ("", *turn.sentences) if sentence in said or sentence in leads)
    return () if phrases.HAS_THE_PROBLEM.search(turn.text) else leads


def _is_numbered(sentence: str) -> bool:
    return bool(re.match(r"\d[.)] ", sentence))


def command_leads(turn: Utterance) -> tuple[str, ...]:
    return tuple(dict.fromkeys(lead for lead, command in turn.commands if for_a_case([command])))


def mentions(turn: Utterance) -> list[str]:
    return re.findall(r"@([\w-]+)", turn.text.casefold())
