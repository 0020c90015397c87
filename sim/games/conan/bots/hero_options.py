"""What a tactician's hero can do in one place with weapons, spells and cards, and what each is worth."""

from collections.abc import Iterator

from sim.games.conan import forecast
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

# All in wounds on the Dragon.
CHEST = 2.0  # an unknown card, with turns left to use it
_FIND = 2.0  # a Javelin, the Fetish or the Elixir
_JAVELIN_KEPT = 1.2  # a Javelin that is saved for a better throw
_DEARER = 0.7  # each gem that the Fetish adds to the cost of the Dragon's tile
_POISON = 2.0  # a poisoned weapon; a Javelin is surer to wound, and gets 1 more
_FREED = 0.5  # each MP that Eel Skin saves


def deeds(evaluation: Evaluation, state: State, hero: str) -> Iterator[tuple[float, Action]]:
    """Yield the attacks, spells and Manipulations to consider from where a hero stands, with their worth."""
    rules, area = evaluation.rules, conditions.area_of(state, hero)
    weighed: dict[tuple[str | None, int | None], str] = {}  # one model stands for its like in an area
    for action in (*attacking.attacks(rules, state, hero), *magic.targeted(rules, state, hero)):
        target = action.target or ""
        if action.spell == "eel-skin":
            yield _eel_skin(evaluation, state, target), action
            continue
        first = weighed.setdefault((rules.profiles[target].tile, state.model(target).area), target)
        if target == first and _sensible(evaluation, action) and (planned := rules.planned(state, action)):
            kept = _JAVELIN_KEPT * bool(evaluation.turns_left and defending.pierces(rules, planned[0]))
            yield evaluation.attack(state, *planned) - kept, action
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
    return CHEST * min(1.0, 0.3 + evaluation.turns_left / 3)


def _sensible(evaluation: Evaluation, action: Action) -> bool:
    """Say whether an attack is worth considering, given what it would throw away.

    Javelins are for the Dragon, and other weapons stay in hand until the last blow is struck.
    """
    if action.kind != Kind.RANGED or not action.card:
        return True
    card, at_dragon = evaluation.rules.cards[action.card], action.target == evaluation.rules.dragon
    if card.special == "javelin":
        return at_dragon
    struck = (
        evaluation.state.gems_of(action.actor).exerted.get("melee") or evaluation.ways[action.actor or ""]
    )
    return not card.thrown or bool(at_dragon and not evaluation.turns_left and struck)


def _handling(evaluation: Evaluation, state: State, action: Action) -> float:
    rules, hero = evaluation.rules, action.actor or ""
    if action.kind == Kind.BURN:
        return _DEARER * (len(state.river) - river.cost(state, rules.dragon)) * bool(evaluation.turns_left)
    if action.kind == Kind.POISON and action.card:
        room = state.poison < rules.scenario.poison_limit and evaluation.turns_left
        card = rules.cards[action.card]
        in_use = card.melee or card.special == "javelin"
        return (_POISON + (card.special == "javelin")) * bool(room and in_use)
    if action.kind == Kind.PICK_UP and action.card:
        return keeping(evaluation, state, hero, action.card)
    return 0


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
        return _FIND
    better = evaluation.gains(laden, hero)[-1] - evaluation.gains(state, hero)[-1]
    return better * (1 + evaluation.turns_left / 2) + bool(card.armour) * evaluation.horizon
