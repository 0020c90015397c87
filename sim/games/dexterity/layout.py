"""Turns a dexterity scene into the layout that the engine builds, and into its arena."""

from functools import partial

import numpy as np

from sim.engine.layout import TABLE, Layout, Material, PincherBuild, Snapshot, inventory
from sim.engine.shapes import Shape
from sim.games.dexterity.pile import Arena, Deal, Oval
from sim.games.dexterity.schema import FIXED, LOOSE, PINCHER, DexterityScene
from sim.scene.built_in import built_in_shape
from sim.scene.measurable import Measurable, kept_on_supports, measurable_placed
from sim.scene.pieces import lay_out_pieces, placed_poses

_JAW = "jaw"
_RUBBER = Material(friction=2.0, restitution=0)
_ROUND = 1.6  # A round piece's longest side is at most this many times its shortest.
_FULLEST = 0.6  # A round piece fills at most this share of the box round it. A ball fills 0.52.


def lay_out(scene: DexterityScene) -> Layout:
    """Return the layout of a scene: the table, the placed pieces, those to be dealt, and the pincher."""
    dealt = {name: scene.kinds[key] for key, names in scene.dealt.items() for name in names}
    layout, kinds = lay_out_pieces(scene, scene.placed, dealt), _kinds(scene)
    return layout.replace(
        pieces=tuple(piece.replace(kind=kinds.get(piece.name, TABLE)) for piece in layout.pieces),
        shapes=layout.shapes | {_JAW: built_in_shape(_JAW)[0]},
        materials={PINCHER: _RUBBER} | layout.materials,
        pincher=PincherBuild(shape=_JAW, material=PINCHER, **scene.pincher.model_dump()),
    )


def fits(scene: DexterityScene, layout: Layout) -> bool:
    """Say whether a recorded layout has the pincher, and the scene's pieces with their kinds."""
    wanted = {(name, kind, kind == FIXED) for name, kind in _kinds(scene).items()}
    return layout.pincher is not None and inventory(layout.pieces) == wanted


def measurable(scene: DexterityScene, layout: Layout) -> dict[str, Measurable]:
    """Return each kind and then each placed piece. A kind's keys reach the pieces that take its shape."""
    found = {}
    for key in scene.kinds:
        placed = [piece for piece in scene.pieces if piece.kind == key]
        alike = [piece.name for piece in placed if not piece.has_a_shape]
        if names := [*scene.dealt.get(key, ()), *alike]:
            supports = partial(kept_on_supports, scene.placed, layout, alike) if alike else None
            found[key] = Measurable(names[0], ("kinds", key, "scale"), ("kinds", key, "mass_g"), supports)
        elif placed:
            found[key] = Measurable(placed[0].name)
    by_name = measurable_placed(scene.placed, layout)
    return found | {name: each for name, each in by_name.items() if name not in found}


def _kinds(scene: DexterityScene) -> dict[str, str]:
    placed = {piece.name: piece.kind or (FIXED if piece.fixed else LOOSE) for piece in scene.pieces}
    return placed | {name: key for key, names in scene.dealt.items() for name in names}


class SceneArena(Arena):
    """The arena that a dexterity scene describes."""

    def __init__(self, scene: DexterityScene, layout: Layout) -> None:
        self._scene = scene
        deals = tuple(
            Deal(names, is_round(layout.shape_of(names[0])), scene.heap) for names in scene.dealt.values()
        )
        if deals:
            oval = Oval(np.array(scene.heap.centre_mm, float), np.divide(scene.heap.size_mm, 2))
        else:
            oval = _oval_round_the_placed(scene, layout)
        super().__init__(layout, scene.rulebook, oval, deals)

    def placed(self) -> Snapshot:
        """Return the poses in which the scene puts its loose pieces."""
        return placed_poses(self._scene.placed, self.layout)

    def no_room(self, fitted: str) -> str:
        """Return why the heap cannot be built, and which keys to change."""
        counts = " or ".join(f"kinds.{key}.count" for key in self._scene.dealt)
        level = self.book.keys.fallen_below_mm
        base = f" Its base must hold it above rules.fallen_below_mm, which is {level:g}." if level else ""
        return (
            f"The heap does not fit: {fitted} stayed in it. "
            f"Raise heap.size_mm or the materials' friction, or lower {counts}.{base}"
        )


def is_round(shape: Shape) -> bool:
    """Say whether a shape is like a ball, and so is best laid in a hollow."""
    sides = np.subtract(*shape.bounds[::-1])
    is_compact = sides.max() <= _ROUND * sides.min()
    return bool(shape.rolls and is_compact and shape.volume_mm3 <= _FULLEST * sides.prod())


def _oval_round_the_placed(scene: DexterityScene, layout: Layout) -> Oval:
    loose = [piece for piece in scene.pieces if not piece.fixed]
    places = np.array([piece.position_mm[:2] for piece in loose])
    low, high = places.min(axis=0), places.max(axis=0)
    reach = max(layout.shape_of(piece.name).reach() for piece in loose)
    return Oval((low + high) / 2, (high - low) / np.sqrt(2) + reach)
