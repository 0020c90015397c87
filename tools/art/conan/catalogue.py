"""Every asset of the Conan scene, by name."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from tools.art.conan import beast, ground, heroes, huts, picts, pieces, plan, portraits, props, village
from tools.art.conan.sculpture import Sculpture
from tools.art.geometry import floats
from tools.art.model import Model

PEOPLE = {
    "conan": heroes.conan,
    "belit": heroes.belit,
    "pelias": heroes.pelias,
    "zogar-sag": picts.zogar_sag,
    "pict-hunter": picts.hunter,
    "pict-warrior": picts.warrior,
    "pict-archer": picts.archer,
}


def _portrait(sculpt: Callable[[], Sculpture], path: Path) -> None:
    high, _ = pieces.painted(sculpt())
    if sculpt is beast.sculpt:
        portraits.write(path, high, centre=floats((33, 0, 66)), span=48, eye=floats((0.75, -1, 0.2)))
    else:
        height = 34.8 - picts.KNEELING_DROP * (sculpt is picts.archer)
        portraits.write(path, high, centre=floats((1.5, -0.8, height)), span=22, eye=floats((1, 0.25, 0.2)))


MODELS: dict[str, Callable[[], Model]] = {
    **{name: partial(pieces.miniature, sculpt) for name, sculpt in PEOPLE.items()},
    "marches-dragon": beast.build,
    "base-ring": props.base_ring,
    "chest": props.chest,
    "gem": props.gem,
    "javelin": props.javelin,
    "breach": huts.breach,
    "village": village.build,
    **{f"roof-{number}": partial(huts.roof, number) for number in plan.huts()},
}
TEXTURES: dict[str, tuple[str, Callable[[Path], None]]] = {
    "village-ground": ("village.webp", ground.write),
    **{
        f"{name}-portrait": (f"portraits/{name}.webp", partial(_portrait, sculpt))
        for name, sculpt in {**PEOPLE, "marches-dragon": beast.sculpt}.items()
    },
}
