"""What is known, and how evidence is read."""
