"""How gems move between Reserve, boxes, Fatigue and Wounds."""

from sim.games.conan.rules.roster import ConanRoster
from sim.games.conan.rules.state import Gems, State


def spare(gems: Gems, box: str, limit: int | None) -> int:
    """Return how many more gems may go on a box this turn."""
    return gems.reserve if limit is None else max(0, min(gems.reserve, limit - gems.exerted.get(box, 0)))


def spend(state: State, model: str, box: str, count: int) -> State:
    """Move gems from the Reserve of a model's owner to a box."""
    if not count:
        return state
    gems = state.gems_of(model)
    spent = gems.replace(
        reserve=gems.reserve - count,
        boxes={**gems.boxes, box: gems.boxes.get(box, 0) + count},
        exerted={**gems.exerted, box: gems.exerted.get(box, 0) + count},
    )
    return state.with_gems(model, spent)


def pay_for_action(roster: ConanRoster, state: State, model: str, box: str, count: int) -> State:
    """Pay for an action other than moving. A hero who has begun to move loses the remaining base MP."""
    if roster.is_hero(model) and state.model(model).walked:
        state = state.with_model(model, halted=True)
    return spend(state, model, box, count)


def tired(gems: Gems, count: int) -> Gems:
    """Return the gems with up to `count` moved from Reserve to Fatigue."""
    count = min(count, gems.reserve)
    return gems.replace(reserve=gems.reserve - count, fatigue=gems.fatigue + count)


def recovered(gems: Gems, count: int) -> Gems:
    """Return the gems with up to `count` moved from Fatigue to Reserve."""
    count = min(count, gems.fatigue)
    return gems.replace(reserve=gems.reserve + count, fatigue=gems.fatigue - count)


def cleared(gems: Gems) -> Gems:
    """Return the gems with every box emptied into Fatigue, and the exertion counts reset."""
    return Gems(gems.reserve, gems.fatigue + sum(gems.boxes.values()), gems.wounds)


def wounded(gems: Gems, count: int) -> Gems:
    """Return the gems with up to `count` moved to Wounds.

    Wounds, and dredging, take from Fatigue first, then from the boxes, then from the Reserve.
    """
    left = lost = min(count, gems.alive)
    kept = []
    for held in (gems.fatigue, *(gems.boxes[box] for box in sorted(gems.boxes)), gems.reserve):
        kept.append(max(0, held - left))
        left = max(0, left - held)
    fatigue, *on_boxes, reserve = kept
    boxes = {box: held for box, held in zip(sorted(gems.boxes), on_boxes, strict=True) if held}
    return Gems(reserve, fatigue, gems.wounds + lost, boxes, gems.exerted)
