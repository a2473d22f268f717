"""From a read report to a verdict."""
