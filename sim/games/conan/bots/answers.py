"""The tactician's answers to the questions that dice raise, for either side."""

from statistics import fmean

from sim.games.conan import forecast, odds
from sim.games.conan.bots import hero_options
from sim.games.conan.bots.evaluation import Evaluation
from sim.games.conan.rules import Action, defending, handling, rolling

_NEEDED_FOR_MELEE = 0.8  # the least that a gem is worth to a hero who has yet to strike the Dragon this turn


def guard(judge: Evaluation, choices: tuple[Action, ...]) -> Action:
    target = defending.target_of(rolling.deed_of(judge.state))
    harm = defending.unstopped(judge.rules, judge.state)

    def loss(action: Action) -> float:
        chances = forecast.guard(judge.rules, judge.state, action)
        wounds = sum(chance * judge.harm(target, count) for count, chance in enumerate(chances))
        # Gems cost nothing to a hero who dies anyway.
        lives = sum(chances[: judge.state.model(target).life]) + 0.01 if target in judge.heroes else 1
        return wounds + lives * judge.cost(target, action.gems)

    return min((action for action in choices if action.gems <= 2 * harm + 2), key=loss)


def strike(judge: Evaluation, choices: tuple[Action, ...]) -> Action:
    rules, state = judge.rules, judge.state

    def worth(action: Action) -> float:
        if planned := rules.planned(state, action):
            return judge.attack(state, *planned)
        deed = rolling.deed_of(state).replace(target=action.target)
        return judge.payoff(deed, defending.unstopped(rules, state.replace(deed=deed)))

    return max(choices, key=worth)


def reroll(judge: Evaluation, choices: tuple[Action, ...]) -> Action:
    """Free rerolls as the exact odds advise; then paid ones, while each gains more than its gem is worth."""
    rules, roll = judge.rules, rolling.roll_of(judge.state)
    *rerolls, accept = choices
    total = rolling.successes(rules, roll)
    worth = [_worth(judge, count) for count in range(sum(max(rules.faces[d.colour]) for d in roll.dice) + 1)]
    dice = {action: roll.dice[action.die or 0] for action in rerolls}
    rerolls.sort(key=lambda action: rolling.shown(rules, dice[action]))
    free = {
        c: [a for a in rerolls if not a.gems and dice[a].colour == c][: rolling.free_rerolls(roll, c)]
        for c in "ROY"
    }
    still_open = tuple(tuple(rolling.shown(rules, dice[action]) for action in free[c]) for c in "ROY")
    if colour := odds.best_reroll(rules.faces, total, still_open, worth):
        return free[colour][0]

    def gain(action: Action) -> float:
        rest = total - rolling.shown(rules, dice[action])
        return fmean(worth[rest + face] for face in rules.faces[dice[action].colour]) - worth[total]

    paid = [action for action in rerolls if action.gems]
    best = max(paid, key=gain, default=accept)
    return best if paid and gain(best) > _price(judge, roll.model) else accept


def _price(judge: Evaluation, model: str) -> float:
    state = judge.state
    to_strike = model in judge.heroes and state.model(model).area == judge.lair and state.side == "heroes"
    to_strike = to_strike and not state.gems_of(model).exerted.get("melee") and model not in judge.casters
    return max(judge.cost(model, 1), _NEEDED_FOR_MELEE * to_strike)


def _worth(judge: Evaluation, successes: int) -> float:
    """What the roll on the table would be worth to its roller with this total."""
    rules, state, deed = judge.rules, judge.state, rolling.deed_of(judge.state)
    if not deed.target:
        return hero_options.chest(judge) * (successes >= handling.needed(rules, state, deed))
    if deed.power is not None:
        return -judge.harm(deed.target, defending.unstopped(rules, state) - successes)
    power = successes - deed.penalty - defending.flat_defence(rules, state, deed)
    return judge.mean_payoff(
        deed, odds.wounds(rules.faces, power, defending.defence_dice(rules, state, deed))
    )


def keep(judge: Evaluation, choices: tuple[Action, ...]) -> Action:
    """Also for catching a card."""
    take, *_, leave = choices
    return take if hero_options.keeping(judge, judge.state, take.actor or "", take.card or "") > 0 else leave


def unload(judge: Evaluation, choices: tuple[Action, ...]) -> Action:
    def missed(action: Action) -> float:
        without = judge.state.with_card(action.card, "gone")
        return hero_options.keeping(judge, without, action.actor or "", action.card or "")

    return min(choices, key=missed)
