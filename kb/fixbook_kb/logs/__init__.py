"""Reading logs: decode, clean, find errors, redact."""
