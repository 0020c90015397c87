"""Movement: the cheapest way to each area, and what it costs."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from sim.games.conan.rules import conditions, gems
from sim.games.conan.rules.actions import Action, Kind
from sim.games.conan.rules.roster import Roster, plural
from sim.games.conan.rules.state import State, Step, Wall

FAR = 10_000  # more MP than any way costs


class Route(NamedTuple):
    mp: int
    wrecks: tuple[Wall, ...]
    path: tuple[int, ...]


def base_mp(cast: Roster, state: State, model: str) -> int:
    """The free MP that are left."""
    now, full = state.model(model), cast.profiles[model].movement
    if cast.is_hero(model):
        load = conditions.load(cast, state, model)
        full -= sum(load >= threshold for threshold in cast.scene.heroes[model].slowed_at)
    return 0 if now.halted else max(0, full - now.walked)


def mp_for_sale(cast: Roster, state: State, model: str) -> int:
    """The MP that gems can still buy."""
    if cast.is_hero(model):
        return gems.spare(state.gems_of(model), "move", cast.scene.heroes[model].move_limit)
    return max(0, min(state.overlord.reserve, cast.profiles[model].movement - state.model(model).bought))


def routes(
    cast: Roster, state: State, model: str, most_mp: int = FAR, *, blocking: bool = True
) -> dict[int, Route]:
    """The cheapest way to each area that the model can enter, whether or not it may stop there."""
    scenario = cast.scenario
    evasive = conditions.has_skill(cast, state, model, "evasive")
    extra = {"borders": 0, "flaps": scenario.flap_mp}
    if conditions.has_skill(cast, state, model, "climb"):
        extra["boulders"] = scenario.boulder_mp
    if conditions.has_skill(cast, state, model, "wall-wrecker"):
        extra["walls"] = scenario.wall_mp
    found: dict[int, Route] = {}
    queue = [(0, 0, conditions.area_of(state, model), Route(0, (), ()))]
    while queue:
        *_, area, route = heapq.heappop(queue)
        if area in found:
            continue
        found[area] = route
        if blocking and not evasive and conditions.enemy_with(cast, state, model, area, "blocking"):
            continue
        leaving = route.mp + 1 + (0 if evasive else conditions.hindering(cast, state, model, area))
        for other, crossing in cast.neighbours[area]:
            between = conditions.wall(area, other)
            if between in state.wrecked:
                crossing = "borders"
            if other in found or crossing not in extra or leaving + extra[crossing] > most_mp:
                continue
            if conditions.places_free(cast, state, other) < 1:
                continue
            wrecking = crossing == "walls"
            if wrecking and cast.areas[other].is_hut and not conditions.fits(cast, state, model, other):
                continue
            way = Route(leaving + extra[crossing], route.wrecks + (between,) * wrecking, (*route.path, other))
            heapq.heappush(queue, (way.mp, len(way.wrecks), other, way))
    return found


def moves(cast: Roster, state: State, model: str) -> Iterator[Action]:
    free = base_mp(cast, state, model)
    for area, way in sorted(routes(cast, state, model, free + mp_for_sale(cast, state, model)).items()):
        if way.path and conditions.fits(cast, state, model, area):
            cost = max(0, way.mp - free)
            yield Action(Kind.MOVE, model, area=area, gems=cost, mp=way.mp, path=way.path, wrecks=way.wrecks)


def move(cast: Roster, state: State, action: Action) -> State:
    now, name = state.model(action.actor), cast.names[action.actor]
    state = gems.spend(state, now.id, "move", action.gems)
    state = state.with_model(
        now.id, area=action.area, walked=now.walked + action.mp, bought=now.bought + action.gems
    )
    for one, other in action.wrecks:
        state = state.replace(wrecked=(*state.wrecked, (one, other)))
        state = state.telling(f"{name} breaks the wall between {cast.names[one]} and {cast.names[other]}.")
    paid = f" for {plural(action.gems, 'gem')}" if action.gems else ""
    return state.telling(f"{name} moves to {cast.names[action.area]}{paid}.")


def why_not(cast: Roster, state: State, model: str, area: int | None) -> str:
    name, start = cast.names[model], state.model(model).area
    if state.step == Step.OVER:
        return "The game is over."
    if start is None:
        return f"{name} is dead."
    if cast.side(model) != state.side:
        whose = "the heroes'" if state.side == "heroes" else "the Overlord's"
        return f"It is {whose} turn, so {name} cannot move."
    if state.step == Step.STANCE:
        return "Choose every hero's stance first."
    if state.step != Step.ACT:
        return "Finish what is under way first."
    if model not in conditions.may_act(cast, state):
        if cast.is_hero(model):
            return f"{name} is Cautious this turn, and may only defend."
        return f"{name} is not activated. Activate its tile in the River first."
    if area is None or area not in cast.areas:
        return "That is not one of the board's areas."
    if area == start:
        return f"{name} is already there."
    return _why_out_of_reach(cast, state, model, area)


def _why_out_of_reach(cast: Roster, state: State, model: str, area: int) -> str:
    name = cast.names[model]
    if not conditions.places_needed(cast, model, area):
        return f"{name} is too big to stop in {cast.names[area]}."
    if not conditions.fits(cast, state, model, area):
        return f"There is no room for {name}: {cast.names[area]} is full."
    free, for_sale = base_mp(cast, state, model), mp_for_sale(cast, state, model)
    way = routes(cast, state, model).get(area)
    if way and way.mp <= free + for_sale:
        return ""
    unblocked = routes(cast, state, model, blocking=False).get(area)
    if unblocked and (not way or unblocked.mp <= free + for_sale):
        for place in (conditions.area_of(state, model), *unblocked.path[:-1]):
            if blocker := conditions.enemy_with(cast, state, model, place, "blocking"):
                return f"{name} is blocked by {cast.names[blocker]}, and cannot leave {cast.names[place]}."
    if not way:
        return f"{name} has no open way to {cast.names[area]}."
    return f"That needs {way.mp} MP. {name} has {free} left, and gems can buy {for_sale} more."
