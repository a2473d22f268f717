"""The desk's pages. They exist only when there is a token."""
