"""Writing and reading recordings, sound or not."""

import csv
import json
import signal
import struct
import subprocess
import tracemalloc
from itertools import groupby

import numpy as np
import pytest
import zstandard
from helpers import (
    SAMPLES,
    SMALL,
    SMALL_FLAGS,
    TABLETOP,
    assert_refused,
    bots,
    rewritten,
    sandbox,
    tabletop,
    tabletop_json,
)
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mcap.writer import MCAP0_MAGIC, Writer

import sim
from sim.errors import RecordingError
from sim.replay import storage
from sim.replay.excerpt import excerpt_of, export_csv
from sim.replay.timeline import Timeline
from sim.replay.verify import verify
from sim.scene.load import load_scene
from sim.session.headless import play_move, simulate
from sim.session.session import Session
from tools.desktop import after_turns

reusing_tmp_path = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)


def test_info_and_verify_agree_with_the_game(small_game):
    path, game = small_game
    info = tabletop_json("replay", "info", path)
    assert [info[key] for key in ("turns", "seconds", "players")] == [
        game[key] for key in ("turns", "seconds", "players")
    ]
    assert info["complete"]
    assert info["game_over"]
    verdict = tabletop_json("replay", "verify", path)
    assert (verdict["ok"], verdict["first_difference"]) == (True, None)


def test_one_altered_input_fails_at_its_tick(small_game, tmp_path):
    tick = next(
        event.tick for event in sim.open_recording(small_game[0]).takes[1].events if event.kind == "gripped"
    )

    def nudge(inputs):
        for at, command in inputs["commands"]:
            if at == tick:
                command[0] += 0.01

    altered = rewritten(small_game[0], tmp_path / "x.mcap", "/inputs", nudge)
    difference = tabletop_json("replay", "verify", altered, code=1)["first_difference"]
    assert (difference["tick"], difference["turn"]) == (tick, 2)
    assert difference["piece"].startswith(("lizard", "egg", "jaw"))


def test_an_altered_score_fails(small_game, tmp_path):
    def cheat(start):
        start["checkpoint"]["state"]["hooked_attempts"] += start["checkpoint"]["turns"] == 2

    assert (
        verify(
            sim.open_recording(rewritten(small_game[0], tmp_path / "x.mcap", "/turns", cheat))
        ).first_difference.turn
        == 2
    )


def test_another_build_is_named_as_the_cause_and_still_plays_and_resumes(small_game, tmp_path):
    other = rewritten(
        small_game[0], tmp_path / "a.mcap", "/turns", lambda start: start.update(engine="engine 0.0.1")
    )
    other = rewritten(
        other,
        tmp_path / "b.mcap",
        "/setup",
        lambda setup: setup["layout"]["physics"].update(solver_iterations=33),
    )
    done = tabletop("replay", "verify", other)
    assert done.returncode == 1
    assert "another engine version or build" in done.stdout
    assert "engine 0.0.1" in done.stdout
    recording = sim.open_recording(other)
    assert np.array_equal(
        recording.poses().positions_mm, sim.open_recording(small_game[0]).poses().positions_mm, equal_nan=True
    )
    with Session.resumed(recording) as session:
        session.undo()
        play_move(session)


def test_a_recording_needs_neither_its_scene_file_nor_todays_colliders(tmp_path, monkeypatch):
    scene = tmp_path / "mine.toml"
    scene.write_text('extends = "dreaming-dragon"\n[lizards]\ncount = 2\nscale = 1.2\n[eggs]\ncount = 0')
    tabletop_json("autoplay", scene, "--record", tmp_path / "g.mcap")
    scene.unlink()
    monkeypatch.setattr("sim.scene.built_in.ASSETS", tmp_path)
    monkeypatch.setattr("sim.scene.load.SCENES", tmp_path)
    assert verify(sim.open_recording(tmp_path / "g.mcap")).ok


