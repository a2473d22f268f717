"""GitHub's API, for the importer and for the replies."""
