"""The sandbox's entry in the registry."""

from sim.core.definition import GameDef
from sim.core.metrics import PileMetrics
from sim.games.sandbox.game import Sandbox
from sim.games.sandbox.layout import add_spares, fits, lay_out
from sim.games.sandbox.metrics import METRICS, SandboxSpecimen
from sim.games.sandbox.schema import SandboxScene
from sim.scene.measurable import measurable_placed

DEFINITION = GameDef(
    scene_type=SandboxScene,
    lay_out=lay_out,
    fits=fits,
    start=lambda scene, layout, seed: Sandbox(scene, layout),
    add_spares=add_spares,
    metrics=PileMetrics(METRICS, SandboxSpecimen),
    measurable=lambda scene, layout: measurable_placed(scene.pieces, layout),
)
