"""Draws over the table what can be done, and what is happening: who acts on whom, dice and wounds."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from panda3d.core import NodePath

from sim.core.records import Event
from sim.engine.geometry import Array, Vector, pose, vector
from sim.engine.layout import Snapshot
from sim.games.conan.rules import ConanAction, Rules, State, Step
from sim.games.conan.table import animation, dice
from sim.games.conan.table.pieces import MODEL, TILE, key_of, named
from sim.games.conan.view.board import highlights
from sim.games.conan.view.board.overlay import ConanOverlay
from sim.games.conan.view.hud.choice_card import ChoiceCard
from sim.games.conan.view.hud.pixel_layer import PixelLayer
from sim.games.conan.view.hud.report import Report, ReportStrip
from sim.games.conan.view.hud.tooltip import Tooltip
from sim.games.conan.view.input.clicks import Choosing, subject
from sim.games.conan.view.input.offers import CardButton, ShownDie
from sim.games.conan.view.input.things import AREA, Things, kind_of, portrait_of
from sim.games.conan.wording import options
from sim.live.protocol import Frame
from sim.view.input.play_controls import PlayContext
from sim.view.render import marks
from sim.view.render.orbit import Orbit
from sim.view.render.pieces import PieceRenderer
from sim.view.ui.layout import Row, Text
from sim.view.ui.widgets import INK

_OVERHEAD_MM = np.array([0, 0, 28.0])  # above a model's middle
_FIGURE_S, _FIGURE_RISE = 1.8, 0.05
_MISSILES = {"shot": "#fff6e6", "cast": "#c58bff"}
_SHORTEST_ARROW_MM = 90.0  # A shorter arrow would only hide the two models, which are ringed.
_REPORT_S = 3.0  # A report stays this long after its deed is over.
_NEAREST_MM, _MM_PER_MM_APART = 640.0, 2.4  # The camera's distance from a fight grows with the fight's width.
_FIGHT_BOUNDS_MM = (-270, -210, 0), (270, 270, 30)  # A camera aimed within these still sees mostly board.
_WOUND, _UNHURT = "#d3261c", "#3d5f86"


class Commentary:
    """Follows the referee's events, for a person's moves and a bot's alike."""

    def __init__(self, renderer: PieceRenderer, rules: Rules, things: Things) -> None:
        self.fight: tuple[str, ...] = ()  # the attacker and the target that the camera should show
        self._report: Report | None = None
        self._report_s = 0.0  # The report has been out of date for so long.
        self._strip = ReportStrip(renderer.window, rules)
        self._homes: Snapshot = {}
        self._renderer, self._rules, self._things = renderer, rules, things
        self._layer = PixelLayer(renderer.window, "wounds")
        self._layer.root.set_bin("background", 10)  # over the card, and under any page
        self._involved: tuple[str, ...] = ()
        self._rolling: Event | None = None  # This names who is rolling, and the dice.
        self._rolled_at: str | None = None  # This is the target of the attack that the roll belongs to.
        self._poses = np.full((len(renderer.layout.rows), 7), np.nan)
        self._landing = False  # a blow is on its way, which the arrow would hide
        self._arrow = renderer.root.attach_new_node("arrow")
        self._arrow_ends: object = None
        self._missile = marks.Rod(renderer, _MISSILES["shot"], 1.8, layer=8)
        self._flight: tuple[Event, float] | None = None  # The missile's event, and its age in seconds.
        self._wounds: Counter[str] = Counter()  # since the last act began
        self._figures: dict[str, _Figure] = {}

    @property
    def marks(self) -> dict[str, highlights.Mark]:
        """A mark for whoever is acting, and for the target."""
        return dict(zip(self._involved, (highlights.CHOSEN, highlights.TARGET), strict=False))

    def destroy(self) -> None:
        """Remove the figures from the window."""
        self._layer.destroy()
        self._strip.destroy()

    def hide(self) -> None:
        """Hide the report until the next update."""
        self._strip.show(None, ())

    def close_view(self) -> tuple[Vector, float] | None:
        """Return the middle of the fight, if there is one, and the distance from which all of it is seen."""
        places = np.array([self._homes[piece][:3] for piece in self.fight if piece in self._homes])
        if not len(places):
            return None
        middle = np.clip(places.mean(axis=0), *_FIGHT_BOUNDS_MM)
        return vector(middle), _NEAREST_MM + _MM_PER_MM_APART * math.dist(places[0], places[-1])

    def begin(self, state: State, homes: Snapshot, unasked: bool, undone: bool) -> None:
        """Start on a move. Until a person is asked, the last model stays marked and its fight in view."""
        self._involved = animation.duel(state.deed) or self._involved[:1] * unasked
        stays = (state.step == Step.STRIKE or (unasked and state.step == Step.ACT)) and not undone
        self.fight = animation.duel(state.deed) or self.fight * stays
        self._homes = self._homes | homes  # The place of a model that has just died is still the fight's.
        self._flight, self._landing = None, False
        self._wounds.clear()
        if undone:  # Otherwise a roll that no frame has shown yet is still to be read.
            self._report = self._rolling = None
        if state.deed and state.step == Step.KEEP:
            self._report = Report(options.title(self._rules, state), card=state.deed.cards[0])
            self._report_s, self._rolling = 0, None

    def hear(self, event: Event) -> None:
        """Take in an event."""
        if event.kind == "acted":
            self._involved, self._landing = event.pieces, False
            sides = {self._rules.side(key_of(piece)) for piece in event.pieces if kind_of(piece) == MODEL}
            self.fight = event.pieces * (len(sides) == 2)
            self._report = self._report if self._report and self._report.card else None
            self._wounds.clear()
        elif event.kind in ("thrown", "rolled"):
            self._rolling = event
            self._rolled_at = key_of(self._involved[1]) if len(self._involved) == 2 else None
        elif event.kind in ("struck", *_MISSILES):
            self._landing, self._flight = True, (event, 0) if event.kind in _MISSILES else None
        elif event.kind in ("wounded", "unhurt"):
            self._flight, self._involved, piece = None, self._involved[:1], event.pieces[0]
            if (at := self._things.place(piece, self._poses)) is not None:
                before = self._figures.pop(piece, None)
                if before:
                    before.node.remove_node()
                self._wounds[piece] += event.kind == "wounded"
                self._figures[piece] = _Figure(self._layer, at, self._wounds[piece])

    def update(self, poses: Array, orbit: Orbit, seconds: float, aim: Sequence[str] = ()) -> None:
        """Move everything on. `aim` is an attacker and a target to join while nothing is happening."""
        self._poses = poses
        self._report_s += seconds * (len(self._involved) < 2)
        if rolling := self._rolling:
            self._report, self._report_s = self._roll(rolling, poses), 0
            self._rolling = None if rolling.kind == "rolled" else rolling
        size = self._renderer.window.size
        about = (self._things.pixel(piece, poses, orbit, size) for piece in self.fight or self._involved)
        self._strip.show(self._report if self._report_s < _REPORT_S else None, [*filter(None, about)])
        self._point(() if self._landing else aim or self._involved, poses)
        self._fly(poses, seconds)
        for piece, figure in list(self._figures.items()):
            figure.age_s += seconds
            if figure.age_s > _FIGURE_S:
                self._figures.pop(piece).node.remove_node()
                continue
            pixel = orbit.pixel(vector(figure.at + _OVERHEAD_MM), self._renderer.window.size)
            x, y = self._layer.place_of(pixel)
            self._layer.move(figure.node, x, y - 0.04 - _FIGURE_RISE * min(figure.age_s * 3, 1))

    def _roll(self, event: Event, poses: Array) -> Report | None:
        """Read the dice as they tumble or lie, unless a slow frame has missed that."""
        roller, *names = event.pieces
        if any(self._things.place(name, poses) is None for name in names):
            return None
        shown = []
        for name in names:
            at, colour = poses[self._renderer.layout.rows[name]], key_of(name)[0]
            shown.append(ShownDie(colour, self._rules.faces[colour][dice.face_of(pose(at[:3], at[3:]))[0]]))
        successes = sum(die.successes for die in shown) if event.kind == "rolled" else None
        return Report(options.rolled(self._rules, key_of(roller), self._rolled_at, successes), tuple(shown))

    def _ends(self, pieces: Sequence[str], poses: Array) -> Array | None:
        """Return the points over two models' heads, if both are on the table and apart."""
        places = [self._things.place(piece, poses) for piece in pieces if kind_of(piece) == MODEL]
        found = [place + _OVERHEAD_MM for place in places if place is not None]
        return np.array(found) if len(found) == 2 and math.dist(found[0][:2], found[1][:2]) > 1 else None

    def _point(self, pieces: Sequence[str], poses: Array) -> None:
        ends = self._ends(pieces, poses)
        key = None if ends is None else ends.round().tolist()
        if key == self._arrow_ends:
            return
        self._arrow_ends = key
        self._arrow.get_children().detach()
        if ends is not None and math.dist(*ends) > _SHORTEST_ARROW_MM:
            for layer, (colour, extra) in enumerate(((INK, 0.8), (highlights.TARGET.colour, 0)), 6):
                node = marks.on_top(_arrow(ends[0], ends[1], extra), layer)
                node.reparent_to(self._arrow)
                node.set_color_scale(self._renderer.lighting.flat(colour))

    def _fly(self, poses: Array, seconds: float) -> None:
        ends = self._ends(self._flight[0].pieces, poses) if self._flight else None
        if ends is None or not self._flight:
            self._missile.hide()
            return
        event, age = self._flight = self._flight[0], self._flight[1] + seconds
        ahead, length = min(age / animation.FLIGHT_S, 1), min(35 / math.dist(ends[0], ends[1]), 0.5)
        tail, head = _arc(ends[0], ends[1], np.array([0, length]) + ahead * (1 - length))
        low, high = (tail, head) if tail[2] < head[2] else (head, tail)
        self._missile.show(low, high, _MISSILES[event.kind])


