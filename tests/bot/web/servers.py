"""The real app on loopback, over a small library of cases."""

import re
from contextlib import asynccontextmanager

from aiohttp import FormData
from aiohttp.test_utils import TestClient, TestServer

from fixbook import Settings
from fixbook.service import Service
from fixbook.web.app import create_app
from fixbook.web.site import SITE
from tests.library import SOURCE, write_case, write_toaster

TOKEN = "a-token-for-the-tests"
KNOWN = "KettleError: no water in the kettle"
UNKNOWN = "ZeppelinError: the rudder cable snapped at frame 12"
LOG = f"""Starting the kitchen
Traceback (most recent call last):
  File "C:\\Users\\margaret\\kitchen\\tea.py", line 3, in boil
    kettle.start()
{KNOWN}
Goodbye
"""
COMMAND = 'echo "<water> & more" > kettle'
HTML = '<img src=x onerror="window.hacked=1"><script>window.hacked=1</script>'


def write_library(home):
    write_case(
        home,
        aliases=["kettle-dry"],
        fixes=[
            {"text": "Fill it.", "outcome": "confirmed", "commands": [COMMAND], "sources": [SOURCE]},
            {"text": "Use a pan.", "outcome": "suggested", "sources": ["The kitchen's manual"]},
            {"text": "Start it with --force.", "outcome": "suggested", "warning": "It may melt."},
            {"text": "Shaking it.", "outcome": "failed", "sources": [SOURCE]},
        ],
    )
    for system in ("windows", "linux"):
        write_toaster(
            home, system, fixes=[{"text": f"Plug it in, the {system} way.", "outcome": "suggested"}]
        )


@asynccontextmanager
async def serving(home, *, server=None, library=write_library, **settings):
    library(home)
    service = await Service.open(Settings(home=home, bundled_cases=False, server=server or {}, **settings))
    try:
        async with TestClient(TestServer(create_app(service), host="127.0.0.1")) as client:
            yield client
    finally:
        service.close()


def site_of(client):
    return client.app[SITE]


def multipart(*files, **fields):
    form = FormData(default_to_multipart=True)
    for name, value in fields.items():
        form.add_field(name, value)
    for name, data in files:
        form.add_field("files", data, filename=name)
    return form


def hidden(page, name):
    return re.search(rf'name="{name}" value="([^"]+)"', page)[1]


async def sign_in(client):
    """Gives the key that the session's forms carry."""
    return hidden(await (await client.post("/desk/sign-in", data={"token": TOKEN})).text(), "form_key")
