"""What a bot's hero can do in one place with weapons, spells and cards, and what each is worth."""

from collections.abc import Collection, Iterable, Iterator

from sim.games.conan import forecast
from sim.games.conan.bots import damage_model
from sim.games.conan.bots.evaluation import Evaluation
from sim.games.conan.rules import (
    Action,
    Kind,
    State,
    attacking,
    conditions,
    defending,
    handling,
    magic,
    moving,
    river,
)

_FREED = 0.5  # wounds on the Dragon, for each MP that Eel Skin saves
_MOST_ON_A_PICT = 4  # gems in one attack
_LIKELY = 0.5  # an Elixir is not wasted on a weapon with less chance than this of wounding the Dragon


def deeds(evaluation: Evaluation, state: State, hero: str) -> Iterator[tuple[float, Action]]:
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
        action = Action(Kind.OPEN, hero, area=area, gems=gems)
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


def _attacks(evaluation: Evaluation, state: State, hero: str) -> Iterator[Action]:
    """Yield the legal attacks that are worth weighing: in melee, only those with the best weapons."""
    rules = evaluation.rules
    if near := attacking.targets(rules, state, hero, Kind.MELEE):
        first, second, *_ = *evaluation.weapons(state, hero), None, None
        counts = attacking.gem_counts(rules, state, hero, Kind.MELEE)
        for target in _unlike(evaluation, near):
            for gems in counts if target == rules.dragon else counts[:_MOST_ON_A_PICT]:
                yield Action(Kind.MELEE, hero, target, card=first, second_card=second, gems=gems)
    for card in state.held_by(hero):
        if rules.cards[card].ranged and (allowed := _ranged_targets(evaluation, hero, card)):
            seen = [each for each in attacking.targets(rules, state, hero, Kind.RANGED) if each in allowed]
            for target in _unlike(evaluation, seen):
                for gems in attacking.gem_counts(rules, state, hero, Kind.RANGED):
                    yield Action(Kind.RANGED, hero, target, card=card, gems=gems)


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


def _handling(evaluation: Evaluation, state: State, action: Action) -> float:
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
    return _poisoning(evaluation, state, taker, state.held_by(taker)) / 2  # the other half is for using it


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
