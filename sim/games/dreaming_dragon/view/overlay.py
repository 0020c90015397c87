"""What the dragon adds to a dexterity game's table: its sleep, its shadow, its camera, and egg laying."""

from dataclasses import replace

import numpy as np

from sim.core.records import Checkpoint
from sim.engine.geometry import Array, Pose, Vector, from_degrees, pose, vector
from sim.games.dexterity.rules import State
from sim.games.dexterity.view.camera import zoom_to_fit
from sim.games.dexterity.view.overlay import DexterityOverlay, Scoreboard
from sim.games.dexterity.view.sides import Sides, corner_of
from sim.games.dexterity.wording import counted
from sim.games.dreaming_dragon.game import DreamingDragon
from sim.games.dreaming_dragon.pile import EGGS
from sim.games.dreaming_dragon.schema import DRAGON
from sim.games.dreaming_dragon.state import waiting_eggs
from sim.games.dreaming_dragon.view.camera import (
    DRAGON_VIEW,
    built_in_stretch,
    dragon_scale,
    dragon_view,
    laying_view,
)
from sim.games.dreaming_dragon.view.sleep import Sleep
from sim.games.dreaming_dragon.view.sleeper import Sleeper
from sim.view.render.lighting import PAINTED_SHADOW
from sim.view.render.meshes import METRES
from sim.view.render.orbit import Orbit
from sim.view.render.pieces import PieceRenderer

_SHADOWS_M = 0.36  # Shadows are cast this far from the middle of the table.
_PAINTED_SHADOW_MM = 200  # from the middle to each edge of the dragon's shadow texture
_OUT_MM = 178  # from the middle of the table to the middle of a side, for a dragon as sculpted
# The far and the near sides lie in the corners that the built-in dragon leaves, as it was sculpted. They are
# out of the first view, where lizards that have been won would look like part of the heap.
_FAR_SIDE_MM, _NEAR_SIDE_MM = (150, 175), (150, -163)
_ZOOM_OUT = 3.0  # The built-in dragon is seen whole, with the players' sides, from so many times as far.
_WITHIN_REACH = (0.96, 0.92)  # The camera draws back if a lizard's middle is outside this much of the window.
_LIZARDS_IN_A_LAYER = 5
_EGGS_IN_A_ROW = 4


class _DragonScoreboard(Scoreboard):
    def _lines(self, state: State) -> tuple[str, str]:
        if not (waiting := waiting_eggs(state)):
            return super()._lines(state)
        left = f"{counted(len(waiting), EGGS)} to place" + f" · {state.boxed} in the box" * bool(state.boxed)
        return f"{state.seats[state.mover].name} places an egg", left


class _DragonSides(Sides):
    """Sides on which the lizards lie nested in one another, and the eggs in rows."""

    def _spot(self, seat: int, out_mm: float, along_mm: float, height_mm: float) -> Vector:
        if not (stretch := built_in_stretch(self._arena.layout)):
            return super()._spot(seat, out_mm, along_mm, height_mm)
        side, depth = corner_of(seat, self._seats)
        x, y = np.multiply(_NEAR_SIDE_MM if depth <= 0 else _FAR_SIDE_MM, max(stretch.across, 1)).tolist()
        return side * (x + out_mm), y + along_mm, height_mm

    def _is_preparing(self, state: State) -> bool:
        return bool(waiting_eggs(state))

    def _place(self, seat: int, name: str, count: int) -> Pose:
        side, _ = corner_of(seat, self._seats)
        if name in self._arena.book.others:
            row, column = divmod(count, _EGGS_IN_A_ROW)
            return pose(
                self._spot(seat, 44 + 21 * row, 17 * column - 30, 7.3), from_degrees(0, 0, 17 * count % 30)
            )
        layer, row = divmod(count, _LIZARDS_IN_A_LAYER)
        place = self._spot(seat, 3 * (layer % 2), 24 - 19 * row + 9 * (layer % 2), 4.2 + 5 * layer)
        return pose(place, from_degrees(4, 0, 90 + 90 * side + 37 * count % 24 - 12))


