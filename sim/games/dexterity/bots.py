"""The bots: how they judge risk, choose a grip, move the pincher and look ahead."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from sim.core.definition import WHOLE, Hint, Share
from sim.engine.inputs import PincherCommand
from sim.engine.layout import ticks
from sim.engine.world import World
from sim.games.dexterity.pile import Arena, Pile
from sim.games.dexterity.referee import Referee
from sim.games.dexterity.rules import SET_DOWN_S, Attempt, Ending, Rulebook
from sim.pincher.contact_graph import ContactGraph
from sim.pincher.grips import LimbGrip, grips_on, handiest_grips
from sim.pincher.motion import CARRY_MM, Hand, shifted
from sim.pincher.pile_geometry import COVER_MM

_RESTING_MM = 2.0
_PASSED_ON = 0.7  # This fraction of a disturbance reaches the next piece up.
_BRUSHED = 0.25  # This fraction of a disturbance reaches a piece at stake that only touches.
_TANGLE = 0.04  # Dragging a piece whose fall is free costs this fraction of a point.
# These govern a bot that works from the middle of a heap outwards, so that round pieces roll inwards.
_FENCE = 3.0  # A target at the edge is worth this many points as a fence, and one in the middle none.
_HEAP_TANGLE = 0.15  # This replaces `_TANGLE`, since whatever is dragged may shake a round piece loose.
_OUTSIDE_MM = 16.0  # It grips this far outside a target's middle, so that a loaded target dips inwards.
_GREED = 0.2  # A bot will risk this fraction of a point to have the best target rather than a worthless one.

EXPERT = "expert"
JERK_MM_S = 1200.0  # This is a mouse flicked across a third of the window in a tenth of a second.

# Where moving another piece is a foul, the way in matters more than the way out. A hand that lifts with a
# jerk then comes down in a hurry too, and less steadily.
_HURRIED_MM_S, _HURRIED_TREMOR_MM = 400.0, 1.2
# Once every free target has resisted, a bot scatters the pile in this share of its turns.
_SWIPE_CHANCE = 0.5
_SWIPE_MM = 45.0  # A swipe has this long a run-up.
_SWIPE_CHOICE_MM = 4.0  # It may strike any piece that is within this of being the highest.

_SLIDE_MM = 22.0  # A side grip first moves this far along the limb, to draw the target from under its load.
_SLIDE_RISE_MM = 5.0
_POST_MM = 40.0  # A base that rises this far in the middle has a post there, which a slanting lift would hit.
_BRUSH_MM = 16.0  # A rider is pushed by about the width of a marble.
_BRUSH_MM_S = 35.0
_TUG_MM = 30.0  # A target that has resisted is tugged this far to one side.
_REACTION_TICKS = ticks(0.2)  # A piece must ride up for this long before a bot sets it down.
_HOLD_S = SET_DOWN_S + 1.5  # A bot holds its load up until the referee would take it even with a rider.
_PATIENCE = 2  # After this many tries at each target, a bot will pay for a rider to move the game on.

Chooser = Callable[[Pile, Sequence[str], np.random.Generator], LimbGrip]


# Thinking is rationed in work, not in seconds, so that every machine chooses alike. One unit is one piece
# solved for one substep, and this many take about a second and a half on one core of a server.
_BUDGET = 21_000
_HINT_BUDGET = 3 * _BUDGET  # A hint has this budget for each target.
_TICK_WORK, _REBUILD_WORK = 10, 2_000  # These are added to the back end's own work.
_USUAL_WORK = 5_000  # Trying a grip usually takes this much work, so none is begun with less left.
_LONGEST_TICKS = ticks(12)
_UNTRIED_WORTH = 0.4  # A grip that has not been tried is better than a known failure.
_TICKS_PER_YIELD = 10  # The look-ahead pauses this often, so that its caller can attend to the window.


def risks(geometry: Pile, tangle: float = _TANGLE) -> dict[str, float]:
    """Return, for each target, roughly the points that lifting it would put at risk."""
    book, index = geometry.arena.book, {name: at for at, name in enumerate(geometry.names)}
    kinds, fouls = [book.kind_of[name] for name in geometry.names], bool(book.keys.foul_moved_mm)
    fall_costs = np.array([book.fall_cost(name) for name in geometry.names], dtype=float)
    displaces = np.array([geometry.in_the_way(name, COVER_MM) for name in geometry.names], dtype=float)
    for contact in geometry.world.contacts():
        for one, other in ((contact.a, contact.b), (contact.b, contact.a)):
            if one in index and other in index and fall_costs[index[other]]:
                pair = index[one], index[other]
                displaces[pair] = max(displaces[pair], _BRUSHED)
    disturbed = displaces
    for _ in range(3):
        disturbed = np.maximum(disturbed, _PASSED_ON * (disturbed[:, :, None] * displaces).max(axis=1))
    np.fill_diagonal(disturbed, 0)
    # A piece high up or near the edge has little to stop it.
    height = np.clip((geometry.places[:, 2] - geometry.arena.crest_mm) / 15, 0.1, 1.5)
    exposure = height * (0.3 + geometry.oval.outwardness(geometry.places))
    stake = np.where(fall_costs > 0, fall_costs * exposure, tangle) + fouls
    best = max(kind.take or 0 for kind in kinds)
    return {
        name: float(disturbed[index[name]] @ stake) + _GREED * (best - book.points([name])) / max(best, 1)
        for name in geometry.targets
    }


def riders_on(geometry: Pile, target: str) -> list[str]:
    """Return the pieces that may not be taken, and that a target would meet as soon as it was lifted."""
    met = geometry.in_the_way(target, _RESTING_MM) & ~geometry.is_target
    return [name for name, is_met in zip(geometry.names, met, strict=True) if is_met]


def grip_cost(geometry: Pile, grip: LimbGrip, outside_mm: float = 0) -> float:
    """Return what a grip adds to its target's risk, by being awkward or off balance."""
    # Held far from its middle, a target swings and sweeps the pile.
    best = np.array(geometry.world.pose_of(grip.piece)[:3])
    outward = best[:2] - geometry.oval.centre
    best[:2] += outward * outside_mm / max(math.hypot(*outward), 10)
    off_balance = math.dist(grip.centre, best)
    return 0.12 * grip.awkwardness + 0.01 * off_balance


