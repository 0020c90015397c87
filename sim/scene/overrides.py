"""Changes one dotted key of a scene's table, as `--set` and `--vary` do."""

from contextlib import suppress
from typing import Any

from sim.errors import SceneError
from sim.scene.keys import KeyPath, SchemaNode, dotted, normalise_key
from sim.scene.syntax import TomlTable, parse
from sim.spelling import advice, meant


def split_override(override: str) -> tuple[str, str]:
    """Return the key and the value's text from a `key=value` override."""
    key, equals, text = (part.strip() for part in override.partition("="))
    if not (key and equals and text):
        raise SceneError("it must be key=value, such as eggs.count=10.")
    return key, text


def typed_value(text: str, node: SchemaNode) -> Any:
    """Return an override's text as the type of value that a schema node holds.

    Quotes are optional, since a shell strips them from a word, and Windows's leaves single ones on.
    """
    if node.kind == "string":
        return text[1:-1] if text[0] == text[-1] and text[0] in "\"'" else text
    with suppress(SceneError):
        return parse(f"value = {text}")["value"]
    if node.kind == "array" and text.startswith("[") and text.endswith("]"):
        return [word.strip() for word in text[1:-1].split(",")]
    return text


def resolve_key(key: str, table: TomlTable, node: SchemaNode) -> tuple[KeyPath, SchemaNode]:
    """Return the key path that a dotted key names in a table, and the schema node there."""
    key_path: KeyPath = ()
    here: Any = table
    for part in key.split("."):
        step: str | int
        if node.kind == "object" and isinstance(here, dict | None):
            step = normalise_key(part, node, key_path)
            here = (here or {}).get(step, node.inner(step).rules.get("default"))
        elif isinstance(here, list):
            step = _index(part.strip(), here, key_path)
            here = here[step]
        elif node.kind == "array":
            raise SceneError(f"{dotted(key_path)} has no items yet. Give the whole list.")
        else:
            raise SceneError(f"{part!r} follows a plain value, which has no keys.")
        key_path, node = (*key_path, step), node.inner(step)
    return key_path, node


def merged(base: Any, changes: Any) -> Any:
    """Return a value with changes merged in: sections key by key, and all else, lists too, replaced."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: merged(base.get(key), value) for key, value in changes.items()}


def value_at(table: TomlTable, key_path: KeyPath) -> Any:
    """Return what a table holds at a key path, or None."""
    found: Any = table
    try:
        for step in key_path:
            found = found[step]
    except (LookupError, TypeError):
        return None
    return found


def with_value(holder: Any, node: SchemaNode, key_path: KeyPath, value: Any) -> Any:
    """Return a copy of a table or list with a new value at a key path."""
    if not key_path:
        return value
    step: Any = key_path[0]
    inner = node.inner(step)
    copy: Any = (holder or {}).copy()
    before = copy[step] if isinstance(copy, list) else copy.get(step, inner.rules.get("default"))
    copy[step] = with_value(before, inner, key_path[1:], value)
    return copy


def _index(key: str, items: list[Any], key_path: KeyPath) -> int:
    """Return the index of the list item that a key names, by its number or by a piece's name."""
    known = {str(item.get("name")): index for index, item in enumerate(items) if isinstance(item, dict)}
    numbered = {str(index): index for index in range(len(items))}
    if key in numbered:
        return numbered[key]
    if name := meant(key, known):
        return known[name]
    fix = advice(key, list(known)) if known else "Use a number from 0."
    raise SceneError(f"{dotted(key_path)} has no {key!r}. {fix}")
