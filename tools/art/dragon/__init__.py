"""The sleeping dragon. Its spine runs along X, and its neck and tail curl toward the player at -Y."""

from functools import cache

from tools.art.colliders import fit_hull
from tools.art.dragon import body, head, trunk, wings
from tools.art.dragon.figure import Figure
from tools.art.model import Model
from tools.art.occlusion import shaded

BACK = {
    "width_mm": trunk.WIDTH,
    "breadth_mm": trunk.BREADTH,
    "floor_mm": trunk.FLOOR,
    "depth_mm": trunk.DEPTH,
}


@cache
def build() -> Model:
    """Build the sleeping dragon in both qualities, with its colliders."""
    high, light = Figure(fine=True), Figure(fine=False)
    for figure in high, light:
        for part in body, wings, head:
            part.add_to(figure)
    return Model(
        shaded(high.surface(), texel=0.9, darkest=0.22),
        shaded(light.surface(), texel=1.4, darkest=0.42),
        trunk.hulls() + [fit_hull(name, cloud) for name, cloud in high.clouds],
        {"back": BACK},
    )
