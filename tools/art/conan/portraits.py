"""Head-and-shoulders pictures, drawn without OpenGL so that they are the same wherever they are made."""

from pathlib import Path

import numpy as np
from PIL import Image

from tools.art.colour import srgb
from tools.art.geometry import Floats, floats, frame, unit
from tools.art.surface import Surface

SIZE = 256
OVERSAMPLING = 3
# In the picture's frame: toward the viewer, right and up.
KEY_LIGHT = unit((0.7, -0.45, 0.6))
RIM_LIGHT = unit((-0.4, 0.85, 0.4))


def write(path: Path, surface: Surface, centre: Floats, span: float, eye: Floats) -> None:
    """Draw a portrait oversampled, as `draw` frames it, and save it at its final size."""
    picture = draw(surface, centre, span, eye, SIZE * OVERSAMPLING)
    picture.resize((SIZE, SIZE), Image.Resampling.LANCZOS).save(path, quality=92)


def draw(surface: Surface, centre: Floats, span: float, eye: Floats, size: int) -> Image.Image:
    """Draw a square `span` mm across, seen from the direction `eye`."""
    seen = surface.in_frame(centre, frame(eye))
    pixels = (seen.vertices[:, 1:] * (1, -1) / span + 0.5) * size
    values = np.column_stack([seen.vertices[:, 0], seen.normals, seen.colours])
    nearest = np.zeros((size, size, 7))
    nearest[..., 0] = -np.inf
    for face in seen.faces:
        _fill(nearest, pixels[face], values[face])
    normals, colours = unit(nearest[..., 1:4]), nearest[..., 4:]
    key, rim = np.maximum(normals @ KEY_LIGHT, 0), np.maximum(normals @ RIM_LIGHT, 0)
    gloss = np.maximum(normals @ unit(KEY_LIGHT + floats((1, 0, 0))), 0) ** 30
    light = colours * (0.4 + 0.95 * key[..., None]) + (0.04 * gloss + 0.16 * rim**3)[..., None]
    rgba = np.dstack([srgb(light), np.isfinite(nearest[..., 0])])
    return Image.fromarray(np.round(rgba * 255).astype(np.uint8))


def _fill(nearest: Floats, corners: Floats, values: Floats) -> None:
    """Write a triangle's values wherever the first of them, its nearness, beats what is there."""
    sides = corners[1:] - corners[0]
    if np.linalg.det(sides) > -1e-9:  # it faces away
        return
    left, top = np.clip(np.floor(corners.min(axis=0)), 0, len(nearest)).astype(int)
    right, bottom = np.clip(np.ceil(corners.max(axis=0)) + 1, 0, len(nearest)).astype(int)
    rows, columns = np.mgrid[top:bottom, left:right]
    fractions = (np.stack([columns, rows], axis=-1) - corners[0]) @ np.linalg.inv(sides)
    mixed = values[0] + fractions @ (values[1:] - values[0])
    window = nearest[top:bottom, left:right]
    wins = (fractions >= 0).all(axis=-1) & (fractions.sum(axis=-1) <= 1) & (mixed[..., 0] > window[..., 0])
    window[wins] = mixed[wins]
