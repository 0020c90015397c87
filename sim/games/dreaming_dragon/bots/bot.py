"""Bots: each chooses a grip, then moves the pincher by the same commands as the mouse."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from sim.core.pincher.grips import HOVER_MM, Grip, grips_on
from sim.engine.geometry import Array
from sim.engine.inputs import PincherCommand
from sim.engine.layout import TICKS_PER_SECOND, ticks
from sim.engine.world import World
from sim.games.dreaming_dragon.bots.risk import safest_grips
from sim.games.dreaming_dragon.pile.contacts import DragonContacts
from sim.games.dreaming_dragon.pile.geometry import DragonPile
from sim.games.dreaming_dragon.schema import EGG, LIZARD

EXPERT = "expert"

_CARRY_MM = 110.0  # above the top of the pile: room for one lizard to hang from another
_TRAVEL_MM_S = 240.0
_TREMOR_RAD_S = math.tau * np.array([[1.3], [3.1]])
_TUG_MM = 30.0  # to one side, to free a lizard that would not come the usual way
_PATIENCE = 2  # tries at each lizard, after which a bot will pay an egg to move the game on

Chooser = Callable[[DragonPile, Sequence[str], np.random.Generator], Grip]


def _any_reachable(geometry: DragonPile, lizards: Sequence[str], rng: np.random.Generator) -> Grip:
    """Choose a reachable grip on a random lizard, or the least awkward grip if none is reachable."""
    seen: list[Grip] = []
    for index in rng.permutation(len(lizards)):
        grips = grips_on(geometry, lizards[index])
        if reachable := [grip for grip in grips if grip.reachable]:
            return reachable[rng.integers(len(reachable))]
        seen += grips
    return min(seen, key=lambda grip: grip.awkwardness)


def _safest(geometry: DragonPile, lizards: Sequence[str], rng: np.random.Generator) -> Grip:
    return next(safest_grips(geometry, lizards, rng))


class BotStyle(NamedTuple):
    """How a kind of bot chooses its grip, and how steadily and fast it moves the pincher."""

    choose: Chooser
    tremor_mm: float
    descent_mm_s: float
    lift_mm_s: float
    slant: float  # mm away from the middle of the back for each mm of lift; negative draws inwards
    minds_eggs: bool  # sets a lizard down again when an egg comes up with it


_CAREFUL = BotStyle(_safest, tremor_mm=0.15, descent_mm_s=70, lift_mm_s=45, slant=-0.6, minds_eggs=True)
BOTS = {
    "careless": BotStyle(_any_reachable, 0.35, descent_mm_s=130, lift_mm_s=230, slant=1.0, minds_eggs=False),
    "careful": _CAREFUL,
    EXPERT: _CAREFUL,  # the same style; what sets it apart is in lookahead.py
}


class Bot:
    """Plays one turn in a given style, by yielding a pincher command for each tick."""

    def __init__(self, style: BotStyle, world: World, rng: np.random.Generator) -> None:
        assert world.pincher, "a turn has a pincher"
        self._style = style
        self._world = world
        self._pincher = world.pincher
        self._rng = rng
        self._aim = np.array(self._pincher.state)
        self._phases = rng.uniform(0, math.tau, size=(len(_TREMOR_RAD_S), 3))
        self._tick = 0

    def play(self, resisted: Sequence[str], first: Grip | None = None) -> Iterator[PincherCommand]:
        """Try for one lizard after another, those that have not yet resisted first, until told to stop."""
        tried = list(resisted)
        while True:
            geometry = DragonPile(self._world)
            least = min(map(tried.count, geometry.targets))
            untried = [name for name in geometry.targets if tried.count(name) == least]
            grip, first = first or self._style.choose(geometry, untried, self._rng), None
            yield from self._take(grip, geometry.top_mm, tried.count(grip.piece))
            tried.append(grip.piece)

    def _take(self, grip: Grip, top_mm: float, earlier_tries: int) -> Iterator[PincherCommand]:
        """Yield the commands for one try: travel, descend, close, lift if a lizard is held, and withdraw."""
        descent = self._style.descent_mm_s
        astride = grip.command()
        above, closed = astride._replace(z=top_mm + HOVER_MM), astride._replace(gap_mm=0)
        yield from chain(self._move(above, _TRAVEL_MM_S), self._wait(0.15))
        yield from chain(self._move(astride, descent), self._wait(0.08))
        yield from chain(self._move(closed, descent), self._wait(0.35))
        if not DragonContacts(self._world).squeezed.isdisjoint(self._world.layout.names(LIZARD)):
            yield from self._lift(closed, top_mm + _CARRY_MM, earlier_tries)
        here = self._pincher.state._replace(gap_mm=grip.gap_mm)
        self._aim = np.array(here)
        yield from self._move(here._replace(z=max(here.z, above.z)), descent)

    def _lift(self, start: PincherCommand, height_mm: float, earlier_tries: int) -> Iterator[PincherCommand]:
        speed, eggs = self._style.lift_mm_s, self._world.layout.names(EGG)
        wary = self._style.minds_eggs and earlier_tries < _PATIENCE
        bend = self._tugged(start) if earlier_tries else self._slanted(start, height_mm)
        top = bend._replace(z=height_mm)
        for command in chain(self._move(bend, speed), self._move(top, speed), self._wait(1.5)):
            if wary and not DragonContacts(self._world).carried().isdisjoint(eggs):
                yield from self._set_down()
                return
            yield command

    def _slanted(self, start: PincherCommand, height_mm: float) -> PincherCommand:
        """Return where the slanting part of a lift ends. Drawing inwards, that is over the middle at most."""
        slant, out = self._style.slant, max(math.hypot(start.x, start.y), 1)
        rise = min(height_mm - start.z, out / -slant if slant < 0 else math.inf)
        scale = 1 + rise * slant / out
        return start._replace(x=start.x * scale, y=start.y * scale, z=start.z + rise)

    def _tugged(self, start: PincherCommand) -> PincherCommand:
        """Return where a tug in a random direction ends, for a lizard that has resisted before."""
        bearing, twist_deg = self._rng.uniform(0, math.tau), self._rng.uniform(-40, 40)
        x, y = start.x + _TUG_MM * math.cos(bearing), start.y + _TUG_MM * math.sin(bearing)
        return PincherCommand(x, y, start.z + _TUG_MM, start.yaw_deg + twist_deg, 0)

    def _set_down(self) -> Iterator[PincherCommand]:
        """Lower the load until it meets the pile."""
        for command in self._move(self._pincher.state._replace(z=0, gap_mm=0), self._style.descent_mm_s):
            if not DragonContacts(self._world).carried():
                return
            yield command

    def _move(self, goal: PincherCommand, speed_mm_s: float) -> Iterator[PincherCommand]:
        """Carry the aim to a goal in a straight line. The jaws take their heading and gap at once."""
        start: Array = np.array([*self._aim[:3], *goal[3:]])
        for aim in np.linspace(start, goal, ticks(math.dist(start[:3], goal.tip) / speed_mm_s) + 2)[1:]:
            self._aim = aim
            yield self._trembling()

    def _wait(self, seconds: float) -> Iterator[PincherCommand]:
        for _ in range(ticks(seconds)):
            yield self._trembling()

    def _trembling(self) -> PincherCommand:
        self._tick += 1
        slow, fast = np.sin(_TREMOR_RAD_S * self._tick / TICKS_PER_SECOND + self._phases)
        aim = self._aim.copy()
        aim[:3] += (slow + fast) / 2 * self._style.tremor_mm
        return PincherCommand(*aim.tolist()).rounded()
