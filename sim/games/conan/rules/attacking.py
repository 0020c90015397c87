"""Declaring an attack: who can hit whom, and with which dice."""

from collections.abc import Iterator
from itertools import combinations

from sim.games.conan.rules import conditions, gems, rolling
from sim.games.conan.rules.actions import ConanAction, Kind
from sim.games.conan.rules.roster import ConanRoster, Pool, plural, pool
from sim.games.conan.rules.state import Deed, State

TWO_HANDED = 3  # A weapon of at least this encumbrance takes both hands.


def unit_dice(roster: ConanRoster, state: State, unit: str, kind: Kind) -> Pool:
    """Return a unit's melee or ranged dice. Each poison token takes a red die from the Dragon's melee."""
    tile = roster.tile_of(unit)
    dice = list(pool(tile.melee if kind == Kind.MELEE else tile.ranged))
    if unit == roster.dragon and kind == Kind.MELEE:
        for lost in [die for die in dice if die[0] == "R"][: state.poison]:
            dice.remove(lost)
    return tuple(dice)


def melee_weapons(roster: ConanRoster, state: State, hero: str) -> list[tuple[str | None, str | None]]:
    """Return each weapon, or Ambidextrous pair of weapons, that a hero can use in melee.

    Bare hands are offered only to a hero with no weapon, since they are never better.
    """
    weapons = [card for card in state.held_by(hero) if roster.cards[card].melee]
    choices: list[tuple[str | None, str | None]] = [(card, None) for card in weapons]
    if conditions.has_skill(roster, state, hero, "ambidextrous"):
        choices[:0] = combinations([c for c in weapons if roster.cards[c].encumbrance < TWO_HANDED], 2)
    return choices or [(None, None)]


def targets(roster: ConanRoster, state: State, model: str, kind: Kind) -> list[str]:
    """Return the enemies that a model can hit in melee, or at range."""
    if kind == Kind.MELEE:
        return conditions.within_reach(roster, state, model, conditions.area_of(state, model))
    return [other for other in conditions.seen_by(roster, state, model) if other in roster.foes[model]]


def gem_counts(roster: ConanRoster, state: State, hero: str, kind: Kind) -> range:
    """Return each number of gems that a hero can still spend on a melee or ranged attack."""
    sheet = roster.scene.heroes[hero]
    box = sheet.melee if kind == Kind.MELEE else sheet.ranged
    return range(1, gems.spare(state.gems_of(hero), kind, box.limit) + 1)


def attacks(roster: ConanRoster, state: State, model: str) -> Iterator[ConanAction]:
    """Yield a model's legal melee and ranged attacks, one for each target, weapon and number of gems."""
    if not roster.is_hero(model):
        for kind in () if state.model(model).attacked else (Kind.MELEE, Kind.RANGED):
            if unit_dice(roster, state, model, kind):
                yield from (
                    ConanAction(kind, model, target) for target in targets(roster, state, model, kind)
                )
        return
    for target in targets(roster, state, model, Kind.MELEE):
        for first, second in melee_weapons(roster, state, model):
            for count in gem_counts(roster, state, model, Kind.MELEE):
                yield ConanAction(Kind.MELEE, model, target, card=first, second_card=second, gems=count)
    for target in targets(roster, state, model, Kind.RANGED):
        for card in state.held_by(model):
            if roster.cards[card].ranged:
                for count in gem_counts(roster, state, model, Kind.RANGED):
                    yield ConanAction(Kind.RANGED, model, target, card=card, gems=count)


def planned(roster: ConanRoster, state: State, action: ConanAction) -> tuple[Deed, Pool]:
    """Return the deed and the dice of a melee or ranged attack."""
    assert action.actor
    model, melee = action.actor, action.kind == Kind.MELEE
    penalty = 0 if melee else conditions.roll_penalty(roster, state, model)
    if roster.is_hero(model):
        sheet, weapons = roster.scene.heroes[model], [roster.cards[card] for card in action.cards]
        own = (sheet.melee if melee else sheet.ranged).die
        dice = pool(*[own] * action.gems, *(weapon.melee if melee else weapon.ranged for weapon in weapons))
        penalty += 0 if weapons else roster.scenario.unarmed_penalty
    else:
        dice = unit_dice(roster, state, model, action.kind)
    area = conditions.area_of(state, action.target)
    return Deed("melee" if melee else "ranged", model, area, action.target, action.cards, penalty), dice


def halt_tile(roster: ConanRoster, state: State, unit: str) -> State:
    """End the free movement of all the models of a unit's tile, as the tile's first attack does."""
    for other in roster.units.get(roster.profiles[unit].tile or "", ()):
        state = state.with_model(other, halted=True)
    return state


def attack(roster: ConanRoster, state: State, action: ConanAction) -> State:
    """Pay for a melee or ranged attack, and begin its roll."""
    deed, dice = planned(roster, state, action)
    line = f"{roster.names[deed.actor]} attacks {roster.names[deed.target]}"
    if roster.is_hero(deed.actor):
        state = gems.pay_for_action(roster, state, deed.actor, deed.kind, action.gems)
        weapons = " and ".join(roster.names[card] for card in deed.cards) or "bare hands"
        line += f" with {weapons}, for {plural(action.gems, 'gem')}"
    else:
        state = halt_tile(roster, state, deed.actor).with_model(deed.actor, attacked=True)
    return rolling.begin(state.replace(deed=deed), deed.actor, dice).with_message(f"{line}.")
