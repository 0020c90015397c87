"""Conan on its physical table: dice, dragging, animation, recording and free mode."""

import math
from collections import Counter

import numpy as np
import pytest
from conan_helpers import Play
from helpers import SAMPLES, assert_refused, at, tabletop, tabletop_json
from scipy.stats import chisquare

from sim import open_recording, registry
from sim.core.definition import lay_out, start_game
from sim.core.inputs import Choice, Throw
from sim.core.players import seat_players
from sim.core.records import Player
from sim.engine.geometry import rotate
from sim.engine.inputs import Hold
from sim.engine.world import World
from sim.games.conan.bots import playing
from sim.games.conan.definition import SEATING
from sim.games.conan.position import Position
from sim.games.conan.rules import Kind, Rules, Step
from sim.games.conan.table import dice, floor_plan
from sim.games.conan.table.decision import ways
from sim.games.conan.table.places import Places, dice_of
from sim.games.conan.view.hud import action_buttons
from sim.games.conan.view.hud.pixel_layer import BODY_HEIGHT, INNER_WIDTH
from sim.games.conan.view.hud.side_panel import ActionList
from sim.replay.verify import verify
from sim.scene.load import load_scene
from sim.session.headless import play_move
from sim.session.session import Session
from sim.view.input.picking import Boxes
from sim.view.sound import sound_files

SCENE = load_scene("conan-dragon")
LAYOUT, RULES = lay_out(SCENE), Rules(SCENE)
RED = [f"die:R{number}" for number in range(1, 13)]


def session_of(players="Ann,Bo", record=None, scene=SCENE):
    return Session.new(scene, 1, seat_players(players.split(","), SEATING), record, layout=LAYOUT)


def state_of(session):
    return Position.of(session.checkpoint).state


def run(session, command, ticks=1):
    """Stops where the move ends."""
    move, events = session.move, []
    for _ in range(ticks):
        if session.move is move:
            events += session.step(command)
    return events


def drag(session, piece, *places):
    for place in places:
        run(session, hold := Hold(piece=piece, at=place), 50)
    return run(session, hold.replace(letting_go=True), 600)


@pytest.fixture
def acting():
    """A game between two people, once every hero has taken the Aggressive stance."""
    with session_of() as session:
        while state_of(session).step == Step.STANCE:
            kinds = [action.kind for action in RULES.legal(state_of(session))]
            run(session, Choice(option=kinds.index(Kind.AGGRESSIVE)), 600)
        yield session


def thrown(world, names, rng):
    throw, events = dice.throw(world, names, rng), []
    while True:
        try:
            events += next(throw)
        except StopIteration as done:
            return done.value, events
        world.tick()


def test_dice_are_fair_whatever_face_they_showed_and_the_face_counted_is_on_top():
    rng, faces, changes, leaned = np.random.default_rng(5), Counter(), Counter(), 0
    last = [0] * len(RED)
    with World(LAYOUT, {}) as world:
        for _ in range(130):
            rolled, events = thrown(world, RED, rng)
            faces.update(rolled)
            changes.update(zip(last, rolled, strict=True))
            last, leaned = rolled, leaned + len(events)
            for name, face in zip(RED, rolled, strict=True):
                assert rotate(world.pose_of(name)[3:], dice.NORMALS[face])[2] > math.cos(math.radians(10))
                assert floor_plan.TRAY.holds(*world.pose_of(name)[:2])
    assert chisquare([faces[face] for face in range(6)]).pvalue > 0.01
    assert chisquare([changes[was, now] for was in range(6) for now in range(6)]).pvalue > 0.01
    assert leaned > 0


def test_a_die_that_always_leans_is_thrown_again_a_bounded_number_of_times(monkeypatch):
    monkeypatch.setattr(dice, "MAX_LEAN_DEG", -1)
    with World(LAYOUT, {}) as world:
        _, events = thrown(world, RED[:1], np.random.default_rng(0))
    assert [event.kind for event in events] == ["leaned"] * (dice.MAX_THROWS - 1)


def test_a_die_set_down_keeps_its_face():
    with World(LAYOUT, {name: dice.racked(face, face) for face, name in enumerate(RED[:6])}) as world:
        for _ in range(120):
            world.wake()
            world.tick()
        assert [dice.face_of(world.pose_of(name))[0] for name in RED[:6]] == list(range(6))


def test_a_dragged_model_stands_on_a_free_spot_of_the_area_under_its_base(acting):
    area, action = next(iter(ways(RULES, state_of(acting), "conan").items()))
    expected = RULES.apply(state_of(acting), action)
    x, y = RULES.areas[area].spots_mm[-1]
    drag(acting, "model:conan", at(x + 2, y - 2, 110))
    assert state_of(acting) == expected
    assert acting.checkpoint.pieces["model:conan"][:2] == (x, y)


