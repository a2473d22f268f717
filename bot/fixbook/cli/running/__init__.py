"""The parts of `fixbook run`."""
