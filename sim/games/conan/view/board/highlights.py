"""Marks what can be clicked: rings and frames round things, and lit areas with their costs."""

from collections.abc import Mapping, Set
from typing import NamedTuple

import numpy as np
from panda3d.core import NodePath, Triangulator

from sim.engine.geometry import Array
from sim.games.conan.rules import ConanAction, Kind, Rules, Step, conditions
from sim.games.conan.schema import Area
from sim.games.conan.table.pieces import CHEST, ITEM, MODEL, TILE, named
from sim.games.conan.view.input.clicks import Chosen, Clicks
from sim.games.conan.view.input.things import AREA, Things, kind_of
from sim.view.render import marks
from sim.view.render.meshes import METRES
from sim.view.render.orbit import Orbit
from sim.view.render.pieces import PieceRenderer
from sim.view.ui.widgets import DARK, GOLD, Label, panel

_WIDEST_RING_MM = 32.0

# A standing piece hides the points at these distances behind it from the usual camera.
_HIDDEN_MM = (0.0, 15.0, 30.0)
_CLEAR_MM = 42.0

_FREE, _PAID, _WHITE = "#7dff8a", "#ffc93c", "#ffffff"
_WORDS = {Kind.TOSS: "toss", Kind.REINFORCE: "here"}
_HEADING_STEP_DEG = 45  # the badges turn with the camera in steps, since each turn places them again
# The Dragon is wide, so it also hides these points round its middle.
_DRAGON_MM = 25 * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])


class Mark(NamedTuple):
    """The look of a ring or a frame."""

    colour: str
    width_mm: float


# The rings are thin, since models stand close. A mark of no width shows only on a name tag.
CHOSEN, READY, POINTED = Mark(GOLD, 3), Mark("#7cc0ff", 0), Mark("#ffffff", 3)
TARGET, NEAR_TARGET, FAR_TARGET = Mark("#ff4030", 3), Mark("#ff4030", 0), Mark("#ffb21e", 0)
USABLE, ADVISED = Mark("#ffb21e", 2.2), Mark("#6dff7c", 5)


def clickable(clicks: Clicks, focus: Chosen) -> dict[str, Mark]:
    """Return a mark for each piece and spell on which a click does something."""
    found = dict.fromkeys(clicks.usable(focus), USABLE)
    # While the Overlord's models act, whoever plays them, it shows which they are.
    activated = clicks.state.active and not clicks.legal
    actors = conditions.may_act(clicks.rules, clicks.state) if activated else clicks.actors
    found |= {named(MODEL, actor): READY for actor in actors}
    for thing, plans in clicks.plans(focus).items():
        if kind_of(thing) == MODEL:
            found[thing] = FAR_TARGET if all(plan.move for plan in plans) else NEAR_TARGET
        elif kind_of(thing) != AREA and plans[0].action.kind != Kind.END_TURN:
            found[thing] = USABLE
    asked = clicks.legal[0].actor if clicks.legal and clicks.state.step != Step.REINFORCE else None
    chosen = [named(MODEL, actor)] if (actor := focus.actor if clicks.actors else asked) else []
    return found | dict.fromkeys([*chosen, *filter(None, [focus.using])], CHOSEN)


class ClickMarks:
    """A ring under each marked piece, or a frame round it if it is a card, a tile or a spell."""

    def __init__(self, renderer: PieceRenderer, things: Things) -> None:
        self._renderer, self._things = renderer, things
        self._drawn: dict[str, tuple[object, NodePath]] = {}
        self._shown: tuple[Mapping[str, Mark], Array | None] = ({}, None)

    def show(self, wanted: Mapping[str, Mark], poses: Array) -> None:
        """Mark these things where they are, and no others."""
        if wanted == self._shown[0] and poses is self._shown[1]:
            return
        self._shown = (wanted, poses)
        places = {thing: self._things.place(thing, poses) for thing, mark in wanted.items() if mark.width_mm}
        for thing in [thing for thing in self._drawn if places.get(thing) is None]:
            self._drawn.pop(thing)[1].remove_node()
        for thing, at in places.items():
            if at is not None:
                self._place(thing, wanted[thing], at, poses)

    def _place(self, thing: str, mark: Mark, at: Array, poses: Array) -> None:
        layout, zone = self._renderer.layout, self._things.outline(thing, poses)
        if zone:
            # On a tile the frame lies inside the edge, where it cannot hide the River's costs.
            inside = kind_of(thing) == TILE
            outline, half, height = (
                marks.SQUARE,
                np.array(zone.size) / 2 - mark.width_mm * inside,
                at[2] + inside,
            )
        elif kind_of(thing) == AREA:
            outline, half, height = marks.CIRCLE, np.full(2, _WIDEST_RING_MM), 0.5
        else:
            shape = layout.shape_of(thing)
            radius = min(np.linalg.norm(shape.corners()[:, :2], axis=1).max(), _WIDEST_RING_MM) + 2.5
            outline, half, height = (
                marks.CIRCLE,
                np.full(2, radius),
                0.5 if kind_of(thing) == MODEL else at[2] - shape.below(),
            )
        look = (mark, tuple(half.round(1)))
        if thing not in self._drawn or self._drawn[thing][0] != look:
            if thing in self._drawn:
                self._drawn[thing][1].remove_node()
            self._drawn[thing] = look, self._band(outline, half, mark)
        self._drawn[thing][1].set_pos(at[0] * METRES, at[1] * METRES, (height + 1.2) * METRES)

    def _band(self, outline: Array, half: Array, mark: Mark) -> NodePath:
        node = self._renderer.root.attach_new_node("mark")
        for layer, (colour, width) in enumerate(((DARK, mark.width_mm + 0.9), mark), 2):
            band = marks.unlit(marks.band(outline * (half + width), outline * half), layer)
            band.reparent_to(node)
            band.set_color_scale(self._renderer.lighting.flat(colour))
        return node


