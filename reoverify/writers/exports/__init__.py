"""A model in another tool's language."""