@pytest.mark.parametrize("model", ["conan", "zogar-sag"])
def test_an_illegal_drop_returns_the_model_with_the_reason(acting, model):
    before, piece = acting.checkpoint, f"model:{model}"
    far = next(
        number for number in RULES.areas if number not in (*ways(RULES, state_of(acting), "conan"), 6, 27)
    )
    for (x, y), area in ((RULES.areas[far].spots_mm[-1], far), ((600, 0), None)):
        events = drag(acting, piece, at(x, y, 110))
        reasons = [event.text for event in events if event.kind == "refused"]
        assert reasons == [RULES.why_not_move(state_of(acting), model, area)] != [""]
        assert acting.checkpoint == before
        assert acting.move.world.snapshot() == before.pieces


def test_a_knocked_model_changes_nothing_and_is_stood_up_again(acting):
    before, world = acting.checkpoint, acting.move.world
    home, other = before.pieces["model:conan"], before.pieces["model:belit"]
    beyond = np.array(other[:2]) + (np.array(other[:2]) - home[:2])
    run(acting, hold := Hold(piece="model:conan", at=at(*beyond, home[2] + 2)), 40)
    assert math.dist(world.pose_of("model:belit")[:3], other[:3]) > 10
    run(acting, hold.replace(at=at(*home[:2], 70)), 60)
    run(acting, hold.replace(at=at(*home[:2], 70), letting_go=True), 500)
    assert acting.checkpoint == before
    assert world.snapshot() == before.pieces


def test_a_figure_is_picked_through_the_air_round_the_dragon_in_front_of_it():
    poses, eye = np.full((len(LAYOUT.rows), 7), np.nan), np.array([0, -500, 500])
    poses[LAYOUT.rows["model:dragon"]], poses[LAYOUT.rows["model:conan"]] = at(0, 0, 30), at(0, 60, 20)
    for name in ("model:conan", "model:dragon"):
        way = poses[LAYOUT.rows[name], :3] - eye
        sight = poses, eye, way / np.linalg.norm(way)
        assert Boxes(LAYOUT).pick(*sight, ["model:dragon"])
        assert Boxes(LAYOUT).pick(*sight, LAYOUT.rows).piece == name


@pytest.mark.parametrize(("kind", "card"), [(Kind.MELEE, "battle-axe"), (Kind.RANGED, "javelin-1")])
def test_a_blow_is_acted_out_wound_by_wound_and_its_victim_falls(kind, card):
    play = Play({"conan": 25, "dragon": 25}).give("conan", "javelin-1")
    play.state = play.state.with_model("dragon", life=2)
    play.do(kind, "conan", card=card, gems=4).roll(8)
    game, ann = start_game(play.rules.scene, 1), Player(name="Ann")
    start = Position((ann, ann), play.state).checkpoint(
        0, Places(play.rules, game.layout).homes(play.state, {})
    )
    move, kinds, nearest, tilts = game.begin(start), [], math.inf, []
    striker = "model:conan" if kind is Kind.MELEE else f"item:{card}"
    with move.world as world:
        while not move.result:
            kinds += [(event.kind, *event.pieces) for event in move.tick(Choice(option=0))]
            if "model:dragon" in world.present and len(kinds) < 2:
                nearest = min(
                    nearest, math.dist(world.pose_of(striker)[:2], world.pose_of("model:dragon")[:2])
                )
            if "model:dragon" in world.present:
                tilts.append(rotate(world.pose_of("model:dragon")[3:], (0, 0, 1))[2])
    assert kinds[0] == ("struck", "model:conan", "model:dragon")
    assert kinds[1:] == [("wounded", "model:dragon")] * 2 + [("told",), ("slain", "model:dragon"), ("over",)]
    assert nearest < 0.9 * math.dist(start.pieces[striker][:2], start.pieces["model:dragon"][:2])
    assert (tilts[0], tilts[-1]) == pytest.approx((1, 0), abs=0.01)


def test_only_models_can_be_picked_up_under_the_referee(acting):
    before = acting.state_hash
    drag(acting, "gem:conan 1", at(0, 0, 50))
    run(acting, Choice(option=10**6), 5)
    assert acting.state_hash == before


