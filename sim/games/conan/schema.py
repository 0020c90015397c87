"""The keys of a Conan scene: its board, scenario and table. docs/conan-rules.md describes them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from sim.engine.layout import TABLE, Colour
from sim.frozen import Frozen
from sim.scene.schema import Scene, check_materials

MAX_AREAS = 99
MOST_GEMS, MOST_LIFE, MOST_CARRIED = 20, 40, 6
MOST_LISTED = 8  # of a tile's models, the chests, the deck's cards and the areas for reinforcements

AreaNumber = Annotated[int, Field(ge=1, le=MAX_AREAS)]
Areas = Annotated[tuple[AreaNumber, ...], Field(max_length=MAX_AREAS)]
Coordinate = Annotated[float, Field(ge=-1000, le=1000)]
Point = tuple[Coordinate, Coordinate]  # mm east and north of the board's middle
Crossing = Literal["borders", "flaps", "boulders", "walls", "stone_walls"]

CROSSINGS: tuple[Crossing, ...] = ("borders", "flaps", "boulders", "walls", "stone_walls")

EVENT = "event"  # the River's one tile that has no models
DRAGON_FIGURE = "marches-dragon"
RIVER_SLOTS = 8
DIE_NAMES = ("R", "R*", "O", "O*", "Y", "Y*")

Figure = Literal[
    "conan", "belit", "pelias", "zogar-sag", "pict-hunter", "pict-warrior", "pict-archer", "marches-dragon"
]
TileSkill = Literal[
    "blocking",
    "climb",
    "concentration",
    "evasive",
    "jinx",
    "leadership",
    "leap",
    "spell-caster",
    "swimming",
    "untouchable",
    "wall-wrecker",
]
Skill = Literal[TileSkill, "ambidextrous", "attack-from-beyond", "circular-strike"]
SpellId = Literal["teleportation", "withering", "eel-skin", "sets-bite", "magical-dizziness"]

CONAN_DRAGON = "conan-dragon"
_CONAN_TABLE_MM = 1500


class Area(Frozen):
    """One area of the board: its outline, its neighbours, what it sees and where models stand in it."""

    name: Annotated[str, Field(min_length=1, max_length=80)]
    kind: Literal["yard", "outside", "wooden-hut", "stone-hut"] = "yard"
    # Each neighbour is in one of these five lists, and lists this area in the same one.
    borders: Areas = ()
    flaps: Areas = ()
    boulders: Areas = ()
    walls: Areas = ()  # wooden: Wall Wrecker and Teleportation cross them
    stone_walls: Areas = ()  # only Teleportation crosses them
    sees: Areas = ()  # The other areas that can be seen from this one.
    dot_mm: Point
    outline_mm: Annotated[tuple[Point, ...], Field(min_length=3, max_length=200)]
    spots_mm: Annotated[tuple[Point, ...], Field(min_length=1, max_length=60)]  # one for each base that fits
    cache_mm: Point  # where a chest stands and dropped cards lie
    # Where the Dragon stands, and its heading in degrees; None if it can only pass through.
    dragon_spot: tuple[Coordinate, Coordinate, float] | None = None
    # The indices of the spots that the Dragon covers when it stands here.
    dragon_covers: tuple[Annotated[int, Field(ge=0)], ...] = ()

    @property
    def capacity(self) -> int:
        """The number of ordinary bases that fit in the area."""
        return len(self.spots_mm)

    @property
    def is_hut(self) -> bool:
        """Whether the area is a hut, of wood or of stone."""
        return self.kind.endswith("hut")

    def holds(self, x: float, y: float) -> bool:
        """Say whether a point, in mm, is inside the area's outline."""
        edges = zip(self.outline_mm, (*self.outline_mm[1:], self.outline_mm[0]), strict=True)
        crossed = sum(
            (ay > y) != (by > y) and x < ax + (bx - ax) * (y - ay) / (by - ay) for (ax, ay), (bx, by) in edges
        )
        return crossed % 2 == 1

    def neighbours(self) -> Iterator[tuple[int, Crossing]]:
        """Yield each neighbour's number, and what must be crossed to reach it."""
        for crossing in CROSSINGS:
            for number in getattr(self, crossing):
                yield number, crossing

    @model_validator(mode="after")
    def _dragon_fits(self) -> Self:
        if (
            bool(self.dragon_spot) != bool(self.dragon_covers)
            or max((0, *self.dragon_covers)) >= self.capacity
        ):
            raise ValueError("dragon_spot needs dragon_covers, which numbers some of spots_mm from 0")
        return self


