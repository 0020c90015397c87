"""Tries moves in copies of the world: the expert bot's choice, and the hints."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sim.engine.layout import ticks
from sim.engine.pincher import Command
from sim.engine.world import World
from sim.games.dreaming_dragon.bots import BOTS, EXPERT, Bot
from sim.games.dreaming_dragon.grips import Grip
from sim.games.dreaming_dragon.referee import Referee
from sim.games.dreaming_dragon.risk import safest_grips
from sim.games.dreaming_dragon.survey import Survey

# Thinking is rationed in pieces times ticks, not in seconds, so that every machine chooses alike.
# This much takes about four seconds on one core of a slow server.
_BUDGET = 20_000
_OVERHEAD_PIECES = 8  # what a tick costs with no pieces at all
_REBUILD_TICKS = 45
_USUAL_TICKS = 170  # of a rehearsal; one that the budget could not finish is not begun
_LONGEST_TICKS = ticks(12)
_UNTRIED_WORTH = 0.4  # a grip that nobody has rehearsed is better than a known failure
_TICKS_PER_BREATH = 10  # between chances for the caller to attend to the window


class Risk(NamedTuple):
    """What came of going for a lizard."""

    lizard: str
    lizards_won: int
    eggs_lost: int

    @property
    def worth(self) -> int:
        return self.lizards_won - self.eggs_lost


class Rehearsals:
    """`rebuild` gives the turn's world afresh, so a move that is played as rehearsed ends as rehearsed."""

    def __init__(self, rebuild: Callable[[], World], seed: Sequence[int], resisted: Sequence[str]) -> None:
        self._rebuild = rebuild
        self._seed = seed
        self._resisted = resisted
        self._work = 0

    def expert(self, world: World) -> Iterator[Command]:
        """Holds the pincher still while it thinks, then plays the best move that it found."""
        assert world.pincher, "a turn has a pincher"
        still = world.pincher.state.rounded()
        needed = (_REBUILD_TICKS + _USUAL_TICKS) * (len(world.present) + _OVERHEAD_PIECES)
        worths: dict[Grip, float] = {}
        for grip in self._candidates(world):
            worths[grip] = _UNTRIED_WORTH * grip.reachable
            if self._work and self._work + needed > _BUDGET:
                break
            for risk in self._rehearse(grip, give_up_at=_BUDGET):
                if risk:
                    worths[grip] = risk.worth
                yield still
            if worths[grip] >= 1:
                break
        yield from self._play(world, max(worths, key=worths.__getitem__))

    def risks(self, world: World) -> Iterator[Risk]:
        """The outcome for each lizard that the jaws can reach, the likeliest first."""
        for grip in self._candidates(world):
            if grip.reachable:
                yield next(filter(None, self._rehearse(grip, give_up_at=np.inf)), Risk(grip.lizard, 0, 0))

    def _candidates(self, world: World) -> list[Grip]:
        survey = Survey(world)
        grips = safest_grips(survey, survey.lizards, np.random.default_rng(self._seed))
        return sorted(grips, key=lambda grip: (not grip.reachable, self._resisted.count(grip.lizard)))

    def _play(self, world: World, grip: Grip) -> Iterator[Command]:
        return Bot(BOTS[EXPERT], world, np.random.default_rng(self._seed)).play(self._resisted, grip)

    def _rehearse(self, grip: Grip, give_up_at: float) -> Iterator[Risk | None]:
        """Yields None now and then while it works, and last the outcome, unless it was cut short."""
        with self._rebuild() as world:
            referee, cost = Referee(world), len(world.present) + _OVERHEAD_PIECES
            commands = self._play(world, grip)
            self._work += _REBUILD_TICKS * cost
            for tick in range(_LONGEST_TICKS):
                referee.tick(None if referee.ending else next(commands))
                self._work += 0 if world.asleep else cost
                if referee.attempt:
                    yield Risk(grip.lizard, len(referee.attempt.removed), len(referee.attempt.fallen_eggs))
                if referee.attempt or self._work > give_up_at:
                    return
                if tick % _TICKS_PER_BREATH == 0:
                    yield None
