"""Turns one of pydantic's errors into a sentence that names the key and the likely fix."""

from functools import reduce

from pydantic_core import ErrorDetails

from sim.scene.parsing.normalise import dotted
from sim.scene.parsing.schema_nodes import SchemaNode
from sim.spelling import advice, comma_advice, shortened

_KINDS = {"object": "a section of keys", "boolean": "true or false", "string": "text, in quotes"}
_ID = "start with a letter from a to z, and hold only those, digits and hyphens"


def explain(fault: ErrorDetails, root: SchemaNode) -> str:
    """Return a sentence for a validation error that names the key, its value and what it must be."""
    key_path, value = fault["loc"], fault["input"]
    if key_path[-1:] == ("[key]",):
        need = _ID if fault["type"] == "string_pattern_mismatch" else _reworded(fault)
        return f"{dotted(key_path[:-1])} cannot have that name: it must {need}."
    if fault["type"] == "missing" and isinstance(key_path[-1], str):
        return f"{dotted(key_path)} is missing. Add it."
    if fault["type"] == "value_error":
        return f"{dotted(key_path)}: {fault['ctx']['error']}.".removeprefix(": ")
    if fault["type"] == "missing":  # an item of a list that is too short
        key_path = key_path[:-1]
    node = reduce(SchemaNode.inner, key_path, root)
    sentence = f"{dotted(key_path)} is {_shown(value)}, but it must {_requirement(fault, node)}."
    if isinstance(value, str) and node.kind == "string" and node.choices:
        return f"{dotted(key_path)} cannot be {_shown(value)}. {advice(value, node.choices)}"
    if isinstance(value, str) and node.kind in ("number", "integer"):
        return f"{sentence} {comma_advice(value)}".strip()
    if fault["type"] == "too_long" and "prefixItems" in node.rules:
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