@pytest.mark.parametrize("seed", [0, 1])
def test_every_state_has_a_place_for_everything_and_a_button_for_every_action(seed):
    places, homes = Places(RULES, LAYOUT), {}
    for step, (_, state) in enumerate(playing(RULES, ("random", "tactician")[:: 1 - 2 * seed], seed)):
        homes = places.homes(state, homes)
        assert len(set(homes.values())) == len(homes)
        for model in state.models:
            place = homes.get(f"model:{model.id}")
            assert (place and SCENE.board.area_at(*place[:2])) == model.area
        for owner in (*RULES.heroes, "overlord"):
            gems = [pose for name, pose in homes.items() if name.startswith(f"gem:{owner} ")]
            reserve = floor_plan.zones(SCENE, owner)["reserve"]
            assert sum(reserve.holds(*pose[:2]) for pose in gems) == state.gems_of(owner).reserve
        assert not {f"item:{card.id}" for card in state.cards if card.place == "deck"} & homes.keys()
        assert floor_plan.SPACES[state.round].holds(*homes["token:turn"][:2])
        if step % 3 == 0 and state.step == Step.ACT:
            legal, offered, seen = RULES.legal(state), set(), set()
            waiting = [action_buttons.Listing(legal[0].actor)]
            while waiting:
                seen.add(looking := waiting.pop())
                chips = action_buttons.chips(RULES, state, legal, looking)
                actions = ActionList(chips, print)
                assert sum(row.height_at(INNER_WIDTH) + 0.008 for row in actions.rows) <= BODY_HEIGHT
                for chip, _ in actions.buttons:
                    if not isinstance(chip.does, action_buttons.Listing):
                        offered.add(chip.does)
                    elif chip.does not in seen:
                        waiting.append(chip.does)
            assert offered == {action for action in legal if action.kind != Kind.END_TURN}


def test_the_table_as_laid_stays_put_with_every_piece_awake():
    with session_of() as session, World(LAYOUT, session.checkpoint.pieces) as world:
        for _ in range(60):
            world.wake()
            world.tick()
        for name, home in session.checkpoint.pieces.items():
            assert math.dist(world.pose_of(name)[:3], home[:3]) < 0.5, name


def test_a_recorded_game_verifies_across_undo_and_resume_and_counts_the_dice_as_they_lie(tmp_path):
    path = tmp_path / "g.mcap"
    with session_of("bot:tactician,bot:tactician", path) as session:
        while not state_of(session).roll:
            play_move(session)
        rolled = session.checkpoint
        roll = state_of(session).roll
        assert [dice.face_of(rolled.pieces[name])[0] for name in dice_of(roll)] == [d.face for d in roll.dice]
        assert session.undo()
        play_move(session)
        assert session.checkpoint == rolled
    with Session.resumed(open_recording(path), path) as session:
        assert session.checkpoint == rolled
        while session.checkpoint.turns < 1:
            play_move(session)
    recording = open_recording(path)
    assert recording.turns == 1
    assert len(recording.takes_of(1)) == recording.history[-1].moves > 5
    assert verify(recording).ok


def test_the_format_1_sample_opens_and_resumes():
    recording = open_recording(SAMPLES / "recordings/recording-1-conan.mcap")
    assert np.isfinite(recording.poses().positions_mm).any()
    assert recording.setup.scene.setup.tiles["dragon"] == (13,) != SCENE.setup.tiles["dragon"]
    with Session.resumed(recording) as session:
        play_move(session)
        assert session.checkpoint.moves == recording.history[-1].moves + 1


def test_the_format_2_sample_opens_and_resumes():
    recording = open_recording(SAMPLES / "recordings/recording-2-conan.mcap")
    assert "rolled" in {event.kind for event in recording.events}
    with Session.resumed(recording) as session:
        play_move(session)
        assert session.checkpoint.moves == 7


def test_the_format_2_sample_of_free_mode_keeps_its_spare_and_resumes():
    recording = open_recording(SAMPLES / "recordings/recording-2-free.mcap")
    assert [event.text for event in recording.events] == ["3 + 0 = 3 successes"]
    with Session.resumed(recording) as session:
        session.step()
        assert session.move.world.pose_of("model:conan+1")[:2] == pytest.approx((600, 0), abs=5)


