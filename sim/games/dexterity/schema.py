"""The keys of a dexterity scene. docs/scenes.md describes them."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from sim.engine.layout import JAWS, TABLE, WIDEST_GAP_MM, PincherSettings
from sim.frozen import Frozen
from sim.games.dexterity.rules import Kind, Noun, Rulebook, RuleKeys
from sim.scene.piece_keys import PieceDesign, PlacedPiece, check_pieces
from sim.scene.schema import Scene
from sim.spelling import advice, visible

DEXTERITY = "dexterity"
PINCHER = "pincher"  # This material is the jaws'.
FIXED, LOOSE = "fixed piece", "loose piece"  # A placed piece that names no kind is of one of these.
MAX_PIECES = 200
MAX_KINDS = 12

_THINNING = (0, 1, 0, 0.5, 0, 1)  # Half of the pieces keep their height, so that every layer stands level.
_SHAPE_KEYS = {"box_mm", "sphere_mm", "cylinder_mm", "model"}
_SIZE_KEYS = _SHAPE_KEYS | {"units", "up", "hulls", "mass_g"}

Word = Annotated[str, Field(max_length=24, pattern=r"^\w[\w-]*$")]
Coordinate = Annotated[float, Field(ge=-200, le=200)]
Span = Annotated[float, Field(ge=20, le=400)]


class PartDesign(PieceDesign):
    """A design that may leave its shape and material to a kind, or to the kind's placed pieces."""

    material: Annotated[str, Field(max_length=80)] = ""

    @property
    def has_a_shape(self) -> bool:
        """Whether it gives a shape of its own."""
        return any(getattr(self, key) for key in _SHAPE_KEYS)

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if self.has_a_shape:
            self.check_shape()
        return self

    def written(self, keys: Collection[str]) -> dict[str, Any]:
        """Return those of some keys that have a value."""
        return {key: value for key in keys if (value := getattr(self, key)) not in (None, "")}


class KindKeys(PartDesign):
    """A `[kinds.NAME]` table: what its pieces are, how many are dealt, and what they score."""

    plural: Annotated[str, Field(min_length=1, max_length=30)] | None = None
    count: Annotated[int, Field(ge=0, le=MAX_PIECES)] = 0
    take: Annotated[int, Field(ge=0, le=1000)] | None = None
    fall: Annotated[int, Field(ge=-1000, le=1000)] = 0
    thinner_mm: Annotated[float, Field(ge=0, le=5)] = 0  # Some dealt boxes are thinner, by up to this much.

    def design_of(self, number: int) -> Self:
        """Return the design of one of the dealt pieces."""
        if not (self.box_mm and self.thinner_mm):
            return self
        *sides, height = self.box_mm
        return self.replace(box_mm=(*sides, height - self.thinner_mm * _THINNING[number % len(_THINNING)]))

    @model_validator(mode="after")
    def _can_be_thinned(self) -> Self:
        if self.thinner_mm and not (self.box_mm and self.thinner_mm < self.box_mm[2] / 4):
            raise ValueError("thinner_mm needs a box_mm whose height is over four times as much")
        return self

    @model_validator(mode="after")
    def _can_be_dealt(self) -> Self:
        if self.count:
            self.check_shape()
            if not self.material:
                raise ValueError('material is missing; add one, such as material = "plastic"')
        return self


class GamePiece(PartDesign, PlacedPiece):
    """A placed piece. One that has a kind takes from it whatever it does not give itself."""

    kind: Word | None = None

    @model_validator(mode="after")
    def _fits_a_game(self) -> Self:
        if self.starts_moving:
            raise ValueError("this game starts at rest; remove velocity_mm_s and spin_deg_s")
        if self.fixed and self.kind:
            raise ValueError("a fixed piece can neither be taken nor fall; remove kind, or fixed")
        return self

    def completed(self, kind: KindKeys) -> Self:
        """Return the piece with the keys that it takes from its kind."""
        shared = ("material", "colour", *(() if self.has_a_shape else _SIZE_KEYS))
        scale = self.scale * (1 if self.has_a_shape else kind.scale)
        return self.replace(**kind.written(shared) | self.written(shared), scale=scale)


class Dealing(Frozen):
    """How a piece that is not round finds its place in the heap. The defaults make a thin, even layer."""

    # It is laid wholly within this fraction of the oval's radius, so a smaller one makes a higher heap.
    spread: Annotated[float, Field(ge=0.2, le=1)] = 0.95
    # It goes to the lowest of this many random places, so more of them make a flatter heap.
    tries: Annotated[int, Field(ge=1, le=64)] = 16
    # It is rolled by up to this angle and pitched by up to half, so that its limbs dip into those below.
    lean_deg: Annotated[float, Field(ge=0, le=90)] = 50


class Heap(Dealing):
    """The `[heap]` table: the oval into which pieces are dealt, and how they are dealt."""

    centre_mm: tuple[Coordinate, Coordinate] = (0, 0)
    size_mm: tuple[Span, Span] = (150, 150)


class TowerKeys(Frozen):
    """The `[tower]` table: where pieces are dealt as crossed layers, in place of a heap."""

    centre_mm: tuple[Coordinate, Coordinate] = (0, 0)


