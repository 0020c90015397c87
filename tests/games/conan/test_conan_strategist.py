"""The strategist's search. tools/bench/conan.py measures how often it wins."""

from collections import Counter
from functools import partial

import numpy as np
import pytest
from conan_helpers import PARKED, SWAPPED, Play, conan_rules

from sim.games.conan.bots import choose, played_by, playing, strategist, tactician
from sim.games.conan.bots.evaluation import STRATEGIST
from sim.games.conan.definition import SEATING
from sim.games.conan.rules import HEROES, OVERLORD, Kind, Rules, Step, from_json, to_json
from tools import conan_fit
from tools.bench import conan as benchmark


def choice(rules, state, seed=0):
    return choose("strategist", rules, state, np.random.default_rng(seed))


@pytest.fixture(scope="module")
def game():
    """Each action of a short game between strategists, with the state in which it was chosen."""
    rules = conan_rules("scenario.last_turn=3", "tiles.dragon.life=8")
    steps = list(playing(rules, ("strategist", "strategist"), 0))
    states = [rules.start(), *(state for _, state in steps)]
    return rules, [(state, action) for state, (action, _) in zip(states, steps, strict=False) if action]


def test_it_is_the_windows_opponent():
    assert SEATING.opponent == "strategist"


def test_the_search_overrules_the_weights_on_both_sides(game):
    rules, decisions = game
    overruled = {
        state.side
        for state, action in decisions
        if action != tactician.choose(rules, state, STRATEGIST[rules.decider(state)])
    }
    assert overruled == {HEROES, OVERLORD}


def test_the_same_state_and_seed_give_the_same_action_in_a_fresh_game(game):
    rules, decisions = game
    fresh = Rules(rules.scene)
    for state in [state for state, _ in decisions if state.step == Step.ACT][::8]:
        assert choice(fresh, from_json(to_json(state)), 7) == choice(rules, state, 7)


def test_the_search_draws_nothing_from_the_games_dice():
    def first_throw(overlord):
        rules = conan_rules(*PARKED, "setup.tiles.blue-hunters=[27]")
        policies = [lambda rules, state, _: rules.legal(state)[-1], overlord]  # the heroes do nothing
        steps = played_by(rules, policies, 3)
        return next([die.face for die in state.roll.dice] for action, state in steps if not action)

    def after_a_search(rules, state, rng):
        strategist.choose(rules, state, rng)
        return tactician.choose(rules, state)

    assert first_throw(after_a_search) == first_throw(lambda rules, state, _: tactician.choose(rules, state))


def test_the_trials_sample_every_card_and_face_evenly():
    opening = Play({"conan": 14}).do(Kind.OPEN, gems=1)
    rules, throwing = opening.rules, opening.state
    drawing = opening.roll(2).state
    faces = Counter(strategist._Luck(seed).settle(rules, throwing).roll.dice[0].face for seed in range(600))
    cards = Counter(strategist._Luck(seed).settle(rules, drawing).deed.cards for seed in range(600))
    assert list(faces.values()) == pytest.approx([100] * 6, abs=30)
    assert list(cards.values()) == pytest.approx([150] * 4, abs=35)


def test_it_finishes_a_dying_dragon():
    play = Play({"conan": 17}, cautious=("belit", "pelias")).gems(None, reserve=0, fatigue=11)
    state = play.state.with_model("dragon", life=1)
    state = play.rules.apply(state, choice(play.rules, state))
    assert choice(play.rules, state).target == "dragon"


def test_the_chance_of_winning_follows_life_gems_and_time():
    rules = conan_rules()
    start = rules.start()
    chance = strategist.estimate(rules, start)
    assert 0.2 < chance < 0.8
    assert strategist.estimate(rules, start.with_model("dragon", life=10)) > chance
    assert strategist.estimate(rules, start.replace(overlord=start.overlord.replace(reserve=0))) > chance
    assert strategist.estimate(rules, start.with_model("conan", area=None, life=0)) < chance
    assert strategist.estimate(rules, start.replace(marker=5)) < chance
    assert strategist.estimate(rules, start.replace(marker=7, side=OVERLORD)) == 0


def test_it_plays_a_changed_scene_by_the_rules():
    rules = conan_rules(*SWAPPED, "scenario.last_turn=2")
    for _, state in playing(rules, ("strategist", "strategist"), 0):
        rules.check(state)
    assert state.winner


def test_the_fit_finds_that_the_dragons_life_is_bad_for_the_heroes():
    assert all(found.dragon_life < 0 for found in conan_fit.fit(games=8).values())


def test_the_benchmarks_openings_do_what_they_say():
    rules = conan_rules()

    def first_turn(opening):
        steps = played_by(rules, [benchmark.OPENINGS[opening], partial(choose, "tactician")], 0)
        for action, state in steps:
            if state.turns:
                return
            yield from [action] if action else []

    assert [action.kind for action in first_turn("all-rest")] == [Kind.CAUTIOUS] * 3
    rush = list(first_turn("all-rush"))[3:6]
    assert [(action.kind, action.actor) for action in rush] == [(Kind.MOVE, hero) for hero in rules.heroes]
    assert all(action.gems for action in rush)
    assert list(first_turn("last-first"))[3].actor == "pelias"
