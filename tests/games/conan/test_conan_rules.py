"""Conan's core rules, skills and spells, and the words that describe them."""

import pytest
from conan_helpers import ARCHER, HUNTER, HUNTERS, PARKED, WARRIOR, ZOGAR, Play, conan_rules, with_room

from sim.games.conan import wording
from sim.games.conan.rules import ConanAction, Kind, PendingRoll, Step, moving

BOTH_BLADES = {"card": "pirate-saber", "second_card": "parrying-dagger"}


def mauled(hero, power, areas=None):
    """The Dragon, free of poison, has rolled this power against a hero."""
    play = Play({hero: 13, **(areas or {})})
    play.state = play.state.replace(poison=0)
    return play.activate("dragon").do(Kind.MELEE, target=hero).roll(power)


class TestTurns:
    @pytest.mark.parametrize(
        ("dead", "aggressive", "cautious"), [(["belit"], 3, 6), (["belit", "pelias"], 4, 7)]
    )
    def test_the_living_recover_more_as_heroes_die(self, dead, aggressive, cautious):
        for stance, back in ((Kind.AGGRESSIVE, aggressive), (Kind.CAUTIOUS, cautious)):
            play = Play().gems("conan", reserve=0, fatigue=11)
            for hero in dead:
                for card in play.state.held_by(hero):
                    play.do(Kind.DROP, card=card)
                play.gems(hero, reserve=0, wounds=play.life(hero))
                play.state = play.state.with_model(hero, area=None)
            assert play.do(Kind.END_TURN).do(Kind.END_TURN).do(stance).zones("conan")[0] == back

    def test_a_cautious_hero_only_guards_and_rerolls(self):
        play = Play({"conan": 13}, cautious=["conan"])
        assert "conan" not in {action.actor for action in play.rules.legal(play.state)}
        play.activate("dragon").do(Kind.MELEE).roll(3).do(Kind.GUARD, gems=1).show(0, 0)
        assert play.offered(Kind.REROLL, "conan")

    def test_the_main_phase_is_never_skipped(self):
        play = Play(cautious=["conan", "belit", "pelias"])
        assert play.rules.legal(play.state) == (ConanAction(Kind.END_TURN),)

    def test_gems_on_boxes_go_to_fatigue_when_the_turn_changes(self):
        play = Play({"conan": 13}).do(Kind.MELEE, gems=3).roll(7).do(Kind.GUARD, gems=2).roll(0)
        assert (play.zones("conan"), play.zones(None)) == ((8, 0, 0, {"melee": 3}), (6, 3, 0, {"guard": 2}))
        play.do(Kind.END_TURN)
        assert (play.zones("conan"), play.zones(None)) == ((8, 3, 0, {}), (11, 0, 0, {}))

    def test_the_exertion_limit_caps_the_turn(self):
        play = Play({"conan": 13}).do(Kind.MELEE, gems=4).roll(0)
        assert [attack.gems for attack in play.offered(Kind.MELEE)] == [1, 2]
        assert len(play.next_round().offered(Kind.MELEE)) == 6

    def test_what_is_not_legal_is_refused(self):
        play = Play({"conan": 13})
        rules, state = play.rules, play.state
        for action in (
            ConanAction(Kind.MOVE, "conan", area=9),
            ConanAction(Kind.ACCEPT),
            ConanAction(Kind.MELEE, "dragon"),
        ):
            with pytest.raises(ValueError, match="not legal"):
                rules.apply(state, action)
        with pytest.raises(ValueError, match="no dice"):
            rules.rolled(state, [1])
        with pytest.raises(ValueError, match="cannot be drawn"):
            rules.drew(state, "elixir")
        for faces in ([1], [1, 6]):
            with pytest.raises(ValueError, match="2 faces"):
                rules.rolled(play.rules.apply(state, play.find(Kind.MELEE, gems=1)), faces)


