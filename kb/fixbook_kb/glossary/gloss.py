"""Looking a line's words up in the glossary."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, get_args

from fixbook_kb.glossary.languages import Language, language_of, words_of

GLOSSARY = Path(__file__).with_name("words.txt")
_SHORTEST_STEM = 5
_LONGEST_WORD = 40
_SHORTEST_PART = 4  # Of a German compound.
_PUNCTUATION = {"\u3001": ",", "\u3002": "."}


class _Word(NamedTuple):
    text: str
    is_stem: bool

    def fits(self, word: str) -> bool:
        return word.startswith(self.text) if self.is_stem else word == self.text


class _Form(NamedTuple):
    words: list[_Word]
    english: str


def in_english(text: str) -> str:
    """Lines in another language become a gloss. English ones stay as they are."""
    return "\n".join(
        " ".join(filter(None, _gloss(words_of(line, language), language)))
        if (language := language_of(line))
        else line
        for line in text.split("\n")
    )


def _gloss(words: list[str], language: Language) -> Iterator[str]:
    at = 0
    while at < len(words):
        word = words[at]
        if form := _longest_form(words, at, language):
            yield form.english
            if language == "de" and len(form.words) == 1:
                yield from _parts(word[len(form.words[0].text) : _LONGEST_WORD])
        elif word.isascii():
            # Names and quoted messages are English already.
            yield " ".join(_parts(word[:_LONGEST_WORD])) or word if language == "de" else word
        else:
            yield _PUNCTUATION.get(word, "")
        at += len(form.words) if form else 1


def _longest_form(words: Sequence[str], at: int, language: Language) -> _Form | None:
    forms, word = _forms(language), words[at]
    # A name such as `model.safetensors` only begins like a word.
    ends = range(1, min(len(word), _LONGEST_WORD) + 1) if word.isalpha() else [len(word)]
    fitting = (
        form
        for end in ends
        for form in forms.get(word[:end], ())
        if len(form.words) <= len(words) - at
        and all(each.fits(words[at + place]) for place, each in enumerate(form.words))
    )
    return max(
        fitting, key=lambda form: (len(form.words), sum(len(w.text) for w in form.words)), default=None
    )


def _parts(compound: str) -> Iterator[str]:
    """The known words inside a German one."""
    at = 0
    while compound.isalpha() and at <= len(compound) - _SHORTEST_PART:
        form = _longest_form([compound[at:]], 0, "de")
        if form and len(form.words[0].text) >= _SHORTEST_PART:
            yield form.english
            at += len(form.words[0].text)
        else:
            at += 1


@cache
def _forms(language: Language) -> dict[str, list[_Form]]:
    """By their first word."""
    column = 1 + get_args(Language).index(language)
    forms: dict[str, list[_Form]] = {}
    for line in GLOSSARY.read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            cells = line.split("|")
            for written in filter(str.strip, cells[column].split(",")):
                words = [word for each in written.split() for word in _words(each)]
                forms.setdefault(words[0].text, []).append(_Form(words, cells[0].strip()))
    return forms


def _words(written: str) -> list[_Word]:
    return [
        _Word(word, written.endswith("*") or (len(word) >= _SHORTEST_STEM and not written.endswith("$")))
        for word in words_of(written)
    ]
