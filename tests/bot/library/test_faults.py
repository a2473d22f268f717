"""A library that is out of order costs a notice, and no time."""

import pytest

from fixbook.library import shelf
from fixbook_kb.cases import library
from tests.bot.web.servers import KNOWN, serving
from tests.library import ids, own_book, write_case


@pytest.fixture(autouse=True)
def recheck_always(monkeypatch):
    monkeypatch.setattr(shelf, "_RECHECK_SECONDS", -1)


async def test_a_case_folder_that_goes_missing_leaves_its_cases_in_use(tmp_path):
    folder = write_case(tmp_path / "more", "pan", signatures=[{"pattern": "no pan"}]).parent
    async with serving(tmp_path / "home", case_folders=[folder]) as client:
        folder.rename(away := tmp_path / "away")
        answer = await client.post("/v1/ask", json={"text": KNOWN})
        assert answer.status == 200 and str(folder) not in await answer.text()
        assert (await client.get("/cases/pan")).status == 200
        assert (await (await client.get("/healthz")).json())["status"] == "degraded"
        away.rename(folder)
        await client.get("/cases/pan")
        assert (await (await client.get("/healthz")).json())["status"] == "ok"


def test_a_broken_library_is_not_parsed_again_until_a_file_changes(tmp_path, monkeypatch):
    write_case(tmp_path)
    (book := own_book(tmp_path)).refresh()
    (broken := tmp_path / "cases" / "broken.toml").write_text("id = ")
    parsed, read_case = [], library.read_case
    monkeypatch.setattr(library, "read_case", lambda *given: parsed.append(given) or read_case(*given))
    for _ in range(3):
        assert ids(book.ask(KNOWN)) == ["kettle-empty"] and book.notices
    assert len(parsed) == 1
    broken.unlink()
    write_case(tmp_path, title="The kettle is dry")
    assert book.ask(KNOWN).matches[0].title == "The kettle is dry" and not book.notices
