"""The Overlord's River: activating tiles, dead tiles, dredging and reinforcement."""

from collections.abc import Iterator

from sim.games.conan.rules import conditions, gems, turns
from sim.games.conan.rules.actions import ConanAction, Kind
from sim.games.conan.rules.roster import ConanRoster, plural
from sim.games.conan.rules.state import State, Step
from sim.games.conan.schema import EVENT


def cost(state: State, tile: str) -> int:
    """Return the gems needed to activate a tile, which is its place in the River from 1."""
    return state.river.index(tile) + 1


def to_the_end(state: State, tile: str | None) -> State:
    """Move a tile to the dearest end of the River."""
    return state.replace(river=tuple(sorted(state.river, key=lambda other: other == tile)))


def flip_dead_tile(roster: ConanRoster, state: State, unit: str) -> State:
    """Put a dead unit's tile face down at the end of the River, if that was its last model."""
    tile = roster.profiles[unit].tile
    if tile is None or any(state.model(other).area for other in roster.units[tile]):
        return state
    state = to_the_end(state, tile).replace(face_down=(*state.face_down, tile))
    return state.with_message(f"The tile of {roster.names[tile]} goes to the end of the River, face down.")


def choices(roster: ConanRoster, state: State) -> Iterator[ConanAction]:
    """Yield the activations and dredges that the Overlord can afford."""
    overlord = roster.scene.overlord
    if state.activations < overlord.activations:
        for tile in state.river[: state.overlord.reserve]:
            yield ConanAction(Kind.ACTIVATE, tile=tile, gems=cost(state, tile))
    if state.overlord.alive >= overlord.dredge_cost:
        yield from (
            ConanAction(Kind.DREDGE, tile=tile, gems=overlord.dredge_cost) for tile in state.face_down
        )


def activate(roster: ConanRoster, state: State, action: ConanAction) -> State:
    """Pay for a tile, move it to the River's end, and let its models act or reinforcements arrive."""
    tile = action.tile or ""
    state = turns.refreshed(to_the_end(state, tile), roster.units.get(tile, ()))
    state = state.replace(overlord=gems.tired(state.overlord, action.gems), activations=state.activations + 1)
    state = state.with_message(
        f"The Overlord activates {roster.names[tile]}, for {plural(action.gems, 'gem')}."
    )
    if tile == EVENT:
        return state.replace(
            active=None, step=Step.REINFORCE, points=roster.scene.overlord.reinforcement_points
        )
    return state.replace(active=None if tile in state.face_down else tile)


def dredge(roster: ConanRoster, state: State, action: ConanAction) -> State:
    """Destroy gems to take a dead tile out of the River for good."""
    return state.replace(
        overlord=gems.wounded(state.overlord, action.gems),
        river=tuple(tile for tile in state.river if tile != action.tile),
        face_down=tuple(tile for tile in state.face_down if tile != action.tile),
        dredged=(*state.dredged, action.tile),
        active=None if state.active == action.tile else state.active,
    ).with_message(
        f"The Overlord destroys {plural(action.gems, 'gem')} to dredge {roster.names[action.tile]}."
    )


def reinforcements(roster: ConanRoster, state: State) -> Iterator[ConanAction]:
    """Yield each affordable return of a dead unit to an area, and then the choice to stop."""
    for tile, units in roster.units.items():
        price = roster.scene.tiles[tile].reinforcement_cost
        dead = next((unit for unit in units if state.model(unit).area is None), None)
        if dead and price and price <= state.points and tile not in state.dredged:
            for area in _arrivals(roster, state, dead):
                yield ConanAction(Kind.REINFORCE, dead, area=area, tile=tile)
    yield ConanAction(Kind.DECLINE)


def _arrivals(roster: ConanRoster, state: State, unit: str) -> list[int]:
    areas: set[int] = set()
    for area in roster.scene.setup.reinforcements:
        places = (
            [area] if conditions.fits(roster, state, unit, area) else conditions.adjacent(roster, state, area)
        )
        areas.update(place for place in places if conditions.fits(roster, state, unit, place))
    return sorted(areas)


def reinforce(roster: ConanRoster, state: State, action: ConanAction) -> State:
    """Spend reinforcement points to bring a dead unit back, and put its tile face up."""
    assert action.actor
    tile = roster.tile_of(action.actor)
    state = state.with_model(action.actor, area=action.area, life=tile.life).replace(
        points=state.points - (tile.reinforcement_cost or 0),
        face_down=tuple(other for other in state.face_down if other != action.tile),
    )
    return state.with_message(f"{roster.names[action.actor]} returns in {roster.names[action.area]}.")
