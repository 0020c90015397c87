"""Makes a user's model into a sound solid, in mm with Z up."""

import warnings
from pathlib import Path
from typing import Any

import networkx
import numpy as np
import trimesh

from sim.errors import SceneError
from sim.scene.meshes.model_files import read_mesh
from sim.scene.schema import MM_PER_UNIT, ModelSource

_THINNEST_MM = 0.2
_SMALL_HOLE = 0.3  # across, as a fraction of the model's diagonal
_TO_Z_UP = {"x": [1, 2, 0], "y": [0, 2, 1], "z": [0, 1, 2]}


def load_model(source: ModelSource, sizes_mm: tuple[float, float]) -> Any:
    """Read a model, and repair its small holes and flipped faces. `sizes_mm` bounds its longest side.

    Raises:
        SceneError: naming the file and what is wrong with it.
    """
    assert source.model, "only called for a piece that has a model"
    path = Path(source.model)
    mesh = read_mesh(path)
    # glTF defines its units and up axis; the other formats say nothing, and mostly mean these.
    units = source.units or ("m" if path.suffix.lower() == ".glb" else "mm")
    up = source.up or ("y" if path.suffix.lower() == ".glb" else "z")
    points = mesh.vertices[:, _TO_Z_UP[up]] * MM_PER_UNIT[units] * (1, -1 if up == "y" else 1, 1)
    _check_size(path, float(np.ptp(points[mesh.faces.ravel()], axis=0).max()), units, sizes_mm)
    return _repaired(path, trimesh.Trimesh(points, mesh.faces, process=False))


def _check_size(path: Path, longest: float, units: str, sizes_mm: tuple[float, float]) -> None:
    low, high = sizes_mm
    if not low <= longest <= high:
        fitting = [
            f'"{name}"'
            for name, mm in MM_PER_UNIT.items()
            if low <= longest * mm / MM_PER_UNIT[units] <= high
        ]
        advice = (
            f"Are its units wrong? Try units = {' or '.join(fitting)}."
            if fitting
            else "Check its units and scale."
        )
        raise SceneError(
            f"The model {path} is too {'small' if longest < low else 'large'}: read in {units} it is "
            f"{longest:.4g} mm long, and this piece must be {low:g} to {high:g} mm. {advice}"
        )


def _is_touching_solids(mesh: Any) -> bool:
    """Say whether a mesh is closed parts that share corners, as in a CAD assembly.

    Repairs would take their joints for faults.
    """
    if not len(mesh.faces) or mesh.is_watertight:
        return False
    there, back = (np.sort(mesh.edges @ weights) for weights in ((2**32, 1), (1, 2**32)))
    repeats = len(mesh.faces) - mesh.unique_faces().sum()
    with warnings.catch_warnings(action="ignore"):
        return bool(
            np.array_equal(there, back)
            and 2 * repeats < len(mesh.faces)
            and mesh.volume > 1e-6 * mesh.scale**3
        )


def _repaired(path: Path, mesh: Any) -> Any:
    mesh.merge_vertices(digits_vertex=4)
    mesh.update_faces((np.diff(np.sort(mesh.faces), axis=1) > 0).all(axis=1))
    if _is_touching_solids(mesh):
        mesh.remove_unreferenced_vertices()
        return mesh
    mesh.update_faces(mesh.unique_faces())
    mesh.remove_unreferenced_vertices()
    centred = mesh.vertices - mesh.vertices.mean(axis=0) if len(mesh.vertices) else np.zeros((3, 3))
    if np.ptp(centred @ np.linalg.eigh(centred.T @ centred)[1][:, 0]) < _THINNEST_MM:
        raise SceneError(f"The model {path} is flat, so it has no volume. Give it a thickness.")
    open_edges = mesh.edges[trimesh.grouping.group_rows(mesh.edges_sorted, require_count=1)]
    for rim in networkx.connected_components(networkx.from_edgelist(open_edges.tolist())):
        across = np.ptp(mesh.vertices[list(rim)], axis=0).max()
        if across > _SMALL_HOLE * mesh.scale and len(rim) > 4:
            raise SceneError(
                f"The model {path} has a hole {across:.0f} mm across, too large to mend. Close it."
            )
    with warnings.catch_warnings(action="ignore"):
        trimesh.repair.fill_holes(mesh, use_fan=True)
        trimesh.repair.fix_normals(mesh, multibody=True)
        if not mesh.volume > 1e-4 * mesh.convex_hull.volume:
            raise SceneError(f"The model {path} is a flat or open shell with no volume. Make it solid.")
    return mesh
