"""Rings and frames round the things that can be clicked."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from panda3d.core import NodePath

from sim.engine.geometry import Array
from sim.games.conan.rules import Kind, Step, conditions
from sim.games.conan.table.pieces import MODEL, TILE, named
from sim.games.conan.view.clicks import Clicks, Focus
from sim.games.conan.view.things import AREA, Things, kind_of
from sim.view.render import marks
from sim.view.render.meshes import METRES
from sim.view.render.pieces import PieceRenderer
from sim.view.ui.widgets import DARK, GOLD

_WIDEST_RING_MM = 32.0


class Mark(NamedTuple):
    """The look of a ring or a frame."""

    colour: str
    width_mm: float


CHOSEN, READY, POINTED = Mark(GOLD, 6), Mark("#7cc0ff", 3), Mark("#ffffff", 6)
TARGET, FAR_TARGET = Mark("#ff4030", 6), Mark("#ff4030", 3)
USABLE, ADVISED = Mark("#ffb21e", 3.5), Mark("#6dff7c", 8)


def clickable(clicks: Clicks, focus: Focus) -> dict[str, Mark]:
    """Return a mark for each piece and spell on which a click does something."""
    found = dict.fromkeys(clicks.usable(focus), USABLE)
    # While the Overlord's models act, whoever plays them, it shows which they are.
    activated = clicks.state.active and not clicks.legal
    actors = conditions.may_act(clicks.rules, clicks.state) if activated else clicks.actors
    found |= {named(MODEL, actor): READY for actor in actors}
    for thing, plans in clicks.plans(focus).items():
        if kind_of(thing) == MODEL:
            found[thing] = FAR_TARGET if all(plan.move for plan in plans) else TARGET
        elif kind_of(thing) != AREA and plans[0].action.kind != Kind.END_TURN:
            found[thing] = USABLE
    asked = clicks.legal[0].actor if clicks.legal and clicks.state.step != Step.REINFORCE else None
    chosen = [named(MODEL, actor)] if (actor := focus.actor if clicks.actors else asked) else []
    return found | dict.fromkeys([*chosen, *filter(None, [focus.using])], CHOSEN)


class TableMarks:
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
        places = {thing: self._things.place(thing, poses) for thing in wanted}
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
            radius = min(np.linalg.norm(shape.corners()[:, :2], axis=1).max(), _WIDEST_RING_MM) + 1.5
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
        for layer, (colour, width) in enumerate(((DARK, mark.width_mm + 1.3), mark), 2):
            band = marks.unlit(marks.band(outline * (half + width), outline * half), layer)
            band.reparent_to(node)
            band.set_color_scale(self._renderer.lighting.flat(colour))
        return node
