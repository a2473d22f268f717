"""FAISS index types by size: time, memory, and recall against exact search.

    python benchmarks/faiss_types.py [--sizes 3000 30000 ...] [--home FIXBOOK_HOME]

Nobody has a million threads, so vectors are made up around seeds: the real embeddings of the threads imported
into --home, or else random topics. Queries come from seeds that the index has not seen.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from fixbook_index.folders import current_folder
from fixbook_index.threads.arrays import Array, map_array
from fixbook_index.threads.layout import index_root
from fixbook_index.threads.neighbours import PROBES, clustered

QUERIES = 200
ASKED = 200  # As fixbook does, ask for many candidates, which are then scored exactly.
WANTED = 10
BLOCK = 50_000


def seeds(home: Path | None, random: np.random.Generator) -> Array:
    if home is None:
        # Embeddings fill few of their dimensions.
        spread = np.arange(1, 385) ** -0.5
        return (random.standard_normal((3000, 384)) * spread).astype(np.float32)
    folder = current_folder(index_root(home))
    if folder is None:
        raise SystemExit(f"No threads are imported in {home}.")
    return random.permutation(map_array(folder, "passages"))


def around(seeds: Array, count: int, random: np.random.Generator) -> Array:
    """A seed, moved by part of the difference between two others."""
    vectors = np.empty((count, seeds.shape[1]), dtype=np.float32)
    for start in range(0, count, BLOCK):
        own, towards, away = random.integers(len(seeds), size=(3, min(BLOCK, count - start)))
        vectors[start : start + BLOCK] = seeds[own] + 0.5 * (seeds[towards] - seeds[away])
    faiss.normalize_L2(vectors)
    return vectors


def plain(description: str) -> Callable[[Array], Any]:
    def build(vectors: Array) -> Any:
        index = faiss.index_factory(vectors.shape[1], description, faiss.METRIC_INNER_PRODUCT)
        index.train(vectors[:BLOCK])
        index.add(vectors)
        return index

    return build


TYPES: dict[str, tuple[Callable[[Array], Any], str]] = {
    "Flat": (plain("Flat"), ""),
    "SQ8": (plain("SQ8"), ""),
    "IVF,Flat": (lambda vectors: clustered(vectors, "Flat"), f"nprobe={PROBES}"),
    "IVF,SQ8": (clustered, f"nprobe={PROBES}"),
    "IVF,PQ48x4fs": (lambda vectors: clustered(vectors, "PQ48x4fs"), f"nprobe={PROBES}"),
    "HNSW16,SQ8": (plain("HNSW16,SQ8"), f"efSearch={ASKED}"),
}


def measure(name: str, vectors: Array, queries: Array, truth: Array) -> str:
    build, options = TYPES[name]
    start = time.process_time()
    index = build(vectors)
    building = time.process_time() - start
    faiss.ParameterSpace().set_index_parameters(index, options)
    cores = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    start = time.process_time()
    found = [index.search(query[np.newaxis], ASKED)[1][0] for query in queries]
    searching = (time.process_time() - start) / len(queries)
    faiss.omp_set_num_threads(cores)
    recall = np.mean([np.isin(wanted, got).mean() for wanted, got in zip(truth, found, strict=True)])
    with tempfile.TemporaryDirectory() as folder:
        faiss.write_index(index, f"{folder}/index")
        megabytes = Path(folder, "index").stat().st_size / 1e6
    figures = f"{building:.1f} | {searching * 1000:.2f} | {megabytes:,.0f} | {recall:.3f}"
    return f"| {len(vectors):,} | {name} | {figures} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sizes", nargs="+", type=int, default=[3000, 10_000, 30_000, 100_000, 1_000_000])
    parser.add_argument("--types", nargs="+", choices=TYPES, default=list(TYPES))
    parser.add_argument("--home", type=Path, help="a FIXBOOK_HOME with some thousands of imported threads")
    arguments = parser.parse_args()
    random = np.random.default_rng(0)
    queries, known = np.split(seeds(arguments.home, random), [QUERIES])
    faiss.normalize_L2(queries)
    print(f"| Vectors | Type | Build, CPU s | Query, CPU ms | Size, MB | Exact top {WANTED} among {ASKED} |")
    print("|---:|---|---:|---:|---:|---:|")
    for size in arguments.sizes:
        vectors = around(known, size, random)
        _, truth = faiss.knn(queries, vectors, WANTED, metric=faiss.METRIC_INNER_PRODUCT)
        for name in arguments.types:
            print(measure(name, vectors, queries, truth), flush=True)


if __name__ == "__main__":
    main()