class TestMovement:
    def test_base_mp_come_first_and_gems_buy_more_up_to_the_limit(self):
        play = Play()
        costs = {move.mp: move.gems for move in play.offered(Kind.MOVE, "conan")}
        assert costs == {1: 0, 2: 0, 3: 1, 4: 2, 5: 3, 6: 4}
        play.do(Kind.MOVE, "conan", area=25)
        assert play.find(Kind.MOVE, "conan", area=15).gems == 0
        assert play.do(Kind.MOVE, "conan", area=16).zones("conan")[3] == {"move": 1}

    def test_acting_after_a_step_loses_the_rest_of_the_base_mp(self):
        play = Play({HUNTER: 25}).do(Kind.MOVE, "conan", area=25)
        play.do(Kind.MELEE, "conan", gems=1).unguarded(2)
        assert play.find(Kind.MOVE, "conan", area=15).gems == 1

    def test_another_heros_action_costs_no_base_mp(self):
        play = Play().do(Kind.MOVE, "conan", area=25).do(Kind.GIVE, "belit", card="pirate-saber")
        assert play.find(Kind.MOVE, "conan", area=15).gems == 0

    def test_a_move_goes_round_a_crowd_when_that_is_cheaper(self):
        play = Play({"conan": 25, **dict.fromkeys(HUNTERS, 15)})
        assert play.find(Kind.MOVE, "conan", area=16).path == (26, 16)

    def test_units_are_hindered_too(self):
        assert Play({HUNTER: 27}).activate("blue-hunters").mp(HUNTER, 25) == 4

    def test_a_full_area_is_neither_entered_nor_crossed(self):
        play = Play({"conan": 15, HUNTER: 14}, with_room(14, 1))
        assert (play.mp("conan", 14), play.mp("conan", 10)) == (None, None)

    def test_a_full_area_can_be_struck_into_but_not_out_of(self):
        play = Play({"conan": 15, HUNTER: 14}, with_room(14, 1))
        assert play.targets(Kind.MELEE) == {HUNTER}
        assert not play.activate("blue-hunters").offered(Kind.MELEE)

    @pytest.mark.parametrize(("cards", "mp"), [(3, 2), (4, 1), (5, 1), (6, 0)])
    def test_a_heavy_load_takes_base_mp(self, cards, mp):
        light = ["javelin-1", "javelin-2", "pictish-fetish", "pirate-saber", "parrying-dagger", "black-staff"]
        play = Play().give("conan", *light[:cards])
        assert moving.base_mp(play.rules, play.state, "conan") == mp

    @pytest.mark.parametrize(
        ("areas", "model", "area", "reason"),
        [
            ({}, "conan", 25, ""),
            ({}, "dragon", 9, "It is the heroes' turn"),
            ({}, "pelias", 25, "Cautious"),
            ({}, "conan", 27, "already there"),
            ({}, "conan", None, "not one of the board's areas"),
            ({WARRIOR: 27}, "conan", 25, "blocked by Pict warrior 1"),
            ({"conan": 10, WARRIOR: 14}, "conan", 15, "blocked by Pict warrior 1"),
            ({"conan": 10}, "conan", 23, "needs 7 MP. Conan has 2 left, and gems can buy 4 more"),
            ({HUNTER: 20}, "conan", 20, "is full"),
        ],
    )
    def test_an_illegal_move_has_a_reason(self, areas, model, area, reason):
        play = Play(areas, with_room(20, 1), cautious=["pelias"])
        said = play.rules.why_not_move(play.state, model, area)
        assert reason in said
        assert bool(said) == (play.mp(model, area) is None)

    def test_a_unit_must_be_activated_to_move(self):
        play = Play().activate("archers")
        assert "not activated" in play.rules.why_not_move(play.state, HUNTER, 1)


