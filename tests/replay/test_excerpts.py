"""Parts of a recording, and the impacts that are found in its poses."""

import csv
import math

import numpy as np
import pytest
from helpers import SAMPLES, assert_refused, sandbox, tabletop, tabletop_json

from sim import open_recording
from sim.engine.layout import TICKS_PER_SECOND
from sim.errors import InputError
from sim.replay.excerpt import excerpt_of, excerpt_of_move
from sim.replay.timeline import RecordedImpacts, Timeline
from sim.replay.verify import verify
from sim.session.headless import simulate


def dropped(tmp_path, height_mm, seconds=2):
    cube = {"box_mm": [20, 20, 20], "position_mm": [0, 0, 10 + height_mm]}
    simulate(sandbox(cube, restitution=0, density_g_cm3=1), seconds, record=tmp_path / "g.mcap")
    return open_recording(tmp_path / "g.mcap")


def test_an_excerpt_holds_the_recordings_frames_between_its_times(small_game):
    recording = open_recording(small_game[0])
    whole = dict(recording.frames())
    for from_s, to_s in ((None, None), (0.5, 4), (None, 0.1), (3, 1e300)):
        excerpt = excerpt_of(recording, None, from_s, to_s)
        part = dict(excerpt.frames())
        inside = [tick for tick in whole if (from_s or 0) < tick / TICKS_PER_SECOND <= (to_s or math.inf)]
        assert list(part) == [(from_s or 0) * TICKS_PER_SECOND, *inside]
        assert all(np.array_equal(part[tick], whole[tick], equal_nan=True) for tick in inside)


def test_an_excerpt_of_a_pause_holds_the_pieces_where_they_lie(tmp_path):
    ((tick, poses),) = excerpt_of(dropped(tmp_path, 30, seconds=9), None, 7, 8).frames()
    assert (tick, poses[0, 2]) == (7 * TICKS_PER_SECOND, pytest.approx(10, abs=0.2))


@pytest.mark.parametrize(
    ("turn", "from_s", "to_s"), [(None, 2, 2), (None, 3, 1), (None, 1e300, None), (2, 0, 0.1)]
)
def test_an_empty_excerpt_is_refused_with_the_times_that_there_are(small_game, turn, from_s, to_s):
    with pytest.raises(InputError, match=r"runs from [\d.]+ s to [\d.]+ s"):
        excerpt_of(open_recording(small_game[0]), turn, from_s, to_s)


def test_a_moves_excerpt_skips_the_wait_and_ends_on_the_new_score():
    recording = open_recording(SAMPLES / "recordings/recording-1.mcap")
    timeline = Timeline(recording)
    for take in (take for take in recording.takes if take.result and not take.undone):
        excerpt = excerpt_of_move(recording, take.start.checkpoint.moves)
        gripped = next(event.tick for event in take.events if event.kind == "gripped")
        assert take.start.tick <= excerpt.first < gripped
        assert timeline.at(timeline.position_of(excerpt.last)).checkpoint == take.result
    with pytest.raises(InputError, match="not in"):
        excerpt_of_move(recording, recording.history[-1].moves)


def test_from_and_to_take_the_times_that_the_viewer_shows(small_game, tmp_path):
    words = ["replay", "export", small_game[0], "--out", tmp_path / "p.csv"]
    tabletop_json(*words, "--from", "0:01.50", "--to", 2)
    with (tmp_path / "p.csv").open(newline="") as file:
        seconds = [float(row["seconds"]) for row in csv.DictReader(file)]
    assert (min(seconds), max(seconds)) == (1.5, 2)
    assert_refused(tabletop(*words, "--from", "nan"), "1:05.5")


def impacts_in(recording, step=7.3):
    timeline = Timeline(recording)
    impacts = RecordedImpacts(timeline, recording.setup.layout)
    return [
        found for at in np.arange(0, timeline.length + 9, step) for found in impacts.between(at, at + step)
    ]


@pytest.mark.parametrize("height_mm", [30, 120])
def test_a_dropped_piece_is_heard_once_as_it_lands(height_mm, tmp_path):
    (at, first), *rest = impacts_in(dropped(tmp_path, height_mm))
    assert at == pytest.approx(math.sqrt(2 * height_mm / 9810) * TICKS_PER_SECOND, abs=2)
    assert first.on_the_table
    assert 0.6 < first.impulse_g_mm_s / (8 * math.sqrt(2 * 9810 * height_mm)) < 1.3
    assert all(later.impulse_g_mm_s < first.impulse_g_mm_s / 2 for _, later in rest)


def test_a_piece_at_rest_is_not_heard(tmp_path):
    assert impacts_in(dropped(tmp_path, 0)) == []


def test_pieces_that_an_undo_puts_back_are_not_heard():
    recording = open_recording(SAMPLES / "recordings/recording-1.mcap")
    timeline, heard = Timeline(recording), [at for at, _ in impacts_in(recording)]
    undos = [timeline.position_of(take.start.tick) for take in recording.takes if take.start.cause == "undo"]
    assert heard
    assert undos
    assert all(abs(at - undo) > 1 for at in heard for undo in undos)


def test_a_scene_in_which_nothing_can_move_is_recorded_and_silent(tmp_path):
    wall = {"box_mm": [20, 20, 20], "position_mm": [0, 0, 10], "fixed": True}
    simulate(sandbox(wall), 1, record=tmp_path / "g.mcap")
    recording = open_recording(tmp_path / "g.mcap")
    assert (recording.seconds, verify(recording).ok, impacts_in(recording)) == (1, True, [])
