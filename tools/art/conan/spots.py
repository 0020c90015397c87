"""Finds standing room in each outline, and rewrites the board's file.

Usage: python -m tools.art.conan.spots
"""

import json
import textwrap

import numpy as np

from sim.games.conan.schema import CROSSINGS, Area
from tools.art.conan import plan
from tools.art.geometry import Floats, floats, length, smoothstep

HEADER = """\
# The Pict village, in mm east and north of the board's middle. The board is 840 by 720.
# Borders and sight follow a fan-made table; the outlines, and so the capacities, are our own.
# Spots are listed best first. After moving an outline, `python -m tools.art.conan.spots` places them
# afresh, and `python -m tools.art` rebuilds the scenery.
"""
MARGIN = 1.5
# The three spots that the Dragon takes, in its own frame.
UNDER_DRAGON = floats([(-13.8, -9), (13.8, -9), (0, 15)])
HEADINGS = (180, 200, 210, 225, 240, 270, 300, 315, 330, 340, 0)  # none turns its back on the players
IN_FILE = 22  # the cost of standing right behind another miniature, in mm from the middle
TRIALS = 100
MM2_PER_SPOT = 1900


def main() -> None:
    """Work out where models stand in each area, and rewrite the board's file."""
    sections = [_section(number, _furnished(number, area)) for number, area in plan.board().areas.items()]
    plan.BOARD_FILE.write_text("\n".join([HEADER, *sections]), encoding="utf-8")


def _room(number: int, points: Floats) -> Floats:
    """Return the radius of the largest thing that can stand at each point."""
    polygon = plan.outline(number)
    room = plan.depth_in(polygon, points)
    for segments, reach in (
        (plan.wall_edges(), plan.WALL_THICKNESS / 2),
        (plan.boulder_edges(), plan.BOULDER_RADIUS),
    ):
        near = plan.distance_to(plan.edges(polygon), segments).min(axis=1) < 20
        room = np.minimum(room, plan.distance_to(segments[near], points) - reach)
    room = np.minimum(room, length(points - plan.FIRE) - plan.FIRE_RADIUS)
    return room - MARGIN


def _hidden(number: int, points: Floats) -> Floats:
    """Return nearly 1 where a roof stands between a point and the players, and 0 in the open."""
    others = [plan.outline(hut) for hut in plan.huts() if hut != number]
    return smoothstep(-12, 8, np.max([plan.depth_in(hut, points - (0, 22)) for hut in others], axis=0))


def _axes(heading: float) -> Floats:
    cos, sin = np.cos(np.radians(heading)), np.sin(np.radians(heading))
    return floats([(cos, sin), (-sin, cos)])


def _dragon_poses(number: int, points: Floats) -> Floats:
    """Return rows of x, y and heading at which the Dragon fits, as do the spots beneath it."""
    corners = plan.DRAGON_HALF_FOOTPRINT * floats([(1, 1), (-1, 1), (-1, -1), (1, -1)])
    rim = np.concatenate([np.linspace(start, end, 6) for start, end in plan.edges(corners)])
    poses = []
    for heading in HEADINGS:
        fits = _room(number, points[:, None] + rim @ _axes(heading)).min(axis=1) > 0
        under = np.round(points[:, None] + UNDER_DRAGON @ _axes(heading))
        fits &= _room(number, under).min(axis=1) > plan.BASE_RADIUS
        poses += [(*point, heading) for point in points[fits]]
    return floats(poses)


def _pick(points: Floats, costs: Floats, spacing: float, count: int) -> Floats:
    chosen: list[Floats] = []
    while len(points) and len(chosen) < count:
        chosen.append(points[costs.argmin()])
        across, along = abs(points - chosen[-1]).T
        # Miniatures in file hide each other from the south, where those in rank do not.
        costs = costs + IN_FILE * (across < 18) * (along < 55)
        free = np.hypot(across, along) >= spacing
        points, costs = points[free], costs[free]
    return floats(chosen).reshape(-1, 2)


def _furnished(number: int, area: Area) -> Area:
    """Choose the best of many random layouts: the fullest, and then the most central and visible."""
    polygon = plan.outline(number)
    low, high = polygon.min(axis=0).astype(int), polygon.max(axis=0).astype(int)
    grid = floats(np.mgrid[low[0] : high[0] : 2, low[1] : high[1] : 2].reshape(2, -1).T)
    size = 4 * plan.contains(polygon, grid).sum()
    points = grid[_room(number, grid) > plan.BASE_RADIUS]
    middle = points[length(points - points.mean(axis=0)).argmin()]
    costs = length(points - middle) + 0.2 * (points[:, 1] - middle[1]) + 25 * _hidden(number, points)
    costs += 60 * (length(points - area.dot_mm) < 19)  # the area's number is drawn there
    capacity = 6 if area.is_hut else int(np.clip(round(size / MM2_PER_SPOT), 6, 12))
    spacing = 27 if area.is_hut else 31
    wanted = capacity - len(UNDER_DRAGON) + 1  # The spare spot is where a chest would stand.

    random = np.random.default_rng(number)
    poses = _dragon_poses(number, points[::3])
    # The Dragon is tall, and hides least from the north side.
    misplaced = length(poses[:, :2] - middle - (0, 25)) + 25 * _hidden(number, poses[:, :2])
    layouts = []
    for trial in random.choice(len(poses), TRIALS * (12 if area.is_hut else 2)):
        pose = poses[trial]
        under = np.round(pose[:2] + UNDER_DRAGON @ _axes(pose[2]))
        beside = np.abs((points - pose[:2]) @ _axes(pose[2]).T) - plan.DRAGON_HALF_FOOTPRINT
        free = length(np.maximum(beside, 0)) > plan.BASE_RADIUS + MARGIN
        free &= length(points[:, None] - under).min(axis=1) >= spacing
        # Filling from one side packs a tight place better than filling from the middle.
        sweep = points[free] @ random.normal(size=2) * random.choice([0, 50])
        picked = _pick(points[free], costs[free] + sweep, spacing, wanted)
        ratings = costs[length(points - picked[:, None]).argmin(axis=1)]
        across, along = abs(picked - picked[:, None]).T
        ratings += IN_FILE * np.tril((across < 18) & (along < 55), -1).sum(axis=1)
        score = ratings.sum() + 2 * misplaced[trial] - 1e4 * len(picked)
        layouts.append((score, pose, under, picked[ratings.argsort()]))
    _, pose, under, picked = min(layouts, key=lambda layout: layout[0])
    spots = np.vstack([picked[:-1], under[under[:, 1].argsort()]])
    return area.model_copy(
        update={
            "spots_mm": spots.tolist(),
            "cache_mm": picked[-1].tolist(),
            "dragon_spot": pose.tolist(),
            "dragon_covers": list(range(len(picked) - 1, len(spots))),
        }
    )


def _section(number: int, area: Area) -> str:
    lines = [f"[board.areas.{number}]", f'name = "{area.name}"', f'kind = "{area.kind}"']
    keys = (
        *CROSSINGS,
        "sees",
        "dot_mm",
        "outline_mm",
        "spots_mm",
        "cache_mm",
        "dragon_spot",
        "dragon_covers",
    )
    for key in keys:
        if value := getattr(area, key):
            text = json.dumps(value).replace(".0", "")
            if len(key) + len(text) > 107:
                # Lines break between points, never within one.
                rows = textwrap.wrap(text[1:-1].replace(", ", ",_").replace("],_", "], ") + ",", 104)
                text = "\n    ".join(["[", *rows]).replace("_", " ") + "\n]"
            lines.append(f"{key} = {text}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    main()
