"""Whether a state, which may come from a file, is one that the rules could have reached."""

from collections.abc import Iterator, Sequence

from sim.games.conan.rules import conditions, defending, handling, rolling, turns
from sim.games.conan.rules.roster import ConanRoster
from sim.games.conan.rules.state import HERO_BOXES, HEROES, OVERLORD, OVERLORD_BOXES, Deed, Gems, State, Step
from sim.games.conan.schema import EVENT

_ATTACKS = ("melee", "ranged", "sets-bite", "withering", "beyond")
_DEEDS_AT = {
    Step.THROW: (*_ATTACKS, "chest", "toss"),
    Step.REROLL: (*_ATTACKS, "chest", "toss"),
    Step.GUARD: ("melee", "ranged", "sets-bite", "beyond"),
    Step.STRIKE: ("melee", "beyond"),
    Step.DRAW: ("chest",),
    Step.KEEP: ("chest",),
    Step.CATCH: ("toss",),
}

Claims = Iterator[tuple[object, str]]  # what must hold, and what is wrong if it does not


def check(roster: ConanRoster, state: State) -> None:
    """Raise ValueError, naming the first fault, if the rules could not have reached this state."""
    # Claims are made one at a time, so that each may rely on those before it.
    for claims in (_models, _gems, _cards, _river, _progress, _deed):
        for holds, fault in claims(roster, state):
            if not holds:
                raise ValueError(f"this Conan game is impossible: {fault}")


def _models(roster: ConanRoster, state: State) -> Claims:
    yield [model.id for model in state.models] == [*roster.profiles], "its models are not the scene's"
    yield tuple(hero.id for hero in state.heroes) == roster.heroes, "its heroes are not the scene's"
    for model in state.models:
        yield model.area is None or model.area in roster.areas, f"{model.id} is off the board"
        yield model.life <= roster.profiles[model.id].life, f"{model.id} has too much life"
        yield (model.area is None) == (model.life == 0), f"{model.id} is both dead and alive"
        yield model.dizzied_by in (None, *roster.profiles), f"{model.id} is dizzied by a stranger"
    for model in state.models:
        yield (
            not model.area or conditions.fits(roster, state, model.id, model.area),
            f"{model.id} has no room",
        )
    walls = {conditions.wall(number, other) for number, area in roster.areas.items() for other in area.walls}
    yield len(walls & set(state.wrecked)) == len(state.wrecked), "a wrecked wall is not a wooden one"


def _gems(roster: ConanRoster, state: State) -> Claims:
    def sound(gems: Gems, total: int, boxes: tuple[str, ...]) -> bool:
        known = {*gems.boxes, *gems.exerted} <= {*boxes, *roster.spells}
        counted = all(0 < held <= gems.exerted.get(box, 0) for box, held in gems.boxes.items())
        return known and counted and gems.alive + gems.wounds == total

    for hero in state.heroes:
        yield sound(hero.gems, roster.profiles[hero.id].life, HERO_BOXES), f"{hero.id}'s gems do not add up"
        yield hero.gems.alive == state.model(hero.id).life, f"{hero.id}'s wounds and life differ"
    total = roster.scene.overlord.reserve + roster.scene.overlord.fatigue
    yield sound(state.overlord, total, OVERLORD_BOXES), "the Overlord's gems do not add up"


def _cards(roster: ConanRoster, state: State) -> Claims:
    yield [card.id for card in state.cards] == [*roster.cards], "its cards are not the scene's"
    in_play = [card.id for card in state.cards if card.place in ("hero", "area")]
    holders: dict[str, Sequence[str | int]] = {
        "hero": conditions.living_heroes(roster, state),
        "area": [*roster.areas],
        "weapon": [card for card in in_play if roster.cards[card].is_weapon],
    }
    for card in state.cards:
        yield card.holder in holders.get(card.place, [None]), f"{card.id} cannot be where it is"
        yield card.place != "weapon" or roster.cards[card.id].special == "elixir", f"{card.id} is no poison"
    yield len(set(state.chests) & set(roster.scene.setup.chests)) == len(state.chests), "a chest has moved"
    drawing = state.step == Step.DRAW
    yield len(state.chests) + drawing <= len(handling.deck(state)), "the deck has no card for a chest"
    yield state.poison <= roster.scenario.poison_limit, "the Dragon has too many poison tokens"


