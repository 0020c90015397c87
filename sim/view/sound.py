"""Plays the sounds of a game, and mixes those of a recording. With no sound device, playing does nothing."""

import random
import wave
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np
from panda3d.core import AudioSound

from sim import registry
from sim.core.records import Event
from sim.engine.geometry import Array
from sim.engine.impacts import Impact
from sim.engine.layout import Layout
from sim.files.locations import ASSETS
from sim.replay.timeline import RecordedImpacts, Timeline
from sim.view.window import Window, panda_path

_LOUDEST_G_MM_S = 2500.0  # This is the impulse of a few grams falling from the top of a pile.
_TABLE_LOUDNESS = 0.7  # The table's sound is this fraction of the striking piece's.
_MOST_AT_ONCE = 16

FASTEST_HEARD = 2  # A replay at a higher speed is silent, since its sounds would run together.
SAMPLE_RATE = 44_100


class Voice(NamedTuple):
    """The sound that a kind of piece makes when it strikes something."""

    sound: str = "plastic"  # a name in assets/sounds, without the number of its take
    pitch: float = 1


class Cue(NamedTuple):
    """One playing of a sound."""

    sound: str
    loudness: float = 1
    pitch: float = 1


_EVENT_CUES = {"gripped": Cue("pincher", 0.5), "missed": Cue("pincher", 0.5), "over": Cue("win")}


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


def cue_of(layout: Layout, event: Event, cues: Mapping[str, Cue]) -> Cue | None:
    """Return an event's sound, by its kind and that of a piece which it names, or else by its kind alone."""
    kinds = (layout.by_name[name].kind for name in event.pieces if name in layout.by_name)
    keys = (*(f"{event.kind} {kind}" for kind in kinds), event.kind)
    return next((cues[key] for key in keys if key in cues), None)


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
        self._manager.set_volume(volume**2)  # Squaring makes equal steps sound about equal.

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


class Soundtrack:
    """The sounds along a timeline: its impacts, and those of its events."""

    def __init__(self, timeline: Timeline) -> None:
        setup = timeline.recording.setup
        view = registry.view(setup.scene.game)
        self._layout, self._voices, cues = setup.layout, view.voices, {**_EVENT_CUES, **view.cues}
        self._impacts = RecordedImpacts(timeline, setup.layout)
        heard = timeline.events({key.partition(" ")[0] for key in cues})
        self._events = [(at, cue) for at, event in heard if (cue := cue_of(setup.layout, event, cues))]

    def between(self, start: float, end: float) -> Iterator[tuple[float, Cue]]:
        """Yield each sound after one position and up to another, with its position."""
        yield from ((at, cue) for at, cue in self._events if start < at <= end)
        for at, impact in self._impacts.between(start, end):
            yield from ((at, cue) for cue in cues_of(self._layout, impact, self._voices))

    def mixed(self, positions: Array, rate: int) -> Iterator[Array]:
        """Yield the sound of a film that shows `rate` of some positions a second, a second at a time."""
        takes = {name: cycle(map(_read, paths)) for name, paths in sound_files().items()}
        ringing = np.zeros(0)
        for first in range(0, len(positions), rate):
            shown = positions[first : first + rate + 1]
            ringing = np.pad(ringing, (0, max(SAMPLE_RATE - len(ringing), 0)))
            for at, cue in self.between(shown[0], shown[-1]):
                samples, own_rate = next(takes[cue.sound])
                times = np.arange(0, len(samples), cue.pitch * own_rate / SAMPLE_RATE)
                sound = cue.loudness * np.interp(times, np.arange(len(samples)), samples)
                begins = round(np.interp(at, shown, np.arange(len(shown))) / rate * SAMPLE_RATE)
                ringing = np.pad(ringing, (0, max(begins + len(sound) - len(ringing), 0)))
                ringing[begins : begins + len(sound)] += sound
            yield np.tanh(ringing[:SAMPLE_RATE])  # Soft limiting keeps a loud tumble from clipping.
            ringing = ringing[SAMPLE_RATE:]


def _read(path: Path) -> tuple[Array, int]:
    with path.open("rb") as file, wave.open(file) as sound:
        return np.frombuffer(sound.readframes(sound.getnframes()), "<i2") / 2**15, sound.getframerate()
