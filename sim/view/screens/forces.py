"""The viewer's arrows for speeds and contact forces, their legend, and the buttons above its bar."""

from collections.abc import Callable, Iterator

import numpy as np

from sim.engine.geometry import Array
from sim.engine.layout import Arrangement
from sim.replay.readings import BackgroundRerun, Reading
from sim.view.render.marks import GREYS, on_top, strokes
from sim.view.render.pieces import PieceRenderer
from sim.view.screens.playback import Playback
from sim.view.screens.viewer_bar import HEIGHT, WIDTH
from sim.view.ui.layout import Button, Column, Row, Text, Widget, place, spring
from sim.view.ui.widgets import DARK, FAINT, INK, PANEL, Layer

# These stand out on grey pieces and on golden eggs, with each common kind of colour blindness.
_SPEED_COLOUR, _FORCE_COLOUR = "#56b4e9", "#ffffff"
_SLOWEST_MM_S, _WEAKEST_N = 2.0, 1e-4
_LONGEST = 0.06  # The longest arrow of each kind is this fraction of the camera's distance.
_MOST_ARROWS = 25  # A heap has hundreds of contacts, whose arrows would hide it.
_HEAD = 0.13  # An arrow's head is at most this fraction of the longest arrow.
_EDGE_PIXELS = 2.5
_LEGEND_WIDTH, _LETTERS = 0.98, 0.034

_Lines = tuple[tuple[str, str], ...]  # Each line of the legend has a text and a colour.


