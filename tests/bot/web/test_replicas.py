"""How cases and imported threads reach a server that is already running."""

import asyncio
import json
import shutil

from tests.bot.web.servers import UNKNOWN, serving
from tests.library import write_case
from tests.support import run_fixbook


async def eventually(client, key):
    """That list of the answer, once the server has noticed the change."""
    async with asyncio.timeout(60):
        while not (found := (await (await client.post("/v1/ask", json={"text": UNKNOWN})).json())[key]):
            await asyncio.sleep(0.2)
    return found


def write_zeppelin(home):
    write_case(
        home, "zeppelin", messages=[UNKNOWN], example=UNKNOWN, signatures=[{"pattern": "rudder cable"}]
    )


async def import_thread(home):
    file = home / "export.jsonl"
    file.write_text(json.dumps({"repo": "air/ship", "number": 7, "title": UNKNOWN, "body": UNKNOWN}))
    imported = await asyncio.to_thread(run_fixbook, "import", str(file), home=home)
    assert imported.returncode == 0, imported.stderr


async def test_cases_and_threads_in_a_shared_home_reach_both(tmp_path):
    async with serving(tmp_path) as one, serving(tmp_path) as other:
        await import_thread(tmp_path)
        for replica in (one, other):
            assert (await eventually(replica, "threads"))[0]["number"] == 7
        write_zeppelin(tmp_path)
        for replica in (one, other):
            assert (await eventually(replica, "matches"))[0]["id"] == "zeppelin"


async def test_a_replica_with_its_own_home_takes_a_copied_index_and_a_folder_of_cases(tmp_path):
    source, home = tmp_path / "source", tmp_path / "replica"
    (source / "cases").mkdir(parents=True)
    async with serving(home, case_folders=[source / "cases"]) as replica:
        await import_thread(source)
        built, copy = source / "index/threads", home / "index/threads"
        shutil.copytree(built, copy, ignore=shutil.ignore_patterns("CURRENT"), dirs_exist_ok=True)
        shutil.copy(built / "CURRENT", copy)
        assert (await eventually(replica, "threads"))[0]["number"] == 7
        write_zeppelin(source)
        assert (await eventually(replica, "matches"))[0]["id"] == "zeppelin"