def safest_grips(
    geometry: Pile, targets: Sequence[str], rng: np.random.Generator, middle_first: bool = False
) -> Iterator[LimbGrip]:
    """Yield the best grip on each of these targets, the safest first. Chance settles near ties.

    With `middle_first`, the outer targets are left as a fence, at more risk now and less later.
    """
    risk = risks(geometry, _HEAP_TANGLE if middle_first else _TANGLE)
    if middle_first:
        outwardness = dict(zip(geometry.names, geometry.oval.outwardness(geometry.places), strict=True))
        risk = {name: points + _FENCE * outwardness[name] for name, points in risk.items()}

    def cost(grip: LimbGrip) -> float:
        return risk[grip.piece] + grip_cost(geometry, grip, _OUTSIDE_MM * middle_first) + rng.uniform(0, 0.02)

    # Finding grips is slow, and none costs less than its target's risk, so most need never be found.
    found: list[tuple[float, LimbGrip]] = []
    for target in sorted(targets, key=risk.__getitem__):
        while found and found[0][0] <= risk[target]:
            yield heapq.heappop(found)[1]
        heapq.heappush(found, min((cost(grip), grip) for grip in handiest_grips(geometry, target)))
    yield from (grip for _, grip in sorted(found))


def _any_grip(geometry: Pile, target: str, rng: np.random.Generator) -> LimbGrip:
    """Choose any reachable grip on a target, or the least awkward grip if none is reachable."""
    grips = handiest_grips(geometry, target)
    if reachable := [grip for grip in grips if grip.reachable]:
        return reachable[rng.integers(len(reachable))]
    return min(grips, key=lambda grip: grip.awkwardness)


def _least_covered(geometry: Pile, targets: Sequence[str]) -> list[str]:
    """Return those of some targets that have the fewest others on them."""
    covers = {name: (geometry.in_the_way(name, COVER_MM) & geometry.is_target).sum() for name in targets}
    return [name for name in targets if covers[name] == min(covers.values())]


