"""Word-for-word English for reports in six languages. It is good enough to search with, and never shown."""

from fixbook_kb.glossary.gloss import in_english

__all__ = ["in_english"]
