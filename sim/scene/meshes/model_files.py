"""Reads an STL, OBJ, PLY, 3MF, glTF or GLB file, and the files beside it that it names."""

import hashlib
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from sim.errors import SceneError
from sim.files.reading import describe_os_error, read_bounded
from sim.scene.meshes.formats.folder import ModelFolder
from sim.scene.meshes.formats.gltf import read_gltf
from sim.scene.meshes.formats.obj import read_obj
from sim.scene.meshes.formats.ply import read_ply
from sim.scene.meshes.formats.stl import read_stl
from sim.scene.meshes.formats.three_mf import read_3mf
from sim.scene.meshes.formats.triangles import BAD_CORNERS, MAX_FILE_BYTES, ModelError, Triangles
from sim.stages import stage

_READERS = {
    ".stl": read_stl,
    ".obj": read_obj,
    ".ply": read_ply,
    ".3mf": read_3mf,
    ".gltf": read_gltf,
    ".glb": read_gltf,
}


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Report a fault that is found in the block as a SceneError that names the model's file."""
    try:
        yield
    except ModelError as error:
        raise SceneError(f"The model {path} {error}") from None
    except FileNotFoundError:
        raise SceneError(f"The model {path} is missing. Put it back, or change the scene.") from None
    except OSError as error:
        raise SceneError(f"Cannot read the model {path}: {describe_os_error(error)}.") from error


def read_model(path: Path) -> tuple[Triangles, ModelFolder]:
    """Return all of a file's triangles, in its own units, and its folder with the images that they use.

    Raises:
        SceneError: naming the file and what is wrong with it.
    """
    with blaming(path), stage(f"Reading {path.name}"):
        if path.suffix.lower() not in _READERS:
            raise ModelError("is not an STL, OBJ, PLY, 3MF, glTF or GLB file. Export it as one.")
        data, folder = read_bounded(path, MAX_FILE_BYTES), ModelFolder(path)
        is_blank = not data or data.isspace()
        triangles = Triangles.joined([]) if is_blank else _parsed(data, path.suffix.lower(), folder)
        if not len(triangles.corners):
            raise ModelError("is empty: it has no triangles. Export it again.")
        if not np.isfinite(triangles.corners).all():
            raise ModelError(BAD_CORNERS)
        return triangles, folder


def model_digest(path: Path) -> str:
    """Return a digest of a model's file, and of each file beside it that it uses.

    Raises:
        SceneError: if the model cannot be read.
    """
    _, folder = read_model(path)
    with blaming(path):
        digest = hashlib.sha256(read_bounded(path, MAX_FILE_BYTES))
    for data in folder.files.values():
        digest.update(hashlib.sha256(data).digest())
    return digest.hexdigest()[:16]


def _parsed(data: bytes, suffix: str, folder: ModelFolder) -> Triangles:
    logging.getLogger("trimesh").setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            return _READERS[suffix](data, folder)
    except ModelError:
        raise
    except Exception as error:  # A damaged file can fail in any way.
        raise ModelError(
            f"is not a readable {suffix[1:].upper()} file. It may be cut off or damaged. Export it again."
        ) from error