class Board(Frozen):
    """The board's areas, by number."""

    areas: Annotated[dict[AreaNumber, Area], Field(min_length=1)]

    def area_at(self, x: float, y: float) -> int | None:
        """Return the number of the area that holds a point, in mm, or None if none does."""
        return next((number for number, area in self.areas.items() if area.holds(x, y)), None)

    @model_validator(mode="after")
    def _areas_agree(self) -> Self:
        for number, area in self.areas.items():
            joined = [other for other, _ in area.neighbours()]
            if unknown := {*joined, *area.sees} - self.areas.keys():
                raise ValueError(f"area {number} names area {min(unknown)}, which is not on the board")
            if len({number, *joined}) <= len(joined):
                raise ValueError(f"area {number} lists itself, or a neighbour twice")
            for other, crossing in area.neighbours():
                if number not in getattr(self.areas[other], crossing):
                    raise ValueError(
                        f"area {number} has {other} in {crossing}; add {number} to {other}'s too"
                    )
        return self


def _dice(fewest: int, most: int) -> AfterValidator:
    def checked(text: str) -> str:
        dice = text.upper().split()
        if not fewest <= len(dice) <= most or not set(dice) <= set(DIE_NAMES):
            count = "one die" if most == 1 else f'up to {most} dice, such as "R* Y"'
            raise ValueError(f"give {count}; the dice are {', '.join(DIE_NAMES)}")
        return " ".join(dice)

    return AfterValidator(checked)


Id = Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{0,39}$")]
Title = Annotated[str, Field(min_length=1, max_length=40)]
OneDie = Annotated[str, _dice(1, 1)]
CardDice = Annotated[str, _dice(0, 4)]
TileDice = Annotated[str, _dice(0, 8)]
Small = Annotated[int, Field(ge=0, le=10)]
GemCount = Annotated[int, Field(ge=0, le=MOST_GEMS)]
Load = Annotated[int, Field(ge=0, le=40)]
Successes = Annotated[int, Field(ge=0, le=3)]
Faces = Annotated[tuple[Successes, ...], Field(min_length=6, max_length=6)]
TurnNumber = Annotated[int, Field(ge=1, le=15)]
Recovery = Annotated[tuple[GemCount, ...], Field(min_length=1, max_length=6)]


class Dice(Frozen):
    """The successes on each die's six faces."""

    red: Faces
    orange: Faces
    yellow: Faces

    @property
    def by_letter(self) -> dict[str, tuple[int, ...]]:
        """The faces of each die, keyed by R, O and Y."""
        return {"R": self.red, "O": self.orange, "Y": self.yellow}


class ActionBox(Frozen):
    """A box on a hero's sheet, where gems are spent to roll dice for one kind of action."""

    die: OneDie  # rolled once for each gem
    limit: Small  # gems in one turn


class HeroSheet(Frozen):
    """A hero's printed figures and skills, and the gems and cards that the hero starts with."""

    name: Title
    figure: Figure
    colour: Colour
    gems: Annotated[int, Field(ge=1, le=MOST_GEMS)]
    fatigue: GemCount  # how many of them start in Fatigue
    melee: ActionBox
    ranged: ActionBox
    manipulation: ActionBox
    guard: OneDie
    movement: Small
    move_limit: Small
    max_load: Load
    slowed_at: Annotated[tuple[Load, ...], Field(max_length=4)] = ()  # each load reached costs 1 base MP
    skills: tuple[Skill, ...] = ()
    skills_off_at: dict[Skill, Load] = Field(default_factory=dict)
    equipment: Annotated[tuple[Id, ...], Field(max_length=MOST_CARRIED)] = ()
    spells: tuple[SpellId, ...] = ()

    @model_validator(mode="after")
    def _has_the_gems(self) -> Self:
        if self.fatigue > self.gems:
            raise ValueError(f"fatigue is {self.fatigue}, but the hero has only {self.gems} gems")
        return self


