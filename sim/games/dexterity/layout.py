"""Turns a dexterity scene into the layout that the engine builds, and into its arena."""

from functools import partial

import numpy as np

from sim.engine.geometry import ORIGIN, from_degrees, pose, rotate
from sim.engine.layout import TABLE, WIDEST_GAP_MM, Layout, Material, PincherBuild, Snapshot, inventory
from sim.engine.pincher import JAW, TONGS, tongs
from sim.engine.shapes import Shape
from sim.engine.world import World
from sim.games.dexterity.pile import Arena, Deal, Oval
from sim.games.dexterity.schema import FIXED, LOOSE, PINCHER, DexterityScene
from sim.pincher.tower import SPACING_MM, Block
from sim.scene.built_in import built_in_shape
from sim.scene.measurable import Measurable, kept_on_supports, measurable_placed
from sim.scene.pieces import lay_out_pieces, placed_poses

_LEVEL: dict[str, object] = {"level": True, "reach_mm": 800, "stiffness_n_mm": 0.08}
_SPARE_GAP_MM = 10.0
_RUBBER = Material(friction=2.0, restitution=0)
_PADS = Material(friction=6.0, restitution=0)  # With wood, this gives the 1.4 of soft rubber.
_ROUND = 1.6  # A round piece's longest side is at most this many times its shortest.
_FULLEST = 0.6  # A round piece fills at most this share of the box round it. A ball fills 0.52.


def lay_out(scene: DexterityScene) -> Layout:
    """Return the layout of a scene: the table, the placed pieces, those to be dealt, and the pincher."""
    dealt = {
        name: scene.kinds[key].design_of(number)
        for key, names in scene.dealt.items()
        for number, name in enumerate(names)
    }
    layout, kinds = lay_out_pieces(scene, scene.placed, dealt), _kinds(scene)
    jaw, keys = built_in_shape(JAW)[0], scene.pincher.model_dump(exclude_none=True)
    if scene.is_tower:
        width_mm = _lying(scene.rulebook.targets[0], layout).width_mm
        jaw, keys = tongs(width_mm), _LEVEL | {"gap_mm": min(width_mm + _SPARE_GAP_MM, WIDEST_GAP_MM)} | keys
    pincher = PincherBuild(shape=TONGS if scene.is_tower else JAW, material=PINCHER, **keys)
    return layout.replace(
        pieces=tuple(piece.replace(kind=kinds.get(piece.name, TABLE)) for piece in layout.pieces),
        shapes=layout.shapes | {pincher.shape: jaw},
        materials={PINCHER: _PADS if scene.is_tower else _RUBBER} | layout.materials,
        pincher=pincher,
    )


def _lying(name: str, layout: Layout) -> Block:
    """Return a piece as it would lie on its broadest side."""
    sides = sorted(np.subtract(*layout.shape_of(name).bounds[::-1]).tolist(), reverse=True)
    return Block(name, np.zeros(3), np.array([1.0, 0, 0]), *sides)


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
        if scene.tower and deals:
            half_mm = max(layout.shape_of(deal.pieces[0]).reach() for deal in deals) * np.sqrt(2)
            oval, deals = Oval(np.array(scene.tower.centre_mm, float), np.full(2, half_mm)), ()
        elif deals:
            oval = Oval(np.array(scene.heap.centre_mm, float), np.divide(scene.heap.size_mm, 2))
        else:
            oval = _oval_round_the_placed(scene, layout)
        super().__init__(layout, scene.rulebook, oval, deals)

    def placed(self, rng: np.random.Generator | None = None) -> Snapshot:
        """Return the poses in which the scene puts its loose pieces, and those of a tower that it deals."""
        poses = placed_poses(self._scene.placed, self.layout)
        names = [name for names in self._scene.dealt.values() for name in names]
        if self._scene.tower and names:
            poses |= self._stacked(rng.permutation(names).tolist() if rng else names)
        return poses

    def _stacked(self, names: list[str]) -> Snapshot:
        """Return the poses of pieces in square layers, each across the last, on whatever is beneath."""
        blocks, poses = [Block.of(name, self.layout.shape_of(name), pose(ORIGIN)) for name in names], {}
        count, pitch_mm = blocks[0].per_layer, max(block.width_mm for block in blocks) + SPACING_MM
        with World(self.layout, {}) as world:
            floor_mm = float(self.survey(world).ground(self.oval.centre[None])[0])
        for layer, first in enumerate(range(0, len(blocks), count)):
            heading = np.array([[1, 0], [0, 1]][layer % 2])
            for place, block in enumerate(blocks[first : first + count]):
                rotation = from_degrees(0, 0, 90 * (layer % 2) - block.yaw_deg)
                x, y = self.oval.centre + heading[::-1] * pitch_mm * (place - (count - 1) / 2)
                at = (x, y, floor_mm + block.height_mm / 2) - rotate(rotation, block.centre)
                poses[block.name] = pose(at, rotation)
            floor_mm += max(block.height_mm for block in blocks[first : first + count])
        return poses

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
