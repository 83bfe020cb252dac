"""The questions, answered on a symbolic System, and their evidence."""
