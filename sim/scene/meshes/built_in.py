"""The colliders of the built-in models."""

import json
from typing import Any

from sim.engine.shapes import Shape
from sim.files.locations import ASSETS


def built_in_shape(name: str) -> tuple[Shape, dict[str, Any]]:
    """Return a built-in model's shape, and the other facts in its collider file."""
    facts = json.loads((ASSETS / "colliders" / f"{name}.json").read_text(encoding="utf-8"))
    return Shape.model_validate({key: facts[key] for key in Shape.model_fields if key in facts}), facts
