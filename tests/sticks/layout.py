"""The pieces of a Sticks scene."""

from itertools import cycle

from sim.engine import shapes
from sim.engine.layout import TABLE, Layout, Piece, PincherBuild, Visual, inventory
from sim.scene.built_in import built_in_shape, table_top
from sticks.schema import SticksScene

STICK = "stick"
THICKNESS_MM = 5.0
_COLOURS = ("#e8392f", "#2f7fe8", "#ffd92e")


def lay_out(scene: SticksScene) -> Layout:
    """Return the table, the sticks and the pincher."""
    table, slab = table_top(scene)
    sticks = [
        Piece(name=f"stick-{number + 1}", kind=STICK, shape=STICK, material=STICK, look=Visual(colour=colour))
        for number, colour in zip(range(scene.sticks), cycle(_COLOURS))
    ]
    return Layout(
        physics=scene.physics,
        materials=scene.materials,
        shapes={
            TABLE: slab,
            STICK: shapes.box((70, THICKNESS_MM, THICKNESS_MM)),
            "jaw": built_in_shape("jaw")[0],
        },
        pieces=(table, *sticks),
        pincher=PincherBuild(shape="jaw", material="pincher"),
    )


def fits(scene: SticksScene, layout: Layout) -> bool:
    """Say whether a recorded layout has the scene's sticks and a pincher."""
    return layout.pincher is not None and inventory(layout.pieces) == inventory(lay_out(scene).pieces)
