"""The five spells."""

from collections.abc import Iterator

from sim.games.conan.rules import attacking, conditions, gems, rolling
from sim.games.conan.rules.actions import Action, Kind
from sim.games.conan.rules.roster import Pool, Roster, plural, pool
from sim.games.conan.rules.state import Deed, State

TELEPORTATION = "teleportation"
HARMFUL = ("withering", "sets-bite")


def surcharge(state: State, caster: str | None) -> int:
    """Magical Dizziness: it goes to Fatigue, not on the spell's card."""
    return int(state.model(caster).dizzied_by is not None)


def _casts(cast: Roster, state: State, caster: str, key: str) -> int:
    """How many times the caster can pay a spell's cost, after any surcharge."""
    if key not in cast.profiles[caster].spells or not conditions.has_skill(
        cast, state, caster, "spell-caster"
    ):
        return 0
    purse = gems.tired(state.gems_of(caster), surcharge(state, caster))
    return gems.spare(purse, key, cast.spells[key].limit) // cast.spells[key].cost


def teleports(cast: Roster, state: State, caster: str) -> Iterator[Action]:
    for area, path in sorted(_hops(cast, state, caster, _casts(cast, state, caster, TELEPORTATION)).items()):
        cost = len(path) * cast.spells[TELEPORTATION].cost + surcharge(state, caster)
        yield Action(Kind.TELEPORT, caster, area=area, spell=TELEPORTATION, gems=cost, path=path)


def targeted(cast: Roster, state: State, caster: str) -> Iterator[Action]:
    for key in cast.profiles[caster].spells:
        if key != TELEPORTATION and _casts(cast, state, caster, key):
            cost = cast.spells[key].cost + surcharge(state, caster)
            for target in conditions.seen_by(cast, state, caster):
                if _affects(cast, state, caster, key, target):
                    yield Action(Kind.CAST, caster, target, spell=key, gems=cost)


def _hops(cast: Roster, state: State, caster: str, most: int) -> dict[int, tuple[int, ...]]:
    """Every kind of border lets Teleportation through. The palisade is none, and a full area stops it."""
    ways: dict[int, tuple[int, ...]] = {conditions.area_of(state, caster): ()}
    queue = list(ways)
    for area in queue:
        for other, _ in cast.neighbours[area] if len(ways[area]) < most else ():
            if other not in ways and conditions.places_free(cast, state, other) > 0:
                ways[other] = (*ways[area], other)
                queue.append(other)
    return {area: path for area, path in ways.items() if path and conditions.fits(cast, state, caster, area)}


def _affects(cast: Roster, state: State, caster: str, spell: str, target: str) -> bool:
    friend = cast.side(target) == cast.side(caster)
    if spell == "eel-skin":
        return friend and not state.model(target).eel_skin
    if spell == "magical-dizziness":
        casts = "spell-caster" in cast.profiles[target].skills
        return not friend and casts and not state.model(target).dizzied_by
    return not friend


def planned(cast: Roster, state: State, action: Action) -> tuple[Deed, Pool]:
    """The deed and the dice of a harmful spell."""
    assert action.actor
    assert action.spell
    area = conditions.area_of(state, action.target)
    deed = Deed(
        "withering" if action.spell == "withering" else "sets-bite", action.actor, area, action.target
    )
    return deed, pool(cast.spells[action.spell].dice)


def cast_spell(cast: Roster, state: State, action: Action) -> State:
    assert action.actor
    assert action.spell
    caster, extra = action.actor, surcharge(state, action.actor)
    state = state.with_gems(caster, gems.tired(state.gems_of(caster), extra))
    state = gems.act(cast, state, caster, action.spell, action.gems - extra)
    paid = f"for {plural(action.gems, 'gem')}."
    if action.kind == Kind.TELEPORT:
        line = f"{cast.names[caster]} teleports to {cast.names[action.area]}, {paid}"
        return state.with_model(caster, area=action.area).telling(line)
    spell, target = cast.names[action.spell], cast.names[action.target]
    state = state.telling(f"{cast.names[caster]} casts {spell} on {target}, {paid}")
    if action.spell == "eel-skin":
        return state.with_model(action.target, eel_skin=True)
    if action.spell == "magical-dizziness":
        return state.with_model(action.target, dizzied_by=caster)
    if action.spell == "sets-bite":
        state = attacking.halt_tile(cast, state, caster)
    deed, dice = planned(cast, state, action)
    return rolling.begin(state.replace(deed=deed), caster, dice)
