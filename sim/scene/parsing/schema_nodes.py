"""What a scene's schema allows at each place, read from its JSON Schema."""

from functools import cache
from typing import Any, NamedTuple

from pydantic import BaseModel

_JsonSchema = dict[str, Any]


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
        rules = rules.get("anyOf", [rules])[0]  # an optional value's other choice is None, which TOML lacks
        if "$ref" in rules:
            rules = self.definitions[rules["$ref"].rpartition("/")[2]]
        return SchemaNode(rules, self.definitions)


@cache
def root_node(schema: type[BaseModel]) -> SchemaNode:
    """Return the schema node for the top level of a scene file."""
    rules = schema.model_json_schema()
    return SchemaNode(rules, rules["$defs"])