def _any_on_top(geometry: Pile, targets: Sequence[str], rng: np.random.Generator) -> LimbGrip:
    """Choose a good grip on any target that has the fewest others on it, whatever becomes of the rest."""
    on_top = _least_covered(geometry, targets)
    seen: list[LimbGrip] = []
    for index in rng.permutation(len(on_top)):
        grip = min(handiest_grips(geometry, on_top[index]), key=partial(grip_cost, geometry))
        if grip.reachable:
            return grip
        seen.append(grip)
    return min(seen, key=lambda grip: grip.awkwardness)


def _safest(geometry: Pile, targets: Sequence[str], rng: np.random.Generator) -> LimbGrip:
    others = set(geometry.names).difference(geometry.targets)
    may_roll = any(deal.is_round and others.intersection(deal.pieces) for deal in geometry.arena.deals)
    return next(safest_grips(geometry, targets, rng, middle_first=may_roll))


class BotStyle(NamedTuple):
    """How a kind of bot chooses its grip, and how steadily and fast it moves the pincher."""

    choose: Chooser
    tremor_mm: float
    descent_mm_s: float
    lift_mm_s: float
    # A lift moves this many mm towards the middle of the pile for each mm that it rises. At 0 it goes
    # straight up, and a side grip does not first slide the target out.
    slant: float
    # Such a bot sets a target down if a rider comes up with it, and brushes the rider off next time.
    minds_riders: bool
    taps: bool = False  # Such a bot feels whether a block of a tower is loose before it pushes.
    is_reckless: bool = False  # Such a bot takes any block, even one that holds a tower up.


_CAREFUL = BotStyle(
    _safest, tremor_mm=0.15, descent_mm_s=70, lift_mm_s=45, slant=0.3, minds_riders=True, taps=True
)
BOTS = {
    "careless": BotStyle(
        _any_on_top,
        0.35,
        descent_mm_s=130,
        lift_mm_s=JERK_MM_S,
        slant=0,
        minds_riders=False,
        is_reckless=True,
    ),
    "hasty": _CAREFUL._replace(lift_mm_s=JERK_MM_S, slant=0, taps=False),
    "careful": _CAREFUL,
    EXPERT: _CAREFUL,  # The expert moves as the careful bot does, but chooses its grip with a `Lookahead`.
}


