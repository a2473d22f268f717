import pytest

from fixbook import BadInput, Conversation, Evidence, LimitExceeded, Turn
from fixbook.conversation.taking import MAX_TURNS
from fixbook.conversation.turn import step_key
from tests.bot.conversation.suite import KETTLE, SCRIPTS, STEPS, Seen, play, write_library
from tests.library import AMBIGUOUS, own_book, write_toaster
from tests.support import ROOT


def text_of(outline):
    return "\n".join(
        text
        for section in outline.sections
        for text in (section.title, *(each.text for each in section.passages))
    )


class Core:
    """Between turns, the conversation is only JSON."""

    def __init__(self, book):
        self.book, self.stored = book, None

    def say(self, text):
        return self._take(text) if self.stored else self._seen(Conversation.begin(self.book, text))

    def press(self, button):
        return self._take(Turn(button=button))

    def attach(self, name, data):
        return self._take(Turn(files=[(name, data)]))

    def _take(self, turn):
        return self._seen(Conversation.model_validate_json(self.stored).take(self.book, turn))

    def _seen(self, conversation):
        self.stored = conversation.model_dump_json()
        outline = conversation.outline(self.book)
        return Seen(text_of(outline), outline.step and outline.step.text)


@pytest.mark.parametrize("script", SCRIPTS)
def test_the_suite(kitchen, script):
    play(script, Core(kitchen))


def test_votes_that_reorder_the_steps_meanwhile_skip_none(kitchen, monkeypatch):
    conversation = Conversation.begin(kitchen, KETTLE).take(kitchen, "no")
    fixes = {fix.text: fix.id for fix in conversation.answer(kitchen).matches[0].fixes}
    monkeypatch.setattr(kitchen, "votes", {fixes[STEPS["B"]]: -5, fixes[STEPS["C"]]: 5})
    assert Conversation.begin(kitchen, KETTLE).step.text == STEPS["C"]
    conversation = conversation.take(kitchen, "I have an RTX 3060")
    assert conversation.step.text == STEPS["B"]
    assert conversation.take(kitchen, "no").step.text == STEPS["C"]


def test_a_second_press_on_one_step_skips_nothing(kitchen):
    conversation = Conversation.begin(kitchen, KETTLE)
    press = Turn(button="failed", step=step_key(conversation.step.id))
    assert conversation.take(kitchen, press).take(kitchen, press).step.text == STEPS["B"]


def test_a_press_on_a_step_of_an_earlier_error_changes_nothing(kitchen):
    first = Conversation.begin(kitchen, KETTLE)
    later = first.take(kitchen, "TeapotError: the lid rattles")
    for button in ("failed", "worked"):
        assert later.take(kitchen, Turn(button=button, step=first.step.id)).step.text == STEPS["T"]


def test_steps_are_named_by_number_where_all_are_shown(kitchen):
    conversation = Conversation.begin(kitchen, KETTLE, all_steps=True)
    cured = conversation.take(kitchen, "Step 1 did nothing, but step 3 fixed it")
    assert [(each.step.text, each.result) for each in cured.tried] == [
        (STEPS["A"], "failed"),
        (STEPS["C"], "worked"),
    ]
    titles = conversation.take(kitchen, "step 2 didn't help").outline(kitchen).about("step")
    assert [section.title for section in titles][:2] == ["Step 1", "Step 3"]
    assert conversation.take(kitchen, "none of them worked").ending == "handed-over"


def test_steps_that_were_not_shown_are_not_ruled_out(kitchen):
    assert Conversation.begin(kitchen, KETTLE).take(kitchen, "nothing works").step.text == STEPS["B"]


def test_good_news_beside_an_error_is_no_cure(kitchen):
    begun = Conversation.begin(kitchen, KETTLE)
    assert begun.take(kitchen, "That worked! Now:\nTeapotError: the lid rattles").step.text == STEPS["T"]
    assert begun.take(kitchen, f"the install worked\n{KETTLE}").step.text == STEPS["B"]


def test_an_error_at_start_after_a_step_is_called_a_setback(kitchen):
    conversation = Conversation.begin(kitchen, KETTLE).take(kitchen, "ImportError: DLL load failed")
    assert "step back" in text_of(conversation.outline(kitchen))
    assert STEPS["A"] in text_of(conversation.take(kitchen, "undo").outline(kitchen, brief=True))


def test_a_second_missing_package_gets_its_own_install(book):
    conversation = Conversation.begin(book, "ModuleNotFoundError: No module named 'cv2'")
    conversation = conversation.take(book, "ModuleNotFoundError: No module named 'yaml'")
    assert "pyyaml" in " ".join(command for step in conversation.steps for command in step.commands).lower()


def test_a_reply_is_shown_changed_and_taken_back(tmp_path):
    for system in ("windows", "linux"):
        write_toaster(tmp_path, system)
    book = own_book(tmp_path)
    conversation = Conversation.begin(book, AMBIGUOUS).take(book, "1")
    assert "You answered: Which system does the app run on? Windows" in text_of(conversation.outline(book))
    changed = conversation.take(book, "no wait, I'm on linux")
    assert changed.answer(book).matches[0].id == "toaster-on-linux"
    assert conversation.take(book, Turn(facts={"os": ""})).outline(book).question.fact == "os"
    with pytest.raises(BadInput, match="os is one of"):
        conversation.take(book, Turn(facts={"os": "amiga"}))


