"""Draws a pile as SVG: from above with what is near to falling, and side on with its forces or joints."""

import math
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from scipy.spatial import ConvexHull

from sim.core.joints import GRADES, Grade, grade_of
from sim.core.surfaces import part_points
from sim.engine.geometry import Array, Pose, compose, from_degrees, pose, rotate
from sim.engine.layout import TABLE, Layout
from sim.lab.measure.piles import Pile, limits_of
from sim.lab.measure.statics import JointRecord
from sim.lab.report.page import captioned
from sim.lab.results import figure

_WIDTH, _HEIGHT = 520, 430
_EDGE = 62  # This margin round the pile leaves room for the bearings and the scale bar.
_FIXED, _UNTESTED, _INK, _ALARM, _FORCE = "#e3e6e9", "#c9d3d9", "#1d2329", "#b3001b", "#0b4f9e"
_GIVES_WAY = "#b9a0dc"


class _Body(NamedTuple):
    name: str
    # The axes of each part's points run across the picture, up it, and towards the reader.
    parts: list[Array]
    centre: Array
    nearness: float | None


class _View:
    """A pile's pieces as seen along one axis, and the scale that fits the moving ones into the picture."""

    def __init__(self, layout: Layout, pile: Pile, bearing_deg: float | None) -> None:
        """Look from above, or else from the side so that a bearing points to the right."""
        rotation = from_degrees(0, 0, -(bearing_deg or 0))
        axes = np.eye(3) if bearing_deg is None else np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
        self._turn = rotate(rotation, np.eye(3)) @ axes

        def body(name: str, at: Pose, nearness: float | None = None) -> _Body:
            at = pose(rotate(rotation, at[:3]), compose(rotation, at[3:]))
            parts = [part_points(part, at) @ axes for part in layout.shape_of(name).parts]
            return _Body(name, parts, np.array(at[:3]) @ axes, nearness)

        structure = pile["structure"]
        moving = [
            body(each["name"], pose(each["pose"][:3], each["pose"][3:]), each["nearness"])
            for each in structure["pieces"]
        ]
        self.moving = {each.name: each for each in sorted(moving, key=lambda each: each.centre[2])}
        bearing = {each["on"] for each in structure["supports"]} - ({TABLE} if bearing_deg is None else set())
        self.fixed = [
            body(each.name, each.fixed_at) for each in layout.pieces if each.fixed_at and each.name in bearing
        ]
        points = np.vstack([part[:, :2] for each in moving for part in each.parts])
        self._middle = (points.min(axis=0) + points.max(axis=0)) / 2
        room = np.array([_WIDTH, _HEIGHT]) - (2 * _EDGE if bearing_deg is None else _EDGE)
        self.scale = float((room / np.ptp(points, axis=0)).min())

    def pixels(self, points: Array) -> Array:
        """Return where points lie in the picture."""
        placed: Array = (points[..., :2] - self._middle) * [self.scale, -self.scale] + [
            _WIDTH / 2,
            _HEIGHT / 2,
        ]
        return placed

    def seen(self, vectors: Sequence[float] | Sequence[Sequence[float]]) -> Array:
        """Return points or directions on the table along the picture's axes."""
        turned: Array = np.array(vectors) @ self._turn
        return turned

    def drawn(self, opacity: float, heated: bool = True) -> Iterator[str]:
        """Yield the fixed pieces that bear a load, the moving ones from back to front, and a scale bar.

        If they are `heated`, the moving ones are coloured by their nearness to falling.
        """
        for body in self.fixed:
            yield f'<path fill="{_FIXED}" d="{self._outline(body)}"><title>{escape(body.name)}</title></path>'
        for body in self.moving.values():
            near = body.nearness if heated else None
            colour, note = (_UNTESTED, "") if near is None else (_heat(near), f": nearness {near:.2f}")
            title = f"<title>{escape(body.name)}{note}</title>"
            # The fill is painted over the stroke, so that only the outside of the piece is outlined.
            yield (
                f'<path fill="{colour}" stroke="{_INK}" stroke-width="1.4" paint-order="stroke" '
                f'opacity="{opacity}" d="{self._outline(body)}">{title}</path>'
            )
        bar_mm = 10 ** math.floor(math.log10(130 / self.scale))
        yield f'<path stroke="{_INK}" stroke-width="2" d="M6 {_HEIGHT - 6}h{bar_mm * self.scale:.1f}"/>'
        yield _label(f"{bar_mm:g} mm", 6, _HEIGHT - 16, anchor="start")

    def _outline(self, body: _Body) -> str:
        corners = [self.pixels(part) for part in body.parts]
        return "".join(_path(each[ConvexHull(each, qhull_options="QJ").vertices]) for each in corners)


