"""What a scene's schema allows at each place, read from its JSON Schema."""

from functools import cache
from typing import Any, NamedTuple

from pydantic import BaseModel

_Node = dict[str, Any]


class SchemaNode(NamedTuple):
    """A place in a scene: a section, a map of named things, a list or a plain value."""

    rules: _Node
    definitions: _Node

    @property
    def kind(self) -> str:
        return str(self.rules.get("type"))

    @property
    def keys(self) -> list[str]:
        """Of a section, or of a map whose names are fixed. Empty where the author picks the names."""
        if "properties" in self.rules:
            return list(self.rules["properties"])
        return self._opened(self.rules.get("propertyNames", {})).choices

    @property
    def choices(self) -> list[str]:
        return [self.rules["const"]] if "const" in self.rules else list(self.rules.get("enum", ()))

    def inner(self, key: str | int) -> "SchemaNode":
        """One that allows anything, if the schema has no such place."""
        rules = self.rules
        if "properties" in rules:
            return self._opened(rules["properties"].get(key, {}))
        if isinstance(key, int) and key < len(rules.get("prefixItems", ())):
            return self._opened(rules["prefixItems"][key])
        each = [*rules.get("patternProperties", {}).values(), rules.get("additionalProperties")]
        return self._opened(rules.get("items") or each[0] or {})

    def _opened(self, rules: _Node) -> "SchemaNode":
        rules = rules.get("anyOf", [rules])[0]  # an optional value's other choice is None, which TOML lacks
        if "$ref" in rules:
            rules = self.definitions[rules["$ref"].rpartition("/")[2]]
        return SchemaNode(rules, self.definitions)


@cache
def root_node(schema: type[BaseModel]) -> SchemaNode:
    rules = schema.model_json_schema()
    return SchemaNode(rules, rules["$defs"])
