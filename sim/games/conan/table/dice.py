"""Throws dice in the tray, and reads the faces that end up."""

import math
from collections.abc import Generator, Sequence

import numpy as np

from sim.core.records import Event
from sim.engine.geometry import Pose, Quaternion, from_degrees, pose, rotate, unrotate, vector
from sim.engine.layout import ticks
from sim.engine.world import World
from sim.games.conan.table.floor_plan import DIE_MM, RACK, TRAY, TRAY_WALL_MM

# The rotation that brings each face to the top, and so where that face is on the die.
FACE_UP: tuple[Quaternion, ...] = tuple(
    from_degrees(x, y, 0) for x, y in ((0, 0), (90, 0), (0, 90), (0, -90), (-90, 0), (180, 0))
)
NORMALS = unrotate(FACE_UP, (0, 0, 1))
MAX_LEAN_DEG = 10.0
# A die is thrown at most so often. If it is still cocked, it is pressed onto the face that leans least.
MAX_THROWS = 8
_AT_ONCE = 12  # At most so many dice are thrown together.
_MAX_ROLLING_TICKS = ticks(4)
_STILL_TICKS = ticks(0.1)  # A die that lies flat and keeps still so long will not turn again.
_PITCH_MM = DIE_MM * math.sqrt(3) + 1  # Dice this far apart cannot touch, however they are rotated.


def face_of(at: Pose) -> tuple[int, float]:
    """Return the face that is most nearly up, and how far it leans, in degrees."""
    heights = rotate(at[3:], NORMALS)[:, 2]
    return int(heights.argmax()), math.degrees(math.acos(min(heights.max(), 1)))


def racked(place: int, face: int) -> Pose:
    """Return a die's pose in a row beside the tray, where a later throw does not knock it."""
    x, y, layer = RACK.slot(place, (DIE_MM + 7,) * 2)
    return pose((x, y, DIE_MM * (layer + 0.5)), FACE_UP[face])


def throw(
    world: World, dice: Sequence[str], rng: np.random.Generator
) -> Generator[list[Event], None, list[int]]:
    """Throw dice, yield the events of each tick until all lie flat in the tray, and return their faces."""
    faces: dict[str, int] = {}
    throws = dict.fromkeys(dice, 0)
    while waiting := [die for die in dice if die not in faces][:_AT_ONCE]:
        for place, die in enumerate(waiting):
            _release(world, die, place, rng)
            throws[die] += 1
        for _ in range(_MAX_ROLLING_TICKS):
            yield []
            if world.at_rest(ignoring=set(world.present) - set(dice), for_ticks=_STILL_TICKS):
                break
        # A die that had settled may have been knocked by the new ones, and counts as it lies now.
        faces, again = {}, []
        for die in filter(throws.get, dice):
            face, lean = face_of(at := world.pose_of(die))
            flat = lean <= MAX_LEAN_DEG and TRAY.holds(at[0], at[1]) and 0 < at[2] < TRAY_WALL_MM[1] + DIE_MM
            if flat or throws[die] >= MAX_THROWS:
                faces[die] = face
            else:
                again.append(die)
        if again:
            text = "A die leans, or has left the tray, and is thrown again."
            yield [Event(kind="leaned", text=text, pieces=tuple(again))]
    return [faces[die] for die in dice]


def _release(world: World, die: str, place: int, rng: np.random.Generator) -> None:
    """Release a die over the tray with a random rotation and velocity.

    Every way up is as likely as any other when it leaves the hand, as after a good shake.
    """
    layer, column = divmod(place, 4)
    x = TRAY.middle[0] + (column - 1.5) * _PITCH_MM
    start = (x, TRAY.near + _PITCH_MM * (0.6 + layer % 2), 2 * DIE_MM + _PITCH_MM * (0.4 + layer // 2))
    rotation = rng.normal(size=4)
    world.set_down(die, pose(start, rotation / np.linalg.norm(rotation)))
    velocity = rng.uniform((-120, 380, -150), (120, 680, 0))
    world.set_velocity(die, vector(velocity), vector(rng.uniform(-18, 18, 3)))
