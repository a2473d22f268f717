"""Imported threads: their store, and the search for similar ones."""
