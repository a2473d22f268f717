import pytest

from fixbook import BadInput, load_settings
from fixbook.__main__ import main


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FIXBOOK_HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    return tmp_path / "home" / "fixbook.toml"


def test_flags_beat_variables_which_beat_the_file(config, monkeypatch):
    config.write_text('model = "file"\nlink_hosts = ["file"]\n[server]\nport = 1\nhost = "file"\n')
    monkeypatch.setenv("FIXBOOK_MODEL", "variable")
    monkeypatch.setenv("FIXBOOK_LINK_HOSTS", "a, b")
    monkeypatch.setenv("FIXBOOK_SERVER_PORT", "2")
    settings = load_settings(model="flag")
    assert (settings.model, settings.link_hosts) == ("flag", ["a", "b"])
    assert (settings.server.port, settings.server.host) == (2, "file")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_folders_are_relative_to_the_file_however_it_is_saved(config, encoding):
    config.write_bytes('case_folders = ["fälle"]\r\n'.encode(encoding))
    assert load_settings().case_folders == [config.parent / "fälle"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("modle = 1", "modle: unknown key"),
        ("[server]\nport = 'x'", "server.port"),
        ("model =", "not valid TOML"),
    ],
)
def test_a_bad_file_is_named_with_its_key(config, text, problem):
    config.write_text(text)
    with pytest.raises(BadInput, match=f"fixbook.toml: {problem}"):
        load_settings()


def test_a_misspelt_variable_is_an_error(config, monkeypatch):
    monkeypatch.setenv("FIXBOOK_GITHUB_TOKN", "x")
    with pytest.raises(BadInput, match="did you mean FIXBOOK_GITHUB_TOKEN"):
        load_settings()


def test_somebody_elses_variable_is_only_mentioned(config, monkeypatch, capsys):
    monkeypatch.setenv("FIXBOOK_BUILD_NUMBER", "tcp://service:80")
    load_settings()
    assert "ignoring FIXBOOK_BUILD_NUMBER" in capsys.readouterr().err


def test_the_variables_of_a_kubernetes_service_are_passed_over(monkeypatch, capsys):
    for service in ("FIXBOOK", "FIXBOOK_SERVER"):
        monkeypatch.setenv(f"{service}_SERVICE_HOST", "192.0.2.1")
        monkeypatch.setenv(f"{service}_SERVICE_PORT", "80")
        monkeypatch.setenv(f"{service}_PORT", "tcp://192.0.2.1:80")
        monkeypatch.setenv(f"{service}_PORT_80_TCP_ADDR", "192.0.2.1")
    assert load_settings().server.port == 8080
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    "text",
    ['llm.url = "http://127.0.0.1:9/v1"', 'pack_url = "http://127.0.0.1:9/a.zip"', "search_trackers = true"],
)
def test_only_a_file_that_is_the_users_own_turns_sending_on(config, tmp_path, monkeypatch, text):
    (here := tmp_path / "fixbook.toml").write_text(f'home = "."\n{text}')
    with pytest.raises(BadInput, match=f"may not set {text[:3]}"):
        load_settings()
    named = load_settings(config=here)
    assert named.llm.url or named.pack_url or named.search_trackers
    assert load_settings(home=tmp_path) == named.model_copy(update={"home": tmp_path})
    monkeypatch.setenv("FIXBOOK_CONFIG", str(here))
    assert load_settings() == named


def test_a_file_in_the_current_folder_names_the_github_of_an_import_and_not_of_a_search(
    config, tmp_path, capsys
):
    (tmp_path / "fixbook.toml").write_text('github.api_url = "http://127.0.0.1:9"')
    assert load_settings().github.api_url == "http://127.0.0.1:9"
    assert main(["ask", "--search", "RuntimeError: the shuttle left the warp"]) == 2
    assert "may not set github.api_url" in capsys.readouterr().err
