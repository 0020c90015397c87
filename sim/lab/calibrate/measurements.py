"""Reads a file of measurements. docs/calibrating.md describes its keys."""

import re
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, stdev
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args

import numpy as np
from pydantic import Field, ValidationError, model_validator

from sim.engine.layout import TABLE, Mass
from sim.errors import InputError
from sim.files.reading import decode_text, describe_os_error, read_bounded
from sim.frozen import Frozen
from sim.registry import DEFAULT_SCENE
from sim.scene.keys import explain, normalise, root_node
from sim.scene.load import find_scene
from sim.scene.schema import Name
from sim.scene.syntax import parse

FORMAT = 1
MAX_MEASUREMENTS = 100
_MAX_FILE_BYTES = 1_000_000

Quantity = Literal["mass_g", "length_mm", "slides_at_deg", "rolls_at_deg", "bounces_to_mm"]
QUANTITIES: tuple[Quantity, ...] = get_args(Quantity)

_SEVERAL = Field(min_length=1, max_length=1000)
_Angles = Annotated[tuple[Annotated[float, Field(ge=0, le=90)], ...], _SEVERAL]


class Measurement(NamedTuple):
    """One quantity of one piece, with each reading that was taken of it."""

    piece: str
    quantity: Quantity
    readings: tuple[float, ...]
    on: str | None = None  # This is the surface's material. A mass or a length has none.
    dropped_from_mm: float | None = None

    @property
    def what(self) -> str:
        """Its name in outputs, such as "egg on table from 300 mm: bounces_to_mm"."""
        surface = f" on {self.on}" if self.on else ""
        drop = f" from {self.dropped_from_mm:g} mm" if self.dropped_from_mm else ""
        return f"{self.piece}{surface}{drop}: {self.quantity}"

    @property
    def mean(self) -> float:
        """The mean of the readings."""
        return fmean(self.readings)

    @property
    def tolerance(self) -> float:
        """The readings' standard deviation, or the error of one careful reading if that is greater."""
        error = {
            "mass_g": 0.02 * self.mean,
            "length_mm": min(0.5, 0.05 * self.mean),
            "slides_at_deg": 1.5,
            "rolls_at_deg": 0.5,
            "bounces_to_mm": max(3, 0.05 * self.mean),
        }[self.quantity]
        return max(error, stdev(self.readings) if len(self.readings) > 1 else 0)

    def repeats_disagree(self, is_round: bool) -> bool:
        """Say whether the readings are too far apart to be of one thing."""
        widest = {
            "mass_g": max(0.25 * self.mean, 0.2),
            "length_mm": max(0.1 * self.mean, 1),
            "slides_at_deg": 10,
            "rolls_at_deg": max(0.5 * self.mean, 4),
            # The bounce of a piece that is not round depends on how it lands.
            "bounces_to_mm": (0.2 if is_round else 0.5) * (self.dropped_from_mm or 0),
        }[self.quantity]
        return max(self.readings) - min(self.readings) > widest


class _Entry(Frozen):
    """A `[[measurements]]` table, which may hold several quantities of one piece."""

    piece: Name
    on: Name = TABLE
    mass_g: Annotated[tuple[Mass, ...], _SEVERAL] = ()
    length_mm: Annotated[tuple[Annotated[float, Field(ge=0.1, le=5000)], ...], _SEVERAL] = ()
    slides_at_deg: _Angles = ()
    rolls_at_deg: _Angles = ()
    dropped_from_mm: Annotated[tuple[Annotated[float, Field(ge=10, le=2000)], ...], _SEVERAL] = ()
    bounces_to_mm: Annotated[tuple[Annotated[float, Field(ge=0, le=10_000)], ...], _SEVERAL] = ()

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        counts = {len(self.dropped_from_mm), len(self.bounces_to_mm)}
        if len(counts) > 1 and 0 in counts:
            raise ValueError("a bounce needs both dropped_from_mm and bounces_to_mm")
        if len(counts) > 1 and 1 not in counts:
            raise ValueError("give one dropped_from_mm, or one for each of bounces_to_mm")
        if not any(getattr(self, quantity) for quantity in QUANTITIES):
            raise ValueError(f"it has no reading; add one of {', '.join(QUANTITIES)}")
        return self

    def measurements(self) -> Iterator[Measurement]:
        """Yield a measurement for each quantity, and for each height from which the piece was dropped."""
        for quantity in QUANTITIES[:-1]:
            if readings := getattr(self, quantity):
                yield Measurement(self.piece, quantity, readings, self.on if "deg" in quantity else None)
        drops, bounces = np.broadcast_arrays(self.dropped_from_mm, self.bounces_to_mm)
        for drop in dict.fromkeys(drops.tolist()):
            readings = tuple(bounces[drops == drop].tolist())
            yield Measurement(self.piece, "bounces_to_mm", readings, self.on, drop)


class _File(Frozen):
    """A whole file of measurements."""

    format: Literal[1]
    scene: Annotated[str, Field(min_length=1, max_length=4096)] = DEFAULT_SCENE
    measurements: Annotated[tuple[_Entry, ...], Field(min_length=1, max_length=MAX_MEASUREMENTS)]


class MeasurementFile(NamedTuple):
    """The measurements in a file, in its order, and the scene that it names."""

    path: Path
    scene: str
    measurements: list[Measurement]

    def scene_path(self) -> Path:
        """Return the file of the scene, or raise InputError if there is none."""
        try:
            return find_scene(self.scene, self.path.parent)
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from None


def read_measurements(path: Path) -> MeasurementFile:
    """Read a file of measurements, or raise InputError that names the key at fault."""
    root = root_node(_File)
    try:
        table = normalise(parse(decode_text(read_bounded(path, _MAX_FILE_BYTES))), root)
        if isinstance(version := table.get("format"), int) and FORMAT < version < 1000:
            raise InputError(f"it is in format {version}; this version reads {FORMAT}. Upgrade it.")
        if isinstance(entries := table.get("measurements"), list):
            table["measurements"] = list(map(_with_lists, entries))
        written = _File.model_validate(normalise(table, root))
    except OSError as error:
        raise InputError(f"Cannot read the measurements {path}: {describe_os_error(error)}.") from error
    except (InputError, ValidationError) as error:
        fault = explain(error.errors()[0], root) if isinstance(error, ValidationError) else str(error)
        fault = re.sub(r"(_g|_mm|_deg)\.\d+", r"\1", fault)  # The user may have written no list.
        raise InputError(f"{path}: {fault}") from None
    measurements = [each for entry in written.measurements for each in entry.measurements()]
    if len(measurements) > MAX_MEASUREMENTS:
        raise InputError(f"{path}: it has over {MAX_MEASUREMENTS} measurements. Use fewer.")
    return MeasurementFile(path, written.scene, measurements)


def _with_lists(entry: Any) -> Any:
    """Return an entry in which each single reading is a list of one."""
    if not isinstance(entry, dict):
        return entry
    return {
        key: value if key in ("piece", "on") or isinstance(value, list) else [value]
        for key, value in entry.items()
    }
