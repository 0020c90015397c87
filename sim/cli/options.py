"""The arguments that several commands share."""

import math
import re
from contextlib import AbstractContextManager, nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sim.errors import InputError

if TYPE_CHECKING:
    from sim.scene.schema import Scene

_PICTURE_SIDES = range(64, 4097)


class Quality(StrEnum):
    """The choices of `--quality`, which trade the picture's detail against speed."""

    AUTO = "auto"
    LOW = "low"
    HIGH = "high"


def finite(value: float) -> float:
    """Return an option's number, refusing NaN and infinity. For use as a Typer callback."""
    if not math.isfinite(value):
        raise typer.BadParameter("it must be a finite number.")
    return value


SEED_OPTION = typer.Option("--seed", min=0, max=2**53, metavar="N", help="The same seed gives the same pile.")

SceneName = Annotated[str, typer.Argument(metavar="SCENE", help="A built-in scene's name, or a TOML file.")]
Seed = Annotated[int, SEED_OPTION]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a scene key; may be repeated.")
]
Eggs = Annotated[int | None, typer.Option(min=0, max=15, metavar="N", help="Play with this many eggs.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Record = Annotated[Path | None, typer.Option(metavar="FILE", help="Record into this new file.")]
QualityChoice = Annotated[
    Quality, typer.Option(case_sensitive=False, help="auto is high on a GPU, and low on software GL.")
]
Workers = Annotated[
    int | None,
    typer.Option(min=1, max=256, metavar="N", help="Processes to use; one for each core by default."),
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use this Dask cluster instead.")]


def scene_from(name: str, overrides: list[str] | None, eggs: int | None = None) -> "Scene":
    """Load a scene with its `--set` and `--eggs`."""
    from sim.scene.load import load_scene

    scene = load_scene(name, overrides or ())
    return (
        scene
        if eggs is None
        else with_flag(scene, "eggs.count", eggs, f"{name} has no eggs. Leave out --eggs.")
    )


def with_flag(scene: "Scene", key: str, value: object, otherwise: str) -> "Scene":
    """Apply a flag that is short for a scene key, or refuse it with a message if there is no such key."""
    from sim.scene.load import value_of, vary

    if value_of(scene, key) is None:
        raise InputError(otherwise)
    return vary(scene, {key: value})


def picture_size(text: str) -> tuple[int, int]:
    """Return the width and height in pixels that a `--size` such as 1280x720 gives."""
    found = re.fullmatch(r"(\d{1,5})[x×](\d{1,5})", text.strip().lower())
    if not found or not all(int(side) in _PICTURE_SIDES for side in found.groups()):
        raise InputError(f"--size {text} must be like 1280x720, with each side from 64 to 4096.")
    return int(found[1]), int(found[2])


def given_or_free(out: Path | None, default: Path) -> AbstractContextManager[Path]:
    """Return what yields the path to write: the user's own, or else a free name like the default."""
    from sim.files.writing import claimed_name

    return claimed_name(default) if out is None else nullcontext(out)


def suffix_of(out: Path, allowed: tuple[str, ...], flag: str = "--out") -> str:
    """Check an output's suffix and folder before any slow work, and return the suffix in lower case."""
    if out.suffix.lower() not in allowed:
        raise InputError(f"{flag} {out} must end in {' or '.join(allowed)}.")
    if not out.parent.is_dir():
        raise InputError(f"Cannot write {out}: there is no folder {out.parent}.")
    return out.suffix.lower()
