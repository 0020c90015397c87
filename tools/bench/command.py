"""The `tabletop` command from outside: its waits, its peak memory, and how the lab scales and agrees."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import correlation, fmean, median, stdev
from unittest.mock import patch

import numpy as np
import psutil
import trimesh

import sim
from sim.files.locations import SCENES
from tools.private_home import private_home

_TABLETOP = (sys.executable, "-m", "sim.cli")
_HELP_RUNS = 9
# A small pile, so that 200 take minutes. It leaves overheads a larger fraction than the full pile would.
_SMALL = ["--set", "lizards.count=4", "--eggs", "2"]
_SEED = "8000"
_COLUMN_BLOCKS = 5
_SANDBOX_BLOCKS = (5, 50, 500)
_HEAPS = {"small": ("--set", "lizards.count=6", "--set", "eggs.count=3"), "usual": ()}
_FROM_PYTHON = {
    "python_table": "sim.Table(seed=8000).close()",
    "python_game": "sim.autoplay(seed=8000, workers=1)",
    "python_poses": "sim.open_recording('usual-pybullet.mcap').poses()",
}


def _seconds(*words: str) -> float:
    began = time.perf_counter()
    subprocess.run([*_TABLETOP, *words], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def _peak_mb(*words: str) -> float:
    peak = 0
    with subprocess.Popen([*_TABLETOP, *words], stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, psutil.Process(run.pid).memory_info().rss)
            time.sleep(0.02)
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, run.args)
    return peak / 1e6


def measure_command() -> dict[str, object]:
    """Return the median seconds that `--help` takes, and the peak memory of one game between bots."""
    game = ("autoplay", "--players", "bot:careless,bot:careless", "--games", "1", "--workers", "1", "--json")
    return {
        "help_s": round(median(_seconds("--help") for _ in range(_HELP_RUNS)), 2),
        "bot_game_peak_mb": round(_peak_mb(*game)),
    }


def _write_columns(path: Path, blocks: int) -> None:
    """Write a sandbox of short columns of cubes, in rows of ten."""
    pieces = "".join(
        f'[[pieces]]\nname = "b{column}-{level}"\nmaterial = "table"\nbox_mm = [30, 30, 30]\n'
        f"position_mm = {[column % 10 * 60 - 270, column // 10 * 60 - 270, 15 + 30 * level]}\n"
        for column, level in (divmod(block, _COLUMN_BLOCKS) for block in range(blocks))
    )
    path.write_text(f'format = 1\nname = "Columns"\ngame = "sandbox"\n{pieces}', encoding="utf-8")


def _commands(folder: Path) -> dict[str, tuple[str, ...]]:
    """Return the words of each command, in an order in which each finds the files that it reads."""
    commands: dict[str, tuple[str, ...]] = {}
    for blocks in _SANDBOX_BLOCKS:
        _write_columns(folder / (scene := f"{blocks}.toml"), blocks)
        commands[f"check_{blocks}"] = ("check", scene)
        for engine in ("pybullet", "rapier"):
            commands[f"simulate_{blocks}_{engine}"] = (
                "simulate",
                scene,
                "--seconds",
                "2",
                "--engine",
                engine,
            )
    for size, keys in _HEAPS.items():
        for engine in ("pybullet", "rapier"):
            words = (*keys, "--seed", _SEED, "--engine", engine)
            commands[f"game_{size}_{engine}"] = ("autoplay", *words, "--record", f"{size}-{engine}.mcap")
            commands[f"pile_{size}_{engine}"] = ("stability", *words, "--piles", "1", "--workers", "1")
        game = f"{size}-pybullet.mcap"
        commands[f"check_{size}"] = ("check", "dreaming-dragon", *keys)
        commands[f"screenshot_{size}"] = ("screenshot", *keys, "--quality", "low")
        commands[f"info_{size}"], commands[f"verify_{size}"] = (
            ("replay", verb, game) for verb in ("info", "verify")
        )
        for kind in ("csv", "glb"):
            commands[f"{kind}_{size}"] = ("replay", "export", game, "--out", f"{size}.{kind}")
    return commands | {"conan_game": ("autoplay", "conan-dragon", "--seed", _SEED)}


def measure_waits() -> dict[str, object]:
    """Return the seconds that each command and each short program takes, from its start to its end."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        runs = {key: ("-m", "sim.cli", *words) for key, words in _commands(folder).items()}
        runs |= {key: ("-c", f"import sim; {call}") for key, call in _FROM_PYTHON.items()}
        environment, seconds = os.environ | private_home(folder), dict[str, object]()
        for key, words in runs.items():
            began = time.perf_counter()
            subprocess.run(
                [sys.executable, *words], cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True
            )
            seconds[key] = round(time.perf_counter() - began, 1)
    return seconds


def _stability(*words: str) -> tuple[float, float]:
    """Run `stability` on one bearing, and return its seconds and its processes' peak memory in MB."""
    began, peak = time.monotonic(), 0
    command = [*_TABLETOP, "stability", "--bearings", "1", "--json", *words]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                process = psutil.Process(run.pid)
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
            time.sleep(0.25)
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, command)
    return time.monotonic() - began, peak / 1e6