class TestFighting:
    def test_melee_needs_the_same_area(self):
        assert Play({HUNTER: 27, WARRIOR: 25}).targets(Kind.MELEE) == {HUNTER}

    def test_bare_hands_lose_two(self):
        play = Play({"conan": 13}).do(Kind.DROP, card="battle-axe").do(Kind.MELEE, gems=3)
        assert (play.pool, play.unguarded(8).life("dragon")) == ("R R R", 14)

    def test_a_ranged_attack_needs_sight_and_a_weapon(self):
        play = Play({HUNTER: 27, WARRIOR: 15, ARCHER: 16})
        assert play.targets(Kind.RANGED, "conan") == {HUNTER, WARRIOR}
        assert not play.offered(Kind.RANGED, "pelias")

    def test_a_thrown_weapon_lands_in_the_targets_area(self):
        play = Play({HUNTER: 15}).do(Kind.RANGED, "conan", gems=2)
        assert (play.pool, play.roll(0).state.held_by(15)) == ("O O R*", ["battle-axe"])

    def test_hindering_takes_from_ranged_attacks_but_not_melee(self):
        areas = {"belit": 16, **dict.fromkeys(HUNTERS[:2], 16)}
        thrown = Play(areas).do(Kind.RANGED, target=HUNTER, card="pirate-saber", gems=3).roll(4)
        struck = Play(areas).do(Kind.MELEE, target=HUNTER, gems=3, **BOTH_BLADES).roll(4)
        assert (thrown.state.deed.power, struck.state.deed.power) == (2, 4)

    def test_the_defender_decides_once_the_power_is_known(self):
        play = mauled("belit", 6)
        assert (play.rules.decider(play.state), play.state.deed.power) == ("heroes", 6)
        assert max(guard.gems for guard in play.offered(Kind.GUARD)) == 10

    def test_a_parry_adds_one_cards_dice(self):
        play = mauled("belit", 6).do(Kind.GUARD, card="parrying-dagger", gems=2)
        assert (play.pool, play.roll(2).life("belit")) == ("Y Y Y*", 6)

    @pytest.mark.parametrize(("shield", "cards"), [("false", {None}), ("true", {"black-staff"})])
    def test_only_a_shield_helps_against_arrows(self, shield, cards):
        rules = conan_rules(*PARKED, f"equipment.black-staff.shield={shield}")
        play = Play({ARCHER: 25}, rules).activate("archers").do(Kind.RANGED, target="pelias").roll(2)
        assert {guard.card for guard in play.offered(Kind.GUARD)} == cards

    def test_armour_is_rolled_free_with_or_without_a_guard(self):
        assert mauled("conan", 6).do(Kind.GUARD, gems=2).pool == "O O Y"
        play = mauled("conan", 6).do(Kind.DECLINE)
        assert (play.pool, play.roll(2).zones("conan")) == ("Y", (7, 0, 4, {}))

    def test_the_overlord_guards_with_orange_dice_on_top_of_armour(self):
        play = Play({"conan": 13}).do(Kind.MELEE, gems=4).roll(10).do(Kind.GUARD, gems=3)
        assert (play.pool, play.roll(4).life("dragon")) == ("O O O", 14)

    def test_nobody_is_asked_to_guard_a_harmless_attack(self):
        assert Play({"conan": 13}).do(Kind.MELEE, gems=4).roll(5).state.step == Step.ACT

    @pytest.mark.parametrize(
        ("power", "zones"), [(1, (6, 1, 1, {"guard": 2})), (3, (6, 0, 3, {"guard": 1})), (5, (5, 0, 5, {}))]
    )
    def test_wounds_come_from_fatigue_then_boxes_then_reserve(self, power, zones):
        play = mauled("belit", power).gems("belit", reserve=8, fatigue=2)
        assert play.do(Kind.GUARD, card="pirate-saber", gems=2).roll(0).zones("belit") == zones

    def test_a_dead_hero_leaves_the_board_and_drops_everything(self):
        play = mauled("conan", 11).unguarded()
        assert play.state.model("conan").area is None
        assert play.state.held_by(13) == ["battle-axe", "leather-armor"]

    def test_the_overlord_wins_when_the_last_hero_dies(self):
        play = Play(dict.fromkeys(("conan", "belit", "pelias"), 13))
        play.state = play.state.replace(poison=0)
        for hero in play.rules.heroes:
            assert play.state.winner is None
            play.next_round().activate("dragon").do(Kind.MELEE, target=hero).unguarded(12)
            if play.state.step == Step.THROW:
                play.roll(0)
            play.gems(None, reserve=11, fatigue=0)
        assert play.state.winner == "overlord"


