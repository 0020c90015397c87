"""Bots: each chooses a grip, then moves the pincher by the same commands as the mouse."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from sim.core.pincher.grips import Grip, grips_on, handiest_grips
from sim.core.pincher.hand import CARRY_MM, Hand
from sim.core.pincher.pile_geometry import COVER_MM
from sim.engine.inputs import PincherCommand
from sim.engine.layout import ticks
from sim.engine.world import World
from sim.games.dreaming_dragon.bots.risk import eggs_lying_on, grip_cost, safest_grips
from sim.games.dreaming_dragon.pile.contacts import DragonContacts
from sim.games.dreaming_dragon.pile.geometry import DragonPile
from sim.games.dreaming_dragon.rules import SET_DOWN_S
from sim.games.dreaming_dragon.schema import EGG, LIZARD

EXPERT = "expert"
JERK_MM_S = 1200.0  # a mouse flicked across a third of the window in a tenth of a second

_SLIDE_MM = 22.0  # of a side grip, along the limb, to draw the lizard from under what lies on it
_SLIDE_RISE_MM = 5.0
_BRUSH_MM = 16.0  # about an egg's width
_BRUSH_MM_S = 35.0
_TUG_MM = 30.0  # to one side, to free a lizard that would not come the usual way
_REACTION_TICKS = ticks(0.2)  # for which an egg must ride up before a bot sets it down
_HOLD_S = SET_DOWN_S + 1.5  # at the top of a lift, until the referee takes even a load with an egg in it
_PATIENCE = 2  # tries at each lizard, after which a bot will pay an egg to move the game on

Chooser = Callable[[DragonPile, Sequence[str], np.random.Generator], Grip]


def _any_grip(geometry: DragonPile, lizard: str, rng: np.random.Generator) -> Grip:
    """Choose any reachable grip on a lizard, or the least awkward grip if none is reachable."""
    grips = handiest_grips(geometry, lizard)
    if reachable := [grip for grip in grips if grip.reachable]:
        return reachable[rng.integers(len(reachable))]
    return min(grips, key=lambda grip: grip.awkwardness)


def _any_on_top(geometry: DragonPile, lizards: Sequence[str], rng: np.random.Generator) -> Grip:
    """Choose a good grip on any lizard that has the fewest others on it, whatever becomes of the eggs."""
    covers = {name: (geometry.in_the_way(name, COVER_MM) & ~geometry.is_egg).sum() for name in lizards}
    on_top = [name for name in lizards if covers[name] == min(covers.values())]
    seen: list[Grip] = []
    for index in rng.permutation(len(on_top)):
        grip = min(handiest_grips(geometry, on_top[index]), key=partial(grip_cost, geometry))
        if grip.reachable:
            return grip
        seen.append(grip)
    return min(seen, key=lambda grip: grip.awkwardness)


def _safest(geometry: DragonPile, lizards: Sequence[str], rng: np.random.Generator) -> Grip:
    return next(safest_grips(geometry, lizards, rng))


class BotStyle(NamedTuple):
    """How a kind of bot chooses its grip, and how steadily and fast it moves the pincher."""

    choose: Chooser
    tremor_mm: float
    descent_mm_s: float
    lift_mm_s: float
    # In mm towards the middle of the back for each mm of lift. At 0 even a side grip goes straight up, where
    # otherwise it first slides the lizard out.
    slant: float
    minds_eggs: bool  # sets a lizard down if an egg comes up with it, and brushes the egg off next time


_CAREFUL = BotStyle(_safest, tremor_mm=0.15, descent_mm_s=70, lift_mm_s=45, slant=0.6, minds_eggs=True)
BOTS = {
    "careless": BotStyle(_any_on_top, 0.35, descent_mm_s=130, lift_mm_s=JERK_MM_S, slant=0, minds_eggs=False),
    "hasty": _CAREFUL._replace(lift_mm_s=JERK_MM_S, slant=0),
    "careful": _CAREFUL,
    EXPERT: _CAREFUL,  # the same style; what sets it apart is in lookahead.py
}


class Bot:
    """Plays one turn in a given style, by yielding a pincher command for each tick."""

    def __init__(self, style: BotStyle, world: World, rng: np.random.Generator) -> None:
        self._style = style
        self._world = world
        self._rng = rng
        self._hand = Hand(world, style.descent_mm_s, style.tremor_mm, rng)

    def play(self, resisted: Sequence[str], first: Grip | None = None) -> Iterator[PincherCommand]:
        """Try for one lizard after another, those that have not yet resisted first, until told to stop."""
        tried = list(resisted)
        while True:
            geometry = DragonPile(self._world)
            least = min(map(tried.count, geometry.targets))
            untried = [name for name in geometry.targets if tried.count(name) == least]
            grip, first = first or self._style.choose(geometry, untried, self._rng), None
            earlier_tries = tried.count(grip.piece)
            if earlier_tries and self._style.minds_eggs and (eggs := eggs_lying_on(geometry, grip.piece)):
                yield from self._brush(geometry, eggs[0], grip.piece)
                geometry = DragonPile(self._world)
                grip = self._style.choose(geometry, [grip.piece], self._rng)
            if earlier_tries >= _PATIENCE:  # what looks like the best grip on it does not work
                grip = _any_grip(geometry, grip.piece, self._rng)
            yield from self._take(grip, geometry.top_mm, earlier_tries)
            tried.append(grip.piece)

    def _take(self, grip: Grip, top_mm: float, earlier_tries: int) -> Iterator[PincherCommand]:
        """Yield the commands for one try: travel, descend, close, lift if a lizard is held, and withdraw."""
        hand, closed = self._hand, grip.command()._replace(gap_mm=0)
        yield from hand.approach(grip.command(), top_mm)
        caught: set[str] = set()  # at any time in the closing, since to open on a wobble ends the turn
        for command in hand.close(grip.command()):
            yield command
            caught |= DragonContacts(self._world).squeezed
        # A lizard that is lodged against the dragon may give no firm grip until it has been dragged out.
        if earlier_tries >= _PATIENCE:
            caught |= DragonContacts(self._world).at_jaws
        if not caught.isdisjoint(self._world.layout.names(LIZARD)):
            yield from self._lift(closed, top_mm + CARRY_MM, earlier_tries)
        yield from hand.withdraw(grip.gap_mm, top_mm)

    def _brush(self, geometry: DragonPile, egg: str, lizard: str) -> Iterator[PincherCommand]:
        """Straddle an egg with open jaws, and push it off a lizard to the side that is nearer the middle."""
        astride = min(grips_on(geometry, egg), key=lambda grip: (-grip.gap_mm, grip.awkwardness)).command()
        away = np.subtract(astride[:2], self._world.pose_of(lizard)[:2])
        inward = -np.array(astride[:2])
        way = away / max(math.hypot(*away), 1) + 1.5 * inward / max(math.hypot(*inward), 1)
        bearing = math.atan2(way[1], way[0])
        astride = astride._replace(
            yaw_deg=math.degrees(bearing) + 90
        )  # so that a jaw's face does the pushing
        yield from self._hand.approach(astride, geometry.top_mm)
        here = self._hand.relax()._replace(gap_mm=astride.gap_mm)
        yield from self._hand.reach(_shifted(here, bearing, _BRUSH_MM, 0), _BRUSH_MM_S)
        yield from chain(self._hand.withdraw(astride.gap_mm, geometry.top_mm), self._hand.wait(0.5))

    def _lift(self, start: PincherCommand, height_mm: float, earlier_tries: int) -> Iterator[PincherCommand]:
        hand, speed, eggs = self._hand, self._style.lift_mm_s, self._world.layout.names(EGG)
        wary = self._style.minds_eggs and earlier_tries < _PATIENCE
        bends = [self._tugged(start)] if earlier_tries else self._bends(start, height_mm)
        top = bends[-1]._replace(z=height_mm)
        riding_ticks = 0
        for command in chain(
            *(hand.move(to, speed) for to in bends), hand.reach(top, speed), hand.wait(_HOLD_S)
        ):
            riding = wary and not DragonContacts(self._world).carried().isdisjoint(eggs)
            riding_ticks = (riding_ticks + 1) * riding
            if riding_ticks >= _REACTION_TICKS:
                yield from self._set_down()
                return
            yield command

    def _bends(self, start: PincherCommand, height_mm: float) -> list[PincherCommand]:
        """Return where a lift changes direction before it goes straight up."""
        slant = self._style.slant
        if not slant:
            return [start]
        if start.tilt_deg:
            x, y, _ = start.axis
            start = _shifted(start, math.atan2(y, x), _SLIDE_MM, _SLIDE_RISE_MM)
        rise = min(height_mm - start.z, math.hypot(start.x, start.y) / slant)  # over the middle at most
        return [start, _shifted(start, math.atan2(start.y, start.x), -rise * slant, rise)]

    def _tugged(self, start: PincherCommand) -> PincherCommand:
        """Return where a tug in a random direction ends, for a lizard that has resisted before."""
        bearing, twist_deg = self._rng.uniform(0, math.tau), self._rng.uniform(-40, 40)
        return _shifted(start, bearing, _TUG_MM, _TUG_MM)._replace(yaw_deg=start.yaw_deg + twist_deg)

    def _set_down(self) -> Iterator[PincherCommand]:
        """Lower the load until it meets the pile."""
        down = self._hand.relax()._replace(z=0, gap_mm=0)
        for command in self._hand.reach(down, self._style.descent_mm_s):
            if not DragonContacts(self._world).carried():
                return
            yield command


def _shifted(start: PincherCommand, bearing: float, level_mm: float, rise_mm: float) -> PincherCommand:
    x, y = start.x + level_mm * math.cos(bearing), start.y + level_mm * math.sin(bearing)
    return start._replace(x=x, y=y, z=start.z + rise_mm)
