"""The arguments that several commands share."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from enum import StrEnum
from functools import update_wrapper
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from sim import registry
from sim.engine import Engine
from sim.errors import InputError
from sim.lab.requests import ENGINE_HELP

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
EngineChoice = Annotated[Engine | None, typer.Option("--engine", case_sensitive=False, help=ENGINE_HELP)]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Record = Annotated[Path | None, typer.Option(metavar="FILE", help="Record into this new file.")]
QualityChoice = Annotated[
    Quality, typer.Option(case_sensitive=False, help="auto is high on a GPU, and low on software GL.")
]
SavedQuality = Annotated[
    Quality | None,
    typer.Option(
        case_sensitive=False, help="In place of the saved one. auto is high on a GPU, and low on software GL."
    ),
]


class GameFlag(NamedTuple):
    """A flag that is short for one of a game's scene keys. The game lists it in `FLAGS`, in its `cli.py`."""

    name: str
    key: str
    help: str
    # This is the error for a scene without the key. {source} is the scene as typed, and {name} is its name.
    refusal: str
    # A flag with a range takes a number within it. Any other is a switch, which sets the key to this value.
    takes: range | bool
    play_only: bool = False  # Only the commands in which people play have such a flag.

    def parameter(self) -> Parameter:
        """Return the parameter from which Typer makes this flag. Its default is None."""
        kind: object
        if isinstance(self.takes, range):
            low, high = self.takes[0], self.takes[-1]
            kind, option = int | None, typer.Option(self.name, min=low, max=high, metavar="N", help=self.help)
        else:
            kind, option = bool | None, typer.Option(self.name, help=self.help)
        keyword = self.name.removeprefix("--").replace("-", "_")
        return Parameter(keyword, Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option])


class GivenFlag(NamedTuple):
    """A game's flag that the user has typed, with its number or else True."""

    flag: GameFlag
    typed: int

    @property
    def value(self) -> int:
        """The value that it gives its scene key."""
        return self.typed if isinstance(self.flag.takes, range) else self.flag.takes

    @property
    def override(self) -> str:
        """The flag as the `key=value` text that `--set` takes."""
        return f"{self.flag.key}={str(self.value).lower()}"

    def __str__(self) -> str:
        return f"{self.flag.name} {self.typed}" if isinstance(self.flag.takes, range) else self.flag.name


# `with_game_flags` replaces a command's parameter of either type by the flags that the games declare.
SceneFlags = Annotated[Sequence[GivenFlag], "without those that are for play only"]
PlayFlags = Annotated[Sequence[GivenFlag], "with those that are for play only"]


def with_game_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Return a command that has the games' flags in place of its `SceneFlags` or `PlayFlags` parameter."""
    own = list(signature(command).parameters.values())
    slot = next((each for each in own if each.annotation in (SceneFlags, PlayFlags)), None)
    if slot is None:
        return command
    flags: list[GameFlag] = list(registry.gathered("cli", "FLAGS"))
    added = {flag: flag.parameter() for flag in flags if slot.annotation == PlayFlags or not flag.play_only}

    def run(**arguments: Any) -> None:
        typed = {flag: arguments.pop(parameter.name) for flag, parameter in added.items()}
        given = [GivenFlag(flag, value) for flag, value in typed.items() if value is not None]
        command(**arguments, **{slot.name: given})

    parameters = [
        parameter.replace(kind=Parameter.KEYWORD_ONLY)
        for each in own
        for parameter in (added.values() if each is slot else [each])
    ]
    update_wrapper(run, command)
    vars(run)["__signature__"] = Signature(parameters)
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def scene_from(
    source: str, overrides: list[str] | None, flags: Sequence[GivenFlag] = (), engine: Engine | None = None
) -> "Scene":
    """Load a scene with its `--set`, the games' flags and `--engine`.

    Raises:
        InputError: if the scene is faulty or lacks a flag's key, or this computer lacks its engine.
    """
    from sim.scene.load import load_scene, value_of, vary

    scene = load_scene(source, overrides or ())
    for given in flags:
        flag = given.flag
        if value_of(scene, flag.key) is None:
            raise InputError(flag.refusal.format(source=source, name=scene.name))
        scene = vary(scene, {flag.key: given.value})
    return scene.on_engine(engine)


def picture_size(text: str) -> tuple[int, int]:
    """Return the width and height in pixels that a `--size` such as 1280x720 gives."""
    found = re.fullmatch(r"(\d{1,5})[x×](\d{1,5})", text.strip().lower())
    if not found or not all(int(side) in _PICTURE_SIDES for side in found.groups()):
        raise InputError(f"--size {text} must be like 1280x720, with each side from 64 to 4096.")
    return int(found[1]), int(found[2])


def given_or_free(out: Path | None, default: Path) -> AbstractContextManager[Path]:
    """Return a context manager that yields `out`, or if that is None, a free name like the default."""
    from sim.files.writing import claimed_name

    return claimed_name(default) if out is None else nullcontext(out)


def suffix_of(out: Path, allowed: tuple[str, ...], flag: str = "--out") -> str:
    """Check an output's suffix and folder before any slow work, and return the suffix in lower case."""
    if out.suffix.lower() not in allowed:
        raise InputError(f"{flag} {out} must end in {' or '.join(allowed)}.")
    if not out.parent.is_dir():
        raise InputError(f"Cannot write {out}: there is no folder {out.parent}.")
    return out.suffix.lower()
