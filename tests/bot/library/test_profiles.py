"""An operator's own profile, from the file to the answer."""

import re
from pathlib import Path

import pytest

from fixbook import BadInput, BrokenCase
from tests.library import own_book, write_case

MANUAL = (Path(__file__).parents[3] / "docs" / "apps.md").read_text(encoding="utf-8")
TEAPOT = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]
LOG = "Teapot 2.1.0 is starting\nKettleError: no water in the kettle"
UPDATE = {"id": "update", "do": "update-app", "outcome": "suggested"}


def write_profile(home, text=TEAPOT, *, name="teapot", encoding="utf-8"):
    path = home / "apps" / f"{name}.toml"
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding=encoding)
    return path


@pytest.fixture
def teapot(tmp_path):
    write_profile(tmp_path)
    write_case(tmp_path, format=2, conditions=["app == teapot"], fixes=[UPDATE])
    return own_book(tmp_path)


def test_the_manuals_profile_is_recognised_and_words_a_cases_step(teapot):
    answer = teapot.ask(LOG, facts={"os": "windows"})
    assert (answer.environment.app, answer.environment.app_version) == ("teapot", "2.1.0")
    assert "double-click update.bat" in answer.steps[0].text
    assert teapot.lint() == []


def test_the_new_app_can_be_given_as_a_reply(teapot):
    answer = teapot.ask("KettleError: no water in the kettle", facts={"app": "teapot", "os": "linux"})
    assert answer.steps[0].commands == ["git pull"]


def test_a_case_that_names_an_app_without_a_profile_is_refused(tmp_path):
    write_case(tmp_path, conditions=["app == teapot"])
    with pytest.raises(BrokenCase, match=r"kettle-empty.toml: conditions: app is one of .* not 'teapot'"):
        own_book(tmp_path).ask(LOG)


def test_a_profile_as_notepad_saves_it_replaces_the_bundled_one(tmp_path):
    write_profile(tmp_path, TEAPOT.replace("'teapot'", "'forge'", 1).replace("\n", "\r\n"), encoding="utf-16")
    assert own_book(tmp_path).ask(LOG).environment.app == "forge"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("role = 'generator'", "role = 'kettle'", "role: "),
        ("format = 1", "format = 2", "format: version 2 needs a newer fixbook"),
        ("os == windows", "os == amiga", r"ways\[0\].conditions: os is one of"),
        (">=1.26,<2", "1.26", "pins.numpy: write versions like"),
        ("hosts = 'docker'", "base = 'kettle'", "base: there is no profile kettle"),
        ("Teapot {version}", "* {version}", "banners: .* must start with plain text"),
        ("name = 'Teapot'", "name = Teapot", "not valid TOML"),
    ],
)
def test_a_broken_profile_is_refused_by_file_and_field(tmp_path, old, new, message):
    write_profile(tmp_path, TEAPOT.replace(old, new))
    with pytest.raises(BadInput, match=f"teapot.toml: {message}"):
        own_book(tmp_path).ask(LOG)
    assert re.search(message, own_book(tmp_path).lint()[0])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("conditions = ['os == windows']", "", "ways[0].conditions: the way names what linux lacks"),
        ("double-click update.bat", "add --upgrade", "ways[0].text: --upgrade is not among the flags"),
        ("run this", "add {flag}", "ways[1].text: update-app has no {flag}"),
        ("os == windows']", "os == windows', 'edition == desktop']", "has no edition desktop"),
        ("cpu = '--cpu'", "cpu = '--slow'", "flag_for.cpu: --slow is not among the flags"),
    ],
)
def test_lint_names_a_way_that_would_mislead(tmp_path, old, new, message):
    write_profile(tmp_path, TEAPOT.replace(old, new))
    [problem] = own_book(tmp_path).lint()
    assert "teapot.toml: " in problem and message in problem


def test_a_running_book_follows_changes_and_outlives_a_broken_one(teapot, tmp_path):
    teapot.refresh()
    write_profile(tmp_path, "id = ")
    teapot.refresh()
    assert teapot.ask(LOG).environment.app == "teapot"
    assert "profile is broken" in teapot.notices[0]
    write_profile(tmp_path, TEAPOT.replace("Update Teapot", "Descale Teapot"))
    teapot.refresh()
    assert teapot.ask(LOG).steps[0].text.startswith("Descale Teapot")
    assert teapot.notices == []
