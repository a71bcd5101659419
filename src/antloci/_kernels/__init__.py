"""Thin bindings to the C library. The Python layer validates; these only hand arrays over."""