class _Figure:
    """The count of wounds that rises over a model, or the word that it had none."""

    def __init__(self, layer: PixelLayer, at: Array, wounds: int) -> None:
        self.at, self.age_s = at.copy(), 0.0
        self.node = layer.root.attach_new_node("figure")
        text, size = (f"−{wounds}", 0.07) if wounds else ("unhurt", 0.045)
        label = Text(text, size, "#ffffff", bold=True)
        badge = Row(label, padding=(0.018, 0.09 * size), colour=_WOUND if wounds else _UNHURT)
        width, _ = layer.draw(badge, self.node)
        badge.node.set_pos(-width / 2, 0, 1.05 * size)


def _arc(start: Array, end: Array, fractions: Array) -> Array:
    """Return points along an arch from one point to another."""
    rise = 4 * (8 + math.dist(start, end) / 8) * fractions * (1 - fractions)
    points: Array = start + np.outer(fractions, end - start) + np.outer(rise, (0, 0, 1))
    return points


def _arrow(start: Array, end: Array, extra_mm: float) -> NodePath:
    """Return a node of an arched arrow, with a margin all round it."""
    way = (end - start)[:2]
    length = float(np.linalg.norm(way))
    side = np.array([-way[1], way[0], 0]) / length
    neck = 1 - min(14 + extra_mm, 0.6 * length) / length
    spine = _arc(start, end, np.array([*np.linspace(0, neck, 10), neck, 1 + 1.5 * extra_mm / length]))
    widths = np.outer([*[1.5 + extra_mm] * 10, 6 + 2 * extra_mm, 0], side)
    count = len(spine)
    faces = [[(n, n + 1, n + count), (n + 1, n + count + 1, n + count)] for n in range(count - 1)]
    return marks.flat(np.vstack([spine + widths, spine - widths]), np.array(faces).reshape(-1, 3))


