"""One reader for each format that states facts about a machine."""
