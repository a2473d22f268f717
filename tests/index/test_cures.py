import pytest

from fixbook_index.cures import Advised, Remedy, ScoredStep, SolvedReport, cure_figures
from fixbook_index.evaluation import Share

UPDATE_KETTLE = Remedy(kind="update-addon", mentions=["other", "tea kettle"])
CURE = ScoredStep("update-addon", ["ComfyUI-Tea_Kettle"])
IN_VAIN = ScoredStep("setting", ["tea kettle"])
FAULT = SolvedReport(text="No tea", remedies=[UPDATE_KETTLE])


@pytest.mark.parametrize(
    ("step", "cures"),
    [
        (CURE, True),
        (ScoredStep("update-addon", ["", "Update it.", "git -C TEAKETTLE pull"]), True),
        (IN_VAIN, False),
        (ScoredStep("update-addon", ["Toaster"]), False),
        (ScoredStep("update-addon", ["tea", "kettle"]), False),
    ],
)
def test_a_cure_has_the_kind_and_one_mention_however_it_is_spelled(step, cures):
    assert UPDATE_KETTLE.is_met_by(step) is cures


def test_a_cure_in_fourth_place_does_not_count():
    results = [Advised(FAULT, [*[IN_VAIN] * before, CURE]) for before in range(4)]
    figures = cure_figures(results)
    assert (figures["first"], figures["three"]) == (Share(1, 4), Share(3, 4))
    assert [each.miss for each in results] == [
        None,
        "cure not first",
        "cure not first",
        "no cure among three",
    ]


def test_the_ladder_is_scored_on_the_same_reports():
    kinds = ["update-app", "roll-back-app", "network"]
    figures = cure_figures([Advised(SolvedReport(text="x", remedies=[{"kind": kind}]), []) for kind in kinds])
    assert (figures["ladder_first"], figures["ladder_three"]) == (Share(1, 3), Share(2, 3))


def test_each_addon_at_fault_counts_and_only_by_its_whole_name():
    report = SolvedReport(log="a.log", remedies=[UPDATE_KETTLE], addons=["Tea-Kettle", "Toaster"])
    result = Advised(report, [CURE], ["tea_kettle", "Toaster-Plus"])
    assert (cure_figures([result])["suspected"], result.miss) == (Share(1, 2), "add-on not suspected")


def test_healthy_logs_count_apart_and_a_case_is_advice_too():
    healthy = SolvedReport(log="a.log", remedies=[], healthy=True)
    results = [Advised(healthy, []), Advised(healthy, [CURE]), Advised(healthy, [], names_a_case=True)]
    figures = cure_figures(results)
    assert (figures["healthy_advised"], figures["first"].value) == (Share(2, 3), None)