def badge_place(area: Area, standing: Array, away: Array) -> tuple[float, float]:
    """Return the area's dot if nothing stands on it or hides it, and otherwise its clearest spot.

    `standing` has the x and y of each obstacle, and `away` is the camera's direction along the table.
    """
    places = np.array([area.dot_mm, *area.spots_mm])
    hidden = (standing[:, None, :2] + np.outer(_HIDDEN_MM, away[:2])).reshape(-1, 2)
    room = np.linalg.norm(places[:, None] - hidden, axis=2).min(axis=1, initial=_CLEAR_MM)
    x, y = places[(room - np.linalg.norm(places - area.dot_mm, axis=1) / 1000).argmax()]
    return float(x), float(y)


class AreaHighlights:
    """A tint on each area that can be reached, and a badge of its cost.

    Badges lie on the ground, where a model can stand in front of one but none can cover a model.
    """

    def __init__(self, renderer: PieceRenderer, rules: Rules) -> None:
        self._rules, self._flat, self._layout = rules, renderer.lighting.flat, renderer.layout
        self._tints, self._badges = (renderer.root.attach_new_node(name) for name in ("tints", "badges"))
        self._fills: dict[int, NodePath] = {}
        self._tinted: object = None
        self._badged: object = None

    def show(self, ways: Mapping[int, ConanAction], bright: Set[int], poses: Array, orbit: Orbit) -> None:
        """Light each area that has a way to it.

        Those in `bright` are brighter, or white if they are not among the ways.
        """
        if (ways, bright) != self._tinted:
            self._tinted = (ways, bright)
            self._tints.get_children().detach()
            for number in {*ways, *bright}:
                action, fill = ways.get(number), self._fill(number)
                fill.reparent_to(self._tints)
                fill.set_color_scale(
                    self._flat(_colour(action), 0.55 if action and number in bright else 0.24)
                )
        heading = _HEADING_STEP_DEG * round(orbit.heading_deg / _HEADING_STEP_DEG)
        if (ways, heading) != self._badged:
            self._badged = (ways, heading)
            self._badges.get_children().detach()
            standing = self._standing(poses)
            for number, action in ways.items():
                self._badge(action, badge_place(self._rules.areas[number], standing, orbit.away), heading)

    def _standing(self, poses: Array) -> Array:
        rows = [self._layout.rows[name] for kind in (MODEL, CHEST, ITEM) for name in self._layout.names(kind)]
        dragon = poses[self._layout.rows[named(MODEL, self._rules.dragon)], :2]
        places = np.vstack([poses[rows, :2], dragon + _DRAGON_MM])
        return places[~np.isnan(places[:, 0])]

    def _fill(self, number: int) -> NodePath:
        if number not in self._fills:
            outline, cutter = self._rules.areas[number].outline_mm, Triangulator()
            for point in outline:
                cutter.add_polygon_vertex(cutter.add_vertex(*point))
            cutter.triangulate()
            corners = (cutter.get_triangle_v0, cutter.get_triangle_v1, cutter.get_triangle_v2)
            faces = [[corner(n) for corner in corners] for n in range(cutter.get_num_triangles())]
            self._fills[number] = marks.unlit(marks.flat(np.array(outline), np.array(faces)))
            self._fills[number].set_z(0.8 * METRES)
        return self._fills[number]

    def _badge(self, action: ConanAction, at: tuple[float, float], heading_deg: float) -> None:
        badge = marks.unlit(self._badges.attach_new_node("badge"), 1)
        badge.set_pos_hpr((at[0] * METRES, at[1] * METRES, 2 * METRES), (heading_deg, -90, 0))
        # The badge is stretched, because the camera sees it at a slant.
        badge.set_scale(METRES, METRES, 1.2 * METRES)
        word = _WORDS.get(action.kind) or ("" if action.gems else "free")
        back = badge.attach_new_node("back")
        text, size = (word, 12) if word else (f"{action.gems}◆", 13)
        label = Label(badge, text, (0, -0.36 * size), size, _WHITE, align="centre", bold=True)
        half = label.width / 2 + 3
        panel(back, (-half, half, -8, 8), _WHITE, 5).set_color_scale(self._flat(DARK))
        label.node.set_color_scale(self._flat(_colour(action)))
        label.node.set_bin("fixed", 2)


def _colour(action: ConanAction | None) -> str:
    return _WHITE if action is None else _PAID if action.gems else _FREE
