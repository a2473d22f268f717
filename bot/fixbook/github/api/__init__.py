"""Importing issues and discussions from GitHub."""
