"""Sets up Conan positions and plays them with chosen dice."""

from functools import cache

from sim.games.conan.rules import Kind, Rules, Step, river
from sim.scene.load import load_scene


def conan_scene(*overrides):
    return load_scene("conan-dragon", overrides)


@cache
def conan_rules(*overrides):
    return Rules(conan_scene(*overrides))


# Out of everyone's way, and independent of the layout that ships.
PARKED = (
    "setup.heroes={conan=27, belit=27, pelias=27}",
    "setup.tiles={blue-hunters=[4,4,4], red-hunters=[24,24,24], archers=[3,3,3], warriors=[2,2,2],"
    " dragon=[13], zogar-sag=[6]}",
    "setup.chests=[11,14,21,22]",
    "setup.reinforcements=[1,19]",
)
# Skills and spells in hands that the bots were not written for.
SWAPPED = (
    *PARKED,
    "heroes.conan.equipment=[]",
    'heroes.belit.skills=["wall-wrecker", "blocking", "spell-caster"]',
    'heroes.belit.spells=["sets-bite", "magical-dizziness"]',
    "heroes.pelias.gems=5",
    'tiles.zogar-sag.spells=["teleportation", "withering", "eel-skin"]',
    "setup.tiles.zogar-sag=[25, 26]",
)
HUNTER, WARRIOR, ARCHER, ZOGAR = "blue-hunters-1", "warriors-1", "archers-1", "zogar-sag"
HUNTERS = ("blue-hunters-1", "blue-hunters-2", "blue-hunters-3")


def with_room(area, places, dragon_places=0):
    """The rules on a board where one area has another size."""
    scene = conan_scene(*PARKED)
    resized = scene.board.areas[area].replace(
        spots_mm=((0, 0),) * places,
        dragon_covers=tuple(range(dragon_places)),
        dragon_spot=(0, 0, 0) if dragon_places else None,
    )
    return Rules(scene.replace(board=scene.board.replace(areas={**scene.board.areas, area: resized})))


class Play:
    """A game in the heroes' first main phase, with every hero Aggressive and all gems in Reserve."""

    def __init__(self, areas=None, rules=None, *, cautious=()):
        self.rules = rules or conan_rules(*PARKED)
        self.state = self.rules.start()
        self.stances(*cautious)
        for hero in self.rules.heroes:
            self.gems(hero, reserve=self.state.model(hero).life, fatigue=0)
        for model, area in (areas or {}).items():
            self.state = self.state.with_model(model, area=area)

    def stances(self, *cautious):
        while self.state.step == Step.STANCE:
            hero = self.rules.legal(self.state)[0].actor
            self.do(Kind.CAUTIOUS if hero in cautious else Kind.AGGRESSIVE)
        return self

    def gems(self, owner, **zones):
        gems = self.state.gems_of(owner).replace(**zones)
        self.state = self.state.with_gems(owner, gems)
        if owner in self.rules.heroes:
            self.state = self.state.with_model(owner, life=gems.alive)
        return self

    def give(self, hero, *cards):
        for card in cards:
            if self.state.card(card).place == "deck":
                self.state = self.state.replace(chests=self.state.chests[1:])
            self.state = self.state.with_card(card, "hero", hero)
        return self

    def kill(self, *units):
        for unit in units:
            self.state = river.flip_dead_tile(
                self.rules, self.state.with_model(unit, area=None, life=0), unit
            )
        return self

    def offered(self, kind, actor=None, **fields):
        wanted = {"kind": kind, **({"actor": actor} if actor else {}), **fields}.items()
        return [a for a in self.rules.legal(self.state) if all(getattr(a, k) == v for k, v in wanted)]

    def find(self, kind, actor=None, **fields):
        (action,) = self.offered(kind, actor, **fields)
        return action

    def _become(self, state):
        self.rules.check(state)
        self.state = state
        return self

    def do(self, kind, actor=None, **fields):
        return self._become(self.rules.apply(self.state, self.find(kind, actor, **fields)))

    def show(self, *values):
        """The dice in the air land on these numbers of successes."""
        dice = [self.state.roll.dice[index] for index in self.rules.chance(self.state).dice]
        faces = [self.rules.faces[die.colour].index(value) for die, value in zip(dice, values, strict=True)]
        return self._become(self.rules.rolled(self.state, faces))

    def roll(self, total):
        """A new roll comes to this total, and is kept."""
        values = []
        for die in self.state.roll.dice:
            values.append(min(total - sum(values), max(self.rules.faces[die.colour])))
        assert sum(values) == total
        self.show(*values)
        return self.do(Kind.ACCEPT) if self.state.step == Step.REROLL else self

    def unguarded(self, total=None):
        """Rolls an attack, if there is one to roll; the defender does not guard, and any armour fails."""
        if total is not None:
            self.roll(total)
        if self.state.step == Step.GUARD:
            self.do(Kind.DECLINE)
            if self.state.step == Step.THROW and self.state.deed.power is not None:
                self.roll(0)
        return self

    def draw(self, card):
        return self._become(self.rules.drew(self.state, card))

    def activate(self, tile):
        """Ends the heroes' turn if need be."""
        if self.state.side == "heroes":
            self.do(Kind.END_TURN)
        return self.do(Kind.ACTIVATE, tile=tile)

    def next_round(self, *cautious):
        if self.state.side == "heroes":
            self.do(Kind.END_TURN)
        return self.do(Kind.END_TURN).stances(*cautious)

    def mp(self, model, area):
        """What the move costs, or None if it is not offered."""
        return next((move.mp for move in self.offered(Kind.MOVE, model, area=area)), None)

    def targets(self, kind, actor=None, **fields):
        return {action.target for action in self.offered(kind, actor, **fields)}

    def life(self, model):
        return self.state.model(model).life

    def zones(self, owner):
        gems = self.state.gems_of(owner)
        return gems.reserve, gems.fatigue, gems.wounds, dict(gems.boxes)

    @property
    def pool(self):
        return " ".join(die.colour + "*" * die.star for die in self.state.roll.dice)
