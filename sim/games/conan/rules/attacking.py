"""Declaring an attack: who can hit whom, and with which dice."""

from collections.abc import Iterator
from itertools import combinations

from sim.games.conan.rules import conditions, gems, rolling
from sim.games.conan.rules.actions import Action, Kind
from sim.games.conan.rules.roster import Pool, Roster, plural, pool
from sim.games.conan.rules.state import Deed, State

TWO_HANDED = 3  # from this encumbrance up


def unit_dice(cast: Roster, state: State, unit: str, kind: Kind) -> Pool:
    tile = cast.tile_of(unit)
    dice = list(pool(tile.melee if kind == Kind.MELEE else tile.ranged))
    if unit == cast.dragon and kind == Kind.MELEE:
        for lost in [die for die in dice if die[0] == "R"][: state.poison]:
            dice.remove(lost)
    return tuple(dice)


def melee_weapons(cast: Roster, state: State, hero: str) -> list[tuple[str | None, str | None]]:
    """Bare hands are offered only for want of a weapon, since they are never better."""
    weapons = [card for card in state.held_by(hero) if cast.cards[card].melee]
    choices: list[tuple[str | None, str | None]] = [(card, None) for card in weapons]
    if conditions.has_skill(cast, state, hero, "ambidextrous"):
        choices[:0] = combinations([c for c in weapons if cast.cards[c].encumbrance < TWO_HANDED], 2)
    return choices or [(None, None)]


def attacks(cast: Roster, state: State, model: str) -> Iterator[Action]:
    near = conditions.within_reach(cast, state, model, conditions.area_of(state, model))
    seen = [other for other in conditions.seen_by(cast, state, model) if cast.side(other) != cast.side(model)]
    if not cast.is_hero(model):
        for kind, targets in ((Kind.MELEE, near), (Kind.RANGED, seen)):
            if not state.model(model).attacked and unit_dice(cast, state, model, kind):
                yield from (Action(kind, model, target) for target in targets)
        return
    sheet, purse = cast.scene.heroes[model], state.gems_of(model)
    for target in near:
        for first, second in melee_weapons(cast, state, model):
            for count in range(1, gems.spare(purse, "melee", sheet.melee.limit) + 1):
                yield Action(Kind.MELEE, model, target, card=first, second_card=second, gems=count)
    for target in seen:
        for card in state.held_by(model):
            if cast.cards[card].ranged:
                for count in range(1, gems.spare(purse, "ranged", sheet.ranged.limit) + 1):
                    yield Action(Kind.RANGED, model, target, card=card, gems=count)


def planned(cast: Roster, state: State, action: Action) -> tuple[Deed, Pool]:
    """The deed and the dice of a melee or ranged attack."""
    assert action.actor
    model, melee = action.actor, action.kind == Kind.MELEE
    penalty = 0 if melee else conditions.roll_penalty(cast, state, model)
    if cast.is_hero(model):
        sheet, weapons = cast.scene.heroes[model], [cast.cards[card] for card in action.cards]
        own = (sheet.melee if melee else sheet.ranged).die
        dice = pool(*[own] * action.gems, *(weapon.melee if melee else weapon.ranged for weapon in weapons))
        penalty += 0 if weapons else cast.scenario.unarmed_penalty
    else:
        dice = unit_dice(cast, state, model, action.kind)
    area = conditions.area_of(state, action.target)
    return Deed("melee" if melee else "ranged", model, area, action.target, action.cards, penalty), dice


def halt_tile(cast: Roster, state: State, unit: str) -> State:
    """A tile's first attack ends the free movement of all its models."""
    for other in cast.units.get(cast.profiles[unit].tile or "", ()):
        state = state.with_model(other, halted=True)
    return state


def attack(cast: Roster, state: State, action: Action) -> State:
    deed, dice = planned(cast, state, action)
    line = f"{cast.names[deed.actor]} attacks {cast.names[deed.target]}"
    if cast.is_hero(deed.actor):
        state = gems.act(cast, state, deed.actor, deed.kind, action.gems)
        weapons = " and ".join(cast.names[card] for card in deed.cards) or "bare hands"
        line += f" with {weapons}, for {plural(action.gems, 'gem')}"
    else:
        state = halt_tile(cast, state, deed.actor).with_model(deed.actor, attacked=True)
    return rolling.begin(state.replace(deed=deed), deed.actor, dice).telling(f"{line}.")