def test_the_format_1_sample_opens_plays_and_resumes():
    recording = sim.open_recording(SAMPLES / "recordings/recording-1.mcap")
    assert (recording.turns, recording.complete) == (2, True)
    assert sum(take.undone for take in recording.takes) >= 1
    timeline = Timeline(recording)
    assert timeline.at(timeline.length).checkpoint.turns == 2
    with Session.resumed(recording) as session:
        while not session.over:
            play_move(session)


def test_the_format_3_sample_of_a_hosted_game_opens_and_resumes():
    recording = sim.open_recording(SAMPLES / "recordings/recording-3-hosted.mcap")
    assert (recording.setup.format, recording.setup.hosted_as) == (3, "0123456789abcdef" * 2)
    assert len({take.start.secret_seed for take in recording.takes} - {None}) == 2
    with Session.resumed(recording) as session:
        play_move(session)
        assert session.checkpoint.moves == 2


def test_the_format_2_sample_opens_plays_and_resumes():
    recording = sim.open_recording(SAMPLES / "recordings/recording-2.mcap")
    setup = recording.setup
    assert (setup.format, setup.layout.physics.steps_per_second) == (2, None)
    assert setup.layout.mass_g(setup.layout.by_name["thrown"]) == 12
    assert recording.poses().positions_mm[-1, 0, 0] > 20
    with Session.resumed(recording) as session:
        for _ in range(30):
            session.step()
        assert session.move.world.pose_of("thrown")[0] > 20


def test_the_format_2_sample_of_a_side_grip_on_the_crowned_back_opens_and_resumes():
    recording = sim.open_recording(SAMPLES / "recordings/recording-2-crowned.mcap")
    commands = [command for command in recording.takes[0].commands.values() if command]
    assert abs(commands[-1].tilt_deg) == 30
    assert recording.history[1].state["last"]["removed"] == ["lizard-01"]
    with Session.resumed(recording) as session:
        world = session.move.world
        lain = world.pose_of("lizard-02")[:3]
        for _ in range(30):
            session.step()
        assert world.pose_of("lizard-02")[:3] == pytest.approx(lain, abs=1)
        assert lain[2] > 50


def test_stored_poses_are_the_simulations_at_60_hz(tmp_path):
    with Session.new(load_scene(overrides=SMALL), 1, bots("careful"), tmp_path / "g.mcap") as session:
        frames = [session.move.world.poses]
        for _ in range(130):
            session.step()
            frames.append(session.move.world.poses)
    names, seconds, positions, rotations = sim.open_recording(tmp_path / "g.mcap").poses()
    assert (names[0], names[-1]) == ("lizard-01", "jaw-2")
    assert seconds == pytest.approx(np.arange(131) / 60)
    assert np.abs(positions - np.array(frames)[..., :3]).max() <= 0.005
    assert np.abs(rotations - np.array(frames)[..., 3:]).max() < 1e-4


def test_idle_time_costs_next_to_nothing_and_is_skipped_in_viewing(tmp_path):
    scene = sandbox({"box_mm": [20, 20, 20], "position_mm": [0, 0, 50]})
    for seconds in (5, 600):
        simulate(scene, seconds, record=tmp_path / f"{seconds}.mcap")
    assert (tmp_path / "600.mcap").stat().st_size - (tmp_path / "5.mcap").stat().st_size < 40
    recording = sim.open_recording(tmp_path / "600.mcap")
    assert (recording.seconds, verify(recording).ok) == (600, True)
    assert Timeline(recording).length < 3 * 60


