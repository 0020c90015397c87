"""A finished model, its mass figures and its files."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from tools.art.colliders import Capsule, Part
from tools.art.geometry import floats
from tools.art.surface import Surface

GLTF_AXES = floats([(1, 0, 0), (0, 0, 1), (0, -1, 0)])
GLTF_UNSIGNED_SHORT = 5123


@dataclass(frozen=True)
class Model:
    """A model's high and light meshes, its colliders, and any figures to store with them."""

    high: Surface
    light: Surface
    parts: Sequence[Part]
    figures: Mapping[str, object] = field(default_factory=dict)

    def write(self, assets: Path, name: str) -> None:
        """Write both meshes as GLB files, and the colliders, if there are any, as JSON."""
        write_glb(self.high, assets / "models" / f"{name}.glb")
        write_glb(self.light, assets / "models" / f"{name}-light.glb")
        if not self.parts:
            return
        # One part a line keeps the file short and its changes readable.
        header = _to_json({"format": 1, **self.figures}).removesuffix("}")
        parts = ",\n".join(_to_json({"kind": type(p).__name__.lower(), **asdict(p)}) for p in self.parts)
        (assets / "colliders" / f"{name}.json").write_text(f'{header}, "parts": [\n{parts}\n]}}\n')


def mass_figures(surface: Surface) -> dict[str, object]:
    """Return a watertight mesh's volume, and its inertia per unit mass about the origin."""
    mesh = surface.as_trimesh()
    if not mesh.is_volume:
        raise ValueError("mass figures need a watertight mesh that faces outward")
    inertia = np.diag(mesh.moment_inertia_frame(np.eye(4))) / mesh.volume
    return {"volume_mm3": round(float(mesh.volume), 3), "inertia_mm2": inertia}


def centred(high: Surface, light: Surface, capsules: Sequence[Capsule]) -> Model:
    """Return a free body, placed on its centre of mass and principal axes as rigid-body engines expect."""
    mesh = high.as_trimesh()
    moments, vectors = np.linalg.eigh(mesh.moment_inertia)
    axes = vectors.T[np.abs(vectors).argmax(axis=1)]
    axes = axes * np.sign(np.diag(axes))[:, None]
    if np.isclose(moments[1], moments[2], rtol=1e-3):
        # Round about X, so the other two axes are arbitrary and may as well stay.
        axes = np.eye(3)
    origin = floats(mesh.center_mass)
    high = high.in_frame(origin, axes)
    parts = [capsule.in_frame(origin, axes) for capsule in capsules]
    return Model(high, light.in_frame(origin, axes), parts, mass_figures(high))


def _to_json(record: Mapping[str, object]) -> str:
    return json.dumps(record, default=lambda array: (np.round(array, 4) + 0.0).tolist())


def write_glb(surface: Surface, path: Path) -> None:
    """Write a surface as a GLB file, in metres with Y up."""
    rotated = surface.in_frame(np.zeros(3), GLTF_AXES)
    mesh = trimesh.Trimesh(
        rotated.vertices / 1000,
        rotated.faces,
        vertex_normals=rotated.normals,
        vertex_colors=np.round(np.clip(rotated.colours, 0, 1) * 255).astype(np.uint8),
        process=False,
    )
    path.write_bytes(
        mesh.export(file_type="glb", include_normals=True, buffer_postprocessor=_shorten_indices)
    )


def _shorten_indices(buffers: dict[str, bytes], tree: dict[str, Any]) -> None:
    """Convert trimesh's 32-bit indices to 16 bits, which makes a file a fifth smaller."""
    accessor = list(tree["accessors"].values())[tree["meshes"][0]["primitives"][0]["indices"]]
    key = list(buffers)[accessor["bufferView"]]
    indices = np.frombuffer(buffers[key], "<u4")
    if indices.max() < 0xFFFF:
        # Buffers are padded to four bytes.
        buffers[key] = np.pad(indices, (0, len(indices) % 2)).astype("<u2").tobytes()
        accessor["componentType"] = GLTF_UNSIGNED_SHORT
