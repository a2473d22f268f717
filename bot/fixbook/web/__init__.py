"""The server: pages for users, a JSON API, and the maintainers' desk."""
