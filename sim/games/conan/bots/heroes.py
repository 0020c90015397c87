"""The tactician's heroes: each weighs every place in reach with the best use of gems there."""

from collections.abc import Iterator
from typing import NamedTuple

from sim.games.conan import forecast
from sim.games.conan.bots import outlook
from sim.games.conan.bots.appraisal import Appraisal
from sim.games.conan.rules import (
    Action,
    Kind,
    State,
    attacking,
    defending,
    handling,
    magic,
    moving,
    river,
    standing,
    turns,
)

CHEST = 2.2  # what a chest's card is worth, with turns left to use it
_CHEST_GEMS = 3
_JAVELIN_KEPT = 1.2  # what a Javelin is worth if it is saved for a better throw
_JINX = 0.4  # of standing where the Dragon loses its rerolls
# Deeds in the order that they are done. Melee is last, so that the gems left over can pay for its rerolls.
_ORDER = (Kind.PICK_UP, Kind.POISON, Kind.BURN, Kind.OPEN, Kind.CAST, Kind.RANGED, Kind.MELEE)


class Plan(NamedTuple):
    worth: float
    first: Action | None


def stance(judge: Appraisal, choices: tuple[Action, ...]) -> Action:
    rules, state = judge.rules, judge.state
    aggressive, cautious = choices
    hero = aggressive.actor or ""
    rested, ready = (turns.take_stance(rules, state, action) for action in (cautious, aggressive))
    gems, way = ready.gems_of(hero), min(judge.ways[hero], outlook.FAR)
    # The outlook knows of paid rerolls, and a plan knows of chests and Picts.
    modelled = judge.outlook(hero).acting.item(judge.turns_left, gems.alive, gems.reserve, way)
    modelled += judge.prospect(hero, 0, way) - judge.outlook(hero).waiting.item(
        judge.turns_left, gems.alive, 0, way
    )
    resting = _ahead(judge, rested, hero)[rested.gems_of(hero).reserve]
    return aggressive if modelled >= resting or plan(judge, ready, hero).worth >= resting else cautious


def act(judge: Appraisal) -> Action:
    for hero in standing.may_act(judge.rules, judge.state):
        if first := plan(judge, judge.state, hero).first:
            return first
    return Action(Kind.END_TURN)


def plan(judge: Appraisal, state: State, hero: str) -> Plan:
    rules, now = judge.rules, state.model(hero)
    best = _plan_here(judge, state, hero)
    cheapest: dict[int | None, Action] = {}
    for way in (*moving.moves(rules, state, hero), *magic.teleports(rules, state, hero)):
        if (
            way.area
            and way.gems <= _CHEST_GEMS + 1
            and way.gems < cheapest.get(way.area, way._replace(gems=99)).gems
        ):
            cheapest[way.area] = way
    gems = state.gems_of(hero)
    for area, way in cheapest.items():
        there = state.with_model(hero, area=area, walked=now.walked + 1)
        there = there.with_gems(hero, gems.but(reserve=gems.reserve - way.gems)) if way.gems else there
        worth = _plan_here(judge, there, hero).worth - 0.001 * len(way.path)
        if worth > best.worth:
            best = Plan(worth, way)
    return best


def _plan_here(judge: Appraisal, state: State, hero: str) -> Plan:
    """The best set of deeds, at most one of each kind, that the hero's Reserve can pay for."""
    reserve = state.gems_of(hero).reserve
    by_kind: dict[Kind, dict[int, Plan]] = {}
    for worth, action in _deeds(judge, state, hero):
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
    staying = _ahead(judge, state, hero)
    # A hero who acts before the first step keeps the base MP, and can still walk on.
    free = 0 if state.model(hero).walked or len(plans) == 1 else moving.base_mp(judge.rules, state, hero)
    leaving = _ahead(judge, state, hero, free) if free else staying
    return max(
        (
            Plan(p.worth + (leaving if spent else staying)[reserve - spent], p.first)
            for spent, p in plans.items()
        ),
        key=lambda candidate: candidate.worth,
    )


def _ahead(judge: Appraisal, state: State, hero: str, head_start: int = 0) -> list[float]:
    """The worth of the turns to come, by the gems kept, going straight to the Dragon or by way of a chest."""
    area, kept = standing.area_of(state, hero), range(state.gems_of(hero).reserve + 1)
    way = max(0, judge.way_in(state, hero) - head_start)
    jinx = _JINX * judge.horizon * (area == judge.lair and "jinx" in judge.rules.profiles[hero].skills)
    worths = [judge.prospect(hero, gems, way) + jinx for gems in kept]
    for chest in state.chests if judge.turns_left > 1 else ():
        there = judge.distance(hero, area, chest)
        rivals = (judge.distance(h, standing.area_of(state, h), chest) for h in judge.heroes if h != hero)
        if there <= min(rivals, default=there) and area != judge.lair:
            # However near the chest is, opening it ends one turn's free movement.
            detour = max(
                there + judge.delay(state, hero, area) - head_start, judge.rules.profiles[hero].movement
            )
            detour += judge.way(hero, chest, judge.lair, state.wrecked)
            for gems in kept:
                via = (
                    judge.prospect(hero, gems, detour)
                    + (CHEST * 0.8 - _CHEST_GEMS * _price(judge, hero))
                    - 0.01 * there
                )
                worths[gems] = max(worths[gems], via)
    return worths


