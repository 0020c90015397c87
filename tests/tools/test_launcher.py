"""The launcher's choice of route on each system, and that no route needs a compiler."""

import tomllib
from pathlib import Path

import pytest
from packaging import tags
from packaging.markers import Marker
from packaging.utils import parse_wheel_filename

from tools import run

LOCK = tomllib.loads((Path(__file__).parents[2] / "uv.lock").read_text(encoding="utf-8"))
LINUX = [f"manylinux_2_{minor}" for minor in range(5, 36)] + ["manylinux2014", "manylinux2010", "manylinux1"]
SYSTEMS = {
    ("linux", "x86_64"): [f"{kind}_x86_64" for kind in LINUX],
    ("linux", "aarch64"): [f"{kind}_aarch64" for kind in LINUX],
    ("darwin", "arm64"): list(tags.mac_platforms((13, 0), "arm64")),
    ("darwin", "x86_64"): list(tags.mac_platforms((13, 0), "x86_64")),
    ("win32", "AMD64"): ["win_amd64"],
}


def made(monkeypatch, system, machine, uv_has_the_python=True):
    """Returns the Python on which the launcher makes the environment, or None for that in .python-version."""
    calls = []

    def call(command, **_):
        calls.append(command)
        return int(not uv_has_the_python and "--python" not in command)

    monkeypatch.delenv("TABLETOP_CONDA", raising=False)
    monkeypatch.setattr(run, "sys", type("sys", (), {"platform": system}))
    monkeypatch.setattr(run.platform, "machine", lambda: machine)
    monkeypatch.setattr(run, "fetch_from_conda", lambda: "conda's")
    monkeypatch.setattr(run.subprocess, "call", call)
    run.make_environment("uv")
    return calls[-1][-1] if "--python" in calls[-1] else None


@pytest.mark.parametrize(("system", "machine"), [*SYSTEMS, ("win32", "ARM64")])
def test_conda_forge_is_used_wherever_pybullet_has_no_wheel(monkeypatch, system, machine):
    assert made(monkeypatch, system, machine) == (
        None if (system, machine) == ("linux", "x86_64") else "conda's"
    )


def test_it_is_used_too_when_the_python_for_the_wheel_cannot_be_had(monkeypatch):
    assert made(monkeypatch, "linux", "x86_64", uv_has_the_python=False) == "conda's"


@pytest.mark.parametrize(("system", "machine"), SYSTEMS)
def test_all_else_that_is_locked_has_a_wheel(system, machine):
    has_a_wheel = run.has_a_wheel(system, machine)
    python = (3, 11) if has_a_wheel else (3, 13)
    platforms = SYSTEMS[system, machine]
    usable = {
        *tags.cpython_tags(python, ["cp{}{}".format(*python)], platforms),
        *tags.compatible_tags(python, None, platforms),
    }
    here = {
        "sys_platform": system,
        "platform_machine": machine,
        "os_name": "nt" if system == "win32" else "posix",
        "python_full_version": "{}.{}.0".format(*python),
    }
    (project,) = (each for each in LOCK["package"] if each["name"] == "dragon-tabletop")
    wanted, lacking, seen = [*project["dependencies"], *project["dev-dependencies"]["dev"]], [], set()
    while wanted:
        need = wanted.pop()
        if need["name"] in seen or ("marker" in need and not Marker(need["marker"]).evaluate(here)):
            continue
        seen.add(need["name"])
        (package,) = (
            each
            for each in LOCK["package"]
            if each["name"] == need["name"] and each["version"] == need.get("version", each["version"])
        )
        wanted += package.get("dependencies", [])
        names = [wheel["url"].rpartition("/")[2] for wheel in package.get("wheels", [])]
        if not any(usable & parse_wheel_filename(name)[3] for name in names):
            lacking.append(package["name"])
    assert "pybullet" in seen and set(lacking) <= set(() if has_a_wheel else run.from_conda(system))
