"""Manipulation: chests, and all that heroes do with cards apart from fighting."""

from collections.abc import Iterator

from sim.games.conan.rules import conditions, gems, river, rolling, turns
from sim.games.conan.rules.actions import Action, Kind
from sim.games.conan.rules.roster import Pool, Roster, plural, pool
from sim.games.conan.rules.state import Deed, State, Step

BOX = "manipulation"
HEAVIEST_TOSS = 3  # encumbrance


def spare_gems(cast: Roster, state: State, hero: str) -> int:
    return gems.spare(state.gems_of(hero), BOX, cast.scene.heroes[hero].manipulation.limit)


def flight(cast: Roster, state: State, start: int, end: int) -> tuple[int, ...]:
    """The areas that a thrown object enters, by the shortest way over open ground."""
    ways: dict[int, tuple[int, ...]] = {start: ()}
    queue = [start]
    for area in queue:
        if area == end:
            return ways[area]
        for other, crossing in cast.neighbours[area]:
            passes = crossing in ("borders", "boulders") or conditions.wall(area, other) in state.wrecked
            if passes and other not in ways:
                ways[other] = (*ways[area], other)
                queue.append(other)
    return (end,)


def drops(state: State, hero: str) -> Iterator[Action]:
    return (Action(Kind.DROP, hero, card=card) for card in state.held_by(hero))


def manipulations(cast: Roster, state: State, hero: str) -> Iterator[Action]:
    area, held = conditions.area_of(state, hero), state.held_by(hero)
    counts = range(1, spare_gems(cast, state, hero) + 1)
    if counts:
        if area in state.chests:
            yield from (Action(Kind.OPEN, hero, area=area, gems=count) for count in counts)
        yield from simple(cast, state, hero)
        light = [card for card in held if cast.cards[card].encumbrance <= HEAVIEST_TOSS]
        for other in conditions.in_sight(cast, state, area):
            if path := flight(cast, state, area, other):
                for card in light:
                    yield from (
                        Action(Kind.TOSS, hero, area=other, card=card, gems=n, path=path) for n in counts
                    )
    yield from drops(state, hero)


def simple(cast: Roster, state: State, hero: str) -> Iterator[Action]:
    area, held = conditions.area_of(state, hero), state.held_by(hero)
    for card in held:
        if cast.cards[card].special == "fetish" and cast.dragon in state.standing_in(area):
            yield Action(Kind.BURN, hero, cast.dragon, card=card, gems=1)
        if cast.cards[card].special == "elixir" and not state.held_by(card):
            for weapon in held:
                if cast.cards[weapon].is_weapon and weapon != card and weapon not in state.poisoned:
                    yield Action(Kind.POISON, hero, card=weapon, second_card=card, gems=1)
    yield from (Action(Kind.PICK_UP, hero, card=card, gems=1) for card in state.held_by(area))
    for friend in state.standing_in(area):
        if friend != hero and cast.is_hero(friend):
            yield from (Action(Kind.GIVE, hero, friend, card=card, gems=1) for card in held)
            yield from (Action(Kind.TAKE, hero, friend, card=card, gems=1) for card in state.held_by(friend))


def handle(cast: Roster, state: State, action: Action) -> State:
    """Any of the actions that move a card without a roll."""
    assert action.actor
    hero, card, other = action.actor, cast.names[action.card], cast.names.get(action.target)
    if action.gems:
        state = gems.act(cast, state, hero, BOX, action.gems)
    match action.kind:
        case Kind.DROP:
            state = state.with_card(action.card, "area", conditions.area_of(state, hero))
            did = f"drops {card}"
        case Kind.GIVE:
            state = state.with_card(action.card, "hero", action.target)
            did = f"gives {card} to {other}"
        case Kind.POISON:
            state = state.with_card(action.second_card, "weapon", action.card)
            did = f"smears {cast.names[action.second_card]} on {card}"
        case Kind.BURN:
            state = river.to_the_end(state.with_card(action.card, "gone"), cast.dragon)
            did = f"burns {card}, and the confused Dragon's tile goes to the end of the River"
        case _:
            state = state.with_card(action.card, "hero", hero)
            verb = {Kind.CATCH: "catches", Kind.PICK_UP: "picks up"}.get(action.kind, "takes")
            did = f"{verb} {card}" + (f" from {other}" if other else "")
    return turns.carry_on(cast, state.telling(f"{cast.names[hero]} {did}."))


def planned(cast: Roster, state: State, action: Action) -> tuple[Deed, Pool]:
    """The deed and the dice of a complex Manipulation."""
    assert action.actor
    assert action.area
    deed = Deed(
        "chest" if action.kind == Kind.OPEN else "toss",
        action.actor,
        action.area,
        cards=action.cards,
        penalty=conditions.roll_penalty(cast, state, action.actor),
    )
    return deed, pool(*[cast.scene.heroes[action.actor].manipulation.die] * action.gems)


def needed(cast: Roster, state: State, deed: Deed) -> int:
    """The successes that a complex Manipulation takes, hindering included."""
    if deed.kind == "chest":
        return cast.scenario.chest_difficulty + deed.penalty
    return len(flight(cast, state, conditions.area_of(state, deed.actor), deed.area)) + deed.penalty


def attempt(cast: Roster, state: State, action: Action) -> State:
    deed, dice = planned(cast, state, action)
    did = f"throws {cast.names[action.card]} at {cast.names[deed.area]}" if action.card else "tries the chest"
    state = gems.act(cast, state, deed.actor, BOX, action.gems).replace(deed=deed)
    line = f"{cast.names[deed.actor]} {did}, for {plural(action.gems, 'gem')}."
    return rolling.begin(state, deed.actor, dice).telling(line)


def conclude(cast: Roster, state: State, successes: int) -> State:
    deed = rolling.deed_of(state)
    if deed.kind == "chest":
        if successes < needed(cast, state, deed):
            return turns.carry_on(cast, state.telling("The chest stays shut."))
        chests = tuple(area for area in state.chests if area != deed.area)
        return state.replace(chests=chests, step=Step.DRAW).telling("The chest opens.")
    start = conditions.area_of(state, deed.actor)
    way = (start, *flight(cast, state, start, deed.area))
    end = way[min(max(0, successes - deed.penalty), len(way) - 1)]
    state = state.with_card(deed.cards[0], "area", end).replace(deed=deed.replace(area=end), step=Step.CATCH)
    return state.telling(f"{cast.names[deed.cards[0]]} comes down in {cast.names[end]}.")


def deck(state: State) -> tuple[str, ...]:
    return tuple(card.id for card in state.cards if card.place == "deck")


def draw(cast: Roster, state: State, card: str) -> State:
    deed = rolling.deed_of(state)
    state = state.with_card(card, "area", deed.area).replace(deed=deed.replace(cards=(card,)), step=Step.KEEP)
    return state.telling(f"{cast.names[deed.actor]} finds {cast.names[card]}.")


def keeps(cast: Roster, state: State) -> Iterator[Action]:
    deed = rolling.deed_of(state)
    yield Action(Kind.KEEP, deed.actor, card=deed.cards[0])
    yield Action(Kind.DECLINE, deed.actor, card=deed.cards[0])


def catches(cast: Roster, state: State) -> Iterator[Action]:
    deed = rolling.deed_of(state)
    for hero in conditions.may_act(cast, state):
        if hero != deed.actor and state.model(hero).area == deed.area and spare_gems(cast, state, hero):
            yield Action(Kind.CATCH, hero, card=deed.cards[0], gems=1)
    yield Action(Kind.DECLINE, card=deed.cards[0])
