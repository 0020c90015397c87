"""Conversion between sRGB, in which colours are chosen, and the linear light in which they are mixed."""

import numpy as np

from tools.art.geometry import Floats, floats

WHITE = floats((1, 1, 1))


def linear(hex_code: str) -> Floats:
    """Convert an sRGB code such as "#ff8000" to linear red, green and blue."""
    encoded = floats(list(bytes.fromhex(hex_code.removeprefix("#")))) / 255
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


def srgb(light: Floats) -> Floats:
    """Convert linear light to sRGB values, clipped to between 0 and 1."""
    clipped = np.clip(light, 0, 1)
    return np.where(clipped <= 0.0031308, clipped * 12.92, 1.055 * clipped ** (1 / 2.4) - 0.055)
