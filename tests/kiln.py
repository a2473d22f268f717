"""The tracker of a made-up project in another field: a controller for pottery kilns."""

import json
import re

from fixbook_kb.threads.readers import thread_from_github

PROBE_ERROR = "SensorError: thermocouple on channel 2 reads open circuit"
PORT_ERROR = "PermissionError: cannot open serial port for writing"


def issue(number, title, body, *comments, day=None, **more):
    url = f"https://github.com/acme/kiln/issues/{number}"
    return {
        "number": number,
        "title": title,
        "body": body,
        "user": {"login": "ann"},
        "state": "closed",
        "html_url": url,
        "created_at": f"2025-01-{day or number:02}T00:00:00Z",
        "comments": [
            {"user": {"login": who}, "body": text, "html_url": f"{url}#issuecomment-{at}"}
            for at, (who, text) in enumerate(comments)
        ],
        **more,
    }


ISSUES = [
    issue(
        1,
        "Firing stops at once",
        f"I start a firing and it stops with this:\n{PROBE_ERROR}",
        ("bo", "Try tightening the two screws that hold the thermocouple's wires."),
        ("ann", "That worked, thanks!"),
    ),
    issue(2, "Cannot connect over USB", f"When I plug it in I get:\n{PORT_ERROR}", state="open"),
    issue(3, "Dark theme for the schedule editor", "The white page is too bright at night.", labels=["ui"]),
    issue(4, "Aborts during warm-up", f"It gave up after a minute.\n{PROBE_ERROR.replace('2', '1')}"),
]
THREADS = [thread_from_github(each) for each in ISSUES]


def finished(draft, fix="Splice the cable."):
    """The text of a draft, with what a reviewer must write."""
    for field, value in {
        "title": '"The machine stops with a fault"',
        "cause": '"A wire has come loose."',
    }.items():
        draft = re.sub(rf"(?m)^{field} = .*", f"{field} = {value}", draft)
    return re.sub(r'"TODO: [^"]*"', '"Reported by a potter"', draft).replace('text = ""', f'text = "{fix}"')


def write_export(path, issues=ISSUES):
    path.write_text("".join(json.dumps(each) + "\n" for each in issues), encoding="utf-8")
    return path
