"""The table of a dexterity game: the players' sides, their scores, rolling pieces, and the camera."""

import math
from dataclasses import replace

import numpy as np

from sim.core.records import Checkpoint
from sim.engine.geometry import Array, transform
from sim.engine.layout import JAWS, TABLE
from sim.games.dexterity import wording
from sim.games.dexterity.game import Dexterity
from sim.games.dexterity.rules import Rulebook, State
from sim.games.dexterity.view.camera import Follower, closing_view, first_view
from sim.games.dexterity.view.final_page import PAGE_WIDTH, FinalPage
from sim.games.dexterity.view.rings import RollWatch
from sim.games.dexterity.view.sides import SEAT_COLOURS, Sides, corner_of, distance_to_the_sides
from sim.view.render.marks import Halo
from sim.view.render.meshes import METRES
from sim.view.render.orbit import Orbit
from sim.view.render.overlay import GameOverlay
from sim.view.render.pieces import PieceRenderer
from sim.view.ui.layout import Column, Row, Text, place
from sim.view.ui.widgets import ALERT, DARK, FAINT, GOLD, PANEL, Layer, Pill
from sim.view.window import Window

_SHADOWS = 1.9  # Shadows are cast this many times as far out as the players' sides lie.
_HOP_MM = 22


class Scoreboard:
    """The players' cards, and the lines that say whose turn it is and what is left."""

    def __init__(self, window: Window, book: Rulebook) -> None:
        self._window, self._book = window, book
        self._layer = Layer(window)
        self._shown: State | None = None
        self._colour_blind = False

    def destroy(self) -> None:
        """Remove the scoreboard from the window."""
        self._layer.destroy()

    def hide(self) -> None:
        """Hide the scoreboard until it is next shown."""
        self._layer.root.hide()
        self._shown = None

    def show(self, state: State) -> None:
        """Draw a state, unless it is drawn already in the palette that is in use."""
        if state is self._shown and self._colour_blind == self._window.settings.colour_blind:
            return
        self._shown, self._colour_blind = state, self._window.settings.colour_blind
        self._layer.destroy()
        self._layer = Layer(self._window)
        self._layer.keep_under_pages()
        corners = [corner_of(seat, len(state.seats)) for seat in range(len(state.seats))]
        for side in (-1, 1):
            far_first = sorted(range(len(corners)), key=lambda seat: -corners[seat][1])
            cards = (_card(self._book, state, seat) for seat in far_first if corners[seat][0] == side)
            place(self._layer, Column(*cards, gap=0.008), (side, 1), (0.023, 0.023))
        top, (whose, left) = self._layer.anchor(0, 1), self._lines(state)
        if state.over:
            Pill(top, -0.095, 0.052, 1.25, bold=True).say("Game over", GOLD)
        else:
            Pill(top, -0.095, 0.052 * min(30 / len(whose), 1), 1.9, bold=True).say(
                whose, SEAT_COLOURS[state.mover]
            )
        Pill(top, -0.178, 0.034, 1.25).say(left)

    def _lines(self, state: State) -> tuple[str, str]:
        """Return whose turn it is, and what is left."""
        return f"{state.seats[state.mover].name}’s turn", wording.left(self._book, state)


def _card(book: Rulebook, state: State, seat: int) -> Column:
    """Return a player's card, which has a border in their colour while it is their turn."""
    player, colour, moves = state.seats[seat], SEAT_COLOURS[seat], seat == state.mover
    takings = " · ".join(wording.takings(book, player))
    card = Row(
        Column(Text(player.name, 0.05, colour, bold=True), Text(takings, 0.039, FAINT), gap=0.014, grow=1),
        Text(str(player.score), 0.095, bold=True),
        padding=(0.03, 0.02),
        width=0.62,
        height=0.165,
        colour=DARK if moves else PANEL,
    )
    return Column(card, padding=0.007, colour=colour if moves and not state.over else None, radius=0.029)