def _stack(path: Path, size_mm: list[int], places: list[tuple[float, float, float, float]]) -> str:
    """Write a sandbox of like blocks, each with its centre and its heading, and return its path."""
    blocks = "".join(
        f'[[pieces]]\nname = "b{row}"\nmaterial = "table"\nbox_mm = {size_mm}\n'
        f"position_mm = {centre}\nrotation_deg = [0, 0, {heading}]\n"
        for row, (*centre, heading) in enumerate(places)
    )
    path.write_text(f'format = 1\nname = "Stack"\ngame = "sandbox"\n{blocks}', encoding="utf-8")
    return str(path)


def measure_statics() -> dict[str, object]:
    """Return the seconds for a tower's eight static limits, and for a search of 500 designs of 4 blocks."""
    figures: dict[str, object] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        layers = [(layer % 2, 7.5 + 15 * layer, side) for layer in range(18) for side in (-25, 0, 25)]
        tower = _stack(
            folder / "tower.toml",
            [75, 25, 15],
            [(side * odd, side * (1 - odd), z, 90 * odd) for odd, z, side in layers],
        )
        lean = _stack(
            folder / "lean.toml", [60, 30, 15], [(12 * row, 0, 7.5 + 15 * row, 0) for row in range(4)]
        )
        search = ["--trials", "500", "--target", "static_tilt_deg=max"]
        search += [f"--vary=pieces.b{row}.position_mm.0=0:{15 * row}" for row in (1, 2, 3)]
        for key, error_mm in {"exact": 0, "misplaced": 0.2}.items():
            error = ["--set", f"placement_error_mm={error_mm}"]
            figures[f"{key}_tower_s"] = round(
                _seconds("stability", tower, *error, "--piles", "1", "--metrics", "static_tilt_deg"), 2
            )
            figures[f"{key}_search_s"] = round(
                _seconds("tune", lean, *error, *search, "--out", str(folder / f"{key}.toml"))
            )
    return figures


def measure_overhang() -> dict[str, object]:
    """Return for each of ten seeds the share of the harmonic sum that 500 trials of five blocks reach."""
    vary = {f"pieces.{name}.position_mm.0": (-50.0, 70.0) for name in "abcde"}
    most_mm = 50 * sum(1 / level for level in range(1, 6))
    searches = (
        sim.tune(
            SCENES / "examples/overhang.toml", vary=vary, target="overhang_mm=max", trials=500, seed=seed
        )
        for seed in range(10)
    )
    return {"shares": [round(each.to_dict()["achieved"] / most_mm, 3) for each in searches]}


def _check_a_scan(triangles: int) -> dict[str, object]:
    """Time `check` on a bumpy, coloured ring that is not in the cache."""
    sections = int((triangles / 2) ** 0.5)
    ring = trimesh.creation.torus(25, 10, sections, sections)
    bumps = 2 * np.sin(ring.vertices / 3).prod(axis=1) + np.random.default_rng(0).normal(
        0, 0.01, len(ring.vertices)
    )
    ring.vertices *= 1 + bumps[:, None] / 25
    ring.visual.vertex_colors = (127 + 127 * np.sin(ring.vertices)).astype("u1")
    with tempfile.TemporaryDirectory() as name, patch.dict(os.environ, private_home(folder := Path(name))):
        ring.export(folder / "ring.ply")
        piece = 'name = "ring"\nmodel = "ring.ply"\nmaterial = "table"\nposition_mm = [0, 0, 12]'
        scene = folder / "ring.toml"
        scene.write_text(
            f'format = 1\nname = "Scan"\ngame = "sandbox"\n[[pieces]]\n{piece}', encoding="utf-8"
        )
        began = time.perf_counter()
        peak_mb = _peak_mb("check", str(scene))
        return {"seconds": round(time.perf_counter() - began, 1), "peak_mb": round(peak_mb)}


def measure_scans() -> dict[str, object]:
    """Return the time and the peak memory in which scans of 70,000 and two million triangles are ready."""
    return {str(triangles): _check_a_scan(triangles) for triangles in (70_000, 2_000_000)}


def measure_agreement() -> dict[str, object]:
    """Return how the engines' tilt tests of the same 20 piles compare, on two bearings each."""
    words = ["stability", "--cross-check", "--metrics", "tilt_deg", "--piles", "20", "--bearings", "2"]
    found = json.loads(subprocess.check_output([*_TABLETOP, *words, "--seed", "1000", "--json"]))
    ours, theirs = (
        [tilt["held"] for pile in each["piles"] for tilt in pile.get("tilts", ())]
        for each in (found, found["cross_check"])
    )
    return {
        "pybullet_mean_tilt_deg": round(fmean(ours), 2),
        "rapier_mean_tilt_deg": round(fmean(theirs), 2),
        "tests": len(ours),
        "correlation": round(correlation(ours, theirs), 2),
        "deviation_of_differences_deg": round(stdev(b - a for a, b in zip(ours, theirs, strict=True)), 2),
    }


def measure_lab() -> dict[str, object]:
    """Return the speed-up from a second worker, and the time and memory for 20 piles and for 200."""
    one, two = (_stability("--piles", "12", "--workers", workers)[0] for workers in "12")
    (few_s, few_mb), (many_s, many_mb) = (
        _stability(*_SMALL, "--piles", piles, "--workers", "2") for piles in ("20", "200")
    )
    return {
        "twelve_full_piles_s_one_worker_two": [round(one), round(two)],
        "speed_up": round(one / two, 2),
        "small_piles_s_20_200": [round(few_s), round(many_s)],
        "small_piles_peak_mb_20_200": [round(few_mb), round(many_mb)],
    }
