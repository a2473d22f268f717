"""Many `/fix` requests at once: `python -m benchmarks.discord_burst`.

The bot runs in a process of its own, with the bundled cases, against the tests' Discord on loopback. Times
run from sending the gateway event to receiving the bot's request, so they leave out the real network.
"""

import argparse
import asyncio
import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from fixbook.discord import create_bot
from tests.bot.discord.loopback import GOOD_TOKEN, Exchange, fake_discord, point_at

DEADLINE_SECONDS = 3
_TICK = 0.01
_CASE = "cuda-out-of-memory"
_TRACEBACK = """Traceback (most recent call last):
  File "train.py", line 212, in step
    loss.backward()
torch.OutOfMemoryError: CUDA out of memory. Tried to allocate {} MiB. GPU 0 has a total capacity of 11.99 GiB
"""


def training_log(size: int) -> bytes:
    rows = (
        f"2026-01-05 10:{step // 60 % 60:02}:{step % 60:02} INFO step {step} "
        f"loss=0.{step * 7919 % 10**4:04}\n"
        f"steps: {step % 100}%|###   | {step}/900000 [01:02<03:04, 1.{step % 97}it/s]\r"
        for step in range(size // 80)
    )
    return "".join(rows).encode()[:size] + b"\n" + _TRACEBACK.format(20).encode()


async def burst(home: Path, *, requests: int, large: int) -> bool:
    log = training_log(10_000_000)
    async with fake_discord() as fake:
        bot = await fake.start(["benchmarks.discord_burst", "--bot"], home)
        try:
            await asyncio.wait_for(fake.ready.wait(), 600)
            # The large ones first, which is the worst order for the rest.
            heavy = [await fake.fix(user=100 + n, log=log) for n in range(large)]
            light = [await fake.fix(user=100 + n, error=_TRACEBACK.format(n)) for n in range(large, requests)]
            await asyncio.wait([each.answered for each in heavy + light], timeout=600)
            # Once more, while the bot is at its busiest, as the first were all acknowledged before it began.
            heavy += [await fake.fix(user=100 + n, log=log) for n in range(large)]
            await asyncio.sleep(0.5)
            light += [
                await fake.fix(user=100 + n, error=_TRACEBACK.format(n)) for n in range(large, requests)
            ]
            await asyncio.wait([each.answered for each in heavy + light], timeout=600)
        finally:
            output, errors = await bot.communicate(b"\n")
            sys.stderr.write(errors.decode())
    return report(light, heavy, stalls=json.loads(output))


def report(light: list[Exchange], heavy: list[Exchange], *, stalls: list[float]) -> bool:
    everyone = light + heavy
    acknowledged = [
        each.acknowledged.result()[0] - each.sent for each in everyone if each.acknowledged.done()
    ]
    in_time = sum(seconds < DEADLINE_SECONDS for seconds in acknowledged)
    right = sum(each.answered.done() and _CASE in str(each.answered.result()) for each in everyone)
    print(f"acknowledged within {DEADLINE_SECONDS} s: {in_time} of {len(everyone)}")
    print(f"answered with the right case: {right} of {len(everyone)}")
    for name, seconds in (
        ("time to acknowledge", acknowledged),
        ("time to answer a paste", _answer_times(light)),
        ("time to answer a 10 MB log", _answer_times(heavy)),
        ("event-loop stall", stalls),
    ):
        if seconds:
            print(f"{name}: median {median(seconds):.3f} s, longest {max(seconds):.3f} s")
    return in_time == right == len(everyone)


def _answer_times(exchanges: list[Exchange]) -> list[float]:
    return [each.answered.result()[0] - each.sent for each in exchanges if each.answered.done()]


async def watched_bot(url: str) -> None:
    """Run until a line comes in, then print how late each tick of the event loop was."""
    point_at(url)
    async with create_bot() as bot:
        await bot.login(GOOD_TOKEN)
        running = asyncio.create_task(bot.connect())
        done = asyncio.create_task(asyncio.to_thread(sys.stdin.readline))
        stalls = []
        while not done.done():
            before = time.perf_counter()
            await asyncio.sleep(_TICK)
            stalls.append(max(0, time.perf_counter() - before - _TICK))
    await running
    print(json.dumps(stalls))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=50, help="in each of two bursts")
    parser.add_argument("--large", type=int, default=5, help="how many of them carry a 10 MB log")
    parser.add_argument("--home", type=Path, help="by default, an empty one")
    parser.add_argument("--bot", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.bot:
        asyncio.run(watched_bot(arguments.bot))
        return 0
    with tempfile.TemporaryDirectory() as empty:
        home = arguments.home or Path(empty)
        return 0 if asyncio.run(burst(home, requests=arguments.requests, large=arguments.large)) else 1


if __name__ == "__main__":
    sys.exit(main())
