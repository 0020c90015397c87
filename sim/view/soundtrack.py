"""The sounds of a recording, for the viewer to play and for a video to carry."""

import wave
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np

from sim import registry
from sim.engine.geometry import Array
from sim.engine.layout import TICKS_PER_SECOND
from sim.replay.impacts import RecordedImpacts
from sim.replay.timeline import Timeline
from sim.view.sound import Cue, cues_of, sound_files

FASTEST_HEARD = 2  # times the speed of play; any faster, and the sounds run together
SAMPLE_RATE = 44_100

_EVENT_CUES = {"gripped": Cue("pincher", 0.5), "missed": Cue("pincher", 0.5), "over": Cue("win")}


class Soundtrack:
    """The sounds along a timeline: its impacts, the click of the jaws and the fanfare."""

    def __init__(self, timeline: Timeline) -> None:
        setup = timeline.recording.setup
        self._layout, self._voices = setup.layout, registry.view(setup.scene.game).voices
        self._impacts = RecordedImpacts(timeline, setup.layout)
        self._events = [(at, _EVENT_CUES[event.kind]) for at, event in timeline.events(_EVENT_CUES)]

    def between(self, start: float, end: float) -> Iterator[tuple[float, Cue]]:
        """Yield each sound after one position and up to another, with its position."""
        yield from ((at, cue) for at, cue in self._events if start < at <= end)
        for at, impact in self._impacts.between(start, end):
            yield from ((at, cue) for cue in cues_of(self._layout, impact, self._voices))

    def mixed(self, start: float, end: float, speed: float) -> Iterator[Array]:
        """Yield the sound from one position to another, a second at a time, and then silence for ever."""
        takes = {name: cycle(map(_read, paths)) for name, paths in sound_files().items()}
        ringing, step = np.zeros(0), TICKS_PER_SECOND * speed
        while True:
            ringing = np.pad(ringing, (0, max(SAMPLE_RATE - len(ringing), 0)))
            for at, cue in self.between(start, min(start + step, end)):
                samples, rate = next(takes[cue.sound])
                times = np.arange(0, len(samples), cue.pitch * rate / SAMPLE_RATE)
                sound = cue.loudness * np.interp(times, np.arange(len(samples)), samples)
                begins = round((at - start) / step * SAMPLE_RATE)
                ringing = np.pad(ringing, (0, max(begins + len(sound) - len(ringing), 0)))
                ringing[begins : begins + len(sound)] += sound
            yield np.tanh(ringing[:SAMPLE_RATE])  # a tumble would otherwise clip
            ringing, start = ringing[SAMPLE_RATE:], start + step


def _read(path: Path) -> tuple[Array, int]:
    with path.open("rb") as file, wave.open(file) as sound:
        return np.frombuffer(sound.readframes(sound.getnframes()), "<i2") / 2**15, sound.getframerate()
