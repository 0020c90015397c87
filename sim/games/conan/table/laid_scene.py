"""Reads a table that was laid by hand in free mode as a scene that the referee can play."""

from collections.abc import Iterable
from typing import Any

from sim.core.records import Checkpoint
from sim.core.table_edits import TableState
from sim.engine.layout import Layout
from sim.errors import SceneError
from sim.games.conan.rules.roster import Roster, plural
from sim.games.conan.schema.scene import ConanScene
from sim.games.conan.schema.sections import EVENT
from sim.games.conan.table import floor_plan
from sim.games.conan.table.floor_plan import OVERLORD, Zone
from sim.games.conan.table.pieces import (
    CHEST,
    GEM,
    ITEM,
    MODEL,
    POISON,
    REINFORCEMENT,
    TILE,
    TOKEN,
    dragon_tile,
    key_of,
)
from sim.games.conan.table.spares import REINFORCEMENT_TOKEN, original, sort_of
from sim.scene.load import vary

_Keys = dict[str, Any]


def laid_scene(scene: ConanScene, layout: Layout, checkpoint: Checkpoint) -> tuple[ConanScene, list[str]]:
    """Return the refereed scene that starts as the table lies, and some sentences on what it holds.

    Raises:
        SceneError: if the rules cannot start from this table.
    """
    table, keys = _Table(scene, layout, checkpoint), scene.model_dump(mode="json") | {"referee": True}
    _read_board(table, keys)
    _read_sheets(table, keys)
    _read_overlord(table, keys)
    laid = vary(scene, keys)
    setup = laid.setup
    *others, last = (hero.name for hero in laid.heroes.values())
    heroes = f"{', '.join(others)} and {last}" if others else last
    units = plural(sum(map(len, setup.tiles.values())), "model")
    chests, entries = plural(len(setup.chests), "chest"), plural(len(setup.reinforcements), "area")
    notes = [f"It sets {heroes} against {units}. It has {chests}, and {entries} for reinforcements."]
    kept = {*laid.heroes, *laid.tiles}
    if absent := [table.roster.names[key] for key in (*scene.heroes, *scene.tiles) if key not in kept]:
        notes.append(f"Left out, with no model on the board: {', '.join(absent)}.")
    return laid, notes


class _Table:
    """The pieces in play, by their sorts and by where they lie."""

    def __init__(self, scene: ConanScene, layout: Layout, checkpoint: Checkpoint) -> None:
        self.scene, self.roster = scene, Roster(scene)
        self.life = TableState.of(checkpoint).life
        self.has_reinforcement_tokens = REINFORCEMENT_TOKEN in map(original, layout.rows)
        self.places = {name: checkpoint.pieces[name][:2] for name in layout.rows if name in checkpoint.pieces}
        self.sorts = {name: sort_of(self.roster, name) for name in self.places}

    def of(self, kind: str, key: str | None = None) -> list[str]:
        """Return the pieces of a kind, or of one sort of that kind."""
        return [name for name, sort in self.sorts.items() if sort[0] == kind and key in (None, sort[1])]

    def within(self, zone: Zone, pieces: Iterable[str]) -> list[str]:
        """Return those of the pieces whose middles are in a zone."""
        return [name for name in pieces if zone.holds(*self.places[name])]

    def areas(self, pieces: Iterable[str]) -> list[int]:
        """Return the area of each of the pieces that is on the board."""
        return list(filter(None, (self.scene.board.area_at(*self.places[name]) for name in pieces)))


def _read_board(table: _Table, keys: _Keys) -> None:
    scene, setup = table.scene, keys["setup"]
    heroes = {key: areas for key in scene.heroes if (areas := table.areas(table.of(MODEL, key)))}
    tiles = {key: areas for key in scene.tiles if (areas := table.areas(table.of(MODEL, key)))}
    if not heroes:
        raise SceneError("No hero is on the board. Stand at least one in an area.")
    for key, areas in (heroes | {dragon_tile(scene): tiles.get(dragon_tile(scene), [])}).items():
        if len(areas) != 1:
            name, count = table.roster.names[key], plural(len(areas), "model")
            raise SceneError(f"{name} has {count} on the board, and needs exactly one.")
    setup["heroes"], setup["tiles"] = {key: area for key, (area,) in heroes.items()}, tiles
    setup["chests"] = table.areas(table.of(CHEST))
    if table.has_reinforcement_tokens:
        setup["reinforcements"] = list(dict.fromkeys(table.areas(table.of(TOKEN, REINFORCEMENT))))
    keys["heroes"] = {key: keys["heroes"][key] for key in heroes}
    keys["tiles"] = {key: keys["tiles"][key] for key in tiles}
    for key, tile in keys["tiles"].items():
        tile["life"] = max(table.life.get(model, 0) for model in table.of(MODEL, key)) or tile["life"]


def _read_sheets(table: _Table, keys: _Keys) -> None:
    """Give each hero the gems and cards on their sheet. The other cards make the chests' deck."""
    scene, dealt = table.scene, list(table.roster.cards)
    cards = sorted(table.of(ITEM), key=lambda name: dealt.index(key_of(original(name))))
    for key in scene.heroes:
        sheet = floor_plan.sheet(scene, key)
        held, gems = table.within(sheet, cards), table.within(sheet, table.of(GEM))
        cards = [card for card in cards if card not in held]
        if hero := keys["heroes"].get(key):
            hero["equipment"] = [table.sorts[card][1] for card in held]
            hero["gems"] = len(gems)
            hero["fatigue"] = len(table.within(floor_plan.zones(scene, key)["fatigue"], gems))
    keys["scenario"]["deck"] = [table.sorts[card][1] for card in cards]


def _read_overlord(table: _Table, keys: _Keys) -> None:
    """Read the gems, the River and the poison. A tile that is not on the Book goes to the River's end."""
    scene, overlord, poison = table.scene, keys["overlord"], table.of(TOKEN, POISON)
    for zone in ("reserve", "fatigue"):
        overlord[zone] = len(table.within(floor_plan.zones(scene, OVERLORD)[zone], table.of(GEM)))
    on_the_book = sorted(table.within(floor_plan.BOOK, table.of(TILE)), key=table.places.__getitem__)
    order = dict.fromkeys([*(table.sorts[tile][1] for tile in on_the_book), *scene.overlord.river])
    overlord["river"] = [key for key in order if key in (*keys["tiles"], EVENT)]
    keys["scenario"]["poison_tokens"] = len(table.within(floor_plan.SECOND_TILE, poison))
    keys["scenario"]["poison_shed_on"] = [
        turn for turn, space in enumerate(floor_plan.SPACES) if turn and table.within(space, poison)
    ]
