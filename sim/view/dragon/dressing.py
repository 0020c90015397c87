"""The dragon's table: the players' sides, their scores, rolling eggs, and the dragon's eye and shadow."""

from dataclasses import replace

import numpy as np

from sim.engine.geometry import Array
from sim.engine.layout import JAWS
from sim.games.dreaming_dragon.game import state_of
from sim.games.dreaming_dragon.rules import State
from sim.games.game import Checkpoint
from sim.scene.resolve import BACK, DRAGON
from sim.view.dragon.egg_watch import EggWatch
from sim.view.dragon.eye import Eye
from sim.view.dragon.scoreboard import Scoreboard
from sim.view.dragon.sides import Sides
from sim.view.dressing import Dressing
from sim.view.marks import Halo
from sim.view.meshes import METRES
from sim.view.orbit import DRAGON_VIEW, Orbit
from sim.view.stage import Stage

_WARNING = "#ff4a36"
_DRAGON_HALF_WIDTH_MM = 130
_PAINTED_SHADOW_MM = 200  # from the middle to each edge of the dragon's shadow texture


class DragonDressing(Dressing):
    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        look = stage.layout.by_name[DRAGON].look
        assert look, "the dragon is drawn"
        self.state: State | None = None  # until the pile is built
        self._stretch = look.stretch.across
        corners = np.vstack([stage.layout.shapes[part].corners() for part in (DRAGON, BACK)])
        own_spread = max(float(np.abs(corners[:, :2]).max()) / _DRAGON_HALF_WIDTH_MM, 1)
        # How much wider than the built-in one, as sculpted, the dragon is.
        self._spread = self._stretch if look.model else own_spread
        self._checkpoint: Checkpoint | None = None
        self._sides: Sides | None = None
        self._scoreboard = Scoreboard(stage.base)
        self.eye = Eye(stage, look.stretch) if look.model else None  # a user's dragon sleeps through it all
        self._eggs = EggWatch(stage.layout)
        self._halos = [Halo(stage, _WARNING) for _ in self._eggs.names]
        if look.model and stage.lighting.quality == "low":
            half = _PAINTED_SHADOW_MM * self._stretch
            shadow = stage.card(half, half, stage.lighting.texture("dragon-shadow.png"))
            shadow.set_z(0.2 * METRES)
            stage.lighting.paint(shadow, "shadow", "#ffffff")

    def destroy(self) -> None:
        self._scoreboard.destroy()

    def arrange(self, poses: Array, checkpoint: Checkpoint | None, seconds: float) -> Array:
        if checkpoint is None:
            return poses
        if checkpoint is not self._checkpoint or self.state is None:
            self._checkpoint, self.state = checkpoint, state_of(checkpoint)
        self._sides = self._sides or Sides(self.stage, len(self.state.seats), self._spread)
        self._scoreboard.show(self.state)
        self._mind_the_eggs(poses, checkpoint, seconds)
        return self._sides.arrange(poses, checkpoint, self.state, seconds)

    def _mind_the_eggs(self, poses: Array, checkpoint: Checkpoint, seconds: float) -> None:
        eggs = self._eggs
        fell = eggs.watch(poses, checkpoint, seconds)
        for halo, row, rolling in zip(self._halos, eggs.rows, eggs.rolling, strict=True):
            halo.show(poses[row, :3] if rolling else None, 1.35 * eggs.radius_mm, min(1.5 * rolling, 1))
        if self.eye:
            if fell:
                self.eye.startle()
            self.eye.update(seconds)

    def first_view(self, poses: Array) -> Orbit:
        wider = max(self._spread, 1)
        self.stage.lighting.cover(0.36 * wider)
        return replace(DRAGON_VIEW, distance_mm=DRAGON_VIEW.distance_mm * wider)

    def portrait(self, poses: Array, checkpoint: Checkpoint) -> tuple[Orbit, Array]:
        """Framed on the whole dragon rather than on its pile."""
        view = replace(self.first_view(poses), target=(0, -24 * self._stretch, 36), pitch_deg=42)
        return view.zoomed(0.76), np.vstack([poses[: -len(JAWS)], np.full((len(JAWS), 7), np.nan)])
