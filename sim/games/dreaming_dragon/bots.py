"""Bots: each chooses a grip, then moves the pincher by the same commands as the mouse."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.engine.pincher import Command, Pincher
from sim.engine.world import World
from sim.games.dreaming_dragon.contacts import Contacts
from sim.games.dreaming_dragon.grips import Grip, grips_on
from sim.games.dreaming_dragon.risk import risks
from sim.games.dreaming_dragon.survey import Survey
from sim.scene.resolve import EGG, LIZARD

HOVER_MM = 10.0  # above the top of the pile
_CARRY_MM = 110.0  # above the top of the pile: room for one lizard to hang from another
_TREMOR_HZ = (1.3, 3.1)

Chooser = Callable[[Survey, Sequence[str], np.random.Generator], Grip]


def _any_reachable(survey: Survey, lizards: Sequence[str], rng: np.random.Generator) -> Grip:
    seen: list[Grip] = []
    for index in rng.permutation(len(lizards)):
        grips = grips_on(survey, lizards[index])
        if reachable := [grip for grip in grips if grip.reachable]:
            return reachable[rng.integers(len(reachable))]
        seen += grips
    return min(seen, key=lambda grip: grip.awkwardness)


def _safest(survey: Survey, lizards: Sequence[str], rng: np.random.Generator) -> Grip:
    risk = risks(survey)

    def cost(grip: Grip) -> float:
        # Held far from its middle, a lizard swings and sweeps the pile.
        off_balance = math.dist(grip.centre, survey.world.pose_of(grip.lizard)[:3])
        return risk[grip.lizard] + 0.12 * grip.awkwardness + 0.01 * off_balance + rng.uniform(0, 0.02)

    return min((grip for lizard in lizards for grip in grips_on(survey, lizard)), key=cost)


class Manner(NamedTuple):
    choose: Chooser
    tremor_mm: float
    descent_mm_s: float
    lift_mm_s: float
    slant: float  # mm away from the middle of the back for each mm of lift; negative draws inwards
    minds_eggs: bool  # sets a lizard down again when an egg comes up with it


BOTS = {
    "careless": Manner(_any_reachable, 0.35, descent_mm_s=130, lift_mm_s=240, slant=1.0, minds_eggs=False),
    "careful": Manner(_safest, 0.15, descent_mm_s=70, lift_mm_s=45, slant=-0.6, minds_eggs=True),
}


class Bot:
    """Plays one turn."""

    def __init__(self, manner: Manner, world: World, pincher: Pincher, rng: np.random.Generator) -> None:
        self._manner = manner
        self._world = world
        self._pincher = pincher
        self._rng = rng
        self._aim = np.array(pincher.state)
        self._phases = rng.uniform(0, math.tau, size=(len(_TREMOR_HZ), 3))
        self._tick = 0

    def play(self, resisted: Sequence[str]) -> Iterator[Command]:
        """Try for one lizard after another, those that have not yet resisted first, until told to stop."""
        tried = list(resisted)
        while True:
            survey = Survey(self._world)
            least = min(map(tried.count, survey.lizards))
            untried = [name for name in survey.lizards if tried.count(name) == least]
            grip = self._manner.choose(survey, untried, self._rng)
            tried.append(grip.lizard)
            yield from self.take(grip, survey.top_mm, wary=self._manner.minds_eggs and least < 2)

    def take(self, grip: Grip, top_mm: float, wary: bool = False) -> Iterator[Command]:
        manner = self._manner
        astride = grip.command()
        above = astride._replace(z=top_mm + HOVER_MM)
        yield from self._move(above, 240)
        yield from self._wait(0.15)
        yield from self._move(astride, manner.descent_mm_s)
        yield from self._wait(0.08)
        yield from self._move(astride._replace(gap_mm=0), 0)
        yield from self._wait(0.35)
        if not Contacts(self._world).squeezed.isdisjoint(self._world.layout.names(LIZARD)):
            yield from self._lift(astride._replace(gap_mm=0), top_mm + _CARRY_MM, wary)
        here = self._pincher.state._replace(gap_mm=grip.gap_mm)
        yield from self._move(here, 0)
        yield from self._move(here._replace(z=max(here.z, above.z)), manner.descent_mm_s)

    def _lift(self, start: Command, height_mm: float, wary: bool) -> Iterator[Command]:
        speed, eggs = self._manner.lift_mm_s, self._world.layout.names(EGG)
        out = max(math.hypot(start.x, start.y), 1)
        # Drawing inwards, the slant ends over the middle and the rest of the lift is straight up.
        rise = min(height_mm - start.z, out / -self._manner.slant if self._manner.slant < 0 else math.inf)
        spread = 1 + rise * self._manner.slant / out
        bend = start._replace(x=start.x * spread, y=start.y * spread, z=start.z + rise)
        top = bend._replace(z=height_mm)
        for command in chain(self._move(bend, speed), self._move(top, speed), self._wait(1.5)):
            if wary and not Contacts(self._world).carried().isdisjoint(eggs):
                yield from self._set_down()
                return
            yield command

    def _set_down(self) -> Iterator[Command]:
        """Lower the load until it meets the pile, and brush the egg towards the middle."""
        here = self._pincher.state._replace(gap_mm=0)
        for command in self._move(here._replace(z=0), self._manner.descent_mm_s):
            if not Contacts(self._world).carried():
                return
            yield command

    def _move(self, goal: Command, speed_mm_s: float) -> Iterator[Command]:
        """Carry the aim to a goal in a straight line; at once, with a speed of 0."""
        start: Array = np.array([*self._aim[:3], goal.yaw_deg, goal.gap_mm])
        steps = ticks(math.dist(start[:3], goal.tip) / speed_mm_s) if speed_mm_s else 0
        for self._aim in np.linspace(start, goal, steps + 2)[1:]:
            yield self._trembling()

    def _wait(self, seconds: float) -> Iterator[Command]:
        for _ in range(ticks(seconds)):
            yield self._trembling()

    def _trembling(self) -> Command:
        self._tick += 1
        angles = math.tau * np.array(_TREMOR_HZ)[:, None] * self._tick / TICKS_PER_SECOND + self._phases
        x, y, z = self._aim[:3] + np.sin(angles).mean(axis=0) * self._manner.tremor_mm
        return Command(float(x), float(y), float(z), float(self._aim[3]), float(self._aim[4]))