class Bot:
    """Plays one turn in a given style, by yielding a pincher command for each tick."""

    def __init__(self, style: BotStyle, arena: Arena, world: World, rng: np.random.Generator) -> None:
        self._minds_fouls = bool(arena.book.keys.foul_moved_mm)
        if self._minds_fouls and style.lift_mm_s >= JERK_MM_S:
            style = style._replace(descent_mm_s=_HURRIED_MM_S, tremor_mm=_HURRIED_TREMOR_MM)
        self._style = style
        self._arena = arena
        self._world = world
        self._rng = rng
        self._hand = Hand(world, style.descent_mm_s, style.tremor_mm, rng)

    def play(self, resisted: Sequence[str], first: LimbGrip | None = None) -> Iterator[PincherCommand]:
        """Try for one target after another, those that have not yet resisted first, until told to stop."""
        tried, world = list(resisted), self._world
        for name in sorted({*resisted} & {*world.present}) if self._minds_fouls else ():
            if world.touching(name) <= self._arena.base:  # A foul has knocked it clear of the rest.
                tried.remove(name)
        while True:
            geometry = self._arena.survey(world)
            targets = _least_covered(geometry, geometry.targets) if self._minds_fouls else geometry.targets
            if self._minds_fouls and set(targets) <= set(tried) and self._rng.random() < _SWIPE_CHANCE:
                yield from self._scatter(geometry)
                continue
            least = min(map(tried.count, targets))
            untried = [name for name in targets if tried.count(name) == least]
            grip, first = first or self._style.choose(geometry, untried, self._rng), None
            earlier_tries = tried.count(grip.piece)
            may_brush = self._style.minds_riders and not self._minds_fouls
            if earlier_tries and may_brush and (riders := riders_on(geometry, grip.piece)):
                yield from self._brush(geometry, riders[0], grip.piece)
                geometry = self._arena.survey(self._world)
                grip = self._style.choose(geometry, [grip.piece], self._rng)
            if earlier_tries >= _PATIENCE:  # The grip that looks best has not worked.
                grip = _any_grip(geometry, grip.piece, self._rng)
            yield from self._take(grip, geometry.top_mm, earlier_tries)
            tried.append(grip.piece)

    def _take(self, grip: LimbGrip, top_mm: float, earlier_tries: int) -> Iterator[PincherCommand]:
        """Yield the commands for one try: travel, descend, close, lift if a target is held, and withdraw."""
        hand, closed = self._hand, grip.command()._replace(gap_mm=0)
        # A grip at any tick of the closing counts, since opening the jaws after a wobble would end the turn.
        caught = yield from hand.grip(grip.command(), top_mm)
        # A target that is lodged against the base may give no firm grip until it has been dragged out.
        if earlier_tries >= _PATIENCE:
            caught |= ContactGraph(self._world).at_jaws
        if not caught.isdisjoint(self._arena.book.targets):
            yield from self._lift(closed, top_mm + CARRY_MM, earlier_tries)
        yield from hand.withdraw(grip.gap_mm, top_mm)

    def _scatter(self, geometry: Pile) -> Iterator[PincherCommand]:
        """Give the turn up and swipe at a high piece, to break up a pile that yields nothing cleanly."""
        heights = geometry.places[:, 2] + self._rng.uniform(0, _SWIPE_CHOICE_MM, len(geometry.names))
        x, y, z = geometry.places[np.argmax(heights)].tolist()
        across, along = (np.array([x, y]) - geometry.places[:, :2].mean(axis=0)).tolist()
        bearing = math.atan2(along, across) + self._rng.uniform(-1, 1)
        blow = PincherCommand(x, y, z - 1, math.degrees(bearing) + 90, 1)
        start = shifted(blow, bearing, -_SWIPE_MM, 0)._replace(z=geometry.top_mm + 3)
        end = shifted(blow, bearing, _SWIPE_MM / 2, (blow.z - start.z) / 2)
        yield from self._hand.lift([start], start.z, _HURRIED_MM_S)
        yield from self._hand.lift([end], end.z, JERK_MM_S)
        yield from self._hand.withdraw(blow.gap_mm, geometry.top_mm)

    def _brush(self, geometry: Pile, rider: str, target: str) -> Iterator[PincherCommand]:
        """Straddle a rider with open jaws, and push it off a target to the side that is nearer the middle."""
        astride = min(grips_on(geometry, rider), key=lambda grip: (-grip.gap_mm, grip.awkwardness)).command()
        away = np.subtract(astride[:2], self._world.pose_of(target)[:2])
        inward = self._arena.oval.centre - astride[:2]
        way = away / max(math.hypot(*away), 1) + 1.5 * inward / max(math.hypot(*inward), 1)
        bearing = math.atan2(way[1], way[0])
        yield from self._hand.brush(astride, geometry.top_mm, bearing, _BRUSH_MM, _BRUSH_MM_S)
        yield from self._hand.wait(0.5)

    def _lift(self, start: PincherCommand, height_mm: float, earlier_tries: int) -> Iterator[PincherCommand]:
        hand, speed, others = self._hand, self._style.lift_mm_s, self._arena.book.others
        wary = self._style.minds_riders and earlier_tries < _PATIENCE
        tugs = earlier_tries and not self._minds_fouls
        bends = [self._tugged(start)] if tugs else self._bends(start, height_mm)
        riding_ticks = 0
        for command in chain(hand.lift(bends, height_mm, speed), hand.wait(_HOLD_S)):
            riding = wary and not ContactGraph(self._world).carried().isdisjoint(others)
            riding_ticks = (riding_ticks + 1) * riding
            if riding_ticks >= _REACTION_TICKS:
                yield from hand.set_down()
                return
            yield command

    def _bends(self, start: PincherCommand, height_mm: float) -> list[PincherCommand]:
        """Return where a lift changes direction before it goes straight up."""
        slant = self._style.slant
        if not slant or self._minds_fouls:  # A sideways move would sweep other pieces.
            return [start]
        if start.tilt_deg:
            x, y, _ = start.axis
            start = shifted(start, math.atan2(y, x), _SLIDE_MM, _SLIDE_RISE_MM)
        if self._arena.survey(self._world).ground(self._arena.oval.centre[None])[0] > start.z + _POST_MM:
            return [start]
        # The slanting lift stops over the middle of the pile.
        x, y = (start[:2] - self._arena.oval.centre).tolist()
        rise = min(height_mm - start.z, math.hypot(x, y) / slant)
        return [start, shifted(start, math.atan2(y, x), -rise * slant, rise)]

    def _tugged(self, start: PincherCommand) -> PincherCommand:
        """Return where a tug in a random direction ends, for a target that has resisted before."""
        bearing, twist_deg = self._rng.uniform(0, math.tau), self._rng.uniform(-40, 40)
        return shifted(start, bearing, _TUG_MM, _TUG_MM)._replace(yaw_deg=start.yaw_deg + twist_deg)


