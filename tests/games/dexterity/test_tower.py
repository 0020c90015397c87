"""The block tower, on a short one of six layers."""

import gymnasium
import numpy as np
import pytest
from helpers import bots

import sim
from sim.core.records import Player
from sim.engine.geometry import vector
from sim.errors import SceneError
from sim.games.dexterity.game import state_of
from sim.pincher.pointer import GripPhase, Pointer
from sim.pincher.tower import Tower
from sim.replay.recording import open_recording
from sim.replay.verify import verify
from sim.scene.load import load_scene
from sim.session.headless import play_move
from sim.session.session import Session

SHORT = {"kinds.birch-block.count": 6, "kinds.oak-block.count": 6, "kinds.cherry-block.count": 6}
ENGINES = ["pybullet", "rapier"]


def short_tower(engine="rapier", **keys):
    return load_scene("block-tower", SHORT | {"physics.engine": engine} | keys)


def middle_block(tower, is_thin):
    """A block in the middle of a low layer that is clearly thinner, or thicker, than both its neighbours."""
    for layer in tower.layers[:3]:
        one, middle, other = sorted(layer, key=lambda block: block.centre @ layer[0].across)
        if all((each.height_mm - middle.height_mm) * (1 if is_thin else -1) > 0.1 for each in (one, other)):
            return middle
    return None


def session_with_a_middle_block(engine, is_thin):
    for seed in range(40):
        session = Session.new(short_tower(engine), seed, [Player(name="Ann")])
        if block := middle_block(Tower(session.move.world), is_thin):
            return session, block
        session.close()
    raise AssertionError("no low layer has such a block in its middle")


class Mouse:
    """Works a session's controller as the window does."""

    def __init__(self, session):
        self.session, self.events = session, []
        self.controller = session.game.controller(session.move)

    def point_at(self, place, from_bearing):
        sight = -np.add(from_bearing, (0, 0, 0.2)) / np.hypot(1, 0.2)
        self.pointer = Pointer(vector(place - 500 * sight), vector(sight))

    def until(self, is_done, drag_mm_s=0, **changes):
        self.pointer = self.pointer._replace(**changes)
        for tick in range(1200):
            if is_done():
                return
            pointer = self.pointer._replace(drag_mm=(0, 0, drag_mm_s * tick / 60))
            self.events += self.session.step(self.controller.command(pointer))
        raise AssertionError(f"the pincher is still {self.controller.phase}")

    def until_phase(self, phase, **changes):
        self.until(lambda: self.controller.phase is phase, **changes)


def test_the_shipped_tower_has_18_layers_of_three_that_differ_in_thickness_and_stand_still():
    with Session.new(load_scene("block-tower"), 0, [Player(name="Ann")]) as session:
        world = session.move.world
        tower, before = Tower(world), world.poses[:54].copy()
        for _ in range(30):
            session.step()
        assert [len(layer) for layer in tower.layers] == [3] * 18
        assert np.ptp([block.height_mm for block in tower.blocks.values()]) == pytest.approx(0.3)
        assert len(tower.takeable()) == 51
        assert np.array_equal(world.poses[:54], before)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_mouse_taps_a_loose_block_pushes_it_pulls_it_and_sets_it_on_top(engine):
    session, block = session_with_a_middle_block(engine, is_thin=True)
    with session:
        world, before, mouse = session.move.world, session.checkpoint.pieces, Mouse(session)

        def out():
            return Tower(world).farther_out(block.name)

        mouse.point_at(block.end, block.along)
        mouse.until(lambda: mouse.controller.aim)
        mouse.until_phase(GripPhase.BRUSHING, pressed=True)
        mouse.until(lambda: Tower(world).sticks_out_mm(out()) > 22, drag_mm_s=40)
        mouse.until_phase(GripPhase.HOVERING, pressed=False)
        mouse.point_at(out().end, out().along)
        mouse.until(lambda: mouse.controller.aim)
        mouse.until_phase(GripPhase.HOLDING, pressed=True)
        mouse.until_phase(GripPhase.CARRYING, drag_mm_s=60)
        mouse.until(lambda: session.checkpoint.turns == 1, pressed=False)

        after = session.checkpoint.pieces
        assert [event.kind for event in mouse.events] == ["loose", "gripped", "removed", "turn"]
        assert state_of(session.checkpoint).seats[0].taken == (block.name,)
        assert after[block.name][2] == pytest.approx(20 + 6.5 * 15, abs=2)
        moved = [np.linalg.norm(np.subtract(after[name], before[name])[:3]) for name in before]
        assert sorted(moved)[-2] < 3


@pytest.mark.parametrize("engine", ENGINES)
def test_a_block_that_bears_weight_feels_tight(engine):
    session, block = session_with_a_middle_block(engine, is_thin=False)
    with session:
        mouse = Mouse(session)
        mouse.point_at(block.end, block.along)
        mouse.until(lambda: mouse.controller.aim)
        mouse.until(lambda: mouse.events, pressed=True)
        assert mouse.events[0].kind == "tight"
        assert mouse.events[0].text.endswith(" block is tight.")


def test_careful_bots_build_the_tower_up_and_the_recording_verifies(tmp_path):
    with Session.new(short_tower(), 1, bots("careful", "careful"), tmp_path / "tower.mcap") as session:
        for _ in range(2):
            play_move(session)
        assert session.game.scores(session.checkpoint) == (1, 1)
        assert len(Tower(session.move.world).layers) == 7
    assert verify(open_recording(tmp_path / "tower.mcap")).ok


def test_whoever_takes_the_last_support_of_a_layer_loses():
    with sim.Table(short_tower(), players=["Ann", "Bo"], seed=1) as table:
        lowest = sorted(table.poses, key=lambda name: table.poses[name].position_mm[2])[:3]
        side, middle, _ = sorted(lowest, key=lambda name: table.poses[name].position_mm[1])
        for name in (side, middle):
            mover = table.players[table.mover]
            table.play(table.grips(name)[0])
            if table.over:
                break
        assert table.over
        assert table.summary()["loser"] == mover


def test_hints_tell_loose_blocks_from_the_rest():
    session, loose = session_with_a_middle_block("rapier", is_thin=True)
    with session:
        gains = {hint.piece: hint.gained for hint in session.game.hints(session.checkpoint)}
    assert len(gains) == 15
    assert gains[loose.name]
    assert not all(gains.values())


def test_an_environment_takes_a_turn_on_a_tower():
    with gymnasium.make("sim.envs:DreamingDragon-v0", scene=short_tower()) as env:
        _, info = env.reset(seed=0)
        *_, info = env.step(int(np.flatnonzero(info["action_mask"])[0]))
    assert info["taken"] + info["dropped"] > 0


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ({"pincher.level": False}, "needs a level pincher"),
        ({"kinds.oak-block.thinner_mm": 4}, "over four times"),
    ],
)
def test_a_tower_that_cannot_be_played_is_refused(keys, fault):
    with pytest.raises(SceneError, match=fault):
        short_tower(**keys)
