"""The Dragon of the Marches: long in the leg, so that its head and tail pass over the miniatures."""

from itertools import product

import numpy as np
from scipy.spatial import KDTree

from tools.art.clay import Clay
from tools.art.colliders import Hull, fit_hull
from tools.art.colour import linear
from tools.art.conan import forms
from tools.art.conan.palette import BONE, CHALK, GOLD, INK
from tools.art.conan.pieces import free_piece, painted
from tools.art.conan.plan import DRAGON_HALF_FOOTPRINT, HEADROOM
from tools.art.conan.sculpture import SIDES, Sculpture, lump
from tools.art.geometry import UP, Floats, floats, frame, length, mix, smoothstep, spline, unit
from tools.art.model import Model
from tools.art.solids import chain
from tools.art.surface import Surface, scatter

SCALES = linear("#a8402c")
BANDS = linear("#3c181c")
BELLY = linear("#e4bc7c")
GULLET = linear("#701828")
TONGUE = linear("#e87080")

# Rows of x, y, z and radius.
NECK = floats([(10, 0, 50, 12), (19, 0, 60, 9.2), (27, 0, 66, 8)])
TAIL = spline(
    [
        (-13, 0, 49, 10),
        (-25, 0, 57, 6.8),
        (-36, -3, 58.5, 5.2),
        (-45, -10, 59, 4),
        (-47, -20, 62, 2.9),
        (-41, -28, 66, 1.5),
    ],
    20,
)
FORELEG = floats([(12, 10.4, 43, 8.3), (8.5, 13.4, 26, 5.6), (13.5, 13.5, 14, 4.9), (15, 13.5, 5, 4.5)])
HIND_LEG = floats([(-13, 9, 41, 10), (-7.5, 13, 25, 6.3), (-18, 13.5, 13, 4.6), (-17.5, 13.5, 5, 4.5)])
SNOUT = floats([(33, 0, 70, 6.8), (49, 0, 70.5, 4.6)])
JAW = floats([(29, 0, 62, 5.6), (38, 0, 58.5, 3.6), (47.5, 0, 56.5, 3)])
# A scale's tip, sides and root, and the top of its keel.
SCALE = floats([(2.5, 0, 0.25), (0, 1.75, -0.05), (-2.1, 0, -0.15), (0, -1.75, -0.05), (0.9, 0, 0.6)])
FEET_MM = 9.0


def build() -> Model:
    """Build the Dragon as a free piece, weighted at its feet."""
    high, light = painted(sculpt(), texel=0.5)
    return free_piece(high, light, _hulls(high), ballast=FEET_MM)


def sculpt() -> Sculpture:
    """Sculpt the Dragon's meshes in both qualities."""
    figure = Sculpture()
    clay = _flesh()
    figure.high.append(_coloured(clay.surface(11_000)))
    figure.light.append(_coloured(clay.surface(1400, normal_reach=1.5)))
    for parts in figure.high, figure.light:
        parts[0].vertices[:, 2] = np.maximum(parts[0].vertices[:, 2], 0)  # flat soles
    _face(figure, clay)
    _spines(figure, clay)
    _scales(figure, clay)
    for leg, side, splay in product((FORELEG, HIND_LEG), SIDES, (-1, 0, 1)):
        x, y = leg[-1, 0] - 1.2 * abs(splay), side * leg[-1, 1]
        figure.spike((x + 6, y + 3.3 * splay, 2.2), (x + 10.8, y + 4.6 * splay, 0.2), 1.7, BONE, 3)
    return figure


def _mirrored(joints: Floats, side: int) -> Floats:
    return joints * (1, side, 1, 1)


