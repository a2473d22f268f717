"""Replies to issues and discussions, from an Action or a webhook."""