def from_above(layout: Layout, pile: Pile) -> str:
    """Return a figure of a pile from above, ringed by what it held on each bearing."""
    view, tests, unit = _View(layout, pile, None), *_tests(pile)
    parts = list(view.drawn(1))
    least = min(tests, key=lambda test: test["held"], default=None)
    for test in tests:
        if test is least or len(tests) <= 16:
            angle, colour = math.radians(test["bearing_deg"]), _ALARM if test is least else _INK
            x = _WIDTH / 2 + (_WIDTH / 2 - 44) * math.cos(angle)
            y = _HEIGHT / 2 - (_HEIGHT / 2 - 44) * math.sin(angle)
            arrow = f"translate({x:.0f} {y:.0f}) rotate({-test['bearing_deg']})"
            parts.append(f'<path fill="{colour}" transform="{arrow}" d="M-4-6L8 0L-4 6Z"/>')
            x, y = x + 26 * math.cos(angle), y - 22 * math.sin(angle)
            parts.append(_label(f"{figure(test['held'])}{unit}", x, y, colour))
    if first := pile["first_to_fall"]:
        x, y = view.pixels(view.moving[first].centre)
        parts.append(
            f'<circle cx="{x:.0f}" cy="{y:.0f}" r="9" fill="none" stroke="{_INK}" stroke-width="3"/>'
        )
        parts.append(_label(first, x, y - 20))
    caption = "From above, with +X to the right."
    if tests:
        held = "tilt held" if unit else "knock in mm/s held"
        if tests is pile.get("static_tilts"):
            held = "most tilt that statics allows"
        else:
            parts += _key()
        caption += f" Each arrow gives the {held} that way. The first piece to fall is ringed."
    return captioned(_svg(parts, "The pile from above"), caption)


def from_the_side(layout: Layout, pile: Pile) -> str:
    """Return a figure of a pile from the side, with a line for each force between pieces."""
    tests, _ = _tests(pile)
    bearing = min(tests, key=lambda test: test["held"])["bearing_deg"] if tests else 0
    view, supports = _View(layout, pile, bearing), pile["structure"]["supports"]
    parts = list(view.drawn(0.4))
    most = max((each["force_n"] for each in supports), default=0)
    for each in supports:
        upper = view.moving[each["piece"]]
        foot = min((point for part in upper.parts for point in part), key=lambda point: point[1])
        lower = view.moving[each["on"]].centre if each["on"] in view.moving else [upper.centre[0], foot[1], 0]
        (x, y), (to_x, to_y) = view.pixels(np.array([upper.centre, lower]))
        note = escape(f"{each['piece']} on {each['on']}: {figure(1000 * each['force_n'])} mN")
        parts.append(
            f'<path stroke="{_FORCE}" stroke-width="{0.6 + 7 * each["force_n"] / most:.1f}" opacity=".75" '
            f'stroke-linecap="round" d="M{x:.1f} {y:.1f}L{to_x:.1f} {to_y:.1f}"><title>{note}</title></path>'
        )
    caption = (
        f"From the side, with {bearing:g}° to the right. A line joins a piece to what it rests on, "
        f"and is wider for more force, up to {figure(1000 * most)} mN."
    )
    return captioned(_svg(parts, "The forces in the pile"), caption)


def with_joints(layout: Layout, pile: Pile) -> str:
    """Return a figure of a stack's joints, from the side on which its weakest mechanism shows."""
    joints, bearing = pile["structure"]["joints"], _weakest_static_bearing(pile)
    view = _View(layout, pile, bearing)
    most_n = max(math.hypot(*each["force_n"]) for each in joints)
    longest = float(np.clip(160 / math.sqrt(len(joints)), 10, 26))  # Many joints need shorter lines.
    bands, outlines, forces = [], [], []
    for joint in reversed(joints):  # The nearest to going is drawn last, over any that lie behind it.
        corners = view.pixels(view.seen(joint["corners_mm"]))
        path, note = _path(corners), f"<title>{escape(_about(joint))}</title>"
        # A joint that is seen as a point is widened, or the dot of its force would cover it.
        wider = 8 * (np.ptp(corners, axis=0).max() < 10)
        if joint["gives_way"]:
            bands.append(_stroke(path, _GIVES_WAY, 17 + wider))
        outlines.append(f"<g>{note}{_joint(path, grade_of(joint['opening'], joint['slipping']), wider)}</g>")
        force = view.seen(joint["force_n"])[:2] * [1, -1]
        size_n = math.hypot(*joint["force_n"])
        half = force / max(size_n, 1e-12) * longest * math.sqrt(max(size_n / max(most_n, 1e-12), 0.2))
        forces.append(f"<g>{note}{_force(view.pixels(view.seen(joint['at_mm'])), half)}</g>")
    caption = (
        f"From the side, with {bearing:g}° to the right. Each joint is coloured by how near it is to opening "
        "or slipping on a level table. A dot shows where its force acts, along the line, which is longer for "
        f"more force, up to {figure(1000 * most_n)} mN."
    )
    parts = [*view.drawn(0.55, heated=False), *bands, *outlines, *forces]
    return captioned(_svg(parts, "The joints of the stack") + _joints_key(), caption)


