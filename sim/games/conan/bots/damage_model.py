"""How much a hero can still do to the Dragon, by a small model of the turns to come.

The model has one hero, who each turn either rests, or walks and then strikes if the Dragon is near. Solving
it prices gems, life and distance in one currency, wounds on the Dragon, for both sides' bots.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.games.conan import odds
from sim.games.conan.rules import Rules, State, moving
from sim.games.conan.rules.roster import Pool, pool
from sim.games.conan.rules.state import Wall

FAR = 20  # Any way of more MP than this counts as this many.
# What the first, second and third paid reroll add to a full attack, as fractions of a die's mean.
_PAID_REROLLS = (0.7, 0.5, 0.3)

# Expected damage, indexed by turns left, life, gems in Reserve, and MP to the Dragon.
DamageTable = NDArray[np.float64]


class HeroStats(NamedTuple):
    """The figures of a hero that the model reads."""

    gains: tuple[float, ...]  # the mean damage in one turn, by the gems spent
    movement: int
    move_limit: int
    recovery: tuple[int, int]  # Aggressive, Cautious
    frailty: float  # a hero lives through a round with the chance life / (life + frailty)


class DamageTables(NamedTuple):
    """The damage that a hero can still be expected to do to the Dragon, at two moments of a turn."""

    waiting: DamageTable  # once this turn is over
    acting: DamageTable  # at the start of this turn's main phase


@lru_cache(maxsize=256)
def gains(rules: Rules, hero: str, weapons: tuple[str, ...], withers: bool) -> tuple[float, ...]:
    """Return a hero's mean damage to the Dragon in one turn, for each number of gems spent.

    `withers` says whether the hero can cast Withering.
    """
    sheet, faces = rules.scene.heroes[hero], rules.faces
    armour = rules.tile_of(rules.dragon).armour + (0 if weapons else rules.scenario.unarmed_penalty)
    own, added = sheet.melee.die, pool(*(rules.cards[card].melee for card in weapons))
    melee = [0.0]
    for count in range(1, sheet.melee.limit + 1):
        melee.append(odds.mean(odds.damage(faces, (own,) * count + added, armour)))
    for fraction in _PAID_REROLLS:
        melee.append(melee[-1] + fraction * min(melee[-1] / 3, 1) * sum(faces[own[0]]) / 6)
    best = [max(melee[: count + 1]) for count in range(sheet.gems + 1)]
    if not withers:
        return tuple(best)
    spell = rules.spells["withering"]
    harm = odds.mean(odds.damage(faces, pool(spell.dice)))
    return tuple(
        max(now, best[count - spell.cost] + harm if count >= spell.cost else 0)
        for count, now in enumerate(best)
    )


@lru_cache(maxsize=256)
def wound_chance(rules: Rules, hero: str, weapon: str, weapons: tuple[str, ...]) -> float:
    """Return the chance that a hero's strongest attack with a weapon wounds an unguarded Dragon.

    A Javelin is thrown. Any other weapon is used in melee, as one of `weapons`.
    """
    sheet, card = rules.scene.heroes[hero], rules.cards[weapon]
    if card.special == "javelin":
        return odds.at_least(rules.faces, pool(*[sheet.ranged.die] * sheet.ranged.limit, card.ranged), 1)
    if weapon not in weapons:
        return 0.0
    dice = pool(*[sheet.melee.die] * sheet.melee.limit, *(rules.cards[each].melee for each in weapons))
    return odds.at_least(rules.faces, dice, rules.tile_of(rules.dragon).armour + 1)


@lru_cache(maxsize=256)
def mean_blow(rules: Rules, dice: Pool) -> float:
    """Return the mean successes of these dice."""
    return odds.mean(odds.successes(rules.faces, dice))


@lru_cache(maxsize=64)
def solve(stats: HeroStats, turns: int) -> DamageTables:
    """Solve the model for one hero by backward induction over this many turns."""
    size = len(stats.gains)
    life, reserve, way = np.indices((size, size, FAR + 1), sparse=True)
    waiting, acting = [np.zeros((size, size, FAR + 1))], []
    for _ in range(turns):
        later = waiting[-1]
        arrived = later.copy()
        for count, gain in enumerate(stats.gains):
            arrived[:, count:, 0] = np.maximum(arrived[:, count:, 0], gain + later[:, : size - count, 0])
        now = np.zeros_like(later)
        for count in range(min(stats.move_limit + 1, size)):
            left = np.maximum(way.ravel() - stats.movement - count, 0)
            now[:, count:] = np.maximum(now[:, count:], arrived[:, : size - count, left])
        active, rested = (np.minimum(reserve + back, life) for back in stats.recovery)
        acting.append(now)
        waiting.append(
            np.maximum(now[life, active, way], later[life, rested, way]) * life / (life + stats.frailty)
        )
    return DamageTables(np.array(waiting), np.array(acting))


@lru_cache(maxsize=4096)
def distances(rules: Rules, model: str, start: int, wrecked: tuple[Wall, ...]) -> dict[int, int]:
    """Return the MP that a model needs from an area to every other, on an empty board."""
    like = next(
        other for other in rules.profiles if _movement_traits(rules, other) == _movement_traits(rules, model)
    )
    if like != model:
        return distances(rules, like, start, wrecked)
    alone = _empty_board(rules).with_model(model, area=start).replace(wrecked=wrecked)
    routes = moving.routes(rules, alone, model)
    return {area: min(routes[area].mp, FAR) if area in routes else FAR for area in rules.areas}


@lru_cache(maxsize=4096)
def ranges(rules: Rules, model: str, start: int, wrecked: tuple[Wall, ...]) -> dict[int, int]:
    """Return the MP that a model needs from an area to come in sight of every other, on an empty board."""
    ways = distances(rules, model, start, wrecked)
    return {area: min(ways[post] for post in rules.sight[area]) for area in rules.areas}


def _movement_traits(rules: Rules, model: str) -> tuple[bool, ...]:
    """Return the traits that decide which routes a model can take."""
    skills = rules.profiles[model].skills
    return "climb" in skills, "wall-wrecker" in skills, model == rules.dragon


@lru_cache(maxsize=4)
def _empty_board(rules: Rules) -> State:
    state = rules.start()
    return state.replace(models=tuple(model.replace(area=None) for model in state.models))
