"""Where each piece belongs in a state of the game."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from sim.engine.geometry import IDENTITY, Pose, Quaternion, from_degrees, pose
from sim.engine.layout import Layout, Snapshot
from sim.games.conan.rules import State
from sim.games.conan.rules.roster import ConanRoster
from sim.games.conan.rules.state import Roll
from sim.games.conan.schema import Board, Point
from sim.games.conan.table import floor_plan
from sim.games.conan.table.dice import racked
from sim.games.conan.table.floor_plan import CARD_THICKNESS_MM, OVERLORD, Zone
from sim.games.conan.table.pieces import (
    CHEST,
    ITEM,
    MODEL,
    RECOVERY,
    SECOND_DRAGON,
    TILE,
    TOKEN,
    TURN,
    die,
    gems_of,
    named,
    poison_tokens,
)

_ITEM_PITCH_MM = (25.0, 18.0)
# Cards on a sheet lie this far apart while one row holds them, so that they can be shown enlarged.
_ROOMY_ITEM_PITCH_MM = (60.0, 37.0)
_TOKEN_PITCH_MM = (20.0, 20.0)
_FACE_DOWN = from_degrees(0, 180, 0)


def dice_of(roll: Roll | None) -> list[str]:
    """Return the name of the piece that stands for each die of a roll."""
    colours = [rolled.colour for rolled in roll.dice] if roll else []
    return [die(colour, colours[:index].count(colour)) for index, colour in enumerate(colours)]


class Places:
    """The mapping from a state of the rules to a pose for each piece."""

    def __init__(self, roster: ConanRoster, layout: Layout) -> None:
        self._roster, self._scene, self._layout = roster, roster.scene, layout
        self._zones = {owner: floor_plan.zones(roster.scene, owner) for owner in (*roster.heroes, OVERLORD)}
        corners = {piece.shape: layout.shapes[piece.shape].corners()[:, 2] for piece in layout.moving}
        self._heights = {key: (float(z.min()), float(z.max())) for key, z in corners.items()}

    def homes(self, state: State, before: Snapshot) -> Snapshot:
        """Return the pose of each piece that is on the table in this state.

        Pieces stay where they were `before` if that will do, and models take the nearest free spot.
        """
        homes = self._models(state, before) | self._tiles(state) | self._items(state)
        for owner in self._zones:
            homes |= _assign_places(gems_of(self._scene, owner), self._gems(state, owner), before)
        homes |= self._tokens(state, before)
        for place, (name, rolled) in enumerate(
            zip(dice_of(state.roll), state.roll.dice if state.roll else (), strict=True)
        ):
            if rolled.face is not None:
                homes[name] = racked(place, rolled.face)
        return dict(sorted(homes.items()))

    def _resting_pose(
        self, name: str, at: Sequence[float], on: float = 0, layer: int = 0, rotation: Quaternion = IDENTITY
    ) -> Pose:
        low, high = self._heights[self._layout.by_name[name].shape]
        return pose([round(value, 3) for value in (at[0], at[1], on - low + layer * (high - low))], rotation)

    def _pose_in_zone(
        self, name: str, zone: Zone, number: int, pitch: tuple[float, float], on: float = CARD_THICKNESS_MM
    ) -> Pose:
        x, y, layer = zone.slot(number, pitch)
        return self._resting_pose(name, (x, y), on, layer)

    def _models(self, state: State, before: Snapshot) -> Snapshot:
        homes: Snapshot = {}
        for number, area in self._roster.areas.items():
            names = [named(MODEL, model) for model in state.standing_in(number)]
            free = dict(enumerate(area.spots_mm))
            if (dragon := named(MODEL, self._roster.dragon)) in names and area.dragon_spot:
                names.remove(dragon)
                rotation = from_degrees(0, 0, area.dragon_spot[2])
                homes[dragon] = self._resting_pose(dragon, area.dragon_spot, rotation=rotation)
                free = {spot: point for spot, point in free.items() if spot not in area.dragon_covers}
            for name in sorted(names, key=lambda name: before.get(name, ())[:2] not in free.values()):
                spot = _best_spot(free, before.get(name), self._scene.board, number)
                facing = from_degrees(0, 0, -90 + 20 * (spot % 3 - 1))  # towards the players, more or less
                homes[name] = self._resting_pose(name, free.pop(spot), rotation=facing)
        return homes

    def _gems(self, state: State, owner: str) -> list[Pose]:
        gems, zones = state.gems_of(owner), self._zones[owner]
        counts = {"reserve": gems.reserve, "fatigue": gems.fatigue, "wounds": gems.wounds, **gems.boxes}
        names = iter(gems_of(self._scene, owner))
        return [
            self._pose_in_zone(next(names), zones[zone], number, floor_plan.GEM_PITCH_MM)
            for zone, count in sorted(counts.items())
            for number in range(count)
        ]

    def _tiles(self, state: State) -> Snapshot:
        second = named(TILE, SECOND_DRAGON)
        homes = {second: self._resting_pose(second, floor_plan.SECOND_TILE.middle)}
        for tile, slot in zip(state.river, floor_plan.RIVER, strict=False):
            name, (x, y) = named(TILE, tile), slot.middle
            rotation = _FACE_DOWN if tile in state.face_down else IDENTITY
            homes[name] = self._resting_pose(name, (x, y - 12), CARD_THICKNESS_MM, rotation=rotation)
        return homes

    def _items(self, state: State) -> Snapshot:
        homes: Snapshot = {}
        for hero in self._roster.heroes:
            cards = [under for card in state.held_by(hero) for under in (card, *state.held_by(card))]
            zone = self._zones[hero]["items"]
            width = min(zone.size[0] // max(len(cards), 1), _ROOMY_ITEM_PITCH_MM[0])
            pitch = (width, _ROOMY_ITEM_PITCH_MM[1]) if width >= _ITEM_PITCH_MM[0] else _ITEM_PITCH_MM
            for number, card in enumerate(cards):
                homes[named(ITEM, card)] = self._pose_in_zone(named(ITEM, card), zone, number, pitch)
        for number, area in self._roster.areas.items():
            on = 0.0
            if number in state.chests:
                chest = named(CHEST, number)
                homes[chest] = self._resting_pose(chest, area.cache_mm)
                on = homes[chest][2] + self._heights[CHEST][1]
            for layer, card in enumerate(state.held_by(number)):
                homes[named(ITEM, card)] = self._resting_pose(named(ITEM, card), area.cache_mm, on, layer)
        return homes

    def _tokens(self, state: State, before: Snapshot) -> Snapshot:
        turn, recovery, poison = named(TOKEN, TURN), named(TOKEN, RECOVERY), poison_tokens(self._scene)

        def on_track(space: int, layer: int = 0) -> Pose:
            x, y = floor_plan.SPACES[space].middle
            return self._resting_pose(turn, (x, y - 8), CARD_THICKNESS_MM, layer)

        tile = floor_plan.SECOND_TILE._replace(far=floor_plan.SECOND_TILE.near + 34)
        wanted = [
            self._pose_in_zone(turn, tile, number, _TOKEN_PITCH_MM, floor_plan.TILE_MM[2])
            for number in range(state.poison)
        ]
        wanted += [
            on_track(space)
            for space in sorted(set(self._scene.scenario.poison_shed_on))
            if space > state.marker
        ]
        spare = len(poison) - len(wanted)
        wanted += [
            self._pose_in_zone(turn, floor_plan.SPARE_TOKENS, number, _TOKEN_PITCH_MM, 0)
            for number in range(spare)
        ]
        return _assign_places(poison, wanted, before) | {
            # The rules move the marker only in the Overlord's turn, but players look to it for the round.
            turn: on_track(state.round, layer=int(on_track(state.round) in wanted)),
            recovery: self._resting_pose(recovery, self._zones[OVERLORD][RECOVERY].middle, CARD_THICKNESS_MM),
        }


def _best_spot(free: Mapping[int, Point], was: Pose | None, board: Board, number: int) -> int:
    """Return the free spot nearest to a model that is in the area already, and otherwise the first."""
    if was and board.area_at(was[0], was[1]) == number:
        return min(free, key=lambda spot: math.dist(free[spot], was[:2]))
    return min(free)


def _assign_places(names: Sequence[str], wanted: Iterable[Pose], before: Snapshot) -> Snapshot:
    """Give pieces that are all alike their places, moving as few as possible."""
    open_places, homes = Counter(wanted), {}
    for name in names:
        if (was := before.get(name)) and open_places[was]:
            homes[name] = was
            open_places[was] -= 1
    return homes | dict(
        zip((name for name in names if name not in homes), open_places.elements(), strict=True)
    )
