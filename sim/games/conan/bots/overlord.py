"""The tactician's Overlord: it activates the tile that does most for its gems, and keeps some to guard."""

from sim.games.conan.bots.evaluation import PICT, Evaluation, Plan
from sim.games.conan.rules import Action, Kind, State, attacking, conditions, gems, magic, moving, river
from sim.games.conan.schema.sections import EVENT

_APPROACH = 0.15  # for each MP that a Pict comes nearer to a hero
_CHEAPER = 0.15  # for the Dragon's tile sliding down one slot
_DIZZINESS = 0.3


def act(evaluation: Evaluation) -> Action:
    """Choose the active tile's next move or attack, or else the best activation, or else end the turn."""
    rules, state = evaluation.rules, evaluation.state
    if not evaluation.turns_left:  # nothing is left to gain, and a dying hero could still kill the Dragon
        return Action(Kind.END_TURN)
    blow = None
    for unit in conditions.may_act(rules, state):
        first = _plan(evaluation, state, unit).first
        if first and first.kind == Kind.MOVE:  # all move first, since an attack ends the free movement of all
            return first
        blow = blow or first
    if blow:
        return blow
    activations = [action for action in river.choices(rules, state) if action.kind == Kind.ACTIVATE]
    plans = [Plan(_activation(evaluation, action), action) for action in activations]
    return max([Plan(0, None), *plans], key=lambda plan: plan.worth).first or Action(Kind.END_TURN)


def _activation(evaluation: Evaluation, action: Action) -> float:
    rules, state, tile = evaluation.rules, evaluation.state, action.tile or ""
    worth = _CHEAPER * evaluation.horizon * (action.gems < river.cost(state, rules.dragon)) - evaluation.cost(
        None, action.gems
    )
    if tile == EVENT:
        points = rules.scene.overlord.reinforcement_points
        dead = [unit for units in rules.units.values() for unit in units if not state.model(unit).life]
        for price in sorted(filter(None, (rules.tile_of(unit).reinforcement_cost for unit in dead))):
            points -= price
            worth += PICT * min(1.0, (evaluation.turns_left - 1) / 3) * (points >= 0)
        return worth
    after = river.activate(rules, state, action)
    for unit in conditions.may_act(rules, after):
        plan = _plan(evaluation, after, unit, action.gems)
        worth += plan.worth
        if plan.first and plan.first.kind == Kind.MOVE:
            after = after.with_model(unit, area=plan.first.area)
    return worth


def _plan(evaluation: Evaluation, state: State, unit: str, paid: int = 0) -> Plan:
    """Return a unit's best move and what follows it, valued against standing idle.

    An activation yet to be made costs `paid`.
    """
    rules, sunk = evaluation.rules, evaluation.cost(None, paid)
    here, best = _position_worth(evaluation, state, unit), _best_attacks(evaluation, state, unit, paid)
    if unit == rules.dragon and best.first and best.first.kind == Kind.MELEE:
        escape = _plan(evaluation, state.with_model(unit, halted=True, attacked=True), unit, paid)
        best = Plan(best.worth + escape.worth, best.first)
    posts = {conditions.area_of(state, hero) for hero in evaluation.heroes}
    if rules.tile_of(unit).ranged or rules.profiles[unit].spells:
        posts.update(*(conditions.in_sight(rules, state, post) for post in tuple(posts)))
    for move in moving.moves(rules, state, unit):
        if move.gems and unit != rules.dragon and move.area not in posts:
            continue
        there = state.with_model(unit, area=move.area).replace(
            overlord=gems.tired(state.overlord, move.gems), wrecked=state.wrecked + move.wrecks
        )
        price = evaluation.cost(None, paid + move.gems) - sunk + 0.001 * move.mp
        worth = _position_worth(evaluation, there, unit) - here - price
        if move.area in posts or unit == rules.dragon:
            worth += _best_attacks(evaluation, there, unit, paid + move.gems).worth
        if worth > best.worth:
            best = Plan(worth, move)
    return best


def _position_worth(evaluation: Evaluation, state: State, unit: str) -> float:
    """Return the worth of where a unit stands.

    The Dragon wants to be far from the heroes; a Pict, near them and in their way.
    """
    if unit == evaluation.rules.dragon:
        return -evaluation.prospects(state)
    area = conditions.area_of(state, unit)
    nearest = min(
        evaluation.distance(unit, area, conditions.area_of(state, hero)) for hero in evaluation.heroes
    )
    worth = -_APPROACH * nearest * min(1.0, (evaluation.turns_left - 1) / 2)
    for hero in evaluation.heroes:
        if state.model(hero).area == area:
            reserve, without = state.gems_of(hero).reserve, state.with_model(unit, area=None)
            worth += evaluation.prospect(hero, reserve, evaluation.way_in(without, hero))
            worth -= evaluation.prospect(hero, reserve, evaluation.way_in(state, hero))
    return worth


def _best_attacks(evaluation: Evaluation, state: State, unit: str, paid: int) -> Plan:
    """Return a plan of a unit's best attack and best spell from where it stands."""
    rules, sunk = evaluation.rules, evaluation.cost(None, paid)
    plans = []
    for actions in (magic.targeted(rules, state, unit), attacking.attacks(rules, state, unit)):
        best = Plan(0, None)
        for action in actions:
            planned = rules.planned(state, action)
            worth = (
                evaluation.attack(state, *planned)
                if planned
                else _DIZZINESS * (action.spell == "magical-dizziness")
            )
            if action.spell == "sets-bite" and state.gems_of(action.target).reserve:
                worth += evaluation.cost(action.target, 1)
            worth -= evaluation.cost(None, paid + action.gems) - sunk
            if worth > best.worth:
                best = Plan(worth, action)
        plans.append(best)
    return Plan(plans[0].worth + plans[1].worth, plans[0].first or plans[1].first)


def reinforcement(evaluation: Evaluation, choices: tuple[Action, ...]) -> Action:
    """Choose to bring back the cheapest Pict, as near to a hero as may be."""

    def rank(action: Action) -> tuple[int, int]:
        assert action.actor
        assert action.area
        posts = (conditions.area_of(evaluation.state, hero) for hero in evaluation.heroes)
        nearest = min(evaluation.distance(action.actor, action.area, post) for post in posts)
        return evaluation.rules.tile_of(action.actor).reinforcement_cost or 0, nearest

    return min((action for action in choices if action.kind == Kind.REINFORCE), key=rank)
