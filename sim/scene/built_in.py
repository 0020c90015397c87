"""The shapes that come with the product: the table top, and the colliders of the built-in models."""

import json
from typing import Any

from sim.engine import shapes
from sim.engine.geometry import pose
from sim.engine.layout import TABLE, Piece
from sim.engine.shapes import Shape
from sim.files.locations import ASSETS
from sim.scene.schema import Scene

# A piece that has fallen for metres takes several steps to cross this, and so cannot tunnel through.
TABLE_THICKNESS_MM = 120


def table_top(scene: Scene) -> tuple[Piece, Shape]:
    """Return the table's fixed piece and its shape: a thick box whose top face is at z = 0."""
    top_at_zero = pose((0, 0, -TABLE_THICKNESS_MM / 2))
    piece = Piece(name=TABLE, kind=TABLE, shape=TABLE, material=TABLE, fixed_at=top_at_zero)
    return piece, shapes.box((*scene.table.size_mm, TABLE_THICKNESS_MM))


def built_in_shape(name: str) -> tuple[Shape, dict[str, Any]]:
    """Return a built-in model's shape, and the other facts in its collider file."""
    facts = json.loads((ASSETS / "colliders" / f"{name}.json").read_text(encoding="utf-8"))
    return Shape.model_validate({key: facts[key] for key in Shape.model_fields if key in facts}), facts
