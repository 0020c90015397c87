"""Keys, trackpads, scaling, folders and advice on macOS and Windows, with the system's name stood in for."""

from types import SimpleNamespace

import numpy as np
import pytest
from direct.showbase.DirectObject import DirectObject
from direct.showbase.MessengerGlobal import messenger

from sim.errors import InputError
from sim.view import display as display_module
from sim.view import folders
from sim.view import window as window_module
from sim.view.display import scaled_size
from sim.view.input import keys
from sim.view.input.devices import MouseAndKeys
from sim.view.settings import Settings
from sim.view.ui.widgets import Layer
from sim.view.window import DEFAULT_SIZE, Window


@pytest.fixture
def devices():
    made = MouseAndKeys(SimpleNamespace(settings=Settings(), display_scale=2))
    yield made
    made.destroy()


def pretend(monkeypatch, system):
    for module in (keys, keys, window_module, display_module, folders):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform=system))


@pytest.mark.parametrize("event", ["wheel_up", "control-wheel_down"])
@pytest.mark.parametrize(
    ("system", "sent", "counted"),
    [("darwin", 120, 12), ("win32", 120, 12), ("win32", 8, 8), ("linux", 120, 120)],
)
def test_a_second_of_a_trackpad_counts_as_a_brisk_wheel(monkeypatch, devices, event, system, sent, counted):
    pretend(monkeypatch, system)
    now, notches = 0.0, []
    monkeypatch.setattr(keys, "time", SimpleNamespace(monotonic=lambda: now))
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


@pytest.mark.parametrize(
    ("system", "chosen", "done"),
    [("darwin", {}, ["remove"]), ("darwin", {"flip": "backspace"}, ["flip"]), ("win32", {}, [])],
)
def test_a_macs_delete_key_deletes_unless_it_has_another_job(monkeypatch, system, chosen, done):
    pretend(monkeypatch, system)
    devices, heard = MouseAndKeys(SimpleNamespace(settings=Settings(keys=chosen))), []
    for action in ("flip", "remove"):
        devices.on(action, heard.append, action)
    messenger.send("backspace")
    devices.destroy()
    assert heard == done


@pytest.mark.parametrize(("key", "event"), [("delete", "backspace"), ("control-v", "meta-v")])
def test_the_menus_take_a_macs_keys_too(monkeypatch, key, event):
    pretend(monkeypatch, "darwin")
    layer, heard = SimpleNamespace(_events=DirectObject()), []
    Layer.on(layer, key, lambda: heard.append(key))
    messenger.send(event)
    layer._events.ignore_all()
    assert heard == [key]


@pytest.mark.parametrize(
    ("system", "shift", "steps"), [("darwin", True, [1, -1]), ("darwin", False, []), ("linux", True, [])]
)
def test_a_macs_sideways_wheel_counts_only_with_shift(monkeypatch, devices, system, shift, steps):
    pretend(monkeypatch, system)
    monkeypatch.setattr(devices, "down", lambda key: shift and key == "shift")
    heard = []
    devices.on("wheel_up", heard.append, 1)
    devices.on("wheel_down", heard.append, -1)
    messenger.send("wheel_left")
    messenger.send("wheel_right")
    assert heard == steps


@pytest.mark.parametrize(
    ("system", "way"), [("win32", "startfile"), ("darwin", "launch"), ("linux", "launch")]
)
def test_a_folder_is_shown_in_the_systems_own_way(monkeypatch, tmp_path, system, way):
    pretend(monkeypatch, system)
    shown = {}
    monkeypatch.setattr(folders, "os", SimpleNamespace(startfile=lambda path: shown.update(startfile=path)))
    monkeypatch.setattr(folders.typer, "launch", lambda path: shown.update(launch=path))
    folders.show_folder(tmp_path / "new")
    assert shown == {way: str(tmp_path / "new")}


@pytest.mark.parametrize(
    ("system", "on_screen", "advice"),
    [("linux", False, "apt install"), ("win32", True, "graphics driver"), ("darwin", False, "Mac's own")],
)
def test_the_advice_for_a_missing_opengl_suits_the_system(monkeypatch, system, on_screen, advice):
    pretend(monkeypatch, system)
    monkeypatch.setattr(window_module, "load_prc_file_data", lambda *_: None)
    monkeypatch.setattr(window_module, "Window", lambda _: 1 / 0)
    with pytest.raises(InputError, match=advice) as refusal:
        window_module.open_window(on_screen=on_screen)
    assert ("apt" in str(refusal.value)) == (system == "linux")
