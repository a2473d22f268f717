"""How both cases and reports are put to the model."""

from collections.abc import Sequence

from fixbook_index.encoders.base import DEFAULT_MODEL, Encoder, Vectors
from fixbook_kb.glossary import in_english


def embed(encoder: Encoder, texts: Sequence[str]) -> Vectors:
    """The default model reads only English. Another may have been chosen for its languages."""
    is_default = encoder.stamp.startswith(f"{DEFAULT_MODEL}@")
    return encoder.encode([in_english(text) for text in texts] if is_default else texts)
