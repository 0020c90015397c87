"""The pile that is kept ready for the next launch."""

import time

import pytest

from sim.core.definition import lay_out_for_play
from sim.core.records import Player
from sim.files.locations import cache_folder
from sim.live import next_pile
from sim.scene.load import load_scene
from sim.session.match import Match

TINY = {"lizards.count": 3, "eggs.count": 1}
UNDRAWN = 10**9  # No fresh seed is so large.


def launch(*names, **overrides):
    scene = load_scene(overrides=TINY | overrides)
    return Match(scene, UNDRAWN, tuple(Player(name=name) for name in names)), lay_out_for_play(scene)


def first_checkpoint(match):
    with match.open_session(print, None) as session:
        return session.checkpoint


def test_a_pile_dealt_in_the_background_is_its_seeds_and_serves_once_for_its_own_scene(monkeypatch):
    monkeypatch.setattr(next_pile, "_DELAY_S", 0)
    deadline = time.monotonic() + 120
    with next_pile.dealing(*launch("Ann", "Bo")):
        while not (cache_folder() / "next-pile.json").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
    assert next_pile.taken_for(*launch("Ann", **{"materials.egg.friction": 0.11})).seed == UNDRAWN
    match = next_pile.taken_for(*launch("Cy", "Di", "Ed"))
    assert match.first and match.seed != UNDRAWN
    assert first_checkpoint(match) == first_checkpoint(match._replace(first=None))
    assert next_pile.taken_for(*launch("Ann")).seed == UNDRAWN


@pytest.mark.parametrize(
    ("old", "new"), [("{", ""), ('"format":1', '"format":2'), ('"lizards_left":3', '"lizards_left":9')]
)
def test_a_damaged_pile_is_not_played(old, new):
    match, layout = launch("Ann")
    next_pile.deal(match.scene, layout, match.players)
    path = cache_folder() / "next-pile.json"
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    assert next_pile.taken_for(match, layout) == match
