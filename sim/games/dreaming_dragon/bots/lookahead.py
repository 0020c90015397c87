"""Tries moves in copies of the world: the expert bot's choice, and the hints."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from sim.core.definition import WHOLE, Hint, Share
from sim.core.pincher.grips import Grip
from sim.engine.inputs import PincherCommand
from sim.engine.layout import ticks
from sim.engine.world import World
from sim.games.dreaming_dragon.bots.bot import BOTS, EXPERT, Bot
from sim.games.dreaming_dragon.bots.risk import safest_grips
from sim.games.dreaming_dragon.pile.geometry import DragonPile
from sim.games.dreaming_dragon.referee import Referee

# Thinking is rationed in pieces times ticks, not in seconds, so that every machine chooses alike.
# This much takes about four seconds on one core of a slow server.
_BUDGET = 20_000
_OVERHEAD_PIECES = 8  # what a tick costs with no pieces at all
_REBUILD_TICKS = 45
_USUAL_TICKS = 170  # of trying one grip; one that the budget could not finish is not begun
_LONGEST_TICKS = ticks(12)
_UNTRIED_WORTH = 0.4  # a grip that has not been tried is better than a known failure
_TICKS_PER_YIELD = 10  # between chances for the caller to attend to the window


class Lookahead:
    """Tries grips in copies of one turn's world, to learn what each would gain and lose.

    `rebuild` gives the turn's world afresh, so a move that is played as it was tried ends the same way.
    """

    def __init__(self, rebuild: Callable[[], World], seed: Sequence[int], resisted: Sequence[str]) -> None:
        self._rebuild = rebuild
        self._seed = seed
        self._resisted = resisted
        self._work = 0

    def expert(self, world: World) -> Iterator[PincherCommand]:
        """Yield commands that hold the pincher still while grips are tried, then play the best one."""
        assert world.pincher, "a turn has a pincher"
        still = world.pincher.state.rounded()
        needed = (_REBUILD_TICKS + _USUAL_TICKS) * (len(world.present) + _OVERHEAD_PIECES)
        worths: dict[Grip, float] = {}
        for grip in self._candidates(world):
            worths[grip] = _UNTRIED_WORTH * grip.reachable
            if self._work and self._work + needed > _BUDGET:
                break
            for hint in self._try_grip(grip, give_up_at=_BUDGET):
                if hint:
                    worths[grip] = hint.worth
                yield still
            if worths[grip] >= 1:
                break
        yield from self._play(world, max(worths, key=worths.__getitem__))

    def hints(self, world: World, share: Share = WHOLE) -> Iterator[Hint]:
        """Yield the outcome for each lizard that the jaws can reach, the likeliest first."""
        reachable = (grip for grip in self._safest(world) if grip.reachable)
        for grip in islice(reachable, share.first, None, share.of):
            yield next(filter(None, self._try_grip(grip, give_up_at=np.inf)), Hint(grip.piece, 0, 0))

    def _safest(self, world: World) -> Iterator[Grip]:
        geometry = DragonPile(world)
        return safest_grips(geometry, geometry.targets, np.random.default_rng(self._seed))

    def _candidates(self, world: World) -> list[Grip]:
        """Return a grip on each lizard: first those that are reachable, and have resisted least."""
        grips = self._safest(world)
        return sorted(grips, key=lambda grip: (not grip.reachable, self._resisted.count(grip.piece)))

    def _play(self, world: World, grip: Grip) -> Iterator[PincherCommand]:
        return Bot(BOTS[EXPERT], world, np.random.default_rng(self._seed)).play(self._resisted, grip)

    def _try_grip(self, grip: Grip, give_up_at: float) -> Iterator[Hint | None]:
        """Play one grip in a copy of the world, and yield its outcome last unless it is cut short.

        It yields None now and then while it works.
        """
        with self._rebuild() as world:
            referee, cost = Referee(world), len(world.present) + _OVERHEAD_PIECES
            commands = self._play(world, grip)
            self._work += _REBUILD_TICKS * cost
            for tick in range(_LONGEST_TICKS):
                referee.tick(None if referee.ending else next(commands))
                self._work += 0 if world.asleep else cost
                if referee.attempt:
                    yield Hint(grip.piece, len(referee.attempt.removed), len(referee.attempt.fallen_eggs))
                if referee.attempt or self._work > give_up_at:
                    return
                if tick % _TICKS_PER_YIELD == 0:
                    yield None
