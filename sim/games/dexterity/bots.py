"""The bots: how they judge risk, choose a grip, move the pincher and look ahead."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.core.definition import WHOLE, Hint, Share
from sim.engine.geometry import Array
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
_GREED = 0.2  # A bot will risk this fraction of a point to have the best target rather than a worthless one.

# These add up to the log-odds that a lift spills a piece. They are a logistic regression on 3,000 lifts
# from games of Dreaming Dragon, half of them with a random grip and draw.
_SPILL_ODDS = -3.16
# A chain leads from the target to the piece. In one kind each link lies on the last, and in the other it
# may only touch it.
_PER_COVERING_LINK, _PER_ANY_LINK, _MOST_LINKS = -0.58, -0.5, 4
_PER_NEIGHBOUR = -0.14
_AT_THE_EDGE = 7.0  # This is in proportion to how far out the piece lies.
_PER_MM_HIGH, _PER_MM_TARGET_HIGH = 0.096, -0.039  # These count from the crest of the base.
_PER_MM_AWAY = -0.038
_DRAWN_NEARBY = 0.35  # A draw shakes the pieces that do not lie on the target.
_DRAWN_TOWARDS = 0.62
_DRAWN_OUTWARDS = 0.75  # The fit gives 0.46, but a piece that is carried outwards is also in danger later.
_GRIPPED_INSIDE = 0.27  # A target dips away from the grip, and sheds its load that way.
# These add up to the log-odds that a piece rides up on its target, and come from the random lifts.
_RIDE_ODDS = 1.6
_PER_MM_OFF_BALANCE, _PER_MM_OFF_MIDDLE, _PER_MM_BEYOND_GRIP = -0.19, -0.14, 0.08
# These are costs in points. A slip grows likelier with the square of a grip's leverage on a thin limb.
_RIDE_COST, _SLIP_COST, _AWKWARD_COST = 0.3, 0.005, 0.05
_FENCE = 0.2  # A target at the edge is worth this many points as a fence, and one in the middle none.

# A draw takes a target from under its load. A flatter one would rake the pile.
_DRAW_MM, _DRAW_RISE_MM = 16.0, 12.0
_DRAW_BEARINGS = np.linspace(0, math.tau, 12, endpoint=False)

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
# A round piece that is perched this far out is more likely to be lost than not, so it is pushed inwards.
_STRAY_OUTWARDNESS = 0.57
_HERD_MM, _HERD_MM_S = 28.0, 55.0
_BRISK = 1.25  # A slanting lift from among round pieces is this much faster, as gentle speeds spill alike.
_FIRM_S = 0.15  # A grip that has held for this long is firm enough to lift by.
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


def _touching(geometry: Pile) -> NDArray[np.bool_]:
    """Return a row for each piece, which marks those that it touches."""
    index = {name: at for at, name in enumerate(geometry.names)}
    touching = np.zeros((len(index), len(index)), dtype=bool)
    for contact in geometry.world.contacts():
        if contact.a in index and contact.b in index:
            touching[index[contact.a], index[contact.b]] = True
    return touching | touching.T


def risks(geometry: Pile) -> dict[str, float]:
    """Return, for each target, roughly the points that lifting it would put at risk."""
    book, index = geometry.arena.book, {name: at for at, name in enumerate(geometry.names)}
    fouls = bool(book.keys.foul_moved_mm)
    fall_costs = np.array([book.fall_cost(name) for name in geometry.names], dtype=float)
    displaces = np.maximum(geometry.covering, _BRUSHED * (_touching(geometry) & (fall_costs > 0)))
    disturbed = displaces
    for _ in range(3):
        disturbed = np.maximum(disturbed, _PASSED_ON * (disturbed[:, :, None] * displaces).max(axis=1))
    np.fill_diagonal(disturbed, 0)
    # A piece high up or near the edge has little to stop it.
    height = np.clip((geometry.places[:, 2] - geometry.arena.crest_mm) / 15, 0.1, 1.5)
    exposure = height * (0.3 + geometry.oval.outwardness(geometry.places))
    stake = np.where(fall_costs > 0, fall_costs * exposure, _TANGLE) + fouls
    return {name: float(disturbed[index[name]] @ stake) + _forgone(book, name) for name in geometry.targets}


def _forgone(book: Rulebook, target: str) -> float:
    """Return the cost of taking a target that is worth less than the best."""
    best = max(kind.take or 0 for kind in book.kinds)
    return _GREED * (best - book.points([target])) / max(best, 1)


def riders_on(geometry: Pile, target: str) -> list[str]:
    """Return the pieces that may not be taken, and that a target would meet as soon as it was lifted."""
    met = geometry.in_the_way(target, _RESTING_MM) & ~geometry.is_target
    return [name for name, is_met in zip(geometry.names, met, strict=True) if is_met]


def grip_cost(geometry: Pile, grip: LimbGrip) -> float:
    """Return what a grip adds to its target's risk, by being awkward or off balance."""
    # Held far from its middle, a target swings and sweeps the pile.
    off_balance = math.dist(grip.centre, geometry.world.pose_of(grip.piece)[:3])
    return 0.12 * grip.awkwardness + 0.01 * off_balance


