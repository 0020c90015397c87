"""How surfaces take the light. Needs no Panda3D."""

from typing import NamedTuple


class Finish(NamedTuple):
    """How a surface takes the light, in each quality. The defaults are shiny plastic."""

    # In the high quality:
    roughness: float = 0.32  # from 0, the most polished, to 1
    metallic: bool = False
    # In the low quality:
    specular: float = 0.5  # the brightness of highlights, from 0 to 1
    lit: bool = True  # otherwise it shows its own colours from every side
    sphere_map: str | None = None  # a built-in picture of all that it reflects, in place of its colour
    darkens: bool = False  # it multiplies whatever is behind it, as a painted shadow does


PLASTIC = Finish()
SATIN = Finish(roughness=0.55, specular=0.12)
TABLE_TOP = Finish(roughness=0.6, lit=False)
PAINTED_SHADOW = Finish(darkens=True)
