"""Manipulation: chests, and all that heroes do with cards apart from fighting."""

from collections.abc import Iterator

from sim.games.conan.rules import conditions, gems, river, rolling, turns
from sim.games.conan.rules.actions import ConanAction, Kind
from sim.games.conan.rules.roster import ConanRoster, Pool, plural, pool
from sim.games.conan.rules.state import Deed, State, Step

BOX = "manipulation"
HEAVIEST_TOSS = 3  # A card of greater encumbrance cannot be tossed.


def spare_gems(roster: ConanRoster, state: State, hero: str) -> int:
    """Return how many more gems a hero may spend on Manipulation this turn."""
    return gems.spare(state.gems_of(hero), BOX, roster.scene.heroes[hero].manipulation.limit)


def flight(roster: ConanRoster, state: State, start: int, end: int) -> tuple[int, ...]:
    """Return the areas that a thrown object enters, by the shortest way over open ground."""
    ways: dict[int, tuple[int, ...]] = {start: ()}
    queue = [start]
    for area in queue:
        if area == end:
            return ways[area]
        for other, crossing in roster.neighbours[area]:
            passes = crossing in ("borders", "boulders") or conditions.wall(area, other) in state.wrecked
            if passes and other not in ways:
                ways[other] = (*ways[area], other)
                queue.append(other)
    return (end,)


def drops(state: State, hero: str) -> Iterator[ConanAction]:
    """Return an action for each card that a hero can drop."""
    return (ConanAction(Kind.DROP, hero, card=card) for card in state.held_by(hero))


def manipulations(roster: ConanRoster, state: State, hero: str) -> Iterator[ConanAction]:
    """Yield a hero's legal Manipulations, simple and complex, and then the drops, which are free."""
    area, held = conditions.area_of(state, hero), state.held_by(hero)
    counts = range(1, spare_gems(roster, state, hero) + 1)
    if counts:
        if area in state.chests:
            yield from (ConanAction(Kind.OPEN, hero, area=area, gems=count) for count in counts)
        yield from simple_manipulations(roster, state, hero)
        light = [card for card in held if roster.cards[card].encumbrance <= HEAVIEST_TOSS]
        for other in conditions.in_sight(roster, state, area):
            if path := flight(roster, state, area, other):
                for card in light:
                    yield from (
                        ConanAction(Kind.TOSS, hero, area=other, card=card, gems=n, path=path) for n in counts
                    )
    yield from drops(state, hero)


def simple_manipulations(roster: ConanRoster, state: State, hero: str) -> Iterator[ConanAction]:
    """Yield a hero's simple Manipulations, which cost 1 gem and need no roll."""
    area, held = conditions.area_of(state, hero), state.held_by(hero)
    for card in held:
        if roster.cards[card].special == "fetish" and roster.dragon in state.standing_in(area):
            yield ConanAction(Kind.BURN, hero, roster.dragon, card=card, gems=1)
        if roster.cards[card].special == "elixir" and not state.held_by(card):
            for weapon in held:
                if roster.cards[weapon].is_weapon and weapon != card and weapon not in state.poisoned:
                    yield ConanAction(Kind.POISON, hero, card=weapon, second_card=card, gems=1)
    yield from (ConanAction(Kind.PICK_UP, hero, card=card, gems=1) for card in state.held_by(area))
    for friend in state.standing_in(area):
        if friend != hero and roster.is_hero(friend):
            yield from (ConanAction(Kind.GIVE, hero, friend, card=card, gems=1) for card in held)
            yield from (
                ConanAction(Kind.TAKE, hero, friend, card=card, gems=1) for card in state.held_by(friend)
            )


def handle(roster: ConanRoster, state: State, action: ConanAction) -> State:
    """Apply any of the actions that move a card without a roll."""
    assert action.actor
    hero, card, other = action.actor, roster.names[action.card], roster.names.get(action.target)
    if action.gems:
        state = gems.pay_for_action(roster, state, hero, BOX, action.gems)
    match action.kind:
        case Kind.DROP:
            state = state.with_card(action.card, "area", conditions.area_of(state, hero))
            did = f"drops {card}"
        case Kind.GIVE:
            state = state.with_card(action.card, "hero", action.target)
            did = f"gives {card} to {other}"
        case Kind.POISON:
            state = state.with_card(action.second_card, "weapon", action.card)
            did = f"smears {roster.names[action.second_card]} on {card}"
        case Kind.BURN:
            state = river.to_the_end(state.with_card(action.card, "gone"), roster.dragon)
            did = f"burns {card}, and the confused Dragon's tile goes to the end of the River"
        case _:
            state = state.with_card(action.card, "hero", hero)
            verb = {Kind.CATCH: "catches", Kind.PICK_UP: "picks up"}.get(action.kind, "takes")
            did = f"{verb} {card}" + (f" from {other}" if other else "")
    return turns.resume_main_phase(roster, state.with_message(f"{roster.names[hero]} {did}."))


