"""The one expression language: its parser, type checker and printer."""

from . import calls, datatypes, operators, selection

__all__ = ["calls", "datatypes", "operators", "selection"]
"""Importing these enters their rules in the type checker."""
