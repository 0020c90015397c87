"""Synthesises every sound in assets/sounds.

Usage: python -m tools.sounds
"""

import wave
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from sim.engine.geometry import Array
from sim.files.locations import ASSETS

RATE = 22_050
VARIANTS = 3  # of each click, so that a tumble does not sound like a machine

Mode = tuple[float, float, float]  # Hz, seconds to fade to a third, and loudness

# A struck body rings in a few modes: solid plastic briefly, and a hollow egg for longer and lower.
_STRUCK: dict[str, Sequence[Mode]] = {
    "plastic": ((1150, 0.005, 1), (2300, 0.004, 0.8), (3900, 0.003, 0.5)),
    "egg": ((1480, 0.016, 1), (2650, 0.011, 0.55), (4300, 0.007, 0.3), (620, 0.008, 0.3)),
    "die": ((2100, 0.007, 0.9), (3350, 0.006, 1), (5400, 0.004, 0.6), (7100, 0.002, 0.3)),
    "wood": ((190, 0.028, 1), (410, 0.018, 0.7), (730, 0.011, 0.45), (1240, 0.006, 0.25)),
}
_SPRING: Sequence[Mode] = ((880, 0.012, 0.6), (3100, 0.009, 1), (5200, 0.005, 0.5))
_FANFARE = ((0, 523.25), (0.13, 659.26), (0.26, 783.99), (0.42, 1046.5), (0.42, 659.26), (0.42, 261.63))


def _clock(seconds: float) -> Array:
    return np.arange(round(seconds * RATE), dtype=float) / RATE


def _through(sound: Array, *bands: tuple[float, float]) -> Array:
    """Keep what lies in some frequency bands, each a middle and a width in Hz."""
    hertz = np.fft.rfftfreq(len(sound), 1 / RATE)
    gain = sum(np.exp(-(((hertz - middle) / width) ** 2)) for middle, width in bands)
    kept = np.fft.irfft(np.fft.rfft(sound) * gain, len(sound))
    return np.asarray(kept / np.abs(kept).max())


def _struck(modes: Sequence[Mode], rng: np.random.Generator) -> Array:
    t = _clock(0.03 + 5 * max(fade for _, fade, _ in modes))
    sound = 0.5 * _through(rng.normal(size=len(t)), (2 * modes[0][0], 2500)) * np.exp(-t / 0.0015)
    for hertz, fade, loudness in modes:
        sound += loudness * np.sin(2 * np.pi * hertz * rng.uniform(0.92, 1.08) * t) * np.exp(-t / fade)
    return sound


def _pincher(rng: np.random.Generator) -> Array:
    """Return the hiss of the arms flexing, and then the tick of the spring."""
    t = _clock(0.06)
    flex = 0.25 * _through(rng.normal(size=len(t)), (3600, 1500)) * (t / t[-1]) ** 2
    return np.concatenate([flex, _struck(_SPRING, rng)])


def _breath(seconds: float, flutter_hz: tuple[float, float], rng: np.random.Generator) -> Array:
    """Return the sound of air through a soft palate that flaps at a gliding rate."""
    t = _clock(seconds)
    phase = np.cumsum(np.linspace(*flutter_hz, len(t))) / RATE
    flaps = np.exp(-7 * (phase % 1)) * (1 + 0.5 * rng.normal(size=len(t)))
    swell: Array = np.sin(np.pi * t / seconds) ** 2
    return _through(flaps - flaps.mean(), (130, 90), (330, 130), (620, 110)) * swell


