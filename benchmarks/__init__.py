"""Measurements and fitting. Run a module from the repository's root: `python -m benchmarks.speed`."""
