"""Dragon Tabletop. The names here and in `sim.envs` are public (docs/python.md); all else is internal."""

from importlib import import_module
from typing import TYPE_CHECKING

from sim.errors import InputError, MoveError, PileError, RecordingError, SceneError, StudyError

if TYPE_CHECKING:
    from sim.api.lab import CalibrationResult, Result, TuneResult, autoplay, calibrate, stability, sweep, tune
    from sim.api.recordings import Recording, open_recording
    from sim.api.scenes import load_scene
    from sim.api.table import Table
    from sim.api.values import Grip, Pincher, Pose, Pull, Velocity
    from sim.core.forces import Contact
    from sim.core.records import Action, GameEvent
    from sim.replay.recording import Poses
    from sim.scene.schema import Scene

__all__ = [
    "Action",
    "CalibrationResult",
    "Contact",
    "GameEvent",
    "Grip",
    "InputError",
    "MoveError",
    "PileError",
    "Pincher",
    "Pose",
    "Poses",
    "Pull",
    "Recording",
    "RecordingError",
    "Result",
    "Scene",
    "SceneError",
    "StudyError",
    "Table",
    "TuneResult",
    "Velocity",
    "autoplay",
    "calibrate",
    "load_scene",
    "open_recording",
    "stability",
    "sweep",
    "tune",
]

_HOMES = {
    "api.lab": (
        "CalibrationResult",
        "Result",
        "TuneResult",
        "autoplay",
        "calibrate",
        "stability",
        "sweep",
        "tune",
    ),
    "api.recordings": ("Recording", "open_recording"),
    "api.scenes": ("load_scene",),
    "api.table": ("Table",),
    "api.values": ("Grip", "Pincher", "Pose", "Pull", "Velocity"),
    "core.forces": ("Contact",),
    "core.records": ("Action", "GameEvent"),
    "replay.recording": ("Poses",),
    "scene.schema": ("Scene",),
}


def __getattr__(name: str) -> object:
    """Import a public name on first use, so that `tabletop --help` does not wait for numpy and PyBullet."""
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"sim.{home}"), name)
    raise AttributeError(f"module 'sim' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
