"""The heroes' plans: each hero weighs every place in reach with the best use of gems there."""

from collections.abc import Callable, Collection, Iterable, Iterator

from sim.games.conan import forecast
from sim.games.conan.bots import damage_model
from sim.games.conan.bots.evaluation import END_TURN, BotPlan, Evaluation, best
from sim.games.conan.rules import (
    ConanAction,
    Kind,
    State,
    attacking,
    conditions,
    defending,
    handling,
    magic,
    moving,
    river,
    turns,
)

_FREED = 0.5  # Each MP that Eel Skin saves is worth so many wounds on the Dragon.
_MOST_ON_A_PICT = 4  # A hero spends at most so many gems on one attack on a Pict.
_LIKELY = 0.5  # an Elixir is not wasted on a weapon with less chance than this of wounding the Dragon

_CHEST_GEMS = 3  # Opening a chest usually takes so many gems.
_CHEST_CHANCE = 0.8  # So many gems open it with this chance.
_DEAREST_WAY = 4  # A Teleportation that costs more gems than this leaves too few to use on arrival.
_JAVELIN_MP = 1.0  # the worth of each MP between a Javelin and sight of the Dragon, with one turn left
_IDLE = BotPlan(0, None)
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


def deeds(evaluation: Evaluation, state: State, hero: str) -> Iterator[tuple[float, ConanAction]]:
    """Yield the attacks, spells and Manipulations to consider from where a hero stands, with their worth."""
    rules, area = evaluation.rules, conditions.area_of(state, hero)
    for action in _attacks(evaluation, state, hero):
        deed, dice = attacking.planned(rules, state, action)
        kept = _javelin_kept(evaluation, hero) if defending.pierces(rules, deed) else 0
        yield evaluation.attack(state, deed, dice) - kept, action
    for action in magic.targeted(rules, state, hero):
        if action.spell == "eel-skin":
            yield _eel_skin(evaluation, state, action.target or ""), action
        elif action.spell in magic.HARMFUL:
            yield evaluation.attack(state, *magic.planned(rules, state, action)), action
    spare = handling.spare_gems(rules, state, hero)
    for gems in range(1, spare + 1) if area in state.chests else ():
        action = ConanAction(Kind.OPEN, hero, area=area, gems=gems)
        chance = forecast.manipulation(rules, state, *handling.planned(rules, state, action))
        yield chance * chest(evaluation), action
    for action in handling.simple_manipulations(rules, state, hero) if spare else ():
        yield _handling(evaluation, state, action), action


def _eel_skin(evaluation: Evaluation, state: State, friend: str) -> float:
    """Return the worth of Eel Skin, which frees a friend who is held up and can still move this turn."""
    if friend not in conditions.may_act(evaluation.rules, state) or not moving.base_mp(
        evaluation.rules, state, friend
    ):
        return 0
    return (
        _FREED
        * evaluation.delay(state, friend, conditions.area_of(state, friend))
        * bool(evaluation.ways[friend])
    )


def chest(evaluation: Evaluation) -> float:
    """Return the worth of opening a chest, which falls as the turns run out."""
    return evaluation.weights.chest * min(1.0, 0.3 + evaluation.turns_left / 3)


def _attacks(evaluation: Evaluation, state: State, hero: str) -> Iterator[ConanAction]:
    """Yield the legal attacks that are worth weighing: in melee, only those with the best weapons."""
    rules = evaluation.rules
    if near := attacking.targets(rules, state, hero, Kind.MELEE):
        first, second, *_ = *evaluation.weapons(state, hero), None, None
        counts = attacking.gem_counts(rules, state, hero, Kind.MELEE)
        for target in _unlike(evaluation, near):
            for gems in counts if target == rules.dragon else counts[:_MOST_ON_A_PICT]:
                yield ConanAction(Kind.MELEE, hero, target, card=first, second_card=second, gems=gems)
    for card in state.held_by(hero):
        if rules.cards[card].ranged and (allowed := _ranged_targets(evaluation, hero, card)):
            seen = [each for each in attacking.targets(rules, state, hero, Kind.RANGED) if each in allowed]
            for target in _unlike(evaluation, seen):
                for gems in attacking.gem_counts(rules, state, hero, Kind.RANGED):
                    yield ConanAction(Kind.RANGED, hero, target, card=card, gems=gems)


def _unlike(evaluation: Evaluation, units: list[str]) -> Iterable[str]:
    """Return one unit to stand for all of its tile in its area."""
    first: dict[tuple[str | None, int | None], str] = {}
    for unit in units:
        first.setdefault((evaluation.rules.profiles[unit].tile, evaluation.state.model(unit).area), unit)
    return first.values()


def _ranged_targets(evaluation: Evaluation, hero: str, key: str) -> Collection[str]:
    """Return the enemies that are worth a ranged attack with a card, given what it would throw away.

    Javelins are for the Dragon, and other weapons stay in hand until the last blow is struck.
    """
    rules, card = evaluation.rules, evaluation.rules.cards[key]
    if card.special == "javelin":
        return (rules.dragon,)
    if not card.thrown:
        return rules.foes[hero]
    struck = evaluation.state.gems_of(hero).exerted.get("melee") or evaluation.ways[hero]
    return (rules.dragon,) if struck and not evaluation.turns_left else ()


def _javelin_kept(evaluation: Evaluation, hero: str) -> float:
    """Return the worth of saving a Javelin, which falls with the turns left and with its bearer's life."""
    health = evaluation.state.model(hero).life / evaluation.rules.profiles[hero].life
    return evaluation.weights.javelin_kept * evaluation.horizon * health


