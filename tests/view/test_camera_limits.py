"""Zooming to the pointer, and how far out the camera may go."""

from itertools import product

import numpy as np
import pytest

from sim.core.definition import lay_out
from sim.engine.layout import TABLE
from sim.games.dreaming_dragon.egg_placement import waiting_poses
from sim.games.dreaming_dragon.schema import BACK, DRAGON
from sim.games.dreaming_dragon.view.camera import DRAGON_VIEW, dragon_view, laying_view
from sim.scene.load import load_scene
from sim.view.input.camera import CameraLimits

SIZES = [(800, 600), (1920, 1080)]


def set_up(size, *overrides):
    layout = lay_out(load_scene(overrides=["lizards.count=1", "eggs.count=0", *overrides]))
    corner = layout.shape_of(TABLE).corners().max(axis=0)
    return layout, DRAGON_VIEW, CameraLimits(DRAGON_VIEW, corner, size, zoom_out=1.1)


@pytest.mark.parametrize("size", SIZES)
def test_zooming_in_keeps_what_is_under_the_pointer_there(size):
    _, view, limits = set_up(size)
    point = np.add(view.target, (60, 30, 0))
    pixel, first_mm = view.pixel(point, size), view.distance_mm
    for _ in range(6):
        view = limits.zoomed(view, 0.88, view.sight(pixel, size))
    assert view.distance_mm < first_mm / 2
    assert view.pixel(point, size) == pytest.approx(pixel, abs=1)


@pytest.mark.parametrize("size", SIZES)
def test_zooming_out_stops_while_the_table_fills_the_view(size):
    layout, view, limits = set_up(size)
    first_mm, half = view.distance_mm, layout.shape_of(TABLE).corners().max(axis=0)[:2]
    for _ in range(30):
        view = limits.zoomed(view, 1 / 0.88, view.sight((5, 5), size))
    sights = np.array([view.sight(pixel, size) for pixel in product((0, size[0]), (0, size[1]))])
    seen = view.eye[:2] - sights[:, :2] * view.eye[2] / sights[:, 2:]
    assert view.distance_mm > first_mm
    assert (np.abs(seen) <= half + 1).all()


def shares_of_the_window(points, view, size):
    return np.array([view.pixel(point, size) for point in points]) / size


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("width_mm", [150, 195, 300])
def test_the_first_view_shows_the_face_and_is_mostly_of_the_back_whatever_its_size(size, width_mm):
    layout, *_ = set_up(size, f"dragon.back_width_mm={width_mm}")
    view = dragon_view(layout, size)
    face = [part.corners() for part in layout.shapes[DRAGON].parts if part.name in ("eye", "muzzle", "chin")]
    back = shares_of_the_window(layout.shapes[BACK].parts[0].corners(), view, size)
    shares = np.vstack([shares_of_the_window(np.vstack(face), view, size), back])
    assert ((shares > 0) & (shares < 1)).all()
    assert np.ptp(back[:, 0]) > 0.45


@pytest.mark.parametrize("size", SIZES)
def test_the_eggs_that_wait_to_be_placed_are_in_view_with_the_back(size):
    layout, *_ = set_up(size, "eggs.count=15")
    places = np.vstack(
        [layout.shapes[BACK].corners()[::9], np.array([*waiting_poses(layout).values()])[:, :3]]
    )
    shares = shares_of_the_window(places, laying_view(layout), size)
    assert ((shares > 0.08) & (shares < 0.88)).all()
