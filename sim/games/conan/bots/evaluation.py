"""What gems, wounds and places are worth in one position, counted in wounds on the Dragon."""

from collections.abc import Iterable
from functools import cached_property
from math import sqrt
from operator import mul
from typing import NamedTuple

from sim.games.conan import forecast, odds
from sim.games.conan.bots import damage_model
from sim.games.conan.rules import (
    HEROES,
    OVERLORD,
    ConanAction,
    Kind,
    Rules,
    State,
    attacking,
    conditions,
    defending,
    turns,
)
from sim.games.conan.rules.roster import Pool
from sim.games.conan.rules.state import Deed, Wall


class Weights(NamedTuple):
    """What things are worth to a bot. The defaults are the tactician's.

    A weight is in wounds on the Dragon unless it is called a factor or given another unit. A bonus is added
    to what the damage model already counts.

    Attributes:
        frailty: a hero survives a round with the chance life / (life + frailty).
        victory: the worth of winning the game.
        life: the bonus for each life that a hero has.
        pict: the worth of a living Pict with several turns ahead of it.
        menace: added to `pict` for each wound that it could deal next turn from a cheap tile.
        blocker: added to `pict` for each hero that it holds.
        hinderer: added to `pict` for each hero that it slows.
        blocked_mp: the extra distance, in MP, that being held by a warrior counts as.
        guard_price: a factor on the worth of the gems that a Guard takes.
        reroll_price: a factor on the worth of the gem that a reroll takes.
        hero_gem: the bonus for each gem that a hero keeps in Reserve.
        rest: the bonus for a Cautious stance.
        guarded: the worth of a wound on the Dragon when the Overlord has a gem to guard with.
        danger: the fraction of the wounds threatening an area that a hero there expects to take.
        haste: the bonus for each MP that a hero comes nearer to the Dragon.
        chest: the worth of an unknown card while there are turns left to use it.
        find: the worth of a Javelin, the Fetish or the Elixir.
        javelin_kept: the worth of a Javelin that is saved for a better throw.
        fetish: the worth of each gem that the Fetish adds to the cost of the Dragon's tile.
        poison: the worth of a poisoned weapon that is sure to wound.
        jinx: the worth of standing where the Dragon loses its rerolls.
        overlord_gem: the worth of an Overlord's gem that the next recovery will not replace.
        guard_gem: added to `overlord_gem` if a tile takes a gem that the Dragon is about to need.
        guard_gems: the most gems that the Overlord holds back for the Dragon.
        approach: the worth of each MP that a Pict comes nearer to a hero.
        obstruction: a factor on what a hero loses by being held up.
        flight: a factor on what the heroes lose when the Dragon moves.
        cheaper: the worth of the Dragon's tile sliding down one slot of the River.
        dizziness: the worth of casting Magical Dizziness.
    """

    frailty: float = 0.8
    victory: float = 12.0
    life: float = 0.1
    pict: float = 0.9
    menace: float = 0.0
    blocker: float = 2.0
    hinderer: float = 0.4
    blocked_mp: float = 4.0
    guard_price: float = 1.0
    reroll_price: float = 1.0
    # Only the heroes use these.
    hero_gem: float = 0.02
    rest: float = 0.0
    guarded: float = 1.0
    danger: float = 0.0
    haste: float = 0.2
    chest: float = 1.8
    find: float = 2.0
    javelin_kept: float = 1.2
    fetish: float = 0.7
    poison: float = 2.0
    jinx: float = 0.4
    # Only the Overlord uses these.
    overlord_gem: float = 0.55
    guard_gem: float = 1.0
    guard_gems: float = 2.0
    approach: float = 0.15
    obstruction: float = 1.0
    flight: float = 1.0
    cheaper: float = 0.15
    dizziness: float = 0.3


TACTICIAN = Weights()
# Found by varying the weights at random over a few thousand games, and following the trend of the results.
STRATEGIST = {
    HEROES: Weights(
        frailty=2.0,
        life=0.15,
        pict=0.05,
        blocker=2.4,
        hinderer=0.55,
        guard_price=1.2,
        reroll_price=1.1,
        hero_gem=0.2,
        rest=-0.4,
        guarded=1.1,
        danger=0.3,
        haste=0.5,
        chest=1.1,
        javelin_kept=2.0,
        fetish=0.95,
        jinx=0.75,
    ),
    OVERLORD: Weights(
        frailty=2.3,
        life=0.2,
        pict=0.1,
        menace=0.15,
        guard_price=0.8,
        reroll_price=1.2,
        overlord_gem=0.55,
        guard_gem=1.0,
        guard_gems=6,
        approach=0.13,
        obstruction=0.85,
        flight=2.2,
        cheaper=0.35,
        dizziness=1.0,
    ),
}


