"""How the bots play a tower: they choose a block, feel whether it is loose, and move it to the top."""

from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import count, islice

import numpy as np

from sim.core.definition import WHOLE, Hint, Share
from sim.engine.inputs import PincherCommand
from sim.engine.layout import ticks
from sim.engine.world import World
from sim.games.dexterity.bots import BOTS, EXPERT, BotStyle
from sim.games.dexterity.pile import Arena
from sim.games.dexterity.tower_referee import TowerReferee
from sim.pincher.level_hand import LOOSE_MM, LevelHand
from sim.pincher.tower import Block, Tower, block_of, slipped_mm, strayed_mm

_LIGHT_LAYERS = 4  # A tap near the top tells little, since there a block that bears the rest slides too.
_MOST_TAPS, _MOST_DOUBTS = 16, 3  # A bot taps so many blocks in a turn, and gives up on so many pushes.
_DRAGGED_MM = 4.0  # A wary bot leaves a block whose push takes others this far along.
_FASTEST_MM_S = 400.0  # A hand that is a spring pushes no harder for going faster than this.
_EXPERT_TRIALS = 3
_LONGEST_TICKS = ticks(25)
_TICKS_PER_YIELD = 10


def candidates(arena: Arena, world: World, rng: np.random.Generator) -> list[str]:
    """Return the blocks that may be taken, the most promising first. Chance settles ties."""
    tower = Tower(world)

    def doubts(name: str) -> tuple[bool, bool, bool]:
        level = tower.layer_of(name)
        is_light = level >= len(tower.layers) - _LIGHT_LAYERS
        return not tower.is_spare(name), is_light, len(tower.layers[level]) <= 2

    return sorted(rng.permutation(arena.survey(world).targets).tolist(), key=doubts)


class TowerBot:
    """Plays one turn in a given style, by yielding a pincher command for each tick."""

    def __init__(self, style: BotStyle, arena: Arena, world: World, rng: np.random.Generator) -> None:
        assert world.pincher, "a turn has a pincher"
        self._style, self._arena, self._world, self._rng = style, arena, world, rng
        self._pincher = world.pincher
        self._hand = LevelHand(world, min(style.lift_mm_s, _FASTEST_MM_S), style.tremor_mm, rng)
        self._taps_left = _MOST_TAPS

    def play(self, resisted: Sequence[str], first: str | None = None) -> Iterator[PincherCommand]:
        """Try for one block after another, until told to stop."""
        tried = list(resisted)
        for pushes in count():
            tower, names = Tower(self._world), candidates(self._arena, self._world, self._rng)
            names.sort(key=lambda name: (not tower.is_spare(name), tried.count(name)))
            name, first = first or (yield from self._choose(names, tried)), None
            is_wary = self._style.taps and pushes < _MOST_DOUBTS
            tried.append(name)
            start = self._world.poses
            for command in self._hand.push_out(self._nearer_end(name)):
                if is_wary and strayed_mm(self._world, start, name) > _DRAGGED_MM:
                    yield from self._hand.back_off()
                    break
                yield command
            else:
                yield from self._hand.pull_out(name)
                yield from self._hand.put_on_top(name)

    def feel(self, name: str) -> Generator[PincherCommand, None, float]:
        """Tap a block, and return how far it went by itself."""
        yield from self._hand.stand_off(Tower(self._world), self._nearer_end(name), to_grip=False)
        return (yield from self._hand.tap(self._nearer_end(name)))

    def _choose(self, names: Sequence[str], tried: list[str]) -> Generator[PincherCommand, None, str]:
        """Return the first block that is loose or else the least tight, unless this bot does not tap."""
        tower, slips_mm = Tower(self._world), {}
        if not self._style.taps:
            return names[int(self._rng.integers(len(names)))] if self._style.is_reckless else names[0]
        for name in [name for name in names if tower.is_spare(name)][: self._taps_left]:
            self._taps_left -= 1
            slips_mm[name] = yield from self.feel(name)
            if slips_mm[name] > LOOSE_MM:
                return name
            tried.append(name)
        return max(slips_mm, key=slips_mm.__getitem__, default=names[0])

    def _nearer_end(self, name: str) -> Block:
        block = block_of(self._world, name)
        return block.facing(self._pincher.state.tip - block.centre)


class TowerLookahead:
    """Taps and takes blocks in copies of one turn's world, which `rebuild` gives afresh."""

    def __init__(
        self, arena: Arena, rebuild: Callable[[], World], seed: Sequence[int], resisted: Sequence[str]
    ) -> None:
        self._arena, self._rebuild, self._seed, self._resisted = arena, rebuild, seed, resisted

    def expert(self, world: World) -> Iterator[PincherCommand]:
        """Yield commands that hold the pincher still while loose blocks are tried, then take a safe one."""
        assert world.pincher, "a turn has a pincher"
        still, trials, safe = world.pincher.state.rounded(), 0, None
        for hint in self.hints(world):
            yield still
            if hint.gained:
                if (yield from self._goes_well(hint.piece, still)):
                    safe = hint.piece
                if safe or (trials := trials + 1) == _EXPERT_TRIALS:
                    break
        yield from self._bot(world).play(self._resisted, safe)

    def hints(self, world: World, share: Share = WHOLE) -> Iterator[Hint]:
        """Yield for each block whether it is loose, is tight, or is all that holds its layer up."""
        tower, book = Tower(world), self._arena.book
        names = candidates(self._arena, world, np.random.default_rng(self._seed))
        for name in islice(names, share.first, None, share.of):
            if not tower.is_spare(name):
                yield Hint(name, 0, 1)
            else:
                yield Hint(name, max(book.points([name]), 1) * self._is_loose(name), 0)

    def _bot(self, world: World) -> TowerBot:
        return TowerBot(BOTS[EXPERT], self._arena, world, np.random.default_rng(self._seed))

    def _is_loose(self, name: str) -> bool:
        with self._rebuild() as world:
            start = world.poses
            for command in self._bot(world).feel(name):
                world.tick(command)
            return slipped_mm(world, start, name) > LOOSE_MM

    def _goes_well(self, name: str, still: PincherCommand) -> Generator[PincherCommand, None, bool]:
        with self._rebuild() as world:
            referee, commands = TowerReferee(self._arena, world), self._bot(world).play(self._resisted, name)
            for tick in range(_LONGEST_TICKS):
                referee.tick(None if referee.ending else next(commands))
                if referee.attempt:
                    return bool(referee.attempt.removed)
                if tick % _TICKS_PER_YIELD == 0:
                    yield still
        return False