def safest_grips(geometry: Pile, targets: Sequence[str], rng: np.random.Generator) -> Iterator[LimbGrip]:
    """Yield the best grip on each of these targets, the safest first. Chance settles near ties."""
    risk = risks(geometry)

    def costs(target: str, grips: list[LimbGrip]) -> list[float]:
        return [risk[target] + grip_cost(geometry, grip) + rng.uniform(0, 0.02) for grip in grips]

    return _cheapest_grips(geometry, {target: risk[target] for target in targets}, costs)


def _cheapest_grips(
    geometry: Pile, least: dict[str, float], costs: Callable[[str, list[LimbGrip]], list[float]]
) -> Iterator[LimbGrip]:
    """Yield the cheapest grip on each target in order of cost, given the least that one could cost."""
    # Finding grips is slow, and most need never be found.
    found: list[tuple[float, LimbGrip]] = []
    for target in sorted(least, key=least.__getitem__):
        while found and found[0][0] <= least[target]:
            yield heapq.heappop(found)[1]
        grips = handiest_grips(geometry, target)
        heapq.heappush(found, min(zip(costs(target, grips), grips, strict=True)))
    yield from (grip for _, grip in sorted(found))


def _rolling(geometry: Pile) -> set[str]:
    """Return the round pieces of a pile that may not be taken."""
    others = set(geometry.names).difference(geometry.targets)
    return {name for deal in geometry.arena.deals if deal.is_round for name in deal.pieces if name in others}


def _chance(log_odds: Array) -> Array:
    chance: Array = (1 + np.tanh(log_odds / 2)) / 2
    return chance


def _unit(vectors: Array) -> Array:
    directions: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
    return directions


def _links(joined: NDArray[np.bool_], start: int) -> NDArray[np.intp]:
    """Return the length of the shortest chain from one piece to each, up to `_MOST_LINKS`."""
    links = np.full(len(joined), _MOST_LINKS)
    links[start] = 0
    for length in range(1, _MOST_LINKS):
        links[joined[links < length].any(axis=0) & (links > length)] = length
    return links