class Lookahead:
    """Tries grips in copies of one turn's world, to learn what each would gain and lose.

    `rebuild` gives the turn's world afresh, so a move that is played as it was tried ends the same way.
    """

    def __init__(
        self, arena: Arena, rebuild: Callable[[], World], seed: Sequence[int], resisted: Sequence[str]
    ) -> None:
        self._arena = arena
        self._rebuild = rebuild
        self._seed = seed
        self._resisted = resisted
        self._work = 0

    def expert(self, world: World) -> Iterator[PincherCommand]:
        """Yield commands that hold the pincher still while grips are tried, then play the best one."""
        assert world.pincher, "a turn has a pincher"
        still = world.pincher.state.rounded()
        worths: dict[LimbGrip, float] = {}
        for grip in self._candidates(world):
            worths[grip] = _UNTRIED_WORTH * grip.reachable
            if self._work + _USUAL_WORK > _BUDGET:
                break
            for hint in self._try_grip(grip, give_up_at=_BUDGET):
                if hint:
                    worths[grip] = hint.worth
                yield still
            if worths[grip] >= 1:
                break
        yield from self._play(world, max(worths, key=worths.__getitem__))

    def hints(self, world: World, share: Share = WHOLE) -> Iterator[Hint]:
        """Yield the outcome for each target, the likeliest first and the buried last.

        A target is passed over if it is so tangled that trying it takes several seconds.
        """
        for grip in islice(self._candidates(world), share.first, None, share.of):
            if grip.reachable:
                yield from filter(None, self._try_grip(grip, give_up_at=self._work + _HINT_BUDGET))
            else:
                yield Hint(grip.piece, 0, 0, is_buried=True)

    def _candidates(self, world: World) -> Iterator[LimbGrip]:
        """Yield a grip on each target: first those that are reachable, and have resisted least."""
        geometry, doubtful = self._arena.survey(world), []
        for grip in safest_grips(geometry, geometry.targets, np.random.default_rng(self._seed)):
            if grip.reachable and grip.piece not in self._resisted:
                yield grip
            else:
                doubtful.append(grip)
        yield from sorted(doubtful, key=lambda grip: (not grip.reachable, self._resisted.count(grip.piece)))

    def _play(self, world: World, grip: LimbGrip) -> Iterator[PincherCommand]:
        return Bot(BOTS[EXPERT], self._arena, world, np.random.default_rng(self._seed)).play(
            self._resisted, grip
        )

    def _try_grip(self, grip: LimbGrip, give_up_at: int) -> Iterator[Hint | None]:
        """Play one grip in a copy of the world, and yield its outcome last unless the work runs out.

        It yields None now and then while it works.
        """
        with self._rebuild() as world:
            referee, commands = Referee(self._arena, world), self._play(world, grip)
            self._work += _REBUILD_WORK
            for tick in range(_LONGEST_TICKS):
                referee.tick(None if referee.ending else next(commands))
                self._work += _TICK_WORK + world.backend.work
                if referee.attempt:
                    yield _hint(self._arena.book, grip.piece, referee.attempt)
                if referee.attempt or self._work > give_up_at:
                    return
                if tick % _TICKS_PER_YIELD == 0:
                    yield None
            yield Hint(grip.piece, 0, 0)


def _hint(book: Rulebook, piece: str, attempt: Attempt) -> Hint:
    """Return what trying for a piece gained and lost. Any taking gains a point, and a foul loses one."""
    points = book.points(attempt.removed)
    lost = max(points - book.worth(attempt), attempt.ending is Ending.FOUL)
    return Hint(piece, max(points, len(attempt.removed)), int(lost))
