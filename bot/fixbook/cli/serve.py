"""`fixbook serve`: the web app and GitHub's webhook, on one port."""

import argparse
import asyncio
import logging
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress

from aiohttp import web

from fixbook.github.queue import queue_depth
from fixbook.github.webhook import install_webhook
from fixbook.service import Service
from fixbook.settings import Settings
from fixbook.web.app import create_app
from fixbook.web.logs import log_as_json
from fixbook_kb.problems import BadInput, FixbookError

_log = logging.getLogger(__name__)
_GRACE_SECONDS = 8  # Docker kills after 10.
_THREADS = 32  # Most of them only wait for the database.


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help="the port; by default 8080")
    parser.add_argument("--host", metavar="H", help="the address to listen on; by default 127.0.0.1")


def run(arguments: argparse.Namespace) -> int:
    settings: Settings = arguments.settings
    port = settings.server.port if arguments.port is None else arguments.port
    if not 0 <= port <= 65535:
        raise BadInput("--port takes a number from 0 to 65535")
    log_as_json()
    asyncio.run(_serve(settings, host=arguments.host or settings.server.host, port=port))
    return 0


async def _serve(settings: Settings, *, host: str, port: int) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
    stopping = _stop_signal()
    async with AsyncExitStack() as stack:
        service = await Service.open(settings)
        stack.callback(service.close)
        app = create_app(service, queue_depth=lambda: queue_depth(service.database))
        install_webhook(app, service)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=_GRACE_SECONDS)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await _listen(runner, host, port)
        for notice in service.book.notices:
            _log.warning(notice)
        await stopping.wait()
    _log.info("stopped")


def _stop_signal() -> asyncio.Event:
    stopping = asyncio.Event()
    # Windows has no such handlers. There, Ctrl+C cancels the main task, which cleans up as well.
    with suppress(NotImplementedError):
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    return stopping


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port, backlog=1024).start()
    except (OSError, UnicodeError) as failure:
        raise FixbookError(f"cannot listen on {host}, port {port}: {failure}") from None
    url = f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}"
    _log.info("listening", extra={"fields": {"url": url}})
