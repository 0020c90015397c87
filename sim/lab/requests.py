"""Declares each lab command's parameters once: type, limits, default and help.

A field of a request becomes a flag of the command, a keyword of the Python function, and a setting that a
study must be resumed with. `tabletop --help` loads this module, so it must import nothing slow.
"""

import math
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import KW_ONLY, dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

from sim.engine import Engine
from sim.errors import InputError
from sim.registry import DEFAULT_SCENE
from sim.spelling import comma_advice, number, shortened

if TYPE_CHECKING:
    from sim.lab.autoplay import Lineup
    from sim.lab.subject import Subject
    from sim.lab.tune.objective import Objective
    from sim.scene.schema import Scene

    SceneSource = str | Path | Scene | Subject
    Players = str | Sequence[str | Callable[..., Any]] | Lineup | None
    OwnObjective = Callable[..., Any] | Objective | None

MOST_JOBS = 100_000
DEFAULT_BEARINGS = 8
DEFAULT_MINUTES = 10
ENGINE_KEY = "physics.engine"
ENGINE_HELP = "In place of the scene's own, which is pybullet by default. rapier is faster."

Direction = Literal["higher", "lower"]


class Option(NamedTuple):
    """The help and limits of a parameter, and how the command line and a study treat it."""

    help: str
    metavar: str | None = None
    least: int | None = None
    most: float = math.inf
    most_as_flag: float | None = None  # The command line has this maximum instead, if it is given.
    flag_type: Any = None  # The command line reads this type, if it cannot read the field's own.
    parse: Callable[[Any], Any] | None = None  # This turns a value of `flag_type` into the field's value.
    pinned: bool = True  # A study refuses to resume if a pinned parameter has changed.
    is_argument: bool = False  # The command line takes it by position, and not as a flag.
    is_flag: bool = True  # Otherwise only Python can give it.


class Parameter(NamedTuple):
    """One field of a request. Its default is `dataclasses.MISSING` if it is required."""

    name: str
    annotation: Any
    default: Any
    option: Option

    @property
    def flag(self) -> str:
        """The name on the command line and in a study, without the leading dashes."""
        return self.name.replace("_", "-")


class Feedback(NamedTuple):
    """Where a running command sends its warnings and its progress."""

    warn: Callable[[str], None] = warnings.warn
    # It is given the number of steps and any way to go faster, and yields the function to call after each.
    # That may be given a new number of steps in all.
    progress: Callable[[int, str], AbstractContextManager[Callable[..., object]]] = lambda *_: nullcontext(
        bool
    )


def require_count(what: str, count: float, least: int = 1, most: float = MOST_JOBS) -> None:
    """Raise InputError unless a number is within its limits."""
    if most == math.inf and not least <= count < most:
        raise InputError(f"{what} must be a number from {least} up.")
    if not least <= count <= most:
        raise InputError(f"{what} must be from {least} to {most:,}, not {count:,}.")


def parse_lists(texts: Sequence[str]) -> dict[str, list[str]]:
    """Return the words that each `--vary KEY=A,B,C` lists for its key, or raise InputError."""
    lists: dict[str, list[str]] = {}
    for text in texts:
        key, _, listing = (part.strip() for part in text.partition("="))
        words = [word.strip() for word in listing.strip("\"'[]").split(",")]
        if not (key and all(words)) or ":" in listing:
            raise InputError(f"--vary {shortened(text)} must be KEY=A,B,C, as in eggs.count=5,10,15.")
        if lists.setdefault(key, words) is not words:
            raise InputError(f"--vary names {key} twice. Give it one list.")
    return lists


def parse_limits(texts: Sequence[str]) -> dict[str, tuple[float, float]]:
    """Return the limits that each `--vary KEY=LOW:HIGH` gives for its key, or raise InputError."""
    limits: dict[str, tuple[float, float]] = {}
    for text in texts:
        key, _, span = text.partition("=")
        ends = [number(end.strip("\"' ")) for end in span.split(":")]
        low, high = ends if len(ends) == 2 else (None, None)
        if low is None or high is None or not -math.inf < low < high < math.inf:
            need = "it must be KEY=LOW:HIGH with LOW below HIGH, as in eggs.count=5:15."
            raise InputError(f"--vary {shortened(text)}: {need} {comma_advice(span)}".strip())
        if key in limits:
            raise InputError(f"--vary names {key} twice. Give it one range.")
        limits[key] = low, high
    return limits


