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

# Thinking is rationed in work, not in seconds, so that every machine chooses alike. One unit is one piece
# solved for one substep, and this many take about a second and a half on one core of a server.
_BUDGET = 21_000
_HINT_BUDGET = 3 * _BUDGET  # for one lizard
_TICK_WORK, _REBUILD_WORK = 10, 2_000  # These are added to the back end's own work.
_USUAL_WORK = 5_000  # of trying one grip; one that the budget could not finish is not begun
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
        worths: dict[Grip, float] = {}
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
        """Yield the outcome for each lizard that the jaws can reach, the likeliest first.

        A lizard is passed over if it is so tangled that trying it takes several seconds.
        """
        reachable = (grip for grip in self._candidates(world) if grip.reachable)
        for grip in islice(reachable, share.first, None, share.of):
            yield from filter(None, self._try_grip(grip, give_up_at=self._work + _HINT_BUDGET))

    def _candidates(self, world: World) -> Iterator[Grip]:
        """Yield a grip on each lizard: first those that are reachable, and have resisted least."""
        geometry, doubtful = DragonPile(world), []
        for grip in safest_grips(geometry, geometry.targets, np.random.default_rng(self._seed)):
            if grip.reachable and grip.piece not in self._resisted:
                yield grip
            else:
                doubtful.append(grip)
        yield from sorted(doubtful, key=lambda grip: (not grip.reachable, self._resisted.count(grip.piece)))

    def _play(self, world: World, grip: Grip) -> Iterator[PincherCommand]:
        return Bot(BOTS[EXPERT], world, np.random.default_rng(self._seed)).play(self._resisted, grip)

    def _try_grip(self, grip: Grip, give_up_at: int) -> Iterator[Hint | None]:
        """Play one grip in a copy of the world, and yield its outcome last unless the work runs out.

        It yields None now and then while it works.
        """
        with self._rebuild() as world:
            referee, commands = Referee(world), self._play(world, grip)
            self._work += _REBUILD_WORK
            for tick in range(_LONGEST_TICKS):
                referee.tick(None if referee.ending else next(commands))
                self._work += _TICK_WORK + world.backend.work
                if referee.attempt:
                    yield Hint(grip.piece, len(referee.attempt.removed), len(referee.attempt.fallen_eggs))
                if referee.attempt or self._work > give_up_at:
                    return
                if tick % _TICKS_PER_YIELD == 0:
                    yield None
            yield Hint(grip.piece, 0, 0)
