"""The dragon's head: sculpted in clay, with the features as separate meshes so that they stay crisp."""

from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from tools.art.clay import Clay
from tools.art.dragon import palette
from tools.art.dragon.figure import Figure
from tools.art.dragon.scales import ROUNDED, scales
from tools.art.dragon.thorns import claw, fin, leaf
from tools.art.geometry import Floats, floats, frame, length, mix, smoothstep, sphere_directions, spline
from tools.art.solids import Ellipsoid, Solid
from tools.art.surface import Surface, ball, tube, tube_rings

# Features are placed by their distances forward, left and up from CENTRE, which SIZE then scales.
CENTRE = floats((-124, -36, 22.5))
SIZE = 1.36
AXES = frame((0.45, -0.89, 0), (-0.13, -0.08, 1))
SKULL = Ellipsoid(CENTRE + 1.7 * AXES[2], floats((19, 17.5, 16.5)) * SIZE, AXES)
SIDES = (-1, 1)
EYE, EYE_RADII = floats((11.5, 9.8, 6.6)), floats((7.6, 7, 7))
PIVOT = floats((-12, 0, -7))  # The head turns about this place, at the end of the neck.
MOUTH = (
    (37, 0, -4.4),
    (34.5, 7.5, -4.6),
    (27, 13, -4.6),
    (19, 14, -4.4),
    (14.5, 16.5, -3),
    (12, 18, -0.6),
)
LASH_LINE = ((17.2, 5.8, 9), (18.6, 9, 6.8), (17.2, 13.6, 5.8), (13, 16.6, 6.4), (9, 16, 8.6))
HORN = ((-3, 8, 12, 4.4), (-9, 11, 18, 3.8), (-14, 13, 23, 2.6), (-16, 12.5, 29, 0.6))


def add_to(figure: Figure) -> None:
    """Add the head, its features and its colliders to the figure."""
    clay = _clay()
    skin = clay.surface(figure.count(10_000, 1240), normal_reach=figure.count(0, 1))
    figure.draw(skin.painted(_skin_colours(skin.vertices)))
    _add_colliders(figure, skin)
    if figure.fine:
        _add_crown(figure)
    for side in SIDES:
        _add_face(figure, side)
        _add_horn(figure, side)
        for stalk, tip, width in ((-4, 14, 6), (-17, 26, 13), 6), ((-6, 16, -2), (-19, 25, -1), 4.6):
            figure.solid("frill", leaf(figure, _at(stalk, side), _at(tip, side), AXES[2] * width, 4))
    for place, height in ((7, 0, 17), 4.5), ((-3, 0, 18), 6.5):
        root = clay.settle(_at(place), -0.8)
        tip = root + clay.normals(root[None])[0] * (height + 0.8) - AXES[0] * 0.4 * height
        figure.solid("spine", fin(figure, root, tip, np.cross(AXES[1], clay.normals(root)) * height, 3.2))


def pivot() -> Floats:
    """Return the point about which the head turns."""
    return _at(PIVOT)


def facts() -> dict[str, object]:
    """Return what the view needs to turn the head and to open the eyes."""
    return {
        "axes": AXES,
        "eyes": [_at(EYE, side) for side in SIDES],
        "eye_radii": EYE_RADII * SIZE,
    }


def _at(places: ArrayLike, side: int = 1) -> Floats:
    """Return the positions on the table of places on the head. A fourth column, of radii, passes through."""
    rows = floats(places) * SIZE
    rows[..., :3] = CENTRE + rows[..., :3] * (1, side, 1) @ AXES
    return rows


def _oval(place: ArrayLike, radii: ArrayLike, side: int = 1) -> Ellipsoid:
    return Ellipsoid(_at(place, side), floats(radii) * SIZE, AXES)


@cache
def _forms() -> list[tuple[str, Solid, float]]:
    """List the head's masses in the order that they are joined, each with its blend."""
    forms: list[tuple[str, Solid, float]] = [
        ("skull", SKULL, 1),
        ("snout", _oval((16, 0, -2), (15, 10.5, 9)), 5),
        ("muzzle", _oval((26, 0, -2.5), (11, 13, 8.2)), 4),
        ("chin", _oval((15, 0, -9.5), (20, 12, 6.5)), 1.5),
    ]
    for side in SIDES:
        brow = Ellipsoid(
            _at((7, 9.8, 12.8), side), floats((10.5, 4.2, 3.8)), frame((0.7, -0.75 * side, 0.36)) @ AXES
        )
        forms += [
            ("cheek", _oval((2.5, 10.5, -6), (13, 10, 10), side), 3),
            ("eye", _oval(EYE, EYE_RADII, side), 1),
            ("nostril", _oval((29.5, 6.2, 3.6), (5, 4.2, 3.8), side), 2.5),
            ("brow", brow, 2.5),
        ]
    return forms


@cache
def _clay() -> Clay:
    clay = Clay(CENTRE - (36, 58, 30), CENTRE + np.array((46, 32, 32)), cell=0.55)
    for _, solid, blend in _forms():
        clay.add([solid], blend)
    return clay


