"""The command that says what works on this computer, and how to mend the rest."""

import platform
import subprocess
import sys
from typing import Annotated, NamedTuple

import typer

from sim.cli import options, output
from sim.view.display import has_display, opengl_advice

_TIMEOUT_S = 30
_PACKAGES = (
    "dragon-tabletop",
    "pybullet",
    "rapier3d",
    "panda3d",
    "numpy",
    "pydantic",
    "trimesh",
    "manifold3d",
    "av",
)
_EXTRAS = {"coacd": "closer hulls for curved models", "distributed": "clusters"}

_REINSTALL = "Install it again. tools/run.py needs no compiler (see docs/installing.md)."
_NO_RAPIER = (
    "It has builds only for Linux, Windows on x64 and Apple silicon. Everything works on PyBullet without it."
)
_WAYLAND = "; on Wayland, turn XWayland on" if sys.platform == "linux" else ""
_DESKTOP = f"To play, use a desktop{_WAYLAND}. Other commands need no display."
_DRIVER = opengl_advice()
_SILENT = "The game plays silently. For sound, connect an output device and start it again."


class Finding(NamedTuple):
    """The result of one check: whether it passed, what was seen, and what to do if it failed."""

    ok: bool
    detail: str
    remedy: str | None = None


def doctor(as_json: options.Json = False) -> None:
    """Check both engines, the display, OpenGL, sound and versions. Exits 1 if PyBullet does not run."""
    with output.progress("Checking", None):
        findings = {
            "physics": _probe("sim.replay.fingerprint", "build_fingerprint('pybullet')", _REINSTALL),
            "rapier": _probe("sim.replay.fingerprint", "build_fingerprint('rapier')", _NO_RAPIER),
            **_check_screen(),
        }
        findings["sound"] = _probe("sim.view.window", "probe_sound()", _SILENT)
    versions = {"python": platform.python_version()} | {
        name: _version(name) for name in (*_PACKAGES, *_EXTRAS)
    }
    system = f"{platform.system()} {platform.release()} {platform.machine()}"
    lines = []
    for name, (ok, detail, remedy) in findings.items():
        lines += [f"{name:8} {'ok' if ok else 'NO'}  {detail}", *([f"{'':13}{remedy}"] if remedy else ())]
    lines += ["", system, ", ".join(f"{name} {version}" for name, version in versions.items() if version)]
    lines += [f"For {use}: pip install {name}" for name, use in _EXTRAS.items() if not versions[name]]
    result = {
        "ok": findings["physics"].ok,
        "can_play": findings["physics"].ok and findings["display"].ok,
        **{name: finding._asdict() for name, finding in findings.items()},
        "system": system,
        "versions": versions,
    }
    output.report(result, as_json, "\n".join(lines))
    raise typer.Exit(0 if result["ok"] else 1)


def _check_screen() -> dict[str, Finding]:
    display = Finding(False, "DISPLAY is not set", _DESKTOP)
    if has_display():
        window = _probe("sim.view.window", "probe_renderer(on_screen=True)", _DESKTOP)
        if window.ok:
            return {"display": Finding(True, "a window opens"), "gl": _check_opengl(window)}
        display = window
    return {
        "display": display,
        "gl": _check_opengl(_probe("sim.view.window", "probe_renderer(on_screen=False)", _DRIVER)),
    }


def _check_opengl(renderer: Finding) -> Finding:
    if renderer.ok and "tinypanda" in renderer.detail.lower():
        return Finding(False, "only Panda3D's own plain renderer works", _DRIVER)
    return renderer


def _probe(module: str, call: str, remedy: str) -> Finding:
    """Call a function in a process of its own, and return what it gave or why it failed.

    A broken driver or library crashes or hangs whatever loads it.
    """
    code = f"import {module} as module; print(module.{call}, flush=True); import os; os._exit(0)"
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", code],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_TIMEOUT_S,
        )
    except subprocess.TimeoutExpired:
        return Finding(False, f"no answer in {_TIMEOUT_S} s", remedy)
    if done.returncode == 0:
        return Finding(True, done.stdout.strip().rpartition("\n")[2])
    if "Traceback" not in done.stderr:
        return Finding(False, f"it crashed with status {done.returncode}", remedy)
    kind, _, cause = done.stderr.strip().rpartition("\n")[2].partition(": ")
    return Finding(False, cause.partition(". ")[0], _REINSTALL if kind == "ModuleNotFoundError" else remedy)


def _version(package: str) -> str | None:
    from importlib import metadata

    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def _print_version(asked: bool) -> None:
    if asked:
        print(f"tabletop {_version('dragon-tabletop') or '(not installed)'}")
        raise typer.Exit


Version = Annotated[
    bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
]
