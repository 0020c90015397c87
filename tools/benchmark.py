"""Measures the figures in docs/performance.md. Run it on a machine that is doing nothing else."""

import argparse
import json
import os
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

# Each part is listed with the module in tools/bench that measures it.
PARTS = {
    "stacks": "stacks",
    "published": "stacks",
    "tilt-limits": "stacks",
    "awake-pile": "awake_pile",
    "soundness": "soundness",
    "piles": "piles",
    "games": "games",
    "yank": "lifts",
    "sleeping": "piles",
    "speed-up": "speed_up",
    "sandbox": "sandbox",
    "command": "command",
    "waits": "command",
    "grip": "lifts",
    "window": "window",
    "room": "room",
    "library": "library",
    "recording": "recording",
    "lab": "command",
    "agreement": "command",
    "statics": "command",
    "overhang": "command",
    "scans": "command",
    "expert": "games",
    "hints": "hints",
    "conan": "conan",
    "conan-pace": "conan",
    "envs": "envs",
    "network": "network",
}


def _print(figures: dict[str, object], indent: str = "") -> None:
    for name, value in figures.items():
        if not isinstance(value, dict):
            print(f"{indent}{name}: {value}", flush=True)
        elif indent and not any(isinstance(each, dict) for each in value.values()):
            print(f"{indent}{name}:", ", ".join(f"{key} {each}" for key, each in value.items()), flush=True)
        else:
            print(f"{indent}{name}")
            _print(value, indent + "  ")


def main() -> None:
    """Run the chosen parts of the benchmark, and print their figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="may be repeated")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--baseline", type=Path, help="another checkout, for speed-up to time beside this one"
    )
    asked = parser.parse_args()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the tabletop command does
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every launch that we time compiles the libraries
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))  # a script sees only its own folder
    parts = asked.only or [part for part in PARTS if part != "speed-up" or asked.baseline]
    if "speed-up" in parts and not asked.baseline:
        parser.error("speed-up needs --baseline: run `git worktree add ../baseline COMMIT` to get one")
    if {"stacks", "awake-pile"}.intersection(parts) and not find_spec("mujoco"):
        parser.error(
            "stacks and awake-pile need mujoco: run `uv sync --group bench`, or `pip install mujoco`"
        )
    results = {}
    for part in parts:
        key = part.replace("-", "_")
        measure = getattr(import_module(f"tools.bench.{PARTS[part]}"), f"measure_{key}")
        results[key] = measure(asked.baseline.resolve()) if part == "speed-up" else measure()
        if not asked.json:
            _print({key: results[key]})
    if asked.json:
        print(json.dumps(results))


if __name__ == "__main__":
    main()
