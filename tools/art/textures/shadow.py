"""The dragon's shadow on the table, for renderers that cast none. White is unshadowed and +Y is up."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from tools.art import dragon
from tools.art.colour import srgb
from tools.art.dragon import crowned_back
from tools.art.geometry import smoothstep, sphere_directions, unit
from tools.art.occlusion import is_lit
from tools.art.surface import merge, scatter
from tools.art.textures.room import KEY_LIGHT

SIZE = 256
HALF_SPAN = 200.0
KEY_SHARE = 0.5
# The key light's angular radius, in radians, which sets the width of the penumbra.
KEY_SPREAD = 0.16


def write(path: Path) -> None:
    """Compute the dragon's soft shadow, and save it as a grey image."""
    axis = ((np.arange(SIZE) + 0.5) / SIZE * 2 - 1) * HALF_SPAN
    x, y = np.meshgrid(axis, -axis)
    table = np.stack([x, y, np.zeros_like(x)], axis=-1).reshape(-1, 3)
    blockers = scatter(merge([dragon.build().light, crowned_back.build().light]), 0.5)

    sky = sphere_directions(240)[:100]
    ambient = np.average([is_lit(table, blockers, d, 1.5) for d in sky], axis=0, weights=sky[:, 2])
    soft_box = unit(KEY_LIGHT + KEY_SPREAD * sphere_directions(32))
    key = np.mean([is_lit(table, blockers, d, 1.5) for d in soft_box], axis=0)
    light = gaussian_filter((KEY_SHARE * key + (1 - KEY_SHARE) * ambient).reshape(SIZE, SIZE), 0.9)
    # Fading to white at the border hides the edge of the card that carries the image.
    fade = smoothstep(HALF_SPAN - 3, HALF_SPAN - 45, np.maximum(np.abs(x), np.abs(y)))
    Image.fromarray(np.round(srgb(1 - (1 - light) * fade * 0.92) * 255).astype(np.uint8)).save(path)
