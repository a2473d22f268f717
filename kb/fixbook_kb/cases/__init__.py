"""Cases: the model, conditions, signatures, lint and the bundled library."""
