"""Exact odds of a roll, with its free rerolls used to best effect.

A payoff says what each number of successes is worth, and never falls as they rise. Free rerolls are taken one
at a time, each after seeing the last, so as to maximise the mean payoff; on a tie the dice are kept. A star's
reroll serves any die of its colour, and no die takes two. Gems are not spent.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import product

import numpy as np
from numpy.typing import NDArray

from sim.errors import InputError

MAX_DICE = 20
MAX_STARS = 12
_TIE = 1e-12

Pool = tuple[str, ...]  # dice such as "R*" and "Y"
Faces = Mapping[str, tuple[int, ...]]  # the successes on each face, by R, O and Y
Chances = tuple[float, ...]  # the chances of 0, 1, 2... successes
# For each colour, what the dice that may yet be rerolled show, lowest first. Rerolling a lower die is never
# worse than rerolling a higher one, so a colour with k stars needs only its k lowest.
Open = tuple[tuple[int, ...], ...]
_Sides = tuple[tuple[int, ...], ...]
_Payoffs = tuple[tuple[float, ...], ...]  # each gives the worth of 0, 1, 2... successes
_Array = NDArray[np.float64]


def parse(text: str) -> Pool:
    """Read dice such as "R* R Y".

    Raises:
        InputError: if the text is anything else.
    """
    packed = "".join(text.upper().replace(",", " ").split())
    dice = tuple(re.findall(r"[ROY]\*?", packed))
    if not dice or "".join(dice) != packed:
        raise InputError(
            f"Cannot read the dice {text[:60]!r}. Give R, O or Y for each red, orange or yellow die, "
            'with * if it brings a free reroll, in quotes: "R* R Y".'
        )
    if len(dice) > MAX_DICE or packed.count("*") > MAX_STARS:
        raise InputError(f"Those are too many dice. Give at most {MAX_DICE}, and at most {MAX_STARS} stars.")
    return dice


def plain(dice: Pool) -> Pool:
    """Return the same dice with no free rerolls."""
    return tuple(die[0] for die in dice)


def mean(chances: Sequence[float]) -> float:
    """Return the mean of a distribution, given the chances of 0, 1, 2 and so on."""
    return sum(count * chance for count, chance in enumerate(chances))


def most(faces: Faces, dice: Pool) -> int:
    """Return the most successes that these dice can show."""
    return sum(max(faces[die[0]]) for die in dice)


def successes(faces: Faces, dice: Pool, payoff: Callable[[int], float] = float) -> Chances:
    """Return the chance of each number of successes, with free rerolls used to maximise `payoff`."""
    starred = any("*" in die for die in dice)
    worth = tuple(payoff(count) if starred else 0.0 for count in range(most(faces, dice) + 1))
    return _successes(_sides(faces), tuple(sorted(dice)), (worth,))[0]


def at_least(faces: Faces, dice: Pool, needed: int) -> float:
    """Return the chance of at least `needed` successes, when that is all that rerolls are used for."""
    return sum(successes(faces, dice, lambda count: count >= needed)[needed:])


def wounds(faces: Faces, power: int, defence: Pool) -> Chances:
    """Return the chance of each amount of damage from an attack of known power.

    The defender's rerolls minimise its mean.
    """
    chances = [0.0] * (max(0, power) + 1)
    by_power = _defences(_sides(faces), tuple(sorted(defence)))
    for count, chance in enumerate(by_power[min(max(0, power), len(by_power) - 1)]):
        chances[max(0, power - count)] += chance
    return tuple(chances)


def damage(faces: Faces, dice: Pool, armour: int = 0, defence: Pool = (), penalty: int = 0) -> Chances:
    """Return the chance of each amount of damage from an attack whose rerolls maximise its mean."""
    return _damage(_sides(faces), dice, armour + penalty, defence)


def best_reroll(faces: Faces, total: int, still_open: Open, worth: Sequence[float]) -> str | None:
    """Return the colour whose lowest open die is best rerolled next, or None to keep the roll.

    `worth` is the payoff of each total.
    """
    choice = _Plan(_sides(faces), (tuple(worth),)).at(still_open)[1][0, total]
    return None if choice < 0 else "ROY"[choice]


def _sides(faces: Faces) -> _Sides:
    return faces["R"], faces["O"], faces["Y"]


@lru_cache(maxsize=4096)
def _defences(sides: _Sides, dice: Pool) -> tuple[Chances, ...]:
    """Return the chances of each number of successes against each power, up to all that the dice stop."""
    counts = range(most(dict(zip("ROY", sides, strict=True)), dice) + 1)
    return _successes(sides, dice, tuple(tuple(min(count, power) for count in counts) for power in counts))


@lru_cache(maxsize=20_000)
def _damage(sides: _Sides, dice: Pool, less: int, defence: Pool) -> Chances:
    faces = dict(zip("ROY", sides, strict=True))
    after = [wounds(faces, count - less, defence) for count in range(most(faces, dice) + 1)]
    chances = [0.0] * len(after[-1])
    for count, chance in enumerate(successes(faces, dice, lambda count: mean(after[count]))):
        for taken, damage_chance in enumerate(after[count]):
            chances[taken] += chance * damage_chance
    return tuple(chances)


class _Plan:
    """The best use of free rerolls for each of several payoffs, solved together and on demand."""

    def __init__(self, sides: _Sides, worths: _Payoffs) -> None:
        self._sides = sides
        self._worths = np.array(worths, dtype=float)
        self._known: dict[Open, tuple[_Array, NDArray[np.int8]]] = {}

    def at(self, still_open: Open) -> tuple[_Array, NDArray[np.int8]]:
        """Return, for each payoff and total, the mean payoff to come and the colour to reroll or -1."""
        if still_open not in self._known:
            best, choice = self._worths.copy(), np.full(self._worths.shape, -1, dtype=np.int8)
            for colour, shown in enumerate(still_open):
                if shown:
                    later = self.at(_less(still_open, colour))[0]
                    value = later @ _reroll(self._sides[colour], shown[0], best.shape[1]).T
                    choice[value > best + _TIE] = colour
                    np.maximum(best, value, out=best)
            self._known[still_open] = best, choice
        return self._known[still_open]


@lru_cache(maxsize=1024)
def _reroll(sides: tuple[int, ...], shown: int, totals: int) -> _Array:
    """Return the chance of going from each total (the row) to another by rerolling a die that shows this."""
    return np.asarray(np.mean([np.eye(totals, k=value - shown) for value in sides], axis=0))


def _less(still_open: Open, colour: int) -> Open:
    return (*still_open[:colour], still_open[colour][1:], *still_open[colour + 1 :])


def _first_throw(sides: tuple[int, ...], count: int, stars: int) -> dict[tuple[int, ...], _Array]:
    """Return, for each set of open dice of one colour, the chance of it with each total."""
    chances: dict[tuple[tuple[int, ...], int], float] = {((), 0): 1.0}
    for _ in range(count):
        before, chances = chances, defaultdict(float)
        for (shown, total), chance in before.items():
            for value, ways in Counter(sides).items():
                lowest = tuple(sorted((*shown, value))[:stars]) if value < max(sides) else shown
                chances[lowest, total + value] += chance * ways / len(sides)
    totals: dict[tuple[int, ...], _Array] = defaultdict(lambda: np.zeros(count * max(sides) + 1))
    for (shown, total), chance in chances.items():
        totals[shown][total] = chance
    return totals


@lru_cache(maxsize=20_000)
def _successes(sides: _Sides, dice: Pool, worths: _Payoffs) -> tuple[Chances, ...]:
    """Return the chances of each number of successes, for each payoff."""
    shape = len(worths), len(worths[0])
    throws = [
        _first_throw(faces, plain(dice).count(colour), dice.count(f"{colour}*")).items()
        for colour, faces in zip("ROY", sides, strict=True)
    ]
    # By how many dice are open, since each reroll closes one.
    waves: list[dict[Open, _Array]] = [defaultdict(lambda: np.zeros(shape)) for _ in range(len(dice) + 1)]
    for colours in product(*throws):
        still_open, totals = zip(*colours, strict=True)
        waves[sum(map(len, still_open))][still_open] += reduce(np.convolve, totals)
    plan, final = _Plan(sides, worths), np.zeros(shape)
    for size in reversed(range(len(waves))):
        for still_open, mass in waves[size].items():
            choice = plan.at(still_open)[1]
            final += mass * (choice < 0)
            for colour, shown in enumerate(still_open):
                if shown and colour in choice:
                    moved = (mass * (choice == colour)) @ _reroll(sides[colour], shown[0], shape[1])
                    waves[size - 1][_less(still_open, colour)] += moved
    return tuple(map(tuple, final.tolist()))
