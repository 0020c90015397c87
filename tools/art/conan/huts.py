"""The huts: low walls of logs or stones along their outlines, hide flaps, and roofs that lift off."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from tools.art.colliders import Hull
from tools.art.colour import linear
from tools.art.conan import forms, gear, plan
from tools.art.conan.palette import BONE, CHALK, CUT_WOOD, DARK_WOOD, HIDE, OCHRE, STONE, WOOD
from tools.art.conan.sculpture import SIDES, Sculpture
from tools.art.geometry import UP, Floats, floats, frame, length, mix, unit
from tools.art.model import Model
from tools.art.surface import Surface, merge, sheet, tube

WALL_HEIGHT = 16.0
DOOR_WIDTH = 24.0
BREACH_LENGTH = 60.0  # The window stretches the model to the wall that it replaces.
ROOF_HEIGHT = 40.0
EAVES = 4.0
STRAW = linear("#c8a458")
REED = linear("#8c8858")


@cache
def doors() -> Floats:
    """Return, for each flap, the hut's edge that best faces the area beyond."""
    found = []
    for number in plan.huts():
        for other in plan.board().areas[number].flaps:
            if other < number or other not in plan.huts():
                shared = plan.shared_edges(number, other)
                found.append(
                    shared[length(shared.mean(axis=1) - plan.centre_of(plan.outline(other))).argmin()]
                )
    return floats(found)


def _has_door(edge: Floats) -> bool:
    return bool(length(doors().mean(axis=1) - edge.mean(axis=0)).min() < 1)


def _walls() -> list[tuple[Floats, bool]]:
    """List each hut edge once, and whether it is of stone."""
    by_middle = {
        tuple(edge.mean(axis=0)): (edge, plan.board().areas[number].kind == "stone-hut")
        for number in plan.huts()
        for edge in plan.edges(plan.outline(number))
    }
    return list(by_middle.values())


def slab(name: str, edge: Floats, thickness: float, height: float) -> Hull:
    """Return an upright collider along an edge on the ground."""
    across = unit(edge[1] - edge[0])[::-1] * (-thickness / 2, thickness / 2)
    return Hull(name, np.round(forms.prism(np.vstack([edge + across, edge - across]), 0, height), 1))


def hulls() -> list[Hull]:
    """Return a collider for each wall of the huts."""
    return [slab("wall", edge, plan.WALL_THICKNESS, WALL_HEIGHT) for edge, _ in _walls()]


def walls(random: Generator) -> Sculpture:
    """Sculpt the walls of all the huts, with a flap at each door."""
    village = Sculpture()
    for edge, of_stone in _walls():
        # Each wall is built along X, about its own middle.
        wall, half = Sculpture(), float(length(edge[1] - edge[0])) / 2
        spans = [(-half, half)]
        if _has_door(edge):
            _flap(wall)
            spans = [(-half, -DOOR_WIDTH / 2), (DOOR_WIDTH / 2, half)]
        for start, end in spans:
            (_stones if of_stone else _logs)(wall, start, end, random)
        if not of_stone:
            wall.tube([(half, 0, 2.7, 2.7), (half, 0, 14.6, 2.6)], [DARK_WOOD, WOOD], 3)
        village.attach(wall, (*edge.mean(axis=0), 0), frame((*(edge[1] - edge[0]), 0)))
    return village


def _logs(wall: Sculpture, start: float, end: float, random: Generator) -> None:
    for z in 2, 5.9, 9.8, 13.7:
        colour = mix(DARK_WOOD, WOOD * 1.2, random.uniform(0.3, 1))
        joints = np.column_stack(
            [np.linspace(start + 1, end - 1, 4), random.normal((0, z, 2.15), 0.12, (4, 3))]
        )
        wall.high.append(forms.mottled(tube(joints, 7, colour), 0.2, int(random.integers(99))))
    for z in 2.9, 6.9, 10.9, 14.9:
        colour = mix(DARK_WOOD, WOOD * 1.2, random.uniform(0.3, 1))
        section = ((1.2, -2.9), (2.4, 1), (-2.4, 1), (-1.2, -2.9))
        wall.light.append(
            sheet(floats([[(x, y, z + up) for y, up in section] for x in (start, end)]), colour)
        )


