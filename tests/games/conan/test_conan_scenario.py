"""The scenario sheet of "A Dragon on the Marches", line by line, and the scene that holds its numbers."""

import pytest
from conan_helpers import HUNTER, HUNTERS, PARKED, WARRIOR, ZOGAR, Play, conan_rules, conan_scene, with_room

from sim.errors import SceneError
from sim.games.conan import wording
from sim.games.conan.rules import Kind, PendingDraw, Rules, Step, conditions, to_json
from sim.games.conan.schema import ConanScene

RULES = conan_rules()
START = RULES.start()


def in_round(number, areas):
    play = Play(areas)
    for _ in range(number - 1):
        play.next_round()
    return play


def poisoned(hero, weapon, tokens=1):
    play = Play({hero: 13}).give(hero, "elixir", weapon).do(Kind.POISON, card=weapon)
    play.state = play.state.replace(poison=tokens)
    return play


def test_the_heroes_win_by_killing_the_dragon_in_turn_7():
    play = in_round(7, {"conan": 13}).do(Kind.MELEE, gems=6).unguarded(20)
    assert (play.state.winner, play.state.round, play.rules.legal(play.state)) == ("heroes", 7, ())


def test_the_overlord_wins_at_the_end_of_turn_7():
    play = in_round(7, {}).do(Kind.END_TURN)
    assert (play.state.marker, play.state.winner) == (7, None)
    play.do(Kind.END_TURN)
    assert (play.state.winner, play.state.turns, play.rules.decider(play.state)) == ("overlord", 14, None)


def test_the_heroes_start():
    assert (RULES.decider(START), START.step, START.marker) == ("heroes", Step.STANCE, 0)


def test_the_heroes_have_the_suggested_cards():
    assert {hero: START.held_by(hero) for hero in RULES.heroes} == {
        "conan": ["battle-axe", "leather-armor"],
        "belit": ["pirate-saber", "parrying-dagger"],
        "pelias": ["black-staff", "sacrificial-dagger"],
    }
    assert RULES.profiles["pelias"].spells == ("teleportation", "withering", "eel-skin")


def test_each_hero_starts_with_five_gems_in_fatigue():
    assert [(hero.gems.reserve, hero.gems.fatigue) for hero in START.heroes] == [(6, 5), (5, 5), (6, 5)]


def test_the_overlord_starts_with_eight_and_three():
    assert (START.overlord.reserve, START.overlord.fatigue) == (8, 3)


def test_the_overlord_recovers_five():
    assert Play().gems(None, reserve=0, fatigue=11).do(Kind.END_TURN).zones(None)[:2] == (5, 6)


def test_reinforcement_has_four_points():
    play = Play().kill("warriors-1", "warriors-2", "archers-1").activate("event")
    play.do(Kind.REINFORCE, WARRIOR, area=1).do(Kind.REINFORCE, "archers-1", area=19)
    assert (play.state.step, play.life("warriors-2")) == (Step.ACT, 0)


def test_zogar_sag_has_sets_bite_and_magical_dizziness():
    play = Play({ZOGAR: 25}).activate(ZOGAR)
    assert {cast.spell for cast in play.offered(Kind.CAST)} == {"sets-bite", "magical-dizziness"}


def test_the_dragons_base_takes_several_places():
    rules = with_room(17, places=4, dragon_places=3)
    assert Play({HUNTER: 17}, rules).activate("dragon").mp("dragon", 17) == 1
    assert Play({HUNTER: 17, WARRIOR: 17}, rules).activate("dragon").mp("dragon", 17) is None
    assert Play({"dragon": 17, "conan": 16}, rules).mp("conan", 17) == 1
    assert Play({"dragon": 17, HUNTER: 17, "conan": 16}, rules).mp("conan", 17) is None