def _flesh() -> Clay:
    clay = Clay((-54, -34, -4), (58, 23, 82), cell=0.55)
    clay.add([lump((7, 0, 45), (16, 14.5, 16.5)), lump((-8, 0, 44), (15.5, 14, 15))], 4)
    clay.add([lump((0, 0, 41), (17, 16.5, 15))], 2)
    clay.add(chain(NECK), 3)
    clay.add(chain(TAIL), 3)
    clay.add([lump((31, 0, 68.5), (9.5, 9.6, 8))], 2)
    for side in SIDES:
        for leg in FORELEG, HIND_LEG:
            joints = _mirrored(leg, side)
            x, y, _, _ = joints[-1]
            clay.add(chain(joints), 1.5)
            toes = [lump((x + 4.2 - 1.2 * abs(i), y + 3.2 * i, 2), (3.4, 2.3, 2.8)) for i in (-1, 0, 1)]
            clay.add([lump((x, y, 2), (6, 5.5, 4.2)), *toes], 1.2)
        # Each jaw is two limbs side by side, which makes it broad and flat.
        clay.add(chain(SNOUT + floats([(0, 2.4 * side, 0, -0.8), (0, 1.7 * side, 0, -0.6)])), 0.8)
        clay.add(chain(JAW + np.outer((3, 2.6, 1.6), (0, side, 0, 0))), 0.8)
        clay.add(chain([(38.5, side * 4.4, 75, 1.5), (31, side * 7, 76, 2.4)]), 1.2)
        clay.add([lump((50, side * 2.4, 73.6), (2.4, 1.8, 1.7))], 1)
    return clay


def _coloured(hide: Surface) -> Surface:
    x, y, z = hide.vertices.T
    _, sideways, upward = hide.normals.T
    along = x + 0.6 * np.minimum(y, 0) * (x < -30)
    stripes = smoothstep(0, 0.7, np.sin(along * 0.62 + 0.8 * np.sin(z * 0.35))) * smoothstep(
        -0.3, 0.4, upward
    )
    darkness = np.maximum(0.92 * stripes * (x < 27) * (z > 30), 0.7 * smoothstep(20, 3, z))
    colours = mix(SCALES, BANDS, np.maximum(darkness, 0.6 * smoothstep(0.8, 1, upward)))
    under = smoothstep(-0.1, -0.5, upward) * smoothstep(0.85, 0.55, abs(sideways)) * (z > 26)
    under *= np.maximum(smoothstep(10, 7, abs(y)), x < -28)
    colours = mix(colours, BELLY * (0.85 + 0.15 * np.sin(1.7 * (x + z)))[:, None], under)
    gape = (
        smoothstep(1.5, 0.3, abs(z - 63.4) - 0.27 * (x - 35)) * (x > 33) * smoothstep(0.8, 0.5, abs(sideways))
    )
    return forms.mottled(hide.painted(mix(colours, GULLET, gape * (z > 57.5) * (z < 68))), 0.08)


def _face(figure: Sculpture, clay: Clay) -> None:
    for side in SIDES:
        eye = clay.settle(floats((36, side * 8, 72.8)), -0.5)
        figure.ball(eye, (2.3, 1.6, 1.6), GOLD * 1.1, 6)
        figure.ball(eye + floats((0.5, side * 1.2, 0.2)), (0.55, 0.6, 1.25), INK, 4)
        figure.ball(clay.settle(floats((52.4, side * 2.8, 74)), -0.2), (0.7, 0.9, 0.8), INK)
        horn = [(30, side * 6.6, 76, 2.3), (25, side * 9, 79, 1.7), (19.5, side * 10, 83.5, 0.15)]
        figure.tube(horn, [BANDS, BONE, CHALK], 4)
        for z, reach in (70.0, 7.0), (65, 5.5):
            figure.spike((27, side * 8, z), (27 - reach, side * (8 + reach), z + 1), 2, BONE, 3)
        for index, size in enumerate((2.4, 3, 3.2, 3.2, 6.2, 3)):
            x, y = 38.4 + 2.5 * index, side * (6.1 - 0.3 * index - 2.6 * (index == 5))
            figure.spike((x, y, 67.6), (x + 0.3, y, 66 - size), 0.7 + 0.12 * size, CHALK, 3)
            if index:
                x, y, z = x - 1.6, y * 0.86, 61 - 0.55 * index
                figure.spike((x, y, z - 0.6), (x + 0.7, y, z + 1.4 + 0.55 * size), 0.95, CHALK, 3)
    figure.vane([(34, 0, 62.6, 0), (39, 0, 62.4, 2.4), (45, 0, 61, 1.9), (50, 0, 62, 0)], UP, TONGUE, 1.6)
    figure.spike((46, 0, 73.6), (45, 0, 80), 1.9, BONE, 4)