def breach() -> Model:
    """Build what is left of a wrecked wall, along X about its middle, as a model with no colliders."""
    ruin, random, half = Sculpture(), np.random.default_rng(2), BREACH_LENGTH / 2
    for side in SIDES:
        for z, left in (2, 17), (5.9, 9), (9.8, 13), (13.7, 6):
            end = floats((side * (half - left), random.normal(0, 2), z + random.normal(0, 1)))
            ruin.tube([(side * half, 0, z, 2.15), (*end, 2.15)], mix(DARK_WOOD, WOOD * 1.2, z / 14), 4)
            for splinter in random.normal((-side * 5.5, 0, 0), 1.2, (2, 3)):
                ruin.spike(end, end + splinter, 1.7, CUT_WOOD, 3)
    for x, y, heading in (-9, 9, 50), (8, -10, 115), (1, 1, 20), (13, 10, 160), (-13, -11, 75):
        along = 9 * floats((np.cos(np.radians(heading)), np.sin(np.radians(heading)), 0.1))
        middle = floats((x, y, 2.8))
        ruin.tube([(*(middle - along), 2), (*(middle + along), 2)], WOOD * random.uniform(0.7, 1.3), 4)
        ruin.spike(middle + along, middle + 1.6 * along, 1.9, CUT_WOOD, 3)
    for x, y in random.normal(0, (13, 9), (14, 2)):
        ruin.spike((x, y, 0.8), (*random.normal((x, y), 3), 1), 0.9, CUT_WOOD, 3)
    return Model(merge(ruin.high), merge(ruin.light), [])


def _stones(wall: Sculpture, start: float, end: float, random: Generator) -> None:
    def stone(low: Floats, high: Floats, rounding: float) -> Surface:
        signs = floats([(x, y, z) for x in SIDES for y in SIDES for z in SIDES])
        corners = (low + high) / 2 + signs * (high - low) / 2
        if rounding:
            corners = np.vstack(
                [corners - signs * rounding * inset for inset in ((1, 0, 1), (0.1, 1.2, 0.1))]
            )
            corners += random.uniform(-0.25, 0.25, corners.shape)
        block = forms.chunk(corners, STONE * random.uniform(0.6, 1.3) * random.uniform(0.96, 1.04, 3))
        return block.keeping(block.normals[::3, 2] > -0.8)

    half = plan.WALL_THICKNESS / 2
    for parts, courses, size, rounding in (wall.high, 3, 11, 1), (wall.light, 2, 20, 0):
        for course in range(courses):
            count = max(1, round((end - start) / size) - course % 2)
            joints = np.linspace(start - 0.4, end + 0.4, count + 1)
            bottom, top = WALL_HEIGHT * course / courses, WALL_HEIGHT * (course + 1) / courses
            for left, right in pairwise(joints):
                parts.append(stone(floats((left, -half, bottom)), floats((right, half, top)), rounding))


def _flap(wall: Sculpture) -> None:
    half = DOOR_WIDTH / 2
    wall.tube([(-half - 1, 0, 16.2, 1.3), (half + 1, 0, 16.2, 1.3)], BONE, 4)
    for side in SIDES:
        wall.tube([(side * half, 0, 2, 2), (side * half, 0, 16, 1.8)], CUT_WOOD, 3)
        for parts, columns in (wall.high, 17), (wall.light, 2):
            x, z = np.meshgrid(np.linspace(-half + 1.5, half - 1.5, columns), (1, 3.9, 4, 6, 6.1, 15.5, 17.8))
            y = -side * (1.5 + 0.7 * np.sin(x * 1.1) * (1 - z / 18)) * (z < 17)
            colours = np.repeat([OCHRE, OCHRE, CHALK, CHALK, OCHRE, OCHRE, OCHRE], columns, axis=0)
            parts.append(sheet(np.stack([x, y, z], axis=-1)[:, ::side], colours))


