"""Answers a second from `fixbook serve`, on loopback: `python -m benchmarks.server_load`.

Each client sends its next report as soon as it has an answer. The reports are the bundled cases' examples,
after 60 lines of ordinary log. The clients run on the same machine, and take a little of its processor.
"""

import argparse
import asyncio
import json
import math
import os
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from itertools import cycle
from pathlib import Path

import aiohttp

from fixbook_kb.cases.library import BUNDLED, case_files, load_library

_START_SECONDS = 600
_WARM_UP = 20


def bodies() -> list[bytes]:
    before = "".join(f"2026-01-05 10:00:{step:02} INFO step {step} loss=0.{step:04}\n" for step in range(60))
    texts = [before + case.example for case in load_library([case_files(BUNDLED)])]
    random.Random(0).shuffle(texts)
    return [json.dumps({"text": text}).encode() for text in texts]


@asynccontextmanager
async def server(home: Path) -> AsyncIterator[str]:
    """Yields its address. All clients share one address here, so the rate limit is off."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "fixbook", "--home", home, "serve", "--host", "127.0.0.1", "--port", "0"),
        env=os.environ | {"FIXBOOK_SERVER_REQUESTS_PER_MINUTE": "0"},
        stderr=asyncio.subprocess.PIPE,
    )
    assert process.stderr
    while b'"listening"' not in (line := await asyncio.wait_for(process.stderr.readline(), _START_SECONDS)):
        sys.stderr.write(line.decode())
        if not line:
            sys.exit("the server did not start")
    log = asyncio.create_task(process.stderr.read())  # A full pipe would stop the server.
    try:
        yield json.loads(line)["url"]
    finally:
        process.terminate()
        await asyncio.gather(log, process.wait())


async def ask(session: aiohttp.ClientSession, body: bytes) -> tuple[int, float]:
    started = time.perf_counter()
    async with session.post("/v1/ask", data=body) as response:
        await response.read()
    return response.status, time.perf_counter() - started


async def measure(
    session: aiohttp.ClientSession, reports: Iterator[bytes], *, clients: int, seconds: float
) -> bool:
    """Prints a row, and says whether every request got an answer."""
    results: list[tuple[int, float]] = []
    started = time.perf_counter()

    async def client() -> None:
        while time.perf_counter() - started < seconds:
            results.append(await ask(session, next(reports)))

    await asyncio.gather(*(client() for _ in range(clients)))
    elapsed = time.perf_counter() - started
    times = sorted(taken for status, taken in results if status == 200)
    failed = Counter(status for status, _ in results if status != 200)
    median, slow = (1000 * percentile(times, share) for share in (0.5, 0.99))
    cells = f"{clients} | {len(times)} | {len(times) / elapsed:.1f} | {median:.0f} | {slow:.0f}"
    print(f"| {cells} | {dict(failed) or 0} |", flush=True)
    return not failed


def percentile(ordered: list[float], share: float) -> float:
    return ordered[math.ceil(share * len(ordered)) - 1] if ordered else math.nan


async def load(home: Path, *, clients: list[int], seconds: float) -> bool:
    reports = cycle(bodies())
    async with (
        server(home) as url,
        aiohttp.ClientSession(url, connector=aiohttp.TCPConnector(limit=0)) as session,
    ):
        async with session.get("/healthz") as health:
            if notices := (await health.json())["notices"]:
                sys.exit(f"the server is degraded, so its times would mislead: {notices[0]}")
        for _ in range(_WARM_UP):
            await ask(session, next(reports))
        print("| Clients | Answers | A second | Median, ms | 99th percentile, ms | Failed |")
        print("|---|---|---|---|---|---|")
        passed = [await measure(session, reports, clients=count, seconds=seconds) for count in clients]
    return all(passed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, nargs="+", default=[1, 8, 100], help="a run for each number")
    parser.add_argument("--seconds", type=float, default=20, help="of each run")
    parser.add_argument("--home", type=Path, help="by default, an empty one; the requests are counted in it")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as empty:
        home = arguments.home or Path(empty)
        return 0 if asyncio.run(load(home, clients=arguments.clients, seconds=arguments.seconds)) else 1


if __name__ == "__main__":
    sys.exit(main())
