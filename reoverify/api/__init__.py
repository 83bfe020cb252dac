"""The public API. Whatever is not needed for a plain check is imported only when it is used."""
