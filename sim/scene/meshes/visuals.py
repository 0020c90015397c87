"""Packs a model's surface, colours and images into a visual mesh that is small enough to record."""

import io
import math
import warnings
from collections.abc import Sequence

import numpy as np
from PIL import Image

from sim.engine.geometry import Array
from sim.engine.visual_mesh import MAX_IMAGE_SIDE, MAX_LAYOUT_PIXELS, MAX_NOTES, Texture, VisualMesh, pack
from sim.scene.meshes.formats.folder import SourceImage
from sim.scene.meshes.formats.triangles import NO_IMAGE
from sim.scene.meshes.shells import welded
from sim.scene.meshes.solids import UserModel

_UNPAINTED = 0.8  # In a model that has colours, a part with none is this grey.
_PNG_BYTES_PER_PIXEL = 0.5  # An image that takes more is a photograph, and is kept as a JPEG.


def visual_mesh(
    model: UserModel, origin: Array, axes: Array, notes: Sequence[str], models: int
) -> VisualMesh:
    """Return a model as it is drawn, in the frame that has this origin and these columns as its axes.

    Its images are scaled down to its part of what a layout of so many models may hold.
    """
    surface, sources = model.surface, model.folder.images
    allowed = min(MAX_LAYOUT_PIXELS // (models + 1), MAX_IMAGE_SIDE**2)
    scale = math.sqrt(allowed / max(sum(each.image.width * each.image.height for each in sources), allowed))
    images, packed = surface.images.copy(), {}
    for number in np.unique(images[images != NO_IMAGE]).tolist():
        try:
            packed[number] = pack(_compressed(sources[number], scale))
        except Exception:  # Each of Pillow's decoders fails in its own way.
            images[images == number] = model.folder.leave_out(sources[number].name, "it is damaged")
    # Each image's triangles lie together, and those with none come last.
    surface = surface._replace(images=images).only(np.lexsort((images, images == NO_IMAGE)))
    textured = surface.images != NO_IMAGE
    fill = np.where(textured, 1, _UNPAINTED)[:, None, None]
    colours = np.where(np.isnan(surface.colours), fill, surface.colours.clip(0, 1))
    left_out = (
        f"The model {model.path.name} is drawn without {name}: {reason}."
        for name, reason in model.folder.left_out.items()
    )
    points, faces = welded(surface.corners)
    return VisualMesh(
        points=pack(((points - origin) @ axes).astype("<f4").tobytes()),
        triangles=pack(faces.astype("<u4").tobytes()),
        colours=""
        if np.isnan(surface.colours).all() and not textured.any()
        else pack((colours * 255).round().astype("u1").tobytes()),
        uvs=pack(np.nan_to_num(surface.uvs[textured]).clip(-1e6, 1e6).astype("<f4").tobytes()),
        textures=tuple(
            Texture(image=image, triangles=int((images == number).sum()), wrap=sources[number].wrap)
            for number, image in packed.items()
        ),
        notes=(*model.notes, *notes, *left_out)[:MAX_NOTES],
    )


def _compressed(source: SourceImage, scale: float) -> bytes:
    """Return an image as a PNG or JPEG file, scaled down, and opaque."""
    image = source.image
    width, height = (max(min(int(side * scale), MAX_IMAGE_SIDE), 1) for side in image.size)
    with warnings.catch_warnings(action="ignore"):
        image.draft("RGB", (width, height))
        if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip instead of scaling
            image = Image.fromarray((np.asarray(image) >> 8).astype("u1"))
        image = image.convert("RGB").resize((width, height), Image.Resampling.LANCZOS, reducing_gap=3)
    image.info.clear()
    image.save(file := io.BytesIO(), "PNG")
    if file.tell() > max(_PNG_BYTES_PER_PIXEL * width * height, 4096):
        image.save(file := io.BytesIO(), "JPEG", quality=88)
    return file.getvalue()
