"""Turns a sandbox scene into the layout that the engine builds, and a table laid by hand into a scene."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import count, cycle
from pathlib import Path

import numpy as np

from sim.core.free_table import TableState, grouped, with_spares
from sim.core.records import Checkpoint
from sim.engine import shapes
from sim.engine.geometry import ORIGIN, Array, Pose, compose, from_degrees, inverse, pose, rotate, vector
from sim.engine.layout import MAX_LAYOUT_BYTES, TABLE, Layout, Material, Piece, Snapshot, Visual, inventory
from sim.engine.shapes import Shape
from sim.engine.visual_mesh import VisualMesh
from sim.errors import SceneError
from sim.games.sandbox.schema import SandboxPiece, SandboxScene
from sim.scene.built_in import table_top
from sim.scene.load import vary
from sim.scene.paths import is_file

_SANDBOX_COLOURS = ("#d9b382", "#d95f4b", "#4f8fd1", "#6fb567", "#e8c547", "#9a6fc4")
_SANDBOX_KINDS = {"box": "box_mm", "sphere": "sphere_mm", "cylinder": "cylinder_mm", "model": "model"}
_MODEL_SIZES_MM = (2, 2000)  # The longest side of a model must be within these limits.
MAX_SCENE_TRIANGLES = 300_000
_NAME_STEM = 72  # A spare's name is cut to this length, so that a scene can hold it with its number.
_TABLE_WOOD = Material(friction=0.5, restitution=0.2, density_g_cm3=0.7)


_DECIMALS = 3


def written_poses(scene: SandboxScene, layout: Layout) -> Snapshot:
    """Return the pose in which the scene puts each moving piece."""
    moving = (piece for piece in scene.pieces if piece.name in layout.rows)
    return {piece.name: _written_pose(piece, layout.shape_of(piece.name)) for piece in moving}


def _written_pose(piece: SandboxPiece, shape: Shape) -> Pose:
    return pose(piece.position_mm, compose(from_degrees(*piece.rotation_deg), shape.axes))


def lay_out(scene: SandboxScene) -> Layout:
    """Return the table and the scene's pieces. Pieces of the same form share one shape."""
    table, slab = table_top(scene)
    pieces, solids = [table], {TABLE: slab}
    models = {piece.form: Path(piece.model) for piece in scene.pieces if piece.model}
    _check_triangles(models.values())
    surfaces: dict[str, VisualMesh] = {}
    keys: dict[object, str] = {}
    for written, colour in zip(scene.pieces, cycle(_SANDBOX_COLOURS)):
        kind = next(kind for kind, field in _SANDBOX_KINDS.items() if getattr(written, field))
        key = keys.setdefault(written.form, f"{kind} {len(keys) + 1}")
        if key not in solids and written.model:
            from sim.scene.meshes.model_shapes import model_shape

            solids[key], surfaces[key] = model_shape(
                written, _MODEL_SIZES_MM, written.fixed, len(models), _neighbours(scene, written)
            )
        elif key not in solids:
            solids[key] = _primitive(written)
        visual = Visual(surface=key if written.model else None, colour=written.colour or colour)
        pieces.append(
            Piece(
                name=written.name,
                kind=kind,
                shape=key,
                material=written.material,
                look=visual if written.colour else visual.coloured(surfaces.get(key), colour),
                fixed_at=_written_pose(written, solids[key]) if written.fixed else None,
                mass_g=written.mass_g,
            )
        )
    materials = {TABLE: _TABLE_WOOD} | scene.materials
    layout = Layout(
        physics=scene.physics, materials=materials, shapes=solids, pieces=tuple(pieces), surfaces=surfaces
    )
    if models and len(layout.model_dump_json()) > MAX_LAYOUT_BYTES:
        raise SceneError(
            f"The scene's models take over {MAX_LAYOUT_BYTES // 10**6} MB in all, too much to record. "
            "Give them fewer triangles, hulls or images."
        )
    return layout


