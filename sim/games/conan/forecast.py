"""The exact odds of an action in a game, with Jinx, hindering and armour counted."""

from sim.games.conan import odds
from sim.games.conan.rules import ConanAction, Rules, State, defending, handling, rolling
from sim.games.conan.rules.roster import Pool
from sim.games.conan.rules.state import Deed


def usable(rules: Rules, state: State, model: str, dice: Pool) -> Pool:
    """Return the dice that a model rolls: with no free rerolls if it is jinxed."""
    return odds.plain(dice) if rolling.jinxed(rules, state, model) else dice


def attack(rules: Rules, state: State, deed: Deed, dice: Pool) -> odds.Chances:
    """Return the chance of each amount of damage from an attack, if the target does not guard."""
    armour = usable(rules, state, defending.target_of(deed), defending.defence_dice(rules, state, deed))
    flat = defending.flat_defence(rules, state, deed)
    return odds.damage(rules.faces, usable(rules, state, deed.actor, dice), flat, armour, deed.penalty)


def guard(rules: Rules, state: State, action: ConanAction) -> odds.Chances:
    """Return the chance of each amount of damage from the attack under way, after this answer to it."""
    deed = rolling.deed_of(state)
    dice = defending.defence_dice(rules, state, deed, action.gems, action.card)
    dice = usable(rules, state, defending.target_of(deed), dice)
    return odds.wounds(rules.faces, defending.unstopped(rules, state), dice)


def manipulation(rules: Rules, state: State, deed: Deed, dice: Pool) -> float:
    """Return the chance that a complex Manipulation succeeds."""
    return odds.at_least(
        rules.faces, usable(rules, state, deed.actor, dice), handling.needed(rules, state, deed)
    )
