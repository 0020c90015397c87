"""Shows a sandbox's joints through its pieces, with a legend and what statics says of the weakest stack."""

import time
from collections.abc import Collection, Iterable, Sequence
from functools import partial

import numpy as np
from panda3d.core import NodePath

from sim.core.joints import GRADES
from sim.engine.geometry import Array
from sim.live.stacks import JointMark, StackJudge, StackWatch, Verdict
from sim.view.input.play_controls import PlayContext
from sim.view.render.marks import GREYS, flat, on_top, strokes
from sim.view.render.pieces import PieceRenderer
from sim.view.ui.layout import Button, Column, Drawing, Row, Text, Widget, place
from sim.view.ui.outlines import Rect
from sim.view.ui.widgets import DARK, FAINT, INK, PANEL, panel

_LAYER = -12  # The marks take this layer and the next ten, which are under the badges and all other marks.
_FILL = 0.7  # This is the opacity of a joint that gives way first.
_FORCE_PIXELS, _DOT_PIXELS, _EDGE_PIXELS = 2, 7, 2.5
_POINT_MM = 1.0  # A smaller joint is drawn as a point.
_WIDTH, _LETTERS = 0.7, 0.032


class JointsView:
    """The view of the joints, which a key or its button turns on and off."""

    def __init__(self, context: PlayContext) -> None:
        self.button = Button("Joints: off", self._toggle, 0.52, name="Joints")
        self._renderer, self._hud = context.table_view.renderer, context.hud
        # The marks have a root of their own, since all that is under the renderer's is exported.
        self._root = context.window.render.attach_new_node("joints")
        self._judge: StackJudge | None = None
        self._watch: StackWatch | None = None
        self._marks: dict[tuple[Verdict, bool], NodePath] = {}
        self._text = ""
        self.tints: dict[str, str] = {}  # While the view is on, pieces are grey so that the marks stand out.
        self._panel = Widget()
        context.keys.on("joints", self._toggle)

    def destroy(self) -> None:
        """Remove the marks, and end the process that judges the stacks."""
        self._root.remove_node()
        if self._judge:
            self._judge.close()

    def hide(self) -> None:
        """Remove the marks and the legend until the next update."""
        self._show([], None, "")

    def update(
        self, poses: Array, locked: Collection[str], in_hand: Collection[str], pointed: str | None
    ) -> None:
        """Show the joints of each stack that is at rest, if the view is on."""
        if not (self._judge and (watch := self._watch)):
            return
        watch.follow(poses, locked, in_hand, time.monotonic())
        chief = watch.chief(pointed)
        if not self._judge.is_alive:
            text = "The analysis broke off. Turn the joints off and on to try again."
        elif watch.is_waiting and not (chief and (len(chief.pieces) > 1 or pointed in chief.pieces)):
            text, chief = "Judging the pieces as they come to rest…", None
        else:
            text = chief.text if chief else "No loose piece lies on the table."
        self._show(watch.verdicts, chief, text)

    def _toggle(self) -> None:
        if self._judge:
            self._judge.close()
            self._judge = self._watch = None
            self.tints = {}
            self.hide()
        else:
            self.tints = {each.name: GREYS[row % 3] for row, each in enumerate(self._renderer.layout.moving)}
            self._judge = StackJudge(self._renderer.layout)
            self._watch = StackWatch(self._renderer.layout, self._judge)
        self.button.caption.say(f"Joints: {'on' if self._judge else 'off'}")

    def _show(self, verdicts: Sequence[Verdict], chief: Verdict | None, text: str) -> None:
        wanted = {(each, each is chief) for each in verdicts if each.joints}
        for key in self._marks.keys() - wanted:
            self._marks.pop(key).remove_node()
        for verdict, is_chief in wanted - self._marks.keys():
            node = self._marks[verdict, is_chief] = _marks(self._renderer, verdict.joints, is_chief)
            node.reparent_to(self._root)
        if text != self._text:
            self._text = text
            self._panel.node.remove_node()
            self._panel = _legend(text) if text else Widget()
            place(self._hud, self._panel, (1, -1), (0.03, 0.14))


