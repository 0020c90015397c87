"""Respells a scene's keys and values as the schema spells them, so that files merge whatever their style."""

from typing import Any

from sim.errors import SceneError
from sim.scene.parsing.schema_nodes import SchemaNode
from sim.spelling import advice, meant, number, shortened, slug

KeyPath = tuple[str | int, ...]


def dotted(place: KeyPath) -> str:
    return ".".join(shortened(str(key)) for key in place)


def normalise(value: Any, node: SchemaNode, place: KeyPath = ()) -> Any:
    """A value of the wrong kind is left for validation to refuse."""
    if isinstance(value, dict) and node.kind == "object":
        return _section(value, node, place)
    if isinstance(value, list) and node.kind == "array":
        if "items" in node.rules and len(value) > (most := node.rules.get("maxItems", len(value))):
            raise SceneError(f"{dotted(place)} has {len(value):,} items; the limit is {most:,}. Use fewer.")
        return [normalise(item, node.inner(index), (*place, index)) for index, item in enumerate(value)]
    if node.kind in ("number", "integer"):
        return _number(value, place)
    if not isinstance(value, str):
        return value
    if node.kind == "boolean":
        return value.strip()
    if node.choices:
        return meant(value, node.choices) or value
    is_an_id = "pattern" in node.rules or place[-1:] == ("material",)
    return _name(value) if is_an_id else value


def normalise_key(key: str, node: SchemaNode, place: KeyPath) -> str:
    if not (known := node.keys):
        return _name(key)
    if found := meant(key, known):
        return found
    raise SceneError(
        f"{dotted((*place, key))} is not a known key. {advice(key, known, 'The keys there are')}"
    )


def given_twice(first: str, second: str, place: KeyPath = ()) -> SceneError:
    both = " and ".join(dotted((*place, key)) for key in (first, second))
    return SceneError(f"{both} are the same key, as case and spaces do not count. Keep one.")


def _section(section: dict[str, Any], node: SchemaNode, place: KeyPath) -> dict[str, Any]:
    written: dict[str, str] = {}
    for key in section:
        if (first := written.setdefault(normalise_key(key, node, place), key)) != key:
            raise given_twice(first, key, place)
    return {
        key: normalise(section[as_written], node.inner(key), (*place, key))
        for key, as_written in written.items()
    }


def _name(text: str) -> str:
    name = slug(text)
    return name.lstrip("0") or "0" if name.isdecimal() else name  # area 07 is area 7


def _number(value: Any, place: KeyPath) -> Any:
    if isinstance(value, bool):  # pydantic would take it for 0 or 1
        raise SceneError(f"{dotted(place)} is {str(value).lower()}, but it must be a number.")
    if isinstance(value, str) and (read := number(value)) is not None:
        return int(read) if read.is_integer() else read
    return value
