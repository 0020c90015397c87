"""The light of a warm room, from soft boxes, as reflections and shadows show it."""

from pathlib import Path

import numpy as np
from panda3d.core import Filename, LVecBase3f, PTA_uchar, SamplerState, Texture
from PIL import Image
from simplepbr import EnvMap

from tools.art.colour import srgb
from tools.art.geometry import Floats, floats, frame, length, mix, smoothstep, unit

KEY_LIGHT = unit((-0.45, -0.35, 0.82))
# Direction, half-width and half-height as tangents, and radiance.
SOFT_BOXES = (
    (KEY_LIGHT, 0.36, 0.26, (5.0, 4.6, 4.0)),
    (unit((0.85, -0.2, 0.42)), 0.18, 0.34, (1.7, 1.9, 2.2)),
    (unit((0.1, 0.8, 0.55)), 0.5, 0.12, (2.2, 1.9, 1.5)),
    (unit((-0.1, -1, 0.05)), 0.7, 0.14, (0.8, 0.7, 0.55)),
)
# The table is far paler here than it is drawn, or gold would look brown from below.
TABLE = floats((0.54, 0.40, 0.25))
WALL = floats((0.17, 0.14, 0.12))
CEILING = floats((0.36, 0.35, 0.35))
GOLD = floats((1.0, 0.53, 0.075))
CUBE_SIZE = 64
SPHERE_SIZE = 128


def radiance(directions: Floats) -> Floats:
    """Return the colour of the light that arrives from each direction in the room."""
    height = directions[..., 2]
    light = mix(mix(WALL, CEILING, smoothstep(0.1, 0.9, height)), TABLE, smoothstep(0.1, -0.25, height))
    for direction, half_width, half_height, colour in SOFT_BOXES:
        ahead, left, up = np.moveaxis(directions @ frame(direction).T, -1, 0)
        reach = ((left / half_width) ** 4 + (up / half_height) ** 4) ** 0.25 / np.maximum(ahead, 1e-6)
        light = light + smoothstep(1.25, 0.75, reach)[..., None] * (ahead > 0)[..., None] * floats(colour)
    return light


def write_gold(path: Path) -> None:
    """Write a sphere map: a golden ball in the room, as seen from the player's seat."""
    axis = (np.arange(SPHERE_SIZE) + 0.5) / SPHERE_SIZE * 2 - 1
    right, up = np.meshgrid(axis, -axis)
    facing = np.sqrt(np.maximum(1 - right**2 - up**2, 0))
    view = frame((0, 1, -1))
    normals = unit(np.stack([-facing, -right, up], axis=-1)) @ view
    reflected = view[0] - 2 * (normals @ view[0])[..., None] * normals
    sheen = 0.75 * np.maximum(normals @ KEY_LIGHT, 0)[..., None] ** 3
    # Extra contrast stands in for the dark reflections of neighbours, which make metal read as metal.
    light = GOLD * (1.9 * radiance(reflected) ** 1.5 + sheen)
    # Highlights roll off toward white, as a tone mapper would take them.
    Image.fromarray(np.round(srgb(1 - np.exp(-1.5 * light)) * 255).astype(np.uint8)).save(path)


def write_environment(path: Path) -> None:
    """Write the room as simplepbr's image-based lighting.

    simplepbr's own filter takes too few samples for small bright lights, so this one sums every texel.
    """
    environment = EnvMap(_cube_texture("room"), skip_prepare=True)
    environment.filtered_env_map = filtered = _cube_texture("room-filtered")
    filtered.minfilter = SamplerState.FT_linear_mipmap_linear

    texels = _cube_texels(24).reshape(-1, 3)
    directions, solid_angles = unit(texels), (2 / 24) ** 2 / length(texels) ** 3
    light = radiance(directions)
    for level, sharpness in enumerate((250, 50, 12, 4, 2, 1), start=1):
        cosines = unit(_cube_texels(CUBE_SIZE >> level)).reshape(-1, 3) @ directions.T
        weights = np.exp(sharpness * (cosines - 1)) * solid_angles
        image = PTA_uchar()
        image.set_data(_texture_bytes(weights @ light / weights.sum(axis=1, keepdims=True)))
        filtered.set_ram_mipmap_image(level, image)
    for index, coefficient in enumerate(_irradiance_basis(directions) * solid_angles @ light):
        environment.sh_coefficients[index] = LVecBase3f(*coefficient)
    environment.write(Filename.from_os_specific(str(path)))


def _cube_texels(size: int) -> Floats:
    """Return texel centres on the unit cube, in OpenGL's order of faces."""
    axis = (np.arange(size) + 0.5) / size * 2 - 1
    s, t = np.meshgrid(axis, axis)
    one = np.ones_like(s)
    faces = (one, -t, -s), (-one, -t, s), (s, one, t), (s, -one, -t), (s, -t, one), (-s, -t, -one)
    return np.stack([np.stack(face, axis=-1) for face in faces])


def _cube_texture(name: str) -> Texture:
    texture = Texture(name)
    texture.setup_cube_map(CUBE_SIZE, Texture.T_float, Texture.F_rgb16)
    texture.set_ram_image(_texture_bytes(radiance(unit(_cube_texels(CUBE_SIZE)))))
    texture.magfilter = SamplerState.FT_linear
    return texture


def _texture_bytes(light: Floats) -> bytes:
    """Return colours as a texture's bytes, blue first as Panda3D stores them."""
    return light[..., ::-1].astype(np.float32).tobytes()


def _irradiance_basis(directions: Floats) -> Floats:
    """Return spherical harmonics in simplepbr's order, each band weighted by the cosine lobe."""
    x, y, z = directions.T
    constant = [np.full_like(x, 0.282095)]
    first = 0.488603 * np.stack([x, z, y])
    second = [
        *(1.092548 * np.stack([x * z, y * z, x * y])),
        0.315392 * (3 * z * z - 1),
        0.546274 * (x * x - y * y),
    ]
    return np.pi * np.vstack([constant, 2 / 3 * first, floats(second) / 4])