def test_the_dragon_crosses_an_area_that_it_cannot_stop_in():
    play = Play(rules=with_room(17, places=2)).activate("dragon")
    assert play.mp("dragon", 17) is None
    assert play.find(Kind.MOVE, area=16).path == (17, 16)
    assert "too big" in play.rules.why_not_move(play.state, "dragon", 17)


def test_the_dragon_counts_as_one_model_for_hindering():
    play = Play({"conan": 13})
    assert conditions.hindering(play.rules, play.state, "conan", 13) == 1
    play = Play({"conan": 13, "belit": 13, HUNTER: 13})
    assert conditions.hindering(play.rules, play.state, HUNTER, 13) == 1


def test_the_dragon_starts_with_three_poison_tokens():
    assert START.poison == 3


@pytest.mark.parametrize(("tokens", "pool"), [(3, "R*"), (2, "R* R*"), (1, "R* R* R*"), (0, "R* R* R* R*")])
def test_each_poison_token_takes_a_red_die(tokens, pool):
    play = Play({"conan": 13})
    play.state = play.state.replace(poison=tokens)
    assert play.activate("dragon").do(Kind.MELEE).pool == pool


def test_a_token_is_shed_as_the_marker_reaches_2_4_and_6():
    play, tokens = Play(), []
    for _ in range(7):
        tokens.append(play.do(Kind.END_TURN).state.poison)
        play.next_round()
    assert tokens == [3, 2, 2, 1, 1, 0, 0]


def test_no_token_is_shed_when_there_is_none():
    play = in_round(2, {})
    play.state = play.state.replace(poison=0)
    assert play.do(Kind.END_TURN).state.poison == 0


def test_a_javelin_ignores_the_dragons_armour_but_not_its_guard():
    play = Play({"conan": 9}).give("conan", "javelin-1")
    play.do(Kind.RANGED, card="javelin-1", target="dragon", gems=1).roll(4).do(Kind.GUARD, gems=1).roll(1)
    assert play.life("dragon") == 12


def test_no_other_weapon_ignores_the_dragons_armour():
    play = Play({"conan": 9}).do(Kind.RANGED, card="battle-axe", target="dragon", gems=2).unguarded(6)
    assert play.life("dragon") == 14


def test_a_javelin_is_gone_even_if_it_misses():
    play = Play({"conan": 9}).give("conan", "javelin-1")
    play.do(Kind.RANGED, card="javelin-1", target="dragon", gems=1).roll(0)
    assert (play.life("dragon"), play.state.card("javelin-1").place) == (15, "gone")


def test_against_a_pict_a_javelin_is_an_ordinary_thrown_weapon():
    play = Play({WARRIOR: 25}).give("conan", "javelin-1")
    play.do(Kind.RANGED, card="javelin-1", target=WARRIOR, gems=1).roll(2)
    assert (play.life(WARRIOR), play.state.held_by(25)) == (1, ["javelin-1"])


def test_the_fetish_burns_only_in_the_dragons_area():
    assert not Play({"belit": 9}).give("belit", "pictish-fetish").offered(Kind.BURN)


def test_burning_the_fetish_is_a_simple_manipulation_that_sends_the_dragons_tile_last():
    play = Play({"belit": 13}).give("belit", "pictish-fetish").do(Kind.BURN)
    assert (play.state.river[-1], play.state.gems_of("belit").boxes) == ("dragon", {"manipulation": 1})


def test_the_burnt_fetish_leaves_the_game():
    play = Play({"belit": 13}).give("belit", "pictish-fetish").do(Kind.BURN)
    assert play.state.card("pictish-fetish").place == "gone"


def test_the_elixir_goes_under_one_of_its_carriers_weapons_by_a_simple_manipulation():
    play = Play().give("conan", "elixir")
    assert [(action.actor, action.card) for action in play.offered(Kind.POISON)] == [("conan", "battle-axe")]
    play.do(Kind.POISON)
    assert (play.state.poisoned, play.state.held_by("battle-axe")) == (("battle-axe",), ["elixir"])
    assert play.state.gems_of("conan").boxes == {"manipulation": 1}


