"""Formulas: their parsers, and their translation to fixpoints. Each logic has `read(scope, span, fair)`."""
