"""The heroes' plans: each hero weighs every place in reach with the best use of gems there."""

from collections.abc import Callable, Iterator

from sim.games.conan.bots import damage_model, hero_options
from sim.games.conan.bots.evaluation import END_TURN, Evaluation, Plan, best
from sim.games.conan.rules import Action, Kind, State, conditions, magic, moving, turns

_CHEST_GEMS = 3  # what opening one usually takes
_CHEST_CHANCE = 0.8  # and how often that works
_DEAREST_WAY = 4  # gems; a longer jump leaves too few to use on arrival
_JAVELIN_MP = 1.0  # the worth of each MP between a Javelin and sight of the Dragon, with one turn left
_IDLE = Plan(0, None)
# Deeds in the order that they are done. Melee is last, so that the gems left over can pay for its rerolls.
_ORDER = (
    Kind.PICK_UP,
    Kind.TAKE,
    Kind.GIVE,
    Kind.POISON,
    Kind.BURN,
    Kind.OPEN,
    Kind.CAST,
    Kind.RANGED,
    Kind.MELEE,
)


def stances(evaluation: Evaluation) -> list[Plan]:
    """Return the next hero's two stances with their worth, Aggressive first."""
    rules, state = evaluation.rules, evaluation.state
    aggressive, cautious = turns.stances(rules, state)
    hero = aggressive.actor or ""
    rested, ready = (turns.take_stance(rules, state, action) for action in (cautious, aggressive))
    gems, way = ready.gems_of(hero), min(evaluation.ways[hero], damage_model.FAR)
    # The damage model knows of paid rerolls, and a plan knows of chests and Picts.
    waiting, acting = evaluation.damage_tables(hero)
    modelled = acting.item(evaluation.turns_left, gems.alive, gems.reserve, way)
    modelled += evaluation.prospect(hero, 0, way) - waiting.item(evaluation.turns_left, gems.alive, 0, way)
    modelled += _place(evaluation, state, hero)
    resting = _future(evaluation, rested, hero)(rested.gems_of(hero).reserve)
    resting += evaluation.weights.rest * evaluation.horizon
    if modelled < resting:
        modelled = max(modelled, *(plan.worth for plan in _plans(evaluation, ready, hero)))
    return [Plan(modelled, aggressive), Plan(resting, cautious)]


def plans(evaluation: Evaluation) -> list[Plan]:
    """Return the plans of the first hero who does best not to stand idle, or else the turn's end."""
    for hero in conditions.may_act(evaluation.rules, evaluation.state):
        options = list(_plans(evaluation, evaluation.state, hero))
        if best(options).first:
            return options
    return [END_TURN]


def _plans(evaluation: Evaluation, state: State, hero: str) -> Iterator[Plan]:
    """Yield a hero's plans: each way of acting here, and the best for each area in reach."""
    rules, now = evaluation.rules, state.model(hero)
    yield from _plans_here(evaluation, state, hero)
    cheapest: dict[int | None, Action] = {}
    ways = (*moving.moves(rules, state, hero), *magic.teleports(rules, state, hero))
    for way in sorted(ways, key=lambda way: way.gems):
        if way.gems <= _DEAREST_WAY:
            cheapest.setdefault(way.area, way)
    gems = state.gems_of(hero)
    for area, way in cheapest.items():
        there = state.with_model(hero, area=area, walked=now.walked + 1)
        there = there.with_gems(hero, gems.replace(reserve=gems.reserve - way.gems)) if way.gems else there
        worth = max(plan.worth for plan in _plans_here(evaluation, there, hero))
        yield Plan(worth - 0.001 * len(way.path), way)


def _plans_here(evaluation: Evaluation, state: State, hero: str) -> list[Plan]:
    """Return the best set of deeds, at most one of each kind, for each number of gems that the hero has."""
    reserve = state.gems_of(hero).reserve
    by_kind: dict[Kind, dict[int, Plan]] = {}
    for worth, action in hero_options.deeds(evaluation, state, hero) if reserve else ():
        options = by_kind.setdefault(action.kind, {})
        if worth > options.get(action.gems, _IDLE).worth:
            options[action.gems] = Plan(worth, action)
    sets = {0: _IDLE}
    for kind in filter(by_kind.__contains__, _ORDER):
        for spent, before in list(sets.items()):
            for gems, option in by_kind[kind].items():
                worth = before.worth + option.worth
                if spent + gems <= reserve and worth > sets.get(spent + gems, _IDLE).worth:
                    sets[spent + gems] = Plan(worth, before.first or option.first)
    staying = _future(evaluation, state, hero)
    # A hero who acts before the first step keeps the base MP, and can still walk on.
    free = 0 if state.model(hero).walked or len(sets) == 1 else moving.base_mp(evaluation.rules, state, hero)
    leaving = _future(evaluation, state, hero, free) if free else staying
    return [
        Plan(worth + (leaving if spent else staying)(reserve - spent), first)
        for spent, (worth, first) in sets.items()
    ]


def _future(evaluation: Evaluation, state: State, hero: str, head_start: int = 0) -> Callable[[int], float]:
    """Return the worth of the turns to come, as a function of the gems kept.

    The hero goes straight to the Dragon or by way of a chest, whichever is better.
    """
    weights, area = evaluation.weights, conditions.area_of(state, hero)
    way = max(0, evaluation.way_in(state, hero) - head_start)
    jinxes = area == evaluation.lair and "jinx" in evaluation.rules.profiles[hero].skills
    courses = [(way, weights.jinx * evaluation.horizon * jinxes)]  # each its MP, and what it adds
    for chest in state.chests if evaluation.turns_left > 1 and area != evaluation.lair else ():
        there = evaluation.distance(hero, area, chest)
        if there <= evaluation.nearest_rival(hero, chest):
            # However near the chest is, opening it ends one turn's free movement.
            detour = there + evaluation.delay(state, hero, area) - head_start
            detour = max(detour, evaluation.rules.profiles[hero].movement)
            detour += evaluation.way(hero, chest, evaluation.lair, state.wrecked)
            find = weights.chest * _CHEST_CHANCE - _CHEST_GEMS * _price(evaluation, hero) - 0.01 * there
            courses.append((detour, find))
    place = _place(evaluation, state, hero, head_start)
    return lambda gems: place + max([evaluation.prospect(hero, gems, mp) + more for mp, more in courses])


def _place(evaluation: Evaluation, state: State, hero: str, head_start: int = 0) -> float:
    """Return the worth of where a hero stands that the damage model misses: danger, and Javelins' range."""
    rules, weights, area = evaluation.rules, evaluation.weights, conditions.area_of(state, hero)
    if not evaluation.turns_left:
        return 0.0
    way = evaluation.way(hero, area, evaluation.lair, state.wrecked)
    loss = weights.haste * max(0, way - head_start)
    if weights.danger:
        loss += weights.danger * evaluation.danger(area) * evaluation.harm(hero, 1)
    if javelins := sum(rules.cards[card].special == "javelin" for card in state.held_by(hero)):
        to_sight = damage_model.ranges(rules, hero, area, state.wrecked)[evaluation.lair]
        loss += javelins * _JAVELIN_MP * max(0, to_sight - head_start) / evaluation.turns_left
    return -loss


def _price(evaluation: Evaluation, hero: str) -> float:
    """Return what one of the hero's gems does on average."""
    life = evaluation.state.model(hero).life
    return (evaluation.prospect(hero, life, 0) - evaluation.prospect(hero, 0, 0)) / life
