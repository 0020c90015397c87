"""Why the rules allow what a player would not expect, or make it harder than it looks."""

from collections.abc import Iterator

from sim.games.conan.rules import Action, Kind, Rules, State, conditions, defending, magic, rolling
from sim.games.conan.rules.roster import plural
from sim.games.conan.rules.state import Deed
from sim.games.conan.wording.captions import name


def why_action(rules: Rules, state: State, action: Action) -> str:
    """Return a sentence for each special rule that bears on a legal action, or nothing if none does."""
    lines = [why_deed(rules, state, plan[0])] if (plan := rules.planned(state, action)) else []
    if action.kind == Kind.MOVE:
        lines += _move(rules, state, action)
    elif action.kind == Kind.TELEPORT:
        lines.append("Teleportation passes hut walls and enemies.")
    elif action.kind == Kind.REINFORCE and action.area not in rules.scene.setup.reinforcements:
        lines.append("The area for reinforcements is full, so they arrive beside it.")
    if action.spell and magic.surcharge(state, action.actor):
        lines.append("Magical Dizziness makes the spell cost 1 more gem.")
    return " ".join(filter(None, lines))


def why_deed(rules: Rules, state: State, deed: Deed) -> str:
    """Return a sentence for each special rule that bears on an attack or a Manipulation."""
    lines = [*_attack(rules, state, deed)] if deed.target else []
    actor, here = name(rules, deed.actor), state.model(deed.actor).area
    if deed.kind in ("ranged", "chest", "toss") and deed.penalty:
        lines.append(f"Enemies in the area hinder {actor}, which costs {plural(deed.penalty, 'success')}.")
    if rolling.jinxed(rules, state, deed.actor):
        jinx = name(rules, conditions.enemy_with(rules, state, deed.actor, here, "jinx"))
        lines.append(f"Jinx: {actor} gets no rerolls beside {jinx}.")
    return " ".join(lines)


def why_strike(rules: Rules, deed: Deed) -> str:
    """Say which skill gives a model the blow that it is about to aim."""
    if deed.kind == "beyond":
        return f"Attack from Beyond: {name(rules, deed.actor)} strikes once more on dying."
    return f"Circular Strike: the kill left power {deed.power} over, which goes on into another enemy."


def _attack(rules: Rules, state: State, deed: Deed) -> Iterator[str]:
    actor, target, here = name(rules, deed.actor), name(rules, deed.target), state.model(deed.actor).area
    if deed.kind == "melee" and here != deed.area:
        yield f"{actor} may strike from the next area, for want of room in {name(rules, deed.area)}."
    if deed.kind == "melee" and deed.penalty:
        yield f"Bare hands cost {plural(deed.penalty, 'success')}."
    if deed.kind == "beyond":
        yield why_strike(rules, deed)
    if deed.kind == "withering":
        yield "Neither armour nor a guard stops Withering."
    if defending.pierces(rules, deed):
        yield "A Javelin ignores the Dragon's armour."
    if deed.kind == "ranged" and conditions.has_skill(rules, state, deed.target or "", "untouchable"):
        yield f"Untouchable: {target} has 1 more defence against ranged attacks."
    crowd = conditions.enemies(rules, state, deed.actor, deed.area)
    if len(crowd) > 1 and defending.sweeps(rules, state, deed):
        yield "Circular Strike: damage left over from a kill goes on into the next enemy."


def _move(rules: Rules, state: State, action: Action) -> Iterator[str]:
    model, actor = action.actor or "", name(rules, action.actor)
    left = (conditions.area_of(state, model), *action.path[:-1])
    hindering = sum(conditions.hindering(rules, state, model, area) for area in left)
    blocked = any(conditions.enemy_with(rules, state, model, area, "blocking") for area in left)
    if (hindering or blocked) and conditions.has_skill(rules, state, model, "evasive"):
        skill = "Eel Skin" if state.model(model).eel_skin else "Evasive"
        yield f"{skill}: enemies neither slow nor block {actor}."
    elif hindering:
        yield f"Getting past enemies takes {hindering} more MP."
    if action.wrecks:
        yield f"Wall Wrecker: {actor} breaks through wooden walls."
    if any(other in rules.areas[area].boulders for area, other in zip(left, action.path, strict=True)):
        yield f"Climb: {actor} can cross the boulders."