def _river(roster: ConanRoster, state: State) -> Claims:
    overlord = roster.scene.overlord
    yield sorted(state.river + state.dredged) == sorted(overlord.river), "its tiles are not the scene's"
    dead = [tile for tile, units in roster.units.items() if not any(state.model(unit).area for unit in units)]
    yield sorted(state.face_down + state.dredged) == sorted(dead), "the wrong tiles are dead"
    yield state.active in (None, *state.river) and state.active != EVENT, "the active tile has no models"
    yield state.activations <= (overlord.activations if state.side == OVERLORD else 0), "too many activations"
    yield state.activations or not state.active, "a tile is active that was not activated"
    most = overlord.reinforcement_points if state.step == Step.REINFORCE else 0
    yield state.points <= most, "it has too many reinforcement points"


def _progress(roster: ConanRoster, state: State) -> Claims:
    over, heroes_turn = state.step == Step.OVER, state.side == HEROES
    yield 1 <= state.round <= roster.scenario.last_turn, "the turn marker is off its track"
    yield state.turns - over == 2 * state.marker - (not heroes_turn), "the turns and the marker differ"
    yield over == (state.winner is not None), "only a finished game has a winner"
    yield (
        (state.winner == HEROES) == (not state.model(roster.dragon).life),
        "the heroes win if the Dragon dies",
    )
    if not conditions.living_heroes(roster, state):
        yield over or (state.deed and state.deed.kind == "beyond"), "it goes on with no hero"
    elif state.winner == OVERLORD:
        yield state.marker == roster.scenario.last_turn, "the Overlord has won early"
    choosing = bool(turns.undecided(roster, state))
    yield choosing == (state.step == Step.STANCE), "a stance is missing, or is asked for twice"
    overloaded = bool(conditions.overloaded(roster, state))
    yield overloaded == (state.step == Step.UNLOAD), "a load is over its maximum, or is said to be"
    yield heroes_turn or state.step not in (Step.STANCE, Step.UNLOAD), "it is not the heroes' turn"
    yield not heroes_turn or state.step != Step.REINFORCE, "it is not the Overlord's turn"


def _deed(roster: ConanRoster, state: State) -> Claims:
    deed, roll, step = state.deed, state.roll, state.step
    yield not roll or roll.model in roster.profiles, "a stranger has rolled"
    yield bool(roll and rolling.in_the_air(roll)) == (step == Step.THROW), "dice are in the air, or should be"
    yield deed.kind in _DEEDS_AT.get(step, ()) if deed else step not in _DEEDS_AT, "its step and deed differ"
    if not deed:
        return
    yield deed.actor in roster.profiles and deed.area in roster.areas, "the deed's actor or area is unknown"
    if deed.kind == "beyond":
        yield roster.is_hero(deed.actor) and not state.model(deed.actor).area, "only dead heroes strike so"
    else:
        yield deed.actor in conditions.may_act(roster, state), f"{deed.actor} may not act"
    holder = deed.area if step in (Step.KEEP, Step.CATCH) else deed.actor
    yield set(deed.cards) <= set(state.held_by(holder)), "the deed's cards are elsewhere"
    yield from (_attack if deed.kind in _ATTACKS else _manipulation)(roster, state, deed)
    if step in (Step.THROW, Step.REROLL):
        roller = deed.actor if deed.power is None else deed.target
        yield roll and roll.model == roller, "the wrong model is rolling"


def _attack(roster: ConanRoster, state: State, deed: Deed) -> Claims:
    if state.step == Step.STRIKE:
        yield defending.strikes(roster, state), "there is nobody to strike"
        yield (deed.power is None) == (deed.kind == "beyond"), "the strike's power is wrong"
    else:
        yield (
            deed.target in conditions.enemies(roster, state, deed.actor, deed.area),
            "the target is not there",
        )
        yield state.step != Step.GUARD or deed.power, "there is no attack to guard against"


def _manipulation(roster: ConanRoster, state: State, deed: Deed) -> Claims:
    yield roster.is_hero(deed.actor) and deed.power is None and not deed.target, "only heroes manipulate"
    yield len(deed.cards) == (deed.kind == "toss" or state.step == Step.KEEP), "the deed's cards are wrong"
    if deed.kind == "chest":
        yield state.model(deed.actor).area == deed.area, "the chest is out of reach"
        yield (deed.area in state.chests) == (state.step in (Step.THROW, Step.REROLL)), "the chest is wrong"