def _neighbours(scene: SandboxScene, model: SandboxPiece) -> Iterator[Array]:
    """Yield where the other pieces start, in the frame of each piece that has this one's form."""
    places = np.array([piece.position_mm for piece in scene.pieces])
    for row, piece in enumerate(scene.pieces):
        if piece.form == model.form:
            offsets = np.delete(places, row, axis=0) - places[row]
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


def _primitive(piece: SandboxPiece) -> Shape:
    if piece.box_mm:
        return shapes.box(piece.box_mm)
    if piece.cylinder_mm:
        return shapes.cylinder(*piece.cylinder_mm)
    assert piece.sphere_mm, "the schema demands one shape"
    return shapes.sphere(piece.sphere_mm)


def _sort_key(piece: Piece) -> Hashable:
    return piece.shape, piece.material, piece.look, piece.mass_g, piece.fixed_at


def sorts_of(layout: Layout) -> list[list[Piece]]:
    """Return the moving pieces in lists of those that are alike, with the spares last in each."""
    return grouped(layout.moving, _sort_key)


def add_spares(scene: SandboxScene, layout: Layout) -> Layout:
    """Return the layout with spare copies of its moving pieces, named as in `marble (2)`."""
    taken = set(layout.by_name)

    def name(original: str, number: int) -> str:
        names = (f"{original[:_NAME_STEM]} ({later})" for later in count(number + 1))
        taken.add(free := next(each for each in names if each not in taken))
        return free

    return with_spares(layout, [sort[0] for sort in sorts_of(layout)], name)


def fits(scene: SandboxScene, layout: Layout) -> bool:
    """Say whether a recorded layout has the scene's pieces, spares that copy them, and no pincher."""
    spares = {_sort_key(piece) for piece in layout.pieces if piece.spare}
    if not spares <= {_sort_key(piece) for piece in layout.moving if not piece.spare}:
        return False
    written = {(piece.name, piece.fixed) for piece in scene.pieces}
    return not layout.pincher and {(name, fixed) for name, _, fixed in inventory(layout.pieces)} == written


def laid_scene(scene: SandboxScene, layout: Layout, checkpoint: Checkpoint) -> tuple[SandboxScene, list[str]]:
    """Return the scene whose pieces start as they lie, with locked ones fixed, and notes for the user.

    Raises:
        SceneError: if the file of a piece's model is not on this computer, or a scene's limit is passed.
    """
    from trimesh.transformations import euler_from_quaternion  # This is slow to import.

    state, written = TableState.of(checkpoint), {piece.name: piece for piece in scene.pieces}
    for sort in sorts_of(layout):
        like = next(written[piece.name] for piece in sort if not piece.spare)
        written |= {piece.name: like.replace(name=piece.name) for piece in sort if piece.spare}
    pieces = []
    for piece in layout.pieces:
        if piece.name == TABLE or not (piece.fixed_at or piece.name in checkpoint.pieces):
            continue
        laid = written[piece.name]
        if laid.model and not is_file(Path(laid.model)):
            raise SceneError(f"The model of {piece.name}, {laid.model}, is not on this computer.")
        # A colour that is not written would follow the pieces' order.
        if piece.look and not piece.look.own_colours:
            laid = laid.replace(colour=piece.look.colour)
        if at := checkpoint.pieces.get(piece.name):
            x, y, z, w = compose(at[3:], inverse(layout.shapes[piece.shape].axes))
            angles = np.degrees(euler_from_quaternion((w, x, y, z), "sxyz"))
            laid = laid.replace(
                position_mm=vector(np.round(at[:3], _DECIMALS) + 0),
                rotation_deg=vector(np.round(angles, _DECIMALS) + 0),
                fixed=piece.name in state.locked,
                velocity_mm_s=ORIGIN,
                spin_deg_s=ORIGIN,
            )
        pieces.append(laid)
    notes = [
        f"Its pieces, {len(pieces)} in all, start where they lie now.",
        "Those that are locked are fixed in it." * bool(state.locked),
        "Life counters are kept in the recording only." * bool(state.life),
    ]
    saved = vary(scene, {"pieces": [piece.model_dump(mode="json") for piece in pieces]})
    return saved, list(filter(None, notes))
