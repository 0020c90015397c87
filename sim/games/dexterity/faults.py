"""Finds the targets that the pincher can never take, for `check` to explain."""

import math
from collections.abc import Iterator

from sim.engine.backend import NEWTON
from sim.engine.layout import WIDEST_GAP_MM
from sim.engine.limbs import limbs_of
from sim.engine.pincher import REACH_MM
from sim.games.dexterity import wording
from sim.games.dexterity.pile import Arena
from sim.games.dexterity.rules import CLEAR_MM
from sim.spelling import listed

_LEAST_ROOM_MM = 1.0  # Jaws that open less than this much wider than a piece cannot get round it.
_GOOD_ROOM_MM = 4.0


def too_wide(arena: Arena, scale_key: str | None = None) -> Iterator[str]:
    """Yield a sentence for each kind with a target that the jaws cannot straddle anywhere.

    A game whose jaws cannot be widened gives the key that shrinks its targets.
    """
    layout = arena.layout
    assert layout.pincher, "a dexterity game has a pincher"
    gap_mm = layout.pincher.gap_mm
    for kind in (kind for kind in arena.book.kinds if kind.take is not None):
        shapes = (layout.shapes[key] for key in {layout.by_name[name].shape for name in kind.pieces})
        width_mm = max(2 * min(limb.radius for limb in limbs_of(shape)) for shape in shapes)
        if width_mm + _LEAST_ROOM_MM > gap_mm:
            needed_mm = math.ceil(round(width_mm, 1) + _GOOD_ROOM_MM)
            advice = f"Lower {scale_key or f'kinds.{kind.key}.scale'}"
            if not scale_key and needed_mm <= WIDEST_GAP_MM:
                advice += f", or raise pincher.gap_mm to {needed_mm}"
            yield (
                f"The jaws are too narrow for {wording.some(1, kind.noun)}: they open to {gap_mm:g} mm, "
                f"and its narrowest part is {width_mm:.3g} mm wide. {advice}."
            )


def too_heavy(arena: Arena) -> Iterator[str]:
    """Yield a sentence for each kind with a target that outweighs the hand's lift or the jaws' friction."""
    layout, pincher = arena.layout, arena.layout.pincher
    assert pincher, "a dexterity game has a pincher"
    for kind in (kind for kind in arena.book.kinds if kind.take is not None):
        piece = max((layout.by_name[name] for name in kind.pieces), key=layout.mass_g)
        friction = math.sqrt(math.prod(layout.materials[each.material].friction for each in (piece, pincher)))
        limits_n = {"push_force_n": pincher.push_force_n, "grip_force_n": 2 * friction * pincher.grip_force_n}
        weight_n = layout.mass_g(piece) * layout.physics.gravity_mm_s2 / NEWTON
        if weak := [f"pincher.{key}" for key, limit_n in limits_n.items() if limit_n < weight_n]:
            yield (
                f"The pincher is too weak to lift {wording.some(1, kind.noun)} of "
                f"{layout.mass_g(piece):.3g} g. Make it lighter, or raise {listed(weak)}."
            )


def out_of_reach(arena: Arena) -> Iterator[str]:
    """Yield a sentence if the pincher cannot get over the pile, and one if it cannot get out to it."""
    assert arena.layout.pincher, "a dexterity game has a pincher"
    reach_mm, placed = arena.layout.pincher.reach_mm, arena.placed()
    places = {name: placed[name][:3] for name in arena.book.targets if name in placed}
    top_mm = max([arena.crest_mm, *(z for _, _, z in places.values())])
    if top_mm + CLEAR_MM > reach_mm:
        yield (
            f"The pincher reaches only {reach_mm:g} mm high, and must lift pieces clear of {top_mm:.0f} mm. "
            "Raise pincher.reach_mm."
        )
    if far := [name for name, (x, y, _) in places.items() if max(abs(x), abs(y)) > REACH_MM]:
        yield (
            f"The pincher reaches {REACH_MM:g} mm from the table's middle, which is short of "
            f"{wording.few(far)}. Change position_mm."
        )
