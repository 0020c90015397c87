"""The real window on Xvfb, driven by real mouse and key events."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import av
import numpy as np
import pytest
from helpers import SAMPLES, SMALL_FLAGS, TABLETOP, assert_refused, tabletop, tabletop_json
from PIL import Image, ImageColor

from sim import open_recording
from sim.core.definition import start_game
from sim.engine.layout import TICKS_PER_SECOND
from sim.games.dreaming_dragon.egg_placement import waiting_poses
from sim.games.dreaming_dragon.rules import Ending
from sim.games.dreaming_dragon.view.camera import dragon_view
from sim.games.dreaming_dragon.view.lesson import lesson_match
from sim.replay import storage
from sim.view.screens.saving import videos_folder
from sim.view.settings import Settings, SettingsFile
from sim.view.ui.widgets import BUTTON
from tools.desktop import Window, after_turns, safest_at, safest_in_sight, wait_for, xvfb

# One at a time: two windows on two cores would each miss the other's clicks.
pytestmark = [pytest.mark.usefixtures("needs_xvfb"), pytest.mark.xdist_group("window")]


@pytest.fixture
def display():
    with xvfb() as name:
        yield name


def pixel(x, y, anchor=(0, 0)):
    """Where a widget is in a window of 1280x720."""
    return 640 * (1 + anchor[0]) + 360 * x, 360 * (1 - anchor[1] - y)


def difference(one, other):
    return np.abs(np.asarray(one, dtype=int) - np.asarray(other, dtype=int)).max(axis=-1) > 12


def shows_something_new(window, before, share=0.05):
    return wait_for(lambda: difference(window.picture(), before).mean() > share, "the picture to change", 20)


def quit_from_the_pause_menu(window):
    before = window.picture()
    window.do("key", "Escape")
    shows_something_new(window, before, 0.5)
    window.click(*pixel(0, -0.31))
    assert window.process.communicate(timeout=30) == ("", "")
    assert window.process.returncode == 0


def test_the_mouse_lifts_a_lizard_off_the_pile_and_the_score_rises(display):
    with Window([*TABLETOP, "play", "--players", "Ann,Bo", "--seed", "3"], display) as window:
        window.wait_for_title("Ann 0 · Bo 0")
        (path,) = storage.recordings_folder().glob("[!.]*.mcap")
        lizard, where = safest_in_sight(open_recording(path), window.size)
        window.lift(*where)
        wait_for(lambda: "Ann 1" in window.title or "Ann 2" in window.title, "Ann's score to rise", 30)
        window.do("mouseup", 1)
        assert lizard in open_recording(path).history[-1].state["seats"][0]["lizards"]

        time.sleep(1.5)
        before = window.picture()
        window.do("key", "r")  # the lizard is back on the pile, in slow motion
        assert shows_something_new(window, before, 0.005)
        window.do("key", "ctrl+z")
        window.wait_for_title("Ann 0 · Bo 0")
        quit_from_the_pause_menu(window)
    assert open_recording(path).complete
    assert tabletop_json("replay", "verify", path)["ok"]


def test_a_tilted_grip_outlasts_the_pause_menu_and_a_real_jerk_reaches_the_pincher(display, tmp_path):
    path, fast = tmp_path / "g.mcap", ["pincher.speed_mm_s=1000", "pincher.acceleration_mm_s2=30000"]
    flags = [word for key in ("lizards.count=1", *fast) for word in ("--set", key)]
    words = ["play", "--players", "Ann,Bo", "--eggs", "0", "--seed", "1", "--record", path, *flags]

    def events():
        return [event.kind for take in open_recording(path).takes for event in take.events]

    with Window([*TABLETOP, *words], display) as window:
        window.wait_for_title("Ann 0")
        _, where = safest_in_sight(open_recording(path), window.size)
        window.point(*where, 1)
        window.do("keydown", "ctrl", "click", 5, "keyup", "ctrl", "sleep", 0.5, "mousedown", 1)
        wait_for(lambda: "gripped" in events(), "the grip", 30)
        before = window.picture()
        window.do("key", "Escape")
        shows_something_new(window, before, 0.5)
        window.do("mouseup", 1)
        window.click(*pixel(0, 0.24))  # Go on
        window.point(*where, 1.5)
        assert events() == ["gripped"]
        window.do("mousedown", 1, "sleep", 0.5)
        window.glide(0, -220, 0.1)
        wait_for(lambda: "turn" in events(), "the end of the turn", 30)
    take = open_recording(path).takes[0]
    assert take.result.state["last"]["ending"] != Ending.LET_GO
    commands = [command for command in take.commands.values() if command and command.squeezes]
    assert abs(commands[0].tilt_deg) == 15
    assert np.diff([command.z for command in commands]).max() * TICKS_PER_SECOND > 300


def test_the_keyboard_alone_starts_a_game_with_the_difficulty_players_and_eggs_chosen(display):
    with Window([*TABLETOP], display) as window:
        window.wait_for_the_menu()
        window.do("key", "Return")
        window.wait_for_title("New game")
        window.do("key", "Up", "Return")  # the bot starts
        window.do("key", *["Up"] * 4, *["Left"] * 4, "sleep", 1.5, "key", "End", *["BackSpace"] * 8)
        window.do("type", "--delay", 60, "Ann")
        window.do("key", "Up", "Return", "shift+Tab", "Return")  # an egg fewer, and Hard
        window.do("key", *["Down"] * 7, "Right", "Return")
        window.wait_for_title("Careful bot 0 · Ann 0")
        (path,) = storage.recordings_folder().glob("[!.]*.mcap")
        scene = open_recording(path).setup.scene
        assert (scene.name, scene.eggs.count) == ("Hard", 14)


def test_the_library_reaches_renames_deletes_restores_and_shows_an_old_sandbox(display):
    folder = storage.recordings_folder()
    folder.mkdir(parents=True)
    os.utime(shutil.copy(SAMPLES / "recording-2.mcap", folder / "2026-01-01_120000_sandbox.mcap"), (1, 1))
    for number in range(20):
        (folder / f"empty-{number}.mcap").touch()
    with Window([*TABLETOP], display) as window:
        window.wait_for_the_menu()
        window.click(*pixel(-1.25, 0.08, (0, -1)))
        window.wait_for_title("Library")
        window.click(*pixel(0.77, -0.74))  # the foot of the scroll bar
        window.click(*pixel(0, -0.64))  # the last row
        window.click(*pixel(1.03, -0.705))
        window.wait_for_title("Rename")
        window.do("key", "O", "l", "d", "Return")
        wait_for((folder / "Old.mcap").exists, "the new name", 20)
        window.do("key", "Delete")
        wait_for((storage.deleted_folder() / "Old.mcap").exists, "the deletion", 20)
        window.do("key", "ctrl+z")
        wait_for((folder / "Old.mcap").exists, "the recording to come back", 20)
        thumbnail = wait_for(lambda: next(storage.cache_folder().glob("pictures/[!.]*"), None), "a thumbnail")
        assert np.asarray(Image.open(thumbnail)).std() > 10
        window.do("key", "Return")
        window.wait_for_title("Replay")
        window.do("key", "Escape")
        window.wait_for_title("Library")


def test_a_killed_game_is_continued_from_the_menu_to_its_final_score_and_played_again(display, small_game):
    players = ["--players", "bot:careful,bot:careless", "--seed", "1"]
    with Window([*TABLETOP, "play", *players, *SMALL_FLAGS], display):
        path = wait_for(lambda: next(storage.recordings_folder().glob("2*.mcap"), None), "the recording")
        after_turns(path, 2)
    wait_for(lambda: open_recording(path).complete, "the simulation to notice, and close the file")
    with Window([*TABLETOP], display) as window:
        window.wait_for_the_menu()
        window.click(*pixel(-0.8, -0.47, (0, 1)))  # Continue
        recording = after_turns(path, small_game[1]["turns"])
        # Paced by the wall clock and interrupted, it is still the game that autoplay played.
        assert recording.history == open_recording(small_game[0]).history
        wait_for(lambda: is_gold(window, -0.82, -0.59), "the final score")
        window.click(*pixel(0.76, -0.325))  # Watch the best lift
        wait_for(lambda: not is_gold(window, -0.82, -0.59), "the slow motion", 20)
        window.click(640, 200)
        wait_for(lambda: is_gold(window, -0.82, -0.59), "the final score again", 20)
        window.click(*pixel(-0.58, -0.59))
        wait_for(lambda: len(list(storage.recordings_folder().glob("2*.mcap"))) == 2, "the next game")


def test_the_viewer_pauses_steps_scrubs_and_changes_speed(display, small_game, tmp_path):
    path = shutil.copy(small_game[0], tmp_path / "g.mcap")
    with Window([*TABLETOP, "replay", "view", path], display) as window:
        window.wait_for_title("Replay")
        window.do("key", "space", "Home")
        window.wait_for_title("paused at tick 0")
        window.do("key", "period", "period", "period", "comma")
        window.wait_for_title("paused at tick 2")
        window.do("key", "Page_Down")
        window.wait_for_title("Turn 2")
        window.do("key", *["bracketright"] * 5)
        window.wait_for_title("8×")
        window.do("key", *["bracketleft"] * 9)
        window.wait_for_title("0.1×")
        window.click(*pixel(1.28, 0.268, (0, -1)))
        window.wait_for_title(f"tick {open_recording(path).last_tick}")
        before = window.picture()
        window.point(600, 300)
        window.do("mousedown", 3, "sleep", 0.4, "mousemove", 800, 330, "sleep", 0.4, "mouseup", 3)
        assert shows_something_new(window, before)


def saved_video(pattern):
    return wait_for(lambda: next(videos_folder().glob(f"[!.]{pattern}"), None), "the video")


def test_the_viewer_is_heard_and_saves_a_marked_part_from_its_own_camera(
    display, small_game, tmp_path, monkeypatch
):
    heard = tmp_path / "heard.wav"
    (tmp_path / "openal").write_text(f"[general]\ndrivers=wave\nsample-type=int16\n[wave]\nfile={heard}\n")
    monkeypatch.setenv("ALSOFT_CONF", str(tmp_path / "openal"))
    with Window([*TABLETOP, "replay", "view", small_game[0]], display) as window:
        wait_for(lambda: heard.exists() and np.fromfile(heard, "<i2")[100:].max(initial=0) > 1000, "a sound")
        window.do("key", "space", "Home", "i", *["period"] * 12, "o")
        window.wait_for_title("paused at tick 12")
        first_view = window.picture()
        window.do("keydown", "Left", "sleep", 1, "keyup", "Left", "sleep", 1)
        shows_something_new(window, first_view)
        new_view = window.picture()
        window.click(*pixel(1.125, 0.072, (0, -1)))  # Save GIF
        wait_for(lambda: difference(window.picture(), new_view)[500:590, :370].mean() > 0.5, "the card", 20)
    with Image.open(saved_video("*.gif")) as gif:  # it is finished though the window has gone
        assert gif.n_frames == 4
        filmed = gif.convert("RGB").crop((0, 60, 640, 280))
    new, old = (
        difference(view.resize((640, 360)).crop((0, 60, 640, 280)), filmed) for view in (new_view, first_view)
    )
    assert new.mean() < old.mean() / 2


def test_one_click_saves_the_last_move_of_a_game(display, tmp_path):
    words = ["play", "--players", "bot:careful,Ann", "--set", "lizards.count=2", "--eggs", "0", "--seed", "1"]
    with Window([*TABLETOP, *words, "--record", tmp_path / "g.mcap"], display) as window:
        window.wait_for_title("Careful bot 1")
        window.resize((320, 240))
        end = (5, 219)  # of the button, clear of its caption
        wait_for(lambda: window.picture().getpixel(end) == ImageColor.getrgb(BUTTON), "the button", 30)
        window.click(*end)
        with av.open(str(saved_video("*.mp4"))) as video:
            assert (video.streams.video[0].codec_context.width, len(video.streams.audio)) == (320, 1)
            assert 1.5 < video.duration / av.time_base < open_recording(tmp_path / "g.mcap").seconds + 1


def test_the_pointer_picks_what_is_under_it_at_any_size(tmp_path):
    path = tmp_path / "g.mcap"
    words = [
        "play",
        "--players",
        "Ann,Bo",
        "--set",
        "lizards.count=1",
        "--eggs",
        "0",
        "--seed",
        "1",
        "--record",
        path,
    ]
    with xvfb((3840, 2160)) as display, Window([*TABLETOP, *words], display) as window:
        window.wait_for_title("Ann 0")
        for size in ((800, 600), (3840, 2160), (600, 800)):
            window.resize(size)
            window.point(5, size[1] / 2)
            _, (x, y) = safest_in_sight(open_recording(path), size)
            reach = size[0] // 25

            def pixels_of(match, x=int(x), y=int(y), reach=reach):
                near = np.asarray(
                    window.picture().crop((x - reach, y - reach, x + reach, y + reach)), dtype=int
                )
                return match(*np.moveaxis(near, -1, 0)).mean()

            def red(r, g, b):
                return (r > 150) & (g < 0.35 * r) & (b < 0.35 * r)

            wait_for(lambda: pixels_of(red) > 0.03, f"the red lizard where it should be at {size}", 30)
            window.point(x, y)
            wait_for(lambda: pixels_of(red) < 0.005, f"the lizard to light up at {size}", 30)
            # Ann's card and the banner, both orange, are in the window and clear of each other.
            unit = min(size[1], size[0] * 0.75)
            rows = np.asarray(window.picture(), dtype=int)[int(unit * 0.03) : int(unit * 0.05)]
            orange = np.flatnonzero(((rows[..., 0] > 190) & (rows[..., 2] < 90)).any(axis=0)) / size[0]
            assert 0 < orange.min() < 0.02
            assert not ((orange > 0.26) & (orange < 0.36)).any()
            assert ((orange > 0.4) & (orange < 0.6)).any()


def test_a_pile_that_cannot_be_built_closes_the_window_with_its_reason(display):
    words = ["play", "--set", "dragon.back_width_mm=40", "--set", "lizards.count=4"]
    assert_refused(tabletop(*words, env=os.environ | {"DISPLAY": display}), "fitted")


def test_the_hint_key_tints_a_safe_lizard_green(display):
    def green():
        r, g, b = np.moveaxis(np.asarray(window.picture().crop((440, 220, 840, 460)), dtype=int), -1, 0)
        return ((g > 150) & (r < 0.45 * g) & (b < 0.65 * g)).sum()

    words = ["play", "--players", "Ann", "--set", "lizards.count=1", "--eggs", "0", "--seed", "1"]
    with Window([*TABLETOP, *words], display) as window:
        window.wait_for_title("Ann 0")
        window.point(20, 300, 1)
        assert green() < 50
        window.do("key", "h")
        wait_for(lambda: green() > 300, "the tint", 40)
        window.do("key", "h")
        wait_for(lambda: green() < 50, "the lizard's own colour", 20)


def is_gold(window, x, y, anchor=(0, 0)):
    red, green, blue = window.picture().getpixel(pixel(x, y, anchor))
    return red > 240 and green > 190 and blue < 170


def test_settings_are_saved_from_the_menu_and_the_lesson_is_played_by_clicks(display):
    match = lesson_match()
    game = start_game(match.scene, match.seed)
    with Window([*TABLETOP], display) as window:
        _, (x, y) = safest_at(game, game.set_up(match.players), window.size)
        window.wait_for_the_menu()
        for place, then in (
            ((0.63, 0.08, (0, -1)), (-0.2, -0.6)),  # Settings
            ((-0.21, -0.3), (-0.4, -0.3)),  # Click to grip
            ((-0.58, -0.6), (-0.2, -0.6)),  # Keys
            ((0.23, 0.42), (0.13, 0.42)),  # Hint
        ):
            window.click(*pixel(*place))
            wait_for(lambda then=then: is_gold(window, *then), f"the page after {place}", 20)
        window.do("key", "ctrl+j")
        wait_for(lambda: SettingsFile().load().keys, "the key to be saved", 20)
        window.click(*pixel(0, -0.6))  # Back
        window.do("key", "Escape")
        window.wait_for_the_menu()
        window.click(*pixel(-1.24, -0.47, (0, 1)))  # Show me
        window.wait_for_title("Learner 0")
        assert SettingsFile().load() == Settings(
            click_to_grip=True, offer_lesson=False, keys={"hint": "control-j"}
        )
        window.point(x, y)
        window.do("click", 1)
        wait_for(lambda: is_gold(window, -0.4, -0.077, (1, 1)), "the step that teaches the pull", 30)
        for step in range(1, 25):
            window.point(x, max(y - 9 * step, 1), 0.05)
        wait_for(lambda: "Learner 0" not in window.title, "the score to rise", 30)
        (path,) = storage.recordings_folder().glob("[!.]*.mcap")
        assert after_turns(path, 1).players == ("Learner",)


def test_an_egg_is_placed_and_heard_after_a_damaged_settings_file(display, tmp_path, monkeypatch):
    settings, path, heard = SettingsFile().path, tmp_path / "g.mcap", tmp_path / "heard.wav"
    settings.parent.mkdir(parents=True)
    settings.write_text("volume = ")
    (tmp_path / "openal").write_text(f"[general]\ndrivers=wave\nsample-type=int16\n[wave]\nfile={heard}\n")
    monkeypatch.setenv("ALSOFT_CONF", str(tmp_path / "openal"))
    words = [
        "play",
        "--players",
        "Ann",
        "--place-eggs",
        "--set",
        "lizards.count=1",
        "--eggs",
        "2",
        "--seed",
        "1",
    ]
    with Window([*TABLETOP, *words, "--record", path], display) as window:
        window.wait_for_title("Ann 0")
        layout = open_recording(path).setup.layout
        x, y = dragon_view(layout).pixel(waiting_poses(layout)["egg-02"][:3], window.size)
        window.point(x, y)
        window.do("mousedown", 1)
        wait_for(lambda: window.picture().getpixel((x + 12, y))[1] < 130, "the egg to leave the table", 30)
        window.point(640, 340)
        window.do("mouseup", 1)
        wait_for(lambda: "egg-02" in open_recording(path).history[-1].pieces, "the egg to be laid", 30)
        window.click(*pixel(-0.29, 0.175, (1, -1)))  # Place the rest for me
        wait_for(lambda: "egg-01" in open_recording(path).history[-1].pieces, "the rest to be laid", 30)
        window.process.terminate()
        (warning,) = window.process.communicate(timeout=30)[1].splitlines()
    assert "settings file is damaged" in warning
    assert settings.read_text() == "volume = "
    assert np.fromfile(heard, "<i2")[100:].max() > 2200  # louder than the snore


def test_only_what_changes_is_drawn_again(display):
    script = Path(__file__).with_name("redrawing.py")
    done = subprocess.run(
        [sys.executable, script],
        env=os.environ | {"DISPLAY": display, "PYTHONPATH": str(SAMPLES.parent)},
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert (done.returncode, done.stderr) == (0, "")
