"""The stated limits of a report."""

MAX_REPORT_BYTES = 32 * 1024 * 1024
MAX_FILES = 10
MAX_IMAGE_PIXELS = 25_000_000
MAX_WORKFLOW_BYTES = 8 * 1024 * 1024  # Also of the Manager's map.
MAX_CONFIG_BYTES = 1024 * 1024
