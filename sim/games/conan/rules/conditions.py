"""Questions about a model: its load, its skills, the enemies near it, what it sees and where it fits."""

from sim.games.conan.rules.roster import ConanRoster
from sim.games.conan.rules.state import State, Wall


def wall(one: int, other: int) -> Wall:
    """Return the key of the wall between two areas, which is the same from either side."""
    return min(one, other), max(one, other)


def area_of(state: State, model: str | None) -> int:
    """Return the area of a model, which must be alive."""
    area = state.model(model).area
    assert area is not None, f"{model} is dead"
    return area


def living_heroes(roster: ConanRoster, state: State) -> list[str]:
    """Return the ids of the heroes who are still on the board."""
    return [hero for hero in roster.heroes if state.model(hero).area is not None]


def load(roster: ConanRoster, state: State, hero: str) -> int:
    """Return the encumbrance of all that a hero carries, any Elixir on a weapon included."""
    total = 0
    for card in state.held_by(hero):
        total += roster.cards[card].encumbrance
        for under in state.held_by(card):
            total += roster.cards[under].encumbrance
    return total


def overloaded(roster: ConanRoster, state: State) -> list[str]:
    """Return the heroes who carry more than their maximum load."""
    return [hero for hero in roster.heroes if load(roster, state, hero) > roster.scene.heroes[hero].max_load]


def has_skill(roster: ConanRoster, state: State, model: str, skill: str) -> bool:
    """Say whether a model can use a skill, given its load and any Eel Skin."""
    if skill == "evasive" and state.model(model).eel_skin:
        return True
    if skill not in roster.profiles[model].skills:
        return False
    off_at = roster.skills_off_at.get((model, skill))
    return off_at is None or load(roster, state, model) < off_at


def enemies(roster: ConanRoster, state: State, model: str, area: int | None) -> list[str]:
    """Return the model's enemies in an area."""
    crowd, foes = state.standing_in(area), roster.foes[model]
    return [other for other in crowd if other in foes] if crowd else []


def hindering(roster: ConanRoster, state: State, model: str, area: int) -> int:
    """Return the hindering that a model suffers, or would suffer, in an area: enemies less friends."""
    balance, foes = 0, roster.foes[model]
    for other in state.standing_in(area):
        balance += 1 if other in foes else -(other != model)
    return max(0, balance)


def roll_penalty(roster: ConanRoster, state: State, model: str) -> int:
    """Return the successes that hindering takes from a ranged attack or a complex Manipulation."""
    if has_skill(roster, state, model, "concentration"):
        return 0
    return hindering(roster, state, model, area_of(state, model))


def enemy_with(roster: ConanRoster, state: State, model: str, area: int | None, skill: str) -> str | None:
    """Return the first of the model's enemies in an area that has this skill, or None."""
    for other in state.standing_in(area):
        if other in roster.foes[model] and has_skill(roster, state, other, skill):
            return other
    return None


def places_needed(roster: ConanRoster, model: str, area: int) -> int:
    """Return the places that a model takes in an area: 0 where the Dragon cannot stop."""
    return len(roster.areas[area].dragon_covers) if model == roster.dragon else 1


def places_free(roster: ConanRoster, state: State, area: int, but_for: str | None = None) -> int:
    """Return the number of empty places in an area, counting those of `but_for` as empty."""
    free = roster.capacities[area]
    for other in state.standing_in(area):
        if other != but_for:
            free -= places_needed(roster, other, area)
    return free


def fits(roster: ConanRoster, state: State, model: str, area: int) -> bool:
    """Say whether a model has room to stop in an area."""
    return 0 < places_needed(roster, model, area) <= places_free(roster, state, area, model)


def adjacent(roster: ConanRoster, state: State, area: int) -> list[int]:
    """Return the areas that anyone may step to from this one."""
    return [
        other
        for other, crossing in roster.neighbours[area]
        if crossing in ("borders", "flaps") or (state.wrecked and wall(area, other) in state.wrecked)
    ]


def in_sight(roster: ConanRoster, state: State, area: int) -> tuple[int, ...]:
    """Return the areas that an area sees, itself and those beyond its wrecked walls included."""
    if not state.wrecked:
        return roster.sight[area]
    opened = (side for sides in state.wrecked if area in sides for side in sides)
    return tuple(sorted({*roster.sight[area], *opened}))


def seen_by(roster: ConanRoster, state: State, model: str) -> list[str]:
    """Return the models in a model's sight: friends, enemies and itself."""
    return [
        other for area in in_sight(roster, state, area_of(state, model)) for other in state.standing_in(area)
    ]


def within_reach(roster: ConanRoster, state: State, model: str, area: int) -> list[str]:
    """Return the enemies that a model here can hit in melee: here, and next door where it cannot fit."""
    found = enemies(roster, state, model, area)
    for other in adjacent(roster, state, area):
        if state.standing_in(other) and not fits(roster, state, model, other):
            found += enemies(roster, state, model, other)
    return found


def may_act(roster: ConanRoster, state: State) -> list[str]:
    """Return the living models that may act: the Aggressive heroes, or those of the activated tile."""
    if state.side == "heroes":
        models = [hero.id for hero in state.heroes if hero.stance == "aggressive"]
    else:
        models = list(roster.units.get(state.active or "", ()))
    return [model for model in models if state.model(model).area is not None]
