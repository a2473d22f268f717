"""Files, archives and screenshots to text."""
