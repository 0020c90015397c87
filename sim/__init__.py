"""Dragon Tabletop. The names here are the whole public API (docs/python.md); all else is internal."""

from importlib import import_module
from typing import TYPE_CHECKING

from sim.errors import InputError

if TYPE_CHECKING:
    from sim.replay.recording import Poses, Recording, open_recording

__all__ = ["InputError", "Poses", "Recording", "open_recording"]


def __getattr__(name: str) -> object:
    """Import a public name on first use, so that `tabletop --help` does not wait for numpy and PyBullet."""
    if name in __all__:
        return getattr(import_module("sim.replay.recording"), name)
    raise AttributeError(f"module 'sim' has no attribute {name!r}")
