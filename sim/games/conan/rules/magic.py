"""The five spells."""

from collections.abc import Iterator

from sim.games.conan.rules import attacking, conditions, gems, rolling
from sim.games.conan.rules.actions import ConanAction, Kind
from sim.games.conan.rules.roster import ConanRoster, Pool, plural, pool
from sim.games.conan.rules.state import Deed, State

TELEPORTATION = "teleportation"
HARMFUL = ("withering", "sets-bite")


def surcharge(state: State, caster: str | None) -> int:
    """Return the extra gems that Magical Dizziness adds to a spell.

    They go to Fatigue, not on the spell's card.
    """
    return int(state.model(caster).dizzied_by is not None)


def _casts(roster: ConanRoster, state: State, caster: str, key: str) -> int:
    """Return how many times the caster can pay a spell's cost, after any surcharge."""
    if key not in roster.profiles[caster].spells or not conditions.has_skill(
        roster, state, caster, "spell-caster"
    ):
        return 0
    purse = gems.tired(state.gems_of(caster), surcharge(state, caster))
    return gems.spare(purse, key, roster.spells[key].limit) // roster.spells[key].cost


def teleports(roster: ConanRoster, state: State, caster: str) -> Iterator[ConanAction]:
    """Yield a Teleportation to each area that the caster can afford to reach."""
    for area, path in sorted(
        _hops(roster, state, caster, _casts(roster, state, caster, TELEPORTATION)).items()
    ):
        cost = len(path) * roster.spells[TELEPORTATION].cost + surcharge(state, caster)
        yield ConanAction(Kind.TELEPORT, caster, area=area, spell=TELEPORTATION, gems=cost, path=path)


def targeted(roster: ConanRoster, state: State, caster: str) -> Iterator[ConanAction]:
    """Yield each spell but Teleportation that the caster can afford, on each target that it affects."""
    for key in roster.profiles[caster].spells:
        if key != TELEPORTATION and _casts(roster, state, caster, key):
            cost = roster.spells[key].cost + surcharge(state, caster)
            for target in conditions.seen_by(roster, state, caster):
                if _affects(roster, state, caster, key, target):
                    yield ConanAction(Kind.CAST, caster, target, spell=key, gems=cost)


def _hops(roster: ConanRoster, state: State, caster: str, most: int) -> dict[int, tuple[int, ...]]:
    """Return the shortest Teleportation path to each area within `most` steps where the caster fits.

    Teleportation crosses every kind of border, but not a full area. No border leads through the palisade.
    """
    ways: dict[int, tuple[int, ...]] = {conditions.area_of(state, caster): ()}
    queue = list(ways)
    for area in queue:
        for other, _ in roster.neighbours[area] if len(ways[area]) < most else ():
            if other not in ways and conditions.places_free(roster, state, other) > 0:
                ways[other] = (*ways[area], other)
                queue.append(other)
    return {
        area: path for area, path in ways.items() if path and conditions.fits(roster, state, caster, area)
    }


def _affects(roster: ConanRoster, state: State, caster: str, spell: str, target: str) -> bool:
    friend = roster.side(target) == roster.side(caster)
    if spell == "eel-skin":
        return friend and not state.model(target).eel_skin
    if spell == "magical-dizziness":
        casts = "spell-caster" in roster.profiles[target].skills
        return not friend and casts and not state.model(target).dizzied_by
    return not friend


def planned(roster: ConanRoster, state: State, action: ConanAction) -> tuple[Deed, Pool]:
    """Return the deed and the dice of a harmful spell."""
    assert action.actor
    assert action.spell
    area = conditions.area_of(state, action.target)
    deed = Deed(
        "withering" if action.spell == "withering" else "sets-bite", action.actor, area, action.target
    )
    return deed, pool(roster.spells[action.spell].dice)


def cast_spell(roster: ConanRoster, state: State, action: ConanAction) -> State:
    """Pay for a spell and apply it, or begin its roll if it does harm."""
    assert action.actor
    assert action.spell
    caster, extra = action.actor, surcharge(state, action.actor)
    state = state.with_gems(caster, gems.tired(state.gems_of(caster), extra))
    state = gems.pay_for_action(roster, state, caster, action.spell, action.gems - extra)
    paid = f"for {plural(action.gems, 'gem')}."
    if action.kind == Kind.TELEPORT:
        line = f"{roster.names[caster]} teleports to {roster.names[action.area]}, {paid}"
        return state.with_model(caster, area=action.area).with_message(line)
    spell, target = roster.names[action.spell], roster.names[action.target]
    state = state.with_message(f"{roster.names[caster]} casts {spell} on {target}, {paid}")
    if action.spell == "eel-skin":
        return state.with_model(action.target, eel_skin=True)
    if action.spell == "magical-dizziness":
        return state.with_model(action.target, dizzied_by=caster)
    if action.spell == "sets-bite":
        state = attacking.halt_tile(roster, state, caster)
    deed, dice = planned(roster, state, action)
    return rolling.begin(state.replace(deed=deed), caster, dice)
