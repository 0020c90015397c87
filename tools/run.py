"""Runs a command in the project's locked environment, which it first makes if need be.

python3 tools/run.py tabletop     plays
python3 tools/run.py pytest       tests

It needs only Python and pip. Where PyPI has no wheel of PyBullet, Python and PyBullet come from conda-forge.
"""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
TOOLS = PROJECT / ".uv"  # This holds uv, and py-rattler if that is needed.
CONDA = PROJECT / ".conda"
ENVIRONMENT = PROJECT / os.environ.get("UV_PROJECT_ENVIRONMENT", ".venv")

CONDA_PYTHON = "python=3.13"  # This is the newest Python for which conda-forge builds PyBullet.
# These map a name on PyPI to what conda-forge is asked for. It numbers PyBullet 3.2.5 as "3.25".
PYBULLET = {"pybullet": "pybullet>=3.25"}
PYAV = {"av": "av>=15"}  # PyAV's wheels need macOS 14, and conda-forge's build does not.

# This script is run in py-rattler's folder, so that it can import that.
_FETCH = """
import asyncio, sys
from rattler import VirtualPackage, install, solve

async def fetch(prefix, subdir, *specs):
    platforms = [subdir, "noarch"] if subdir else None
    here = VirtualPackage.detect()
    records = await solve(["conda-forge"], specs, platforms=platforms, virtual_packages=here)
    await install(records, prefix, show_progress=False)

try:
    asyncio.run(fetch(*sys.argv[1:]))
except Exception as error:
    sys.exit(f"{type(error).__name__}: {error}")
"""


def has_a_wheel(system: str, machine: str) -> bool:
    """Say whether PyPI has PyBullet ready-made for a system, given the Python in .python-version."""
    return (system, machine.lower()) == ("linux", "x86_64")


def from_conda(system: str) -> "dict[str, str]":
    """Return the packages that conda-forge supplies on a system that takes its route."""
    return {**PYBULLET, **PYAV} if system == "darwin" else PYBULLET


def conda_subdir(system: str) -> str:
    """Return the kind of conda-forge's builds to ask for, or nothing for this computer's own."""
    return "win-64" if system == "win32" else ""  # Windows on Arm has no builds, but emulates these.


def program(name: str, prefix: Path) -> "str | None":
    """Return the path of an installation's program, or None if it has none."""
    return shutil.which(name, path=os.pathsep.join(str(prefix / folder) for folder in ("bin", "Scripts", "")))


def pip_install(package: str, folder: Path) -> None:
    """Install a package into a folder, which leaves the system's Python alone, and so is always allowed."""
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--only-binary",
        ":all:",
        "--target",
        str(folder),
    ]
    if subprocess.call(
        [*pip, "--upgrade", package], env={**os.environ, "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    ):
        sys.exit(f"Could not install {package} with pip. Check your connection, and run this again.")


def find_uv() -> str:
    """Return the path of uv, first installing it if there is none."""
    if not (shutil.which("uv") or program("uv", TOOLS)):
        pip_install("uv", TOOLS)
    return shutil.which("uv") or program("uv", TOOLS) or sys.exit("Install uv yourself, and run this again.")


def fetch_from_conda() -> str:
    """Install Python and what has no wheel from conda-forge, and return the path of that Python."""
    print("Fetching Python and PyBullet from conda-forge. This happens only once.", file=sys.stderr)
    rattler = TOOLS / "for-conda"
    pip_install("py-rattler", rattler)
    specs = [CONDA_PYTHON, *from_conda(sys.platform).values()]
    fetch = [sys.executable, "-c", _FETCH, str(CONDA), conda_subdir(sys.platform), *specs]
    if subprocess.call(fetch, cwd=rattler) or not (python := program("python", CONDA)):
        sys.exit("Could not fetch them. Check your connection, and run this again.")
    return python


def make_environment(uv: str) -> None:
    """Create the virtual environment, on the Python that has PyBullet's wheel or else on conda-forge's."""
    venv = [uv, "venv", "--quiet", "--allow-existing", str(ENVIRONMENT)]
    wants_conda = os.environ.get("TABLETOP_CONDA") or not has_a_wheel(sys.platform, platform.machine())
    if wants_conda or subprocess.call(venv, cwd=PROJECT):  # It fails if uv cannot get that Python.
        on_conda = [*venv, "--system-site-packages", "--python", fetch_from_conda()]
        if subprocess.call(on_conda, cwd=PROJECT):
            sys.exit(f"Could not make {ENVIRONMENT}.")


def is_on_conda() -> bool:
    """Say whether the environment was made on conda-forge's Python."""
    settings = (ENVIRONMENT / "pyvenv.cfg").read_text(encoding="utf-8", errors="replace")
    return "include-system-site-packages = true" in settings


def main() -> int:
    """Run the command given, or else `tabletop`, in the locked environment, and return its exit status."""
    command = sys.argv[1:] or ["tabletop"]
    groups: list[str] = []
    while command[0] == "--group" and len(command) > 2:
        groups, command = groups + command[:2], command[2:]
    uv, variables = find_uv(), dict(os.environ)
    is_new = not program("python", ENVIRONMENT)
    if is_new:
        make_environment(uv)
    locked = ["--frozen", "--project", str(PROJECT), "--python", str(ENVIRONMENT)]
    sync = [uv, "sync", "--inexact", *locked, *groups, *["--no-dev"] * (command[0] == "tabletop")]
    sync += ["--quiet"] * (not is_new)
    if is_on_conda():
        sync += [f"--no-install-package={name}" for name in from_conda(sys.platform)]
        variables["PATH"] = os.pathsep.join([variables.get("PATH", ""), str(CONDA / "Library/bin")])
    return subprocess.call(sync) or subprocess.call(
        [uv, "run", "--no-sync", *locked, *command], env=variables
    )


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
