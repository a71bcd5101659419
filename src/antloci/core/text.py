"""Users' text in the files that we write."""

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def never_a_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run."""
    return "'" + text if text.lstrip(" ").startswith(FORMULA_STARTS) else text