class Equipment(Frozen):
    """An equipment card: its encumbrance, and the dice that it adds to each kind of roll."""

    name: Title
    encumbrance: Small
    melee: CardDice = ""
    ranged: CardDice = ""
    thrown: bool = False  # a ranged attack leaves it in the target's area
    guard: CardDice = ""
    shield: bool = False  # its guard dice also count against ranged attacks and spells
    armour: CardDice = ""
    special: Literal["javelin", "fetish", "elixir"] | None = None

    @property
    def is_weapon(self) -> bool:
        """Whether the card adds dice to a melee or ranged attack."""
        return bool(self.melee or self.ranged)


class Spell(Frozen):
    """A spell card: its cost, its limit of gems in one turn, and any dice that it rolls."""

    name: Title
    cost: Annotated[int, Field(ge=1, le=10)]  # Teleportation costs this for each step.
    limit: GemCount | None = None
    dice: CardDice = ""


class RiverTile(Frozen):
    """A unit tile in the River, with the figures that all its models have."""

    name: Title
    model_name: Title | None = None  # The name of one model, if the tile has several.
    figure: Figure
    colour: Colour
    life: Annotated[int, Field(ge=1, le=MOST_LIFE)] = 1
    movement: Small
    armour: Small
    melee: TileDice = ""
    ranged: TileDice = ""
    skills: tuple[TileSkill, ...] = ()
    spells: tuple[SpellId, ...] = ()
    reinforcement_cost: Annotated[int, Field(ge=1, le=10)] | None = None


class Overlord(Frozen):
    """The Overlord's starting gems and River, and the limits and costs of the Overlord's turn."""

    reserve: GemCount
    fatigue: GemCount
    recovery: GemCount
    guard: OneDie
    river: Annotated[tuple[Id, ...], Field(min_length=1, max_length=RIVER_SLOTS)]
    activations: Annotated[int, Field(ge=1, le=4)]
    dredge_cost: Small
    reinforcement_points: Small


class Scenario(Frozen):
    """The scenario's own numbers: its length, recovery, chests, poison and terrain costs."""

    last_turn: TurnNumber
    aggressive_recovery: Recovery  # with no hero dead, one dead, and so on
    cautious_recovery: Recovery
    unarmed_penalty: Small
    attack_from_beyond: CardDice
    chest_difficulty: Small
    deck: Annotated[tuple[Id, ...], Field(max_length=MOST_LISTED)]
    poison_tokens: Small
    poison_limit: Small
    poison_shed_on: Annotated[tuple[TurnNumber, ...], Field(max_length=15)]
    flap_mp: Small  # This and the next two costs are added to the 1 MP of crossing a border.
    boulder_mp: Small
    wall_mp: Small

    @model_validator(mode="after")
    def _poison_is_within_its_limit(self) -> Self:
        if self.poison_tokens > self.poison_limit:
            raise ValueError(f"poison_tokens is over poison_limit, {self.poison_limit}")
        return self


class StartingAreas(Frozen):
    """The areas where things start. A tile has as many models as it has areas here."""

    heroes: dict[Id, AreaNumber]
    tiles: dict[Id, Annotated[tuple[AreaNumber, ...], Field(min_length=1, max_length=MOST_LISTED)]]
    chests: Annotated[tuple[AreaNumber, ...], Field(max_length=MOST_LISTED)]
    reinforcements: Annotated[tuple[AreaNumber, ...], Field(max_length=MOST_LISTED)]


def numbered(kinds: Iterable[str]) -> list[str]:
    """Return unique ids for models or cards: a kind that repeats becomes kind-1, kind-2 and so on."""
    kinds = list(kinds)
    return [
        f"{kind}-{kinds[: index + 1].count(kind)}" if kinds.count(kind) > 1 else kind
        for index, kind in enumerate(kinds)
    ]


