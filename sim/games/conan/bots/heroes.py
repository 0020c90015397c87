"""The tactician's heroes: each weighs every place in reach with the best use of gems there."""

from sim.games.conan.bots import damage_model, hero_options
from sim.games.conan.bots.evaluation import Evaluation, Plan
from sim.games.conan.rules import Action, Kind, State, conditions, magic, moving, turns

_CHEST_GEMS = 3  # what opening one usually takes
_CHEST_CHANCE = 0.8  # and how often that works
_DEAREST_WAY = 4  # gems; a longer jump leaves too few to use on arrival
_JINX = 0.4  # the worth of standing where the Dragon loses its rerolls
# Deeds in the order that they are done. Melee is last, so that the gems left over can pay for its rerolls.
_ORDER = (Kind.PICK_UP, Kind.POISON, Kind.BURN, Kind.OPEN, Kind.CAST, Kind.RANGED, Kind.MELEE)


def stance(evaluation: Evaluation, choices: tuple[Action, ...]) -> Action:
    """Choose Aggressive unless the hero would do more in the end by resting."""
    rules, state = evaluation.rules, evaluation.state
    aggressive, cautious = choices
    hero = aggressive.actor or ""
    rested, ready = (turns.take_stance(rules, state, action) for action in (cautious, aggressive))
    gems, way = ready.gems_of(hero), min(evaluation.ways[hero], damage_model.FAR)
    # The damage model knows of paid rerolls, and a plan knows of chests and Picts.
    waiting, acting = evaluation.damage_tables(hero)
    modelled = acting.item(evaluation.turns_left, gems.alive, gems.reserve, way)
    modelled += evaluation.prospect(hero, 0, way) - waiting.item(evaluation.turns_left, gems.alive, 0, way)
    resting = _future_worth(evaluation, rested, hero)[rested.gems_of(hero).reserve]
    return aggressive if modelled >= resting or plan(evaluation, ready, hero).worth >= resting else cautious


def act(evaluation: Evaluation) -> Action:
    """Return the first action of the first hero who has a plan, or else end the turn."""
    for hero in conditions.may_act(evaluation.rules, evaluation.state):
        if first := plan(evaluation, evaluation.state, hero).first:
            return first
    return Action(Kind.END_TURN)


def plan(evaluation: Evaluation, state: State, hero: str) -> Plan:
    """Return a hero's best plan: to act here, or to move or teleport and then act."""
    rules, now = evaluation.rules, state.model(hero)
    best = _plan_here(evaluation, state, hero)
    cheapest: dict[int | None, Action] = {}
    ways = (*moving.moves(rules, state, hero), *magic.teleports(rules, state, hero))
    for way in sorted(ways, key=lambda way: way.gems):
        if way.gems <= _DEAREST_WAY:
            cheapest.setdefault(way.area, way)
    gems = state.gems_of(hero)
    for area, way in cheapest.items():
        there = state.with_model(hero, area=area, walked=now.walked + 1)
        there = there.with_gems(hero, gems.replace(reserve=gems.reserve - way.gems)) if way.gems else there
        worth = _plan_here(evaluation, there, hero).worth - 0.001 * len(way.path)
        if worth > best.worth:
            best = Plan(worth, way)
    return best


def _plan_here(evaluation: Evaluation, state: State, hero: str) -> Plan:
    """Return the best set of deeds, at most one of each kind, that the hero's Reserve can pay for."""
    reserve = state.gems_of(hero).reserve
    by_kind: dict[Kind, dict[int, Plan]] = {}
    for worth, action in hero_options.deeds(evaluation, state, hero):
        options = by_kind.setdefault(action.kind, {})
        if worth > options.get(action.gems, Plan(0, None)).worth:
            options[action.gems] = Plan(worth, action)
    plans = {0: Plan(0, None)}
    for kind in filter(by_kind.__contains__, _ORDER):
        for spent, before in list(plans.items()):
            for gems, option in by_kind[kind].items():
                worth = before.worth + option.worth
                if spent + gems <= reserve and worth > plans.get(spent + gems, Plan(0, None)).worth:
                    plans[spent + gems] = Plan(worth, before.first or option.first)
    staying = _future_worth(evaluation, state, hero)
    # A hero who acts before the first step keeps the base MP, and can still walk on.
    free = 0 if state.model(hero).walked or len(plans) == 1 else moving.base_mp(evaluation.rules, state, hero)
    leaving = _future_worth(evaluation, state, hero, free) if free else staying
    totals = [
        Plan(worth + (leaving if spent else staying)[reserve - spent], first)
        for spent, (worth, first) in plans.items()
    ]
    return max(totals, key=lambda total: total.worth)


def _future_worth(evaluation: Evaluation, state: State, hero: str, head_start: int = 0) -> list[float]:
    """Return the worth of the turns to come, for each number of gems kept.

    The hero goes straight to the Dragon or by way of a chest, whichever is better.
    """
    area, kept = conditions.area_of(state, hero), range(state.gems_of(hero).reserve + 1)
    way = max(0, evaluation.way_in(state, hero) - head_start)
    jinx = (
        _JINX
        * evaluation.horizon
        * (area == evaluation.lair and "jinx" in evaluation.rules.profiles[hero].skills)
    )
    worths = [evaluation.prospect(hero, gems, way) + jinx for gems in kept]
    for chest in state.chests if evaluation.turns_left > 1 else ():
        there = evaluation.distance(hero, area, chest)
        rivals = (
            evaluation.distance(h, conditions.area_of(state, h), chest)
            for h in evaluation.heroes
            if h != hero
        )
        if there <= min(rivals, default=there) and area != evaluation.lair:
            # However near the chest is, opening it ends one turn's free movement.
            detour = there + evaluation.delay(state, hero, area) - head_start
            detour = max(detour, evaluation.rules.profiles[hero].movement)
            detour += evaluation.way(hero, chest, evaluation.lair, state.wrecked)
            find = hero_options.CHEST * _CHEST_CHANCE - _CHEST_GEMS * _price(evaluation, hero) - 0.01 * there
            worths = [max(worths[gems], evaluation.prospect(hero, gems, detour) + find) for gems in kept]
    return worths


def _price(evaluation: Evaluation, hero: str) -> float:
    """Return what one of the hero's gems does on average."""
    life = evaluation.state.model(hero).life
    return (evaluation.prospect(hero, life, 0) - evaluation.prospect(hero, 0, 0)) / life
