"""Plays the sounds. With no sound device, Panda3D's stand-ins make every call do nothing."""

import random
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from panda3d.core import AudioSound

from sim.engine.impacts import Impact
from sim.engine.layout import Layout
from sim.files.locations import ASSETS
from sim.view.window import Window, panda_path

_LOUDEST_G_MM_S = 2500.0  # a piece of a few grams that falls from the top of a pile
_TABLE_LOUDNESS = 0.7  # as a fraction of that of the piece that strikes it
_MOST_AT_ONCE = 16


class Voice(NamedTuple):
    """The sound that a kind of piece makes when it strikes something."""

    sound: str = "plastic"  # a name in assets/sounds, without the number of its take
    pitch: float = 1


class Cue(NamedTuple):
    """One playing of a sound."""

    sound: str
    loudness: float = 1
    pitch: float = 1


def sound_files() -> dict[str, list[Path]]:
    """Return the files of each built-in sound's takes."""
    takes: dict[str, list[Path]] = {}
    for path in sorted((ASSETS / "sounds").glob("*.wav")):
        takes.setdefault(path.stem.partition("-")[0], []).append(path)
    return takes


def cues_of(layout: Layout, impact: Impact, voices: Mapping[str, Voice]) -> Iterator[Cue]:
    """Yield an impact's sounds: the voice of its piece's kind, louder as it is harder, and the table's."""
    voice = voices.get(layout.by_name[impact.piece].kind, Voice())
    loudness = min(impact.impulse_g_mm_s / _LOUDEST_G_MM_S, 1) ** 0.7
    pitch = random.Random(impact.impulse_g_mm_s).uniform(0.94, 1.06)  # a replay sounds the same each time
    yield Cue(voice.sound, loudness, pitch * voice.pitch)
    if impact.on_the_table:
        yield Cue("wood", loudness * _TABLE_LOUDNESS, pitch)


class Speaker:
    """The player of the built-in sounds. It goes through a sound's takes in order, for variety."""

    def __init__(self, window: Window) -> None:
        self._manager = window.sfxManagerList[0]
        self._manager.set_concurrent_sound_limit(_MOST_AT_ONCE)
        self._takes: dict[str, deque[AudioSound]] = {
            name: deque(self._manager.get_sound(panda_path(path)) for path in paths)
            for name, paths in sound_files().items()
        }

    def set_volume(self, volume: float) -> None:
        """Set the overall volume, from 0 to 1."""
        self._manager.set_volume(volume**2)  # so that equal steps sound about equal

    def play(self, name: str, loudness: float = 1, pitch: float = 1) -> None:
        """Play the next take of a sound, at a loudness from 0 to 1."""
        takes = self._takes[name]
        takes.rotate()
        takes[0].set_volume(loudness)
        takes[0].set_play_rate(pitch)
        takes[0].play()

    def stop(self, name: str) -> None:
        """Silence every take of a sound."""
        for take in self._takes[name]:
            take.stop()

    def play_impacts(self, layout: Layout, impacts: Iterable[Impact], voices: Mapping[str, Voice]) -> None:
        """Play the sounds of each impact."""
        for impact in impacts:
            for cue in cues_of(layout, impact, voices):
                self.play(*cue)
