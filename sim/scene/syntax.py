"""Parses a scene's TOML, within bounds, and says how to mend a line that is not TOML."""

import re
import tomllib
from itertools import accumulate
from typing import Any

from sim.errors import SceneError
from sim.spelling import comma_advice, shortened

MAX_NESTING = 16

TomlTable = dict[str, Any]

# The closing quotes are optional here, or a text with many unclosed ones would take quadratic time.
_STRING_OR_COMMENT = re.compile(
    r'"""(?:\\.|[^\\"]|"(?!""))*+"{0,5}'
    r"|'''(?:[^']|'(?!''))*+'{0,5}"
    r'|"(?:\\.|[^"\\\n])*+"?'
    r"|'[^'\n]*+'?"
    r"|#[^\n]*+",
    re.DOTALL,
)
# Text that is copied from a web page often has unusual spaces. They are kept only in strings and comments.
_ODD_SPACE = re.compile(rf"({_STRING_OR_COMMENT.pattern})|[^\S \t\n]|[\u200b\ufeff]", re.DOTALL)
_PATH = re.compile(r'\b(?:model|extends|scene)[ "\']{0,9}+\s*+=\s*+"[^"\n]*+', re.IGNORECASE)
_SEPARATOR = re.compile(r"\\\\|\\(?!u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})")
_FIXES = {
    r"[“”„\u2018’]": 'Use straight quotes, as in "wood".',
    r"−": "Use - for a minus sign.",
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true and false in lower case.",
    r"[=,\[]\s*-?\.\d|\d\.(?!\w)": "Put a digit on each side of a point, as in 0.5.",
    r"=\s*-?\d[\d.]*+\s*[^\W\d]": "Give the number alone; its unit is in the key's name.",
    r"=\s*[^\W\d]": 'Put text in quotes, as in "wood".',
    r"^[^=\[]*+$": "Write it as key = value, or start a comment with #.",
    r"^\s*\[*[\w.-]++ +\w": "Join a key's words with _, or put it in quotes.",
}


def parse(text: str) -> TomlTable:
    """Return the table that a scene's text holds, or raise SceneError saying how to mend it.

    In a path a backslash is taken for Windows's separator, though TOML would read it as an escape.
    """
    text = _PATH.sub(lambda path: _SEPARATOR.sub("/", path[0]), text)
    text = _ODD_SPACE.sub(lambda found: found[1] or " ", text)
    _check_nesting(text)
    try:
        return tomllib.loads(f"{text}\n")  # The added newline gives a fault on the last line a line number.
    except tomllib.TOMLDecodeError as error:
        raise SceneError(_explain_syntax_error(str(error), text)) from None
    except ValueError:
        raise SceneError("a number has thousands of digits. Shorten it.") from None


def _check_nesting(text: str) -> None:
    """Raise SceneError if keys or lists are nested too deeply to parse safely.

    Parsing's time and memory grow with the square of a dotted key's length.
    """
    bare = _STRING_OR_COMMENT.sub("", text)
    depths = accumulate(1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", bare))
    dots = (run.count(".") for run in re.split(r"[][{}=,\n]", bare))
    if any(depth > MAX_NESTING for depth in depths) or any(count >= MAX_NESTING for count in dots):
        raise SceneError(f"its keys or lists are nested over {MAX_NESTING} deep, which no scene needs.")


def _explain_syntax_error(complaint: str, text: str) -> str:
    found = re.fullmatch(r"(.*) \(at line (\d+), column \d+\)", complaint, re.DOTALL)
    if not found:
        return f"it is not valid TOML: {shortened(complaint)}. Close each quote and bracket."
    line = text.split("\n")[int(found[2]) - 1][:200]
    if re.search("overwrite|twice|Duplicate", found[1]):
        fix = "It is given twice. Keep one; each piece starts with [[pieces]]."
    else:
        bare = _STRING_OR_COMMENT.sub('""', line)
        fixes = (fix for sign, fix in _FIXES.items() if re.search(sign, bare))
        fix = ("[" not in bare and comma_advice(bare)) or next(fixes, f"{shortened(found[1])}.")
    return f"line {found[2]}, `{shortened(line.strip())}`, is not valid TOML. {fix}"
