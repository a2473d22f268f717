"""The services' state, in SQLite or PostgreSQL."""
