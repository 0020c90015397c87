"""Changes one dotted key of a scene's table, as `--set` and `--vary` do."""

from contextlib import suppress
from typing import Any

from sim.errors import SceneError
from sim.scene.slots import Slot
from sim.scene.syntax import Table, parse
from sim.scene.tidy import Place, dotted, tidy_key
from sim.spelling import advice, meant


def split(override: str) -> tuple[str, str]:
    key, equals, text = (part.strip() for part in override.partition("="))
    if not (key and equals and text):
        raise SceneError("it must be key=value, such as eggs.count=10.")
    return key, text


def typed_value(text: str, slot: Slot) -> Any:
    """A shell strips the quotes from a word, and Windows's leaves single ones on."""
    if slot.kind == "string":
        return text[1:-1] if text[0] == text[-1] and text[0] in "\"'" else text
    with suppress(SceneError):
        return parse(f"value = {text}")["value"]
    if slot.kind == "array" and text.startswith("[") and text.endswith("]"):
        return [word.strip() for word in text[1:-1].split(",")]
    return text


def place_of(key: str, table: Table, slot: Slot) -> tuple[Place, Slot]:
    """Where a dotted key leads, and what is allowed there."""
    place: Place = ()
    here: Any = table
    for part in key.split("."):
        step: str | int
        if slot.kind == "object" and isinstance(here, dict | None):
            step = tidy_key(part, slot, place)
            here = (here or {}).get(step, slot.inner(step).rules.get("default"))
        elif isinstance(here, list):
            step = _index(part.strip(), here, place)
            here = here[step]
        elif slot.kind == "array":
            raise SceneError(f"{dotted(place)} has no items yet. Give the whole list.")
        else:
            raise SceneError(f"{part!r} follows a plain value, which has no keys.")
        place, slot = (*place, step), slot.inner(step)
    return place, slot


def changed(holder: Any, slot: Slot, place: Place, value: Any) -> Any:
    """A copy with a new value at that place."""
    if not place:
        return value
    step: Any = place[0]
    inner = slot.inner(step)
    copy: Any = (holder or {}).copy()
    before = copy[step] if isinstance(copy, list) else copy.get(step, inner.rules.get("default"))
    copy[step] = changed(before, inner, place[1:], value)
    return copy


def _index(key: str, items: list[Any], place: Place) -> int:
    """By number, or by a piece's name."""
    known = {str(item.get("name")): index for index, item in enumerate(items) if isinstance(item, dict)}
    numbered = {str(index): index for index in range(len(items))}
    if key in numbered:
        return numbered[key]
    if name := meant(key, known):
        return known[name]
    fix = advice(key, list(known)) if known else "Use a number from 0."
    raise SceneError(f"{dotted(place)} has no {key!r}. {fix}")
