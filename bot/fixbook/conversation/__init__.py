"""Turns, what they mean, and the store of conversations."""
