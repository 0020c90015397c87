"""Movement: the cheapest way to each area, and what it costs."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from sim.games.conan.rules import conditions, gems
from sim.games.conan.rules.actions import ConanAction, Kind
from sim.games.conan.rules.roster import ConanRoster, plural
from sim.games.conan.rules.state import State, Step, Wall

FAR = 10_000  # more MP than any way costs


class Route(NamedTuple):
    """A way to an area: its cost in MP, the walls that it breaks and the areas that it enters."""

    mp: int
    wrecks: tuple[Wall, ...]
    path: tuple[int, ...]


def base_mp(roster: ConanRoster, state: State, model: str) -> int:
    """Return the free movement points (MP) that a model has left."""
    now, full = state.model(model), roster.profiles[model].movement
    if roster.is_hero(model):
        load = conditions.load(roster, state, model)
        full -= sum(load >= threshold for threshold in roster.scene.heroes[model].slowed_at)
    return 0 if now.halted else max(0, full - now.walked)


def mp_for_sale(roster: ConanRoster, state: State, model: str) -> int:
    """Return the MP that gems can still buy for a model."""
    if roster.is_hero(model):
        return gems.spare(state.gems_of(model), "move", roster.scene.heroes[model].move_limit)
    return max(0, min(state.overlord.reserve, roster.profiles[model].movement - state.model(model).bought))


def routes(
    roster: ConanRoster, state: State, model: str, most_mp: int = FAR, *, blocking: bool = True
) -> dict[int, Route]:
    """Return the cheapest way to each area that the model can enter, whether or not it may stop there."""
    scenario = roster.scenario
    evasive = conditions.has_skill(roster, state, model, "evasive")
    extra = {"borders": 0, "flaps": scenario.flap_mp}
    if conditions.has_skill(roster, state, model, "climb"):
        extra["boulders"] = scenario.boulder_mp
    if conditions.has_skill(roster, state, model, "wall-wrecker"):
        extra["walls"] = scenario.wall_mp
    found: dict[int, Route] = {}
    queue = [(0, 0, conditions.area_of(state, model), Route(0, (), ()))]
    while queue:
        *_, area, route = heapq.heappop(queue)
        if area in found:
            continue
        found[area] = route
        if route.mp >= most_mp:
            continue
        if blocking and not evasive and conditions.enemy_with(roster, state, model, area, "blocking"):
            continue
        leaving = route.mp + 1 + (0 if evasive else conditions.hindering(roster, state, model, area))
        for other, crossing in roster.neighbours[area]:
            if other in found:
                continue
            between = conditions.wall(area, other)
            if between in state.wrecked:
                crossing = "borders"
            if crossing not in extra or leaving + extra[crossing] > most_mp:
                continue
            if conditions.places_free(roster, state, other) < 1:
                continue
            wrecking = crossing == "walls"
            if wrecking and roster.areas[other].is_hut and not conditions.fits(roster, state, model, other):
                continue
            way = Route(leaving + extra[crossing], route.wrecks + (between,) * wrecking, (*route.path, other))
            heapq.heappush(queue, (way.mp, len(way.wrecks), other, way))
    return found


def moves(roster: ConanRoster, state: State, model: str) -> Iterator[ConanAction]:
    """Yield the cheapest move to each area that the model can afford to reach and may stop in."""
    free = base_mp(roster, state, model)
    for area, way in sorted(routes(roster, state, model, free + mp_for_sale(roster, state, model)).items()):
        if way.path and conditions.fits(roster, state, model, area):
            cost = max(0, way.mp - free)
            yield ConanAction(
                Kind.MOVE, model, area=area, gems=cost, mp=way.mp, path=way.path, wrecks=way.wrecks
            )


def breaches(roster: ConanRoster, state: State, model: str) -> Iterator[ConanAction]:
    """Yield each move straight through a wall that `moves` leaves out, since a way round is no dearer."""
    if not conditions.has_skill(roster, state, model, "wall-wrecker"):
        return
    area, free = conditions.area_of(state, model), base_mp(roster, state, model)
    evasive = conditions.has_skill(roster, state, model, "evasive")
    hindering = 0 if evasive else conditions.hindering(roster, state, model, area)
    mp = 1 + hindering + roster.scenario.wall_mp
    if mp > free + mp_for_sale(roster, state, model):
        return
    for round_about in moves(roster, state, model):
        other = round_about.path[-1]
        between = conditions.wall(area, other)
        if other in roster.areas[area].walls and between not in state.wrecked + round_about.wrecks:
            yield round_about._replace(gems=max(0, mp - free), mp=mp, path=(other,), wrecks=(between,))


def move(roster: ConanRoster, state: State, action: ConanAction) -> State:
    """Pay for a move, put the model in its new area and break the walls on the way."""
    now, name = state.model(action.actor), roster.names[action.actor]
    state = gems.spend(state, now.id, "move", action.gems)
    state = state.with_model(
        now.id, area=action.area, walked=now.walked + action.mp, bought=now.bought + action.gems
    )
    for one, other in action.wrecks:
        state = state.replace(wrecked=(*state.wrecked, (one, other)))
        state = state.with_message(
            f"{name} breaks the wall between {roster.names[one]} and {roster.names[other]}."
        )
    paid = f" for {plural(action.gems, 'gem')}" if action.gems else ""
    return state.with_message(f"{name} moves to {roster.names[action.area]}{paid}.")


def why_not(roster: ConanRoster, state: State, model: str, area: int | None) -> str:
    """Return a sentence on why a model may not walk to an area, or an empty one if it may."""
    name, start = roster.names[model], state.model(model).area
    if state.step == Step.OVER:
        return "The game is over."
    if start is None:
        return f"{name} is dead."
    if roster.side(model) != state.side:
        whose = "the heroes'" if state.side == "heroes" else "the Overlord's"
        return f"It is {whose} turn, so {name} cannot move."
    if state.step == Step.STANCE:
        return "Choose every hero's stance first."
    if state.step != Step.ACT:
        return "Finish what is under way first."
    if model not in conditions.may_act(roster, state):
        if roster.is_hero(model):
            return f"{name} is Cautious this turn, and may only defend."
        return f"{name} is not activated. Activate its tile in the River first."
    if area is None or area not in roster.areas:
        return "That is not one of the board's areas."
    if area == start:
        return f"{name} is already there."
    return _why_out_of_reach(roster, state, model, area)


def _why_out_of_reach(roster: ConanRoster, state: State, model: str, area: int) -> str:
    name = roster.names[model]
    if not conditions.places_needed(roster, model, area):
        return f"{name} is too big to stop in {roster.names[area]}."
    if not conditions.fits(roster, state, model, area):
        return f"There is no room for {name}: {roster.names[area]} is full."
    free, for_sale = base_mp(roster, state, model), mp_for_sale(roster, state, model)
    way = routes(roster, state, model).get(area)
    if way and way.mp <= free + for_sale:
        return ""
    unblocked = routes(roster, state, model, blocking=False).get(area)
    if unblocked and (not way or unblocked.mp <= free + for_sale):
        for place in (conditions.area_of(state, model), *unblocked.path[:-1]):
            if blocker := conditions.enemy_with(roster, state, model, place, "blocking"):
                return (
                    f"{name} is blocked by {roster.names[blocker]}, and cannot leave {roster.names[place]}."
                )
    if not way:
        return f"{name} has no open way to {roster.names[area]}."
    return f"That needs {way.mp} MP. {name} has {free} left, and gems can buy {for_sale} more."
