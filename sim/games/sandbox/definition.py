"""The sandbox's entry in the registry."""

from sim.core.definition import GameDef
from sim.core.free_table import FreeTable
from sim.games.sandbox.layout import fits, lay_out, written_poses
from sim.games.sandbox.schema import SandboxScene

DEFINITION = GameDef(
    scene_type=SandboxScene,
    lay_out=lay_out,
    fits=fits,
    start=lambda scene, layout, seed: FreeTable(layout, written_poses(scene, layout)),
)
