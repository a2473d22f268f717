"""From a case's fix to words and commands for one machine."""