_SEEDS = Option("Seeds count up from --seed.", "N", 1, MOST_JOBS, pinned=False)
_SEED = Option("The same seed gives the same pile.", "N", 0, 2**63 - 1, most_as_flag=2**53, pinned=False)
_STUDY = Option("Keep what is finished here; the same command goes on.", "FILE", pinned=False)
_Bearings = Annotated[int, Option("Tilt and knock each pile so many ways.", "N", 1, 360)]
_Record = Annotated[Path | None, Option("Record into this new file.", "FILE")]


@dataclass(frozen=True)
class BaseRequest:
    """The parameters of a lab command. Making a request raises InputError if one is out of range."""

    def __post_init__(self) -> None:
        for each in self.parameters():
            if each.option.least is not None and (value := getattr(self, each.name)) is not None:
                require_count(f"--{each.flag}", value, each.option.least, each.option.most)

    @classmethod
    def parameters(cls) -> list[Parameter]:
        """Return the parameters, with the command's own before those that it inherits."""
        order = [name for base in cls.__mro__ for name in vars(base).get("__annotations__", ())]
        declared: list[Any] = sorted(fields(cls), key=lambda field: order.index(field.name))
        return [
            Parameter(each.name, each.type.__origin__, each.default, *each.type.__metadata__)
            for each in declared
        ]

    @classmethod
    def in_keywords(cls, message: str) -> str:
        """Return a message with this command's flags respelt as Python keywords, such as `check_piles`."""
        names = {each.flag: each.name for each in cls.parameters()}
        flags = rf"(?<![^\s(])--({'|'.join(names)})(?![\w-]|\.\w)"
        return re.sub(flags, lambda found: f"`{names[found[1]]}`", message)

    def pinned(self) -> dict[str, Any]:
        """Return the parameters that decide a study's results, by flag."""
        return {each.flag: getattr(self, each.name) for each in self.parameters() if each.option.pinned}


@dataclass(frozen=True)
class CalibrateRequest(BaseRequest):
    """Fit a scene's sizes, masses and materials to a file of measurements of a real toy."""

    measurements: Annotated[Path, Option("A TOML file of readings.", "MEASUREMENTS", is_argument=True)]
    _: KW_ONLY
    out: Annotated[Path | None, Option("The scene to write; a new calibrated.toml by default.", "FILE")] = (
        None
    )
    scene: Annotated[
        "SceneSource | None",
        Option("In place of the one that the file names.", "SCENE", flag_type=str | None),
    ] = None
    engine: Annotated[Engine | None, Option(ENGINE_HELP)] = None


@dataclass(frozen=True)
class Request(BaseRequest):
    """The parameters of every command that starts from a scene and a seed."""

    scene: Annotated[
        "SceneSource",
        Option(
            "A built-in scene's name, or a TOML file.", "SCENE", flag_type=str, pinned=False, is_argument=True
        ),
    ] = DEFAULT_SCENE
    _: KW_ONLY
    seed: Annotated[int, _SEED] = 0
    # A study compares the scenes, which hold the engine.
    engine: Annotated[Engine | None, Option(ENGINE_HELP, pinned=False)] = None


@dataclass(frozen=True, kw_only=True)
class ToppleRequest(Request):
    """Tilt or knock one pile until a piece falls."""

    test: Annotated[Literal["tilt", "knock"], Option("Tilt the table, or knock it.")] = "tilt"
    bearing: Annotated[float | None, Option("Anticlockwise from +X; the weakest by default.", "DEG")] = None
    bearings: _Bearings = DEFAULT_BEARINGS
    record: _Record = None


@dataclass(frozen=True, kw_only=True)
class BatchRequest(Request):
    """The parameters of the commands that run many seeds on workers."""

    study: Annotated[Path | None, _STUDY] = None
    workers: Annotated[
        int | None,
        Option(
            "Processes to use; one for each core by default.", "N", 1, 1024, most_as_flag=256, pinned=False
        ),
    ] = None
    scheduler: Annotated[str | None, Option("Use this Dask cluster instead.", "ADDRESS", pinned=False)] = None


