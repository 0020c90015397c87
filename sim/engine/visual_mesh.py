"""A user's model as it is drawn, packed so that it travels inside a layout."""

import base64
import io
import warnings
from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from sim.engine.geometry import Array
from sim.frozen import Frozen

if TYPE_CHECKING:
    from PIL import Image

GAMMA = 2.2  # A stored colour, raised to this power, is linear light.
MAX_TEXTURES = 64  # One mesh has at most this many.
MAX_NOTES = 10
MAX_IMAGE_SIDE = 2048
MAX_LAYOUT_PIXELS = 4 * MAX_IMAGE_SIDE**2  # This limits all of a layout's images together.

Wrap = Literal["repeat", "clamp", "mirror"]


def pack(data: bytes) -> str:
    """Return bytes as text that fits in JSON."""
    return base64.b64encode(data).decode()


class Texture(Frozen):
    """An image, and how many of a mesh's triangles it covers: those after the previous texture's."""

    image: str  # base64 of a PNG or JPEG file in RGB
    triangles: Annotated[int, Field(ge=1)]
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")  # One mode is for U, and the other for V.

    def opened(self, decode: bool = True) -> "Image.Image":
        """Return the image, or without `decode` only its header.

        Raises:
            ValueError: if it is damaged, too large or of another kind, as it may be in a stranger's file.
        """
        from PIL import Image  # Only models with images need it.

        try:
            with warnings.catch_warnings(action="ignore"):
                image = Image.open(io.BytesIO(base64.b64decode(self.image)), formats=("PNG", "JPEG"))
                if image.mode != "RGB" or max(image.size) > MAX_IMAGE_SIDE:
                    raise ValueError("not as it would have been packed")
                if decode:
                    image.load()
        except Exception as error:  # Each of Pillow's decoders fails in its own way.
            raise ValueError("a model's image is damaged or too large") from error
        return image


class VisualMesh(Frozen):
    """A triangle mesh that is only drawn. Its arrays are stored as base64 of little-endian numbers."""

    points: str  # float32 x, y, z in mm, in the frame of the piece's shape
    triangles: str  # uint32 corners
    colours: str = ""  # a byte of red, green and blue for each corner of each triangle; empty if it has none
    uvs: str = ""  # float32 u, v from an image's bottom left, for each corner of each textured triangle
    textures: Annotated[tuple[Texture, ...], Field(max_length=MAX_TEXTURES)] = ()
    # Sentences for the model's author, on what could not be kept of it.
    notes: Annotated[tuple[str, ...], Field(max_length=MAX_NOTES)] = ()

    def arrays(self) -> tuple[Array, NDArray[np.uint32]]:
        """Return the points in mm, and the three point indices of each triangle."""
        points = np.frombuffer(base64.b64decode(self.points), "<f4").reshape(-1, 3).astype(float)
        return points, np.frombuffer(base64.b64decode(self.triangles), "<u4").reshape(-1, 3)

    def corner_colours(self) -> Array:
        """Return red, green and blue from 0 to 1 for each corner of each triangle, or no rows."""
        colours: Array = np.frombuffer(base64.b64decode(self.colours), "u1").reshape(-1, 3) / 255
        return colours

    def corner_uvs(self) -> Array:
        """Return the place in its image of each corner of each textured triangle."""
        return np.frombuffer(base64.b64decode(self.uvs), "<f4").reshape(-1, 2).astype(float)

    def pixels(self) -> int:
        """Return how many pixels its images have in all."""
        images = (texture.opened(decode=False) for texture in self.textures)
        return sum(image.width * image.height for image in images)

    @model_validator(mode="after")
    def _check_triangles(self) -> Self:
        points, triangles = self.arrays()
        if not (len(triangles) and triangles.max() < len(points) and np.isfinite(points).all()):
            raise ValueError("a model's triangles do not fit its points")
        textured, uvs = sum(texture.triangles for texture in self.textures), self.corner_uvs()
        if len(self.corner_colours()) not in (0, triangles.size) or not (
            len(uvs) == 3 * textured <= triangles.size and np.isfinite(uvs).all()
        ):
            raise ValueError("a model's colours do not fit its triangles")
        return self
