"""What gems, wounds and places are worth in one position, counted in wounds on the Dragon."""

from functools import cached_property
from math import sqrt
from typing import NamedTuple

from sim.games.conan import forecast, odds
from sim.games.conan.bots import damage_model
from sim.games.conan.rules import HEROES, Action, Kind, Rules, State, attacking, conditions, defending, turns
from sim.games.conan.rules.roster import Pool
from sim.games.conan.rules.state import Deed, Wall


class Plan(NamedTuple):
    """The worth of a course of action, and its first action."""

    worth: float
    first: Action | None  # only this is played; the rest is planned afresh


# These weights were tried by playing the tacticians against each other.
FRAILTY = 0.8  # see damage_model.HeroStats
PICT = 0.9  # a living one, with several turns ahead of it
OVERLORD_GEM = 0.55  # one that the next recovery will not replace
VICTORY = 12.0
BLOCKED_MP = 4  # being held by a warrior is like this much more way to go
_BLOCKER, _HINDERER = 2.0, 0.4  # what a Pict is worth besides, for each hero that it holds up
_MIN_WORTH = 0.02  # keeps a gem or a life from being thrown away when the model says it is worth nothing


class Evaluation:
    """The tactician's estimates for one state, cached for the length of one decision."""

    def __init__(self, rules: Rules, state: State) -> None:
        self.rules, self.state = rules, state
        self.turns_left = rules.scenario.last_turn - state.round  # the heroes', after this round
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

    def gains(self, state: State, hero: str) -> tuple[float, ...]:
        """Return the hero's mean damage in one turn with the best weapons, by the gems spent."""
        choices = [tuple(filter(None, cards)) for cards in attacking.melee_weapons(self.rules, state, hero)]
        withers = hero in self.casters
        return max((damage_model.gains(self.rules, hero, cards, withers) for cards in choices), key=sum)

    def damage_tables(self, hero: str) -> damage_model.DamageTables:
        """Return the solved damage model for a hero."""
        if hero not in self._damage_tables:
            rules, state, sheet = self.rules, self.state, self.rules.scene.heroes[hero]
            active, rested = (turns.recovery(rules, state, kind) for kind in (Kind.AGGRESSIVE, Kind.CAUTIOUS))
            gains = self.gains(state, hero)
            stats = damage_model.HeroStats(gains, sheet.movement, sheet.move_limit, (active, rested), FRAILTY)
            self._damage_tables[hero] = damage_model.solve(stats, rules.scenario.last_turn)
        return self._damage_tables[hero]

    def distance(self, model: str, start: int, end: int) -> int:
        """Return the MP that a model needs between two areas, on an empty board."""
        return damage_model.distances(self.rules, model, start, self.state.wrecked)[end]

    def way(self, hero: str, start: int, lair: int, wrecked: tuple[Wall, ...]) -> int:
        """Return the MP on an empty board from `start` to where the hero can hurt a Dragon in `lair`."""
        ways = damage_model.distances(self.rules, hero, start, wrecked)
        posts = (lair, *self.rules.areas[lair].sees) if hero in self.casters else (lair,)
        return min(ways[post] for post in posts)

    def delay(self, state: State, hero: str, area: int) -> int:
        """Return the MP that the enemies in an area add to the hero's way out of it."""
        rules = self.rules
        teleports = "teleportation" in rules.profiles[hero].spells
        if teleports or conditions.has_skill(rules, state, hero, "evasive"):
            return 0
        blocked = conditions.enemy_with(rules, state, hero, area, "blocking")
        return conditions.hindering(rules, state, hero, area) + BLOCKED_MP * bool(blocked)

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
        life = self.state.model(hero).life - wounds
        if life <= 0 or not self.turns_left:
            return _MIN_WORTH * reserve * (self.state.side == HEROES)
        reserve = min(reserve, life)
        modelled = self.damage_tables(hero).waiting.item(
            self.turns_left, life, reserve, min(way, damage_model.FAR)
        )
        return modelled + _MIN_WORTH * (reserve + 5 * life)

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
        return _MIN_WORTH * count + OVERLORD_GEM * max(0.0, count - max(0.0, spare))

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
            return wounds + VICTORY * (wounds >= now.life)
        worth = PICT * self.horizon * sqrt(rules.profiles[model].life)
        for hero in self.heroes:
            if (
                state.model(hero).area == now.area
                and self.ways[hero]
                and self.delay(state, hero, now.area or 0)
            ):
                worth += _BLOCKER if conditions.has_skill(rules, state, model, "blocking") else _HINDERER
        return worth if wounds >= now.life else worth * wounds / now.life / 2

    def payoff(self, deed: Deed, damage: int) -> float:
        """Return what an attack gains by this much unguarded damage, a Circular Strike included."""
        rules, state, target = self.rules, self.state, defending.target_of(deed)
        if target == rules.dragon:
            guard = 0 if deed.kind == "withering" else state.overlord.reserve
            return damage + VICTORY * (damage >= state.model(target).life + guard)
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
        return sum(chance * self.payoff(deed, damage) for damage, chance in enumerate(chances) if damage)
