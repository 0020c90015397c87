"""Trackpads, display scaling and F11 on macOS and Windows, with the system's name stood in for."""

from types import SimpleNamespace

import numpy as np
import pytest
from direct.showbase.MessengerGlobal import messenger

from sim.view import window as window_module
from sim.view.display import scaled_size
from sim.view.input import keys, wheel
from sim.view.input.devices import MouseAndKeys
from sim.view.settings import Settings
from sim.view.window import DEFAULT_SIZE, Window


@pytest.fixture
def devices():
    made = MouseAndKeys(SimpleNamespace(settings=Settings(), display_scale=2))
    yield made
    made.destroy()


def pretend(monkeypatch, system):
    for module in (wheel, keys, window_module):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform=system))


@pytest.mark.parametrize("event", ["wheel_up", "control-wheel_down"])
@pytest.mark.parametrize(
    ("system", "sent", "counted"),
    [("darwin", 120, 12), ("win32", 120, 12), ("win32", 8, 8), ("linux", 120, 120)],
)
def test_a_second_of_a_trackpad_counts_as_a_brisk_wheel(monkeypatch, devices, event, system, sent, counted):
    pretend(monkeypatch, system)
    now, notches = 0.0, []
    monkeypatch.setattr(wheel, "time", SimpleNamespace(monotonic=lambda: now))
    devices.on(event, notches.append, 1, repeat=True)
    for _ in range(sent):
        now += 1 / sent
        messenger.send(event)
    assert len(notches) == counted


@pytest.mark.parametrize(("system", "chord"), [("darwin", "Ctrl+Cmd+F"), ("win32", "F11"), ("linux", "F11")])
def test_a_mac_has_its_own_chord_for_full_screen(monkeypatch, devices, system, chord):
    pretend(monkeypatch, system)
    heard = []
    devices.on("full_screen", heard.append, 1)
    messenger.send("control-meta-f")
    assert (bool(heard), Settings().spell("{full_screen}")) == (system == "darwin", chord)


@pytest.mark.parametrize(
    ("scale", "display", "size"),
    [
        (1, (3840, 2160), (1280, 720)),
        (2, (3840, 2160), (2560, 1440)),
        (1.5, (1920, 1080), (1690, 950)),
        (1.25, (1366, 768), (1280, 720)),
        (2, (0, 0), (1280, 720)),
    ],
)
def test_the_window_grows_with_the_display_scaling_as_far_as_it_fits(scale, display, size):
    assert scaled_size(DEFAULT_SIZE, scale, display) == size


@pytest.mark.parametrize(("system", "scale"), [("win32", 1.5), ("darwin", 1), ("linux", 1)])
def test_only_windows_leaves_the_scaling_to_the_window(monkeypatch, system, scale):
    pretend(monkeypatch, system)
    window = SimpleNamespace(pipe=SimpleNamespace(get_display_zoom=lambda: 1.5))
    assert Window.display_scale.fget(window) == scale


def test_a_click_may_slip_farther_on_a_scaled_display(devices):
    assert [devices.is_drag(np.zeros(2), np.array([far, 0])) for far in (10, 14)] == [False, True]
