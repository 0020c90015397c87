"""The Conan table with its referee off, and how a table laid by hand becomes a scene to play."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from sim.core.free_table import TRADED, FreeMove, FreeTable, TableState, traded
from sim.core.inputs import Delete, Edit, Input, Throw
from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Array, Pose, pose, rotate, rotation_between, vector
from sim.engine.layout import TICKS_PER_SECOND, Layout, Snapshot
from sim.engine.world import World
from sim.errors import SceneError
from sim.games.conan.rules.roster import ConanRoster, plural
from sim.games.conan.schema import EVENT, MOST_CARRIED, MOST_GEMS, MOST_LIFE, MOST_LISTED, ConanScene
from sim.games.conan.table import dice, floor_plan
from sim.games.conan.table.floor_plan import ITEM_MM, OVERLORD, RACK, TOKEN_MM, TRAY, Zone
from sim.games.conan.table.pieces import (
    CHEST,
    DIE,
    DIE_COLOURS,
    GEM,
    ITEM,
    MODEL,
    POISON,
    REINFORCEMENT,
    REINFORCEMENT_TOKEN,
    TILE,
    TOKEN,
    die,
    dragon_tile,
    key_of,
    named,
    original,
    sort_of,
)
from sim.games.conan.table.places import Places
from sim.scene.load import vary
from sim.spelling import listed

DICE_OF_A_COLOUR = 7  # So many fill a row of the rack.
_TURNING_UP = -0.5  # the upward part of a face's normal once a card has turned 60° from face down

_Keys = dict[str, Any]


class FreeConanMove(FreeMove):
    """A move in free mode, in which the player may move any piece or throw dice.

    Every window is told where each card lies. So that this foretells nothing, a card of the deck is
    decided only as it is first turned up, by trading places with a random one that nobody has seen.
    """

    def __init__(self, scene: ConanScene, world: World, start: Checkpoint, rng: np.random.Generator) -> None:
        super().__init__(world, start)
        self._faces, self._rng = scene.dice.by_letter, rng
        self._throwing: Iterator[list[Event]] | None = None
        self._has_thrown = False
        self._poses_before = world.poses

    def tick(self, given: Input | None) -> list[Event]:
        """Advance by one tick, playing out a throw of dice if one is asked for or under way.

        Once dice are thrown, edits are left unanswered until the next move, so that none upsets the throw.
        """
        if isinstance(given, Throw) and not (self._throwing or self.fingers.held):
            there = set(self.world.layout.names(DIE)).intersection(self.world.present, given.dice)
            self._throwing = self._throw(sorted(there)) if there else None
        undecided = sorted(self._editor.undecided)
        trades = self._decide([name for name in undecided if _is_turning_up(self.world.pose_of(name))])
        self._poses_before = self.world.poses
        if self._throwing and (events := next(self._throwing, None)) is not None:
            self.under_way = self._has_thrown = True
            self.world.tick()
            return trades + events
        self._throwing = None
        return trades + super().tick(None if self._has_thrown and isinstance(given, Edit) else given)

    def _edit(self, edit: Edit) -> list[Event]:
        if not isinstance(edit, Delete):
            return super()._edit(edit)
        # The tray shows which card has come back, so an undecided card is decided before it is deleted.
        rows = self.world.layout.rows
        names = [name for name in sorted(self.world.present) if rows[name] in edit.delete]
        trades = self._decide([name for name in names if name in self._editor.undecided])
        for trade in trades:
            names = [traded(name, trade.pieces) for name in names]
        return trades + super()._edit(Delete(delete=tuple(rows[name] for name in names)))

    def _decide(self, cards: list[str]) -> list[Event]:
        """Put a random undecided card in the place of each of these, and return an event for each trade."""
        world, undecided, events = self.world, self._editor.undecided, []
        while cards:
            choices = sorted(undecided & {*world.present, *world.locked})
            card, *cards = cards
            if card not in choices:
                continue
            pair = card, choices[self._rng.integers(len(choices))]
            undecided.remove(pair[1])
            if pair[1] != card:
                self._trade(pair)
                cards = [traded(name, pair) for name in cards]
                events.append(Event(kind=TRADED, pieces=pair))
        return events

    def _trade(self, pair: tuple[str, str]) -> None:
        """Make two cards trade places, and go on moving as the other did."""
        world, rows = self.world, [self.world.layout.rows[name] for name in pair]
        self._editor.trade(pair)
        self.fingers.trade(pair)
        before: Array = self._poses_before.copy()
        before[rows] = before[rows[::-1]]
        self._poses_before = before
        for name, row in zip(pair, rows, strict=True):
            now, was = world.pose_of(name), pose(before[row, :3], before[row, 3:])
            if name not in world.locked:
                shift, turn = np.subtract(now[:3], was[:3]), rotation_between(was[3:], now[3:])
                world.set_velocity(name, vector(shift * TICKS_PER_SECOND), vector(turn * TICKS_PER_SECOND))

    def _throw(self, names: list[str]) -> Iterator[list[Event]]:
        for name in self.world.layout.names(DIE):  # clear the tray, as a player would
            at = self.world.pose_of(name)
            if name in names:
                self.world.remove(name, wake=False)
            elif name in self.world.present and TRAY.holds(at[0], at[1]) and (home := _rack().get(name)):
                self.world.set_down(name, home)
        faces = yield from dice.throw(self.world, names, self._rng)
        shown = [self._faces[key_of(name)[0]][face] for name, face in zip(names, faces, strict=True)]
        sums = f"{' + '.join(map(str, shown))} = " * (len(shown) > 1)
        yield [Event(kind="rolled", text=f"{sums}{plural(sum(shown), 'success')}", pieces=tuple(names))]


class FreeConan(FreeTable):
    """The Conan table laid for the scenario, with a shuffled deck and a rack of dice, and no rules."""

    def __init__(self, scene: ConanScene, layout: Layout, seed: int) -> None:
        roster = ConanRoster(scene)
        state = roster.start()
        deck = [named(ITEM, card.id) for card in state.cards if card.place == "deck"]
        np.random.default_rng(seed).shuffle(deck)
        face_down = {
            name: (RACK.middle[0], RACK.near - 30, ITEM_MM[2] * (layer + 0.5), 0.0, 1.0, 0.0, 0.0)
            for layer, name in enumerate(deck)
        }
        # Players who keep the rules themselves start the turn token on 0, as the rulebook does.
        laid = Places(roster, layout).homes(state.replace(side=OVERLORD), {}) | _rack() | face_down
        units = (unit for units in roster.units.values() for unit in units)
        life = {named(MODEL, unit): roster.profiles[unit].life for unit in units}
        counted = {name: count for name, count in life.items() if count > 1}
        start = TableState(life=counted, undecided=tuple(sorted(deck)))
        super().__init__(layout, laid | _reinforcements(scene, layout, laid), start)
        self._scene, self._seed = scene, seed

    def begin(self, checkpoint: Checkpoint) -> FreeConanMove:
        """Build a world from the checkpoint, and return a free move to be played in it."""
        rng = np.random.default_rng([self._seed, checkpoint.moves])
        state = TableState.of(checkpoint)
        if not state.undecided:  # Recordings of format 2 list none, and their deck must be secret too.
            checkpoint = checkpoint.replace(
                state=state.replace(undecided=self._in_deck(checkpoint)).to_json()
            )
        return FreeConanMove(self._scene, World(self.layout, checkpoint.pieces), checkpoint, rng)

    def _in_deck(self, checkpoint: Checkpoint) -> tuple[str, ...]:
        """Return the cards of the deck that lie face down where it was laid."""
        return tuple(
            card
            for card in self._state.undecided
            if (at := checkpoint.pieces.get(card))
            and math.dist(at[:2], self._laid[card][:2]) < ITEM_MM[0] / 2
            and not _is_turning_up(at)
        )


def _is_turning_up(card: Pose) -> bool:
    return bool(rotate(card[3:], (0, 0, 1))[2] > _TURNING_UP)


def _reinforcements(scene: ConanScene, layout: Layout, laid: Snapshot) -> Snapshot:
    """Return a token's pose in each area where reinforcements enter, on top of any chest there."""
    tokens = (name for name in layout.names(TOKEN) if original(name) == REINFORCEMENT_TOKEN)
    poses = {}
    for token, area in zip(tokens, dict.fromkeys(scene.setup.reinforcements), strict=False):
        chest = named(CHEST, area)
        on = laid[chest][2] + layout.shape_of(chest).corners()[:, 2].max() if chest in laid else 0
        poses[token] = pose((*scene.board.areas[area].cache_mm, on + TOKEN_MM[1] / 2))
    return poses