def _marks(renderer: PieceRenderer, joints: Sequence[JointMark], fills: bool) -> NodePath:
    """Return a node with a stack's outlines and forces. With `fills`, those that give way are filled in."""
    root = NodePath("stack")

    def add(node: NodePath, colour: str, layer: int, opacity: float = 1) -> None:
        on_top(node, _LAYER + layer).reparent_to(root)
        node.set_color_scale(renderer.lighting.flat(colour, opacity))

    def stroke(lines: Sequence[Array], colour: str, pixels: float, layer: int) -> None:
        if lines:
            add(strokes(renderer, lines, pixels + _EDGE_PIXELS), DARK, layer)
            add(strokes(renderer, lines, pixels), colour, layer + 1)

    for number, grade in enumerate(GRADES):
        own = [np.array(each.corners_mm) for each in joints if each.grade == grade]
        closed = [np.vstack([each, each[:1]]) for each in own if not _is_point(each)]
        stroke(closed, grade.colour, grade.width_pixels, 1 + 2 * number)
        # A joint at a point has no outline, so it gets a ring round the dot of its force.
        ring_pixels = _DOT_PIXELS + _EDGE_PIXELS + 2 * grade.width_pixels
        stroke([each[:1] for each in own if _is_point(each)], grade.colour, ring_pixels, 1 + 2 * number)
    for corners in (np.array(each.corners_mm) for each in joints if fills and each.gives_way):
        if _is_point(corners):
            add(strokes(renderer, [corners[:1]], 4 * _DOT_PIXELS), "#ffffff", 0, _FILL)
        elif len(corners) > 2:
            fan = np.array([(0, corner, corner + 1) for corner in range(1, len(corners) - 1)])
            add(flat(corners, fan), "#ffffff", 0, _FILL)
        else:  # A joint along an edge has no face to fill, so it is given a white border.
            add(strokes(renderer, [corners], 2 * _DOT_PIXELS), "#ffffff", 0, _FILL)
    places, forces = np.array([each.at_mm for each in joints]), np.array([each.force_n for each in joints])
    sizes = np.linalg.norm(forces, axis=1, keepdims=True)
    span_mm = np.median([np.linalg.norm(np.ptp(each.corners_mm, axis=0)) for each in joints])
    halves = forces / sizes * max(0.25 * span_mm, 5) * np.sqrt(np.maximum(sizes / sizes.max(), 0.2))
    stroke(list(np.stack([places - halves, places + halves], axis=1)), INK, _FORCE_PIXELS, 7)
    stroke(list(places[:, None]), INK, _DOT_PIXELS, 9)
    return root


def _is_point(corners: Array) -> bool:
    return bool(np.ptp(corners, axis=0).max() < _POINT_MM)


def _legend(text: str) -> Widget:
    def entry(caption: str, *bars: tuple[float, float, str]) -> Row:
        swatch = Drawing(partial(_paint_bars, bars), max(width for width, _, _ in bars), 0.036)
        return Row(swatch, Text(caption, _LETTERS * 0.9, FAINT), gap=0.01)

    grades = (entry(each.caption, (0.036, 0.003 * each.width_pixels, each.colour)) for each in GRADES)
    return Column(
        Text(text, 0.038, wrap=True),
        Widget(height=0.004),
        Text("How near a joint is to opening or slipping", _LETTERS * 0.9, FAINT),
        Row(*grades, gap=0.022),
        entry("Where its force acts, and which way", (0.036, 0.005, INK), (0.018, 0.018, INK)),
        entry("Gives way first as the table tilts", (0.036, 0.026, "#ffffffb0")),
        gap=0.008,
        padding=0.024,
        width=_WIDTH,
        colour=PANEL,
    )


def _paint_bars(bars: Iterable[tuple[float, float, str]], node: NodePath, box: Rect) -> None:
    """Draw rectangles, each given as a width, a height and a colour, in the middle of a box."""
    x, y = (box[0] + box[1]) / 2, (box[2] + box[3]) / 2
    for width, height, colour in bars:
        panel(
            node,
            (x - width / 2, x + width / 2, y - height / 2, y + height / 2),
            colour,
            height / 2 if width == height else 0.001,
        )