@pytest.mark.parametrize(("kind", "count"), [("gem", 3), ("token", 6), ("item", 6), ("tile", 4)])
def test_in_free_mode_pieces_stack_and_the_stack_stands_awake(kind, count):
    with session_of(scene=SCENE.replace(referee=False)) as session:
        laid, is_card = session.checkpoint.pieces, kind == "item"
        names = [name for name in LAYOUT.names(kind) if name in laid]
        # Cards come off the top of the deck and stay face down, so that each keeps its name.
        names = sorted(names, key=lambda name: -laid[name][2] * is_card)[:count]
        for name in names:
            drag(session, name, at(600, 0, 100, roll=180 * is_card))
        stack = {name: session.checkpoint.pieces[name] for name in names}
    places, height = np.array([*stack.values()])[:, :3], np.ptp(LAYOUT.shape_of(names[0]).corners()[:, 2])
    assert np.diff(places[:, 2]) == pytest.approx([height] * (count - 1), abs=0.2)
    assert np.abs(places[:, :2] - (600, 0)).max() < 2
    with World(LAYOUT.replace(physics=LAYOUT.physics.replace(sleeping=False)), stack) as world:
        for _ in range(600):
            world.tick()
        assert max(math.dist(world.pose_of(name)[:3], stack[name][:3]) for name in names) < 1


def test_in_free_mode_anything_is_moved_stacked_and_thrown_and_it_all_verifies(tmp_path):
    with session_of(record=tmp_path / "g.mcap", scene=SCENE.replace(referee=False)) as session:
        start = session.checkpoint.pieces
        x, y, z = start["tile:event"][:3]
        drag(session, "token:turn", at(x, y, 120, roll=180))
        assert session.checkpoint.pieces["token:turn"][:3] == pytest.approx((x, y, z + 3), abs=1)
        drag(session, "model:conan", at(1500, 0, 120))
        assert session.checkpoint.pieces["model:conan"][:2] == pytest.approx(start["model:conan"][:2], abs=40)
        events = run(session, Throw(dice=("die:R1", "die:Y1", "no such die"))) + run(session, None, 900)
        faces = [dice.face_of(session.checkpoint.pieces[f"die:{colour}1"])[0] for colour in "RY"]
        assert events[-1].text.startswith(f"{SCENE.dice.red[faces[0]]} + {SCENE.dice.yellow[faces[1]]} = ")
        assert session.checkpoint.moves == 3
    assert verify(open_recording(tmp_path / "g.mcap")).ok


def test_autoplay_reports_each_games_winner_and_refuses_what_is_not_this_games():
    games = tabletop_json("autoplay", "conan-dragon", "--players", "bot:random,bot:tactician", "--games", 2)
    assert [game["seed"] for game in games["games"]] == [0, 1]
    for game in games["games"]:
        assert (game["winner"] == "heroes") == (game["dragon_life"] == 0)
        assert 1 <= game["rounds"] <= 7
    assert len({game["state_hash"] for game in games["games"]}) == 2
    assert_refused(tabletop("autoplay", "conan-dragon", "--players", "bot:random"), "2 players")
    assert_refused(tabletop("autoplay", "conan-dragon", "--players", "bot:careful,bot:random"), "tactician")
    assert_refused(tabletop("stability", "conan-dragon"), "no pile")


@pytest.mark.parametrize("referee", ["true", "false"])
def test_simulate_reports_what_is_on_the_table_and_its_recording_verifies(tmp_path, referee):
    words = ["conan-dragon", "--seconds", 0.1, "--set", f"referee={referee}", "--record", tmp_path / "g.mcap"]
    pieces = tabletop_json("simulate", *words)["pieces"]
    assert "model:conan" in {piece["name"] for piece in pieces}
    assert all(piece["moved_mm"] == 0 and not piece["fallen"] for piece in pieces)
    assert verify(open_recording(tmp_path / "g.mcap")).ok


@pytest.mark.parametrize("referee", ["true", "false"])
def test_the_laid_table_stands_when_it_is_awake(referee):
    words = ["conan-dragon", "--seconds", 3, "--awake", "--set", f"referee={referee}"]
    pieces = tabletop_json("simulate", *words)["pieces"]
    assert not any(piece["fallen"] for piece in pieces)
    assert 0 < max(piece["moved_mm"] for piece in pieces) < 0.3


def test_every_sound_of_the_game_is_shipped_and_a_wrecked_wall_has_its_own():
    cues = registry.view("conan").cues
    assert {cue.sound for cue in cues.values()} <= sound_files().keys()
    play = Play({"dragon": 16}).activate("dragon")
    option = play.rules.legal(play.state).index(next(a for a in play.offered(Kind.MOVE) if a.wrecks))
    game, ann = start_game(play.rules.scene, 1), Player(name="Ann")
    homes = Places(play.rules, game.layout).homes(play.state, {})
    move, kinds = game.begin(Position((ann, ann), play.state).checkpoint(0, homes)), set()
    with move.world:
        while not move.result:
            kinds |= {event.kind for event in move.tick(Choice(option=option))}
    assert kinds & cues.keys() == {"wrecked"}