class ForcesView:
    """Shows the speeds and forces of a paused replay, once a key or its button has turned that on."""

    def __init__(self, renderer: PieceRenderer, playback: Playback, play_on: Callable[[], object]) -> None:
        self._renderer, self._playback = renderer, playback
        self._recording = playback.timeline.recording
        self._rerun: BackgroundRerun | None = None
        self._arrows = renderer.root.attach_new_node("arrows")
        self._layer, self._legend = Layer(renderer.window), Widget()
        self._reading: Reading | str | None = None
        self._view = renderer.orbit
        self._lines: _Lines = ()
        self._is_grey = False
        self._button = Button("Forces: off", self.toggle, 0.34, name="Forces")
        onward = None if self._recording.setup.disturbance else Button("Play on from here", play_on, 0.44)
        buttons = Row(spring(), self._button, onward, gap=0.02, width=WIDTH)
        place(self._layer, buttons, (0, -1), (0, HEIGHT + 0.02))

    def destroy(self) -> None:
        """Remove the buttons and the legend, and end the process that plays the moves again."""
        self._layer.destroy()
        if self._rerun:
            self._rerun.close()

    def toggle(self) -> None:
        """Turn the arrows off, or pause and turn them on."""
        if self._rerun:
            self._rerun.close()
            self._rerun = None
        else:
            self._rerun, self._playback.playing = BackgroundRerun(self._recording.path), False
        self._button.caption.say(f"Forces: {'on' if self._rerun else 'off'}")

    def update(self, tick: int) -> None:
        """Show the reading of the tick that is on the screen, or say why there is none."""
        rerun = None if self._playback.playing else self._rerun
        found = rerun.at(tick) if rerun else None
        if self._is_grey and (not rerun or isinstance(found, str)):
            self._renderer.recolour(None, {})
            self._is_grey = False
        if found is not self._reading or self._renderer.orbit != self._view:
            self._reading, self._view = found, self._renderer.orbit
            self._arrows.get_children().detach()
            if isinstance(found, Reading):
                self._draw(found)
        if (lines := tuple(self._words(found))) != self._lines:
            self._lines = lines
            self._legend.node.remove_node()
            texts = (Text(text, _LETTERS, colour, wrap=True) for text, colour in lines)
            card = Column(*texts, gap=0.008, padding=0.024, width=_LEGEND_WIDTH, colour=PANEL)
            self._legend = Row(spring(), card, width=WIDTH) if lines else Widget()
            place(self._layer, self._legend, (0, -1), (0, HEIGHT + 0.13))

    def _words(self, found: Reading | str | None) -> Iterator[tuple[str, str]]:
        if isinstance(found, Reading):
            yield _of_speeds(found, list(self._renderer.layout.rows)), _SPEED_COLOUR
            yield _of_forces(found), _FORCE_COLOUR
            yield f"The {_MOST_ARROWS} largest of each have arrows.", FAINT
        elif found:
            yield "The speeds and forces cannot be worked out.", INK
            yield found, FAINT
        elif self._rerun and self._playback.playing:
            yield "Pause to see the speeds and forces.", FAINT
        elif self._rerun:
            yield "Playing this move again, to measure it…", FAINT

    def _draw(self, reading: Reading) -> None:
        layout, in_play = self._renderer.layout, np.flatnonzero(~np.isnan(reading.poses[:, 0]))
        if layout.arrangement is not Arrangement.SPREAD:  # Pieces that lie apart do not hide the arrows.
            names, self._is_grey = list(layout.rows), True
            self._renderer.recolour(None, {names[row]: GREYS[row % len(GREYS)] for row in in_play})
        velocities = np.nan_to_num(reading.velocities[:, :3])
        places = np.array([contact.at_mm for contact in reading.contacts]).reshape(-1, 3)
        forces = np.array([contact.force_n for contact in reading.contacts]).reshape(-1, 3)
        # A force acts both ways. The one on the upper piece shows what holds that piece up.
        self._add(places, np.where(forces[:, 2:] < 0, -forces, forces), _WEAKEST_N, _FORCE_COLOUR, 2, 6)
        self._add(reading.poses[: len(velocities), :3], velocities, _SLOWEST_MM_S, _SPEED_COLOUR, 4, 8)

    def _add(
        self, tails: Array, vectors: Array, least: float, colour: str, pixels: float, layer: int
    ) -> None:
        """Draw an arrow for each of the largest vectors. Its length follows the square root."""
        sizes = np.linalg.norm(vectors, axis=1, keepdims=True)
        kept = [row for row in np.argsort(sizes[:, 0])[-_MOST_ARROWS:] if sizes[row, 0] >= least]
        if not (self._view and kept):
            return
        tails, ways, longest_mm = tails[kept], vectors[kept] / sizes[kept], _LONGEST * self._view.distance_mm
        lengths = longest_mm * np.sqrt(sizes[kept] / sizes.max())
        tips, heads = tails + ways * lengths, np.minimum(_HEAD * longest_mm, 0.4 * lengths)
        across = np.cross(ways, self._view.axes[1]) / 2  # The heads face the camera.
        left, right = (tips + heads * (side * across - ways) for side in (-1, 1))
        lines = np.stack([tails, tips, left, right, tips], axis=1)
        for rise, (paint, width) in enumerate(((DARK, pixels + _EDGE_PIXELS), (colour, pixels))):
            node = on_top(strokes(self._renderer, lines, width), layer + rise)
            node.set_color_scale(self._renderer.lighting.flat(paint))
            node.reparent_to(self._arrows)


def _of_speeds(reading: Reading, names: list[str]) -> str:
    speeds = np.linalg.norm(np.nan_to_num(reading.velocities[:, :3]), axis=1)
    if speeds.max(initial=0) < _SLOWEST_MM_S:
        return f"No piece moves at {_SLOWEST_MM_S:g} mm/s or more."
    return f"Fastest: {speeds.max():,.0f} mm/s, {names[speeds.argmax()]}"


def _of_forces(reading: Reading) -> str:
    sizes = np.array([np.linalg.norm(contact.force_n) for contact in reading.contacts])
    if sizes.max(initial=0) < _WEAKEST_N:
        return "No piece presses on another."
    strongest = reading.contacts[sizes.argmax()]
    return f"Largest force: {sizes.max():.3g} N, {strongest.a} and {strongest.b}"
