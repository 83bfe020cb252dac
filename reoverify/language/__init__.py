"""The one expression language: its parser, type checker and printer."""

from . import datatypes, operators, selection

__all__ = ["datatypes", "operators", "selection"]
"""Importing these enters their rules in the type checker."""