def _price(judge: Appraisal, hero: str) -> float:
    """What one of the hero's gems does on average."""
    life = judge.state.model(hero).life
    return (judge.prospect(hero, life, 0) - judge.prospect(hero, 0, 0)) / life


def _deeds(judge: Appraisal, state: State, hero: str) -> Iterator[tuple[float, Action]]:
    rules, area = judge.rules, standing.area_of(state, hero)
    weighed: dict[tuple[str | None, int | None], str] = {}  # one model stands for its like in an area
    for action in (*attacking.attacks(rules, state, hero), *magic.targeted(rules, state, hero)):
        target = action.target or ""
        if action.spell == "eel-skin":
            yield _eel_skin(judge, state, target), action
            continue
        first = weighed.setdefault((rules.profiles[target].tile, state.model(target).area), target)
        if target == first and _sensible(judge, action) and (planned := rules.planned(state, action)):
            kept = _JAVELIN_KEPT * bool(judge.turns_left and defending.pierces(rules, planned[0]))
            yield judge.attack(state, *planned) - kept, action
    spare = handling.spare_gems(rules, state, hero)
    for gems in range(1, spare + 1) if area in state.chests else ():
        action = Action(Kind.OPEN, hero, area=area, gems=gems)
        yield (
            forecast.manipulation(rules, state, *handling.planned(rules, state, action)) * chest(judge),
            action,
        )
    for action in handling.simple(rules, state, hero) if spare else ():
        yield _handling(judge, state, action), action


def _eel_skin(judge: Appraisal, state: State, friend: str) -> float:
    """It frees a friend who is held up, and can still move this turn."""
    if friend not in standing.may_act(judge.rules, state) or not moving.base_mp(judge.rules, state, friend):
        return 0
    return 0.5 * judge.delay(state, friend, standing.area_of(state, friend)) * bool(judge.ways[friend])


def chest(judge: Appraisal) -> float:
    return CHEST * min(1.0, 0.3 + judge.turns_left / 3)


def _sensible(judge: Appraisal, action: Action) -> bool:
    """Javelins are for the Dragon, and other weapons stay in hand until the last blow is struck."""
    if action.kind != Kind.RANGED or not action.card:
        return True
    card, at_dragon = judge.rules.cards[action.card], action.target == judge.rules.dragon
    if card.special == "javelin":
        return at_dragon
    struck = judge.state.gems_of(action.actor).exerted.get("melee") or judge.ways[action.actor or ""]
    return not card.thrown or bool(at_dragon and not judge.turns_left and struck)


def _handling(judge: Appraisal, state: State, action: Action) -> float:
    rules, hero = judge.rules, action.actor or ""
    if action.kind == Kind.BURN:
        return 0.7 * (len(state.river) - river.cost(state, rules.dragon)) * bool(judge.turns_left)
    if action.kind == Kind.POISON and action.card:
        room = state.poison < rules.scenario.poison_limit and judge.turns_left
        card = rules.cards[action.card]
        in_use = card.melee or card.special == "javelin"
        return (2.0 + (card.special == "javelin")) * bool(room and in_use)
    if action.kind == Kind.PICK_UP and action.card:
        return keeping(judge, state, hero, action.card)
    return 0


def keeping(judge: Appraisal, state: State, hero: str, key: str) -> float:
    """What a card is worth to a hero who does not have it."""
    rules, card = judge.rules, judge.rules.cards[key]
    sheet = rules.scene.heroes[hero]
    if standing.load(rules, state, hero) + card.encumbrance >= min((sheet.max_load + 1, *sheet.slowed_at)):
        return 0
    laden = state.with_card(key, "hero", hero)
    if hero in judge.casters and not standing.has_skill(rules, laden, hero, "spell-caster"):
        return 0
    if card.special:
        return 2.0
    arms = [
        max(
            outlook.gains(rules, hero, tuple(filter(None, cards)), False)[-1]
            for cards in attacking.melee_weapons(rules, each, hero)
        )
        for each in (state, laden)
    ]
    return (arms[1] - arms[0]) * (1 + judge.turns_left / 2) + bool(card.armour) * judge.horizon
