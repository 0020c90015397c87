"""Look-ups that never change during a game: who is who, and what each card is."""

from functools import lru_cache
from typing import NamedTuple, get_args

from sim.games.conan.rules.state import HEROES, OVERLORD, Card, Gems, Hero, Model, Side, State
from sim.games.conan.schema import (
    DRAGON_FIGURE,
    EVENT,
    ConanScene,
    Equipment,
    Figure,
    RiverTile,
    Spell,
    numbered,
)

Pool = tuple[str, ...]  # dice such as "R*" and "Y"


class Profile(NamedTuple):
    """The fixed figures of one model, in the same form for a hero and a unit."""

    name: str
    side: Side
    tile: str | None
    figure: Figure
    colour: str
    life: int
    movement: int
    skills: tuple[str, ...]
    spells: tuple[str, ...]
    start: int


@lru_cache(maxsize=4096)
def pool(*dice: str) -> Pool:
    """Join texts of dice, such as "R* Y" and "O", into one pool."""
    return tuple(" ".join(dice).split())


def plural(count: int, noun: str) -> str:
    """Write a count with its noun, such as "1 gem" or "2 successes"."""
    return f"{count} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def hero_order(scene: ConanScene) -> tuple[str, ...]:
    """Return a scene's heroes in the order of their seats and stances."""
    figures = get_args(Figure)
    return tuple(sorted(scene.heroes, key=lambda hero: (figures.index(scene.heroes[hero].figure), hero)))


class ConanRoster:
    """A scene's models, cards, spells and areas, indexed by their ids in the rules."""

    def __init__(self, scene: ConanScene) -> None:
        self.scene = scene
        self.scenario = scene.scenario
        self.areas = dict(sorted(scene.board.areas.items()))
        self.neighbours = {number: sorted(area.neighbours()) for number, area in self.areas.items()}
        self.sight = {number: tuple(sorted({number, *area.sees})) for number, area in self.areas.items()}
        self.capacities = {number: area.capacity for number, area in self.areas.items()}
        self.faces = scene.dice.by_letter
        # Recordings number the legal actions, so no order here may depend on that of a file's keys.
        self.heroes = hero_order(scene)
        self.units = {
            tile: tuple(numbered([tile] * len(scene.setup.tiles[tile])))
            for tile in scene.overlord.river
            if tile != EVENT
        }
        self.profiles = {hero: self._hero_profile(hero) for hero in self.heroes} | {
            unit: self._unit_profile(tile, index)
            for tile, units in self.units.items()
            for index, unit in enumerate(units)
        }
        self.foes = {
            model: frozenset(other for other in self.profiles if self.side(other) != self.side(model))
            for model in self.profiles
        }
        self.skills_off_at: dict[tuple[str, str], int] = {
            (hero, skill): load
            for hero, sheet in scene.heroes.items()
            for skill, load in sheet.skills_off_at.items()
        }
        self.dragon = next(key for key, profile in self.profiles.items() if profile.figure == DRAGON_FIGURE)
        dealt: list[tuple[str, str | None]] = [
            (kind, hero) for hero in self.heroes for kind in scene.heroes[hero].equipment
        ]
        dealt += [(kind, None) for kind in scene.scenario.deck]
        self._dealt = dict(zip(numbered(kind for kind, _ in dealt), dealt, strict=True))
        self.card_kinds = {card: kind for card, (kind, _) in self._dealt.items()}
        self.cards: dict[str, Equipment] = {
            card: scene.equipment[kind] for card, kind in self.card_kinds.items()
        }
        self.spells: dict[str, Spell] = {str(key): spell for key, spell in scene.spells.items()}
        self.names: dict[str | int | None, str] = {EVENT: "Event"}
        for things in (scene.tiles, scene.equipment, self.spells, self.cards, self.profiles):
            self.names.update({key: thing.name for key, thing in things.items()})
        self.names.update({number: f"{area.name} ({number})" for number, area in self.areas.items()})

    def start(self) -> State:
        """Return the state in which the scenario begins."""
        scene = self.scene
        sheets = [(hero, scene.heroes[hero]) for hero in self.heroes]
        return State(
            models=tuple(Model(key, profile.start, profile.life) for key, profile in self.profiles.items()),
            heroes=tuple(
                Hero(hero, Gems(sheet.gems - sheet.fatigue, sheet.fatigue)) for hero, sheet in sheets
            ),
            overlord=Gems(scene.overlord.reserve, scene.overlord.fatigue),
            river=scene.overlord.river,
            cards=tuple(
                Card(card, "hero" if hero else "deck", hero) for card, (_, hero) in self._dealt.items()
            ),
            chests=scene.setup.chests,
            poison=scene.scenario.poison_tokens,
            told=(f"Round 1 of {self.scenario.last_turn}: the heroes' turn.",),
        )

    def side(self, model: str) -> Side:
        """Return the side that a model fights for."""
        return self.profiles[model].side

    def is_hero(self, model: str | None) -> bool:
        """Say whether an id is a hero's."""
        return model in self.heroes

    def tile_of(self, unit: str) -> RiverTile:
        """Return the tile that a unit belongs to."""
        return self.scene.tiles[self.profiles[unit].tile or ""]

    def _hero_profile(self, hero: str) -> Profile:
        sheet = self.scene.heroes[hero]
        return Profile(
            name=sheet.name,
            side=HEROES,
            tile=None,
            figure=sheet.figure,
            colour=sheet.colour,
            life=sheet.gems,
            movement=sheet.movement,
            skills=sheet.skills,
            spells=tuple(dict.fromkeys(sheet.spells)),
            start=self.scene.setup.heroes[hero],
        )

    def _unit_profile(self, key: str, index: int) -> Profile:
        tile, areas = self.scene.tiles[key], self.scene.setup.tiles[key]
        return Profile(
            name=(tile.model_name or tile.name) + (f" {index + 1}" if len(areas) > 1 else ""),
            side=OVERLORD,
            tile=key,
            figure=tile.figure,
            colour=tile.colour,
            life=tile.life,
            movement=tile.movement,
            skills=tile.skills,
            spells=tuple(dict.fromkeys(tile.spells)),
            start=areas[index],
        )
