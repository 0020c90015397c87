"""Respells a scene's keys and values as the schema spells them, so that files merge whatever their style."""

from typing import Any

from sim.errors import SceneError
from sim.scene.parsing.schema_nodes import SchemaNode
from sim.spelling import advice, meant, number, shortened, slug

KeyPath = tuple[str | int, ...]


def dotted(key_path: KeyPath) -> str:
    """Return a key path as a dotted key, such as `pieces.0.name`, for a message."""
    return ".".join(shortened(str(key)) for key in key_path)


def normalise(value: Any, node: SchemaNode, key_path: KeyPath = ()) -> Any:
    """Return a value with all its keys, choices, names and numbers spelt as the schema spells them.

    A value of the wrong kind is left for validation to refuse.
    """
    if isinstance(value, dict) and node.kind == "object":
        return _normalise_section(value, node, key_path)
    if isinstance(value, list) and node.kind == "array":
        if "items" in node.rules and len(value) > (most := node.rules.get("maxItems", len(value))):
            raise SceneError(
                f"{dotted(key_path)} has {len(value):,} items; the limit is {most:,}. Use fewer."
            )
        return [normalise(item, node.inner(index), (*key_path, index)) for index, item in enumerate(value)]
    if node.kind in ("number", "integer"):
        return _normalise_number(value, key_path)
    if not isinstance(value, str):
        return value
    if node.kind == "boolean":
        return value.strip()
    if node.choices:
        return meant(value, node.choices) or value
    is_an_id = "pattern" in node.rules or key_path[-1:] == ("material",)
    return _normalise_name(value) if is_an_id else value


def normalise_key(key: str, node: SchemaNode, key_path: KeyPath) -> str:
    """Return a key as the schema spells it, or raise SceneError if its section has no such key."""
    if not (known := node.keys):
        return _normalise_name(key)
    if found := meant(key, known):
        return found
    raise SceneError(
        f"{dotted((*key_path, key))} is not a known key. {advice(key, known, 'The keys there are')}"
    )


def given_twice(first: str, second: str, key_path: KeyPath = ()) -> SceneError:
    """Return the error for two spellings of one key in the same section."""
    both = " and ".join(dotted((*key_path, key)) for key in (first, second))
    return SceneError(f"{both} are the same key, as case and spaces do not count. Keep one.")


def _normalise_section(section: dict[str, Any], node: SchemaNode, key_path: KeyPath) -> dict[str, Any]:
    written: dict[str, str] = {}
    for key in section:
        if (first := written.setdefault(normalise_key(key, node, key_path), key)) != key:
            raise given_twice(first, key, key_path)
    return {
        key: normalise(section[as_written], node.inner(key), (*key_path, key))
        for key, as_written in written.items()
    }


def _normalise_name(text: str) -> str:
    name = slug(text)
    return name.lstrip("0") or "0" if name.isdecimal() else name  # area 07 is area 7


def _normalise_number(value: Any, key_path: KeyPath) -> Any:
    if isinstance(value, bool):  # pydantic would take it for 0 or 1
        raise SceneError(f"{dotted(key_path)} is {str(value).lower()}, but it must be a number.")
    if isinstance(value, str) and (read := number(value)) is not None:
        return int(read) if read.is_integer() else read
    return value