def planned(roster: ConanRoster, state: State, action: ConanAction) -> tuple[Deed, Pool]:
    """Return the deed and the dice of a complex Manipulation."""
    assert action.actor
    assert action.area
    deed = Deed(
        "chest" if action.kind == Kind.OPEN else "toss",
        action.actor,
        action.area,
        cards=action.cards,
        penalty=conditions.roll_penalty(roster, state, action.actor),
    )
    return deed, pool(*[roster.scene.heroes[action.actor].manipulation.die] * action.gems)


def needed(roster: ConanRoster, state: State, deed: Deed) -> int:
    """Return the successes that a complex Manipulation takes, hindering included."""
    if deed.kind == "chest":
        return roster.scenario.chest_difficulty + deed.penalty
    return len(flight(roster, state, conditions.area_of(state, deed.actor), deed.area)) + deed.penalty


def attempt(roster: ConanRoster, state: State, action: ConanAction) -> State:
    """Pay for opening a chest or tossing a card, and begin its roll."""
    deed, dice = planned(roster, state, action)
    did = (
        f"throws {roster.names[action.card]} at {roster.names[deed.area]}"
        if action.card
        else "tries the chest"
    )
    state = gems.pay_for_action(roster, state, deed.actor, BOX, action.gems).replace(deed=deed)
    line = f"{roster.names[deed.actor]} {did}, for {plural(action.gems, 'gem')}."
    return rolling.begin(state, deed.actor, dice).with_message(line)


def conclude(roster: ConanRoster, state: State, successes: int) -> State:
    """Apply a complex Manipulation's roll: the chest opens or stays shut, or the tossed card lands."""
    deed = rolling.deed_of(state)
    if deed.kind == "chest":
        if successes < needed(roster, state, deed):
            return turns.resume_main_phase(roster, state.with_message("The chest stays shut."))
        chests = tuple(area for area in state.chests if area != deed.area)
        return state.replace(chests=chests, step=Step.DRAW).with_message("The chest opens.")
    start = conditions.area_of(state, deed.actor)
    way = (start, *flight(roster, state, start, deed.area))
    end = way[min(max(0, successes - deed.penalty), len(way) - 1)]
    state = state.with_card(deed.cards[0], "area", end).replace(deed=deed.replace(area=end), step=Step.CATCH)
    return state.with_message(f"{roster.names[deed.cards[0]]} comes down in {roster.names[end]}.")


def deck(state: State) -> tuple[str, ...]:
    """Return the cards that a chest may still hold."""
    return tuple(card.id for card in state.cards if card.place == "deck")


def draw(roster: ConanRoster, state: State, card: str) -> State:
    """Put the drawn card in the chest's area, and ask whether the hero keeps it."""
    deed = rolling.deed_of(state)
    state = state.with_card(card, "area", deed.area).replace(deed=deed.replace(cards=(card,)), step=Step.KEEP)
    return state.with_message(f"{roster.names[deed.actor]} finds {roster.names[card]}.")


def keeps(roster: ConanRoster, state: State) -> Iterator[ConanAction]:
    """Yield the two answers to a found card: keep it, or leave it."""
    deed = rolling.deed_of(state)
    yield ConanAction(Kind.KEEP, deed.actor, card=deed.cards[0])
    yield ConanAction(Kind.DECLINE, deed.actor, card=deed.cards[0])


def catches(roster: ConanRoster, state: State) -> Iterator[ConanAction]:
    """Yield a catch for each hero who can catch the tossed card, and then the choice to let it fall."""
    deed = rolling.deed_of(state)
    for hero in conditions.may_act(roster, state):
        if hero != deed.actor and state.model(hero).area == deed.area and spare_gems(roster, state, hero):
            yield ConanAction(Kind.CATCH, hero, card=deed.cards[0], gems=1)
    yield ConanAction(Kind.DECLINE, card=deed.cards[0])
