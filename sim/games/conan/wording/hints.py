"""The tactician's choice for a person, with a reason in a line."""

import numpy as np

from sim.games.conan import answers, forecast, odds
from sim.games.conan.bots import choose
from sim.games.conan.rules import HEROES, ConanAction, Kind, Rules, State, Step, conditions, moving, rolling
from sim.games.conan.rules.roster import plural
from sim.games.conan.rules.rulebook import successes_needed
from sim.games.conan.wording.captions import GISTS, label, name
from sim.games.conan.wording.options import percent

_WAYS = (Kind.MOVE, Kind.TELEPORT)
_VERBS = {
    Kind.AGGRESSIVE: "Act",
    Kind.CAUTIOUS: "Rest",
    Kind.CATCH: "Catch it",
    Kind.REINFORCE: "Return in {area}",
}
_REASONS = {
    Kind.BURN: "the Dragon's tile becomes the dearest to activate",
    Kind.POISON: "its next wound takes a die from the Dragon's attack",
    Kind.DREDGE: "the tiles behind it cost less",
    Kind.DROP: "it is the card that will be missed least",
    Kind.REINFORCE: "that is the cheapest Pict, as near to a hero as may be",
    Kind.STRIKE: "the blow does most there",
    Kind.CAUTIOUS: "the extra gems will do more later than acting does now",
    Kind.AGGRESSIVE: "acting now does more than the extra gems would later",
}


def suggestion(rules: Rules, state: State) -> ConanAction:
    """Return the one sensible answer, or else what the tactician would do for whoever must decide."""
    return answers.obvious(rules, state) or choose("tactician", rules, state, np.random.default_rng(0))


def hint(rules: Rules, state: State, action: ConanAction) -> str:
    """Return one line that names an action and says why it is worth taking."""
    who = f" for {name(rules, action.actor)}" if action.actor else ""
    what = _VERBS.get(action.kind, "").format(area=name(rules, action.area)) or label(rules, state, action)
    cost = f" for {plural(action.gems, 'gem')}" * bool(action.gems)
    return f"Hint{who}: {what}{cost}, since {_reason(rules, state, action)}."


def _reason(rules: Rules, state: State, action: ConanAction) -> str:
    if action.kind in _REASONS:
        return _REASONS[action.kind]
    if plan := rules.planned(state, action):
        deed, dice = plan
        if not deed.target:
            prize = "it may hold a Javelin, and opens" if deed.kind == "chest" else "it gets there"
            return f"{prize} {percent(forecast.manipulation(rules, state, deed, dice))} of the time"
        chances = forecast.attack(rules, state, deed, dice)
        unguarded = " if not guarded" * (deed.kind != "withering")
        if state.model(deed.target).life == 1:
            return f"it kills {percent(sum(chances[1:]))} of the time{unguarded}"
        return f"it does {odds.mean(chances):.1f} wounds on average{unguarded}"
    if state.step == Step.GUARD:
        return _guard(rules, state, action)
    if state.step == Step.REROLL:
        return _reroll(rules, state, action)
    if action.kind in _WAYS:
        return _way(rules, state, action)
    return _other(rules, state, action)


def _guard(rules: Rules, state: State, action: ConanAction) -> str:
    unguarded, guarded = (
        odds.mean(forecast.guard(rules, state, answer)) for answer in (ConanAction(Kind.DECLINE), action)
    )
    if action.gems:
        return f"it cuts the wounds to expect from {unguarded:.1f} to {guarded:.1f}"
    return "the gems are worth more than the wounds that they would stop"


def _reroll(rules: Rules, state: State, action: ConanAction) -> str:
    roll, goal = rolling.roll_of(state), successes_needed(rules, state)
    if action.die is None:
        short = goal is not None and rolling.successes(rules, roll) < goal
        return "a reroll is too unlikely to help" if short else "no reroll gains enough for its risk and cost"
    die = roll.dice[action.die]
    better = sum(face > rolling.shown(rules, die) for face in rules.faces[die.colour])
    return f"{'it is free, and ' * (not action.gems)}{better} faces in 6 are better"


def _way(rules: Rules, state: State, action: ConanAction) -> str:
    """Explain a move by what the model would do next, or else by whom it nears or leaves."""
    model, after = action.actor or "", rules.apply(state, action)
    then = suggestion(rules, after)
    if then.actor == model and then.kind not in _WAYS:
        text = label(rules, after, then)
        return f"from there it can {'cast ' + text if then.spell else text[0].lower() + text[1:]}"
    if targets := _in_range(rules, after, model, action.area):
        return f"that brings {name(rules, targets[0])} within reach"
    if action.area in state.chests and rules.is_hero(model):
        return "there is a chest"
    if rules.is_hero(model):
        goals = {"the Dragon": [conditions.area_of(state, rules.dragon)], "a chest": [*state.chests]}
    else:
        goals = {"the heroes": [conditions.area_of(state, h) for h in conditions.living_heroes(rules, state)]}
    gains = {goal: _mp(rules, state, model, at) - _mp(rules, after, model, at) for goal, at in goals.items()}
    goal = max(gains, key=lambda goal: gains[goal])
    if gains[goal] > 0:
        return f"that is nearer to {goal}"
    return "the heroes have farther to come" if model == rules.dragon else "it is better placed for next turn"


def _in_range(rules: Rules, state: State, model: str, area: int | None) -> list[str]:
    """Return the enemies that a model could attack from an area: in sight for an archer, or else in melee."""
    assert area, "the model is alive"
    if rules.is_hero(model) or not rules.tile_of(model).ranged:
        return conditions.within_reach(rules, state, model, area)
    seen = conditions.in_sight(rules, state, area)
    return [enemy for other in seen for enemy in conditions.enemies(rules, state, model, other)]


def _mp(rules: Rules, state: State, model: str, areas: list[int]) -> int:
    routes = moving.routes(rules, state, model, blocking=False)
    return min((routes[area].mp for area in areas if area in routes), default=moving.FAR)


def _other(rules: Rules, state: State, action: ConanAction) -> str:
    if action.kind == Kind.END_TURN:
        if state.side != HEROES and state.marker >= rules.scenario.last_turn:
            return "that wins the game"
        return "the gems that are left will do more in guarding, or next turn"
    if action.kind == Kind.ACTIVATE:
        return _activation(rules, state, action)
    if action.kind == Kind.CAST:
        return "enemies then cannot hold it" if action.spell == "eel-skin" else "each spell then costs 1 more"
    if action.kind == Kind.DECLINE:
        return "it is not worth its load" if action.card else "no Pict is worth bringing back"
    return f"it is {GISTS.get(rules.cards[action.card or ''].special, 'worth carrying')}"


def _activation(rules: Rules, state: State, action: ConanAction) -> str:
    if action.tile not in rules.units:
        return "it brings dead Picts back"
    after = rules.apply(state, action)
    units = conditions.may_act(rules, after)
    near = [
        unit
        for unit in units
        if any(
            _in_range(rules, after, unit, area)
            for area in (after.model(unit).area, *(way.area for way in moving.moves(rules, after, unit)))
        )
    ]
    if near:
        return f"{len(near)} of its models can get a hero within reach"
    return "it does most for its cost" if units else "the tiles behind it then cost less"
