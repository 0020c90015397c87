"""Matches a scene's keys and values to the schema, however they are spelt, and explains wrong ones."""

from functools import cache, reduce
from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from sim.errors import SceneError
from sim.spelling import advice, comma_advice, meant, number, shortened, slug

_JsonSchema = dict[str, Any]

KeyPath = tuple[str | int, ...]

_KINDS = {"object": "a section of keys", "boolean": "true or false", "string": "text, in quotes"}
_ID = "start with a letter from a to z, and hold only those, digits and hyphens"


class SchemaNode(NamedTuple):
    """What the schema allows at one key path: a section, a map of named things, a list or a plain value."""

    rules: _JsonSchema
    definitions: _JsonSchema

    @property
    def kind(self) -> str:
        """The JSON Schema type, such as "object" or "integer"."""
        return str(self.rules.get("type"))

    @property
    def keys(self) -> list[str]:
        """The keys of a section, or of a map with fixed names. Empty where the author picks the names."""
        if "properties" in self.rules:
            return list(self.rules["properties"])
        return self._resolved(self.rules.get("propertyNames", {})).choices

    @property
    def choices(self) -> list[str]:
        """The only values that are allowed. Empty if the schema does not list them."""
        return [self.rules["const"]] if "const" in self.rules else list(self.rules.get("enum", ()))

    def inner(self, key: str | int) -> "SchemaNode":
        """Return the node under a key or an index. If the schema has none there, it allows anything."""
        rules = self.rules
        if "properties" in rules:
            return self._resolved(rules["properties"].get(key, {}))
        if isinstance(key, int) and key < len(rules.get("prefixItems", ())):
            return self._resolved(rules["prefixItems"][key])
        each = [*rules.get("patternProperties", {}).values(), rules.get("additionalProperties")]
        return self._resolved(rules.get("items") or each[0] or {})

    def _resolved(self, rules: _JsonSchema) -> "SchemaNode":
        rules = rules.get("anyOf", [rules])[0]  # An optional value's other choice is None, which TOML lacks.
        if "$ref" in rules:
            rules = self.definitions[rules["$ref"].rpartition("/")[2]]
        return SchemaNode(rules, self.definitions)


@cache
def root_node(schema: type[BaseModel]) -> SchemaNode:
    """Return the schema node for the top level of a scene file."""
    rules = schema.model_json_schema()
    return SchemaNode(rules, rules["$defs"])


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
        most = node.rules.get("maxItems", len(value))
        if len(value) > most and "items" in node.rules and node.inner(0).kind != "number":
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
    return name.lstrip("0") or "0" if name.isdecimal() else name  # Area 07 is area 7.


def _normalise_number(value: Any, key_path: KeyPath) -> Any:
    if isinstance(value, bool):  # Pydantic would take it for 0 or 1.
        raise SceneError(f"{dotted(key_path)} is {str(value).lower()}, but it must be a number.")
    if isinstance(value, str) and (read := number(value)) is not None:
        return int(read) if read.is_integer() else read
    return value


def explain(fault: ErrorDetails, root: SchemaNode) -> str:
    """Return a sentence for a validation error that names the key, its value and what it must be."""
    key_path, value = fault["loc"], fault["input"]
    if key_path[-1:] == ("[key]",):
        need = _ID if fault["type"] == "string_pattern_mismatch" else _reworded(fault)
        return f"{dotted(key_path[:-1])} cannot have that name: it must {need}."
    if fault["type"] == "missing" and isinstance(key_path[-1], str):
        return f"{dotted(key_path)} is missing. Add it."
    if fault["type"] == "value_error":
        reason = f"{dotted(key_path)}: {fault['ctx']['error']}".removeprefix(": ")
        return reason if reason.endswith((".", "?")) else f"{reason}."
    if fault["type"] == "missing":  # A list that is too short lacks an item.
        key_path = key_path[:-1]
    node = reduce(SchemaNode.inner, key_path, root)
    sentence = f"{dotted(key_path)} is {_shown(value)}, but it must {_requirement(fault, node)}."
    if isinstance(value, str) and node.kind == "string" and node.choices:
        return f"{dotted(key_path)} cannot be {_shown(value)}. {advice(value, node.choices)}"
    if isinstance(value, str) and node.kind in ("number", "integer"):
        return f"{sentence} {comma_advice(value)}".strip()
    if fault["type"] == "too_long" and ("prefixItems" in node.rules or node.inner(0).kind == "number"):
        return f"{sentence} Write decimals with a point, as in 0.5."
    return sentence


def _requirement(fault: ErrorDetails, node: SchemaNode) -> str:
    """Return what a value must do to be valid, worded to follow "it must"."""
    rules = node.rules
    if node.choices:
        return f"be {' or '.join(map(str, node.choices))}"
    if node.kind in ("number", "integer"):
        kind = "a whole number" if node.kind == "integer" else "a finite number"
        if "multipleOf" in rules:
            kind = f"a multiple of {rules['multipleOf']}"
        if "maximum" in rules:
            return f"be {kind} from {rules['minimum']:g} to {rules['maximum']:g}"
        return f"be {kind} of at least {rules['minimum']:g}" if "minimum" in rules else f"be {kind}"
    if node.kind == "array":
        fewest, most = rules.get("minItems", 0), rules.get("maxItems")
        count = most if fewest == most else f"{fewest} to {most}"
        sections = ", each under its own [[heading]]" * (node.inner(0).kind == "object")
        return f"be a list of {count} items{sections}" if most else "be a list, in square brackets"
    if fault["type"] == "string_pattern_mismatch":
        return 'be a colour such as "#d95f4b"' if "#" in rules["pattern"] else _ID
    if fault["type"].endswith(("_type", "_parsing")) and node.kind in _KINDS:
        return f"be {_KINDS[node.kind]}"
    return _reworded(fault)


def _reworded(fault: ErrorDetails) -> str:
    return fault["msg"].rpartition("should ")[2].replace(" after validation", "")


def _shown(value: object) -> str:
    if isinstance(value, list | dict):
        return f"a list of {len(value)}" if isinstance(value, list) else "a section"
    if isinstance(value, int) and value.bit_length() > 64:
        return "enormous"
    return repr(shortened(value)) if isinstance(value, str) else str(value).lower()
