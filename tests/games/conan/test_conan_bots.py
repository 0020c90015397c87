"""The Conan bots. tools/bench/conan.py measures their win rates over many more games."""

from collections import Counter

import numpy as np
import pytest
from conan_helpers import HUNTER, SWAPPED, WARRIOR, Play, conan_rules, conan_scene

from sim.games.conan.bots import choose, play_out, playing, tactician
from sim.games.conan.bots.evaluation import Evaluation
from sim.games.conan.rules import Kind, Rules, from_json, to_json

TACTICIANS = ("tactician", "tactician")


def choice(play):
    return choose("tactician", play.rules, play.state, None)


@pytest.fixture(scope="module")
def games():
    return [list(playing(conan_rules(), TACTICIANS, seed)) for seed in range(5)]


def test_the_tacticians_use_the_whole_scenario(games):
    actions = [action for game in games for action, _ in game if action]
    kinds = {action.kind for action in actions}
    assert kinds >= {Kind.OPEN, Kind.BURN, Kind.POISON, Kind.CAUTIOUS, Kind.GUARD, Kind.TELEPORT}
    assert any(action.target == "dragon" and action.card in ("javelin-1", "javelin-2") for action in actions)
    assert {action.gems for action in actions if action.kind == Kind.REROLL} == {0, 1}


def test_a_choice_depends_on_the_state_alone(games):
    rules = Rules(conan_scene())
    for (_, state), (action, _) in reversed(list(zip(games[0], games[0][1:], strict=False))):
        if action:
            assert choose("tactician", rules, from_json(to_json(state)), None) == action


@pytest.mark.parametrize(
    ("kinds", "winner"), [(("tactician", "random"), "heroes"), (("random", "tactician"), "overlord")]
)
def test_the_tactician_beats_random(kinds, winner):
    assert [play_out(conan_rules(), kinds, seed).winner for seed in range(5)].count(winner) >= 4


def test_random_picks_evenly():
    rules, rng = conan_rules(), np.random.default_rng(0)
    picks = Counter(choose("random", rules, rules.start(), rng).kind for _ in range(400))
    assert 160 < picks[Kind.CAUTIOUS] < 240


def test_an_unknown_bot_is_refused():
    with pytest.raises(ValueError, match="no Conan bot"):
        choose("careful", conan_rules(), conan_rules().start(), None)


def test_a_spent_hero_rests_and_a_fresh_one_acts():
    for reserve, stance in ((0, Kind.CAUTIOUS), (9, Kind.AGGRESSIVE)):
        play = Play({"conan": 13}).gems("conan", reserve=reserve, fatigue=11 - reserve)
        assert choice(play.do(Kind.END_TURN).do(Kind.END_TURN)).kind == stance


def test_conan_cuts_down_a_warrior_who_holds_him():
    action = choice(Play({"conan": 16, WARRIOR: 16}).gems("conan", reserve=4, fatigue=7))
    assert (action.kind, action.target) == (Kind.MELEE, WARRIOR)


def test_the_overlord_guards_hard_against_a_fatal_blow():
    play = Play({"conan": 13})
    play.state = play.state.with_model("dragon", life=2)
    assert choice(play.do(Kind.MELEE, gems=6).roll(10)).gems >= 6


def test_a_free_reroll_goes_to_the_worst_die():
    action = choice(Play({"conan": 13}).do(Kind.MELEE, gems=3).show(2, 1, 0, 3))
    assert (action.kind, action.die, action.gems) == (Kind.REROLL, 2, 0)


def test_a_tiles_models_all_move_before_one_attacks():
    play = Play({HUNTER: 27, "blue-hunters-2": 25}).activate("blue-hunters")
    assert choice(play).kind == Kind.MOVE


def test_an_elixir_goes_on_a_weapon_that_can_wound_and_is_handed_over_for_want_of_one():
    play = Play({"pelias": 13}).give("pelias", "elixir")
    play.state = play.state.replace(poison=1)
    alone = play.state.with_hero("conan", stance="cautious").with_hero("belit", stance="cautious")
    assert not any(
        plan.first and plan.first.kind == Kind.POISON
        for plan in tactician.plans(Evaluation(play.rules, alone))
    )
    play.state = play.state.with_model("conan", area=13)
    for kind in (Kind.TAKE, Kind.POISON):
        action = choice(play)
        assert (action.kind, action.actor) == (kind, "conan")
        play.state = play.rules.apply(play.state, action)
    assert play.state.poisoned == ("battle-axe",)


def test_a_javelin_is_carried_towards_the_dragon_and_not_kept_to_the_end():
    play = Play({"belit": 24}, cautious=("conan", "pelias")).give("belit", "javelin-1")
    play.gems("belit", reserve=1, fatigue=0)
    play.state = play.state.replace(marker=5, turns=10)
    play.state = play.rules.apply(play.state, choice(play))
    assert choice(play).card == "javelin-1"


def test_the_overlord_keeps_gems_to_guard_only_while_the_dragon_is_threatened():
    def gems_kept(dragon):
        play = Play({"dragon": dragon, HUNTER: 28, "red-hunters-1": 28})
        play.kill("blue-hunters-2", "blue-hunters-3", "red-hunters-2", "red-hunters-3")
        for hero in play.rules.heroes:
            play.gems(hero, reserve=2, fatigue=play.life(hero) - 2)
        play.do(Kind.END_TURN).gems(None, reserve=2, fatigue=9)
        while (action := choice(play)).kind != Kind.END_TURN:
            play.state = play.rules.apply(play.state, action)
            if play.state.deed:
                play.unguarded(0)
        return play.state.overlord.reserve

    assert gems_kept(dragon=25) == 2
    assert gems_kept(dragon=6) == 0


def test_the_dragon_starts_beyond_conans_first_move():
    play = Play(rules=conan_rules())
    assert play.mp("conan", play.state.model("dragon").area) is None


def test_the_tacticians_play_a_changed_scene():
    rules = conan_rules(*SWAPPED, "scenario.last_turn=3")
    for kinds in (TACTICIANS, ("random", "random")):
        for _, state in playing(rules, kinds, 0):
            rules.check(state)
