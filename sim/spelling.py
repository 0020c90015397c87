"""Reads words and numbers as people type them, suggests corrections, and fits words into messages."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Sequence

_LONGEST_SHOWN = 60

# Unicode calls these letters, marks or symbols, yet they draw nothing: fillers and the blank Braille cell.
_BLANKS = re.compile(r"[\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0\ufffc\U0001d159]")
# Joiners and variation selectors draw nothing, but they change how Persian, Indic scripts and emoji look.
_SHAPERS = re.compile(r"[\u180b-\u180f\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# Cyrillic and Greek letters, and digits, that are drawn as a Latin letter is.
_AS_LATIN = (
    str.maketrans("АВСЕНЈКМОРԚЅТԜХУҮасԁеһіјорԛѕԝху", "ABCEHJKMOPQSTWXYYacdehijopqswxy")
    | str.maketrans("ΑΒΕΖΗΚΜΝΟΡΤΥΧαινορυ", "ABEZHKMNOPTYXaivopu")  # noqa: RUF001
    | str.maketrans("0I1|ІӀӏΙǀıɑɡ", "Olllllllliag")  # noqa: RUF001
)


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


def visible(text: str) -> str:
    """Return text without the characters that draw nothing, and with one plain space between its words.

    A joiner or a variation selector stays only after a character whose shape it can change.
    """
    kept = ""
    for letter in _BLANKS.sub("", text):
        category = unicodedata.category(letter)
        if _SHAPERS.match(letter):
            kept += "" if kept[-1:].isascii() else letter
        elif category != "Cf":
            kept += " " if category == "Zs" else letter
    return unicodedata.normalize("NFC", re.sub(" +", " ", kept).strip())


def look_alike(one: str, other: str) -> bool:
    """Say whether a reader could take one name for the other, whatever their case and their alphabets."""
    plain = [unicodedata.normalize("NFKC", _SHAPERS.sub("", visible(name))) for name in (one, other)]
    first, second = (name.casefold() for name in plain)
    if first == second or _as_latin(plain[0]) == _as_latin(plain[1]):
        return True
    # No list has every twin, so any letter of another script that is slipped into a name counts as one.
    pairs = list(zip(first, second, strict=False))
    return (
        len(first) == len(second)
        and any(a == b and a.isascii() and a.isalpha() for a, b in pairs)
        and all(a == b or _are_of_two_scripts(a, b) for a, b in pairs)
    )


def _as_latin(name: str) -> str:
    return unicodedata.normalize("NFD", name).translate(_AS_LATIN)


def _are_of_two_scripts(*letters: str) -> bool:
    scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in letters}
    return "LATIN" in scripts and len(scripts) == 2 and all(map(str.isalpha, letters))


def listed(words: Sequence[str]) -> str:
    """Return words as a list in a sentence, such as "red, green and blue"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def one_line(text: str, longest: int) -> str:
    """Return a stranger's text cut short, with a space for each character that could command a terminal."""
    letters = shortened(text, longest)
    return "".join(each if each.isprintable() or _SHAPERS.match(each) else " " for each in letters)


def shortened(text: str, longest: int = _LONGEST_SHOWN) -> str:
    """Return the text cut to fit in a message, with an ellipsis if anything was cut."""
    return text if len(text) <= longest else f"{text[:longest]}…"
