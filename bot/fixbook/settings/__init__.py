"""Settings from flags, `FIXBOOK_*` variables and `fixbook.toml`, in that order of precedence."""

from fixbook.settings.load import load_settings
from fixbook.settings.model import Settings

__all__ = ["Settings", "load_settings"]
