"""The answers that a person need not be asked for: the only sensible one, or one already given.

The referee plays these as it would a bot's moves. The rules still offer every answer, so a program has them.
"""

import math
from collections.abc import Sequence
from statistics import fmean

from sim.games.conan import forecast, odds, seats
from sim.games.conan.bots import tactician
from sim.games.conan.position import Answered, Position
from sim.games.conan.rules import (
    ConanAction,
    Kind,
    Rules,
    State,
    Step,
    conditions,
    defending,
    handling,
    moving,
    rolling,
    turns,
)

_HOPELESS = 0.02  # A guard with a smaller chance than this of saving a life is not offered as a choice.
_WORTH_A_GEM = 0.1  # A paid reroll that gains fewer wounds than this on average is not offered as a choice.
_SURPLUS = 0.1  # A success beyond a kill is worth this much of a wound, since a guard may yet take it off.
_CHEST = 2.0  # An open chest is worth so many wounds.


def automatic(rules: Rules, position: Position) -> ConanAction | None:
    """Return the action that the referee takes for the first seat that may decide, or None to ask."""
    state, deciders = position.state, seats.deciders(rules, position)
    if not deciders or position.seats[deciders[0]].bot:
        return None
    if state.step == Step.ACT:
        return _in_the_main_phase(rules, position, deciders)
    if only := obvious(rules, state):
        return only
    if state.step not in (Step.GUARD, Step.REROLL):
        return None
    standing = position.standing(deciders[0])
    habit = standing.guards if state.step == Step.GUARD else standing.rerolls
    if habit == "auto":
        return tactician.choose(rules, state)
    if _could_kill_a_hero(rules, state):
        return None
    legal, deed = rules.legal(state), rolling.deed_of(state)
    is_answered = habit == "ask" and deed.power is not None and deed.target in position.agreed.answered
    if is_answered and state.step == Step.GUARD:
        return _as_before(rules, state, legal, position.agreed.answered[deed.target or ""])
    free = next(action for action in legal if action.kind in (Kind.DECLINE, Kind.ACCEPT))
    return free if habit == "never" or is_answered else None


def obvious(rules: Rules, state: State) -> ConanAction | None:
    """Return the one sensible answer to a question, or None if there is a real choice."""
    if state.step not in _OBVIOUS:
        return None
    return _OBVIOUS[state.step](rules, state, rules.legal(state))


def likeness(rules: Rules, state: State, model: str | None) -> tuple[str, int | None, int]:
    """Return a key that models share if nothing tells them apart: their tile, area and life."""
    found = state.model(model)
    return rules.profiles[found.id].tile or found.id, found.area, found.life


def _in_the_main_phase(rules: Rules, position: Position, deciders: Sequence[int]) -> ConanAction | None:
    """Return a volley's next attack, or the end of a turn in which nothing is left to do."""
    state, volley = position.state, position.agreed.volley
    if volley and (attacks := seats.like_attacks(rules, state, volley)):
        return attacks[0]
    useful = (action for action in rules.legal(state) if action.kind not in (Kind.END_TURN, Kind.DROP))
    return None if any(position.seat_of(action.actor) in deciders for action in useful) else seats.END_TURN


def _could_kill_a_hero(rules: Rules, state: State) -> bool:
    deed = rolling.deed_of(state)
    if deed.power is None or not rules.is_hero(deed.target):
        return False
    stopped = rolling.successes(rules, rolling.roll_of(state)) if state.step == Step.REROLL else 0
    return defending.unstopped(rules, state) - stopped >= state.model(deed.target).life


def _as_before(
    rules: Rules, state: State, legal: Sequence[ConanAction], answered: Answered
) -> ConanAction | None:
    """Return the guard that was chosen against a like blow, in proportion, unless this one is far harder."""
    harm = defending.unstopped(rules, state)
    if harm > answered.harm + 1:
        return None
    gems = min(math.ceil(answered.gems * harm / answered.harm), answered.gems)
    return min(legal, key=lambda action: (abs(action.gems - gems), action.card != answered.card))


def _stance(rules: Rules, state: State, legal: Sequence[ConanAction]) -> ConanAction | None:
    """Act, if resting would recover no more gems."""
    act = legal[0]
    return act if state.gems_of(act.actor).fatigue <= turns.recovery(rules, state, act.kind) else None


