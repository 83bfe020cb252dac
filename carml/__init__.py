"""Data only. An editable install finds this folder only if it is a regular package."""