class TestRerolls:
    def costs(self, play):
        return {reroll.die: reroll.gems for reroll in play.offered(Kind.REROLL)}

    def test_a_star_serves_any_die_of_its_colour_once(self):
        play = Play({"conan": 13}).do(Kind.MELEE, gems=2).show(0, 1, 2)
        assert self.costs(play) == {0: 0, 1: 0, 2: 0}
        play.do(Kind.REROLL, die=0)
        assert play.rules.chance(play.state) == PendingRoll((0,))
        assert self.costs(play.show(1)) == {0: 1, 1: 1, 2: 1}

    def test_a_star_does_not_serve_another_colour(self):
        play = Play({"conan": 9}).do(Kind.RANGED, target="dragon", gems=1).show(0, 0)
        assert self.costs(play) == {0: 1, 1: 0}

    def test_one_die_takes_one_free_reroll_and_each_gem_brings_its_star(self):
        play = Play({"belit": 13}).do(Kind.MELEE, gems=2, **BOTH_BLADES).show(0, 0, 0, 2)
        assert self.costs(play.do(Kind.REROLL, die=0).show(0)) == {0: 1, 1: 0, 2: 0}
        assert self.costs(play.do(Kind.REROLL, die=2).show(0)) == {0: 1, 1: 1, 2: 1}

    def test_paid_rerolls_repeat_until_the_gems_run_out(self):
        play = Play({"conan": 14}).gems("conan", reserve=3, fatigue=8).do(Kind.OPEN, gems=1).show(0)
        play.do(Kind.REROLL).show(0).do(Kind.REROLL).show(1)
        assert (play.state.step, play.zones("conan")[3]) == (Step.ACT, {"manipulation": 1, "reroll": 2})

    def test_the_overlord_pays_for_rerolls_in_the_heroes_turn(self):
        play = Play({"conan": 13}).do(Kind.MELEE, gems=4).roll(8).do(Kind.GUARD, gems=1).show(0)
        assert play.rules.decider(play.state) == "overlord"
        assert play.do(Kind.REROLL).zones(None)[3] == {"guard": 1, "reroll": 1}


class TestManipulation:
    @pytest.mark.parametrize(
        ("hunters", "total", "opens"), [(0, 1, False), (0, 2, True), (1, 2, False), (1, 3, True)]
    )
    def test_a_chest_needs_two_successes_after_hindering(self, hunters, total, opens):
        play = Play({"belit": 14, **dict.fromkeys(HUNTERS[:hunters], 14)}).do(Kind.OPEN, gems=2).roll(total)
        assert (14 not in play.state.chests) == opens

    @pytest.mark.parametrize(("answer", "holder"), [(Kind.KEEP, "belit"), (Kind.DECLINE, 14)])
    def test_the_card_is_kept_or_left(self, answer, holder):
        play = Play({"belit": 14}).do(Kind.OPEN, gems=2).roll(2).draw("elixir").do(answer)
        assert play.state.card("elixir").holder == holder

    def test_dropping_is_free_and_picking_up_is_not(self):
        play = Play().do(Kind.DROP, card="battle-axe").do(Kind.PICK_UP, "belit")
        assert (play.zones("conan")[0], play.zones("belit")[3]) == (11, {"manipulation": 1})
        assert play.state.card("battle-axe").holder == "belit"

    def test_either_hero_pays_for_a_hand_over_in_one_area(self):
        play = Play({"pelias": 25}).do(Kind.GIVE, "conan", card="battle-axe")
        assert play.state.card("battle-axe").holder == "belit"
        play.do(Kind.TAKE, "conan", card="battle-axe")
        assert (play.zones("conan")[0], play.zones("belit")[0]) == (9, 10)
        assert play.state.card("battle-axe").holder == "conan"

    def test_simple_and_complex_share_one_limit(self):
        play = Play({"conan": 14}).do(Kind.OPEN, gems=3).roll(0).do(Kind.DROP, card="battle-axe")
        assert not play.offered(Kind.PICK_UP)

    @pytest.mark.parametrize(("total", "lands"), [(0, 27), (1, 25), (2, 15), (4, 15)])
    def test_a_thrown_object_flies_an_area_for_each_success(self, total, lands):
        play = Play().do(Kind.TOSS, card="black-staff", area=15, gems=2).roll(total)
        assert play.state.card("black-staff").holder == lands

    def test_a_hero_where_it_lands_may_catch_it(self):
        play = Play({"belit": 15}).do(Kind.TOSS, card="black-staff", area=15, gems=2).roll(2)
        play.do(Kind.CATCH, "belit", gems=1)
        assert play.state.card("black-staff").holder == "belit"

    def test_only_light_objects_are_thrown_and_only_in_sight(self):
        play = Play(rules=conan_rules(*PARKED, "equipment.battle-axe.encumbrance=4"))
        tosses = play.offered(Kind.TOSS, "conan")
        assert ({t.card for t in tosses}, {t.area for t in tosses}) == ({"leather-armor"}, {15, 20, 25, 26})

    def test_a_hero_over_the_maximum_load_drops_something_at_once(self):
        play = Play().give("belit", "battle-axe", "leather-armor", "javelin-1", "javelin-2")
        play.do(Kind.GIVE, "pelias", card="black-staff", target="belit")
        assert {(a.kind, a.actor) for a in play.rules.legal(play.state)} == {(Kind.DROP, "belit")}
        assert play.do(Kind.DROP, card="javelin-1").state.step == Step.ACT


