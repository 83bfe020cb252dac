"""Formulas: their parsers, and their translation to fixpoints."""