class Spill:
    """Estimates what taking one target would spill off a pile of round pieces, and which way to draw it."""

    def __init__(self, geometry: Pile, target: str, touching: NDArray[np.bool_]) -> None:
        book, oval, crest_mm = geometry.arena.book, geometry.oval, geometry.arena.crest_mm
        stakes = np.array([book.fall_cost(name) * (name != target) for name in geometry.names])
        index, at_stake, covering = geometry.names.index(target), stakes > 0, geometry.covering
        places, self._middle = geometry.places[at_stake], geometry.places[index]
        self._stakes, self._on_target = stakes[at_stake], covering[index, at_stake]
        self._offsets = places[:, :2] - self._middle[:2]
        self._outwards = _unit((places[:, :2] - oval.centre) / oval.half_axes**2)
        self._fixed_cost = _FENCE * float(oval.outwardness(self._middle)) + _forgone(book, target)
        straight = (
            _SPILL_ODDS
            + _PER_COVERING_LINK * _links(covering, index)[at_stake]
            + _PER_ANY_LINK * _links(covering | touching, index)[at_stake]
            + _PER_NEIGHBOUR * touching[at_stake].sum(axis=1)
            + _AT_THE_EDGE * oval.outwardness(places)
            + _PER_MM_HIGH * (places[:, 2] - crest_mm)
            + _PER_MM_TARGET_HIGH * (self._middle[2] - crest_mm)
            + _PER_MM_AWAY * np.linalg.norm(self._offsets, axis=1)
        )
        worst_ways = _DRAWN_TOWARDS * _unit(self._offsets) + _DRAWN_OUTWARDS * self._outwards
        ways = np.column_stack([np.cos(_DRAW_BEARINGS), np.sin(_DRAW_BEARINGS)])
        drawn = straight + _DRAWN_NEARBY * ~self._on_target + np.vecdot(ways[:, None], worst_ways)
        odds = np.vstack([straight, drawn])
        best = int(np.argmin(self._loss(odds)))
        self._odds = odds[best]
        self.bearing = float(_DRAW_BEARINGS[best - 1]) if best else None  # With None, it is best not drawn.
        self.least_cost = float(self._loss(self._odds - _GRIPPED_INSIDE)) + self._fixed_cost

    def costs(self, grips: Sequence[LimbGrip]) -> Array:
        """Return the points that each grip on the target is expected to cost."""
        arms = np.array([grip.centre for grip in grips]) - self._middle
        off_balance, from_grips = np.linalg.norm(arms, axis=1), self._offsets - arms[:, None, :2]
        falls = self._odds + _GRIPPED_INSIDE * np.vecdot(_unit(from_grips), self._outwards)
        rides = (
            _RIDE_ODDS
            + _PER_MM_OFF_BALANCE * off_balance[:, None]
            + _PER_MM_OFF_MIDDLE * np.linalg.norm(self._offsets, axis=1)
            + _PER_MM_BEYOND_GRIP * np.vecdot(from_grips, -_unit(arms[:, None, :2]))
        )
        gaps_mm, awkwardness = np.array([(grip.gap_mm, grip.awkwardness) for grip in grips]).T
        costs: Array = (
            self._loss(falls)
            + _RIDE_COST * self._loss(np.where(self._on_target, rides, -np.inf))
            + _SLIP_COST * (off_balance / gaps_mm) ** 2
            + _AWKWARD_COST * awkwardness
        )
        return costs + self._fixed_cost

    def _loss(self, log_odds: Array) -> Array:
        points: Array = (_chance(log_odds) * self._stakes).sum(axis=-1)
        return points


def spills(geometry: Pile, targets: Sequence[str]) -> dict[str, Spill]:
    """Return the estimate of what taking each of these targets would spill."""
    touching = _touching(geometry)
    return {target: Spill(geometry, target, touching) for target in targets}


def _stray(geometry: Pile) -> str | None:
    """Return the outermost round piece that is perched near the edge with nothing on it, if there is one."""
    arena, outwardness = geometry.arena, geometry.oval.outwardness(geometry.places)
    for index in np.argsort(-outwardness)[: (outwardness > _STRAY_OUTWARDNESS).sum()]:
        name = geometry.names[int(index)]
        is_perched = name in _rolling(geometry) and geometry.world.touching(name).isdisjoint(arena.base)
        if is_perched and not geometry.in_the_way(name, COVER_MM).any():
            return name
    return None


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
    """Choose the grip that is expected to cost least. Chance settles near ties."""
    if not _rolling(geometry):
        return next(safest_grips(geometry, targets, rng))
    spill = spills(geometry, targets)

    def costs(target: str, grips: list[LimbGrip]) -> list[float]:
        return list(spill[target].costs(grips) + rng.uniform(0, 0.01, len(grips)))

    return next(_cheapest_grips(geometry, {target: spill[target].least_cost for target in targets}, costs))


