"""The baseline: sentence-transformers embeds each fault sheet and the raw paste, and FAISS gives the nearest.

Run alone, it prints its accuracy. `benchmarks.speed` times it.
"""

import argparse
import json
from pathlib import Path

import faiss
from sentence_transformers import SentenceTransformer

from benchmarks.data import REPORT_FILES, shared
from benchmarks.recall import json_lines

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def load_model() -> SentenceTransformer:
    try:
        return SentenceTransformer(MODEL, local_files_only=True)
    except OSError:
        return SentenceTransformer(MODEL)


class PlainRecipe:
    def __init__(self, saved: Path | None = None) -> None:
        """With `saved`, the sheets are embedded only once, as fixbook's cases are."""
        self.model = load_model()
        paths = sorted(shared("faults").glob("*/*.json"))
        self.ids = [path.stem for path in paths]
        if saved and saved.exists():
            self.index = faiss.read_index(str(saved))
            return
        sheets = [json.loads(path.read_bytes()) for path in paths]
        texts = [
            "\n".join([each["title"], *each["messages"], each["symptoms"], each["cause"]]) for each in sheets
        ]
        vectors = self.model.encode(texts, normalize_embeddings=True)
        self.index = faiss.IndexFlatIP(vectors.shape[1])
        self.index.add(vectors)
        if saved:
            faiss.write_index(self.index, str(saved))

    def ask(self, text: str) -> tuple[str, float]:
        cosines, rows = self.index.search(self.model.encode([text], normalize_embeddings=True), 1)
        return self.ids[rows[0][0]], float(cosines[0][0])


def embed_posts(threads: Path) -> None:
    posts = [f"{thread['title']}\n{thread['body'] or ''}" for thread in json_lines(threads)]
    vectors = load_model().encode(posts, normalize_embeddings=True)
    faiss.IndexFlatIP(vectors.shape[1]).add(vectors)


def print_accuracy(recipe: PlainRecipe) -> None:
    for file in REPORT_FILES:
        reports = map(json.loads, shared(f"reports/{file}.jsonl").read_bytes().splitlines())
        scored = [(recipe.ask(report["text"]), report) for report in reports if report["class"] != "unclear"]
        rights = [id in report["expect"] for (id, _), report in sorted(scored, key=lambda pair: -pair[0][1])]
        listed = sum(report["class"] == "listed" for _, report in scored)
        # The most that any cut-off on the cosine gets right at this precision.
        sure = max(
            sum(rights[:count]) for count in range(len(rights) + 1) if sum(rights[:count]) >= 0.95 * count
        )
        print(f"{file:12}first {sum(rights) / listed:.3f}  sure {sure / listed:.3f} at precision 0.95")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ask", type=Path, metavar="LOG", help="answer this log instead")
    parser.add_argument("--index", type=Path, metavar="FILE", help="where to keep the sheets' vectors")
    parser.add_argument("--embed", type=Path, metavar="THREADS", help="index these threads' posts instead")
    arguments = parser.parse_args()
    if arguments.embed:
        embed_posts(arguments.embed)
        return
    recipe = PlainRecipe(arguments.index)
    if arguments.ask:
        print(*recipe.ask(arguments.ask.read_text(encoding="utf-8")))
    else:
        print_accuracy(recipe)


if __name__ == "__main__":
    main()
