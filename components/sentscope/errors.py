"""The error that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class SentscopeError(ValueError):
    """A fault in the input or the settings. The command line prints it without a traceback."""


def suggest(name: str, valid: Iterable[str]) -> str:
    """The end of a message about a misspelt name: the nearest valid one, and all of them."""
    by_lower_case = {option.lower(): option for option in valid}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0)
    if not nearest:
        return "There is none to choose from."
    return f"Did you mean '{by_lower_case[nearest[0]]}'? Valid: {', '.join(by_lower_case.values())}."
