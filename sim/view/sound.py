"""Plays the sounds. With no sound device, Panda3D's stand-ins make every call do nothing."""

import random
from collections import deque
from collections.abc import Iterable

from panda3d.core import AudioSound

from sim.engine.impacts import Impact
from sim.engine.layout import Layout
from sim.files.locations import ASSETS
from sim.view.window import Window, panda_path

_VOICES = {"egg": "egg", "gem": "egg", "sphere": "egg", "die": "die", "box": "wood", "cylinder": "wood"}
_PITCHES = {"gem": 1.6, "token": 1.3, "tile": 0.7, "item": 0.7, "chest": 0.8, "box": 2.2, "cylinder": 2.2}
_LOUDEST_G_MM_S = 2500.0  # an egg that falls from the dragon's back
_TABLE_SHARE = 0.7
_MOST_AT_ONCE = 16


class Speaker:
    def __init__(self, window: Window) -> None:
        self._manager = window.sfxManagerList[0]
        self._manager.set_concurrent_sound_limit(_MOST_AT_ONCE)
        self._takes: dict[str, deque[AudioSound]] = {}
        for path in sorted((ASSETS / "sounds").glob("*.wav")):
            take = self._manager.get_sound(panda_path(path))
            self._takes.setdefault(path.stem.partition("-")[0], deque()).append(take)

    def set_volume(self, volume: float) -> None:
        self._manager.set_volume(volume**2)  # so that equal steps sound about equal

    def play(self, name: str, loudness: float = 1, pitch: float = 1) -> None:
        takes = self._takes[name]
        takes.rotate()
        takes[0].set_volume(loudness)
        takes[0].set_play_rate(pitch)
        takes[0].play()

    def stop(self, name: str) -> None:
        for take in self._takes[name]:
            take.stop()

    def knock(self, layout: Layout, impacts: Iterable[Impact]) -> None:
        for impact in impacts:
            kind = layout.by_name[impact.piece].kind
            loudness = min(impact.impulse_g_mm_s / _LOUDEST_G_MM_S, 1) ** 0.7
            pitch = random.uniform(0.94, 1.06)
            self.play(_VOICES.get(kind, "plastic"), loudness, pitch * _PITCHES.get(kind, 1))
            if impact.on_the_table:
                self.play("wood", loudness * _TABLE_SHARE, pitch)