class PincherKeys(PincherSettings):
    """The `[pincher]` table. By default the pincher is quick enough to follow a jerk of the mouse."""

    speed_mm_s: Annotated[float, Field(ge=20, le=1200)] = 1000
    acceleration_mm_s2: Annotated[float, Field(ge=100, le=40_000)] = 30_000
    push_force_n: Annotated[float, Field(ge=0.2, le=5)] = 1.2
    # The keys below are those of `PincherDesign`. Any that is left out is chosen to suit the game.
    level: bool | None = None
    gap_mm: Annotated[float, Field(ge=5, le=WIDEST_GAP_MM)] | None = None
    reach_mm: Annotated[float, Field(ge=50, le=1000)] | None = None
    stiffness_n_mm: Annotated[float, Field(ge=0.01, le=5)] | None = None


class DexterityScene(Scene):
    """A whole scene file of a dexterity game."""

    game: Literal["dexterity"]
    pieces: Annotated[tuple[GamePiece, ...], Field(max_length=MAX_PIECES)] = ()
    kinds: Annotated[dict[Word, KindKeys], Field(max_length=MAX_KINDS)] = Field(default_factory=dict)
    heap: Heap = Heap()
    tower: TowerKeys | None = None
    rules: RuleKeys = RuleKeys()
    pincher: PincherKeys = PincherKeys()

    @property
    def placed(self) -> list[GamePiece]:
        """The placed pieces, each with what it takes from its kind."""
        return [piece.completed(self.kinds[piece.kind]) if piece.kind else piece for piece in self.pieces]

    @property
    def dealt(self) -> dict[str, tuple[str, ...]]:
        """The names of the pieces that are dealt into the heap, by kind and in the order of dealing."""
        return {
            key: tuple(f"{key}-{number + 1:02}" for number in range(kind.count))
            for key, kind in self.kinds.items()
            if kind.count
        }

    @property
    def is_tower(self) -> bool:
        """Whether the game is played from the side, with a level pincher."""
        level = self.pincher.level
        return (self.tower is not None or self.rules.then == "stack") if level is None else level

    @property
    def loose_piece_count(self) -> int:
        """The number of pieces that can fall."""
        return sum(not piece.fixed for piece in self.pieces) + sum(map(len, self.dealt.values()))

    @property
    def rulebook(self) -> Rulebook:
        """The scene's rules, and each kind that has any pieces."""
        kinds, dealt = [], self.dealt
        for key, kind in (self.kinds | {LOOSE: KindKeys()}).items():
            placed = (each.name for each in self.pieces if not each.fixed and (each.kind or LOOSE) == key)
            if pieces := (*placed, *dealt.get(key, ())):
                word = key.replace("-", " ")
                noun = Noun(word, visible(kind.plural or "") or f"{word}s")
                kinds.append(Kind(key, noun, pieces, kind.take, kind.fall))
        return Rulebook(tuple(kinds), self.rules, self.is_tower, "the tower" if self.is_tower else "the pile")

    @property
    def blurb(self) -> str:
        """The first paragraph of the rules' text."""
        return "".join(self.rules.paragraphs[:1])

    def names_in_use(self) -> dict[str, set[str]]:
        """Return the materials of the table, the pincher and the pieces."""
        designs = (*self.pieces, *self.kinds.values())
        return {"materials": {TABLE, PINCHER, *(each.material for each in designs if each.material)}}

    @model_validator(mode="after")
    def _makes_a_game(self) -> Self:
        if TABLE in self.kinds:
            raise ValueError(f"a kind cannot be called {TABLE!r}; rename kinds.{TABLE}")
        for piece in self.pieces:
            if piece.kind and piece.kind not in self.kinds:
                fix = advice(piece.kind, self.kinds, "The kinds are") if self.kinds else ""
                raise ValueError(
                    f"{piece.name} is a {piece.kind!r}, but there is no [kinds.{piece.kind}]. {fix}"
                )
        self._check_placed()
        if self.loose_piece_count > MAX_PIECES:
            raise ValueError(f"there are over {MAX_PIECES} loose pieces; lower a kind's count")
        if not self.rulebook.targets:
            raise ValueError(f"there is nothing to take; {self._how_to_have_a_target()}")
        if self.rules.then == "stack" and not self.is_tower:
            raise ValueError('rules.then = "stack" needs a level pincher; remove pincher.level')
        if self.is_tower and self.dealt and self.tower is None:
            raise ValueError("a heap cannot be played from the side; add [tower], or place the pieces")
        return self

    def _check_placed(self) -> None:
        placed, reserved = self.placed, {*JAWS, *(name for names in self.dealt.values() for name in names)}
        for piece in placed:
            if piece.name in reserved:
                raise ValueError(f"the name {piece.name!r} is taken; give each piece its own")
            if not piece.material:
                raise ValueError(f"the piece {piece.name!r} has no material; give one to it or to its kind")
            try:
                piece.check_shape()
            except ValueError as error:
                raise ValueError(f"the piece {piece.name!r}: {error}") from None
        check_pieces(placed, self.materials, {key: self.kinds[key] for key in self.dealt})

    def _how_to_have_a_target(self) -> str:
        if key := next((key for key, kind in self.kinds.items() if kind.take is not None), None):
            return f'raise kinds.{key}.count, or give a placed piece kind = "{key}"'
        if self.kinds:
            return f"give a kind some points, as with kinds.{next(iter(self.kinds))}.take = 1"
        return "add a table such as [kinds.stick], with a shape, a material, a count and take = 1"
