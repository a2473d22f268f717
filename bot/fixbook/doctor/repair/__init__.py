"""Carrying out a step, and taking it back. This is no part of the stand-alone script."""