class TestSkills:
    def test_ambidextrous_pairs_only_one_handed_weapons(self):
        play = Play({"belit": 13, "pelias": 13}).give("belit", "battle-axe").give("pelias", "pirate-saber")
        play.give("belit", "sacrificial-dagger").give("pelias", "parrying-dagger")
        assert not [attack for attack in play.offered(Kind.MELEE) if attack.second_card]
        assert play.give("belit", "pirate-saber").offered(Kind.MELEE, second_card="sacrificial-dagger")

    def test_attack_from_beyond_is_three_red_dice(self):
        play = mauled("belit", 10, {HUNTER: 13}).unguarded()
        assert (play.rules.decider(play.state), play.targets(Kind.STRIKE)) == ("heroes", {HUNTER, "dragon"})
        play.do(Kind.STRIKE, target="dragon")
        assert (play.pool, play.unguarded(8).life("dragon")) == ("R R R", 12)

    def test_attack_from_beyond_can_win_the_game(self):
        play = mauled("belit", 10)
        play.state = play.state.with_model("dragon", life=1)
        assert play.unguarded().unguarded(6).state.winner == "heroes"

    def test_blocking_holds_enemies_in_and_ends_a_move_through(self):
        assert not Play({"conan": 13}).offered(Kind.MOVE, "conan")
        play = Play({"conan": 10, WARRIOR: 14})
        assert [move.area for move in play.offered(Kind.MOVE, "conan")] == [14]

    def test_evasive_beats_blocking_and_hindering_until_the_load_is_seven(self):
        play = Play({"belit": 13, HUNTER: 13})
        assert play.mp("belit", 9) == 1
        assert play.give("belit", "battle-axe", "leather-armor").mp("belit", 9) is None

    def test_each_victim_of_a_circular_strike_defends(self):
        play = Play({"conan": 16, HUNTER: 16, WARRIOR: 16}).do(Kind.MELEE, target=HUNTER, gems=3).unguarded(6)
        assert (play.state.step, play.state.deed.target, play.state.deed.power) == (Step.GUARD, WARRIOR, 4)
        assert play.do(Kind.GUARD, gems=1).roll(2).life(WARRIOR) == 1

    @pytest.mark.parametrize(("hero", "weapon"), [("conan", "pirate-saber"), ("belit", "battle-axe")])
    def test_circular_strike_needs_the_skill_and_a_two_handed_weapon(self, hero, weapon):
        play = Play({hero: 16, HUNTER: 16, WARRIOR: 16}).give(hero, weapon)
        play.do(Kind.MELEE, target=HUNTER, card=weapon, gems=4).unguarded(8)
        assert (play.state.step, play.life(WARRIOR)) == (Step.ACT, 1)

    def test_climb_is_off_under_a_load_of_nine(self):
        play = Play({"conan": 23, WARRIOR: 17})
        assert play.mp("conan", 26) == 3
        play.give("conan", "javelin-1", "javelin-2", "pirate-saber", "black-staff")
        assert play.mp("conan", 26) is None

    def test_concentration_frees_rolls_from_hindering_but_not_movement(self):
        play = Play({"conan": 14, HUNTER: 14})
        assert play.mp("conan", 15) == 3
        assert play.do(Kind.OPEN, gems=1).roll(2).state.step == Step.DRAW

    def test_jinx_also_stops_the_rerolls_of_a_guard(self):
        play = Play({"conan": 13, "pelias": 13}).do(Kind.MELEE, "conan", gems=4).show(2, 2, 2, 1, 0)
        assert play.offered(Kind.REROLL, "conan")
        assert play.do(Kind.ACCEPT).do(Kind.GUARD, gems=1).show(0).state.step == Step.ACT

    def test_spell_caster_is_off_under_a_load_of_five(self):
        play = Play()
        assert play.offered(Kind.TELEPORT)
        play.give("pelias", "battle-axe")
        assert not play.offered(Kind.TELEPORT) + play.offered(Kind.CAST)

    def test_untouchable_counts_against_ranged_attacks_only(self):
        areas = {"conan": 16, ARCHER: 16}
        assert Play(areas).do(Kind.RANGED, gems=1).unguarded(2).life(ARCHER) == 1
        assert Play(areas).do(Kind.MELEE, gems=1).unguarded(2).life(ARCHER) == 0

    def test_leap_swimming_and_leadership_change_nothing_here(self):
        bare = conan_rules(
            *PARKED,
            'heroes.conan.skills=["concentration", "climb", "circular-strike"]',
            'heroes.pelias.skills=["spell-caster", "concentration", "attack-from-beyond", "jinx"]',
        )
        play = Play({"conan": 26, HUNTER: 26})
        assert bare.legal(play.state) == play.rules.legal(play.state)


