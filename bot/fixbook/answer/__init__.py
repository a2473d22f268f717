"""From evidence to an answer, and the one wording of it. No I/O."""
