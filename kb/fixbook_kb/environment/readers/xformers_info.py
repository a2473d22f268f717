"""`python -m xformers.info`, and xformers' warning. What they say of the build describes another machine."""

from fixbook_kb.environment.readers.reader import Reader, Statement

READER = Reader(
    markers=("pytorch.version:", "xFormers was built for"),
    statements=(
        Statement("xFormers ", r"<xformers> (?:memory_efficient_attention|indexing|swiglu|sp24)\."),
        Statement("pytorch.version:", r" <torch>"),
        Statement("gpu.compute_capability:", r" <capability> gpu\.name: <card>", in_use=True),
        Statement("xFormers was built for", r": PyTorch \S+ with CUDA \w+ \(you have <torch>\)"),
        Statement("xFormers was built for", r"[\s\S]{0,150}?Python [\d.]+ \(you have <python>\)"),
    ),
)
