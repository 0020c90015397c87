"""The keys of a Conan board: its areas, how they join, and where things stand in them."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sim.frozen import Frozen

MAX_AREAS = 99

AreaNumber = Annotated[int, Field(ge=1, le=MAX_AREAS)]
Areas = Annotated[tuple[AreaNumber, ...], Field(max_length=MAX_AREAS)]
Coordinate = Annotated[float, Field(ge=-1000, le=1000)]
Point = tuple[Coordinate, Coordinate]  # mm east and north of the board's middle
Crossing = Literal["borders", "flaps", "boulders", "walls", "stone_walls"]

CROSSINGS: tuple[Crossing, ...] = ("borders", "flaps", "boulders", "walls", "stone_walls")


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
    sees: Areas = ()  # besides itself
    dot_mm: Point
    outline_mm: Annotated[tuple[Point, ...], Field(min_length=3, max_length=200)]
    spots_mm: Annotated[tuple[Point, ...], Field(min_length=1, max_length=60)]  # one for each base that fits
    cache_mm: Point  # where a chest stands and dropped cards lie
    # Where the Dragon stands, and its heading in degrees; None if it can only pass through.
    dragon_spot: tuple[Coordinate, Coordinate, float] | None = None
    dragon_covers: tuple[Annotated[int, Field(ge=0)], ...] = ()  # the spots that it then takes, from 0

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
