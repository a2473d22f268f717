"""What a person wrote among the lines of a log."""
