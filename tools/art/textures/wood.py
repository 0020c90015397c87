"""Tileable oak planks, with the grain along X. The image covers 450 mm."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import fourier_gaussian

from tools.art.colour import linear, srgb
from tools.art.geometry import Floats, floats, mix, smoothstep

SIZE = 1024
PLANKS = 4
EARLY_WOOD = linear("#946440")
LATE_WOOD = linear("#573420")


def write(path: Path) -> None:
    """Draw the planks from a fixed seed, and save the image."""
    random = np.random.default_rng(11)
    planks = np.concatenate([_plank(random) for _ in range(PLANKS)])
    Image.fromarray(np.round(srgb(planks) * 255).astype(np.uint8)).save(path, quality=90)


def _plank(random: np.random.Generator) -> Floats:
    breadth = SIZE // PLANKS

    def noise(across: float, along: float) -> Floats:
        # Filtering by Fourier transform wraps round, which is what makes the plank tile.
        spectrum = np.fft.fft2(random.normal(size=(breadth, SIZE)))
        values = np.fft.ifft2(fourier_gaussian(spectrum, (across, along))).real
        return floats((values - values.mean()) / values.std())

    # A plank is a slice through nested growth rings; its wandering depth draws their arches.
    row, column = np.mgrid[:breadth, :SIZE]
    depth = 75 + 26 * np.sin(2 * np.pi * (column / SIZE + random.random())) + 4 * noise(50, 90)
    radius = (
        np.hypot(row - breadth * random.uniform(0.25, 0.75), depth) + 1.1 * noise(7, 45) + 0.3 * noise(1, 6)
    )
    season = (radius / 8 + 0.5 * np.sin(radius / 13)) % 1
    rings = smoothstep(0.2, 0.88, season) * smoothstep(1, 0.88, season)
    pores = smoothstep(1.1, 2.6, noise(0.55, 6))
    darkness = 0.22 + 0.34 * rings + 0.26 * pores + 0.07 * noise(0.8, 50) + 0.08 * noise(22, 200)
    colours = mix(EARLY_WOOD, LATE_WOOD, np.clip(darkness, 0, 1)) * random.uniform(0.86, 1.08)
    joint = 0.25 + 0.75 * smoothstep(-0.5, 2.6, np.minimum(row, breadth - 1 - row))
    return floats(colours * joint[..., None])