class TestSpells:
    def test_teleportation_costs_a_gem_a_step_through_walls_and_past_blockers(self):
        play = Play({"pelias": 13})
        costs = {hop.area: hop.gems for hop in play.offered(Kind.TELEPORT)}
        assert [costs[area] for area in (9, 18, 12, 16, 19)] == [1, 1, 1, 2, 1]
        assert play.do(Kind.TELEPORT, area=16).zones("pelias")[3] == {"teleportation": 2}
        assert play.state.model("pelias").area == 16

    def test_teleportation_crosses_boulders_but_not_the_palisade(self):
        play = Play({"pelias": 23})
        assert play.find(Kind.TELEPORT, area=26).gems == 1
        assert play.find(Kind.TELEPORT, area=24).gems > 2

    def test_withering_allows_no_defence_and_works_once_a_turn(self):
        play = Play({"pelias": 9}).do(Kind.CAST, spell="withering", target="dragon")
        assert (play.pool, play.roll(2).life("dragon")) == ("Y*", 13)
        assert (play.zones("pelias")[3], play.offered(Kind.CAST, spell="withering")) == ({"withering": 2}, [])

    def test_spells_need_sight(self):
        assert not Play({"pelias": 17}).offered(Kind.CAST, target="dragon")

    def test_eel_skin_makes_a_hero_evasive_until_the_turn_ends(self):
        play = Play({"conan": 13, "pelias": 9}).do(Kind.CAST, spell="eel-skin", target="conan")
        assert play.mp("conan", 9) == 1
        assert play.next_round().mp("conan", 9) is None

    def test_sets_bite_is_an_attack_that_tires_a_gem_before_the_guard(self):
        play = Play({ZOGAR: 25}).activate(ZOGAR).do(Kind.CAST, spell="sets-bite", target="belit")
        assert (play.pool, play.roll(3).zones("belit")[:2]) == ("O O", (9, 1))
        assert {guard.card for guard in play.offered(Kind.GUARD)} == {None}
        assert play.unguarded().life("belit") == 7

    def test_sets_bite_tires_on_a_miss_and_is_cast_once_in_two_activations(self):
        play = Play({ZOGAR: 25}, conan_rules(*PARKED, "overlord.reserve=20")).activate(ZOGAR)
        play.do(Kind.CAST, spell="sets-bite", target="belit").roll(0)
        assert play.zones("belit")[:3] == (9, 1, 0)
        assert not play.activate(ZOGAR).offered(Kind.CAST, spell="sets-bite")

    @pytest.mark.parametrize(("spell", "gems"), [("sets-bite", 1), ("magical-dizziness", 0)])
    def test_a_spell_is_on_top_of_zogars_attack_and_only_the_bite_ends_his_free_move(self, spell, gems):
        play = Play({ZOGAR: 25, "pelias": 25, HUNTER: 25}).activate(ZOGAR)
        play.do(Kind.CAST, spell=spell, target="pelias")
        if play.state.step == Step.THROW:
            play.roll(0)
        assert (play.targets(Kind.MELEE), play.find(Kind.MOVE, area=15).gems) == ({"pelias"}, gems)

    def test_magical_dizziness_adds_a_gem_to_each_spell_for_one_turn(self):
        play = Play({ZOGAR: 25}).activate(ZOGAR)
        assert play.targets(Kind.CAST, spell="magical-dizziness") == {"pelias"}
        play.do(Kind.CAST, spell="magical-dizziness").next_round()
        play.do(Kind.CAST, spell="withering", target=ZOGAR, gems=3).roll(0)
        assert play.zones("pelias") == (8, 1, 0, {"withering": 2})
        assert play.find(Kind.TELEPORT, area=15).gems == 3
        assert play.next_round().find(Kind.TELEPORT, area=15).gems == 2


