"""The Conan bots. tools/bench/conan.py measures their win rates over many more games."""

from collections import Counter

import numpy as np
import pytest
from conan_helpers import HUNTER, PARKED, WARRIOR, Play, conan_rules, conan_scene

from sim.games.conan.bots import choose, playout
from sim.games.conan.rules import Kind, Rules, from_json, to_json

TACTICIANS = ("tactician", "tactician")


def choice(play):
    return choose("tactician", play.rules, play.state, None)


@pytest.fixture(scope="module")
def games():
    return [list(playout.playing(conan_rules(), TACTICIANS, seed)) for seed in range(5)]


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
    assert [playout.play_out(conan_rules(), kinds, seed).winner for seed in range(5)].count(winner) >= 4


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


def test_the_tacticians_play_a_changed_scene():
    rules = conan_rules(
        *PARKED,
        "heroes.conan.equipment=[]",
        'heroes.belit.skills=["wall-wrecker", "blocking", "spell-caster"]',
        'heroes.belit.spells=["sets-bite", "magical-dizziness"]',
        "heroes.pelias.gems=5",
        'tiles.zogar-sag.spells=["teleportation", "withering", "eel-skin"]',
        "setup.tiles.zogar-sag=[25, 26]",
        "scenario.last_turn=3",
    )
    for kinds in (TACTICIANS, ("random", "random")):
        for _, state in playout.playing(rules, kinds, 0):
            rules.check(state)
