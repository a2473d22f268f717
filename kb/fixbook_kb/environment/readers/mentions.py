"""Whether a thing that somebody mentions is theirs: not a friend's, a former one, or one that is called for.

Word lists in place of patterns: they are easier to add a language to, and cost nothing to compile.
"""

import re


def _phrases(text: str) -> tuple[str, ...]:
    return tuple(f" {phrase.strip()} " for phrase in text.split(","))


_CLAUSE_END = r"[.!?;]\s|[\n。！？；，但]"
# What comes after these is a new start.
_TURNS = _phrases(
    "and it, and i, and my,"
    "but, now, mine, while, whereas, aber, jetzt, mais, pero, ahora, но, i have, i've got, i got, i use,"
    "i'm on, i am on, i'm using, i am using, i run, ich habe, j'ai, tengo, у меня"
)
# These reach to the end of their clause.
_ELSEWHERE = _phrases(
    "friend, friends, friend's, brother, brother's, sister, sister's, wife, wife's, husband, colleague,"
    "coworker, buddy, someone, somebody, people, others, guide says, readme says, tutorial says,"
    "used to have, used to own, used to use, used to run, previously, formerly, sold, buy, buying,"
    "should i, would, other pc, other machine, other computer, other laptop, other rig, another pc,"
    "another machine, another computer, second pc, old pc, old machine, old laptop, old card, old gpu,"
    "previous card, previous gpu, freund, freundes, früher, amigo, ami, друг, друга, раньше"
)
# These must stand right before the mention, apart from words such as "my".
_JUST_BEFORE = _phrases(
    "old, previous, former, had, from, von, replaced, replacing, swapped, instead of, unlike, than,"
    "without, not, no, non, don't have, dont have, don't use, don't own, kein, keine, require, requires,"
    "required, need, needs, want, wants, expects, recommend, recommends, recommended, supports, asks for,"
    "only for, built for, built with, made for, compiled with, meant for, at least, should use, must use,"
    "should be, must be, to install, get a, getting a, move to, нужен, без"
)
_FILLERS = {
    "a",
    "an",
    "the",
    "my",
    "any",
    "his",
    "her",
    "their",
    "nvidia",
    "amd",
    "geforce",
    "radeon",
    "using",
}
_WORKED = {"worked", "works", "fine", "ok", "okay", "great", "perfectly"}
_JUST_AFTER = _phrases(
    "or later, or newer, or higher, or above, required, is required, are required, is needed,"
    "is recommended, only, users, before, works fine, works great, works well, works on it, worked fine,"
    "runs fine, runs great, was fine, is fine, are fine"
)
_PUNCTUATION = str.maketrans({"’": "'", ",": " , "} | dict.fromkeys("()*-.!?", " "))
_BEFORE_WITHOUT_SPACES = ("朋友", "以前", "之前", "需要", "没有", "没用", "不是", "不用")
# These make a name part of another: a package, a file, a folder.
_JOINED_BEFORE = ("conda-", "triton-", "webui-", "\\", "/", "_", ".", "launch-")
_MAX_MENTIONS = 200


def is_named(prose: str, word: str) -> bool:
    """Whether the word stands by itself somewhere, as the name of something of theirs."""
    start = -1
    for _ in range(_MAX_MENTIONS):
        if (start := prose.find(word, start + 1)) < 0:
            break
        end = start + len(word)
        if _stands_alone(prose, start, end) and is_theirs(prose, start, end):
            return True
    return False


def _stands_alone(prose: str, start: int, end: int) -> bool:
    before, following = prose[start - 1 : start], prose[end : end + 1]
    if any(letter.isascii() and letter.isalpha() for letter in before + following):
        return False
    return not (
        prose.endswith(_JOINED_BEFORE, 0, start) or prose.startswith(("_", "\\", ".bat", ".sh", ".py"), end)
    )


def is_theirs(prose: str, start: int, end: int) -> bool:
    """`prose` is in lower case."""
    before = re.split(_CLAUSE_END, prose[max(0, start - 100) : start])[-1]
    following = re.split(_CLAUSE_END, prose[end : end + 40])[0].partition(",")[0]
    if before.endswith("[ ] ") or any(word in before[-8:] for word in _BEFORE_WITHOUT_SPACES):
        return False
    if following.startswith(("以上", "+ ")) or following == "+":
        return False
    return not (_is_set_apart(before) or _spaced(following).startswith(_JUST_AFTER))


def _spaced(text: str) -> str:
    return f" {' '.join(text.translate(_PUNCTUATION).split())} "


def _is_set_apart(before: str) -> bool:
    clause = _spaced(before)
    turn = max((clause.rfind(turn) + len(turn) - 1 for turn in _TURNS if turn in clause), default=0)
    clause = clause[turn:]
    if any(phrase in clause for phrase in _ELSEWHERE) or clause.endswith(_JUST_BEFORE):
        return True
    words = clause.split()
    while words and words[-1] in _FILLERS:
        words.pop()
    works_there = len(words) > 1 and words[-1] in ("on", "with", "in", "under") and words[-2] in _WORKED
    # "It worked on my card until today" is about their own card.
    return (works_there and not clause.endswith(" my ")) or f" {' '.join(words)} ".endswith(_JUST_BEFORE)