class Sections(Frozen):
    """All of a Conan scene that the rules read."""

    board: Board
    dice: Dice
    scenario: Scenario
    overlord: Overlord
    heroes: Annotated[dict[Id, HeroSheet], Field(min_length=1, max_length=4)]
    equipment: Annotated[dict[Id, Equipment], Field(max_length=40)]
    spells: dict[SpellId, Spell]
    tiles: dict[Id, RiverTile]
    setup: StartingAreas

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        # Each check relies on those before it, so only the first fault is looked for.
        for faults in (self._unknown_names(), self._roster_faults(), self._setup_faults()):
            for fault in faults:
                raise ValueError(fault)
        return self

    def _unknown_names(self) -> Iterator[str]:
        uses: list[tuple[str, Iterable[str], str]] = [("scenario.deck", self.scenario.deck, "equipment")]
        for key, hero in self.heroes.items():
            uses += [(f"heroes.{key}", hero.equipment, "equipment"), (f"heroes.{key}", hero.spells, "spells")]
        uses += [(f"tiles.{key}", tile.spells, "spells") for key, tile in self.tiles.items()]
        for user, names, section in uses:
            for name in names:
                if name not in getattr(self, section):
                    yield f"{user} names {name!r}, which is not defined; add a [{section}.{name}] section"
        for key, listed, needed in (
            ("setup.heroes", self.setup.heroes, [*self.heroes]),
            ("setup.tiles", self.setup.tiles, [*self.tiles]),
            ("overlord.river", self.overlord.river, [*self.tiles, EVENT]),
        ):
            if sorted(listed) != sorted(needed):
                yield f"{key} must list each of these once: {', '.join(needed)}"

    def _roster_faults(self) -> Iterator[str]:
        for spell in ("withering", "sets-bite"):
            if spell in self.spells and not self.spells[spell].dice:
                yield f'spells.{spell} needs dice, such as "O O"'
        dragons = [key for key, tile in self.tiles.items() if tile.figure == DRAGON_FIGURE]
        if len(dragons) != 1 or len(self.setup.tiles[dragons[0]]) != 1:
            yield f'exactly one tile needs figure = "{DRAGON_FIGURE}", and one area in setup.tiles'
        cards = list(self.scenario.deck)
        for key, hero in self.heroes.items():
            cards += hero.equipment
            if hero.figure == DRAGON_FIGURE:
                yield f"heroes.{key} cannot be the Dragon; choose another figure"
            if sum(self.equipment[card].encumbrance for card in hero.equipment) > hero.max_load:
                yield f"heroes.{key} starts with equipment heavier than its max_load, {hero.max_load}"
        units = numbered(key for key, areas in self.setup.tiles.items() for _ in areas)
        ids = [
            *self.heroes,
            *{*self.tiles, *units},
            *{*self.equipment, *numbered(cards)},
            *self.spells,
            EVENT,
        ]
        for names in (ids, units, numbered(cards)):
            for name, count in sorted(Counter(names).items()):
                if count > 1:
                    yield f"two things have the id {name!r}; rename one"

    def _setup_faults(self) -> Iterator[str]:
        setup, areas = self.setup, self.board.areas
        occupied = [*setup.heroes.values(), *(area for many in setup.tiles.values() for area in many)]
        for number in (*occupied, *setup.chests, *setup.reinforcements):
            if number not in areas:
                yield f"setup names area {number}, which is not on the board"
        if len(set(setup.chests)) < len(setup.chests):
            yield "setup.chests lists an area twice; an area holds one chest"
        if len(setup.chests) > len(self.scenario.deck):
            yield f"setup.chests has {len(setup.chests)} chests; give scenario.deck a card for each"
        lair = next(setup.tiles[key][0] for key, tile in self.tiles.items() if tile.figure == DRAGON_FIGURE)
        if not areas[lair].dragon_spot:
            yield f"the Dragon does not fit in area {lair}; start it in one that has a dragon_spot"
        for number, taken in Counter(occupied + [lair] * (len(areas[lair].dragon_covers) - 1)).items():
            if taken > areas[number].capacity:
                yield f"setup needs {taken} places in area {number}, which has {areas[number].capacity}"


class ConanScene(Sections, Scene):
    """A validated scene file whose game is Conan."""

    game: Literal["conan"]
    referee: bool = True  # false is free mode: no rule is enforced

    def names_in_use(self) -> dict[str, set[str]]:
        """Return the equipment and the spells that are held by anyone, or lie in a chest."""
        heroes = self.heroes.values()
        return {
            "equipment": {*self.scenario.deck, *(card for hero in heroes for card in hero.equipment)},
            "spells": {
                *(spell for hero in heroes for spell in hero.spells),
                *(spell for tile in self.tiles.values() for spell in tile.spells),
            },
        }

    @model_validator(mode="after")
    def _fits_the_table(self) -> Self:
        check_materials(self, ("miniature", "die", "gem", "card", "tray", TABLE), CONAN_DRAGON)
        if "overlord" in self.heroes:
            raise ValueError("heroes.overlord has the other side's name; rename it")
        if min(self.table.size_mm) < _CONAN_TABLE_MM:
            raise ValueError(f"table.size_mm is too small for this game; give each side {_CONAN_TABLE_MM}")
        return self