class DragonOverlay(DexterityOverlay):
    """Draws all that Dreaming Dragon shows besides the pieces in play."""

    scoreboard_type = _DragonScoreboard
    caption = (0.0, -0.268, 0.044, 1.3)  # The heap reaches nearly to the top of the window.

    def __init__(self, renderer: PieceRenderer) -> None:
        super().__init__(renderer, DreamingDragon(renderer.layout, seed=0))
        visual = renderer.layout.by_name[DRAGON].look
        assert visual, "the dragon is drawn"
        self._scale = dragon_scale(renderer.layout)
        self.sleep = Sleep()
        self._sleeper: Sleeper | None = None  # A user's own dragon, or an earlier one, is only heard.
        if stretch := built_in_stretch(renderer.layout):
            self.zoom_out = _ZOOM_OUT
            self._sleeper = Sleeper(renderer, self.game.arena, stretch)
            self._follower.witnesses = list(self._sleeper.eyes_mm)
        self._laying_view = laying_view(renderer.layout)
        if visual.model and renderer.lighting.quality == "low":
            half = _PAINTED_SHADOW_MM * visual.stretch.across
            shadow = renderer.card(half, half, renderer.lighting.texture(f"{visual.model}-shadow.png"))
            shadow.set_z(0.2 * METRES)
            renderer.lighting.paint(shadow, PAINTED_SHADOW, "#ffffff")

    def destroy(self) -> None:
        """Remove the dragon too."""
        super().destroy()
        if self._sleeper:
            self._sleeper.destroy()

    def shot(self, view: Orbit, closely: bool) -> Orbit:
        """Draw back too while a lizard lies at the edge of the back, beyond what the first view shows."""
        if self._checkpoint and self._home:
            lizards, size = self.game.book.targets, self.renderer.window.size
            places = [at[:3] for name, at in self._checkpoint.pieces.items() if name in lizards]
            view = view.zoomed(zoom_to_fit(self._home, np.reshape(places, (-1, 3)), size, _WITHIN_REACH))
        return super().shot(view, closely)

    def _make_sides(self, seats: int) -> Sides:
        return _DragonSides(self.renderer, self.game.arena, seats, _OUT_MM * self._scale)

    def _watch_rolls(self, poses: Array, checkpoint: Checkpoint, seconds: float) -> bool:
        fell = super()._watch_rolls(poses, checkpoint, seconds)
        places = poses[: len(self.renderer.layout.moving), :3]
        if fell:
            self.sleep.startle()
        self.sleep.watch(places, poses[-1, :3], seconds)
        if self._sleeper:
            self._sleeper.show(self.sleep, places, seconds)
        return fell

    def _wider_view(self, state: State) -> Orbit | None:
        return self._laying_view if waiting_eggs(state) else super()._wider_view(state)

    def _first_view(self) -> Orbit:
        self.renderer.lighting.cover(_SHADOWS_M * self._scale)
        return dragon_view(self.renderer.layout, self.renderer.window.size)

    def _portrait_view(self, poses: Array) -> Orbit:
        """Return a view of the whole dragon rather than of its pile."""
        return self._low_view((-8, -30, 30), 36, 0.76)

    def backdrop_view(self) -> Orbit:
        """Return a view from low down, with the room behind and the dragon clear of the menu's cards."""
        return replace(self._low_view((0, 0, -42), 17, 1.5), heading_deg=-8, shift=-0.19)

    def _low_view(self, target: Vector, pitch_deg: float, zoom: float) -> Orbit:
        """Return a view, given as for a dragon that `DRAGON_VIEW` frames, and fit the shadows to it."""
        self.renderer.lighting.cover(_SHADOWS_M * self._scale)
        distance_mm = DRAGON_VIEW.distance_mm * zoom * self._scale
        return Orbit(vector(np.multiply(target, self._scale)), distance_mm, pitch_deg=pitch_deg)
