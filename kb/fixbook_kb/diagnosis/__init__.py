"""What a report shows without any case: its faults, who is involved in each, and what was tried."""
