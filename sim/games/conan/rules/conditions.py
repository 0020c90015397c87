"""How a model stands: its load, its skills, its company, what it sees and where it fits."""

from sim.games.conan.rules.roster import Roster
from sim.games.conan.rules.state import State, Wall


def wall(one: int, other: int) -> Wall:
    return min(one, other), max(one, other)


def area_of(state: State, model: str | None) -> int:
    area = state.model(model).area
    assert area is not None, f"{model} is dead"
    return area


def living_heroes(cast: Roster, state: State) -> list[str]:
    return [hero for hero in cast.heroes if state.model(hero).area is not None]


def load(cast: Roster, state: State, hero: str) -> int:
    carried = state.held_by(hero)
    under = [card.id for card in state.cards if card.place == "weapon" and card.holder in carried]
    return sum(cast.cards[card].encumbrance for card in carried + under)


def overloaded(cast: Roster, state: State) -> list[str]:
    return [hero for hero in cast.heroes if load(cast, state, hero) > cast.scene.heroes[hero].max_load]


def has_skill(cast: Roster, state: State, model: str, skill: str) -> bool:
    if skill == "evasive" and state.model(model).eel_skin:
        return True
    if skill not in cast.profiles[model].skills:
        return False
    off_at = cast.skills_off_at.get((model, skill))
    return off_at is None or load(cast, state, model) < off_at


def enemies(cast: Roster, state: State, model: str, area: int | None) -> list[str]:
    side = cast.side(model)
    return [other for other in state.standing_in(area) if cast.side(other) != side]


def hindering(cast: Roster, state: State, model: str, area: int) -> int:
    """What the model suffers, or would suffer, in an area."""
    others = [other for other in state.standing_in(area) if other != model]
    return max(0, 2 * len(enemies(cast, state, model, area)) - len(others)) if others else 0


def roll_penalty(cast: Roster, state: State, model: str) -> int:
    """The successes that hindering takes from a ranged attack or a complex Manipulation."""
    if has_skill(cast, state, model, "concentration"):
        return 0
    return hindering(cast, state, model, area_of(state, model))


def enemy_with(cast: Roster, state: State, model: str, area: int | None, skill: str) -> str | None:
    return next((e for e in enemies(cast, state, model, area) if has_skill(cast, state, e, skill)), None)


def places_needed(cast: Roster, model: str, area: int) -> int:
    return len(cast.areas[area].dragon_covers) if model == cast.dragon else 1


def places_free(cast: Roster, state: State, area: int, but_for: str | None = None) -> int:
    taken = sum(places_needed(cast, other, area) for other in state.standing_in(area) if other != but_for)
    return cast.areas[area].capacity - taken


def fits(cast: Roster, state: State, model: str, area: int) -> bool:
    return 0 < places_needed(cast, model, area) <= places_free(cast, state, area, model)


def adjacent(cast: Roster, state: State, area: int) -> list[int]:
    """The areas that anyone may step to."""
    return [
        other
        for other, crossing in cast.neighbours[area]
        if crossing in ("borders", "flaps") or wall(area, other) in state.wrecked
    ]


def in_sight(cast: Roster, state: State, area: int) -> list[int]:
    """An area sees itself, and through the openings that Wall Wrecker leaves."""
    opened = (side for sides in state.wrecked if area in sides for side in sides)
    return sorted({area, *cast.areas[area].sees, *opened})


def seen_by(cast: Roster, state: State, model: str) -> list[str]:
    """Friends and enemies, and the model itself."""
    return [
        other for area in in_sight(cast, state, area_of(state, model)) for other in state.standing_in(area)
    ]


def within_reach(cast: Roster, state: State, model: str, area: int) -> list[str]:
    """The enemies that a model here can hit in melee: those here, and next door where it cannot fit."""
    found = enemies(cast, state, model, area)
    for other in adjacent(cast, state, area):
        if state.standing_in(other) and not fits(cast, state, model, other):
            found += enemies(cast, state, model, other)
    return found


def may_act(cast: Roster, state: State) -> list[str]:
    """The Aggressive heroes in their turn; the living models of the activated tile in the Overlord's."""
    if state.side == "heroes":
        models = [hero.id for hero in state.heroes if hero.stance == "aggressive"]
    else:
        models = list(cast.units.get(state.active or "", ()))
    return [model for model in models if state.model(model).area is not None]