class BotStyle(NamedTuple):
    """How a kind of bot chooses its grip, and how steadily and fast it moves the pincher."""

    choose: Chooser
    tremor_mm: float
    descent_mm_s: float
    lift_mm_s: float
    # A lift moves this many mm towards the middle of the pile for each mm that it rises. At 0 it goes
    # straight up, and the bot neither herds strays nor draws a target from under its load.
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
        if self._style.slant and not (first or resisted or self._minds_fouls):
            yield from self._herd(self._arena.survey(world))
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
            yield from self._take(grip, geometry, earlier_tries)
            tried.append(grip.piece)

    def _take(self, grip: LimbGrip, geometry: Pile, earlier_tries: int) -> Iterator[PincherCommand]:
        """Yield the commands for one try: travel, descend, close, lift if a target is held, and withdraw."""
        hand, top_mm = self._hand, geometry.top_mm
        # A grip at any tick of the closing counts, since opening the jaws after a wobble would end the turn.
        caught = yield from hand.grip(grip.command(), top_mm, None if self._minds_fouls else _FIRM_S)
        # A target that is lodged against the base may give no firm grip until it has been dragged out.
        if earlier_tries >= _PATIENCE:
            caught |= ContactGraph(self._world).at_jaws
        if not caught.isdisjoint(self._arena.book.targets):
            yield from self._lift(grip, geometry, earlier_tries)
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

    def _herd(self, geometry: Pile) -> Iterator[PincherCommand]:
        """Push a round piece that has strayed towards the edge, if there is one, back towards the middle."""
        if not (stray := _stray(geometry)):
            return
        index = geometry.names.index(stray)
        radius_mm = float(geometry.radii[geometry.owner == index].max())
        x, y, z = geometry.places[index].tolist()
        across, along = (geometry.oval.centre - (x, y)).tolist()
        bearing = math.atan2(along, across)
        # The edges of half-open jaws cradle it from behind. Astride it, a jaw would plough through the pile.
        cradle = PincherCommand(x, y, z, math.degrees(bearing), 1.5 * radius_mm)
        behind = shifted(cradle, bearing, -1.6 * radius_mm, -radius_mm / 4)
        yield from self._hand.push(behind, geometry.top_mm, bearing, _HERD_MM, _HERD_MM_S)

    def _brush(self, geometry: Pile, rider: str, target: str) -> Iterator[PincherCommand]:
        """Straddle a rider with open jaws, and push it off a target to the side that is nearer the middle."""
        astride = min(grips_on(geometry, rider), key=lambda grip: (-grip.gap_mm, grip.awkwardness)).command()
        away = np.subtract(astride[:2], self._world.pose_of(target)[:2])
        inward = self._arena.oval.centre - astride[:2]
        way = away / max(math.hypot(*away), 1) + 1.5 * inward / max(math.hypot(*inward), 1)
        bearing = math.atan2(way[1], way[0])
        yield from self._hand.brush(astride, geometry.top_mm, bearing, _BRUSH_MM, _BRUSH_MM_S)
        yield from self._hand.wait(0.5)

    def _lift(self, grip: LimbGrip, geometry: Pile, earlier_tries: int) -> Iterator[PincherCommand]:
        hand, speed, others = self._hand, self._style.lift_mm_s, self._arena.book.others
        wary = self._style.minds_riders and earlier_tries < _PATIENCE
        tugs = earlier_tries and not self._minds_fouls
        start, height_mm = grip.command()._replace(gap_mm=0), geometry.top_mm + CARRY_MM
        bends = [self._tugged(start)] if tugs else self._bends(geometry, grip.piece, start, height_mm)
        speed *= _BRISK if self._style.slant and not self._minds_fouls and _rolling(geometry) else 1
        riding_ticks = 0
        for command in chain(hand.lift(bends, height_mm, speed), hand.wait(_HOLD_S)):
            riding = wary and not ContactGraph(self._world).carried().isdisjoint(others)
            riding_ticks = (riding_ticks + 1) * riding
            if riding_ticks >= _REACTION_TICKS:
                yield from hand.set_down()
                return
            yield command

    def _bends(
        self, geometry: Pile, target: str, start: PincherCommand, height_mm: float
    ) -> list[PincherCommand]:
        """Return where a lift changes direction before it goes straight up."""
        slant = self._style.slant
        if not slant or self._minds_fouls:  # A sideways move would sweep other pieces.
            return [start]
        has_post = geometry.ground(self._arena.oval.centre[None])[0] > start.z + _POST_MM
        if _rolling(geometry) and not has_post:
            if (bearing := spills(geometry, [target])[target].bearing) is not None:
                start = shifted(start, bearing, _DRAW_MM, _DRAW_RISE_MM)
        elif start.tilt_deg:
            x, y, _ = start.axis
            start = shifted(start, math.atan2(y, x), _SLIDE_MM, _SLIDE_RISE_MM)
        if has_post:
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
