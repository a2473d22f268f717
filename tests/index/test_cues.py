import random

from fixbook_index.cases.cues import Cues


def test_it_finds_just_what_a_scan_for_each_word_finds():
    dice = random.Random(3)

    def text(longest):
        return "".join(dice.choices("ab显", k=dice.randint(0, longest)))

    signatures = [(number, [text(6) for _ in range(dice.randint(1, 3))]) for number in range(200)]
    cues = Cues(signatures)
    for report in (text(20) for _ in range(200)):
        expected = [number for number, words in signatures if any(word in report for word in words)]
        assert cues.found_in(report.upper()) == expected
