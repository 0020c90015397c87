"""Tables that are copied, pickled, parked or taken from a recording go on exactly as their originals do."""

import copy
import pickle

import pytest
from helpers import SAMPLES, sandbox

import sim
from sim.engine.backend import installed_engines
from sim.engine.bullet.client import pybullet
from sim.replay.verify import verify

TINY = {"lizards.count": 3, "eggs.count": 1}
TOWER = sandbox(*({"box_mm": [20, 20, 20], "position_mm": [level, 0, 10 + 20 * level]} for level in range(3)))


def seen(table):
    return table.poses, table.velocities, table.summary(), table.events, table.contacts()


def copies_of(table):
    return [copy.deepcopy(table), pickle.loads(pickle.dumps(table))]


def crowd_out():
    """Use so many other tables that those before them are parked."""
    return [sim.Table(TOWER) for _ in range(3)]


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    path = tmp_path_factory.mktemp("copies") / "game.mcap"
    with sim.Table(seed=1, players=["Ann", "bot:careful"], record=path, overrides=TINY) as table:
        table.knock(20)
        table.step(5)
        table.undo()
        table.play(table.grips()[0])
        table.step(90)
        crowd_out()
        table.play()
    return sim.open_recording(path)


@pytest.mark.parametrize("engine", installed_engines())
def test_copies_made_in_a_bots_move_go_on_alike_and_apart(engine):
    with sim.Table(seed=1, players=["Ann", "bot:careful"], overrides=TINY, engine=engine) as table:
        table.play(table.grips()[0])
        for _ in range(4):  # Looking at the table must not set it on another course than its copies'.
            table.step(25)
            table.grips(), seen(table)
        table.knock(30, bearing_deg=90)
        table.step(3)
        table.push(next(iter(table.poses)), (0, 20, 0))
        before, twins = table.poses, copies_of(table)
        played = [(twin.play(), seen(twin)) for twin in twins]
        assert table.poses == before
        assert played == [(table.play(), seen(table))] * 2
        for each in (twins[1], table):
            each.undo()
            each.undo()
        assert seen(twins[1]) == seen(table)


@pytest.mark.parametrize("engine", installed_engines())
def test_copies_of_a_falling_tower_and_of_conans_dice_go_on_alike(engine):
    with sim.Table(TOWER, engine=engine) as table:
        table.push("piece 1", (400, 30, 0))
        table.step(6)
        first, *others = [(each.step(10), seen(each)) for each in (*copies_of(table), table)]
        assert others == [first] * 2
    with sim.Table("conan-dragon", 3, ["bot:tactician"] * 2, engine=engine) as table:
        while "thrown" not in [event.kind for event in table.step()]:
            pass
        table.step(5)
        seen(table)
        first, *others = [(each.play(), each.poses, each.state) for each in (*copies_of(table), table)]
        assert others == [first] * 2


def test_a_copy_keeps_the_pinchers_command_and_stays_closed_if_the_table_is(recorded):
    table = recorded.table(turn=1)
    table.move_pincher((0, 0, 200), ticks=0)
    for twin in copies_of(table):
        twin.step(60)
        assert twin.pincher.at_mm == pytest.approx((0, 0, 200), abs=1)
    table.close()
    for twin in copies_of(table):
        assert twin.poses == table.poses
        with pytest.raises(sim.InputError, match="closed"):
            twin.step()


def test_a_pickle_that_replays_differently_says_so():
    with sim.Table(TOWER) as table:
        data = pickle.dumps(table).replace(table.summary()["state_hash"].encode(), b"0" * 16)
    with pytest.warns(UserWarning, match="Another build"):
        pickle.loads(data)


def test_idle_tables_hold_no_physics_server_and_a_move_is_replayed_only_once():
    def servers():
        return sum(pybullet.isConnected(number) for number in range(1024))

    before, tables = servers(), []
    for _ in range(8):
        tables.append(table := sim.Table(TOWER))
        table.push("piece 2", (300, 0, 0))
        table.step(3)
    assert servers() - before <= 3
    assert all(table.poses == tables[-1].poses for table in tables)
    for table in reversed(tables):
        table.step(3)
    assert all(seen(table) == seen(tables[-1]) for table in tables)
    moves = [table._session.move for table in tables]
    for table in tables:
        table.step()
    assert [table._session.move for table in tables] == moves


def test_a_table_that_was_parked_in_mid_move_is_recorded_whole(recorded):
    assert recorded.turns == 2 and verify(recorded).ok


def test_a_game_is_taken_over_at_any_turn(recorded):
    with recorded.table(turn=2) as table:
        assert (table.turns, table.scores, table.players) == (1, recorded.scores_by_turn[0], recorded.players)
        table.play()
        assert table.events == recorded.events
        with recorded.table() as last:
            assert (last.poses, last.events, last.turns) == (table.poses, table.events, 2)
        table.undo()
        table.undo()
        assert (table.poses, table.events) == (recorded.table(turn=1).poses, [])
    for wrong in (0, 4, "last", 1.5):
        with pytest.raises(sim.InputError):
            recorded.table(wrong)
    for wrong in (None, 3):
        with pytest.raises(sim.InputError, match="path cannot be"):
            sim.open_recording(wrong)


def test_what_is_played_on_goes_into_a_new_recording_with_the_turns_before(recorded, tmp_path):
    before = recorded.path.read_bytes()
    with pytest.raises(sim.InputError, match="already exists"):
        recorded.table(2, record=recorded.path)
    with recorded.table(2, record=tmp_path / "other.mcap") as table:
        table.play(table.grips()[-1])
    other = sim.open_recording(tmp_path / "other.mcap")
    assert other.events == table.events != recorded.events
    assert other.history[:2] == recorded.history[:2] and verify(other).ok
    assert recorded.path.read_bytes() == before


@pytest.mark.parametrize("path", sorted(SAMPLES.rglob("*.mcap")), ids=lambda path: path.name)
def test_the_samples_of_every_format_are_taken_over(path, tmp_path):
    recording = sim.open_recording(path)
    if recording.setup.disturbance:
        with pytest.raises(sim.InputError, match="not a game"):
            recording.table()
        return
    with recording.table(1, tmp_path / "on.mcap") as table:
        assert table.players == recording.players
    branch = sim.open_recording(tmp_path / "on.mcap")
    assert branch.history == recording.history[:1] and branch.setup.hosting_key is None
