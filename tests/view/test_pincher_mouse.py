"""From the mouse and keys to the pincher, by the window's and the host's own steps but with neither."""

from collections import defaultdict

import numpy as np
import pytest

from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.engine.pincher import MAX_TILT_DEG
from sim.games.dreaming_dragon.pile import dragon_pile
from sim.games.dreaming_dragon.state import state_of
from sim.games.dreaming_dragon.view.camera import dragon_view
from sim.live.host import EvenPointer
from sim.pincher.grips import grips_on
from sim.pincher.pointer import GripPhase
from sim.scene.load import load_scene
from sim.session.headless import ONLOOKER
from sim.session.session import Session
from sim.view.input.pincher_controls import PincherMouse

ONE_LIZARD = [
    "lizards.count=1",
    "eggs.count=0",
    "pincher.speed_mm_s=1000",
    "pincher.acceleration_mm_s2=30000",
]


class Devices:
    """Stands in for `MouseAndKeys`."""

    size, sensitivity, has_pointer, click_to_grip = (1280, 720), 1, True, False

    def __init__(self):
        self.at, self._held, self._listeners = np.zeros(2), set(), defaultdict(list)

    def on(self, key, act, *args, repeat=False):
        self._listeners[key].append(lambda: act(*args))

    def down(self, key):
        return key in self._held

    def axis(self, less, more):
        return self.down(more) - self.down(less)

    def pixel(self):
        return self.at

    def tap(self, *keys):
        for key in keys:
            for listener in self._listeners[key]:
                listener()

    def press(self, key):
        self._held.add(key)
        self.tap(key)

    def release(self, key):
        self._held.discard(key)
        self.tap(f"{key}-up")


class Player:
    """Someone who points at a lone lizard's body, in a window that draws ten frames a second."""

    def __init__(self, session):
        self.session, self.move, self.devices = session, session.move, Devices()
        self.mouse, self.controller = PincherMouse(self.devices), session.game.controller(session.move)
        self.events, self.speeds = [], []
        self._view, self._pointer = dragon_view(session.game.layout, Devices.size), EvenPointer()
        grips = [grip for grip in grips_on(dragon_pile(self.move.world), "lizard-01") if grip.limb == "body"]
        self.devices.at = np.array(self._view.pixel(grips[len(grips) // 2].centre, Devices.size))
        self.glide(0.7)

    @property
    def pincher(self):
        return self.move.world.pincher.state

    @property
    def score(self):
        return state_of(self.session.checkpoint).seats[0].score

    def glide(self, seconds, right=0, down=0):
        frames = round(seconds * 10)
        for _ in range(frames):
            self.devices.at = self.devices.at + np.array([right, down]) / frames
            self._pointer.put(self.mouse.pointer(self._view, 0.1), 0.1)
            for _ in range(ticks(0.1)):
                self._tick()

    def press(self):
        self.devices.press("mouse1")
        self.glide(1.5)
        self.speeds.clear()

    def _tick(self):
        if self.move.result:
            return
        in_hand, was = self.move.accepts_input, self.pincher
        self.events += self.session.step(self.controller.command(self._pointer.take()) if in_hand else None)
        if in_hand:
            self.speeds.append((self.pincher.z - was.z) * TICKS_PER_SECOND)


@pytest.fixture
def player():
    with Session.new(load_scene(overrides=ONE_LIZARD), 2, ONLOOKER) as session:
        yield Player(session)


def test_a_jerk_of_the_mouse_is_a_fast_pull(player):
    player.press()
    player.glide(0.1, down=-280)
    assert max(player.speeds) > 800


def test_a_slow_drag_is_an_even_pull_even_at_a_low_frame_rate(player):
    player.press()
    player.glide(2, down=-180)
    assert 20 < np.median(player.speeds) < 70
    assert max(player.speeds) < 1.3 * np.median(player.speeds)


def test_a_grip_outlasts_its_button_through_a_pause_and_is_taken_up_again(player):
    player.press()
    gripped_at = player.pincher.tip
    player.devices.release("mouse1")
    player.mouse.pause(keep_grip=True)
    player.devices.press("mouse1")  # on Go on
    player.devices.release("mouse1")
    player.mouse.pause(keep_grip=True)
    player.glide(0.5, right=100)
    assert (player.mouse.parked, player.move.accepts_input) == (True, True)
    assert player.pincher.tip == pytest.approx(gripped_at, abs=0.5)
    player.press()
    player.glide(4, down=-300)
    assert player.score == 1


def test_a_lift_goes_on_slowly_while_the_pointer_is_at_the_top_of_the_window(player):
    player.press()
    player.mouse.pause(keep_grip=True)
    player.devices.at = np.array([640.0, 40])  # as if the lizard had been seen there
    player.mouse.pause(keep_grip=True)
    player.glide(0.5, down=-35)
    player.glide(4)
    assert player.score == 1
    assert max(player.speeds) < 90


@pytest.mark.parametrize(("key", "side"), [("tilt_near", -1), ("control-wheel_down", -1), ("tilt_away", 1)])
def test_a_key_or_the_wheel_leans_the_pincher_to_the_side_that_it_names(player, key, side):
    its_own_deg = player.pincher.tilt_deg
    player.devices.tap(key, key)
    player.glide(1)
    assert abs(player.pincher.tilt_deg) == pytest.approx(30, abs=1)
    assert np.sign(player.pincher.axis[1]) == side
    player.devices.tap(*[key] * 9)
    assert abs(player.mouse.tilt_deg) == MAX_TILT_DEG
    player.devices.tap("tilt_auto")
    player.glide(1)
    assert player.pincher.tilt_deg == pytest.approx(its_own_deg, abs=1)


def test_brushing_moves_a_lizard_and_costs_no_try(player):
    start = player.move.world.pose_of("lizard-01")[:2]
    player.devices.press("brush")
    for way in (1, -1, 1, -1):  # more often than the jaws may close on nothing
        player.press()
        assert (player.controller.phase, player.pincher.squeezes) == (GripPhase.BRUSHING, False)
        player.glide(0.5, right=12 * way, down=12 * way)
        player.devices.release("mouse1")
        player.glide(0.5)
    assert np.hypot(*np.subtract(player.move.world.pose_of("lizard-01")[:2], start)) > 1
    assert (player.events, player.move.accepts_input) == ([], True)
