"""A turn of Dreaming Dragon as numbers: the pile and its grips as arrays, and a pull as one integer."""

import math
from itertools import product, repeat
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sim.api.driver import Driver
from sim.api.pincher import commands_of, grips_on
from sim.api.values import Grip, Pull
from sim.engine.layout import Layout
from sim.engine.world import World
from sim.games.dreaming_dragon.control.egg_placement import THE_REST
from sim.games.dreaming_dragon.moves import state_of
from sim.games.dreaming_dragon.pile.geometry import DragonPile
from sim.games.dreaming_dragon.schema import EGG, LIZARD

GRIPS_A_LIZARD = 4
PULLS = tuple(product((45.0, 1200.0), ("up", "inwards", "out from under")))  # in mm a second, and the way

_GRIP_FEATURES = 14
_LARGEST = 1000.0  # of any number in an observation
_SLIDE_MM, _SLIDE_RISE_MM = 22.0, 5.0
_INWARD_SLOPE = 0.6  # in mm towards the middle for each mm of lift
_INWARD_RISE_MM = 80.0


def float_space(*shape: int) -> spaces.Box:
    """Return the space of an array of lengths, angles and counts."""
    return spaces.Box(-_LARGEST, _LARGEST, shape, np.float32)


def bounded(values: Any) -> NDArray[np.float32]:
    """Return values as an array that is within `float_space`."""
    array: NDArray[np.float32] = np.clip(values, -_LARGEST, _LARGEST).astype(np.float32)
    return array


def pieces_space(layout: Layout) -> spaces.Box:
    """Return the space of `piece_rows`."""
    return float_space(len(layout.moving), 9)


def piece_rows(world: World) -> NDArray[np.float32]:
    """Return a row for each piece: in play, is an egg, its position and its rotation; or 0 if it is out."""
    moving = world.layout.moving
    poses = world.poses[: len(moving)]
    rows = np.column_stack([np.ones(len(moving)), [piece.kind == EGG for piece in moving], poses])
    return bounded(np.where(np.isnan(poses[:, :1]), 0, rows))


def lay_any_eggs(driver: Driver) -> None:
    """Have any eggs that a scene leaves to the players laid for them."""
    while state_of(driver.session.checkpoint).laying:
        driver.finish_move(repeat(THE_REST))


def last_turn(driver: Driver) -> dict[str, int]:
    """Return the lizards taken and the eggs dropped in the turn that has just ended."""
    attempt = state_of(driver.session.checkpoint).last
    assert attempt, "a turn has been played"
    return {"lizards": len(attempt.removed), "eggs": len(attempt.fallen_eggs)}


def turn_space(layout: Layout) -> spaces.Dict:
    """Return the space of `Turn.observation`."""
    lizards = len(layout.names(LIZARD))
    return spaces.Dict(
        grips=float_space(lizards, GRIPS_A_LIZARD, _GRIP_FEATURES), pieces=pieces_space(layout)
    )


def action_count(layout: Layout) -> int:
    """Return the number of actions: each pull, of each grip, of each lizard."""
    return len(layout.names(LIZARD)) * GRIPS_A_LIZARD * len(PULLS)


class Turn:
    """What a player sees and may do at the start of one turn."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        world = driver.session.move.world
        lizards = world.layout.names(LIZARD)
        self._pile = DragonPile(world)
        self._pieces = piece_rows(world)
        self._grips: dict[int, Grip] = {}  # by their place among those of all the lizards
        self._features = np.zeros((len(lizards) * GRIPS_A_LIZARD, _GRIP_FEATURES))
        found = grips_on(self._pile, self._pile.targets)
        for number, lizard in enumerate(lizards):
            handiest: dict[str, Grip] = {}
            for grip in found:
                if grip.piece == lizard:
                    handiest.setdefault(grip.limb, grip)
            for slot, grip in enumerate([*handiest.values()][:GRIPS_A_LIZARD], number * GRIPS_A_LIZARD):
                self._grips[slot], self._features[slot] = grip, self._describe(grip)

    def observation(self) -> dict[str, NDArray[np.float32]]:
        """Return the pieces and the grips. docs/python.md lists the columns."""
        grips = bounded(self._features).reshape(-1, GRIPS_A_LIZARD, _GRIP_FEATURES)
        return {"grips": grips, "pieces": self._pieces.copy()}

    def mask(self) -> NDArray[np.int8]:
        """Return 1 for each action that can be made."""
        return np.repeat(self._features[:, 0].astype(np.int8), len(PULLS))

    def play(self, action: int) -> dict[str, int]:
        """Make the attempt of an action that the mask allows, and return its `lizards` and `eggs`."""
        slot, pull = divmod(action, len(PULLS))
        grip, (speed_mm_s, way) = self._grips[slot], PULLS[pull]
        self._driver.finish_move(commands_of(self._driver, Pull(grip, speed_mm_s, self._first_mm(grip, way))))
        return last_turn(self._driver)

    def _describe(self, grip: Grip) -> list[float]:
        pile, world = self._pile, self._pile.world
        eggs, lizards = (set(world.layout.names(kind)) for kind in (EGG, LIZARD))
        touching = {contact.b for contact in world.contacts(grip.piece)}
        return [
            1,
            *grip.at_mm,
            grip.yaw_deg,
            grip.tilt_deg,
            grip.bite_mm,
            grip.crowded,
            math.dist(grip.at_mm, world.pose_of(grip.piece)[:3]),
            float(pile.back.outwardness(np.array(grip.at_mm))),
            *(
                len(kind.intersection(names))
                for names in (grip.covered_by, touching)
                for kind in (eggs, lizards)
            ),
        ]

    def _first_mm(self, grip: Grip, way: str) -> tuple[float, float, float]:
        x, y, _ = grip.at_mm
        if way == "inwards":
            to_middle_mm = math.hypot(x, y)
            fraction = min(_INWARD_SLOPE * _INWARD_RISE_MM / max(to_middle_mm, 1), 1)
            return -x * fraction, -y * fraction, to_middle_mm * fraction / _INWARD_SLOPE
        if way == "out from under":  # the lizard follows the limb that is held
            along = np.subtract((x, y), self._pile.world.pose_of(grip.piece)[:2])
            x, y = along * _SLIDE_MM / max(math.hypot(*along), 1)
            return x, y, _SLIDE_RISE_MM
        return 0, 0, 0
