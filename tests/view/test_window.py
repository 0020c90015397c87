"""The real window on Xvfb, driven by real mouse and key events."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from helpers import SAMPLES, SMALL_FLAGS, TABLETOP, assert_refused, tabletop, tabletop_json
from PIL import Image

from sim import open_recording
from sim.core.definition import start_game
from sim.engine.layout import TICKS_PER_SECOND
from sim.files.locations import cache_folder
from sim.games.dexterity.rules import Ending
from sim.games.dreaming_dragon.view.lesson import lesson_match
from sim.pincher.pointer import GripPhase
from sim.replay import storage
from sim.view.screens.menu.state import ROWS
from sim.view.screens.saving import videos_folder
from sim.view.settings import Settings, SettingsFile
from tools import probe
from tools.desktop import Window, after_turns, safest_at, safest_in_sight, wait_for, xvfb

# They run one at a time, since each window and its simulation keep two cores busy.
pytestmark = [pytest.mark.usefixtures("needs_xvfb"), pytest.mark.xdist_group("window")]


@pytest.fixture
def display():
    with xvfb() as name:
        yield name


def middle(window):
    return np.divide(window.size, 2)


def difference(one, other):
    return np.abs(np.asarray(one, dtype=int) - np.asarray(other, dtype=int)).max(axis=-1) > 12


def shows_something_new(window, before, share=0.05):
    return wait_for(lambda: difference(window.picture(), before).mean() > share, "the picture to change")


def pause(window):
    before = window.picture()
    window.keys("Escape")
    shows_something_new(window, before, 0.5)


def quit_from_the_pause_menu(window):
    pause(window)
    window.press("Quit")
    assert window.process.communicate(timeout=30) == ("", "")
    assert window.process.returncode == 0


def test_the_mouse_lifts_a_lizard_off_the_pile_and_the_score_rises(display):
    with Window([*TABLETOP, "play", "--players", "Ann,Bo", "--seed", "3"], display) as window:
        window.wait_for_title("Ann 0 · Bo 0")
        (path,) = storage.recordings_folder().glob("[!.]*.mcap")
        lizard, where = safest_in_sight(open_recording(path), window.size)
        window.lift(*where)
        wait_for(lambda: "Ann 1" in window.title or "Ann 2" in window.title, "Ann's score to rise")
        window.send("mouseup", 1)
        assert lizard in open_recording(path).history[-1].state["seats"][0]["lizards"]

        window.wait_for_frame(lambda frame: frame.move == 1 and frame.accepts_input, "Bo's turn")
        before = window.picture()
        window.keys("r")  # the lizard is back on the pile, in slow motion
        window.wait_for_text("Turn 1 in slow motion")
        assert shows_something_new(window, before, 0.005)
        window.keys("ctrl+z")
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
        window.aim(*where)
        window.send("keydown", "ctrl", "click", 5, "keyup", "ctrl")
        window.wait_for_text("Tilted 15°")
        window.send("mousedown", 1)
        wait_for(lambda: "gripped" in events(), "the grip")
        pause(window)
        window.send("mouseup", 1)
        window.press("Go on")
        window.point(*where)
        window.wait_for_text("The pincher is as you left it")
        window.point(*where, dwell_s=1)  # The grip must outlast some time with no button down.
        assert events() == ["gripped"]
        window.send("mousedown", 1)
        window.glide(0, -220, 0.1)
        wait_for(lambda: "turn" in events(), "the end of the turn")
    take = open_recording(path).takes[0]
    assert take.result.state["last"]["ending"] != Ending.LET_GO
    commands = [command for command in take.commands.values() if command and command.squeezes]
    assert abs(commands[0].tilt_deg) == 15
    assert np.diff([command.z for command in commands]).max() * TICKS_PER_SECOND > 300


def test_the_keyboard_alone_starts_a_game_with_the_difficulty_players_and_eggs_chosen(display):
    with Window([*TABLETOP], display) as window:
        window.wait_for_the_menu()
        window.keys("Return")
        window.wait_for_title("New game")
        window.keys("Up", "Return")  # the bot starts
        window.keys(*["Up"] * 4, *["Left"] * 4, "End", *["BackSpace"] * 8, *"Ann")
        window.keys("Up", "Return", "shift+Tab", "Return")  # an egg fewer, and Hard
        window.keys(*["Down"] * 7, "Right", "Return")
        window.wait_for_title("Careful bot 0 · Ann 0")
        (path,) = storage.recordings_folder().glob("[!.]*.mcap")
        scene = open_recording(path).setup.scene
        assert (scene.name, scene.eggs.count) == ("Hard", 14)


def test_the_library_reaches_renames_deletes_restores_and_shows_an_old_sandbox(display):
    folder = storage.recordings_folder()
    folder.mkdir(parents=True)
    os.utime(
        shutil.copy(SAMPLES / "recordings/recording-2.mcap", folder / "2026-01-01_120000_sandbox.mcap"),
        (1, 1),
    )
    for number in range(20):
        (folder / f"empty-{number}.mcap").touch()
    with Window([*TABLETOP], display) as window:
        window.wait_for_the_menu()
        window.press("Join")
        window.keys("q", "Tab", "Tab", "ctrl+a", "B", "Escape")
        window.press("Join")
        assert window.ask(probe.fields) == ["q", "B"]
        window.keys("Escape")
        window.press("Library")
        window.wait_for_title("Library")
        window.press("Scroll bar", down=0.99)
        window.press(f"Row {ROWS}")
        window.press("Rename")
        window.wait_for_title("Rename")
        window.keys("x", "y", "ctrl+a", "Delete", "z", "ctrl+a", "BackSpace", "z", "ctrl+a", "O")
        window.keys("d", "ctrl+a", "Left", "l", "Return")
        wait_for((folder / "Old.mcap").exists, "the new name")
        window.keys("Delete")
        wait_for((storage.deleted_folder() / "Old.mcap").exists, "the deletion")
        window.keys("ctrl+z")
        wait_for((folder / "Old.mcap").exists, "the recording to come back")
        thumbnail = wait_for(lambda: next(cache_folder().glob("pictures/[!.]*"), None), "a thumbnail")
        assert np.asarray(Image.open(thumbnail)).std() > 10
        window.keys("Return")
        window.wait_for_title("Replay")
        window.keys("Escape")
        window.wait_for_title("Library")


def test_a_killed_game_is_continued_from_the_menu_to_its_final_score_and_played_again(display, small_game):
    players = ["--players", "bot:careful,bot:careless", "--seed", "1"]
    with Window([*TABLETOP, "play", *players, *SMALL_FLAGS], display):
        path = wait_for(lambda: next(storage.recordings_folder().glob("2*.mcap"), None), "the recording")
        after_turns(path, 2)
    wait_for(lambda: open_recording(path).complete, "the simulation to notice, and close the file")
    with Window([*TABLETOP], display) as window:
        window.wait_for_the_menu()
        window.press("Continue")
        recording = after_turns(path, small_game[1]["turns"])
        # Paced by the wall clock and interrupted, it is still the game that autoplay played.
        assert recording.history == open_recording(small_game[0]).history
        window.widget("Play again")
        window.press("Watch: Best lift")
        window.wait_for_text("in slow motion")
        assert not window.has("Play again")
        window.click(*middle(window))
        window.press("Play again")
        wait_for(lambda: len(list(storage.recordings_folder().glob("2*.mcap"))) == 2, "the next game")


def test_the_viewer_pauses_steps_scrubs_and_changes_speed(display, small_game, tmp_path):
    path = shutil.copy(small_game[0], tmp_path / "g.mcap")
    with Window([*TABLETOP, "replay", "view", path], display) as window:
        window.wait_for_title("Replay")
        window.keys("space", "Home")
        window.wait_for_title("paused at tick 0")
        window.keys("period", "period", "period", "comma")
        window.wait_for_title("paused at tick 2")
        window.keys("Page_Down")
        window.wait_for_title("Turn 2")
        window.keys("f")
        window.wait_for_text("Largest force")
        window.press("Forces")
        assert not window.shows("Largest force")
        window.keys(*["bracketright"] * 5)
        window.wait_for_title("8×")
        window.keys(*["bracketleft"] * 9)
        window.wait_for_title("0.1×")
        window.press("Timeline", across=0.995)
        window.wait_for_title(f"tick {open_recording(path).last_tick}")
        before = window.picture()
        window.drag(middle(window), np.add(middle(window), (200, 30)), button=3)
        assert shows_something_new(window, before)
        window.press("Play on from here")
        window.wait_for_text("The game is over here")
        window.keys("Home", "Page_Down")
        window.press("Play on from here")
        window.wait_for_title("Stand-in 0")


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
        window.keys("space", "Home", "i", *["period"] * 12, "o")
        window.wait_for_title("paused at tick 12")
        first_view = window.picture()
        heading = window.ask(probe.camera).heading_deg
        window.do("keydown", "Left")
        wait_for(lambda: abs(window.ask(probe.camera).heading_deg - heading) > 60, "the camera to circle")
        window.send("keyup", "Left")
        wait_for(lambda: window.ask(probe.camera_is_still), "the camera to stop")
        shows_something_new(window, first_view)
        new_view = window.picture()
        window.press("Save GIF")
        window.widget("Saving")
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
        window.press("Save video")
        with av.open(str(saved_video("*.mp4"))) as video:
            assert (video.streams.video[0].codec_context.width, len(video.streams.audio)) == (320, 1)
            assert 3 < video.duration / av.time_base < open_recording(tmp_path / "g.mcap").seconds + 3.5
        window.wait_for_text("Saved")
        assert not window.widget("Saving").covers(window.widget("Help").at())
        window.press("Help")
        assert not window.has("Saving")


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

            wait_for(lambda: pixels_of(red) > 0.03, f"the red lizard where it should be at {size}")
            window.point(x, y)
            wait_for(lambda: pixels_of(red) < 0.005, f"the lizard to light up at {size}")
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
        x, y = window.pixel_of("lizard-01")
        near = window.picture().crop((x - 120, y - 100, x + 120, y + 100))
        r, g, b = np.moveaxis(np.asarray(near, dtype=int), -1, 0)
        return ((g > 150) & (r < 0.45 * g) & (b < 0.65 * g)).sum()

    words = ["play", "--players", "Ann", "--set", "lizards.count=1", "--eggs", "0", "--seed", "1"]
    with Window([*TABLETOP, *words], display) as window:
        window.wait_for_title("Ann 0")
        window.point(20, 300)
        window.wait_for_frame(lambda frame: frame.accepts_input, "Ann's turn")
        assert green() < 50
        window.keys("h")
        wait_for(lambda: green() > 300, "the tint")
        window.keys("h")
        wait_for(lambda: green() < 50, "the lizard's own colour")


def test_settings_are_saved_from_the_menu_and_the_lesson_is_played_by_clicks(display):
    match = lesson_match()
    game = start_game(match.scene, match.seed)
    with Window([*TABLETOP], display) as window:
        _, (x, y) = safest_at(game, match.first, window.size)
        window.wait_for_the_menu()
        window.press("Settings")
        window.press("Click to grip")
        assert window.widget("Click to grip").text == "On"
        window.press("Keys…")
        window.press("Key: hint")
        assert window.widget("Key: hint").text == "…"
        window.keys("ctrl+j")
        wait_for(lambda: SettingsFile().load().keys, "the key to be saved")
        window.press("Back")
        window.keys("Escape")
        window.wait_for_the_menu()
        window.press("Show me")
        window.wait_for_title("Learner 0")
        assert SettingsFile().load() == Settings(
            click_to_grip=True, offer_lesson=False, keys={"hint": "control-j"}
        )
        window.aim(x, y)
        window.send("click", 1)
        window.wait_for_text("Pull slowly")
        window.pull_up(x, y)
        wait_for(lambda: "Learner 0" not in window.title, "the score to rise")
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
        window.wait_for_frame(lambda frame: frame.accepts_input, "Ann's turn")
        row = open_recording(path).setup.layout.rows["egg-02"]
        window.settle()
        wait_for(lambda: window.ask(probe.camera_has_glided), "the camera to show the waiting eggs")
        x, y = window.pixel_of("egg-02")
        window.aim(x, y)
        window.send("mousedown", 1)
        window.wait_for_frame(lambda frame: frame.phase is GripPhase.HOLDING, "the grip")
        window.point(*window.pixel_of((0, 0, 92)))  # the middle of the dragon's back
        wait_for(lambda: window.picture().getpixel((x + 12, y))[1] < 130, "the egg to leave the table")
        window.wait_for_frame(lambda frame: np.hypot(*frame.poses[row, :2]) < 25, "the egg to arrive")
        window.send("mouseup", 1)
        wait_for(lambda: "egg-02" in open_recording(path).history[-1].pieces, "the egg to be laid")
        window.press("Place the rest for me")
        wait_for(lambda: "egg-01" in open_recording(path).history[-1].pieces, "the rest to be laid")
        window.process.terminate()
        (warning,) = window.process.communicate(timeout=30)[1].splitlines()
    assert "settings file is damaged" in warning
    assert settings.read_text() == "volume = "
    assert np.fromfile(heard, "<i2")[100:].max() > 2200  # louder than the snore


def test_only_what_changes_is_drawn_again(display):
    script = Path(__file__).with_name("redrawing.py")
    done = subprocess.run(
        [sys.executable, script],
        env=os.environ | {"DISPLAY": display, "PYTHONPATH": os.pathsep.join(map(str, script.parents[1:3]))},
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert (done.returncode, done.stderr) == (0, "")
