"""Networks as decision diagrams. The only code that knows OxiDD."""