def _snore(rng: np.random.Generator) -> Array:
    t = _clock(1.3)
    sigh = 0.16 * _through(rng.normal(size=len(t)), (750, 420)) * np.sin(np.pi * (t / 1.3) ** 0.6) ** 2
    return np.concatenate([_breath(1.3, (24, 33), rng), np.zeros(RATE // 6), sigh])


def _snort(rng: np.random.Generator) -> Array:
    return np.concatenate([_breath(0.16, (45, 60), rng), 0.8 * _breath(0.5, (62, 105), rng)])


def _win() -> Array:
    t = _clock(1.7)
    sound = np.zeros(len(t))
    for start, hertz in _FANFARE:
        since = np.maximum(t - start, 0)
        for overtone, loudness in ((1, 1), (2, 0.3), (4, 0.12)):
            sound += loudness * np.sin(2 * np.pi * hertz * overtone * since) * np.exp(-3.5 * since * overtone)
    return sound


def _noise(seconds: float, fade_s: float, rng: np.random.Generator, *bands: tuple[float, float]) -> Array:
    """Return a burst of noise in some bands, which fades to a third in `fade_s`."""
    t = _clock(seconds)
    return np.asarray(_through(rng.normal(size=len(t)), *bands) * np.exp(-t / fade_s))


def _mixed(*parts: tuple[float, Array]) -> Array:
    """Return some sounds added together, each of which starts at its time in seconds."""
    late = [np.pad(sound, (round(start * RATE), 0)) for start, sound in parts]
    longest = max(map(len, late))
    return np.asarray(sum(np.pad(sound, (0, longest - len(sound))) for sound in late))


def _whoosh(seconds: float, hertz: float, rng: np.random.Generator) -> Array:
    t = _clock(seconds)
    swell = np.sin(np.pi * (t / seconds) ** 1.6) ** 2
    return np.asarray(_through(rng.normal(size=len(t)), (hertz, hertz / 2)) * swell)


def _cry(seconds: float, hertz: tuple[float, float], rng: np.random.Generator) -> Array:
    """Return a hoarse open vowel whose pitch glides, with the throat's size set by that pitch."""
    t = _clock(seconds)
    phase = np.cumsum(np.geomspace(*hertz, len(t))) / RATE
    pulses = (phase % 1 - 0.5) * (1 + 0.6 * rng.normal(size=len(t)))
    size = (hertz[0] / 170) ** 0.5
    vowel = _through(pulses, (250 * size, 150), (680 * size, 160), (1150 * size, 180))
    return np.asarray(vowel * np.sin(np.pi * (t / seconds) ** 0.45))


def _chimes(notes: Sequence[float], apart_s: float) -> Array:
    t = _clock(0.7)
    shimmer = np.exp(-t / 0.18) * (1 + 0.4 * np.sin(2 * np.pi * 13 * t))
    return _mixed(*((n * apart_s, np.sin(2 * np.pi * hertz * t) * shimmer) for n, hertz in enumerate(notes)))


def _battle(rng: np.random.Generator) -> dict[str, Array]:
    """Return the sounds of Conan's fights."""
    thud = _struck(((70, 0.06, 1), (130, 0.04, 0.7)), rng)
    cracks = ((start, _noise(0.1, 0.018, rng, (1500, 1300))) for start in rng.uniform(0, 0.3, 7))
    logs = ((start, 0.6 * _struck(_STRUCK["wood"], rng)) for start in rng.uniform(0.2, 0.7, 6))
    return {
        "swing": _whoosh(0.24, 900, rng),
        "arrow": _mixed(
            (0, _struck(((190, 0.05, 1), (380, 0.03, 0.5)), rng)), (0.03, _whoosh(0.36, 2800, rng))
        ),
        "blow": _mixed((0, thud), (0, 1.2 * _noise(0.15, 0.03, rng, (500, 400), (1800, 900)))),
        "parry": _struck(((1320, 0.09, 1), (2170, 0.07, 0.8), (3480, 0.05, 0.6), (5100, 0.03, 0.4)), rng),
        "spell": _mixed((0, _chimes((587, 698, 880, 1109, 1397, 1760), 0.05)), (0, _whoosh(0.5, 4000, rng))),
        "death": _mixed((0, _cry(0.45, (170, 95), rng)), (0.38, 0.6 * thud)),
        "roar": _mixed((0, _cry(1.3, (75, 38), rng)), (0.4, 0.6 * thud)),
        "wreck": _mixed((0, thud), *cracks, *logs),
        "find": _mixed((0, _struck(_STRUCK["wood"], rng)), (0.08, _chimes((1047, 1319, 1568), 0.07))),
    }


def sounds() -> Iterator[tuple[str, Array]]:
    """Yield each sound's name and samples, the same on every run."""
    rng = np.random.default_rng(0)
    for name, modes in _STRUCK.items():
        for variant in range(VARIANTS):
            yield f"{name}-{variant + 1}", _struck(modes, rng)
    yield from {"pincher": _pincher(rng), "snore": _snore(rng), "snort": _snort(rng), "win": _win()}.items()
    yield from _battle(rng).items()
    yield "waking", _mixed((0, _snort(rng)), (0.3, 0.9 * _cry(1.1, (58, 96), rng)))


def write(folder: Path) -> None:
    """Write every sound to the folder as a 16-bit mono WAV file, normalised and faded out."""
    folder.mkdir(exist_ok=True)
    for name, sound in sounds():
        fade_out = np.minimum(np.arange(len(sound))[::-1] / (0.1 * len(sound)), 1)
        samples = np.round(sound * fade_out / np.abs(sound).max() * 0.8 * 32767).astype("<i2")
        with wave.open(str(folder / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes(samples.tobytes())


if __name__ == "__main__":
    write(ASSETS / "sounds")
