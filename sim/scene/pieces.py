"""Makes the shapes, pieces and starting poses of the pieces that a scene describes itself."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import cycle
from pathlib import Path

import numpy as np

from sim.engine import shapes
from sim.engine.geometry import Array, Pose, compose, from_degrees, inverse, pose, rotate
from sim.engine.layout import MAX_LAYOUT_BYTES, TABLE, Layout, Material, Piece, Snapshot, Stretch, Visual
from sim.engine.shapes import Shape
from sim.engine.visual_mesh import VisualMesh
from sim.errors import PileError, SceneError
from sim.scene.built_in import table_top
from sim.scene.lowering import resting_rise_mm
from sim.scene.piece_keys import PieceDesign, PlacedPiece, supports_of
from sim.scene.schema import Scene

MAX_SCENE_TRIANGLES = 300_000

_COLOURS = ("#d9b382", "#d95f4b", "#4f8fd1", "#6fb567", "#e8c547", "#9a6fc4")
_SHAPE_KEYS = {"box": "box_mm", "sphere": "sphere_mm", "cylinder": "cylinder_mm", "model": "model"}
_MODEL_SIZES_MM = (2, 2000)  # The longest side of a model must be within these limits, once it is scaled.
_TABLE_WOOD = Material(friction=0.5, restitution=0.2, density_g_cm3=0.7)
_DECIMALS = 6  # Heights are rounded, so that `on` gives the same pose as a height written in the scene.


def lay_out_pieces(
    scene: Scene, placed: Sequence[PlacedPiece], unplaced: Mapping[str, PieceDesign] | None = None
) -> Layout:
    """Return the layout of the table, the placed pieces, and then any named ones that a game will place.

    A piece's kind is its shape: "box", "sphere", "cylinder" or "model". Pieces of one form share a shape,
    and unplaced ones of one design share a colour.

    Raises:
        SceneError: if a model cannot be used.
        PileError: if a fixed piece, or one beneath it, misses its support.
    """
    designs: dict[str, PieceDesign] = {piece.name: piece for piece in placed}
    designs |= unplaced or {}
    _check_triangles({each.form: Path(each.model) for each in designs.values() if each.model}.values())

    @cache
    def places() -> Array:
        """Return where the placed pieces start. Only a model with a sealed cavity needs to know."""
        if not any(piece.on for piece in placed):
            return np.array([piece.position_mm for piece in placed])
        filled = _unfixed_layout(scene, designs, lambda model: ())
        return np.array([at[:3] for at in _poses(placed, filled, placed).values()])

    layout = _unfixed_layout(scene, designs, lambda model: _neighbours(model, placed, places))
    fixed = _poses(placed, layout, [piece for piece in placed if piece.fixed])
    pieces = (
        each.replace(fixed_at=fixed[each.name]) if each.name in fixed else each for each in layout.pieces
    )
    layout = layout.replace(pieces=tuple(pieces))
    if layout.surfaces and len(layout.model_dump_json()) > MAX_LAYOUT_BYTES:
        raise SceneError(
            f"The scene's models take over {MAX_LAYOUT_BYTES // 10**6} MB in all, too much to record. "
            "Give them fewer triangles, hulls or images."
        )
    return layout


def placed_poses(placed: Sequence[PlacedPiece], layout: Layout) -> Snapshot:
    """Return the pose in which each placed piece that moves starts.

    Raises:
        PileError: if a piece misses its support. The lab counts such a design as one that does not stand.
    """
    return _poses(placed, layout, [piece for piece in placed if piece.name in layout.rows])


def _poses(placed: Sequence[PlacedPiece], layout: Layout, wanted: Sequence[PlacedPiece]) -> dict[str, Pose]:
    """Return the poses of some of the placed pieces. Only they and those beneath them are lowered."""
    by_name, supports = {piece.name: piece for piece in placed}, supports_of(placed)
    needed = {piece.name for piece in wanted}
    for name, support in reversed(supports.items()):
        if name in needed:
            needed.add(support)
    poses = {name: at for name in needed if (at := layout.by_name[name].fixed_at)}
    lowering = [name for name in supports if name in needed and name not in poses]
    for piece in (by_name[name] for name in needed - poses.keys()):
        rotation = compose(from_degrees(*piece.rotation_deg), layout.shape_of(piece.name).axes)
        poses[piece.name] = pose((*piece.position_mm, 0)[:3], rotation)
    for name in lowering:
        at, support = poses[name], supports[name]
        height_mm = resting_rise_mm(layout.shape_of(name), at, layout.shape_of(support), poses[support])
        if height_mm is None:
            x, y = poses[support][:2]
            raise PileError(
                f"{name} is on {'the table' if support == TABLE else support}, but lowered at "
                f"[{at[0]:g}, {at[1]:g}] it misses. Move its position_mm towards [{x:g}, {y:g}]."
                if at[:2] != (x, y)
                else f"{name} is on {support}, but it passes through the opening. Put it on what is beneath."
            )
        poses[name] = pose((*at[:2], round(height_mm, _DECIMALS)), at[3:])
    return {piece.name: poses[piece.name] for piece in wanted}


def _unfixed_layout(
    scene: Scene, designs: Mapping[str, PieceDesign], neighbours: Callable[[PieceDesign], Iterable[Array]]
) -> Layout:
    """Return the layout in which only the table has its place."""
    table, slab = table_top(scene)
    pieces, solids = [table], {TABLE: slab}
    models = len({design.form for design in designs.values() if design.model})
    colours = dict(zip(dict.fromkeys(designs.values()), cycle(_COLOURS), strict=False))
    surfaces: dict[str, VisualMesh] = {}
    keys: dict[object, str] = {}
    for name, design in designs.items():
        kind = next(kind for kind, field in _SHAPE_KEYS.items() if getattr(design, field))
        key = keys.setdefault(design.form, f"{kind} {len(keys) + 1}")
        if key not in solids and design.model:
            from sim.scene.meshes.model_shapes import model_shape

            least_mm, most_mm = (size / design.scale for size in _MODEL_SIZES_MM)
            shape, surfaces[key] = model_shape(
                design, (least_mm, most_mm), design.is_fixed, models, neighbours(design)
            )
            solids[key] = shape.scaled(design.scale)
        elif key not in solids:
            solids[key] = _primitive(design).scaled(design.scale)
        look = Visual(colour=design.colour or colours[design])
        if design.model:
            look = look.replace(surface=key, stretch=Stretch(across=design.scale, up=design.scale))
        pieces.append(
            Piece(
                name=name,
                kind=kind,
                shape=key,
                material=design.material,
                look=look if design.colour else look.coloured(surfaces.get(key), look.colour),
                mass_g=design.mass_g,
            )
        )
    materials = {TABLE: _TABLE_WOOD} | scene.materials
    return Layout(
        physics=scene.physics, materials=materials, shapes=solids, pieces=tuple(pieces), surfaces=surfaces
    )


def _neighbours(
    model: PieceDesign, placed: Sequence[PlacedPiece], places: Callable[[], Array]
) -> Iterator[Array]:
    """Yield where the other pieces start, in the unscaled frame of each placed piece of a model's form."""
    for row, piece in enumerate(placed):
        if piece.form == model.form:
            starts = places()
            offsets = (np.delete(starts, row, axis=0) - starts[row]) / model.scale
            yield rotate(inverse(from_degrees(*piece.rotation_deg)), offsets)


def _check_triangles(models: Iterable[Path]) -> None:
    """Refuse a scene with too many triangles, before the slow work of splitting any model into hulls."""
    if not (paths := list(models)):
        return
    # These are slow to import.
    from sim.scene.meshes.model_files import read_model
    from sim.scene.meshes.scans import MAX_KEPT, kept_count

    if len(paths) * MAX_KEPT <= MAX_SCENE_TRIANGLES:
        return
    triangles = 0
    for path in paths:
        if (triangles := triangles + kept_count(len(read_model(path)[0].corners))) > MAX_SCENE_TRIANGLES:
            raise SceneError(
                f"The scene's models have over {MAX_SCENE_TRIANGLES:,} triangles in all. Simplify them."
            )


def _primitive(design: PieceDesign) -> Shape:
    if design.box_mm:
        return shapes.box(design.box_mm)
    if design.cylinder_mm:
        return shapes.cylinder(*design.cylinder_mm)
    assert design.sphere_mm, "the schema demands one shape"
    return shapes.sphere(design.sphere_mm)