def _guard(rules: Rules, state: State, legal: Sequence[ConanAction]) -> ConanAction | None:
    """Do not guard, if the target dies whatever is spent."""
    life = state.model(rolling.deed_of(state).target).life
    chances = (sum(forecast.guard(rules, state, action)[:life]) for action in reversed(legal))
    return None if any(chance >= _HOPELESS for chance in chances) else legal[0]


def _strike(rules: Rules, state: State, legal: Sequence[ConanAction]) -> ConanAction | None:
    """Take the first target that can be wounded if all such are alike, or the first if none can be."""

    def can_wound(action: ConanAction) -> bool:
        deed = rolling.deed_of(state).replace(target=action.target)
        plan = rules.planned(state, action)
        power = odds.most(rules.faces, plan[1]) if plan else deed.power or 0
        return power > defending.flat_defence(rules, state, deed)

    useful = list(filter(can_wound, legal)) or legal[:1]
    return useful[0] if len({likeness(rules, state, action.target) for action in useful}) == 1 else None


def _keep(rules: Rules, state: State, legal: Sequence[ConanAction]) -> ConanAction | None:
    """Keep a find, unless its load would cost the hero movement, or a skill that this board has a use for."""
    keep = legal[0]
    hero, laden = keep.actor or "", state.with_card(keep.card, "hero", keep.actor)

    def abilities(when: State) -> object:
        skills = (skill for skill in rules.profiles[hero].skills if skill not in ("swimming", "leap"))
        fresh = turns.refreshed(when, [hero])
        return moving.base_mp(rules, fresh, hero), [
            conditions.has_skill(rules, when, hero, s) for s in skills
        ]

    return keep if abilities(laden) == abilities(state) and not conditions.overloaded(rules, laden) else None


def _reroll(rules: Rules, state: State, legal: Sequence[ConanAction]) -> ConanAction | None:
    """Take each free reroll that the odds favour, and then keep the roll unless a paid one may help."""
    roll, deed, (*rerolls, accept) = rolling.roll_of(state), rolling.deed_of(state), legal
    total, most = rolling.successes(rules, roll), sum(max(rules.faces[die.colour]) for die in roll.dice)
    worth = [_worth(rules, state, count) for count in range(most + 1)]
    sure = [_worth(rules, state, count, surplus=0) for count in range(most + 1)]
    if free := tactician.free_reroll(rules, roll, rerolls, worth):
        return free
    if deed.power is not None and rules.is_hero(deed.target):
        if _could_kill_a_hero(rules, state):
            return None if worth[-1] > worth[total] and any(action.gems for action in rerolls) else accept
        # Whoever would not pay for a die of guard has no reason to pay for one of armour.
        if len(roll.dice) == len(defending.defence_dice(rules, state, deed)):
            return accept

    def gain(action: ConanAction) -> float:
        die = roll.dice[action.die or 0]
        rest = total - rolling.shown(rules, die)
        return fmean(sure[rest + face] for face in rules.faces[die.colour]) - sure[total]

    return None if any(action.gems and gain(action) > _WORTH_A_GEM for action in rerolls) else accept


def _worth(rules: Rules, state: State, successes: int, surplus: float = _SURPLUS) -> float:
    """Return what the roll on the table would be worth to its roller with this total, in wounds."""
    deed = rolling.deed_of(state)
    if not deed.target:
        return _CHEST * (successes >= handling.needed(rules, state, deed))
    life = state.model(deed.target).life
    if deed.power is not None:
        return -min(max(defending.unstopped(rules, state) - successes, 0), life)
    wounds = max(successes - deed.penalty - defending.flat_defence(rules, state, deed), 0)
    armour = odds.most(rules.faces, defending.defence_dice(rules, state, deed))
    guard = 0 if deed.kind == "withering" else 2 * state.gems_of(deed.target).reserve
    # A leader or a hero is worth a guard, so only a Pict counts as dead before the defender has answered.
    enough = life + armour + guard * (rules.profiles[deed.target].life > 1)
    for other in conditions.enemies(rules, state, deed.actor, deed.area):
        if other != deed.target and defending.sweeps(rules, state, deed):
            enough += state.model(other).life + defending.flat_defence(
                rules, state, deed.replace(target=other)
            )
    return min(wounds, enough) + surplus * min(wounds, enough + guard)


_OBVIOUS = {
    Step.STANCE: _stance,
    Step.GUARD: _guard,
    Step.STRIKE: _strike,
    Step.KEEP: _keep,
    Step.REROLL: _reroll,
}
