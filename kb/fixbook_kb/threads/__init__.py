"""Imported discussions: the model, file readers and drafting."""
