"""Tags that say who stands where: one for each hero, and one for each tile's models in an area.

A hero's tag is of paper and the Overlord's are of leather, so the sides differ in lightness and not in hue.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from panda3d.core import LineSegs, NodePath

from sim.engine.geometry import Array, vector
from sim.engine.layout import Snapshot
from sim.games.conan.answers import likeness
from sim.games.conan.rules import Rules, State
from sim.games.conan.table.pieces import CHEST, MODEL, named
from sim.games.conan.view.hud.pixel_layer import RIVER_HEIGHT, Clickables, PixelLayer
from sim.games.conan.view.input.things import FIGURE_SCALE
from sim.games.conan.view.prints import artwork
from sim.games.conan.view.prints.paper import ICONS
from sim.view.render.orbit import Orbit
from sim.view.render.pieces import PieceRenderer
from sim.view.ui.layout import Icon, Row, Text, Widget
from sim.view.ui.widgets import BAD, DARK, INK, PAPER, rgba

_LEATHER = "#5a1410"
_FACE, _TEXT = 0.068, 0.036  # in half window heights
_ASTRAY_MM = 100.0  # A model that is this far from where the move began is on its way, and has no tag.
_BEARINGS = np.radians([90, 55, 125, 20, 160, 0, 180, -25, -155, -60, -120, -90])
_GAPS = (0.012, 0.05, 0.1, 0.16)


class _Group(NamedTuple):
    """Models of one tile that share an area, or one hero."""

    models: tuple[str, ...]
    life: int


class _Tag(NamedTuple):
    node: NodePath
    half: Array  # of its width and height


def spread(groups: Sequence[Array], halves: Sequence[Array], obstacles: Array, room: Array) -> list[Array]:
    """Return the middle of each tag: near its group, in the room, and over no obstacle or other tag.

    Groups, obstacles and the room are rectangles, as left, top, right and bottom.
    """
    ways = np.column_stack([np.cos(_BEARINGS), -np.sin(_BEARINGS)])
    ways /= np.abs(ways).max(axis=1, keepdims=True)
    middles = []
    for group, half in zip(groups, halves, strict=True):
        centre, reach = (group[:2] + group[2:]) / 2, (group[2:] - group[:2]) / 2 + half
        tried = np.vstack([centre + ways * (reach + gap) for gap in _GAPS])
        if (room[:2] < centre).all() and (centre < room[2:]).all():
            tried = np.clip(tried, room[:2] + half, room[2:] - half)
        low = np.maximum(tried[:, None] - half, obstacles[:, :2])
        high = np.minimum(tried[:, None] + half, obstacles[:, 2:])
        covered = np.clip(high - low, 0, None).prod(axis=2).sum(axis=1)
        preference = np.add.outer(_GAPS, 0.004 * np.arange(len(ways))).ravel()
        middles.append(middle := tried[(150 * covered + preference).argmin()])
        obstacles = np.vstack([obstacles, [*(middle - half - 0.008), *(middle + half + 0.008)]])
    return middles


class NameTags:
    """Keeps a tag beside each group of models, with a line to the nearest of them."""

    def __init__(self, renderer: PieceRenderer, rules: Rules) -> None:
        self.things = Clickables(renderer.window)
        self._renderer, self._rules = renderer, rules
        self._layer = PixelLayer(renderer.window, "name tags")
        self._layer.root.set_bin("background", -1)  # under the side panel and the River
        self._lines = self._layer.root.attach_new_node("lines", -1)
        self._tags: dict[_Group, _Tag] = {}
        self._offsets: dict[_Group, Array] = {}  # from the middle of a group to that of its tag
        self._shown: tuple[object, ...] = (None,)
        self._spread_for: object = None
        self._size = renderer.window.size
        names = (*renderer.layout.names(MODEL), *renderer.layout.names(CHEST))
        self._bounds = {name: renderer.layout.shape_of(name).corners() for name in names}

    def destroy(self) -> None:
        """Remove the tags from the window."""
        self._layer.destroy()

    def show(self, state: State, homes: Snapshot, poses: Array, orbit: Orbit) -> None:
        """Tag the models that stand at their homes. The tags find new places once the camera is still."""
        rows, size = self._renderer.layout.rows, self._renderer.window.size
        here = {
            name: homes[name]
            for name in self._bounds
            if name in homes and math.dist(poses[rows[name], :2], homes[name][:2]) < _ASTRAY_MM
        }
        groups = self._groups(state, here)
        shown, is_still = (orbit, size, here, groups), orbit == self._shown[0]
        if shown == self._shown == self._spread_for:
            return
        self._shown = shown
        self._keep_only(groups if size == self._size else ())
        self._size = size
        boxes = {name: self._box(name, at, orbit) for name, at in here.items()}
        around = {group: np.array([boxes[named(MODEL, model)] for model in group.models]) for group in groups}
        whole = {
            group: np.array([*each[:, :2].min(axis=0), *each[:, 2:].max(axis=0)])
            for group, each in around.items()
        }
        centres = {group: (box[:2] + box[2:]) / 2 for group, box in whole.items()}
        self._tags |= {group: self._draw(group) for group in groups if group not in self._tags}
        if groups and (is_still or not self._offsets.keys() >= set(groups)):
            halves, room = (
                [self._tags[g].half for g in groups],
                np.array([0, RIVER_HEIGHT + 0.01, *self._layer.room]),
            )
            middles = spread([*whole.values()], halves, np.array([*boxes.values()]), room)
            self._offsets = {
                group: middle - centres[group] for group, middle in zip(groups, middles, strict=True)
            }
            self._spread_for = shown
        self._lines.get_children().detach()
        for group in groups:
            tag, middle = self._tags[group], centres[group] + self._offsets[group]
            self._layer.move(tag.node, *(middle - tag.half))
            self._join(middle, around[group], self._rules.is_hero(group.models[0]))

    def _groups(self, state: State, here: Snapshot) -> list[_Group]:
        found: dict[object, list[str]] = {}
        for model in state.models:
            if named(MODEL, model.id) in here:
                found.setdefault(likeness(self._rules, state, model.id), []).append(model.id)
        return [_Group(tuple(models), state.model(models[0]).life) for models in found.values()]

    def _keep_only(self, groups: Sequence[_Group]) -> None:
        for group in self._tags.keys() - set(groups):
            self._tags.pop(group).node.remove_node()
            self.things.forget(group)

    def _box(self, name: str, at: Sequence[float], orbit: Orbit) -> Array:
        """Return the rectangle of the window that a standing piece takes up, more or less."""
        corners, size, layer = self._bounds[name], self._size, self._layer
        radius_mm = min(np.abs(corners[:, :2]).max(), 14 if np.ptp(corners[:, 2]) < 60 else 30)
        (x, foot), (_, head) = (
            layer.place_of(orbit.pixel(vector([at[0], at[1], at[2] + z]), size))
            for z in (corners[:, 2].min(), corners[:, 2].max() * FIGURE_SCALE)
        )
        radius = radius_mm / orbit.mm_per_pixel(size) / layer.pixels
        return np.array([x - radius, min(head, foot - radius), x + radius, foot + radius])

    def _draw(self, group: _Group) -> _Tag:
        first, count = group.models[0], len(group.models)
        profile, is_hero = self._rules.profiles[first], self._rules.is_hero(first)
        parts: list[Widget] = [self._layer.picture(artwork.medallion(profile.figure, profile.colour), _FACE)]
        if is_hero or profile.life > 1:
            parts.append(Text(profile.name, _TEXT, DARK if is_hero else INK, bold=True))
        if count > 1:
            parts.append(Text(f"×{count}", _TEXT, bold=True))
        if profile.life > 1 and not is_hero:
            parts += [Icon(ICONS["life"], 0.026, BAD), Text(str(group.life), _TEXT, bold=True)]
        parts += [Widget(0.002)] * (len(parts) > 1)
        plate = Row(*parts, gap=0.008, padding=0.006, colour=PAPER if is_hero else _LEATHER, radius=0.012)
        node = self._layer.root.attach_new_node("tag")
        size = self._layer.draw(self.things.add(group, [named(MODEL, m) for m in group.models], plate), node)
        return _Tag(node, np.array(size) / 2)

    def _join(self, middle: Array, boxes: Array, is_hero: bool) -> None:
        """Draw a line from a tag to the nearest of its models, edged so that it shows on any ground."""
        box = boxes[np.linalg.norm((boxes[:, :2] + boxes[:, 2:]) / 2 - middle, axis=1).argmin()]
        centre = (box[:2] + box[2:]) / 2
        x, y = centre + 0.6 * (np.clip(middle, box[:2], box[2:]) - centre)
        for colour, pixels in ((DARK, 5), (PAPER, 3)) if is_hero else ((PAPER, 4), (_LEATHER, 2)):
            lines = LineSegs()
            lines.set_thickness(pixels)
            lines.set_color(rgba(colour))
            lines.move_to(middle[0], 0, -middle[1])
            lines.draw_to(x, 0, -y)
            self._lines.attach_new_node(lines.create()).set_bin("background", -pixels)
