"""One moment of a game, as plain immutable data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

Side = Literal["heroes", "overlord"]
Stance = Literal["aggressive", "cautious"]
Count = Annotated[int, Field(ge=0, le=1000)]
Wall = tuple[int, int]  # the areas on its two sides, the lower number first

HEROES: Side = "heroes"
OVERLORD: Side = "overlord"
HERO_BOXES = ("melee", "ranged", "guard", "move", "manipulation", "reroll")
OVERLORD_BOXES = ("move", "guard", "reroll")


class Step(StrEnum):
    """What the game is waiting for."""

    STANCE = "stance"
    ACT = "act"  # the main phase of either side's turn
    THROW = "throw"  # chance
    DRAW = "draw"  # chance
    REROLL = "reroll"
    GUARD = "guard"
    STRIKE = "strike"  # the victim of a Circular Strike or an Attack from Beyond
    KEEP = "keep"
    CATCH = "catch"
    UNLOAD = "unload"  # a hero carries too much
    REINFORCE = "reinforce"
    OVER = "over"


@dataclass(frozen=True)
class _Record:
    __pydantic_config__ = ConfigDict(extra="forbid")

    def replace(self, **changes: Any) -> Self:
        """Return a copy with these fields changed.

        `dataclasses.replace` is several times slower, and the bots try thousands of positions.
        """
        copy = object.__new__(type(self))
        values = vars(copy)
        values.update(vars(self), **changes)
        if len(values) != len(vars(self)):
            raise TypeError(f"{type(self).__name__} lacks one of {', '.join(changes)}")
        if "models" in changes:
            values.pop("_models", None)
            values.pop("_crowds", None)
        if "cards" in changes:
            values.pop("_hands", None)
        return copy


@dataclass(frozen=True)
class Model(_Record):
    """The changing state of one hero or unit on the board."""

    id: str
    area: int | None  # None when dead
    life: Count  # for a hero, the gems that are not in Wounds
    # These four start afresh with each turn of a hero, or activation of a unit.
    walked: Count = 0  # MP
    bought: Count = 0  # MP
    halted: bool = False  # its base MP are lost
    attacked: bool = False  # units only
    eel_skin: bool = False
    dizzied_by: str | None = None


@dataclass(frozen=True)
class Gems(_Record):
    """The number of a hero's or the Overlord's gems in each zone and box."""

    reserve: Count
    fatigue: Count
    wounds: Count = 0  # for the Overlord, those destroyed by dredging
    # By action box or spell id, with no entry for an empty one.
    boxes: Mapping[str, Count] = field(default_factory=dict)
    # Exertion limits count the gems spent, and not those on a box, since a wound can take a gem off its box.
    exerted: Mapping[str, Count] = field(default_factory=dict)

    @property
    def alive(self) -> int:
        """The number of gems that are not in Wounds."""
        return self.reserve + self.fatigue + sum(self.boxes.values())


@dataclass(frozen=True)
class Hero(_Record):
    """A hero's gems and stance. The hero's place on the board is in the `Model` of the same id."""

    id: str
    gems: Gems
    stance: Stance | None = None  # None until chosen, each turn


@dataclass(frozen=True)
class Card(_Record):
    """The whereabouts of one equipment card."""

    id: str
    place: Literal["hero", "area", "deck", "weapon", "gone"]
    holder: str | int | None = None  # the hero's id, the area's number, or the id of the weapon it poisons


@dataclass(frozen=True)
class Die(_Record):
    """One die of a roll. A star brings a free reroll for any die of its colour."""

    colour: Literal["R", "O", "Y"]
    star: bool = False
    face: Annotated[int, Field(ge=0, le=5)] | None = None  # None while it is being thrown
    had_free_reroll: bool = False


@dataclass(frozen=True)
class Roll(_Record):
    """The dice on the table, and the model that rolls them."""

    model: str  # who rolls
    dice: Annotated[tuple[Die, ...], Field(min_length=1, max_length=60)]


@dataclass(frozen=True)
class Deed(_Record):
    """An attack or a complex Manipulation that is under way."""

    kind: Literal["melee", "ranged", "sets-bite", "withering", "beyond", "chest", "toss"]
    actor: str
    area: int  # the target's or the chest's, or where the object is aimed
    target: str | None = None
    cards: tuple[str, ...] = ()  # the weapons, the object, or what the chest held
    penalty: Count = 0
    # This is set once the attack's power is fixed. Any roll after that is the defender's.
    power: Count | None = None


@dataclass(frozen=True)
class State(_Record):
    """All that changes in a game. Its `with_` methods return changed copies."""

    models: tuple[Model, ...]  # the heroes, then the units
    heroes: tuple[Hero, ...]
    overlord: Gems
    river: tuple[str, ...]  # tile ids, the cheapest first
    cards: tuple[Card, ...]
    chests: tuple[int, ...]  # their areas
    poison: Count  # tokens on the second Dragon tile
    face_down: tuple[str, ...] = ()
    dredged: tuple[str, ...] = ()
    wrecked: tuple[Wall, ...] = ()
    marker: Count = 0  # on the turn track
    turns: Count = 0  # finished turns of either side
    side: Side = HEROES  # whose turn it is
    step: Step = Step.STANCE
    active: str | None = None  # the tile whose models may act
    activations: Count = 0
    points: Count = 0  # reinforcement points left to spend
    deed: Deed | None = None
    roll: Roll | None = None  # A roll stays here until the next one begins.
    winner: Side | None = None
    told: tuple[str, ...] = ()  # what the last transition did

    @property
    def round(self) -> int:
        """The round, from 1. The marker catches up with it in the Overlord's turn."""
        return self.marker + (self.side == HEROES)

    @property
    def poisoned(self) -> tuple[str, ...]:
        """The weapons that have an Elixir under them."""
        return tuple(str(card.holder) for card in self.cards if card.place == "weapon")

    @cached_property
    def _models(self) -> dict[str | None, Model]:
        return {model.id: model for model in self.models}

    @cached_property
    def _crowds(self) -> dict[int | None, list[str]]:
        crowds: dict[int | None, list[str]] = {}
        for model in self.models:
            if model.area is not None:
                crowds.setdefault(model.area, []).append(model.id)
        return crowds

    @cached_property
    def _hands(self) -> dict[str | int | None, list[str]]:
        hands: dict[str | int | None, list[str]] = {}
        for card in self.cards:
            if card.holder is not None:
                hands.setdefault(card.holder, []).append(card.id)
        return hands

    def model(self, name: str | None) -> Model:
        """Return the model with this id, living or dead."""
        return self._models[name]

    def hero(self, name: str | None) -> Hero:
        """Return the gems and stance of the hero with this id."""
        return next(hero for hero in self.heroes if hero.id == name)

    def card(self, name: str | None) -> Card:
        """Return the whereabouts of the card with this id."""
        return next(card for card in self.cards if card.id == name)

    def standing_in(self, area: int | None) -> list[str]:
        """Return the ids of the models in an area. The list is cached, so do not change it."""
        return self._crowds.get(area, [])

    def held_by(self, holder: str | int | None) -> list[str]:
        """Return the cards that a hero carries, that lie in an area, or that are under a weapon.

        The list is cached, so do not change it.
        """
        return self._hands.get(holder, [])

    def gems_of(self, model: str | None) -> Gems:
        """Return a hero's own gems; for anyone else, the Overlord's."""
        for hero in self.heroes:
            if hero.id == model:
                return hero.gems
        return self.overlord

    def with_model(self, name: str | None, **changes: Any) -> Self:
        """Return a copy with these fields of one model changed."""
        before = self._models[name]
        after = before.replace(**changes)
        models = {**self._models, name: after}
        copy = self.replace(models=tuple(models.values()))
        # Building the look-ups afresh would take longer than the rest of a step of the rules.
        crowds = self._crowds
        if after.area != before.area:
            crowds = dict(crowds)
            for area in filter(None, (before.area, after.area)):
                crowds[area] = [model.id for model in copy.models if model.area == area]
        vars(copy).update(_models=models, _crowds=crowds)
        return copy

    def with_hero(self, name: str | None, **changes: Any) -> Self:
        """Return a copy with these fields of one hero changed."""
        return self.replace(heroes=tuple(h.replace(**changes) if h.id == name else h for h in self.heroes))

    def with_card(self, name: str | None, place: str, holder: str | int | None = None) -> Self:
        """Return a copy with one card moved to another place and holder."""
        cards = tuple(c.replace(place=place, holder=holder) if c.id == name else c for c in self.cards)
        return self.replace(cards=cards)

    def with_gems(self, model: str | None, gems: Gems) -> Self:
        """Return a copy with a hero's gems replaced; for anyone else, the Overlord's."""
        if any(hero.id == model for hero in self.heroes):
            return self.with_hero(model, gems=gems)
        return self.replace(overlord=gems)

    def with_message(self, line: str) -> Self:
        """Return a copy with a line for the log added to `told`."""
        return self.replace(told=(*self.told, line))


@cache
def _adapter() -> TypeAdapter[State]:
    return TypeAdapter(State)


def to_json(state: State) -> dict[str, Any]:
    """Return a state as plain data, ready for JSON."""
    data: dict[str, Any] = _adapter().dump_python(state, mode="json")
    return data


def from_json(data: object) -> State:
    """Read a state from plain data, checking its shape only: `Rules.check` says whether it is possible.

    Raises:
        ValueError: naming the first key that is wrong.
    """
    try:
        return _adapter().validate_python(data)
    except ValidationError as error:
        fault = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, ('state', *fault['loc'])))}: {fault['msg']}") from None
