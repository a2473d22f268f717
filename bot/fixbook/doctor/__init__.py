"""Examining the user's machine."""