def _handling(evaluation: Evaluation, state: State, action: ConanAction) -> float:
    rules, hero, card = evaluation.rules, action.actor or "", action.card or ""
    if action.kind == Kind.BURN:
        dearer = len(state.river) - river.cost(state, rules.dragon)
        return evaluation.weights.fetish * dearer * bool(evaluation.turns_left)
    if action.kind == Kind.POISON:
        return _poisoning(evaluation, state, hero, [card])
    if action.kind == Kind.PICK_UP:
        return keeping(evaluation, state, hero, card)
    if rules.cards[card].special != "elixir":
        return 0
    giver, taker = (hero, action.target or "") if action.kind == Kind.GIVE else (action.target or "", hero)
    if _poisoning(evaluation, state, giver, state.held_by(giver)):
        return 0
    # The other half of the worth is counted when the Elixir is used.
    return _poisoning(evaluation, state, taker, state.held_by(taker)) / 2


def _poisoning(evaluation: Evaluation, state: State, hero: str, cards: list[str]) -> float:
    """Return the worth of an Elixir on the best of these cards of a hero's."""
    rules, weapons = evaluation.rules, evaluation.weapons(state, hero)
    chance = max((damage_model.wound_chance(rules, hero, card, weapons) for card in cards), default=0)
    useful = chance >= _LIKELY and state.poison < rules.scenario.poison_limit and evaluation.turns_left
    return evaluation.weights.poison * chance if useful else 0


def keeping(evaluation: Evaluation, state: State, hero: str, key: str) -> float:
    """Return what a card is worth to a hero who does not have it."""
    rules, card = evaluation.rules, evaluation.rules.cards[key]
    sheet = rules.scene.heroes[hero]
    if conditions.load(rules, state, hero) + card.encumbrance >= min((sheet.max_load + 1, *sheet.slowed_at)):
        return 0
    laden = state.with_card(key, "hero", hero)
    if hero in evaluation.casters and not conditions.has_skill(rules, laden, hero, "spell-caster"):
        return 0
    if card.special:
        return evaluation.weights.find
    better = evaluation.gains(laden, hero)[-1] - evaluation.gains(state, hero)[-1]
    return better * (1 + evaluation.turns_left / 2) + bool(card.armour) * evaluation.horizon


def stances(evaluation: Evaluation) -> list[BotPlan]:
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
    return [BotPlan(modelled, aggressive), BotPlan(resting, cautious)]


def plans(evaluation: Evaluation) -> list[BotPlan]:
    """Return the plans of the first hero who does best not to stand idle, or else the turn's end."""
    for hero in conditions.may_act(evaluation.rules, evaluation.state):
        options = list(_plans(evaluation, evaluation.state, hero))
        if best(options).first:
            return options
    return [END_TURN]


def _plans(evaluation: Evaluation, state: State, hero: str) -> Iterator[BotPlan]:
    """Yield a hero's plans: each way of acting here, and the best for each area in reach."""
    rules, now = evaluation.rules, state.model(hero)
    yield from _plans_here(evaluation, state, hero)
    cheapest: dict[int | None, ConanAction] = {}
    ways = (*moving.moves(rules, state, hero), *magic.teleports(rules, state, hero))
    for way in sorted(ways, key=lambda way: way.gems):
        if way.gems <= _DEAREST_WAY:
            cheapest.setdefault(way.area, way)
    gems = state.gems_of(hero)
    for area, way in cheapest.items():
        there = state.with_model(hero, area=area, walked=now.walked + 1)
        there = there.with_gems(hero, gems.replace(reserve=gems.reserve - way.gems)) if way.gems else there
        worth = max(plan.worth for plan in _plans_here(evaluation, there, hero))
        yield BotPlan(worth - 0.001 * len(way.path), way)


def _plans_here(evaluation: Evaluation, state: State, hero: str) -> list[BotPlan]:
    """Return the best set of deeds, at most one of each kind, for each number of gems that the hero has."""
    reserve = state.gems_of(hero).reserve
    by_kind: dict[Kind, dict[int, BotPlan]] = {}
    for worth, action in deeds(evaluation, state, hero) if reserve else ():
        options = by_kind.setdefault(action.kind, {})
        if worth > options.get(action.gems, _IDLE).worth:
            options[action.gems] = BotPlan(worth, action)
    sets = {0: _IDLE}
    for kind in filter(by_kind.__contains__, _ORDER):
        for spent, before in list(sets.items()):
            for gems, option in by_kind[kind].items():
                worth = before.worth + option.worth
                if spent + gems <= reserve and worth > sets.get(spent + gems, _IDLE).worth:
                    sets[spent + gems] = BotPlan(worth, before.first or option.first)
    staying = _future(evaluation, state, hero)
    # A hero who acts before the first step keeps the base MP, and can still walk on.
    free = 0 if state.model(hero).walked or len(sets) == 1 else moving.base_mp(evaluation.rules, state, hero)
    leaving = _future(evaluation, state, hero, free) if free else staying
    return [
        BotPlan(worth + (leaving if spent else staying)(reserve - spent), first)
        for spent, (worth, first) in sets.items()
    ]


def _future(evaluation: Evaluation, state: State, hero: str, head_start: int = 0) -> Callable[[int], float]:
    """Return the worth of the turns to come, as a function of the gems kept.

    The hero goes straight to the Dragon or by way of a chest, whichever is better.
    """
    weights, area = evaluation.weights, conditions.area_of(state, hero)
    way = max(0, evaluation.way_in(state, hero) - head_start)
    jinxes = area == evaluation.lair and "jinx" in evaluation.rules.profiles[hero].skills
    # Each course is its MP and the worth that it adds.
    courses = [(way, weights.jinx * evaluation.horizon * jinxes)]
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
