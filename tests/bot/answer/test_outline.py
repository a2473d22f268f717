import pytest

from fixbook import Answer, Environment, ErrorLine, Finding, Match, SimilarThread, Step, Suspect
from fixbook.answer.outline.build import outline
from fixbook.answer.outline.handover import hand_over
from fixbook_kb.advice.machine import Machine
from fixbook_kb.apps.library import bundled_apps

MEASURED = Environment(os="linux", origins={"os": "doctor"})
ERROR = ErrorLine(text="KettleError: `no` *water*")


def step(name, **fields):
    values = {"id": name, "kind": "setting", "text": f"Do {name}.", "why": "It may help.", "basis": "rule"}
    return Step(**values | fields)


def answer(**fields):
    return Answer(**{"verdict": "none", "environment": Environment()} | fields)


def words(sections):
    return " ".join(passage.text for section in sections for passage in section.passages)


def test_the_suspect_and_the_first_step_lead():
    suspect = Suspect(kind="addon", name="ComfyUI-Tea", why="It raised the error.")
    shown = outline(answer(error=ERROR, suspects=[suspect], steps=[step("a"), step("b")]), all_steps=False)
    assert [section.title for section in shown.sections[:2]] == ["The suspect: ComfyUI-Tea", "Step 1"]
    assert "Do b." not in words(shown.sections)
    assert [(each.kind, each.text) for each in shown.about("error")[0].passages] == [("quote", ERROR.text)]


@pytest.mark.parametrize(
    ("basis", "said"),
    [
        ("rule", "Worked out from your report"),
        ("general", "General advice"),
        ("generated", "language model"),
        ("case", "is not confirmed"),
    ],
)
def test_each_step_says_what_it_rests_on(basis, said):
    assert said in words(outline(answer(steps=[step("a", basis=basis)])).about("step"))


def test_the_lead_says_a_cause_once_and_promises_no_steps_that_it_lacks():
    case = Match(id="a", title="A", cause="It is too old.")
    suspect = Suspect(kind="package", name="torch", why=f"This may be the cause: {case.cause}")
    unsure = outline(answer(verdict="possible", matches=[case], suspects=[suspect]))
    assert words(unsure.about("lead")).count(case.cause) == 1
    assert not words(outline(answer(error=ERROR, steps=[step("a", kind="report-upstream")])).about("lead"))


def test_where_commands_go_is_said_once_and_for_their_system():
    steps = [step("a", commands=["set A=1"]), step("b", commands=["python -m pip check"])]
    (where,) = outline(answer(steps=steps, environment=Environment(os="windows"))).about("where")
    assert all(part in words([where]) for part in ("address bar", "not PowerShell", "python_embeded"))
    assert "venv/bin" not in words([where])


def test_a_machines_report_alone_is_about_the_machine():
    alone = {"environment": MEASURED, "log_request": "Drop it on the .bat file."}
    well = outline(answer(**alone))
    assert well.sections[0].title == "Nothing wrong was found on this machine."
    assert ".bat" not in words(well.sections)
    ill = outline(answer(**alone, findings=[Finding(case=None, text="The disk is full.")]))
    assert [each.title for each in ill.sections[:2]] == [
        "Something is wrong on this machine.",
        "Found on this machine",
    ]


def test_an_unknown_error_is_taken_to_the_apps_tracker_or_to_the_addons_author():
    unknown = {"error": ERROR, "environment": Environment(app="comfyui"), "help_request": "A post"}
    assert "/ComfyUI/issues" in words(outline(answer(**unknown)).about("hand-over"))
    suspects = [Suspect(kind="addon", name="ComfyUI-Tea", why="It raised the error.")]
    said = words(outline(answer(**unknown, suspects=suspects)).about("hand-over"))
    assert "author of ComfyUI-Tea" in said
    assert "/ComfyUI/issues" not in said


def test_only_a_web_address_becomes_a_link():
    thread = SimilarThread(repo="a/b", number=1, url="javascript:alert(1)", title="Tea")
    (threads,) = outline(answer(threads=[thread])).about("threads")
    assert [(each.kind, each.target) for each in threads.passages] == [("theirs", None)]


def test_a_healthy_log_and_a_greeting_get_no_advice():
    healthy, greeting = outline(answer(healthy=True)), outline(answer())
    assert [each.title for each in healthy.sections] == ["Nothing is wrong in this log."]
    assert (greeting.state, len(greeting.sections), list(greeting.buttons)) == ("no-fault", 1, ["report"])


def test_a_suspected_package_still_goes_to_the_tracker_of_the_addon_that_needs_it():
    suspects = [
        Suspect(kind="package", name="opencv-python", why="It is missing."),
        Suspect(kind="addon", name="comfyui-kjnodes", why="It failed to load."),
    ]
    machine = Machine(Environment(app="comfyui"), bundled_apps())
    whom, tracker, *_ = hand_over(answer(error=ERROR, suspects=suspects), machine, tried=[])
    assert "author of comfyui-kjnodes" in whom.text
    assert "kijai/ComfyUI-KJNodes/issues" in str(tracker)
