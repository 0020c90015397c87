"""The viewer's jumps and marks, without a window."""

import pytest
from helpers import SAMPLES

from sim import open_recording
from sim.replay.timeline import Timeline
from sim.view.screens.playback import Playback
from sim.view.screens.saving import video_size


@pytest.fixture
def playback(small_game):
    return Playback(Timeline(open_recording(small_game[0])))


def test_jumps_stop_shortly_before_every_catch_and_come_back(playback):
    stops = [0.0] * (0 in playback.catches)
    while playback.skip(playback.catches, 1):
        stops.append(playback.position)
    catches = playback.timeline.catches()
    assert len(stops) > 2
    assert all(any(0 < at - stop <= 180 for stop in stops) for at in catches)
    playback.advance(0.3)  # a hand takes this long to press again
    playback.skip(playback.catches, -1)
    assert playback.position == stops[-2]


def test_with_no_marks_the_present_turn_is_saved_and_at_the_end_the_last_one(playback):
    _, second, third, *_, last, over = playback.timeline.turns()
    playback.seek(second.start + 9)
    assert playback.span == (second.start, third.start)
    playback.seek(playback.timeline.length)
    assert playback.span == (last.start, over.start)


def test_a_mark_alone_reaches_to_the_edge_of_its_turn_and_a_crossed_one_is_dropped(playback):
    _, second, third, *_ = playback.timeline.turns()

    def marked(mark, at):
        playback.seek(at)
        mark()
        return playback.span

    assert marked(playback.mark_start, 20) == (20, second.start)
    assert marked(playback.mark_end, third.start + 5) == (20, third.start + 5)
    assert marked(playback.mark_end, 10) == (0, 10)
    assert marked(playback.mark_start, second.start + 5) == (second.start + 5, third.start)
    length = playback.timeline.length
    assert marked(playback.mark_start, length) == (length - 1, length)
    assert marked(playback.mark_end, 0) == (0, 1)


def test_a_recorded_test_shows_no_players(playback):
    assert playback.timeline.at(0).game_checkpoint
    assert (
        Timeline(open_recording(SAMPLES / "recordings/recording-2-tilt.mcap")).at(0).game_checkpoint is None
    )


@pytest.mark.parametrize(
    ("window", "suffix", "video"),
    [
        ((801, 600), ".mp4", (800, 600)),
        ((3840, 2160), ".mp4", (1920, 1080)),
        ((600, 800), ".gif", (360, 480)),
    ],
)
def test_a_video_has_the_windows_shape(window, suffix, video):
    assert video_size(window, suffix) == video
