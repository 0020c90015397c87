"""Laying Conan's table by hand: spares, names, snapping, and saving it for the referee."""

import numpy as np
import pytest
from helpers import at, lay, play_input

from sim import open_recording
from sim.core.definition import lay_out, lay_out_for_play, start_game
from sim.core.free_table import TableState
from sim.core.inputs import Delete, Lock, SetLife, Throw
from sim.core.players import seat_players
from sim.engine.inputs import Hold
from sim.errors import SceneError
from sim.games.conan.definition import DEFINITION, SEATING
from sim.games.conan.table import floor_plan
from sim.games.conan.view.free_table import ConanKit
from sim.replay.verify import verify
from sim.scene.load import load_scene
from sim.session.headless import play_out
from sim.session.session import Session
from sim.view.input.table_saving import save_table

REFEREED = load_scene("conan-dragon")
SCENE = REFEREED.replace(referee=False)
LAYOUT = lay_out_for_play(SCENE)
KIT, AREAS, ROWS = ConanKit(SCENE, LAYOUT), SCENE.board.areas, LAYOUT.rows
START = start_game(SCENE, 0, LAYOUT).set_up(())
HUNTERS = SCENE.setup.tiles["blue-hunters"]
OCCUPIED = {*SCENE.setup.heroes.values(), *(area for areas in SCENE.setup.tiles.values() for area in areas)}
EMPTY = min(number for number, area in AREAS.items() if area.kind == "yard" and number not in OCCUPIED)


def poses_of(pieces):
    return np.array([pieces.get(name, [np.nan] * 7) for name in ROWS])


def changed(moved=(), without=()):
    pieces = START.pieces | {name: at(x, y, 10) for name, (x, y) in dict(moved).items()}
    return START.replace(pieces={name: pose for name, pose in pieces.items() if not name.startswith(without)})


def test_the_tray_has_a_spare_of_every_sort_and_the_refereed_table_has_none():
    assert sorted(name for sort in KIT.sorts for name in sort.pieces) == sorted(ROWS)
    assert all(set(sort.pieces) - START.pieces.keys() for sort in KIT.sorts)
    assert len({sort.title for sort in KIT.sorts}) == len(KIT.sorts)
    assert lay_out_for_play(REFEREED) == lay_out(REFEREED)
    stranger = LAYOUT.replace(pieces=(*LAYOUT.pieces, LAYOUT.pieces[1].replace(name="model:x+1", spare=True)))
    assert [DEFINITION.fits(SCENE, layout) for layout in (LAYOUT, stranger)] == [True, False]


def test_pieces_are_named_but_a_card_that_is_face_down_is_not():
    names = ["model:blue-hunters-2", "model:blue-hunters-1+1", "item:battle-axe", "item:elixir", "die:O2"]
    titles = [KIT.title(name, poses_of(START.pieces)) for name in names]
    assert titles == ["Blue hunter 2", "Blue hunter", "Battle Axe", "A card, face down", "Orange die"]


def test_pieces_snap_to_the_free_slots_of_the_area_or_zone_under_them():
    def slot(piece, point):
        return KIT.slot(piece, np.array([*point[:2], 0]), poses_of(START.pieces))

    taken = START.pieces["model:blue-hunters-1"][:2]
    assert slot("model:blue-hunters-1", np.add(taken, 3))[:2] == taken
    assert slot("model:conan", taken)[:2] in set(AREAS[HUNTERS[0]].spots_mm) - {taken}
    assert slot("model:dragon", AREAS[1].dot_mm) == AREAS[1].dragon_spot
    assert slot("token:reinforcement+5", AREAS[EMPTY].dot_mm)[:2] == AREAS[EMPTY].cache_mm
    assert slot("model:conan", (700, 0)) is None
    assert slot("tile:event", floor_plan.RIVER[0].middle) is None
    assert slot("tile:event", floor_plan.RIVER[-1].middle).x == floor_plan.RIVER[-1].middle[0]
    for name, pose in START.pieces.items():  # the referee's places are slots, where there are any
        if name.startswith(("gem", "die", "tile", "token", "model", "chest")):
            assert slot(name, np.add(pose[:2], 1))[:2] == pytest.approx(pose[:2], abs=0.01), name


def test_an_untouched_table_is_saved_as_the_scene_that_it_came_from():
    assert KIT.scene(START)[0] == REFEREED


def test_the_saved_scene_follows_the_models_chests_tokens_cards_gems_and_tiles():
    conan, somewhere = floor_plan.zones(SCENE, "conan"), AREAS[EMPTY].dot_mm
    moved = {
        "model:conan": somewhere,
        "model:blue-hunters-1+1": somewhere,
        "model:belit": (700, 0),
        f"chest:{SCENE.setup.chests[0]}": somewhere,
        "token:reinforcement+8": somewhere,
        "item:javelin-1+1": conan["items"].middle,
        "gem:belit 1+1": conan["fatigue"].middle,
        f"tile:{SCENE.overlord.river[0]}": floor_plan.RIVER[-1].middle,
    }
    scene, notes = KIT.scene(changed(moved, without=("model:archers",)))
    assert scene.setup.heroes == {"conan": EMPTY, "pelias": SCENE.setup.heroes["pelias"]}
    assert scene.setup.tiles["blue-hunters"] == (*HUNTERS, EMPTY)
    assert scene.setup.chests == (EMPTY, *SCENE.setup.chests[1:])
    assert set(scene.setup.reinforcements) == {*SCENE.setup.reinforcements, EMPTY}
    hero, was = scene.heroes["conan"], SCENE.heroes["conan"]
    assert (hero.gems, hero.fatigue) == (was.gems + 1, was.fatigue + 1)
    assert (hero.equipment, scene.scenario.deck) == ((*was.equipment, "javelin"), SCENE.scenario.deck)
    first, *others = (tile for tile in SCENE.overlord.river if tile != "archers")
    assert scene.overlord.river == (*others, first)
    assert notes[-1].endswith("Bêlit, Pict archers.")
    assert play_out(scene, seat_players(["bot:random"] * 2, SEATING))["winner"]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (changed(without=("model:dragon",)), "Dragon has 0 models"),
        (changed({"model:conan+1": AREAS[EMPTY].dot_mm}), "Conan has 2 models"),
        (changed(without=("model:conan", "model:belit", "model:pelias")), "No hero"),
        (changed(without=("item:javelin",)), "4 chests, and only 2 cards to fill them. Take a chest off"),
        (changed(without=("gem:conan",)), "Conan has no gems"),
        (changed({"chest:14+1": AREAS[14].dot_mm}, without=("chest:16",)), "more than one chest in"),
    ],
)
def test_a_table_that_the_rules_cannot_start_from_is_refused_with_the_reason(table, words):
    with pytest.raises(SceneError, match=words):
        KIT.scene(table)


