"""What holds in every state of seeded random games, and in any state that `check` lets in."""

import json
import random
from collections import Counter

import pytest
from conan_helpers import conan_rules

from sim.games.conan import bots, wording
from sim.games.conan.bots import play_out, playing
from sim.games.conan.rules import Kind, PendingDraw, PendingRoll, Step, conditions, from_json, to_json

RANDOM = ("random", "random")
# Everyone starts within reach of a fight and a chest, so that random play meets the rarer rules.
BRAWL = (
    "setup.heroes={conan=16, belit=16, pelias=15}",
    "setup.tiles={blue-hunters=[16,16], red-hunters=[15], archers=[8], warriors=[15], dragon=[16],"
    " zogar-sag=[15]}",
    "setup.chests=[15,16,8,17]",
    "scenario.chest_difficulty=1",
    "tiles.dragon.life=6",
    "tiles.dragon.armour=3",
)
MOST_STEPS = 5000


def outcomes(rules, state, most=None):
    """The states after each legal action, or after a few of them, or after one turn of chance."""
    match rules.chance(state):
        case PendingRoll(dice):
            return [rules.rolled(state, [face] * len(dice)) for face in (0, 5)]
        case PendingDraw(cards):
            return [rules.drew(state, card) for card in cards]
    legal = rules.legal(state)
    return [rules.apply(state, action) for action in legal[:: len(legal) // (most or 10_000) + 1]]


def play_checked(rules, seed, every=1):
    """Plays a random game, trying every legal action in one state of `every`. Returns the kinds played."""
    start, played = rules.start(), Counter()
    for step, (action, state) in enumerate(playing(rules, RANDOM, seed)):
        assert step < MOST_STEPS
        played[action and action.kind] += 1
        rules.check(state)
        for owner in (*rules.heroes, None):
            gems = state.gems_of(owner)
            assert min(gems.reserve, gems.fatigue, gems.wounds, *gems.boxes.values()) >= 0
            assert gems.alive + gems.wounds == start.gems_of(owner).alive
        assert [card.id for card in state.cards] == [card.id for card in start.cards]
        assert sum(card.place == "deck" for card in state.cards) == len(state.chests) + (
            state.step == Step.DRAW
        )
        legal = rules.legal(state)
        assert len(set(legal)) == len(legal)
        assert [bool(legal), bool(rules.chance(state)), bool(state.winner)].count(True) == 1
        assert bool(legal) == bool(rules.decider(state))
        assert len(legal) != 1 or state.step == Step.ACT
        if (step + seed) % every == 0:
            assert from_json(json.loads(json.dumps(to_json(state), sort_keys=True))) == state
            for after in outcomes(rules, state):
                rules.check(after)
    assert state.winner
    assert state.round <= rules.scenario.last_turn
    return played


def test_random_games_keep_the_invariants_and_between_them_play_every_kind_of_action():
    played = Counter()
    for seed in range(4):
        played += play_checked(conan_rules(), seed, every=25)
    for seed in range(30):
        played += play_checked(conan_rules(*BRAWL), seed, every=60)
    assert set(Kind) - set(played) <= {Kind.BURN, Kind.POISON}  # too rare; the scenario's tests play them


def test_a_seed_repeats_its_game_and_another_differs():
    one, again, other = (play_out(conan_rules(), RANDOM, seed) for seed in (1, 1, 2))
    assert one == again != other


def states(seeds):
    rules = conan_rules(*BRAWL)
    return rules, [state for seed in seeds for _, state in playing(rules, RANDOM, seed)]


def test_every_choice_has_words_and_every_refused_move_a_reason():
    rules, many = states(range(6))
    for state in many[::3]:
        assert wording.prompt(rules, state)
        legal = rules.legal(state)
        buttons = {(action.actor, wording.label(rules, state, action), action.gems) for action in legal}
        assert len(buttons) == len(legal)
        for action in {action.kind: action for action in legal}.values():
            assert wording.detail(rules, state, action).endswith(".")
            assert "None" not in wording.label(rules, state, action) + wording.detail(rules, state, action)
    for state in many[::25]:
        moves = {(action.actor, action.area) for action in rules.legal(state) if action.kind == Kind.MOVE}
        for model in (*conditions.may_act(rules, state), "dragon"):
            for area in rules.areas:
                assert bool(rules.why_not_move(state, model, area)) == ((model, area) not in moves)


def leaves(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from leaves(value)


def tampered(rules, state, rng):
    data = to_json(state)
    holder, key = rng.choice(list(leaves(rng.choice([data, {"": data["deed"] or data}])))[1:])
    names = [*rules.names, *Step, "heroes", "overlord", "hero", "area", "weapon", "deck", "chest", "beyond"]
    holder[key] = rng.choice([None, [], rng.randrange(-1, 30), rng.randrange(3), *rng.sample(names, 3)])
    return data


def test_a_tampered_state_is_refused_or_can_be_played():
    rules, many = states(range(4))
    rng, refused = random.Random(0), 0
    for _ in range(800):
        try:
            state = from_json(tampered(rules, rng.choice(many), rng))
            rules.check(state)
        except ValueError:
            refused += 1
            continue
        assert wording.prompt(rules, state)
        for after in outcomes(rules, state, most=3):
            rules.check(after)
        if rules.decider(state):
            assert bots.choose("tactician", rules, state, None) in rules.legal(state)
    assert 500 < refused < 800


@pytest.mark.parametrize("data", [None, [], {}, "state"])
def test_other_data_is_not_a_state(data):
    with pytest.raises(ValueError, match="state"):
        from_json(data)
