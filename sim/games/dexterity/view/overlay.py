"""The dragon's table: the players' sides, their scores, rolling eggs, and the dragon's eye and shadow."""

from dataclasses import replace

import numpy as np

from sim.core.records import Checkpoint
from sim.engine.geometry import Array, Vector, vector
from sim.engine.layout import JAWS
from sim.games.dreaming_dragon.moves import state_of
from sim.games.dreaming_dragon.rules import State
from sim.games.dreaming_dragon.schema import DRAGON
from sim.games.dreaming_dragon.view.camera import DRAGON_VIEW, dragon_scale, dragon_view
from sim.games.dreaming_dragon.view.eggs import EggWatch
from sim.games.dreaming_dragon.view.eye import Eye
from sim.games.dreaming_dragon.view.sides import SEAT_COLOURS, Sides, corner_of
from sim.games.dreaming_dragon.wording import counted
from sim.view.render.lighting import PAINTED_SHADOW
from sim.view.render.marks import Halo
from sim.view.render.meshes import METRES
from sim.view.render.orbit import Orbit
from sim.view.render.overlay import GameOverlay
from sim.view.render.pieces import PieceRenderer
from sim.view.ui.layout import Column, Row, Text, place
from sim.view.ui.widgets import ALERT, DARK, FAINT, GOLD, PANEL, Layer, Pill
from sim.view.window import Window

_SHADOWS_M = 0.36  # Shadows are cast this far from the middle of the table.
_PAINTED_SHADOW_MM = 200  # from the middle to each edge of the dragon's shadow texture


def _whose(state: State) -> str:
    name = state.seats[state.mover].name
    return f"{name} places an egg" if state.laying else f"{name}’s turn"


class Scoreboard:
    """The players' cards, and the lines that say whose turn it is and what is left."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._layer = Layer(window)
        self._shown: State | None = None
        self._colour_blind = False

    def destroy(self) -> None:
        """Remove the scoreboard from the window."""
        self._layer.destroy()

    def show(self, state: State) -> None:
        """Draw a state, unless it is drawn already in the palette that is in use."""
        if state is self._shown and self._colour_blind == self._window.settings.colour_blind:
            return
        self._shown, self._colour_blind = state, self._window.settings.colour_blind
        self._layer.destroy()
        self._layer = Layer(self._window)
        self._layer.root.set_bin("background", 0)  # This keeps it under any open page.
        corners = [corner_of(seat, len(state.seats)) for seat in range(len(state.seats))]
        for side in (-1, 1):
            far_first = sorted(range(len(corners)), key=lambda seat: -corners[seat][1])
            cards = (_card(state, seat) for seat in far_first if corners[seat][0] == side)
            place(self._layer, Column(*cards, gap=0.008), (side, 1), (0.023, 0.023))
        top = self._layer.anchor(0, 1)
        if state.over:
            Pill(top, -0.095, 0.052, 1.25, bold=True).say("Game over", GOLD)
        else:
            whose = _whose(state)
            Pill(top, -0.095, 0.052 * min(30 / len(whose), 1), 1.9, bold=True).say(
                whose, SEAT_COLOURS[state.mover]
            )
        left = f"{counted(state.lizards_left, 'lizard')} and {counted(state.eggs_left, 'egg')} left"
        if state.laying:
            left = f"{counted(len(state.laying.waiting), 'egg')} to place"
        Pill(top, -0.178, 0.034, 1.25).say(
            left + f" · {state.boxed_lizards} in the box" * bool(state.boxed_lizards)
        )


def _card(state: State, seat: int) -> Column:
    """Return a player's card, which has a border in their colour while it is their turn."""
    player, colour, moves = state.seats[seat], SEAT_COLOURS[seat], seat == state.mover
    takings = f"{counted(len(player.lizards), 'lizard')} · {counted(len(player.eggs), 'egg')}"
    card = Row(
        Column(Text(player.name, 0.05, colour, bold=True), Text(takings, 0.039, FAINT), gap=0.014, grow=1),
        Text(str(player.score), 0.095, bold=True),
        padding=(0.03, 0.02),
        width=0.62,
        height=0.165,
        colour=DARK if moves else PANEL,
    )
    return Column(card, padding=0.007, colour=colour if moves and not state.over else None, radius=0.029)


