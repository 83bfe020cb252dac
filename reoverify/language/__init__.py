"""The one expression language: its parser, type checker and printer."""
