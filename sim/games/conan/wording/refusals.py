"""Why a click on the table does nothing."""

from sim.games.conan.rules import HEROES, Rules, State, conditions, magic, moving, river
from sim.games.conan.rules.roster import plural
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
