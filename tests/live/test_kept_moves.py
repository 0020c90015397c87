"""A window keeps only so much of what a host sends."""

import weakref

from sim.core.definition import lay_out
from sim.core.records import Checkpoint, Event
from sim.scene.load import load_scene
from sim.view.screens.play import slow_motion


def test_a_flood_of_moves_and_events_is_forgotten_from_the_oldest(monkeypatch):
    monkeypatch.setattr(slow_motion, "_KEPT_MOVES", 3)
    slow = slow_motion.SlowMotion(lay_out(load_scene(overrides=["lizards.count=1", "eggs.count=0"])))
    for move in range(10):
        slow.begin(Checkpoint(moves=move, pieces={}))
    assert [each.moves for each in slow.history] == [6, 7, 8, 9]
    slow.hear(event := Event(kind="told"))
    first = weakref.ref(event)
    for _ in range(2000):
        slow.hear(event := Event(kind="told"))
    assert first() is None
