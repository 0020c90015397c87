import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from mcap.reader import make_reader
from mcap.writer import Writer

from sim.core.definition import lay_out, start_game
from sim.core.players import seat_players
from sim.engine.geometry import from_degrees, pose
from sim.engine.layout import ticks
from sim.engine.world import World
from sim.games.dreaming_dragon.definition import SEATING
from sim.games.dreaming_dragon.pile import dragon_pile
from sim.games.sandbox.schema import SandboxScene
from sim.pincher.grips import grips_on
from sim.scene.load import load_scene
from tools.private_home import private_home

SAMPLES = Path(__file__).parent / "samples"
SMALL = ["lizards.count=5", "eggs.count=3"]
SMALL_FLAGS = ["--set", "lizards.count=5", "--eggs", "3"]
TABLETOP = [sys.executable, "-m", "sim.cli"]
FLAT_BACK = "dragon.back=flat"
FLOOR_MM = 52  # of that back


def move_home(monkeypatch, folder):
    """Keep the recordings, settings, caches and videos of this process and its children in a folder."""
    for name, value in private_home(folder).items():
        monkeypatch.setenv(name, value)


def tabletop(*words, **options):
    command = [*TABLETOP, *map(str, words)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=400, **options)


def tabletop_json(*words, code=0):
    done = tabletop(*words, "--json")
    assert (done.returncode, done.stderr) == (code, "")
    return json.loads(done.stdout)


def assert_refused(done, *words):
    assert done.returncode == 2, done.stderr
    assert done.stdout == ""
    assert "Traceback" not in done.stderr
    for word in words:
        assert word in done.stderr


def rewritten(source, target, topic, change):
    """A copy made with the MCAP library alone, in which `change` has edited each message of a topic."""
    with source.open("rb") as old, target.open("wb") as new:
        writer, channels = Writer(new), {}
        writer.start()
        for _, channel, message in make_reader(old).iter_messages():
            data = message.data
            if channel.topic == topic:
                change(fields := json.loads(data))
                data = json.dumps(fields).encode()
            if channel.id not in channels:
                channels[channel.id] = writer.register_channel(channel.topic, channel.message_encoding, 0)
            writer.add_message(channels[channel.id], message.log_time, data, message.publish_time)
        writer.finish()
    return target


def bots(*kinds):
    return seat_players([f"bot:{kind}" for kind in kinds], SEATING)


def sandbox(*pieces, physics=None, **material):
    """A scene whose pieces and table are all of one material."""
    named = [{"name": f"piece {n}", "material": "table"} | piece for n, piece in enumerate(pieces)]
    keys = {"materials": {"table": material}, "pieces": named, "physics": physics or {}}
    return SandboxScene.model_validate({"format": 1, "name": "Test", "game": "sandbox"} | keys)


def started(scene):
    game = start_game(scene, 0)
    return game.begin(game.set_up([])).world


def at(x, y, z, roll=0, pitch=0, yaw=0):
    return pose((x, y, z), from_degrees(roll, pitch, yaw))


def arranged(pieces, *overrides):
    """The dragon, with a flat back unless told otherwise, and just these pieces, settled."""
    counts = [f"{kind}s.count={max(sum(kind in name for name in pieces), 1)}" for kind in ("lizard", "egg")]
    world = World(lay_out(load_scene(overrides=[*counts, FLAT_BACK, *overrides])), pieces)
    run(world, 2)
    return world


def run(world, seconds, command=None):
    frames = []
    for _ in range(ticks(seconds)):
        world.tick(command)
        frames.append(world.poses)
    return np.array(frames)


def glide(start, end, seconds):
    return [type(start)(*values) for values in np.linspace(start, end, ticks(seconds))]


def best_grip(world, limb, lizard="lizard-01", tilt_deg=0):
    grips = [grip for grip in grips_on(dragon_pile(world), lizard, tilt_deg) if grip.limb == limb]
    return min(grips, key=lambda grip: grip.awkwardness).command()


def play_input(session, given):
    """Give an input until the move ends, and return what was said."""
    move, said = session.move, []
    for _ in range(ticks(20)):
        said += [event.text for event in session.step(given)]
        if session.move is not move:
            return said
    raise AssertionError("the move never ended")


def lay(session, hold, held_ticks=1):
    for _ in range(held_ticks):
        session.step(hold)
    play_input(session, hold.replace(letting_go=True))