def test_a_poisoned_wound_adds_a_token_and_uses_the_elixir_up():
    state = poisoned("conan", "battle-axe").do(Kind.MELEE, gems=2).unguarded(6).state
    assert (state.poison, state.card("elixir").place, state.poisoned) == (2, "gone", ())


def test_a_poisoned_javelin_adds_a_token():
    play = poisoned("conan", "javelin-1").do(Kind.RANGED, card="javelin-1", target="dragon", gems=1)
    assert play.unguarded(4).state.poison == 2


def test_a_poisoned_javelin_that_misses_takes_the_elixir_with_it():
    play = poisoned("conan", "javelin-1").do(Kind.RANGED, card="javelin-1", target="dragon", gems=1).roll(0)
    assert (play.state.poison, play.state.card("elixir").place) == (1, "gone")


def test_the_elixir_stays_if_the_dragon_is_not_wounded():
    state = poisoned("conan", "battle-axe").do(Kind.MELEE, gems=2).unguarded(5).state
    assert (state.poison, state.poisoned) == (1, ("battle-axe",))


def test_the_elixir_stays_if_another_weapon_wounds_the_dragon():
    play = poisoned("belit", "parrying-dagger").do(Kind.MELEE, card="pirate-saber", second_card=None, gems=4)
    state = play.unguarded(7).state
    assert (state.model("dragon").life, state.poison, state.poisoned) == (13, 1, ("parrying-dagger",))


def test_there_are_never_more_than_three_poison_tokens():
    state = poisoned("conan", "battle-axe", tokens=3).do(Kind.MELEE, gems=2).unguarded(6).state
    assert (state.poison, state.card("elixir").place) == (3, "gone")


def test_a_hut_flap_costs_one_more_mp_each_way():
    assert Play({"conan": 15}).mp("conan", 14) == Play({"conan": 14}).mp("conan", 15) == 2


def test_a_hut_flap_blocks_sight():
    assert not Play({"conan": 15, HUNTER: 14}).offered(Kind.RANGED, target=HUNTER)
    assert not Play({"conan": 14, HUNTER: 15}).offered(Kind.RANGED, "conan")


def test_climb_crosses_the_boulders_for_two_more_mp():
    play = Play({"conan": 23, "belit": 23, **dict.fromkeys(HUNTERS[:2], 17)})
    assert (play.find(Kind.MOVE, "conan", area=26).path, play.mp("conan", 26)) == ((26,), 3)
    assert play.find(Kind.MOVE, "belit", area=26).path == (17, 16, 26)


def test_wall_wrecker_crosses_a_wooden_wall_and_leaves_an_opening_for_all():
    play = Play({"dragon": 9, "conan": 3}).activate("dragon")
    move = play.find(Kind.MOVE, area=12)
    assert (move.mp, move.wrecks) == (3, ((9, 12),))
    play.do(Kind.MOVE, area=12).kill("archers-1", "archers-2").next_round().do(Kind.MOVE, "conan", area=9)
    assert play.mp("conan", 12) == 1
    assert "dragon" in play.targets(Kind.RANGED, "conan")


def test_wall_wrecker_is_offered_across_every_wooden_wall_from_either_side():
    areas = conan_rules(*PARKED).areas
    for start, end in ((number, other) for number, area in areas.items() for other in area.walls):
        play = Play({"dragon": start}).activate("dragon")
        assert play.find(Kind.MOVE, path=(end,)).mp == 3
        assert play.do(Kind.MOVE, path=(end,)).state.wrecked == (tuple(sorted((start, end))),)


def test_the_way_round_a_wall_is_still_offered_under_its_old_number():
    play = Play({"dragon": 8}).activate("dragon")
    legal = play.rules.legal(play.state)
    round_about, through = play.offered(Kind.MOVE, area=11)
    assert (round_about.path, round_about.wrecks) == ((7, 11), ())
    assert legal.index(round_about) < legal.index(play.find(Kind.END_TURN)) < legal.index(through)
    assert wording.label(play.rules, play.state, round_about) != wording.label(
        play.rules, play.state, through
    )