class DragonOverlay(GameOverlay):
    """Draws all that Dreaming Dragon shows besides the pieces in play."""

    def __init__(self, renderer: PieceRenderer) -> None:
        super().__init__(renderer)
        visual = renderer.layout.by_name[DRAGON].look
        assert visual, "the dragon is drawn"
        self.state: State | None = None  # None until the pile is built.
        self._stretch = visual.stretch.across
        self._scale = dragon_scale(renderer.layout)
        self._checkpoint: Checkpoint | None = None
        self._sides: Sides | None = None
        self._scoreboard = Scoreboard(renderer.window)
        # The eye fits only the built-in model, so a user's own dragon has none.
        self.eye = Eye(renderer, visual.stretch) if visual.model else None
        self._eggs = EggWatch(renderer.layout)
        self._halos = [Halo(renderer, ALERT) for _ in self._eggs.names]
        if visual.model and renderer.lighting.quality == "low":
            half = _PAINTED_SHADOW_MM * self._stretch
            shadow = renderer.card(half, half, renderer.lighting.texture("dragon-shadow.png"))
            shadow.set_z(0.2 * METRES)
            renderer.lighting.paint(shadow, PAINTED_SHADOW, "#ffffff")

    def destroy(self) -> None:
        """Remove the scoreboard."""
        self._scoreboard.destroy()

    def arrange(self, poses: Array, checkpoint: Checkpoint | None, seconds: float) -> Array:
        """Update the scores, the eggs' rings and the eye, and put what has been won at the sides."""
        if checkpoint is None:
            return poses
        if checkpoint is not self._checkpoint or self.state is None:
            self._checkpoint, self.state = checkpoint, state_of(checkpoint)
        self._sides = self._sides or Sides(self.renderer, len(self.state.seats), self._scale)
        self._scoreboard.show(self.state)
        self._watch_eggs(poses, checkpoint, seconds)
        return self._sides.arrange(poses, checkpoint, self.state, seconds)

    def _watch_eggs(self, poses: Array, checkpoint: Checkpoint, seconds: float) -> None:
        eggs = self._eggs
        fell = eggs.watch(poses, checkpoint, seconds)
        for halo, row, rolling in zip(self._halos, eggs.rows, eggs.rolling, strict=True):
            halo.show(poses[row, :3] if rolling else None, 1.35 * eggs.radius_mm, min(1.5 * rolling, 1))
        if self.eye:
            if fell:
                self.eye.startle()
            self.eye.update(seconds)

    def first_view(self, poses: Array) -> Orbit:
        """Return a view of the pile, from farther off for a wider dragon."""
        self.renderer.lighting.cover(_SHADOWS_M * self._scale)
        return dragon_view(self.renderer.layout)

    def portrait(self, poses: Array, checkpoint: Checkpoint) -> tuple[Orbit, Array]:
        """Return a view of the whole dragon rather than of its pile, and poses without the pincher."""
        view = self._low_view((0, -24, 36), 42, 0.76)
        return view, np.vstack([poses[: -len(JAWS)], np.full((len(JAWS), 7), np.nan)])

    def backdrop_view(self) -> Orbit:
        """Return a view from low down, with the room behind and the dragon clear of the menu's cards."""
        return replace(self._low_view((0, 0, -42), 17, 1.5), heading_deg=-8, shift=-0.19)

    def _low_view(self, target: Vector, pitch_deg: float, zoom: float) -> Orbit:
        """Return a view, given as for a dragon that `DRAGON_VIEW` frames, and fit the shadows to it."""
        self.renderer.lighting.cover(_SHADOWS_M * self._scale)
        distance_mm = DRAGON_VIEW.distance_mm * zoom * self._scale
        return Orbit(vector(np.multiply(target, self._scale)), distance_mm, pitch_deg=pitch_deg)
