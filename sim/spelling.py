"""Reads words and numbers as people type them, and suggests what a mistyped one should be."""

import difflib
import re
import unicodedata
from collections.abc import Collection

_LONGEST_SHOWN = 60


def slug(text: str) -> str:
    """Return text in lower case with hyphens between its words: `Set's Bite` becomes `sets-bite`."""
    plain = re.sub("['’]", "", unicodedata.normalize("NFKC", text).casefold())
    return re.sub(r"[\s_–-]+", "-", plain.strip())


def meant(text: str, known: Collection[str]) -> str | None:
    """Return the one known word that matches the text but for letter case and separators, or None."""
    if text in known:
        return text
    letters = slug(text).replace("-", "")
    same = [word for word in known if slug(word).replace("-", "") == letters]
    return same[0] if len(same) == 1 else None


def nearest(text: str, known: Collection[str]) -> str | None:
    """Return the known word that the text is most likely a misspelling of, or None if none is close."""
    return next(iter(difflib.get_close_matches(text[:_LONGEST_SHOWN].strip().lower(), known, n=1)), None)


def advice(text: str, known: Collection[str], otherwise: str = "Use one of") -> str:
    """Return a sentence that suggests the nearest known word, or else lists them all after `otherwise`."""
    near = nearest(text, known)
    return f"Did you mean {near}?" if near else f"{otherwise}: {shortened(', '.join(known), 300)}."


def number(text: str) -> float | None:
    """Return the number that the text spells, in any script's digits, or None if it spells none."""
    try:
        return float(unicodedata.normalize("NFKC", text).replace("−", "-"))
    except ValueError:
        return None


def comma_advice(text: str) -> str:
    """Return a sentence on how to rewrite a number that has a comma, or "" if the text has no such number.

    A comma may mark decimals or thousands, so it is never guessed at.
    """
    found = re.search(r"(\d{1,20}),(\d{1,20})", text)
    if not found:
        return ""
    whole, rest = found.groups()
    thousands = f", or {whole}{rest} for thousands" if len(rest) == 3 and int(whole) else ""
    return f"Write decimals with a point, as in {whole}.{rest}{thousands}."


def shortened(text: str, longest: int = _LONGEST_SHOWN) -> str:
    """Return the text cut to fit in a message, with an ellipsis if anything was cut."""
    return text if len(text) <= longest else f"{text[:longest]}…"
