"""The one line in which InvokeAI names the card, as older and newer releases word it."""

from fixbook_kb.environment.readers.reader import Reader, Statement

READER = Reader(
    markers=(),
    statements=(
        Statement("GPU device = cuda ", r"<card>", in_use=True),
        Statement("Using torch device: ", r"<card>", in_use=True),
    ),
)
