"""Looking in a tracker, online, for threads that confirm a fix. Import it only to search."""