def _rack() -> Snapshot:
    names = [die(colour, number) for colour in DIE_COLOURS for number in range(DICE_OF_A_COLOUR)]
    return {name: dice.racked(place, 5) for place, name in enumerate(names)}


def laid_scene(scene: ConanScene, layout: Layout, checkpoint: Checkpoint) -> tuple[ConanScene, list[str]]:
    """Return the refereed scene that starts as the table lies, and some sentences on what it holds.

    Raises:
        SceneError: if the rules cannot start from this table.
    """
    table, keys = _Table(scene, layout, checkpoint), scene.model_dump(mode="json") | {"referee": True}
    _read_board(table, keys)
    _read_sheets(table, keys)
    _read_overlord(table, keys)
    for fault in _faults(table, keys):
        raise SceneError(fault)
    laid = vary(scene, keys)
    setup = laid.setup
    heroes = listed([hero.name for hero in laid.heroes.values()])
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
        self.scene, self.roster = scene, ConanRoster(scene)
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


def _faults(table: _Table, keys: _Keys) -> Iterator[str]:
    """Yield what a player must put right, in the terms of the table and not of a scene file."""
    scene, names, setup = table.scene, table.roster.names, keys["setup"]
    chests, deck = setup["chests"], keys["scenario"]["deck"]
    for area in {area for area in chests if chests.count(area) > 1}:
        yield f"There is more than one chest in {names[area]}. An area holds only one."
    if len(chests) > len(deck):
        yield (
            f"The board has {plural(len(chests), 'chest')}, and only {plural(len(deck), 'card')} to fill "
            "them. Take a chest off, or add a card from the tray and lay it anywhere but on a sheet."
        )
    counts = [
        (len(deck), MOST_LISTED, "cards are off the sheets, to fill the chests"),
        (len(setup["reinforcements"]), MOST_LISTED, "areas have a reinforcement token"),
        (keys["scenario"]["poison_tokens"], scene.scenario.poison_limit, "poison tokens are on the Dragon"),
    ]
    for zone in ("reserve", "fatigue"):
        counts.append((keys["overlord"][zone], MOST_GEMS, f"gems are in the Overlord's {zone.title()}"))
    for key, tile in keys["tiles"].items():
        counts.append((len(setup["tiles"][key]), MOST_LISTED, f"{names[key]} are on the board"))
        counts.append((tile["life"], MOST_LIFE, f"life is counted for {names[key]}"))
    for key, hero in keys["heroes"].items():
        if not hero["gems"]:
            yield f"{names[key]} has no gems, and so no life. Lay some on the sheet."
        load = sum(scene.equipment[card].encumbrance for card in hero["equipment"])
        counts.append((hero["gems"], MOST_GEMS, f"gems are on {names[key]}'s sheet"))
        counts.append((len(hero["equipment"]), MOST_CARRIED, f"cards are on {names[key]}'s sheet"))
        counts.append((load, hero["max_load"], f"is the load of {names[key]}'s cards"))
    yield from (
        f"{count} {what}, and the most allowed is {most}." for count, most, what in counts if count > most
    )
    (lair,) = setup["tiles"][dragon_tile(scene)]
    if not scene.board.areas[lair].dragon_spot:
        yield f"The Dragon is too big for {names[lair]}. Stand it in a larger area."
    standing = [*setup["heroes"].values(), *(area for areas in setup["tiles"].values() for area in areas)]
    for area, count in Counter(standing + [lair] * (len(scene.board.areas[lair].dragon_covers) - 1)).items():
        if count > scene.board.areas[area].capacity:
            yield f"There is no room for so many models in {names[area]}. Move some out."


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
