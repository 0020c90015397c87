"""The words on the card that opens beside a piece: its options, their odds in brief, and its warnings."""

from collections.abc import Sequence

from sim.games.conan import forecast, odds
from sim.games.conan.rules import HEROES, Action, Kind, Rules, State, Step, conditions, moving, rolling, turns
from sim.games.conan.rules.roster import plural
from sim.games.conan.wording.captions import label, name
from sim.games.conan.wording.details import percent

_ATTACKS = (Kind.MELEE, Kind.RANGED)


def listed(rules: Rules, things: Sequence[str]) -> str:
    """Join the names of some things, as in "Conan, Bêlit and Pelias"."""
    *some, last = (name(rules, thing) for thing in things)
    return f"{', '.join(some)} and {last}" if some else last


def caption(rules: Rules, state: State, action: Action) -> str:
    """Return an action's caption on a card whose title has named its target."""
    text, target = label(rules, state, action), name(rules, action.target)
    if action.kind in (Kind.AGGRESSIVE, Kind.CAUTIOUS):
        back = min(turns.recovery(rules, state, action.kind), state.gems_of(action.actor).fatigue)
        return f"{'Act' if action.kind == Kind.AGGRESSIVE else 'Rest'}, and recover {plural(back, 'gem')}"
    if action.kind == Kind.REINFORCE:
        return f"Bring back {name(rules, action.actor)}"
    if action.kind == Kind.CAST:
        return f"Cast {name(rules, action.spell)}"
    weapons = [card for card in state.held_by(action.actor) if rules.cards[card].melee]
    if action.kind == Kind.MELEE and action.second_card and len(weapons) == 2:
        return "Attack with both weapons"
    if action.kind in _ATTACKS:
        return text.replace(f" at {target}", "").replace(f" {target}", "")
    return text


def figure(rules: Rules, state: State, action: Action) -> tuple[str, str]:
    """Return the one figure by which an action's odds are judged, and what it is. Both may be empty."""
    if state.step == Step.GUARD:
        chances = forecast.guard(rules, state, action)
        if state.model(action.actor).life == 1:
            return _short(chances[0]), "chance to survive"
        return f"{odds.mean(chances):.1f}", "wounds to expect"
    plan = rules.planned(state, action)
    if not plan:
        return "", ""
    deed, dice = plan
    if not deed.target:
        return _short(forecast.manipulation(rules, state, deed, dice)), "chance to succeed"
    chances = forecast.attack(rules, state, deed, dice)
    if state.model(deed.target).life == 1:
        return _short(sum(chances[1:])), "chance to kill"
    return f"{odds.mean(chances):.1f}", "wounds" + " if not guarded" * (deed.kind != "withering")


def _short(chance: float) -> str:
    return percent(chance).replace("under ", "<").replace("over ", ">")


def title(rules: Rules, state: State) -> str:
    """Return the title of the card that asks a question, at any step but the main phase."""
    if state.step == Step.STANCE:
        return f"{name(rules, turns.undecided(rules, state)[0])}: act or rest?"
    if state.step == Step.UNLOAD:
        return f"{name(rules, conditions.overloaded(rules, state)[0])} carries too much"
    if state.step == Step.REINFORCE:
        return f"Reinforcements: {plural(state.points, 'point')} left"
    deed = rolling.deed_of(state)
    actor = name(rules, deed.actor)
    match state.step:
        case Step.GUARD:
            return f"{actor} hits {name(rules, deed.target)}: power {deed.power}"
        case Step.STRIKE:
            return f"Whom does {actor} strike?"
        case Step.KEEP:
            return f"{actor} finds {name(rules, deed.cards[0])}"
        case Step.CATCH:
            return f"Catch {name(rules, deed.cards[0])}?"
    roll = rolling.roll_of(state)
    return rolled(rules, roll.model, deed.target, rolling.successes(rules, roll))


def rolled(rules: Rules, model: str, target: str | None, successes: int) -> str:
    """Say who has rolled, what for, and how well. `target` is that of the attack under way, if any."""
    verb = "rolls" if target is None else "defends" if model == target else f"attacks {name(rules, target)}"
    return f"{name(rules, model)} {verb}: {plural(successes, 'success')}"


def stranded(rules: Rules, state: State, action: Action) -> str:
    """Warn that a unit's attack would end the free movement of others that have not moved yet."""
    if state.side == HEROES or not rules.planned(state, action):
        return ""
    others = [
        unit
        for unit in conditions.may_act(rules, state)
        if unit != action.actor and not state.model(unit).walked and moving.base_mp(rules, state, unit)
    ]
    return f"The first attack ends the free movement of {listed(rules, others)}." if others else ""


def left_undone(rules: Rules, state: State, legal: Sequence[Action], action: Action) -> str:
    """Say what would be given up by ending the turn or activating another tile, or nothing."""
    if action.kind not in (Kind.END_TURN, Kind.ACTIVATE):
        return ""
    acting = conditions.may_act(rules, state)
    if state.side == HEROES:
        idle = [hero for hero in acting if not (state.model(hero).walked or _has_acted(state, hero))]
        return (
            f"{listed(rules, idle)} {'have' if len(idle) > 1 else 'has'} not moved or acted." if idle else ""
        )
    if armed := [unit for unit in acting if any(a.actor == unit and a.kind in _ATTACKS for a in legal)]:
        return f"{listed(rules, armed)} can still attack."
    unused = not state.activations and any(other.kind == Kind.ACTIVATE for other in legal)
    return "No tile has been activated." * (action.kind == Kind.END_TURN and unused)


def _has_acted(state: State, hero: str) -> bool:
    return bool(state.gems_of(hero).exerted.keys() - {"guard", "reroll"})