def _add_colliders(figure: Figure, skin: Surface) -> None:
    """Give each mass a collider round the skin nearest to it, so that the fillets are included."""
    distances = np.stack([solid.distance(skin.vertices) for _, solid, _ in _forms()])
    for (name, solid, _), distance in zip(_forms(), distances, strict=True):
        # Neighbours share a margin of skin, which leaves no crack between their hulls.
        nearest = skin.vertices[distance < distances.min(axis=0) + 0.3]
        figure.collide(name, np.vstack([solid.support(sphere_directions(120)), nearest]))


def _add_crown(figure: Figure) -> None:
    """Add scales from the back of the face to the neck."""
    latitude, longitude = np.meshgrid(np.linspace(1.5, 2.75, 20), np.linspace(-2, 2, 40), indexing="ij")
    ring = np.sin(latitude)
    sphere = np.stack([np.cos(latitude), ring * np.sin(longitude), ring * np.cos(longitude)], axis=-1)
    grid = _clay().settle(SKULL.centre + sphere * SKULL.radii @ AXES, -0.1)
    colours = _skin_colours(grid.reshape(-1, 3)).reshape(grid.shape)
    figure.draw(scales(grid, colours, ROUNDED, 15, lambda centres: centres[:, 2] > 0, rise=0.25))


def _skin_colours(points: Floats) -> Floats:
    places = (points - CENTRE) @ AXES.T / SIZE
    places[:, 1] = np.abs(places[:, 1])
    forward, _, up = places.T
    mouth = floats(MOUTH)[::-1]
    colours = mix(palette.HIDE, palette.HIDE_DARK, 0.8 * smoothstep(4, 22, up - forward / 2))
    colours = mix(colours, palette.HIDE_LIGHT, 0.6 * smoothstep(12, 38, forward))
    colours = mix(colours, palette.HIDE_LIGHT, 0.85 * smoothstep(9.2, 7.4, length(places - EYE)))
    colours = mix(colours, palette.BLUSH, 0.6 * smoothstep(7.5, 1, length(places - (7, 20, 0))))
    under_mouth = np.interp(forward, (-5, 9, *mouth[1:, 0]), (-15, -9, *mouth[1:, 2])) - up
    return mix(colours, palette.BELLY, smoothstep(-0.3, 0.9, under_mouth))


def _stroke(figure: Figure, places: ArrayLike, side: int, radii: ArrayLike, rings: int) -> Surface:
    """Return a line of ink on the skin, whose radius passes through `radii`."""
    path = _clay().settle(
        spline(_at(places, side), figure.count(3 * rings, rings)), 0.05 if figure.fine else -0.1
    )
    widths = np.interp(np.linspace(0, 1, len(path)), np.linspace(0, 1, np.size(radii)), floats(radii))
    return tube(np.column_stack([path, widths]), figure.count(6, 3), palette.INK)


def _add_face(figure: Figure, side: int) -> None:
    clay = _clay()
    figure.draw(
        _stroke(figure, LASH_LINE, side, (0.45, 1, 1.05, 0.5), rings=7),
        _stroke(figure, MOUTH, side, (0.55, 0.65, 0.75, 0.55), rings=14),
    )
    for root in floats(LASH_LINE)[2:] + np.array((0.6, 0, -0.2)):
        figure.draw(_stroke(figure, (root, root + np.array((-0.6, 1, -2.4))), side, (0.65, 0.2), rings=2))

    def stud(place: ArrayLike, radii: ArrayLike, colour: Floats, sides: int) -> Surface:
        centre = clay.settle(_at(place, side), -0.1)
        return ball(Ellipsoid(centre, floats(radii), frame(clay.normals(centre))), sides).painted(colour)

    figure.draw(stud((32.6, 7.2, 5.8), (0.8, 2.6, 1.9), palette.INK, figure.count(14, 6)))
    gum = clay.settle(_at((33, 9.5, -4.4), side), -0.4)
    figure.draw(claw(figure, gum, clay.settle(gum - 5 * AXES[2], -0.2), 1.25).painted(palette.IVORY))
    if figure.fine:
        freckles = [(24, 2.2, 6), (21.5, 4.2, 6.5), (19.5, 1.6, 8.5)]
        figure.draw(*(stud(place, (0.6, 1.4, 1.4), palette.HIDE_LIGHT, 8) for place in freckles))


def _add_horn(figure: Figure, side: int) -> None:
    joints = spline(_at(HORN, side), figure.count(31, 7))
    rings = tube_rings(joints, 16)
    for start, end in pairwise(range(0, len(joints), len(joints) // 3)):
        figure.collide("horn", rings[start : end + 1])
    fraction = np.linspace(0, 1, len(joints))
    groove = (np.arange(len(joints)) % 4 == 0) * (1 - fraction) * figure.fine
    joints[:, 3] -= 0.45 * groove
    colours = (
        mix(palette.HORN_ROOT, palette.IVORY, smoothstep(0, 0.7, fraction)) * (1 - 0.45 * groove)[:, None]
    )
    figure.draw(tube(joints, figure.count(14, 7), colours))