def roof(number: int) -> Model:
    """Build the roof of the hut in this area, as a model with no colliders."""
    polygon = plan.outline(number)
    middle = plan.centre_of(polygon)
    eaves = polygon + unit(polygon - middle) * EAVES
    # A long hut has a ridge where a round one has a peak.
    ridge = floats((20, 0)) if len(polygon) == 4 else floats((0, 0))
    peaks = middle + np.sign(polygon - middle) * ridge + (polygon - middle) * 0.07
    straw = REED if plan.board().areas[number].kind == "stone-hut" else STRAW
    random = np.random.default_rng(number)
    cover = Sculpture()
    for parts, tiers, step in (cover.high, 4, 3.2), (cover.light, 3, 11.5):
        parts += _thatch(eaves, peaks, straw, tiers, step, random)
    cap = forms.prism(peaks, ROOF_HEIGHT - 1, ROOF_HEIGHT - 1)
    cover.high.append(forms.chunk(np.vstack([cap, (*middle, ROOF_HEIGHT + 1)]), DARK_WOOD * 0.6))
    for corner, peak in list(zip(eaves, peaks, strict=True))[:: 1 + len(polygon) // 12]:
        foot, top = floats((*corner, WALL_HEIGHT + 2.4)), floats((*peak, ROOF_HEIGHT + 1.2))
        cover.tube([(*mix(foot, top, 0.08), 0.9), (*mix(foot, top, 1.09), 1.1)], DARK_WOOD)
    cover.light.append(
        tube(
            [(*(middle - ridge), ROOF_HEIGHT - 1, 4.6), (*(middle + ridge + 0.1), ROOF_HEIGHT - 1, 4.6)],
            4,
            DARK_WOOD,
        )
    )
    for edge, low, high in zip(plan.edges(polygon), plan.edges(eaves), plan.edges(peaks), strict=True):
        if _has_door(edge):
            _door_hide(
                cover, floats((*low.mean(axis=0), WALL_HEIGHT)), floats((*high.mean(axis=0), ROOF_HEIGHT))
            )
    return Model(merge(cover.high), merge(cover.light), [])


def _thatch(
    eaves: Floats, peaks: Floats, straw: Floats, tiers: int, step: float, random: Generator
) -> list[Surface]:
    """Return overlapping skirts of straw, each pale at its ragged hem and shadowed beneath the next."""
    spans = length(np.roll(eaves, -1, axis=0) - eaves)
    stations = np.concatenate(
        [i + np.linspace(0, 1, max(1, round(span / step)), False) for i, span in enumerate(spans)]
    )
    low, high = (
        np.column_stack(
            [np.interp(stations, np.arange(len(ring)), axis, period=len(ring)) for axis in ring.T]
            + [0 * stations + z]
        )
        for ring, z in ((eaves, WALL_HEIGHT), (peaks, ROOF_HEIGHT - 1))
    )
    count, fine = len(stations), step < 10
    slopes = unit(np.cross(np.roll(low, -1, axis=0) - np.roll(low, 1, axis=0), high - low))
    closed = [*range(count), 0]
    if slopes[0, 2] < 0:  # the outline runs clockwise
        slopes, closed = -slopes, closed[::-1]
    skirts = []
    for tier in range(tiers):
        ragged = random.uniform(0, 0.08 if tier else 0.02, count)
        hem, top = (
            mix(low, high, tier / tiers + ragged),
            mix(low, high, min((tier + 1.3) / tiers, 1) + 0 * ragged),
        )
        streaks = straw * random.uniform(0.5, 1.15, (count, 1))
        rows, colours = [hem + UP * (2 if tier or fine else 0.5), top], [streaks * 1.1, streaks * 0.3]
        if fine:
            rows, colours = [hem - UP * 0.5, *rows], [streaks * 0.45, *colours]
        skirt = sheet(floats(rows)[:, closed], floats(colours)[:, closed])
        # The slope's own normals keep ragged hems from shading like folds in cloth.
        skirts.append(replace(skirt, normals=np.tile(slopes[closed], (len(rows), 1))))
    return skirts


def _door_hide(cover: Sculpture, eave: Floats, peak: Floats) -> None:
    """Add a red hide to the roof, to show where the door beneath it is."""
    hide = Sculpture()
    rows = floats([(-1, 10.5, -3), (0, 11, 0), (7, 8, 0), (14, 8.5, 0), (19, 11, 0), (22, 3, 0)])
    for parts, kept in (hide.high, rows), (hide.light, rows[[0, 1, 2, 4]]):
        parts.append(sheet(floats([[(x, y, z), (x, -y, z)] for x, y, z in kept]), OCHRE))
    hide.light.append(sheet(floats([[(6, 0, 0.3), (11, -4, 0.3)], [(11, 4, 0.3), (16, 0, 0.3)]]), BONE))
    trophy = gear.skull()
    hide.high += [forms.moved(part, (11, 0, 1), frame((-0.6, 0, 1), (1, 0, 0)), 1.9) for part in trophy.high]
    for side in SIDES:
        hide.tube([(13, side * 3, 1, 1), (14, side * 7, 2, 0.8), (18, side * 8, 3, 0.15)], HIDE)
    cover.attach(hide, eave + UP * 2.8, frame(peak - eave))