class TestOverlord:
    def test_a_tile_costs_its_place_and_goes_to_the_end(self):
        play = Play().activate("archers")
        assert (play.zones(None)[:2], play.state.river[2], play.state.river[-1]) == (
            (8, 3),
            "dragon",
            "archers",
        )

    def test_only_tiles_that_the_reserve_can_pay_for_are_offered(self):
        play = Play().do(Kind.END_TURN).gems(None, reserve=2, fatigue=9)
        assert [action.tile for action in play.offered(Kind.ACTIVATE)] == ["blue-hunters", "red-hunters"]

    def test_there_are_two_activations_and_only_the_latest_tile_acts(self):
        play = Play().activate("blue-hunters").activate("archers")
        assert not play.offered(Kind.ACTIVATE)
        assert {move.actor for move in play.offered(Kind.MOVE)} == {"archers-1", "archers-2", "archers-3"}

    def test_each_model_attacks_once_in_an_activation(self):
        play = Play(dict.fromkeys(HUNTERS[:2], 27)).activate("blue-hunters")
        play.do(Kind.MELEE, HUNTER, target="conan").roll(0)
        assert {attack.actor for attack in play.offered(Kind.MELEE)} == {"blue-hunters-2"}
        assert play.activate("blue-hunters").offered(Kind.MELEE, HUNTER)

    def test_the_first_attack_ends_the_base_mp_of_the_whole_tile(self):
        play = Play({HUNTER: 27}).activate("blue-hunters").do(Kind.MELEE, target="conan").roll(0)
        assert {move.mp: move.gems for move in play.offered(Kind.MOVE, "blue-hunters-2")} == {1: 1, 2: 2}

    def test_bought_mp_are_at_most_the_models_base_mp(self):
        play = Play({HUNTER: 1}).activate("blue-hunters").do(Kind.MOVE, HUNTER, area=15, gems=1)
        assert {move.mp for move in play.offered(Kind.MOVE, HUNTER)} == {1}

    def test_archers_shoot_and_have_no_melee(self):
        play = Play({ARCHER: 27}).activate("archers")
        assert not play.offered(Kind.MELEE)
        assert (play.do(Kind.RANGED, target="belit").pool, play.roll(4).state.deed.power) == ("Y* Y", 1)

    def test_a_tile_dies_with_its_last_model(self):
        play = Play({HUNTER: 27}).kill(*HUNTERS[1:])
        assert not play.state.face_down
        play.do(Kind.MELEE, "conan", gems=1).unguarded(2)
        assert (play.state.river[-1], play.state.face_down) == ("blue-hunters", ("blue-hunters",))

    def test_activating_a_dead_tile_only_cycles_it(self):
        play = Play().kill(*HUNTERS).activate("red-hunters").do(Kind.ACTIVATE, tile="blue-hunters", gems=6)
        assert {action.kind for action in play.rules.legal(play.state)} == {Kind.DREDGE, Kind.END_TURN}

    def test_dredging_destroys_two_gems_and_the_tile_never_returns(self):
        play = Play().kill(*HUNTERS).activate("red-hunters").do(Kind.DREDGE, tile="blue-hunters")
        assert (play.zones(None)[:3], play.state.activations) == ((9, 0, 2), 1)
        assert "blue-hunters" not in play.state.river
        assert play.activate("event").state.step == Step.ACT

    def test_a_reinforced_tile_turns_face_up_where_it_lies(self):
        play = Play().kill(*HUNTERS).activate("event").do(Kind.REINFORCE, area=19).do(Kind.DECLINE)
        assert (play.state.face_down, play.state.river[-2:]) == ((), ("blue-hunters", "event"))
        assert [play.life(hunter) for hunter in HUNTERS] == [1, 0, 0]

    def test_a_model_with_no_cost_never_returns(self):
        assert Play().kill(ZOGAR).activate("event").state.step == Step.ACT

    def test_a_full_reinforcement_area_spills_into_its_neighbours(self):
        play = Play({WARRIOR: 1}, with_room(1, 1)).kill(HUNTER).activate("event")
        assert [action.area for action in play.offered(Kind.REINFORCE)] == [4, 5, 19]


