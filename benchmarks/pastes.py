"""Whether a report keeps its answer after a forum has mangled it: `python -m benchmarks.pastes`."""

import html
import json
import re
from collections.abc import Callable

from benchmarks.data import REPORT_FILES, shared
from fixbook import Fixbook


def escaped(text: str, marks: str) -> str:
    return re.sub(f"[{re.escape(marks)}]", r"\\\g<0>", text)


MANGLERS: dict[str, Callable[[str], str]] = {
    "Markdown escapes": lambda text: escaped(text, "\\`*_{}[]()#+-.!|<>"),
    "Some escapes, backslashes left alone": lambda text: escaped(text, "*_[]-"),
    "Doubled line breaks": lambda text: text.replace("\n", "\n\n"),
    "Escapes and doubled line breaks": lambda text: escaped(text, "\\*_[]-").replace("\n", "\n\n"),
    "HTML entities": html.escape,
}


def main() -> None:
    book = Fixbook()
    book.refresh()

    def outcome(text: str) -> tuple[str, str | None]:
        answer = book.ask(text)
        return answer.verdict, answer.matches[0].id if answer.matches else None

    texts = [
        json.loads(line)["text"]
        for name in REPORT_FILES
        for line in shared(f"reports/{name}.jsonl").read_text(encoding="utf-8").splitlines()
    ]
    clean = {text: outcome(text) for text in texts}
    for name, mangle in MANGLERS.items():
        changed = sum(outcome(mangle(text)) != expected for text, expected in clean.items())
        print(f"{name}: {changed} of {len(clean)} change their verdict or first match")


if __name__ == "__main__":
    main()