def _spines(figure: Sculpture, clay: Clay) -> None:
    ridge = np.vstack(
        [(24, 0, 75), (17, 0, 69), (9, 0, 64), (0, 0, 61), (-9, 0, 61), TAIL[2::2, :3] + UP * TAIL[2::2, 3:]]
    )
    roots = clay.settle(spline(ridge, 14), -1.5)
    heights = np.interp(np.arange(14), (0, 3, 5, 13), (8, 16, 17, 4.5))
    for root, back, height in zip(roots, unit(np.gradient(roots, axis=0)), heights, strict=True):
        sideways = unit(np.cross(back, UP))
        tip = root + unit(np.cross(sideways, back) + UP + 0.4 * back) * height
        blade = np.column_stack([mix(root, tip, (0, 0.2, 0.55, 1)), floats((0, 0.26, 0.17, 0)) * height])
        figure.vane(blade, sideways, [BANDS, GOLD * 0.6, BONE, CHALK], 0.2 * height)
    for side in SIDES:
        for x in 13, 4, -5, -14:
            root = clay.settle(floats((x, side * 9, 58)), -1)
            figure.spike(root, root + floats((-2.5, side * 6, 8)), 2.2, BONE, 4)
        for index in -2, -4:
            outward = side * unit(np.cross(TAIL[index + 1, :3] - TAIL[index, :3], UP))
            figure.spike(TAIL[index, :3], TAIL[index, :3] + 9 * outward + 3 * UP, 1.6, BONE, 4)


def _scales(figure: Sculpture, clay: Clay) -> None:
    """Add keeled scales that overlap toward the tail and the feet."""
    hide = figure.high[0]
    points = scatter(hide, 0.9)
    x, _, z = points.T
    bare = (
        (clay.normals(points)[:, 2] < -0.45)
        | (z < 6)
        | (x > 30)
        | ((x > 14) & (abs(points[:, 1]) < 6) & (z < 60))
    )
    points = points[~bare]
    roots = []
    while len(points):
        roots.append(points[0])
        points = points[length(points - points[0]) > 2.5]
    paints = hide.colours[KDTree(hide.vertices).query(roots)[1]]
    faces = np.array([(0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)])
    for root, normal, paint in zip(roots, clay.normals(floats(roots)), paints, strict=True):
        flow = mix((-0.2, 0, -1), (-1, 0, -0.3), smoothstep(35, 55, root[2]))
        axes = frame(flow - normal * (flow @ normal), normal)
        corners = root + SCALE @ axes
        normals = unit(normal + 0.2 * SCALE @ axes)
        figure.high.append(
            Surface(corners, faces, normals, paint * floats((1.5, 0.8, 0.55, 0.8, 1.35))[:, None])
        )


def _hulls(high: Surface) -> list[Hull]:
    """Return the colliders, cut at the headroom so that none slopes out of the footprint below it."""
    points = high.vertices
    x, _, z = points.T
    feet = points[z < FEET_MM, :2]
    (west, south), (east, north) = feet.min(axis=0), feet.max(axis=0)
    soles = [(east, north), (west, north), (west, south), (east, south)]
    within = (abs(points[:, :2]) <= DRAGON_HALF_FOOTPRINT).all(axis=1)
    overhead = z > HEADROOM
    return [
        Hull("feet", forms.prism(np.round(soles, 1), 0, FEET_MM)),
        fit_hull("body", points[within & (z > FEET_MM) & (z < 64)], most=24),
        fit_hull("spines", points[overhead & (abs(x) < 22)], most=14),
        fit_hull("head", points[overhead & (x > 20)], most=16),
        fit_hull("tail", points[overhead & (x < -20)], most=16),
    ]