class TestWords:
    def test_the_guard_question_and_its_odds(self):
        play = mauled("belit", 2)
        assert wording.prompt(play.rules, play.state) == "Dragon attacks Bêlit with power 2. Guard?"
        # Two yellow dice make 0 a quarter of the time, and 1 a third of it.
        detail = wording.detail(play.rules, play.state, play.find(Kind.GUARD, card="pirate-saber", gems=1))
        assert "42% to escape unhurt, 0.8 wounds on average" in detail

    def test_an_attack_shows_its_dice_and_odds(self):
        play = Play({"conan": 13})
        attack = play.find(Kind.MELEE, gems=1)
        assert wording.label(play.rules, play.state, attack) == "Attack Dragon with Battle Axe"
        # Two threes at once, 1/36; or one and then another, 10/36 * 1/6.
        assert wording.detail(play.rules, play.state, attack) == (
            "Rolls 2 red dice (1 free reroll), against defence 5. "
            "If not guarded: 7% to wound, 0.1 damage on average."
        )

    def test_the_odds_know_of_jinx_and_hindering(self):
        play = Play({"pelias": 13}).activate("dragon")
        assert "Jinx" in wording.detail(play.rules, play.state, play.find(Kind.MELEE))
        assert "83% to wound" in wording.detail(play.rules, play.state, play.find(Kind.MELEE))
        play = Play({"belit": 14, HUNTER: 14})
        assert "33% to open" in wording.detail(play.rules, play.state, play.find(Kind.OPEN, gems=2))

    def test_everything_on_the_table_is_explained(self):
        play = Play().give("conan", "javelin-1", "javelin-2")
        rules, state = play.rules, play.state
        for thing in (*rules.profiles, *rules.cards, *rules.spells, *rules.areas, *state.river):
            title, *lines = wording.explain(rules, state, thing).split("\n")
            assert lines
            assert title.lower() == wording.name(rules, thing).lower()
        assert "Concentration (off" in wording.explain(rules, state, "conan")
        assert "1 red die (1 free reroll)" in wording.explain(rules, state, "dragon")
        assert wording.explain(rules, state, "table") == wording.explain(rules, state, 99) == ""