def test_wall_wrecker_cannot_break_a_stone_hut():
    play = Play({"dragon": 15}, with_room(21, 6, 3)).activate("dragon")
    assert 21 in play.rules.areas[15].stone_walls
    assert play.find(Kind.MOVE, area=21).path == (25, 21)


def test_wall_wrecker_cannot_break_into_a_full_hut():
    assert Play({"dragon": 9, HUNTER: 12}, with_room(12, 3, 3)).activate("dragon").mp("dragon", 12) is None


def test_only_wall_wrecker_crosses_walls():
    assert Play({"conan": 9}).find(Kind.MOVE, "conan", area=12).path == (8, 16, 12)


def test_there_are_four_chests_and_their_deck():
    assert len(START.chests) == 4
    play = Play({"conan": 14}).do(Kind.OPEN, gems=1).roll(2)
    assert play.rules.chance(play.state) == PendingDraw(
        ("javelin-1", "javelin-2", "pictish-fetish", "elixir")
    )


def test_the_state_does_not_say_what_is_in_a_chest():
    assert {card["holder"] for card in to_json(START)["cards"] if card["place"] == "deck"} == {None}


def test_the_opening_river():
    assert START.river == ("blue-hunters", "red-hunters", "archers", "dragon", "warriors", ZOGAR, "event")
    assert (START.model("dragon").life, START.model(ZOGAR).life, START.model(HUNTER).life) == (15, 4, 1)


def test_the_numbers_are_the_scenes():
    rules = conan_rules(*PARKED, "heroes.conan.gems=12", "tiles.dragon.armour=1", "dice.red=[3,3,3,3,3,3]")
    play = Play({"conan": 13}, rules).do(Kind.MELEE, gems=1).unguarded(6)
    assert (play.life("conan"), play.life("dragon")) == (12, 10)


def test_the_order_of_a_scenes_keys_does_not_change_the_legal_actions():
    def backwards(value):
        return {key: backwards(value[key]) for key in reversed(value)} if isinstance(value, dict) else value

    play = Play({"conan": 13, "belit": 13, HUNTER: 13})
    rules = Rules(ConanScene.model_validate(backwards(play.rules.scene.model_dump(mode="json"))))
    assert (rules.start(), rules.legal(play.state)) == (play.rules.start(), play.rules.legal(play.state))


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("heroes.conan.melee.die=R R", "give one die"),
        ("tiles.dragon.melee=R B", "the dice are R, R*"),
        ("heroes.conan.fatigue=12", "only 11 gems"),
        ('heroes.conan.equipment=["spoon"]', "add a [equipment.spoon] section"),
        ("heroes.conan.max_load=4", "heavier than its max_load"),
        ("heroes.conan.figure=marches-dragon", "cannot be the Dragon"),
        ("tiles.dragon.figure=pict-hunter", "exactly one tile"),
        ('overlord.river=["dragon"]', "overlord.river must list"),
        ("setup.heroes.conan=77", "area 77"),
        ("setup.chests=[11,11]", "an area twice"),
        ("setup.chests=[1,2,3,4,5]", "a card for each"),
        ("setup.tiles.archers=[6,6,6,6,6,6,6,6]", "places in area 6"),
        ("scenario.poison_tokens=4", "over poison_limit"),
        ('spells.withering.dice=""', "needs dice"),
        ('equipment.conan={name="Bust", encumbrance=1}', "two things have the id 'conan'"),
    ],
)
def test_a_scene_that_cannot_be_played_is_refused_with_its_cause(override, cause):
    with pytest.raises(SceneError) as refusal:
        conan_scene(*PARKED, override)
    assert cause in str(refusal.value).partition(f"{override}: ")[2]
