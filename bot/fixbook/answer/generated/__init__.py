"""Steps from a language model: what it is told, and what is made of its reply. No I/O."""
