"""Why a click does nothing, and why the rules allow or hinder what a player would not expect."""

from collections.abc import Iterator

from sim.games.conan.rules import (
    HEROES,
    ConanAction,
    Kind,
    Rules,
    State,
    conditions,
    defending,
    magic,
    moving,
    river,
    rolling,
)
from sim.games.conan.rules.roster import plural
from sim.games.conan.rules.state import Deed
from sim.games.conan.wording.captions import name


def tile(rules: Rules, state: State, key: str) -> str:
    """Say why a tile cannot be activated."""
    if key not in state.river:
        return "This tile only holds the Dragon's poison tokens."
    if state.side == HEROES:
        return "Only the Overlord activates tiles."
    if state.activations >= rules.scene.overlord.activations:
        return f"The Overlord has had {plural(state.activations, 'activation')}, which is all for this turn."
    cost = plural(river.cost(state, key), "gem")
    return f"That tile costs {cost}, and the Overlord has {state.overlord.reserve} to spend."


def idle(rules: Rules, state: State, model: str) -> str:
    """Say why a model of the side whose turn it is can do nothing."""
    if model in conditions.may_act(rules, state):
        return f"{name(rules, model)} can do no more this turn."
    if rules.is_hero(model):
        return f"{name(rules, model)} is resting this turn, and may only defend."
    return f"{name(rules, model)} is not activated. {tile(rules, state, rules.profiles[model].tile or '')}"


def attack(rules: Rules, state: State, model: str, target: str) -> str:
    """Say why a model cannot attack a target, here or after a move."""
    actor, here, there = name(rules, model), conditions.area_of(state, model), state.model(target).area
    if state.model(model).attacked:
        return f"{actor} has already attacked in this activation."
    if rules.is_hero(model) and not state.gems_of(model).reserve:
        return f"{actor} has no gem left to attack with."
    if not rules.is_hero(model) and not rules.tile_of(model).melee:
        return f"{actor} cannot get {name(rules, target)} in sight."
    if target in conditions.within_reach(rules, state, model, here):
        return f"{actor} has spent all the gems that melee may take in a turn."
    why = rules.why_not_move(state, model, there) or f"{actor} would get there with no gem left for melee."
    return f"{name(rules, target)} is out of reach. {why}"


def handling_in(rules: Rules, state: State, model: str, area: int) -> str:
    """Say why a model cannot open the chest or pick up a card in an area."""
    if not rules.is_hero(model):
        return "Only heroes open chests and pick up cards."
    if area != state.model(model).area and (why := moving.why_not(rules, state, model, area)):
        return why
    return f"That takes a gem of Manipulation, and {name(rules, model)} would have none to spare."


def unusable(rules: Rules, state: State, key: str) -> str:
    """Say why a carried card or a spell cannot be used."""
    if key in rules.cards:
        card = state.card(key)
        if card.place == "weapon":
            return f"{name(rules, key)} is on {name(rules, card.holder)}, and goes where that goes."
        return idle(rules, state, str(card.holder)) if state.side == HEROES else "That card is the heroes'."
    casters = [model for model in conditions.may_act(rules, state) if key in rules.profiles[model].spells]
    if not casters:
        return f"The caster of {name(rules, key)} is not acting now."
    caster, spell, gems = casters[0], rules.spells[key], state.gems_of(casters[0])
    if not conditions.has_skill(rules, state, caster, "spell-caster"):
        return f"{name(rules, caster)} carries too much to cast spells."
    if spell.limit is not None and gems.exerted.get(key, 0) + spell.cost > spell.limit:
        return f"{spell.name} has had all its gems for this turn."
    if gems.reserve < spell.cost + magic.surcharge(state, caster):
        return f"There are too few gems to cast {spell.name}."
    return f"{name(rules, caster)} sees nothing to cast {spell.name} on."


def card_to(rules: Rules, state: State, card: str, onto: str) -> str:
    """Say why a card cannot go to a hero, or to anything else, by its id."""
    held = state.card(card)
    if not rules.is_hero(onto) or held.holder == onto or held.place == "weapon":
        return f"{name(rules, card)} cannot be used there."
    area = state.model(str(held.holder)).area if held.place == "hero" else held.holder
    if state.model(onto).area != area:
        return f"{name(rules, onto)} must be in {name(rules, area)} to take {name(rules, card)}."
    return "Handing a card over takes a gem of Manipulation from a hero who is acting."


def why_action(rules: Rules, state: State, action: ConanAction) -> str:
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


def _move(rules: Rules, state: State, action: ConanAction) -> Iterator[str]:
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
