"""The game's entry in the registry."""

from sim.core.definition import GameDef
from sim.core.players import Seating
from sim.engine.layout import Arrangement
from sim.pincher.pile_geometry import PileGeometry
from sticks.game import Sticks
from sticks.layout import STICK, fits, lay_out
from sticks.schema import SticksScene

SEATING = Seating(
    bots=("random",),
    counts=range(1, 5),
    how_many="1 to 4 players",
    opponent="random",
    autoplayers=("random", "random"),
)

DEFINITION = GameDef(
    scene_type=SticksScene,
    lay_out=lay_out,
    fits=fits,
    start=lambda scene, layout, seed: Sticks(layout, seed),
    arrangement=lambda scene: Arrangement.HEAP,
    seating=lambda scene: SEATING,
    survey=lambda world: PileGeometry(world, STICK),
)
