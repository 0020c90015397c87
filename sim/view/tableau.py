"""One moment of any game, drawn whole. Play, replays, screenshots and video all draw through this."""

from typing import Any

from sim.engine.geometry import Array
from sim.engine.layout import Layout
from sim.games.dreaming_dragon.game import state_of
from sim.games.dreaming_dragon.rules import State
from sim.games.game import Checkpoint
from sim.view.lighting import Lighting
from sim.view.scoreboard import Scoreboard
from sim.view.sides import Sides
from sim.view.stage import Stage
from sim.view.widgets import INK, Layer, Pill

AT_ONCE = 60.0  # seconds enough for any animation to finish


class Tableau:
    def __init__(self, base: Any, lighting: Lighting, layout: Layout) -> None:
        self.stage = Stage(base, lighting, layout)
        self.state: State | None = None  # a sandbox has none
        self._checkpoint: Checkpoint | None = None
        self._sides: Sides | None = None
        self._scoreboard = Scoreboard(base)
        self._layer = Layer(base)
        self._caption = Pill(self._layer.anchor(0, 1), -0.3, 0.05, 1.25)

    def destroy(self) -> None:
        for part in (self.stage, self._scoreboard, self._layer):
            part.destroy()

    def show(self, poses: Array, checkpoint: Checkpoint | None = None, seconds: float = AT_ONCE) -> None:
        if checkpoint and self.stage.dragon:
            if checkpoint is not self._checkpoint or self.state is None:
                self._checkpoint, self.state = checkpoint, state_of(checkpoint)
            self._sides = self._sides or Sides(self.stage, len(self.state.seats))
            poses = self._sides.arrange(poses, checkpoint, self.state, seconds)
            self._scoreboard.show(self.state)
        self.stage.show(poses)

    def say(self, text: str, colour: str = INK) -> None:
        self._caption.say(text, colour)
