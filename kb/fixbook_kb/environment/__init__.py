"""Facts about a machine: readers, compatibility tables and findings."""
