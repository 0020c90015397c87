"""Trial lifts of a lone lizard, for the tests and the benchmark."""

import math

import numpy as np

from sim.engine.geometry import from_degrees, pose, rotate
from sim.games.dreaming_dragon import rules
from sim.games.dreaming_dragon.game import DreamingDragon, state_of
from sim.games.dreaming_dragon.limbs import beads_of
from sim.games.dreaming_dragon.survey import Back
from sim.games.game import Checkpoint, Player
from sim.replay.format import Cause
from sim.replay.runs import play_move
from sim.replay.session import Session
from sim.scene.load import load_scene
from sim.scene.resolve import BACK, LIZARD, resolve


def lift_lone_lizard(seed: int, *, against_the_rim: bool) -> bool:
    """Whether the careful bot's first closing takes a lizard that lies, either way up, on the bare back."""
    layout = resolve(load_scene(overrides=["lizards.count=1", "eggs.count=0"]))
    back, rng = Back.of(layout.shapes[BACK]), np.random.default_rng(seed)
    rotation = from_degrees(rng.choice([0, 180]), 0, rng.uniform(0, 360))
    bearing = rng.uniform(0, math.tau)
    places = np.linspace(back.half_axes * (math.cos(bearing), math.sin(bearing)), (0, 0), 80)
    outline = rotate(rotation, beads_of(layout.shapes[LIZARD]).centres)[:, :2]
    inside = places[back.outwardness(places[:, None] + outline).max(axis=1) < 0.93]
    place = inside[0 if against_the_rim else rng.integers(len(inside))]
    state = rules.start([Player(name="Bot", bot="careful")], lizards=1, eggs=0)
    start = Checkpoint(
        pieces={"lizard-01": pose((*place, back.crest_mm + 5), rotation)}, state=state.model_dump()
    )
    with Session(DreamingDragon(layout, seed), [start], None, 0, Cause.SET_UP) as session:
        events = play_move(session)
        taken = state_of(session.checkpoint).seats[0].lizards
    return bool(taken) and all(event.kind != "missed" for event in events)
