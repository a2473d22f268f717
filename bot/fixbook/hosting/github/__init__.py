"""Calls to GitHub, for its front end and for the search of trackers."""
