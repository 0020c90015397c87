"""Respells a scene's keys and values as the schema spells them, so that files merge whatever their style."""

from typing import Any

from sim.errors import SceneError
from sim.scene.slots import Slot
from sim.spelling import advice, meant, number, shortened, slug

Place = tuple[str | int, ...]


def dotted(place: Place) -> str:
    return ".".join(shortened(str(key)) for key in place)


def tidy(value: Any, slot: Slot, place: Place = ()) -> Any:
    """A value of the wrong kind is left for validation to refuse."""
    if isinstance(value, dict) and slot.kind == "object":
        return _section(value, slot, place)
    if isinstance(value, list) and slot.kind == "array":
        if "items" in slot.rules and len(value) > (most := slot.rules.get("maxItems", len(value))):
            raise SceneError(f"{dotted(place)} has {len(value):,} items; the limit is {most:,}. Use fewer.")
        return [tidy(item, slot.inner(index), (*place, index)) for index, item in enumerate(value)]
    if slot.kind in ("number", "integer"):
        return _number(value, place)
    if not isinstance(value, str):
        return value
    if slot.kind == "boolean":
        return value.strip()
    if slot.choices:
        return meant(value, slot.choices) or value
    is_an_id = "pattern" in slot.rules or place[-1:] == ("material",)
    return _name(value) if is_an_id else value


def tidy_key(key: str, slot: Slot, place: Place) -> str:
    if not (known := slot.keys):
        return _name(key)
    if found := meant(key, known):
        return found
    raise SceneError(
        f"{dotted((*place, key))} is not a known key. {advice(key, known, 'The keys there are')}"
    )


def given_twice(first: str, second: str, place: Place = ()) -> SceneError:
    both = " and ".join(dotted((*place, key)) for key in (first, second))
    return SceneError(f"{both} are the same key, as case and spaces do not count. Keep one.")


def _section(section: dict[str, Any], slot: Slot, place: Place) -> dict[str, Any]:
    written: dict[str, str] = {}
    for key in section:
        if (first := written.setdefault(tidy_key(key, slot, place), key)) != key:
            raise given_twice(first, key, place)
    return {
        key: tidy(section[as_written], slot.inner(key), (*place, key)) for key, as_written in written.items()
    }


def _name(text: str) -> str:
    name = slug(text)
    return name.lstrip("0") or "0" if name.isdecimal() else name  # area 07 is area 7


def _number(value: Any, place: Place) -> Any:
    if isinstance(value, bool):  # pydantic would take it for 0 or 1
        raise SceneError(f"{dotted(place)} is {str(value).lower()}, but it must be a number.")
    if isinstance(value, str) and (read := number(value)) is not None:
        return int(read) if read.is_integer() else read
    return value
