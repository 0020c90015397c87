"""The Overlord's River: activating tiles, dead tiles, dredging and reinforcement."""

from collections.abc import Iterator

from sim.games.conan.rules import conditions, gems, turns
from sim.games.conan.rules.actions import Action, Kind
from sim.games.conan.rules.roster import Roster, plural
from sim.games.conan.rules.state import State, Step
from sim.games.conan.schema.sections import EVENT


def cost(state: State, tile: str) -> int:
    return state.river.index(tile) + 1


def to_the_end(state: State, tile: str | None) -> State:
    return state.replace(river=tuple(sorted(state.river, key=lambda other: other == tile)))


def bury(cast: Roster, state: State, unit: str) -> State:
    """A tile dies with its last model."""
    tile = cast.profiles[unit].tile
    if tile is None or any(state.model(other).area for other in cast.units[tile]):
        return state
    state = to_the_end(state, tile).replace(face_down=(*state.face_down, tile))
    return state.telling(f"The tile of {cast.names[tile]} goes to the end of the River, face down.")


def choices(cast: Roster, state: State) -> Iterator[Action]:
    overlord = cast.scene.overlord
    if state.activations < overlord.activations:
        for tile in state.river[: state.overlord.reserve]:
            yield Action(Kind.ACTIVATE, tile=tile, gems=cost(state, tile))
    if state.overlord.alive >= overlord.dredge_cost:
        yield from (Action(Kind.DREDGE, tile=tile, gems=overlord.dredge_cost) for tile in state.face_down)


def activate(cast: Roster, state: State, action: Action) -> State:
    tile = action.tile or ""
    state = turns.refreshed(to_the_end(state, tile), cast.units.get(tile, ()))
    state = state.replace(overlord=gems.tired(state.overlord, action.gems), activations=state.activations + 1)
    state = state.telling(f"The Overlord activates {cast.names[tile]}, for {plural(action.gems, 'gem')}.")
    if tile == EVENT:
        return state.replace(
            active=None, step=Step.REINFORCE, points=cast.scene.overlord.reinforcement_points
        )
    return state.replace(active=None if tile in state.face_down else tile)


def dredge(cast: Roster, state: State, action: Action) -> State:
    return state.replace(
        overlord=gems.wounded(state.overlord, action.gems),
        river=tuple(tile for tile in state.river if tile != action.tile),
        face_down=tuple(tile for tile in state.face_down if tile != action.tile),
        dredged=(*state.dredged, action.tile),
        active=None if state.active == action.tile else state.active,
    ).telling(f"The Overlord destroys {plural(action.gems, 'gem')} to dredge {cast.names[action.tile]}.")


def reinforcements(cast: Roster, state: State) -> Iterator[Action]:
    for tile, units in cast.units.items():
        price = cast.scene.tiles[tile].reinforcement_cost
        dead = next((unit for unit in units if state.model(unit).area is None), None)
        if dead and price and price <= state.points and tile not in state.dredged:
            for area in _arrivals(cast, state, dead):
                yield Action(Kind.REINFORCE, dead, area=area, tile=tile)
    yield Action(Kind.DECLINE)


def _arrivals(cast: Roster, state: State, unit: str) -> list[int]:
    areas: set[int] = set()
    for area in cast.scene.setup.reinforcements:
        places = (
            [area] if conditions.fits(cast, state, unit, area) else conditions.adjacent(cast, state, area)
        )
        areas.update(place for place in places if conditions.fits(cast, state, unit, place))
    return sorted(areas)


def reinforce(cast: Roster, state: State, action: Action) -> State:
    assert action.actor
    tile = cast.tile_of(action.actor)
    state = state.with_model(action.actor, area=action.area, life=tile.life).replace(
        points=state.points - (tile.reinforcement_cost or 0),
        face_down=tuple(other for other in state.face_down if other != action.tile),
    )
    return state.telling(f"{cast.names[action.actor]} returns in {cast.names[action.area]}.")
