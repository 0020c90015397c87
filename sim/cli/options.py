"""The arguments that several commands share."""

import math
import re
from contextlib import AbstractContextManager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sim.errors import InputError

if TYPE_CHECKING:
    from sim.lab.workers import Spread
    from sim.scene.schema import Scene

DEFAULT_SCENE = "dreaming-dragon"
_PICTURE_SIDES = range(64, 4097)


class Quality(StrEnum):
    AUTO = "auto"
    LOW = "low"
    HIGH = "high"


def finite(value: float) -> float:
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
MOST_JOBS = 100_000


def spread_over(workers: int | None, scheduler: str | None, jobs: int) -> "AbstractContextManager[Spread]":
    from sim.lab.cluster import cluster_workers
    from sim.lab.workers import local_workers

    return local_workers(workers, jobs) if scheduler is None else cluster_workers(scheduler)


def scene_from(name: str, overrides: list[str] | None, eggs: int | None = None) -> "Scene":
    from sim.scene.load import load_scene
    from sim.scene.schema import DragonScene

    scene = load_scene(name, overrides or ())
    if eggs is None:
        return scene
    if not isinstance(scene, DragonScene):
        raise InputError(f"{name} has no eggs. Leave out --eggs.")
    return scene.but(eggs=scene.eggs.but(count=eggs))


def picture_size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,5})[x×](\d{1,5})", text.strip().lower())
    if not found or not all(int(side) in _PICTURE_SIDES for side in found.groups()):
        raise InputError(f"--size {text} must be like 1280x720, with each side from 64 to 4096.")
    return int(found[1]), int(found[2])


def suffix_of(out: Path, allowed: tuple[str, ...], flag: str = "--out") -> str:
    """Checks an output's name before any slow work is done for it."""
    if out.suffix.lower() not in allowed:
        raise InputError(f"{flag} {out} must end in {' or '.join(allowed)}.")
    if not out.parent.is_dir():
        raise InputError(f"Cannot write {out}: there is no folder {out.parent}.")
    return out.suffix.lower()