def test_the_timeline_gives_the_score_of_each_moment_in_any_order(small_game):
    recording = sim.open_recording(small_game[0])
    timeline = Timeline(recording)
    for take in reversed(recording.takes):
        assert (
            timeline.at(timeline.position_of((take.start.tick + take.end) // 2)).checkpoint
            == take.start.checkpoint
        )
    before, between, after = (timeline.at(at).poses[-1, :3] for at in (20, 20.5, 21))
    assert between == pytest.approx((before + after) / 2)
    assert not np.array_equal(before, after)


def test_csv_holds_every_pose_of_a_turn(small_game, tmp_path):
    tabletop_json("replay", "export", small_game[0], "--out", tmp_path / "t.CSV", "--turn", 2)
    rows = list(csv.DictReader((tmp_path / "t.CSV").read_text().splitlines()))
    heights = sim.open_recording(small_game[0]).poses(2).positions_mm[..., 2]
    assert [float(row["z_mm"]) for row in rows] == pytest.approx(heights[~np.isnan(heights)])
    assert {row["turn"] for row in rows} == {"2"}
    assert_refused(
        tabletop("replay", "export", small_game[0], "--out", tmp_path / "u.csv", "--turn", 99), "no turn 99"
    )


def test_a_name_stays_text_in_csv(tmp_path):
    simulate(
        sandbox({"name": "=1+1", "sphere_mm": 9, "position_mm": [0, 0, 9]}), 0.1, record=tmp_path / "g.mcap"
    )
    tabletop_json("replay", "export", tmp_path / "g.mcap", "--out", tmp_path / "t.csv")
    assert {row["piece"] for row in csv.DictReader((tmp_path / "t.csv").read_text().splitlines())} == {
        "'=1+1"
    }


@pytest.mark.parametrize("words", [["simulate"], ["autoplay"], ["play"]])
def test_an_existing_file_is_never_overwritten(words, tmp_path):
    (tmp_path / "g.mcap").write_text("precious")
    assert_refused(tabletop(*words, "--record", tmp_path / "g.mcap"), "already exists")
    assert (tmp_path / "g.mcap").read_text() == "precious"


def test_recordings_are_named_apart_before_any_is_written():
    with storage.Claim.default("conan") as first, storage.Claim.first_free(first.path) as second:
        assert first.path != second.path
        assert storage.has_default_name(first.path) and storage.has_default_name(second.path)
    assert not any(storage.recordings_folder().iterdir())


def test_csv_marks_what_was_undone_and_names_no_turn_that_was_not_played(small_game, tmp_path):
    path, turns = tmp_path / "g.mcap", small_game[1]["turns"]
    with Session.resumed(sim.open_recording(small_game[0]), path) as session:
        session.undo()
        play_move(session)
    export_csv(excerpt_of(recording := sim.open_recording(path)), tmp_path / "t.csv")
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
    stretches = [key for key, _ in groupby((int(row["turn"]), row["undone"]) for row in rows)]
    assert stretches == [*((turn, "0") for turn in range(1, turns)), (turns, "1"), (turns, "0")]
    kept = sorted({int(row["tick"]) for row in rows if row["undone"] == "0"})
    assert (recording.poses().seconds * 60).round().tolist() == kept


def test_after_kill_9_every_finished_turn_is_there_and_the_game_resumes(tmp_path, small_game):
    path = tmp_path / "g.mcap"
    with subprocess.Popen([*TABLETOP, "autoplay", *SMALL_FLAGS, "--seed", "1", "--record", path]) as process:
        finished = after_turns(path, 2).turns
        process.kill()
    done = tabletop("replay", "verify", path)
    assert done.returncode == 0
    assert "cut off" in done.stderr
    recording = sim.open_recording(path)
    assert recording.turns >= finished
    assert not recording.complete
    with Session.resumed(recording, path) as session:
        while not session.over:
            play_move(session)
        assert session.state_hash == small_game[1]["state_hash"]
    assert sim.open_recording(path).complete


def autoplay_with_room(room, *words):
    resource = pytest.importorskip("resource")

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    return tabletop("autoplay", *SMALL_FLAGS, "--seed", 1, "--json", *words, preexec_fn=limit)


def test_a_full_disk_gives_one_warning_and_the_game_goes_on(tmp_path):
    whole, cut = tmp_path / "whole.mcap", tmp_path / "cut.mcap"
    (game,) = json.loads(autoplay_with_room(10**8, "--engine", "rapier", "--record", whole).stdout)["games"]
    done = autoplay_with_room(whole.stat().st_size * 9 // 10, "--engine", "rapier", "--record", cut)
    assert json.loads(done.stdout)["games"] == [game]
    assert done.stderr.count("\n") == done.stderr.count("Warning") == 1
    assert 0 < sim.open_recording(cut).turns < game["turns"]


def test_a_full_temporary_folder_is_named():
    done = autoplay_with_room(100_000)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "PyBullet needs room" in done.stderr


def test_an_unwritable_folder_gives_one_warning_and_the_game_goes_on(tmp_path):
    (tmp_path / "file").touch()
    done = tabletop("simulate", "toy-blocks", "--record", tmp_path / "file" / "g.mcap")
    assert (done.returncode, done.stderr.count("\n")) == (0, 1)
    assert "unrecorded" in done.stderr


def foreign(path):
    with path.open("wb") as file:
        writer = Writer(file)
        writer.start()
        writer.add_message(writer.register_channel("/lidar", "json", 0), 0, b"{}", 0)
        writer.finish()
    return path.read_bytes()


def chunk(data, claimed):
    body = struct.pack("<QQQII4sQ", 0, 0, claimed, 0, 4, b"zstd", len(data)) + data
    return struct.pack("<BQ", 6, len(body)) + body


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: b"", "empty"),
        (lambda path: b"PK\x03\x04 not ours", "not a recording"),
        (foreign, "another program"),
        (lambda path: MCAP0_MAGIC + b"\x01", "cut off"),
        (lambda path: MCAP0_MAGIC + struct.pack("<BQ", 6, 2**62), "claims"),
        (lambda path: MCAP0_MAGIC + chunk(b"x", 2**40), "claims"),
        (lambda path: MCAP0_MAGIC + chunk(zstandard.compress(bytes(300_000_000)), 100), "damaged"),
        (lambda path: MCAP0_MAGIC + chunk(zstandard.compress(bytes(15_000_000)), 15_000_000) * 9, "damaged"),
    ],
)
def test_a_bad_file_is_refused_in_bounded_memory(make, cause, tmp_path):
    path = tmp_path / "x.mcap"
    path.write_bytes(make(path))
    tracemalloc.start()
    with pytest.raises(RecordingError, match=cause):
        sim.open_recording(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6


def test_a_newer_format_says_to_upgrade(small_game, tmp_path):
    newer = rewritten(
        small_game[0], tmp_path / "x.mcap", "/setup", lambda setup: setup.update(format=4, more=1)
    )
    assert_refused(tabletop("replay", "info", newer), "format 4", "Upgrade")


def whole_and_changed(small_game, tmp_path, change):
    (tmp_path / "x.mcap").write_bytes(change(bytearray(small_game[0].read_bytes())))
    return sim.open_recording(small_game[0]), sim.open_recording(tmp_path / "x.mcap")


def assert_is_the_start_of(part, whole):
    assert part.history == whole.history[: part.turns + 1]
    ours, theirs = part.poses().positions_mm, whole.poses().positions_mm
    assert np.array_equal(ours, theirs[: len(ours)], equal_nan=True)


@reusing_tmp_path
@given(st.floats(0, 1, exclude_max=True))
def test_a_cut_anywhere_yields_the_start_of_the_game_and_says_so(small_game, tmp_path, share):
    try:
        whole, part = whole_and_changed(small_game, tmp_path, lambda data: data[: int(share * len(data))])
    except RecordingError as error:
        setup = sim.open_recording(small_game[0]).entries[0].data
        assert share * small_game[0].stat().st_size < len(zstandard.compress(setup)) + 3000
        assert "cut off" in str(error) or "empty" in str(error)
    else:
        assert not part.complete
        assert_is_the_start_of(part, whole)


@reusing_tmp_path
@given(st.integers(0, 10**6) | st.integers(-400, 200), st.integers(1, 255))
def test_a_flipped_byte_is_refused_or_harmless(small_game, tmp_path, where, bits):
    def flip(data):
        data[where % len(data)] ^= bits
        return data

    try:
        whole, flipped = whole_and_changed(small_game, tmp_path, flip)
    except RecordingError as error:
        assert "x.mcap" in str(error)
    else:
        assert flipped.turns == whole.turns
        assert_is_the_start_of(flipped, whole)
