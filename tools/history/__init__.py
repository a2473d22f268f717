"""Writes the history tables. It reads sources as text, and never runs them."""
