"""When each name came to and left an app or a library, and so which side of an error is out of date."""

from fixbook_kb.history.catalogue import History
from fixbook_kb.history.messages import missing_name
from fixbook_kb.history.model import Missing, Scene, Skew

__all__ = ["History", "Missing", "Scene", "Skew", "missing_name"]
