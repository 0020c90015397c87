"""Worked examples: 1 to 9 are the publisher's, with its core-box heroes; 10 to 19 are derived."""

import pytest
from conan_helpers import HUNTER, HUNTERS, PARKED, WARRIOR, Play, conan_rules

from sim.games.conan.rules import Kind, Step, conditions

# Bêlit stands in for Shevatas, and Conan's melee limit is the core box's.
CORE_BOX = conan_rules(
    *PARKED,
    'equipment.kris={name="Kris", encumbrance=1, melee="Y*"}',
    'heroes.belit.equipment=["kris"]',
    'heroes.belit.melee={die="O", limit=4}',
    'heroes.belit.guard="O"',
    "heroes.conan.melee.limit=5",
)


def test_1_two_gems_and_a_kris_kill_a_warrior():
    play = Play({"belit": 16, WARRIOR: 16}, CORE_BOX).do(Kind.MELEE, "belit", gems=2)
    assert play.pool == "O O Y*"
    play.unguarded(4)
    assert play.state.model(WARRIOR).area is None
    play.state = play.state.with_model("warriors-2", area=16)
    assert [attack.gems for attack in play.offered(Kind.MELEE, "belit")] == [1, 2]


def test_2_a_dodge_takes_two_off_an_attack_of_five():
    play = Play({"belit": 13}, CORE_BOX)
    play.state = play.state.replace(poison=0)
    play.activate("dragon").do(Kind.MELEE).roll(5).do(Kind.GUARD, gems=2)
    assert play.pool == "O O"
    assert play.roll(2).state.gems_of("belit").wounds == 3


def test_3_a_chest_opens_after_two_paid_rerolls():
    play = Play({"conan": 14}, CORE_BOX).do(Kind.OPEN, gems=2).show(1, 0)
    play.do(Kind.REROLL, die=1).show(0).do(Kind.REROLL, die=1).show(2)
    assert play.state.step == Step.DRAW
    assert play.state.gems_of("conan").boxes == {"manipulation": 2, "reroll": 2}


def test_4_attacking_first_keeps_the_base_mp_for_a_hindered_step_into_a_hut():
    play = Play({"conan": 15, **dict.fromkeys(HUNTERS, 15)}, CORE_BOX)
    for hunter in HUNTERS[:2]:
        play.do(Kind.MELEE, "conan", target=hunter, gems=1).unguarded(2)
    move = play.find(Kind.MOVE, "conan", area=14)
    assert (move.mp, move.gems) == (3, 1)


@pytest.mark.parametrize(("heroes", "enemies", "mp"), [(1, 1, 2), (2, 1, 1), (2, 3, 3), (1, 3, 4)])
def test_5_leaving_a_crowd(heroes, enemies, mp):
    play = Play(dict.fromkeys(("conan", "pelias")[:heroes] + HUNTERS[:enemies], 16), CORE_BOX)
    assert play.mp("conan", 15) == mp


@pytest.mark.parametrize(("stance", "back"), [(Kind.AGGRESSIVE, 2), (Kind.CAUTIOUS, 5)])
def test_6_recovery_with_no_hero_dead(stance, back):
    play = Play().gems("conan", reserve=0, fatigue=11).do(Kind.END_TURN).do(Kind.END_TURN)
    assert play.do(stance, "conan").zones("conan")[:2] == (back, 11 - back)


def test_7_the_overlord_recovers_from_five_to_ten():
    assert Play().gems(None, reserve=5, fatigue=6).do(Kind.END_TURN).state.overlord.reserve == 10


def test_8_power_five_against_armour_two():
    play = Play({"belit": 16, WARRIOR: 16}, CORE_BOX).do(Kind.MELEE, "belit", gems=3).unguarded(5)
    assert "takes 3 wounds" in play.state.told[0]
    assert play.life(WARRIOR) == 0


def test_9_the_event_brings_back_three_hunters_and_loses_a_point():
    dead = (HUNTER, "blue-hunters-2", "red-hunters-1")
    play = Play().kill(*dead).do(Kind.END_TURN)
    play.do(Kind.ACTIVATE, tile="event", gems=7)
    for hunter in dead:
        play.do(Kind.REINFORCE, hunter, area=1)
    assert play.state.standing_in(1) == list(dead)
    assert (play.state.step, play.state.points, play.state.river[-1]) == (Step.ACT, 0, "event")
    assert play.state.overlord.reserve == 4


def test_10_the_first_stances():
    play = Play()
    play.state = play.rules.start()
    play.stances()
    assert [play.zones(hero)[:2] for hero in ("conan", "belit", "pelias")] == [(8, 3), (7, 3), (8, 3)]


def test_11_the_overlords_first_recovery():
    assert Play().do(Kind.END_TURN).zones(None)[:2] == (11, 0)


def test_12_the_dragon_twice_takes_every_gem():
    play = Play().do(Kind.END_TURN)
    play.do(Kind.ACTIVATE, tile="dragon", gems=4).do(Kind.ACTIVATE, tile="dragon", gems=7)
    assert play.zones(None)[:2] == (0, 11)


def test_13_melee_on_the_dragon():
    assert Play({"conan": 13}).do(Kind.MELEE, gems=4).unguarded(8).life("dragon") == 12


def test_14_a_javelin_on_the_dragon():
    play = Play({"conan": 9}).give("conan", "javelin-1")
    play.do(Kind.RANGED, card="javelin-1", target="dragon", gems=2).unguarded(4)
    assert (play.life("dragon"), play.state.card("javelin-1").place) == (11, "gone")


def test_15_a_circular_strike_through_three_hunters():
    play = Play({"conan": 16, **dict.fromkeys(HUNTERS, 16), WARRIOR: 16})
    play.do(Kind.MELEE, target=HUNTER, gems=3).unguarded(7)
    left = []
    for hunter in HUNTERS[1:]:
        left.append(play.state.deed.power)
        play.do(Kind.STRIKE, target=hunter).unguarded()
    assert left == [5, 3]
    assert [play.life(hunter) for hunter in HUNTERS] == [0, 0, 0]
    assert play.state.told[-1] == "Power 1 against defence 2: Pict warrior 1 is unhurt."


def test_16_belit_with_both_blades():
    play = Play({"belit": 13}).do(Kind.MELEE, gems=2, card="pirate-saber", second_card="parrying-dagger")
    assert play.pool == "O* O* O Y*"


def test_17_two_javelins_switch_off_conans_concentration():
    play = Play().give("conan", "javelin-1")
    assert conditions.has_skill(play.rules, play.state, "conan", "concentration")
    play.give("conan", "javelin-2")
    assert conditions.load(play.rules, play.state, "conan") == 7
    assert not conditions.has_skill(play.rules, play.state, "conan", "concentration")


@pytest.mark.parametrize(("pelias", "rerolls"), [(13, False), (9, True)])
def test_18_the_dragon_gets_no_rerolls_beside_pelias(pelias, rerolls):
    play = Play({"conan": 13, "pelias": pelias}).activate("dragon").do(Kind.MELEE, target="conan").show(1)
    assert bool(play.offered(Kind.REROLL)) == rerolls


def test_19_the_river_after_the_fetish():
    play = Play({"belit": 13}).give("belit", "pictish-fetish").do(Kind.BURN).do(Kind.END_TURN)
    costs = {action.tile: action.gems for action in play.offered(Kind.ACTIVATE)}
    assert [costs[tile] for tile in ("warriors", "zogar-sag", "event", "dragon")] == [4, 5, 6, 7]
