"""The tactician: it takes the action that its evaluation prices highest, with no search."""

from collections.abc import Sequence
from statistics import fmean

from sim.games.conan import forecast, odds
from sim.games.conan.bots import heroes, overlord
from sim.games.conan.bots.evaluation import TACTICIAN, BotPlan, Evaluation, Weights, best
from sim.games.conan.rules import HEROES, ConanAction, Rules, State, Step, defending, handling, rolling
from sim.games.conan.rules.state import Roll

_NEEDED_FOR_MELEE = 0.8  # the least that a gem is worth to a hero who has yet to strike the Dragon this turn


def guard(evaluation: Evaluation, choices: tuple[ConanAction, ...]) -> ConanAction:
    """Choose the Guard, or none, that loses least in expected wounds and gems together."""
    target = defending.target_of(rolling.deed_of(evaluation.state))
    harm = defending.unstopped(evaluation.rules, evaluation.state)
    price = 1 + (evaluation.weights.guard_price - 1) * evaluation.horizon

    def loss(action: ConanAction) -> float:
        chances = forecast.guard(evaluation.rules, evaluation.state, action)
        wounds = sum(chance * evaluation.harm(target, count) for count, chance in enumerate(chances))
        # Gems cost nothing to a hero who dies anyway.
        lives = (
            sum(chances[: evaluation.state.model(target).life]) + 0.01 if target in evaluation.heroes else 1
        )
        return wounds + lives * price * evaluation.cost(target, action.gems)

    return min((action for action in choices if action.gems <= 2 * harm + 2), key=loss)


def strike(evaluation: Evaluation, choices: tuple[ConanAction, ...]) -> ConanAction:
    """Choose the best target for a Circular Strike or an Attack from Beyond."""
    rules, state = evaluation.rules, evaluation.state

    def worth(action: ConanAction) -> float:
        if planned := rules.planned(state, action):
            return evaluation.attack(state, *planned)
        deed = rolling.deed_of(state).replace(target=action.target)
        return evaluation.payoff(deed, defending.unstopped(rules, state.replace(deed=deed)))

    return max(choices, key=worth)


def reroll(evaluation: Evaluation, choices: tuple[ConanAction, ...]) -> ConanAction:
    """Choose a die to reroll, or keep the roll.

    Free rerolls come first, as the exact odds advise; then paid ones, while each gains more than its gem is
    worth.
    """
    rules, roll = evaluation.rules, rolling.roll_of(evaluation.state)
    *rerolls, accept = choices
    total = rolling.successes(rules, roll)
    worth = [
        _worth(evaluation, count) for count in range(sum(max(rules.faces[d.colour]) for d in roll.dice) + 1)
    ]
    if free := free_reroll(rules, roll, rerolls, worth):
        return free
    dice = {action: roll.dice[action.die or 0] for action in rerolls}
    rerolls.sort(key=lambda action: rolling.shown(rules, dice[action]))

    def gain(action: ConanAction) -> float:
        rest = total - rolling.shown(rules, dice[action])
        return fmean(worth[rest + face] for face in rules.faces[dice[action].colour]) - worth[total]

    paid = [action for action in rerolls if action.gems]
    best = max(paid, key=gain, default=accept)
    return (
        best
        if paid and gain(best) > evaluation.weights.reroll_price * _price(evaluation, roll.model)
        else accept
    )


def free_reroll(
    rules: Rules, roll: Roll, rerolls: Sequence[ConanAction], worth: Sequence[float]
) -> ConanAction | None:
    """Return the free reroll that the exact odds advise, if any. `worth` is the payoff of each total."""
    shown = {
        action: rolling.shown(rules, roll.dice[action.die or 0]) for action in rerolls if not action.gems
    }
    free = {
        colour: sorted((a for a in shown if roll.dice[a.die or 0].colour == colour), key=shown.__getitem__)
        for colour in "ROY"
    }
    still_open = tuple(tuple(shown[a] for a in free[c][: rolling.free_rerolls(roll, c)]) for c in "ROY")
    colour = odds.best_reroll(rules.faces, rolling.successes(rules, roll), still_open, worth)
    return free[colour][0] if colour else None


def _price(evaluation: Evaluation, model: str) -> float:
    """Return the worth of the gem that a paid reroll would cost this model."""
    state = evaluation.state
    to_strike = (
        model in evaluation.heroes and state.model(model).area == evaluation.lair and state.side == "heroes"
    )
    to_strike = (
        to_strike and not state.gems_of(model).exerted.get("melee") and model not in evaluation.casters
    )
    return max(evaluation.cost(model, 1), _NEEDED_FOR_MELEE * to_strike)


def _worth(evaluation: Evaluation, successes: int) -> float:
    """Return what the roll on the table would be worth to its roller with this total."""
    rules, state, deed = evaluation.rules, evaluation.state, rolling.deed_of(evaluation.state)
    if not deed.target:
        return heroes.chest(evaluation) * (successes >= handling.needed(rules, state, deed))
    if deed.power is not None:
        return -evaluation.harm(deed.target, defending.unstopped(rules, state) - successes)
    power = successes - deed.penalty - defending.flat_defence(rules, state, deed)
    return evaluation.mean_payoff(
        deed, odds.wounds(rules.faces, power, defending.defence_dice(rules, state, deed))
    )


def keep(evaluation: Evaluation, choices: tuple[ConanAction, ...]) -> ConanAction:
    """Keep or catch a card if it is worth anything to the hero, and otherwise decline it."""
    take, *_, leave = choices
    return (
        take if heroes.keeping(evaluation, evaluation.state, take.actor or "", take.card or "") > 0 else leave
    )


def unload(evaluation: Evaluation, choices: tuple[ConanAction, ...]) -> ConanAction:
    """Choose to drop the card that an overloaded hero will miss least."""

    def missed(action: ConanAction) -> float:
        without = evaluation.state.with_card(action.card, "gone")
        return heroes.keeping(evaluation, without, action.actor or "", action.card or "")

    return min(choices, key=missed)


_ANSWERS = {
    Step.REROLL: reroll,
    Step.GUARD: guard,
    Step.STRIKE: strike,
    Step.KEEP: keep,
    Step.CATCH: keep,
    Step.UNLOAD: unload,
    Step.REINFORCE: overlord.reinforcement,
}


def plans(evaluation: Evaluation) -> list[BotPlan]:
    """Return the plans to choose among, for a stance or in the main phase. The best has a first action."""
    if evaluation.state.step == Step.STANCE:
        return heroes.stances(evaluation)
    return heroes.plans(evaluation) if evaluation.state.side == HEROES else overlord.plans(evaluation)


def choose(rules: Rules, state: State, weights: Weights = TACTICIAN) -> ConanAction:
    """Return the action that these weights favour, for the side that must decide."""
    evaluation = Evaluation(rules, state, weights)
    if first := state.step not in _ANSWERS and best(plans(evaluation)).first:
        return first
    legal = rules.legal(state)
    return _ANSWERS[state.step](evaluation, legal) if len(legal) > 1 else legal[0]
