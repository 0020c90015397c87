"""Lists the materials' keys that the measurements leave open, and the readings that would settle them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sim.engine.layout import TABLE, Layout
from sim.lab.calibrate.experiments import posture_of
from sim.lab.calibrate.fitting import Target, decided_by_greatest, decided_by_means
from sim.lab.calibrate.measurements import Measurement, Quantity
from sim.scene.measurable import Measurable

# Each experiment measures this key of the materials.
MATERIAL_KEYS: dict[Quantity, str] = {
    "mass_g": "density_g_cm3",
    "slides_at_deg": "friction",
    "rolls_at_deg": "rolling_friction_mm",
    "bounces_to_mm": "restitution",
}


class NextReading(NamedTuple):
    """Some open keys, and the measurement that would settle them once the earlier ones have been taken."""

    what: str | None  # This is None if no piece of the scene can settle them.
    settles: list[str]


def next_readings(
    layout: Layout, pieces: Mapping[str, Measurable], used: Mapping[Quantity, Sequence[Target]]
) -> list[NextReading]:
    """Return the readings that settle every open key, friction first, given the targets that were fitted."""
    loose = {name: layout.by_name[each.piece] for name, each in pieces.items() if each.piece in layout.rows}
    postures = {name: posture_of(layout.shapes[piece.shape]) for name, piece in loose.items()}
    jaws = [layout.pincher.material] if layout.pincher else []
    # The table comes last, since a game is seldom decided on it.
    materials = [*(each.material for each in layout.pieces if each.name != TABLE), *jaws, TABLE]
    # The pieces that can give each reading are listed with the best first. A ball bounces most evenly.
    able: dict[Quantity, list[str]] = {
        "slides_at_deg": [name for name in loose if postures[name].can_slide],
        "mass_g": [name for name, piece in loose.items() if piece.mass_g is None],
        "rolls_at_deg": [name for name in loose if postures[name].is_round],
        "bounces_to_mm": sorted(loose, key=lambda name: postures[name].can_slide),
    }
    found: list[NextReading] = []
    for quantity, names in able.items():
        made_of: dict[str, str] = {}
        for name in names:
            made_of.setdefault(loose[name].material, name)
        # Density matters only to loose pieces, and rolling resistance only if some piece is round.
        wanted = [*made_of, *(() if quantity == "mass_g" else materials)]
        if names or quantity != "rolls_at_deg":
            found += _plan(quantity, list(dict.fromkeys(wanted)), made_of, used.get(quantity, ()))
    return sorted(found, key=lambda reading: reading.what is None)


def _plan(
    quantity: Quantity, materials: Sequence[str], made_of: Mapping[str, str], targets: Sequence[Target]
) -> Iterator[NextReading]:
    """Yield the readings of one quantity that settle some materials. `made_of` names a piece of each.

    The materials of those pieces come first, since a piece on its own material settles that, and can then
    settle any other.
    """

    def keys(names: Sequence[str]) -> list[str]:
        return [f"materials.{name}.{MATERIAL_KEYS[quantity]}" for name in names]

    pairs, is_mean = [target.pair for target in targets], quantity != "rolls_at_deg"
    decided = decided_by_means(pairs) if is_mean else decided_by_greatest(targets)
    for material in materials:
        known = [each for each in made_of if each in decided and quantity != "mass_g"]
        choices = [*known * is_mean, *[material] * (material in made_of), *known]
        if material in decided or not choices or (choices[0], material) in pairs:
            continue
        pairs.append((choices[0], material))
        # Once the lesser of two rolling resistances is known, an earlier reading of the pair gives the other.
        partners = {name for pair in pairs if material in pair for name in pair}
        settled = decided_by_means(pairs) if is_mean else partners
        reading = Measurement(made_of[choices[0]], quantity, (), None if quantity == "mass_g" else material)
        yield NextReading(reading.what, keys([each for each in materials if each in settled - decided]))
        decided |= settled
    if rest := [each for each in materials if each not in decided]:
        yield NextReading(None, keys(rest))
