"""The painted mat that the village stands on, north up."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw
from scipy.ndimage import distance_transform_edt, gaussian_filter

from tools.art.colour import linear, srgb
from tools.art.conan import huts, plan, village, wilderness
from tools.art.geometry import Floats, floats, length, mix, smoothstep, spline, unit

SIZE = (2048, 1756)
PIXELS_PER_MM = SIZE[0] / (2 * plan.HALF_BOARD[0])
SHADOW_PER_MM = floats((0.45, 0.35)) / 0.82  # as the view's sun casts it

EARTH, DUST, MUD = linear("#8c7250"), linear("#b09870"), linear("#54492f")
GRASS, DRY_GRASS, THICKET = linear("#546c34"), linear("#7c8644"), linear("#2c4024")
SHALLOWS, DEEPS = linear("#54786a"), linear("#24484c")
BOARDS, FLAGS, ASH = linear("#a88458"), linear("#8c867a"), linear("#2c2622")

# The half width of each trodden way, and its course.
ROADS = (
    (
        24,
        [
            (-262, 365),
            (-240, 310),
            (-205, 235),
            (-150, 140),
            (-60, 122),
            (20, 105),
            (150, 115),
            (240, 30),
            (335, -5),
            (425, -25),
        ],
    ),
    (
        24,
        [
            (-290, -365),
            (-250, -310),
            (-208, -245),
            (-192, -150),
            (-170, -60),
            (-90, -60),
            (0, -70),
            (135, -75),
            (175, -15),
            (240, 25),
        ],
    ),
    (17, [(-150, 140), (-180, 70), (-180, 0), (-170, -60)]),
    (15, [(0, 105), (-10, 30), (0, -70), (-18, -170), (-20, -245), (-120, -250), (-208, -245)]),
    (13, [(135, -75), (150, -150), (190, -200)]),
    (13, [(150, 115), (160, 190), (130, 230)]),
    (11, [(-190, 205), (-110, 235), (-60, 245)]),
    (
        8,
        [
            (-240, 310),
            (-350, 240),
            (-390, 100),
            (-388, -120),
            (-340, -245),
            (-250, -310),
            (-60, -335),
            (150, -325),
            (330, -250),
            (378, -120),
            (372, -15),
        ],
    ),
)
PUDDLES = floats(
    [(-400, 250, 17), (-405, 30, 13), (385, -300, 26), (400, -195, 17), (-365, -285, 17), (300, -325, 14)]
)


def write(path: Path) -> None:
    """Paint the ground, with the huts' floors and the scenery's shadows, and save the image."""
    random = np.random.default_rng(2)
    columns, rows = np.meshgrid(np.arange(SIZE[0]) + 0.5, np.arange(SIZE[1]) + 0.5)
    points = (np.stack([columns, rows], axis=-1) / PIXELS_PER_MM - plan.HALF_BOARD) * (1, -1)
    colours, grassiness = _soil(random)
    colours = _littered(colours, grassiness, random)
    colours = _flooded(colours, points, random)
    colours = _floored(colours, points, random)
    colours = mix(colours, ASH, smoothstep(22, 7, length(points - plan.FIRE) + 2 * _noise(2, random)))
    _image(colours * _daylight()[..., None]).save(path, quality=86)


def _image(colours: Floats) -> Image.Image:
    return Image.fromarray(np.round(srgb(colours) * 255).astype(np.uint8))


def _pixels(points: Floats) -> list[float]:
    return list(((points * (1, -1) + plan.HALF_BOARD) * PIXELS_PER_MM).ravel())


def _noise(size_mm: float, random: Generator) -> Floats:
    """Return blotches of about this size, with a deviation near 1."""
    coarse = random.normal(size=(2 * plan.HALF_BOARD[::-1] / size_mm).astype(int)).astype(np.float32)
    return np.asarray(Image.fromarray(coarse).resize(SIZE, Image.Resampling.BICUBIC), float)


def _clouds(size_mm: float, random: Generator) -> Floats:
    return floats(sum(_noise(size_mm / 2.3**octave, random) * 0.62**octave for octave in range(5))) * 0.8


def _mask(polygons: Iterable[Floats]) -> Floats:
    image = Image.new("L", SIZE)
    pen = ImageDraw.Draw(image)
    for polygon in polygons:
        pen.polygon(_pixels(polygon), fill=1)
    return np.asarray(image, float)


def _beyond_roads() -> Floats:
    image = Image.new("L", SIZE, 1)
    pen = ImageDraw.Draw(image)
    for half_width, course in ROADS:
        for point in spline(np.pad(course, ((0, 0), (0, 1))), 400)[:, :2]:
            pen.circle(_pixels(point), half_width * PIXELS_PER_MM, fill=0)
    for door in huts.doors():
        pen.circle(_pixels(door.mean(axis=0)), 22 * PIXELS_PER_MM, fill=0)
    pen.circle(_pixels(floats((10, -65))), 62 * PIXELS_PER_MM, fill=0)
    off = np.asarray(image) > 0
    return floats((distance_transform_edt(off) - distance_transform_edt(~off)) / PIXELS_PER_MM)


def _soil(random: Generator) -> tuple[Floats, Floats]:
    areas = plan.board().areas
    inside = gaussian_filter(
        _mask(plan.outline(n) for n, area in areas.items() if area.kind != "outside"), 10
    )
    wild = smoothstep(0.7, 0.2, gaussian_filter(_mask(map(plan.outline, areas)), 7))
    off_road = _beyond_roads()
    earth = mix(EARTH, DUST, smoothstep(8, -20, off_road + 7 * _clouds(30, random)))
    grass = mix(GRASS, DRY_GRASS, smoothstep(-1.2, 1.8, _clouds(50, random) + inside - 0.5))
    grassiness = smoothstep(-5, 9, off_road - 15 * inside + (4 + 7 * inside) * _clouds(26, random))
    colours = mix(mix(earth, grass, grassiness), THICKET, 0.9 * wild)
    colours = mix(colours, ASH, _mask(wilderness.CLIFF))
    return colours * np.exp(0.07 * _clouds(12, random) + 0.05 * _noise(0.7, random))[..., None], grassiness


def _littered(colours: Floats, grassiness: Floats, random: Generator) -> Floats:
    """Add tufts on the grass and pebbles on the earth, as a layer that lightens or darkens."""
    layer = Image.new("L", SIZE, 128)
    pen = ImageDraw.Draw(layer)
    for x, y in random.integers((0, 0), SIZE, (26_000, 2)).tolist():
        if random.random() < grassiness[y, x]:
            shade = int(random.choice((75, 95, 165, 190)))
            for lean in random.normal((-3, 0, 3), 1.2):
                pen.line((x, y, x + lean, y - random.uniform(4, 9)), fill=shade)
        elif random.random() < 0.13:
            radius = 1 + 2.6 * random.random() ** 3
            pen.circle((x + 1, y - 1), radius, fill=70)
            pen.circle((x, y), radius, fill=int(random.integers(130, 195)))
    return floats(colours * gaussian_filter(np.asarray(layer) / 128, 0.6)[..., None])


def _flooded(colours: Floats, points: Floats, random: Generator) -> Floats:
    puddles = np.max([radius - length(points - (x, y)) for x, y, radius in PUDDLES], axis=0)
    depth = np.maximum(village.pool_depth(points), puddles - 4) + 4.5 * _clouds(20, random)
    water = mix(SHALLOWS, DEEPS, smoothstep(0, 22, depth)) * np.exp(0.06 * _noise(5, random))[..., None]
    duckweed = smoothstep(1.1, 1.5, _noise(1.6, random) + 0.7 * _noise(14, random))
    colours = mix(colours, MUD, 0.8 * smoothstep(-13, -2, depth))
    return mix(colours, mix(water, DRY_GRASS, duckweed), smoothstep(-0.6, 0.6, depth))


def _floored(colours: Floats, points: Floats, random: Generator) -> Floats:
    """Add woven matting in the wooden huts, and rings of flagstones in the stone ones."""
    wear = np.exp(0.08 * _clouds(14, random))
    for number in plan.huts():
        polygon = plan.outline(number)
        within = _mask([polygon]) > 0
        offsets = points[within] - plan.centre_of(polygon)
        if plan.board().areas[number].kind == "stone-hut":
            u = length(offsets) / 13 + 0.2
            v = (np.arctan2(*offsets.T) / (2 * np.pi) + 0.5) * (1 + 5 * np.floor(u))
            joints = np.minimum(abs(u - np.round(u)), np.where(u < 1, 1, abs(v - np.round(v))))
            paint, pattern = FLAGS, 0.45 + 0.55 * smoothstep(0.01, 0.08, joints)
        else:
            along = unit(polygon[1] - polygon[0])
            u, v = offsets @ along / 9, offsets @ (along[::-1] * (-1, 1)) / 9
            strands = np.where((np.floor(u) + np.floor(v)) % 2, u, v)
            paint, pattern = BOARDS, 0.68 + 0.32 * abs(np.sin(4 * np.pi * strands))
        shades = random.uniform(0.82, 1.12, (32, 32))[np.floor(u).astype(int), np.floor(v).astype(int)]
        colours[within] = paint * (pattern * shades * wear[within])[:, None]
    return colours


def _daylight() -> Floats:
    """Return each pixel's brightness under the scenery's shadows, which the light quality does not cast.

    Roofs come and go, so they have none.
    """
    scenery, _ = village.scenery()
    corners = scenery.vertices[scenery.faces]
    cast = gaussian_filter(_mask(corners[..., :2] + corners[..., 2:] * SHADOW_PER_MM), 3.5)
    near = gaussian_filter(_mask(corners[..., :2]), 9)
    return floats((1 - 0.42 * cast) * (1 - 0.5 * near))
