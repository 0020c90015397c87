import numpy as np
import pytest
from helpers import at

from sim.core.definition import lay_out
from sim.engine.layout import ticks
from sim.engine.rest import RestDetector
from sim.scene.load import load_scene


def restless_after(poses):
    stillness = RestDetector(lay_out(load_scene(overrides=["lizards.count=1", "eggs.count=0"])))
    stillness.disturb(np.array([poses[0]]))
    for pose in poses:
        stillness.watch(np.array([pose]))
    return list(stillness.restless(ticks(0.25)))


@pytest.mark.parametrize(
    ("motion", "seconds", "restless"),
    [
        (lambda tick: at(0.2 * (tick % 2), 0, 0), 0.3, False),
        (lambda tick: at(0, 0, 0), 0.2, True),
        (lambda tick: at(0.1 * tick, 0, 0), 3, True),
        (lambda tick: at(0, 0, 0, yaw=0.2 * tick), 3, True),
        (lambda tick: at(tick % 2, 0, 0), 0.5, True),
        (lambda tick: at(tick % 2, 0, 0), 1.5, False),
    ],
    ids=["buzzing", "too soon", "sliding", "turning", "shaking", "trembling on the spot"],
)
def test_stillness_is_judged_by_distance_and_not_by_speed(motion, seconds, restless):
    assert bool(restless_after([motion(tick) for tick in range(ticks(seconds))])) == restless
