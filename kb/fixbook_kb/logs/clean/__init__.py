"""Raw text to rows, each with one message and no noise."""
