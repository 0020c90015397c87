"""All that passes between the window and the simulation."""

from pathlib import Path
from typing import NamedTuple

from sim.engine.geometry import Array
from sim.engine.impacts import Impact
from sim.engine.layout import Layout
from sim.games.dreaming_dragon.hand import Aim, Pointer, Stage
from sim.games.dreaming_dragon.rehearsal import Risk
from sim.games.game import Checkpoint, Event, Input, Player
from sim.replay.format import Cause
from sim.replay.recording import Recording
from sim.scene.schema import Scene


class Match(NamedTuple):
    """What to play: a new game of the scene, or the game in `resume`, which is of that scene."""

    scene: Scene
    seed: int
    players: tuple[Player, ...]
    record: Path | None = None
    resume: Path | None = None
    guided: bool = False  # the window teaches the first turn

    @classmethod
    def resuming(cls, recording: Recording, record: Path | None = None) -> "Match":
        """Goes on in the same file, unless another is named."""
        setup = recording.setup
        players = recording.game.players(recording.history[0])
        return cls(setup.scene, setup.seed, players, record or recording.path, recording.path)


class Question(NamedTuple):
    """Asks how risky each lizard is at the start of a turn."""

    layout: Layout
    seed: int
    checkpoint: Checkpoint


class Run(NamedTuple):
    """Start or stop the clock. It is stopped at first."""

    running: bool


class Undo(NamedTuple):
    pass


class Act(NamedTuple):
    move: int  # that was on the screen; a click meant for it must not answer the next
    input: Input


Order = Pointer | Act | Run | Undo


class Building(NamedTuple):
    poses: Array


class Began(NamedTuple):
    checkpoint: Checkpoint
    cause: Cause
    poses: Array
    standing: list[str]


class Frame(NamedTuple):
    tick: int
    poses: Array
    move: int = 0  # how many came before this one
    under_way: bool = False
    listening: bool = False  # to a person
    stage: Stage | None = None  # None unless the mouse has the pincher
    aim: Aim | None = None


class Knocks(NamedTuple):
    impacts: list[Impact]


class Notice(NamedTuple):
    text: str
    is_warning: bool = False


class Refused(NamedTuple):
    """The match cannot be played, for a reason that the user can put right."""

    text: str


Report = Building | Began | Frame | Knocks | Event | Notice | Refused | Risk
