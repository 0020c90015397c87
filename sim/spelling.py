"""Words and numbers as people type them."""

import difflib
import re
import unicodedata
from collections.abc import Collection

_LONGEST_SHOWN = 60


def slug(text: str) -> str:
    """`Set's Bite` is `sets-bite`."""
    plain = re.sub("['’]", "", unicodedata.normalize("NFKC", text).casefold())
    return re.sub(r"[\s_–-]+", "-", plain.strip())


def meant(text: str, known: Collection[str]) -> str | None:
    """The known word that this is, but for letter case and what stands between its parts."""
    if text in known:
        return text
    letters = slug(text).replace("-", "")
    same = [word for word in known if slug(word).replace("-", "") == letters]
    return same[0] if len(same) == 1 else None


def nearest(text: str, known: Collection[str]) -> str | None:
    return next(iter(difflib.get_close_matches(text[:_LONGEST_SHOWN].strip().lower(), known, n=1)), None)


def advice(text: str, known: Collection[str], otherwise: str = "Use one of") -> str:
    near = nearest(text, known)
    return f"Did you mean {near}?" if near else f"{otherwise}: {shortened(', '.join(known), 300)}."


def number(text: str) -> float | None:
    try:
        return float(unicodedata.normalize("NFKC", text).replace("−", "-"))
    except ValueError:
        return None


def comma_advice(text: str) -> str:
    """A comma may mark decimals or thousands, so it is never guessed at."""
    found = re.search(r"(\d{1,20}),(\d{1,20})", text)
    if not found:
        return ""
    whole, rest = found.groups()
    thousands = f", or {whole}{rest} for thousands" if len(rest) == 3 and int(whole) else ""
    return f"Write decimals with a point, as in {whole}.{rest}{thousands}."


def shortened(text: str, longest: int = _LONGEST_SHOWN) -> str:
    return text if len(text) <= longest else f"{text[:longest]}…"
