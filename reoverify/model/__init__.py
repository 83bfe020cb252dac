"""The Network: what every input becomes. Plain frozen data."""