def test_what_is_stored_is_small_and_holds_no_secret_and_no_talk(kitchen):
    token = "hf_" + "aB3" * 12
    log = "loading\n" * 5000 + f"TeapotError: the lid rattles in C:\\Users\\mallory\\pot with {token}"
    conversation = Conversation.begin(kitchen, KETTLE).take(kitchen, "my aunt says hello")
    stored = conversation.take(kitchen, Turn(files=[("a.log", log.encode())])).model_dump_json()
    assert len(stored) < 10_000
    assert "Hugging Face token" in stored
    assert not any(private in stored for private in (token, "mallory", "aunt"))


def test_the_hosts_notices_are_not_the_users(tmp_path):
    write_library(tmp_path)
    book = own_book(tmp_path)
    book.refresh()
    (tmp_path / "cases" / "broken.toml").write_text("id = ")
    while not book.notices:
        evidence = book.examine(KETTLE)
    evidence = book.examine(KETTLE)
    assert evidence.notices
    turn = Turn(text="no", files=[("empty.log", b"")])
    for begun in (Conversation.begin(book, KETTLE), Conversation.begin(book, evidence)):
        assert begun.outline(book).about("notes") == []
        assert begun.take(book, turn).answer(book).notices == [
            "empty.log: The file is empty. It was left out."
        ]


def test_stored_evidence_begins_a_conversation_without_the_hosts_notices(kitchen):
    notices = ["The index could not be saved in /srv/fixbook.", "a.png was not read."]
    stored = kitchen.examine(KETTLE).model_copy(update={"notices": notices}).model_dump_json()
    conversation = Conversation.begin(kitchen, Evidence.model_validate_json(stored))
    assert (conversation.step.text, conversation.evidence.notices) == (STEPS["A"], notices[1:])


def test_a_conversation_has_an_end(kitchen):
    conversation = Conversation.begin(kitchen, KETTLE)
    for _ in range(MAX_TURNS):
        conversation = conversation.take(kitchen, Turn(button="why"))
    with pytest.raises(LimitExceeded, match="100 turns"):
        conversation.take(kitchen, "no")


def test_a_command_that_fails_is_no_progress_and_its_step_comes_again(kitchen):
    conversation = Conversation.begin(kitchen, KETTLE).take(kitchen, "fatal: not a git repository")
    assert "not done yet" in text_of(conversation.outline(kitchen))
    conversation = conversation.take(kitchen, "that worked")
    assert (conversation.ending, conversation.step.text) == (None, STEPS["A"])


def test_an_edition_alone_is_a_fact(kitchen):
    conversation = Conversation.begin(kitchen, KETTLE).take(kitchen, "I use ComfyUI")
    assert "Now known: Edition: portable" in text_of(conversation.take(kitchen, "portable").outline(kitchen))


def test_having_tried_another_step_already_does_not_skip_this_one(book):
    report = (
        'Traceback (most recent call last):\n  File "D:\\ComfyUI\\custom_nodes\\ComfyUI-Tea\\nodes.py", '
        "line 3, in brew\nNameError: name 'pot' is not defined"
    )
    conversation = Conversation.begin(book, report)
    assert conversation.step.kind == "update-addon"
    told = conversation.take(book, "I already updated ComfyUI")
    assert told.step.id == conversation.step.id
    assert "update-app" not in [step.kind for step in told.steps]
    assert conversation.take(book, "I already did that").step.id != conversation.step.id


def test_where_names_the_folder_of_an_addon(book):
    conversation = Conversation.begin(book, (ROOT / "examples" / "addon.log").read_text())
    conversation = conversation.take(book, "same error").take(book, "where is that?")
    assert conversation.step.kind == "disable-addon"
    assert r"`ComfyUI\custom_nodes`" in text_of(conversation.outline(book))


@pytest.mark.parametrize(
    ("first", "second", "remark"),
    [
        ("No module named 'onnx'", "No module named 'onnxruntime'", "progress"),
        ("No module named 'onnxruntime'", "No module named 'onnx'", "progress"),
        ("No module named 'onnx'", "No module named onnx", "same-error"),
        ("No module named 'onnxruntime'", "No module named 'onnxrun", "same-error"),
    ],
)
def test_a_name_that_only_begins_like_the_last_is_another_error(book, first, second, remark):
    conversation = Conversation.begin(book, f"ModuleNotFoundError: {first}")
    assert conversation.take(book, f"ModuleNotFoundError: {second}").remarks[-1].kind == remark


def test_an_error_with_a_message_is_answered_after_a_bare_one_of_its_type(book):
    error = "AssertionError: Torch not compiled with CUDA enabled"
    assert Conversation.begin(book, "AssertionError").take(book, error).evidence.error.text == error


@pytest.mark.parametrize(
    ("reply", "remark"),
    [
        ("it says permission denied", "command-failed"),
        ("Access is denied.", "command-failed"),
        ("PermissionError: [Errno 13] Permission denied: 'output/a.png'", "progress"),
    ],
)
def test_a_command_that_is_denied_has_not_been_tried(book, reply, remark):
    conversation = Conversation.begin(book, "ModuleNotFoundError: No module named 'cv2'").take(book, reply)
    assert conversation.remarks[-1].kind == remark
    assert bool(conversation.tried) == (remark == "progress")