class BotPlan(NamedTuple):
    """The worth of a course of action, and its first action."""

    worth: float
    first: ConanAction | None  # Only this action is played; the rest is planned afresh.


def best(plans: Iterable[BotPlan]) -> BotPlan:
    """Return the plan that is worth most, or the first of several."""
    return max(plans, key=lambda plan: plan.worth)


END_TURN = BotPlan(0, ConanAction(Kind.END_TURN))
# This floor keeps a bot from wasting a gem or a life that the damage model prices at nothing.
_MIN_WORTH = 0.02


class Evaluation:
    """A bot's estimates for one state, cached for the length of one decision."""

    def __init__(self, rules: Rules, state: State, weights: Weights = TACTICIAN) -> None:
        self.rules, self.state, self.weights = rules, state, weights
        # The heroes have so many turns left after this round.
        self.turns_left = rules.scenario.last_turn - state.round
        self.horizon = min(1.0, self.turns_left / 3)  # how much a lasting advantage still counts
        self.lair = conditions.area_of(state, rules.dragon)
        self.heroes = conditions.living_heroes(rules, state)
        self.casters = [
            hero
            for hero in self.heroes
            if "withering" in rules.profiles[hero].spells
            and conditions.has_skill(rules, state, hero, "spell-caster")
        ]
        self._damage_tables: dict[str, damage_model.DamageTables] = {}
        self._attacks: dict[tuple[Deed, Pool], float] = {}
        self._harms: dict[tuple[str, int], float] = {}
        self._payoffs: dict[Deed, list[float]] = {}
        self._prospects: dict[tuple[str, int, int, int], float] = {}
        self._rivals: dict[tuple[str, int], int] = {}
        self._dangers: dict[int, float] = {}

    def weapons(self, state: State, hero: str) -> tuple[str, ...]:
        """Return the weapon, or pair of weapons, with which a hero does most in melee."""
        choices = [tuple(filter(None, cards)) for cards in attacking.melee_weapons(self.rules, state, hero)]
        return max(choices, key=lambda cards: sum(damage_model.gains(self.rules, hero, cards, False)))

    def gains(self, state: State, hero: str) -> tuple[float, ...]:
        """Return the hero's mean damage in one turn with the best weapons, by the gems spent."""
        return damage_model.gains(self.rules, hero, self.weapons(state, hero), hero in self.casters)

    def damage_tables(self, hero: str) -> damage_model.DamageTables:
        """Return the solved damage model for a hero."""
        if hero not in self._damage_tables:
            rules, state, sheet = self.rules, self.state, self.rules.scene.heroes[hero]
            active, rested = (turns.recovery(rules, state, kind) for kind in (Kind.AGGRESSIVE, Kind.CAUTIOUS))
            gains = self.gains(state, hero)
            stats = damage_model.HeroStats(
                gains, sheet.movement, sheet.move_limit, (active, rested), self.weights.frailty
            )
            self._damage_tables[hero] = damage_model.solve(stats, rules.scenario.last_turn)
        return self._damage_tables[hero]

    def distance(self, model: str, start: int, end: int) -> int:
        """Return the MP that a model needs between two areas, on an empty board."""
        return damage_model.distances(self.rules, model, start, self.state.wrecked)[end]

    def nearest_rival(self, hero: str, area: int) -> int:
        """Return the fewest MP that any other hero needs to reach an area, on an empty board."""
        if (hero, area) not in self._rivals:
            others = (other for other in self.heroes if other != hero)
            ways = (self.distance(other, conditions.area_of(self.state, other), area) for other in others)
            self._rivals[hero, area] = min(ways, default=damage_model.FAR)
        return self._rivals[hero, area]

    def way(self, hero: str, start: int, lair: int, wrecked: tuple[Wall, ...]) -> int:
        """Return the MP on an empty board from `start` to where the hero can hurt a Dragon in `lair`."""
        measure = damage_model.ranges if hero in self.casters else damage_model.distances
        return measure(self.rules, hero, start, wrecked)[lair]

    def delay(self, state: State, hero: str, area: int) -> int:
        """Return the MP that the enemies in an area add to the hero's way out of it."""
        rules = self.rules
        if not conditions.enemies(rules, state, hero, area):
            return 0
        teleports = "teleportation" in rules.profiles[hero].spells
        if teleports or conditions.has_skill(rules, state, hero, "evasive"):
            return 0
        blocked = conditions.enemy_with(rules, state, hero, area, "blocking")
        return conditions.hindering(rules, state, hero, area) + round(self.weights.blocked_mp) * bool(blocked)

    def way_in(self, state: State, hero: str) -> int:
        """Return the MP that a hero in this state needs to get in range of the Dragon, delay included."""
        area = conditions.area_of(state, hero)
        way = self.way(hero, area, conditions.area_of(state, self.rules.dragon), state.wrecked)
        return way and way + self.delay(state, hero, area)

    @cached_property
    def ways(self) -> dict[str, int]:
        """The MP that each living hero needs to get in range of the Dragon."""
        return {hero: self.way_in(self.state, hero) for hero in self.heroes}

    def prospect(self, hero: str, reserve: int, way: int, wounds: int = 0) -> float:
        """Estimate what the hero will do to the Dragon in the turns after this one.

        The hero keeps `reserve` gems, is `way` MP out of range, and first takes `wounds`.
        """
        key = hero, reserve, way, wounds
        if key not in self._prospects:
            self._prospects[key] = self._prospect(*key)
        return self._prospects[key]

    def _prospect(self, hero: str, reserve: int, way: int, wounds: int) -> float:
        life = self.state.model(hero).life - wounds
        if life <= 0 or not self.turns_left:
            return _MIN_WORTH * reserve * (self.state.side == HEROES)
        reserve = min(reserve, life)
        modelled = self.damage_tables(hero).waiting.item(
            self.turns_left, life, reserve, min(way, damage_model.FAR)
        )
        return modelled + self.weights.hero_gem * reserve + self.weights.life * life

    def prospects(self, state: State) -> float:
        """Return the sum of all the heroes' prospects, were the models to stand as in this state."""
        return sum(self.prospect(h, state.gems_of(h).reserve, self.way_in(state, h)) for h in self.heroes)

    @cached_property
    def threat(self) -> float:
        """Roughly, the damage that the Dragon must guard against before the Overlord next recovers."""
        rules, state, total = self.rules, self.state, 0.0
        for hero in self.heroes:
            sheet, gems = rules.scene.heroes[hero], state.gems_of(hero)
            if state.side != HEROES:
                reserve = min(gems.alive, gems.reserve + rules.scenario.aggressive_recovery[0])
            elif state.hero(hero).stance == "aggressive" and not gems.exerted.get("melee"):
                reserve = gems.reserve
            else:
                continue
            way = min(self.ways[hero], damage_model.FAR)
            if way - sheet.movement <= min(sheet.move_limit, reserve):
                total += self.damage_tables(hero).acting.item(0, gems.alive, reserve, way)
        return total

    @cached_property
    def _reaches(self) -> dict[str, tuple[float, dict[int, int]]]:
        """For each living unit, the mean power of its attack and the MP that it needs to attack each area."""
        rules, state, reaches = self.rules, self.state, {}
        for unit in state.models[len(rules.heroes) :]:
            if unit.area:
                ranged = attacking.unit_dice(rules, state, unit.id, Kind.RANGED)
                dice = ranged or attacking.unit_dice(rules, state, unit.id, Kind.MELEE)
                measure = damage_model.ranges if ranged else damage_model.distances
                ways = measure(rules, unit.id, unit.area, state.wrecked)
                reaches[unit.id] = damage_model.mean_blow(rules, dice), ways
        return reaches

    def menace(self, unit: str, area: int) -> float:
        """Estimate the wounds that a unit would deal in an area if it were activated."""
        power, ways = self._reaches[unit]
        short = ways[area] - self.rules.profiles[unit].movement
        return power if short <= 0 else power / (1 + short) if short <= 2 else 0.0

    def danger(self, area: int) -> float:
        """Estimate the wounds that the Overlord's best tiles could deal in an area next turn."""
        if area not in self._dangers:
            rules, state = self.rules, self.state
            purse = min(state.overlord.alive, state.overlord.reserve + rules.scene.overlord.recovery)
            gains = [
                sum(self.menace(unit, area) for unit in rules.units.get(tile, ()) if unit in self._reaches)
                - self.weights.overlord_gem * cost
                for cost, tile in enumerate(state.river[:purse], 1)
            ]
            chosen = sorted(gains)[-rules.scene.overlord.activations :]
            self._dangers[area] = sum(gain for gain in chosen if gain > 0)
        return self._dangers[area]

    def cost(self, model: str | None, count: int) -> float:
        """Return the worth lost by spending `count` gems for this model; with None, for the Overlord."""
        gems = self.state.gems_of(model)
        if model in self.heroes:
            assert model
            way = self.ways[model]
            return self.prospect(model, gems.reserve, way) - self.prospect(model, gems.reserve - count, way)
        if not count:
            return 0.0
        # Gems that neither guarding nor the next turn will miss are as good as free.
        last = self.turns_left <= (self.state.side != HEROES)
        spare = (
            gems.reserve
            - self.threat
            - (0 if last else max(0, gems.alive - self.rules.scene.overlord.recovery))
        )
        cost = _MIN_WORTH * count + self.weights.overlord_gem * max(0.0, count - max(0.0, spare))
        if self.state.side != HEROES:
            needed = min(self.threat, gems.reserve, gems.reserve if last else self.weights.guard_gems)
            cost += self.weights.guard_gem * max(0.0, needed - (gems.reserve - count))
        return cost

    def harm(self, model: str, wounds: int) -> float:
        """Return the worth that a model's side loses by these wounds."""
        if (model, wounds) not in self._harms:
            self._harms[model, wounds] = self._harm(model, wounds) if wounds > 0 else 0.0
        return self._harms[model, wounds]

    def _harm(self, model: str, wounds: int) -> float:
        rules, state = self.rules, self.state
        now = state.model(model)
        if rules.is_hero(model):
            reserve, way = state.gems_of(model).reserve, self.ways[model]
            return self.prospect(model, reserve, way) - self.prospect(model, reserve, way, wounds)
        if model == rules.dragon:
            return wounds + self.weights.victory * (wounds >= now.life)
        worth = self.weights.pict * self.horizon * sqrt(rules.profiles[model].life)
        if self.weights.menace and self.turns_left:
            menace = max((self.menace(model, conditions.area_of(state, h)) for h in self.heroes), default=0)
            cheapness = 1 - state.river.index(rules.profiles[model].tile or "") / len(state.river)
            worth += self.weights.menace * menace * cheapness
        for hero in self.heroes:
            if (
                state.model(hero).area == now.area
                and self.ways[hero]
                and self.delay(state, hero, now.area or 0)
            ):
                blocks = conditions.has_skill(rules, state, model, "blocking")
                worth += self.weights.blocker if blocks else self.weights.hinderer
        return worth if wounds >= now.life else worth * wounds / now.life / 2

    def payoff(self, deed: Deed, damage: int) -> float:
        """Return what an attack gains by this much unguarded damage, a Circular Strike included."""
        rules, state, target = self.rules, self.state, defending.target_of(deed)
        if target == rules.dragon:
            guard = 0 if deed.kind == "withering" else state.overlord.reserve
            lost = (1 - self.weights.guarded) * self.horizon * min(guard, damage)
            return damage - lost + self.weights.victory * (damage >= state.model(target).life + guard)
        gained = self.harm(target, damage)
        if damage > state.model(target).life and defending.sweeps(rules, state, deed):
            damage -= state.model(target).life
            others = [
                enemy for enemy in conditions.enemies(rules, state, deed.actor, deed.area) if enemy != target
            ]
            for other in sorted(others, key=lambda enemy: rules.tile_of(enemy).armour):
                damage -= rules.tile_of(other).armour
                gained += self.harm(other, damage)
                damage -= state.model(other).life
        return gained

    def attack(self, state: State, deed: Deed, dice: Pool) -> float:
        """Return the mean payoff of an attack with these dice."""
        key = deed, forecast.usable(self.rules, state, deed.actor, dice)
        if key not in self._attacks:
            self._attacks[key] = self.mean_payoff(deed, forecast.attack(self.rules, state, deed, dice))
        return self._attacks[key]

    def mean_payoff(self, deed: Deed, chances: odds.Chances) -> float:
        """Return an attack's payoff, averaged over the chances of each amount of damage."""
        payoffs = self._payoffs.setdefault(deed, [0.0])
        payoffs += [self.payoff(deed, damage) for damage in range(len(payoffs), len(chances))]
        return float(sum(map(mul, chances, payoffs)))
