"""The short texts: names, the question on the screen, and the captions of its buttons."""

from collections import Counter

from sim.games.conan.rules import (
    HEROES,
    ConanAction,
    Kind,
    Rules,
    State,
    Step,
    conditions,
    defending,
    rolling,
    turns,
)
from sim.games.conan.rules.roster import Pool, plural, pool
from sim.games.conan.rules.rulebook import successes_needed
from sim.spelling import listed

GISTS: dict[str | None, str] = {
    "javelin": "a spear that ignores the Dragon's armour",
    "fetish": "a charm that delays the Dragon",
    "elixir": "a poison that weakens the Dragon",
}


def name(rules: Rules, thing: str | int | None) -> str:
    """Return the name of a model, tile, card or spell by its id, or of an area by its number."""
    return rules.names.get(thing, str(thing))


def dice_words(dice: Pool | str) -> str:
    """Describe dice in words, such as "2 red and 1 yellow dice (1 free reroll)"."""
    dice = pool(dice) if isinstance(dice, str) else dice
    if not dice:
        return "no dice"
    colours = Counter(die[0] for die in dice)
    counts = [f"{colours[letter]} {word}" for letter, word in rolling.COLOURS.items() if colours[letter]]
    stars = sum("*" in die for die in dice)
    text = listed(counts) + (" dice" if len(dice) > 1 else " die")
    return f"{text} ({plural(stars, 'free reroll')})" if stars else text


def prompt(rules: Rules, state: State) -> str:
    """Return a line that says whose decision it is, and what it is about."""
    match state.step:
        case Step.STANCE:
            hero = name(rules, turns.undecided(rules, state)[0])
            return f"Heroes: does {hero} act this turn, or rest to recover more gems?"
        case Step.ACT:
            return _main_phase(rules, state)
        case Step.THROW:
            return f"{name(rules, rolling.roll_of(state).model)} rolls."
        case Step.REROLL:
            return _roll(rules, state)
        case Step.UNLOAD:
            return f"{name(rules, conditions.overloaded(rules, state)[0])} carries too much. Drop something."
        case Step.REINFORCE:
            return f"Overlord: bring back dead Picts, with {plural(state.points, 'point')} left."
        case Step.OVER:
            return "The heroes win: the Dragon is dead." if state.winner == HEROES else "The Overlord wins."
    return _about_the_deed(rules, state)


def _main_phase(rules: Rules, state: State) -> str:
    if state.side == HEROES:
        if not conditions.may_act(rules, state):
            return "Heroes: everyone is resting. End the turn."
        return "Click a hero, then an area, an enemy or a card."
    left = rules.scene.overlord.activations - state.activations
    then = f"click a tile ({left} left), or end the turn" if left else "end the turn"
    if conditions.may_act(rules, state):
        return f"Overlord: play {name(rules, state.active)}; then {then}."
    return f"Overlord: {then}."


def _roll(rules: Rules, state: State) -> str:
    roll = rolling.roll_of(state)
    count = plural(rolling.successes(rules, roll), "success")
    return f"{name(rules, roll.model)} has {count}. Reroll a die, or keep the roll?"


def roll_aim(rules: Rules, state: State) -> str:
    """Return a sentence on what the roll on the table comes to as it stands."""
    deed, goal = rolling.deed_of(state), successes_needed(rules, state)
    count = rolling.successes(rules, rolling.roll_of(state))
    if goal is not None and deed.power is None:
        return f"It takes {plural(goal, 'success')}."
    if goal is not None:
        return f"{name(rules, deed.target)} would take {plural(max(0, goal - count), 'wound')}."
    power, defence = max(0, count - deed.penalty), defending.flat_defence(rules, state, deed)
    against = f" against defence {defence}" * bool(defence)
    return f"Power {power}{against} would do {plural(max(0, power - defence), 'wound')}."


def _about_the_deed(rules: Rules, state: State) -> str:
    deed = rolling.deed_of(state)
    actor = name(rules, deed.actor)
    match state.step:
        case Step.GUARD:
            return f"{actor} attacks {name(rules, deed.target)} with power {deed.power}. Guard?"
        case Step.STRIKE if deed.power is None:
            return f"{actor} has one dying blow. At whom?"
        case Step.STRIKE:
            return f"{actor}'s blow sweeps on with power {deed.power}. Into whom?"
        case Step.KEEP:
            gist = GISTS.get(rules.cards[deed.cards[0]].special)
            return f"{actor} finds {name(rules, deed.cards[0])}{f', {gist}' if gist else ''}. Keep it?"
        case Step.CATCH:
            return f"{name(rules, deed.cards[0])} comes down in {name(rules, deed.area)}. Catch it?"
    return f"{actor} looks into the chest."


def _card(rules: Rules, state: State, card: str) -> str:
    """Return a card's name, numbered if its holder has two of a kind, so that their buttons differ."""
    twins = [c for c in state.held_by(state.card(card).holder) if name(rules, c) == name(rules, card)]
    number = f" {twins.index(card) + 1}" if len(twins) > 1 else ""
    return "poisoned " * (card in state.poisoned) + name(rules, card) + number


_CAPTIONS = {
    Kind.AGGRESSIVE: "Aggressive: act",
    Kind.CAUTIOUS: "Cautious: rest",
    Kind.MOVE: "Move to {area}",
    Kind.TELEPORT: "Teleport to {area}",
    Kind.MELEE: "Attack {target}{using}",
    Kind.RANGED: "Shoot at {target}{using}",
    Kind.CAST: "{spell} on {target}",
    Kind.OPEN: "Open the chest",
    Kind.PICK_UP: "Pick up {card}",
    Kind.GIVE: "Give {card} to {target}",
    Kind.TAKE: "Take {card} from {target}",
    Kind.DROP: "Drop {card}",
    Kind.TOSS: "Toss {card} to {area}",
    Kind.BURN: "Burn {card}",
    Kind.POISON: "Poison {card}",
    Kind.ACTIVATE: "Activate {tile}",
    Kind.DREDGE: "Dredge {tile}",
    Kind.END_TURN: "End turn",
    Kind.ACCEPT: "Keep the roll",
    Kind.GUARD: "Guard{using}",
    Kind.KEEP: "Keep {card}",
    Kind.CATCH: "{actor} catches it",
    Kind.STRIKE: "Strike {target}",
    Kind.REINFORCE: "{actor} in {area}",
}
_REFUSALS = {Step.GUARD: "No guard", Step.KEEP: "Leave it", Step.CATCH: "Let it fall"}


def label(rules: Rules, state: State, action: ConanAction) -> str:
    """Return the caption of an action's button.

    Two actions of one actor have the same caption only if they differ in nothing but gems.
    """
    if action.kind == Kind.DECLINE:
        return _REFUSALS.get(state.step, "No more")
    if action.kind == Kind.REROLL and action.die is not None:
        die = rolling.roll_of(state).dice[action.die]
        return f"Reroll die {action.die + 1} ({rolling.COLOURS[die.colour]} {rolling.shown(rules, die)})"
    if action.wrecks and len(action.path) == 1:
        return f"Break through to {name(rules, action.area)}"
    cards = [_card(rules, state, card) for card in action.cards]
    thrown = action.kind == Kind.RANGED and action.card and rules.cards[action.card].thrown
    return ("Throw {card} at {target}" if thrown else _CAPTIONS[action.kind]).format(
        **{key: name(rules, getattr(action, key)) for key in ("actor", "target", "area", "spell", "tile")},
        card=cards[0] if cards else "",
        using=f" with {' and '.join(cards)}" if cards else "",
    )