class Attention(NamedTuple):
    """What the player is pointing at, and what the lesson is."""

    thing: str | None  # on the table
    action: ConanAction | None  # in the panel
    dragging: bool
    landing: int | None  # the area under a model that is being carried
    taught: str | None


class TableDisplay:
    """The card, the marks, the lit areas, the commentary and the tooltip."""

    def __init__(
        self,
        context: PlayContext,
        overlay: ConanOverlay,
        things: Things,
        press: Callable[[CardButton], object],
    ) -> None:
        renderer, rules = context.table_view.renderer, overlay.rules
        self.card, self.tooltip = ChoiceCard(context.window, rules, press), Tooltip(context)
        self.commentary = Commentary(renderer, rules, things)
        self._keys, self._overlay, self._things = context.keys, overlay, things
        self._highlights, self._marks = (
            highlights.AreaHighlights(renderer, rules),
            highlights.ClickMarks(renderer, things),
        )

    def destroy(self) -> None:
        """Remove what does not go with the table."""
        for part in (self.card, self.tooltip, self.commentary):
            part.destroy()

    def hide(self, choosing: Choosing) -> None:
        """Hide the card, the report and the tooltip."""
        self.tooltip.hide()
        self.commentary.hide()
        self.card.show(choosing.clicks.state, None)

    def show(
        self, choosing: Choosing, attention: Attention, frame: Frame, orbit: Orbit, seconds: float, card: bool
    ) -> None:
        """Bring all of it up to date. Without `card`, none is shown."""
        clicks, focus, (thing, action, dragging, landing, taught) = choosing.clicks, choosing.focus, attention
        self.commentary.update(frame.poses, orbit, seconds, choosing.aim())
        offer = choosing.offer if card else None
        button = self.card.button_at(self._keys.pixel().tolist())
        self.card.show(clicks.state, offer, button, choosing.advised)
        going = (button.plan.move or button.plan.action).area if button and button.plan else None

        advised = subject(clicks.state, choosing.advised) if choosing.advised else taught
        pointed = subject(clicks.state, action) if action else thing
        marks = highlights.clickable(clicks, focus) | self.commentary.marks
        marks |= dict.fromkeys(choosing.aim()[1:], highlights.TARGET)
        if pointed and (action or pointed in marks) and kind_of(pointed) != AREA and not landing:
            marks[pointed] = highlights.POINTED
        if advised and clicks.legal:
            marks[advised] = highlights.ADVISED
        self._marks.show(marks, frame.poses)
        self._mark_widgets(marks, clicks.state)

        areas = clicks.areas(focus)
        bright = {area for area in areas if named(AREA, area) in (pointed, advised)}
        bright.update(filter(None, [landing, going]))
        self._highlights.show(areas, bright, frame.poses, orbit)
        self._overlay.opened = {*areas, *bright}

        in_the_way = offer and (thing in choosing.aim() or kind_of(thing) == AREA)
        self.tooltip.explain(clicks, focus, action or (None if dragging or in_the_way else thing), seconds)

    def _mark_widgets(self, marks: Mapping[str, highlights.Mark], state: State) -> None:
        """Mark the name tags, and the River's tiles, the portraits and the cards round the board."""
        status, tags = self._overlay.status, self._overlay.tags
        assert status and tags, "a refereed game has both"
        ranked = sorted(marks.items(), key=lambda marked: marked[1].width_mm)
        tags.things.mark({thing: mark.colour for thing, mark in ranked})
        colours = {thing: mark.colour for thing, mark in ranked if mark.width_mm}
        colours |= {portrait_of(key_of(t)): colour for t, colour in colours.items() if kind_of(t) == MODEL}
        if state.active:
            colours[named(TILE, state.active)] = highlights.CHOSEN.colour
        status.things.mark(colours)
