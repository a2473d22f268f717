"""The cases, the model and the indexes on disk."""
