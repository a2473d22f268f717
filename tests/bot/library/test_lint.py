import pytest

from fixbook import BrokenCase, Fixbook, Settings
from tests.library import SOURCE, ids, own_book, write_case


def fix(**fields):
    return {"fixes": [{"text": "Fill it.", "outcome": "suggested", **fields}]}


def test_a_good_case_has_no_problems(tmp_path):
    write_case(tmp_path)
    assert own_book(tmp_path).lint() == []


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        (fix(outcome="maybe"), "fixes[0].outcome"),
        ({"colour": "red"}, "colour: unknown key"),
        ({"format": 3}, "format: version 3 needs a newer fixbook"),
        ({"conditions": ["os == beos"]}, "conditions[0]"),
        ({"signatures": [{"pattern": "(?<=no) water"}]}, "signatures[0].pattern: not an RE2 pattern"),
        (
            {"signatures": [{"pattern": "water", "unless": [".{1000}" * 9]}]},
            "signatures[0].unless: the pattern is past the limit",
        ),
        ({"signatures": [{"pattern": "water|"}]}, "signatures[0].pattern: it finds even an empty line"),
        ({"messages": ["Something else"]}, "messages[0]: no signature finds it"),
        ({"example": "Please add a dark theme"}, "example: it gets no case"),
        ({"near_miss": "OtherError: no water in the kettle"}, "near_miss: it gets a sure answer"),
        ({"beats": ["nobody"]}, "beats: there is no other case nobody"),
        ({"sources": ["https://github.com.evil.example/x"]}, "sources: the host"),
        (fix(commands=["curl https://github.com@files.example/fix.exe"]), "fixes[0].commands: the host"),
        (fix(outcome="confirmed"), "fixes[0].sources: a confirmed fix needs"),
        (
            fix(commands=["python -m pip install {anything}"]),
            "fixes[0].commands: nothing fills in {anything}",
        ),
        (fix(commands=["git config http.sslVerify false"], warning="Unsafe."), "fixes[0].warning"),
    ],
)
def test_a_problem_names_file_and_field(tmp_path, fields, problem):
    path = write_case(tmp_path, **fields)
    assert any(each.startswith(f"{path}: {problem}") for each in own_book(tmp_path).lint())


def test_a_project_may_allow_its_own_hosts(tmp_path):
    write_case(tmp_path, sources=["https://docs.kettle.example/faq"])
    assert own_book(tmp_path, link_hosts=["kettle.example"]).lint() == []


def test_an_id_is_used_once(tmp_path):
    path = write_case(tmp_path)
    path.with_name("copy.toml").write_bytes(path.read_bytes())
    assert "id: kettle-empty is also the id in" in own_book(tmp_path).lint()[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_case_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = write_case(tmp_path, title="The café's kettle is empty")
    path.write_bytes(path.read_text(encoding="utf-8").replace("\n", "\r\n").encode(encoding))
    assert own_book(tmp_path).case("kettle-empty").title == "The café's kettle is empty"


def test_a_windows_path_in_double_quotes_gets_a_hint(tmp_path):
    write_case(tmp_path).write_text('cause = "C:\\Users\\x"')
    with pytest.raises(BrokenCase, match="single quotes"):
        own_book(tmp_path).refresh()


def test_a_pathological_pattern_answers(tmp_path):
    write_case(tmp_path, signatures=[{"pattern": "(a+)+$"}, {"pattern": "(a|aa)*(.*a){20}b"}])
    assert own_book(tmp_path).ask(("a" * 1900 + "!\n") * 50).verdict == "none"


def test_a_users_files_replace_disable_and_rename_bundled_cases(home):
    write_case(home, "cuda-out-of-memory", sources=[SOURCE])
    write_case(home, "new-name", aliases=["disk-full"], signatures=[{"pattern": "crumbs"}])
    (home / "cases" / "off.toml").write_text('id = "tensorflow-startup-noise"\ndisabled = true\n')
    book = Fixbook(Settings(home=home))
    assert ids(book.ask("KettleError: no water in the kettle")) == ["cuda-out-of-memory"]
    assert book.case("tensorflow-startup-noise") is None
    assert book.case("disk-full").id == "new-name"