class DexterityOverlay(GameOverlay):
    """Draws all that a dexterity game shows besides the pieces in play."""

    scoreboard_type = Scoreboard

    def __init__(self, renderer: PieceRenderer, game: Dexterity) -> None:
        super().__init__(renderer)
        self.game = game
        self.state: State | None = None  # None until the pile is built.
        self.final_page: FinalPage | None = None  # While it is open, the table makes room for it.
        self._checkpoint: Checkpoint | None = None
        self._sides: Sides | None = None
        self._scoreboard = self.scoreboard_type(renderer.window, game.book)
        self._home: Orbit | None = None  # the first view, once it has been asked for
        self._fixed_bounds = [
            corner
            for piece in game.layout.pieces
            if piece.fixed_at and piece.name != TABLE
            for corner in transform(piece.fixed_at, np.array(game.layout.shapes[piece.shape].bounds))
        ]
        self._follower = Follower(game.arena)
        self._rolls = RollWatch(game.arena)
        self._halos = [Halo(renderer, ALERT) for _ in self._rolls.names]

    def destroy(self) -> None:
        """Remove the scoreboard."""
        self._scoreboard.destroy()

    def arrange(self, poses: Array, checkpoint: Checkpoint | None, seconds: float) -> Array:
        """Update the scores and the rings round rolling pieces, and put what has been won at the sides."""
        if checkpoint is None:
            return poses
        if checkpoint is not self._checkpoint or self.state is None:
            self._checkpoint, self.state = checkpoint, self.game.state_of(checkpoint)
        self._sides = self._sides or self._make_sides(len(self.state.seats))
        self._watch_rolls(poses, checkpoint, seconds)
        self._follower.watch(poses, checkpoint)
        poses = self._sides.arrange(poses, checkpoint, self.state, seconds)
        if not (self.final_page and self.final_page.is_open):
            self._scoreboard.show(self.state)
            return poses
        self._scoreboard.hide()
        self.final_page.advance(seconds)
        hops = [
            (0, 0, _HOP_MM * self.final_page.count.hop(name), 0, 0, 0, 0) for name in self.game.layout.rows
        ]
        return np.asarray(poses + hops)

    def first_view(self, poses: Array) -> Orbit:
        """Return a view of the pile, and fit the shadows to it and the players' sides."""
        self._home = self._first_view()
        return self._home

    def shot(self, view: Orbit, closely: bool) -> Orbit:
        """Return a view that follows a catch or a fall, or takes in what the first view leaves out."""
        if self.state and self._home and (wider := self._wider_view(self.state)):
            return view.moved(self._home.way_to(wider))  # The player can still move the camera from there.
        window = self.renderer.window
        return self._follower.shot(view, window.size, closely) if window.settings.motion else view

    def _wider_view(self, state: State) -> Orbit | None:
        """Return the view that takes the first one's place in a state, if any does."""
        if not (state.over and self._home and self._sides):
            return None
        page = self.final_page
        covered = PAGE_WIDTH / page.half_width / 2 if page and page.is_open else 0
        points = np.vstack([(*self.game.arena.oval.centre, 0), *self._sides.places, *self._fixed_bounds])
        return closing_view(self._home, points, self.renderer.window.size, covered)

    def _first_view(self) -> Orbit:
        arena = self.game.arena
        out_mm = distance_to_the_sides(arena) + math.hypot(*arena.oval.centre)
        self.renderer.lighting.cover(_SHADOWS * out_mm * METRES)
        return first_view(arena)

    def portrait(self, poses: Array, checkpoint: Checkpoint) -> tuple[Orbit, Array]:
        """Return a close view of the pile, and poses without the pincher."""
        return self._portrait_view(poses), np.vstack([poses[: -len(JAWS)], np.full((len(JAWS), 7), np.nan)])

    def _portrait_view(self, poses: Array) -> Orbit:
        view = self.first_view(poses)
        return replace(view, distance_mm=0.62 * view.distance_mm, pitch_deg=min(view.pitch_deg, 38))

    def _make_sides(self, seats: int) -> Sides:
        return Sides(self.renderer, self.game.arena, seats, distance_to_the_sides(self.game.arena))

    def _watch_rolls(self, poses: Array, checkpoint: Checkpoint, seconds: float) -> bool:
        """Ring the pieces that roll, and say whether one has just fallen."""
        rolls = self._rolls
        fell = rolls.watch(poses, checkpoint, seconds)
        for halo, row, radius_mm, rolling in zip(
            self._halos, rolls.rows, rolls.radii_mm, rolls.rolling, strict=True
        ):
            halo.show(poses[row, :3] if rolling else None, 1.35 * radius_mm, min(1.5 * rolling, 1))
        return fell