def test_a_table_laid_by_hand_verifies_and_is_saved_and_set_up_by_the_referee(tmp_path):
    with Session.new(SCENE, 0, (), tmp_path / "g.mcap", layout=LAYOUT) as session:
        assert TableState.of(session.checkpoint).life == {"model:dragon": 15, "model:zogar-sag": 4}
        play_input(session, SetLife(row=ROWS["model:dragon"], life=12))
        play_input(session, Lock(lock=(ROWS["model:dragon"],), on=True))
        lay(session, Hold(piece="model:blue-hunters-1+1", at=at(*AREAS[EMPTY].spots_mm[0], 90)), 2)
        play_input(session, Delete(delete=(ROWS["tile:second Dragon"],)))
        poison = [pose for name, pose in session.checkpoint.pieces.items() if "poison" in name]
        fallen = [z for x, y, z, *_ in poison if floor_plan.SECOND_TILE.holds(x, y)]
        assert fallen == pytest.approx([floor_plan.TOKEN_MM[1] / 2] * 3, abs=0.2)
        path, _ = save_table(KIT, session.checkpoint)
    assert verify(open_recording(tmp_path / "g.mcap")).ok
    scene = load_scene(path)
    with Session.new(scene, 0, seat_players(["Ann", "Bo"], SEATING)) as session:
        x, y, *_ = session.checkpoint.pieces[f"model:blue-hunters-{len(HUNTERS) + 1}"]
    assert (scene.referee, scene.board.area_at(x, y), scene.tiles["dragon"].life) == (True, EMPTY, 12)


def test_an_added_die_is_thrown_and_cannot_be_deleted_as_it_rolls():
    with Session.new(SCENE, 0, (), layout=LAYOUT) as session:
        lay(session, Hold(piece="die:R8", at=at(*floor_plan.TRAY.middle, 40)))
        session.step(Throw(dice=("die:Y1",)))
        assert "success" in play_input(session, Delete(delete=(ROWS["die:Y1"],)))[-1]
        assert {"die:R8", "die:Y1"} <= session.checkpoint.pieces.keys()


DECK = sorted(TableState.of(START).undecided, key=lambda name: -START.pieces[name][2])


def after(secret, start, *inputs):
    """Play one move as a window would that never hears of a trade."""
    move = start_game(SCENE, secret, LAYOUT).begin(start)
    with move.world:
        for tick in range(900):
            move.tick(inputs[min(tick // 20, len(inputs) - 1)])
            if move.result:
                return move.result
    raise AssertionError("the move did not end")


def carrying(card, x, rotation):
    hold = Hold(piece=card, at=(x, START.pieces[card][1], 40, *rotation))
    return hold, hold, hold.replace(letting_go=True)


def test_where_the_cards_lie_does_not_foretell_which_is_turned_up():
    x = START.pieces[DECK[0]][0]
    dealt = after(0, START, *carrying(DECK[0], x + 40, (0, 1, 0, 0)))
    dealt = after(0, dealt, Lock(lock=tuple(ROWS[name] for name in DECK[1:]), on=True))
    seen = set()
    for secret in range(5):
        end = after(secret, dealt, *carrying(DECK[0], x + 70, (0, 0, 0, 1)))
        state = TableState.of(end)
        (card,) = set(DECK) - set(state.undecided)
        assert end.pieces[card][0] == pytest.approx(x + 70, abs=2) and abs(end.pieces[card][6]) > 0.99
        assert state.locked == state.undecided
        assert sorted(end.pieces[name] for name in state.locked) == sorted(dealt.pieces[n] for n in DECK[1:])
        seen.add(card)
    assert len(seen) > 2
    hidden = after(0, end, *carrying(card, x + 70, (0, 1, 0, 0)))
    assert abs(after(1, hidden, *carrying(card, x + 70, (0, 0, 0, 1))).pieces[card][6]) > 0.99


@pytest.mark.parametrize("start", [START, START.replace(state={})], ids=["new", "of format 2"])
def test_nobody_can_choose_which_unseen_card_is_deleted(start):
    ends = [after(secret, start, Delete(delete=(ROWS[DECK[0]],))) for secret in range(5)]
    gone = [START.pieces.keys() - end.pieces.keys() for end in ends]
    assert all(len(each) == 1 for each in gone) and len(set().union(*gone)) > 2
    for end in ends:
        top = max(end.pieces[name][2] for name in TableState.of(end).undecided)
        assert top == pytest.approx(START.pieces[DECK[1]][2], abs=0.3)
