"""The stand-alone doctor around the probes. Python 3.8, and the standard library alone."""
