import pytest

from fixbook.conversation.intent import meaning_of

SAID = {
    "worked": """yes | It worked | that did it! | thanks! | Thank you so much | works now 🎉 | 👍 | fixed, ty
        | its working now | Yep that fixed it | no more errors, thanks | It failed at first but works now
        | Perfect, thanks | it starts again | that was it, you're a lifesaver | solved
        | Didn't work at first. After a restart it works fine now.""",
    "failed": """no | nope | didnt work | Doesn’t work | still broken | same error | same thing | 👎 | no luck
        | thanks, but it still crashes | I already did that | tried that already | still the same
        | that made it worse | not working | it worked for a minute but the error is back | dosent work
        | nothing changed | Same. | it's not fixed | still not working, any ideas? | now it won't even start
        | nope, what else? | did not help | still black images | thanks but no
        | didnt wrok | it worked once then crashed""",
    "where": """where do I type that? | where does this go | which folder? | how do i run that | where
        | what is a terminal | I don't know how to do that | do I type it in powershell?
        | wheres that | whats a terminal | huh? | wat | what do i do | i dont understand | idk how""",
    "why": "why? | why would that help | what does that do? | is that safe? | can you explain",
    "undo": "undo | how do I undo that? | how can i revert this | can I go back afterwards?",
    "skip": "skip | next | I can't do that | is there another way? | I don't want to reinstall",
    "hand-over": "I want a human | I give up | where do I report this?",
    "later": "ok | thanks, I'll try that | let me test | one sec | haven't tried yet | still downloading",
    "done": "done | ok did that | now what | ok i did it now what | done, whats next",
    None: """purple monkey | will that work? | does it work on AMD? | I hope it works | it worked yesterday
        | it works but the images are green | not sure if it worked | if it works I'll tell you | worked?
        | it's a 6700 XT | it worked once | thanks for nothing | no thanks""",
}


@pytest.mark.parametrize("intent", SAID)
def test_the_ways_in_which_people_say_it(intent):
    meant = {words.strip(): meaning_of(words.strip()).intent for words in SAID[intent].split("|")}
    assert {words: found for words, found in meant.items() if found != intent} == {}


@pytest.mark.parametrize(
    ("words", "failed", "number"),
    [
        ("steps 1 and 2 didn't help", (1, 2), None),
        ("the second one worked", (), 2),
        ("step 1 failed, step 2 worked", (1,), 2),
        ("didn't work but step 2 did", (), 2),
        ("why step 3?", (), 3),
    ],
)
def test_steps_are_named_by_number(words, failed, number):
    assert (meaning_of(words).failed, meaning_of(words).number) == (failed, number)