@dataclass(frozen=True, kw_only=True)
class AutoplayRequest(BatchRequest):
    """Play a game for each seed from `seed` on, between built-in bots such as "bot:careful" and callables."""

    players: Annotated["Players", Option("As in bot:careful,bot:expert.", "LIST", flag_type=str | None)] = (
        None
    )
    games: Annotated[int, _SEEDS] = 1
    swap_seats: Annotated[bool, Option("Move the bots up a seat after each game.")] = False
    record: _Record = None


@dataclass(frozen=True, kw_only=True)
class _ProcedureRequest(BatchRequest):
    """The parameters that say how each pile is tested."""

    bearings: _Bearings = DEFAULT_BEARINGS
    bot: Annotated[str | None, Option("Games are between two of this bot, or a list of bots.", "KIND")] = None


@dataclass(frozen=True, kw_only=True)
class _SampleRequest(_ProcedureRequest):
    """The parameters that say how many piles are measured, and for which metrics."""

    piles: Annotated[int, _SEEDS] = 10
    metrics: Annotated[
        str | list[str] | None,
        Option("Measure only these, as in tilt_deg,height_mm.", "A,B", flag_type=str | None),
    ] = None


@dataclass(frozen=True, kw_only=True)
class StabilityRequest(_SampleRequest):
    """Build a pile for each seed from `seed` on and measure it, and compare with `against` if it is given."""

    # A study compares the scenes themselves, key by key, so it need not pin their names.
    against: Annotated[
        "SceneSource | None",
        Option("Compare with this, on the same seeds.", "SCENE", flag_type=str | None, pinned=False),
    ] = None
    cross_check: Annotated[bool, Option("Repeat each pile's tests on the other engine.", pinned=False)] = (
        False
    )
    direction: Annotated[
        Direction | None, Option("Ask only whether the second scene is so.", pinned=False)
    ] = None
    until_settled: Annotated[bool, Option("Add piles until every verdict is reached.", pinned=False)] = False
    minutes: Annotated[
        float | None,
        Option(f"Stop --until-settled then; {DEFAULT_MINUTES} by default.", "M", 0, 100_000, pinned=False),
    ] = None


@dataclass(frozen=True, kw_only=True)
class SweepRequest(_SampleRequest):
    """Measure piles at each combination of the values that `vary` lists for one or two dotted keys."""

    vary: Annotated[
        Mapping[str, list[Any]],
        Option("A key and its values; once or twice.", "KEY=A,B,C", flag_type=list[str], parse=parse_lists),
    ]


@dataclass(frozen=True, kw_only=True)
class TuneRequest(_ProcedureRequest):
    """Search each key of `vary` between its two limits, for one or more targets such as "tilt_deg>=25".

    `objective` is a function to maximise, whose parameters name metrics, `scene`, `settings` or `seed`.
    """

    vary: Annotated[
        Mapping[str, tuple[float, float]],
        Option(
            "A key, or A,B for two; may be repeated.", "KEY=LOW:HIGH", flag_type=list[str], parse=parse_limits
        ),
    ]
    target: Annotated[
        str | list[str] | None,
        Option(
            'As in tilt_deg=12, turns=min or "tilt_deg>=25"; may be repeated.',
            "METRIC=VALUE",
            flag_type=list[str] | None,
        ),
    ] = None
    objective: Annotated[
        "OwnObjective", Option("A function of the metrics that it names.", pinned=False, is_flag=False)
    ] = None
    trials: Annotated[int, Option("In all, earlier runs included.", "N", 1, MOST_JOBS, pinned=False)] = 20
    piles: Annotated[int, Option("For each trial.", "N", 1, MOST_JOBS)] = 4
    check_piles: Annotated[
        int | None, Option("For the winner; twice --piles by default.", "N", 2, MOST_JOBS, pinned=False)
    ] = None
    tolerance: Annotated[
        float | None, Option("A tenth of the target by default.", least=0, most_as_flag=1e6, pinned=False)
    ] = None
    seed: Annotated[int, _SEED._replace(pinned=True)] = 0
    study: Annotated[Path | None, _STUDY._replace(help="Beside --out by default.")] = None