def _weakest_static_bearing(pile: Pile) -> float:
    """Return the bearing on which statics holds least, or failing that the weakest in any test."""
    limits = [(each["held"], each["bearing_deg"]) for each in pile.get("static_tilts", ())]
    limits = limits or [
        (each.get("static_deg", each["held"]), each["bearing_deg"]) for each in _tests(pile)[0]
    ]
    return float(min(limits, default=(0, 0))[1])


def _about(joint: JointRecord) -> str:
    shares = f"{joint['opening']:.0%} of the way to opening, and {joint['slipping']:.0%} to slipping"
    return f"{joint['piece']} on {joint['on']}: {figure(1000 * math.hypot(*joint['force_n']))} mN, {shares}"


def _path(pixels: Array) -> str:
    return "M" + " ".join(f"{x:g} {y:g}" for x, y in pixels.round(1).tolist()) + "Z"


def _stroke(path: str, colour: str, width: float) -> str:
    return f'<path fill="none" stroke="{colour}" stroke-width="{width:g}" stroke-linecap="round" d="{path}"/>'


def _joint(path: str, grade: Grade, wider: float = 0) -> str:
    width = 1.5 * grade.width_pixels + wider
    return _stroke(path, _INK, width + 1.4) + _stroke(path, grade.colour, width)


def _force(at: Array, half: Array) -> str:
    dot = (
        f'<circle cx="{at[0]:.1f}" cy="{at[1]:.1f}" r="3.2" fill="#fff" stroke="{_INK}" stroke-width="1.5"/>'
    )
    return _stroke(_path(np.array([at - half, at + half])), _INK, 1.5) + dot


def _joints_key() -> str:
    parts = []
    for x, grade in zip((8, 128, 228), GRADES, strict=True):
        parts += [_joint(f"M{x} 12h20", grade), _label(grade.caption, x + 28, 12, anchor="start")]
    parts += [_stroke("M350 12h16", _GIVES_WAY, 17), _label("gives way first", 380, 12, anchor="start")]
    return _svg(parts, "The key to the joints", height=24)


def _tests(pile: Pile) -> tuple[Sequence[Mapping[str, Any]], str]:
    """Return a pile's tilt tests, or else its knock tests, or else its static limits, with their unit."""
    if tilts := limits_of(pile, "tilt"):
        return tilts, "°"
    return (knocks, "") if (knocks := limits_of(pile, "knock")) else (pile.get("static_tilts", ()), "°")


def _heat(nearness: float) -> str:
    return to_hex(colormaps["YlOrRd"](0.03 + 0.8 * nearness))


def _key() -> Iterator[str]:
    for step in range(10):
        x = _WIDTH - 112 + 11 * step
        yield f'<rect x="{x}" y="{_HEIGHT - 10}" width="11" height="9" fill="{_heat(step / 9)}"/>'
    yield _label("still", _WIDTH - 112, _HEIGHT - 20, anchor="start")
    yield _label("falls", _WIDTH - 2, _HEIGHT - 20, anchor="end")


def _label(text: str, x: float, y: float, colour: str = _INK, anchor: str = "middle") -> str:
    return (
        f'<text x="{x:.0f}" y="{y + 5:.0f}" text-anchor="{anchor}" fill="{colour}" font-size="13" '
        f'font-weight="600" stroke="#fff" stroke-width="3" paint-order="stroke">{escape(text)}</text>'
    )


def _svg(parts: list[str], name: str, height: int = _HEIGHT) -> str:
    frame = f'viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{name}" stroke-linejoin="round"'
    return f"<svg {frame}>{''.join(parts)}</svg>"
