"""What a view takes in: the room past the table, and pieces that fall."""

from itertools import product

import numpy as np
import pytest
from helpers import run, started

from sim.games.sandbox.view.definition import SandboxControls
from sim.scene.load import load_scene
from sim.view.render.orbit import Orbit
from sim.view.render.overlay import view_of_all
from sim.view.screens.time_lapse import TimeLapse

SIZES = [(800, 600), (1920, 1080)]
HALF_TABLE = np.array([600, 450])


@pytest.mark.parametrize("size", SIZES)
def test_the_room_is_left_out_only_where_the_table_covers_it(size):
    def on_the_table(view, pixel):
        sight = np.array(view.sight(pixel, size))
        return sight[2] < 0 and (np.abs(view.eye - sight * view.eye[2] / sight[2])[:2] <= HALF_TABLE).all()

    found = set()
    for pitch, heading, distance in product((6, 25, 50, 88), (0, 40), (200, 580, 3000)):
        view = Orbit((0, 0, 40), distance, heading, pitch, shift=0.1)
        found.add(filled := view.height_filled(HALF_TABLE, size))
        rows = np.linspace(size[1], size[1] * (1 - filled), 5) if filled else ()
        assert all(on_the_table(view, pixel) for pixel in product((0, size[0] / 2, size[0]), rows))
    assert {0, 1} < found


def test_the_toy_blocks_stay_in_sight_as_they_fall():
    world = started(load_scene("toy-blocks"))
    view = view_of_all(world.layout, world.poses)
    places = run(world, 3)[::10, :, :3].reshape(-1, 3)
    for size in SIZES:
        shares = np.array([view.pixel(place, size) for place in places]) / size
        assert ((shares > 0.02) & (shares < 0.98)).all()


def test_a_sandbox_is_shown_standing_for_as_long_as_its_controls_ask():
    lapse, laid = TimeLapse(), np.zeros((1, 7))
    lapse.hold(laid, SandboxControls.opening_s)
    frames = sum(lapse.advance(0.1) is laid for _ in range(100))
    assert frames * 0.1 == pytest.approx(SandboxControls.opening_s) and frames >= 10


@pytest.mark.parametrize(("drawing_s", "least", "most"), [(1 / 60, 1, 1), (0.1, 0.2, 0.3)])
def test_a_set_up_that_is_slow_to_draw_leaves_most_of_the_time_to_the_simulation(drawing_s, least, most):
    lapse, seconds, drawing, total = TimeLapse(), 0, 0, 0
    lapse.hold(np.zeros((1, 7)), 60)
    for _ in range(200):
        is_drawn = lapse.advance(seconds, sparingly=True) is not None
        seconds = drawing_s if is_drawn else 1 / 60
        drawing, total = drawing + seconds * is_drawn, total + seconds
    assert least <= drawing / total <= most
