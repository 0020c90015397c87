"""Trial lifts, for the tests and the benchmark."""

import math

import numpy as np

from sim.core.definition import lay_out
from sim.core.game import Game
from sim.core.records import Checkpoint, Player
from sim.engine.geometry import from_degrees, pose, rotate
from sim.engine.layout import ticks
from sim.engine.limbs import beads_of
from sim.engine.world import World
from sim.games.dexterity import rules
from sim.games.dexterity.bots import BOTS, Bot
from sim.games.dreaming_dragon.game import DreamingDragon
from sim.games.dreaming_dragon.pile import DragonArena
from sim.games.dreaming_dragon.schema import LIZARD
from sim.games.dreaming_dragon.state import state_of
from sim.replay.format import Cause
from sim.scene.load import load_scene
from sim.session.headless import play_move
from sim.session.session import Session


def lift_straight_up(game: Game, checkpoint: Checkpoint, speed_mm_s: float) -> rules.Attempt:
    """Play a turn with careful's choice of grip, lifting straight up at a speed, whatever comes with it."""
    move = game.begin(checkpoint)
    style = BOTS["hasty"]._replace(lift_mm_s=speed_mm_s, minds_riders=False)
    with move.world as world:
        commands = Bot(style, DragonArena(game.layout), world, np.random.default_rng(checkpoint.moves)).play(
            resisted=()
        )
        while not move.result:
            move.tick(next(commands) if move.accepts_input else None)
    attempt = state_of(move.result).last
    assert attempt, "a turn ends in an attempt"
    return attempt


def lift_lone_lizard(seed: int, *, against_the_rim: bool) -> bool:
    """Say whether the careful bot's first grip takes a lizard lying, either way up, on the bare back."""
    scene = load_scene(overrides=["lizards.count=1", "eggs.count=0"])
    layout = lay_out(scene)
    game = DreamingDragon(layout, seed)
    back, rng = game.arena.oval, np.random.default_rng(seed)
    rotation = from_degrees(rng.choice([0, 180]), 0, rng.uniform(0, 360))
    bearing = rng.uniform(0, math.tau)
    places = np.linspace(back.half_axes * (math.cos(bearing), math.sin(bearing)), (0, 0), 80)
    outline = rotate(rotation, beads_of(layout.shapes[LIZARD]).centres)[:, :2]
    inside = places[back.outwardness(places[:, None] + outline).max(axis=1) < 0.93]
    place = inside[0 if against_the_rim else rng.integers(len(inside))]
    with World(layout, {"lizard-01": pose((*place, game.arena.crest_mm + 5), rotation)}) as world:
        for _ in range(ticks(2)):
            world.tick()
        start = game.first_checkpoint([Player(name="Bot", bot="careful")], world.snapshot())
    with Session(scene, seed, game, [start], None, 0, Cause.SET_UP) as session:
        events = play_move(session)
        taken = state_of(session.checkpoint).seats[0].taken
    return bool(taken) and all(event.kind != "missed" for event in events)
