"""Stepping back through a game's moves, without a window."""

import numpy as np
import pytest
from helpers import at

from sim import open_recording
from sim.core.definition import lay_out
from sim.core.records import Checkpoint, Event
from sim.live.played_moves import played_moves
from sim.replay.timeline import Timeline
from sim.scene.load import load_scene
from sim.view.screens.play.slow_motion import SlowMotion


def after_moves(count):
    """Each move slides the pieces along X, at a height that gives its number."""
    layout = lay_out(load_scene(overrides=["lizards.count=1", "eggs.count=0"]))
    slow = SlowMotion(layout)
    for move in range(count):
        slow.begin(Checkpoint(moves=move, pieces={}))
        for tick in range(90):
            slow.keep(np.array([at(tick, 0, move)] * len(layout.rows)))
        slow.hear(Event(kind="turn", text=f"Move {move}"))
    slow.begin(Checkpoint(moves=count, pieces={}))
    return slow


def shown_by(slow, way):
    return (slow.advance(0)[0, 2], slow.showing.caption) if slow.step(way) else None


def test_each_step_shows_an_earlier_move_and_steps_forward_again():
    slow = after_moves(3)
    assert [shown_by(slow, way) for way in (-1, -1, -1, -1, 1)] == [
        (2, "Move 2"),
        (1, "Move 1"),
        (0, "Move 0"),
        None,
        (1, "Move 1"),
    ]


def test_a_move_is_shown_slowly_and_then_the_game_comes_back():
    slow = after_moves(2)
    assert slow.show(0)
    slow.advance(1)
    assert slow.advance(10)[0, 0] == pytest.approx(18)
    assert (slow.advance(0), slow.showing) == (None, None)


def test_a_highlight_is_shown_from_just_before_it_and_only_for_the_move_that_had_one():
    slow = after_moves(1)
    for tick in range(200):
        slow.keep(np.array([at(tick, 0, 0)] * 3))
        slow.hear(Event(kind="fell"), is_highlight=tick in (100, 150))
    slow.begin(Checkpoint(moves=2, pieces={}))
    slow.show_highlight()
    shown = [poses[0, 0] for poses in (slow.advance(0.05) for _ in range(200)) if poses is not None]
    assert 50 < shown[0] < 80
    assert 105 < shown[-1] < 125
    slow.begin(Checkpoint(moves=3, pieces={}))
    slow.show_highlight()
    assert slow.showing is None


def test_a_film_dwells_on_a_catch_and_keeps_its_pace_elsewhere(small_game):
    timeline = Timeline(open_recording(small_game[0]))
    positions = timeline.sampled(0, timeline.length, 1 / 30, linger=False, dwell=True)
    steps = np.diff(positions)
    assert steps[np.searchsorted(positions, timeline.catches()[0])] == pytest.approx(0.6)
    assert [steps[0], steps.max()] == pytest.approx([2, 2])


def test_a_move_that_was_undone_is_not_shown():
    slow = after_moves(3)
    slow.begin(Checkpoint(moves=1, pieces={}))
    assert [shown_by(slow, -1), shown_by(slow, -1)] == [(0, "Move 0"), None]


def test_a_resumed_game_shows_the_moves_from_its_recording(small_game):
    recording = open_recording(small_game[0])
    slow = SlowMotion(recording.setup.layout)
    slow.moves = played_moves(recording)
    slow.begin(recording.history[-1])
    assert slow.history == recording.history
    assert slow.show(0)
    assert slow.showing.caption.startswith("Careful bot ")
