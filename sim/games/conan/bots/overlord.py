"""The Overlord's plans: what each tile would do for its gems, against keeping them to guard."""

from sim.games.conan.bots.evaluation import END_TURN, BotPlan, Evaluation, best
from sim.games.conan.rules import ConanAction, Kind, State, attacking, conditions, gems, magic, moving, river
from sim.games.conan.schema import EVENT


def plans(evaluation: Evaluation) -> list[BotPlan]:
    """Return the plans of the next unit to move or attack, or else the activations and the turn's end."""
    rules, state = evaluation.rules, evaluation.state
    if not evaluation.turns_left:  # nothing is left to gain, and a dying hero could still kill the Dragon
        return [END_TURN]
    # All move first, since an attack ends the free movement of all.
    blows: list[BotPlan] = []
    for unit in conditions.may_act(rules, state):
        if blows and not _may_move(evaluation, state, unit):
            continue
        options = _unit_plans(evaluation, state, unit)
        if first := best(options).first:
            if first.kind == Kind.MOVE:
                return options
            blows = blows or options
    if blows:
        return blows
    activations = [action for action in river.choices(rules, state) if action.kind == Kind.ACTIVATE]
    return [END_TURN, *(BotPlan(_activation(evaluation, action), action) for action in activations)]


def _activation(evaluation: Evaluation, action: ConanAction) -> float:
    rules, state, tile = evaluation.rules, evaluation.state, action.tile or ""
    slides = action.gems < river.cost(state, rules.dragon)
    worth = evaluation.weights.cheaper * evaluation.horizon * slides - evaluation.cost(None, action.gems)
    if tile == EVENT:
        points = rules.scene.overlord.reinforcement_points
        dead = [unit for units in rules.units.values() for unit in units if not state.model(unit).life]
        for price in sorted(filter(None, (rules.tile_of(unit).reinforcement_cost for unit in dead))):
            points -= price
            worth += evaluation.weights.pict * min(1.0, (evaluation.turns_left - 1) / 3) * (points >= 0)
        return worth
    after = river.activate(rules, state, action)
    for unit in conditions.may_act(rules, after):
        plan = _plan(evaluation, after, unit, action.gems)
        worth += plan.worth
        if plan.first and plan.first.kind == Kind.MOVE:
            after = after.with_model(unit, area=plan.first.area)
    return worth


def _may_move(evaluation: Evaluation, state: State, unit: str) -> bool:
    """Say whether a unit is worth moving: a Pict moves once, and before its tile's first attack."""
    now = state.model(unit)
    return unit == evaluation.rules.dragon or not (now.walked or now.halted)


def _plan(evaluation: Evaluation, state: State, unit: str, paid: int) -> BotPlan:
    return best(_unit_plans(evaluation, state, unit, paid))


def _unit_plans(evaluation: Evaluation, state: State, unit: str, paid: int = 0) -> list[BotPlan]:
    """Return a unit's best plan where it stands, and one for each move, valued against standing idle.

    An activation yet to be made costs `paid`.
    """
    rules, staying = evaluation.rules, _best_attacks(evaluation, state, unit, paid)
    if not _may_move(evaluation, state, unit):
        return [staying]
    if unit == rules.dragon and staying.first and staying.first.kind == Kind.MELEE:
        escape = _plan(evaluation, state.with_model(unit, halted=True, attacked=True), unit, paid)
        staying = BotPlan(staying.worth + escape.worth, staying.first)
    options, here, sunk = [staying], _position_worth(evaluation, state, unit), evaluation.cost(None, paid)
    posts = {conditions.area_of(state, hero) for hero in evaluation.heroes}
    if rules.tile_of(unit).ranged or rules.profiles[unit].spells:
        posts.update(*(conditions.in_sight(rules, state, post) for post in tuple(posts)))
    for move in moving.moves(rules, state, unit):
        if move.gems and unit != rules.dragon and move.area not in posts:
            continue
        there = state.with_model(unit, area=move.area)
        if move.gems or move.wrecks:
            there = there.replace(
                overlord=gems.tired(state.overlord, move.gems), wrecked=state.wrecked + move.wrecks
            )
        price = evaluation.cost(None, paid + move.gems) - sunk + 0.001 * move.mp
        worth = _position_worth(evaluation, there, unit) - here - price
        if move.area in posts or unit == rules.dragon:
            worth += _best_attacks(evaluation, there, unit, paid + move.gems).worth
        options.append(BotPlan(worth, move))
    return options


def _position_worth(evaluation: Evaluation, state: State, unit: str) -> float:
    """Return the worth of where a unit stands.

    The Dragon wants to be far from the heroes; a Pict, near them and in their way.
    """
    if unit == evaluation.rules.dragon:
        return -evaluation.weights.flight * evaluation.prospects(state)
    area = conditions.area_of(state, unit)
    nearest = min(
        evaluation.distance(unit, area, conditions.area_of(state, hero)) for hero in evaluation.heroes
    )
    worth = -evaluation.weights.approach * nearest * min(1.0, (evaluation.turns_left - 1) / 2)
    for hero in evaluation.heroes:
        if state.model(hero).area == area:
            reserve, without = state.gems_of(hero).reserve, state.with_model(unit, area=None)
            free, held = (
                evaluation.prospect(hero, reserve, evaluation.way_in(s, hero)) for s in (without, state)
            )
            worth += evaluation.weights.obstruction * (free - held)
    return worth


def _best_attacks(evaluation: Evaluation, state: State, unit: str, paid: int) -> BotPlan:
    """Return a plan of a unit's best attack and best spell from where it stands."""
    rules, sunk = evaluation.rules, evaluation.cost(None, paid)
    plans = []
    for actions in (magic.targeted(rules, state, unit), attacking.attacks(rules, state, unit)):
        options = [BotPlan(0, None)]
        for action in actions:
            planned = rules.planned(state, action)
            worth = (
                evaluation.attack(state, *planned)
                if planned
                else evaluation.weights.dizziness * (action.spell == "magical-dizziness")
            )
            if action.spell == "sets-bite" and state.gems_of(action.target).reserve:
                worth += evaluation.cost(action.target, 1)
            worth -= evaluation.cost(None, paid + action.gems) - sunk
            options.append(BotPlan(worth, action))
        plans.append(best(options))
    return BotPlan(plans[0].worth + plans[1].worth, plans[0].first or plans[1].first)


def reinforcement(evaluation: Evaluation, choices: tuple[ConanAction, ...]) -> ConanAction:
    """Choose to bring back the cheapest Pict, as near to a hero as may be."""

    def rank(action: ConanAction) -> tuple[int, int]:
        assert action.actor
        assert action.area
        posts = (conditions.area_of(evaluation.state, hero) for hero in evaluation.heroes)
        nearest = min(evaluation.distance(action.actor, action.area, post) for post in posts)
        return evaluation.rules.tile_of(action.actor).reinforcement_cost or 0, nearest

    return min((action for action in choices if action.kind == Kind.REINFORCE), key=rank)
