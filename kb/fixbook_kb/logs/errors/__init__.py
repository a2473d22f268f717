"""Which rows report failures, and which failure is the root."""
