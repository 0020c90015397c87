"""Runs a command in the project's locked environment, fetching uv first if need be.

python3 tools/run.py tabletop     plays
python3 tools/run.py pytest       tests
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
OWN_UV = PROJECT / ".uv"
ENVIRONMENT = PROJECT / os.environ.get("UV_PROJECT_ENVIRONMENT", ".venv")

NO_WHEEL = (
    "PyBullet has a wheel only for Python 3.11 on x86-64 Linux. Elsewhere it is compiled, once, which takes "
    "minutes and a C++ compiler.\ndocs/installing.md has a route that needs none."
)


def programs_in(folder: Path) -> str:
    """Return a search path for the programs installed in a folder, on any system."""
    return os.pathsep.join(str(folder / name) for name in ("bin", "Scripts"))


def find_uv() -> str:
    """Return the path of uv, first installing it into the project's `.uv` folder if there is none."""
    found = shutil.which("uv") or shutil.which("uv", path=programs_in(OWN_UV))
    if not found:
        # --target leaves the system's Python alone, and works where pip refuses to touch it.
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--target", str(OWN_UV), "uv"]
        subprocess.run(pip, check=False)
        found = shutil.which("uv", path=programs_in(OWN_UV))
    if not found:
        sys.exit("Could not install uv with pip. Install uv yourself, then run this again.")
    return found


def make_environment(uv: str) -> None:
    """Create the virtual environment on the Python in .python-version, or failing that on this one.

    uv finds or downloads that Python.
    """
    venv = [uv, "venv", "--quiet", "--allow-existing", str(ENVIRONMENT)]
    if subprocess.call(venv, cwd=PROJECT):
        print(f"Using {sys.executable} instead.\n{NO_WHEEL}", file=sys.stderr)
        subprocess.run([*venv, "--python", sys.executable], cwd=PROJECT, check=False)
    elif sys.platform != "linux":
        print(NO_WHEEL, file=sys.stderr)


def main() -> int:
    """Run the command given, or else `tabletop`, in the locked environment, and return its exit status."""
    command = sys.argv[1:] or ["tabletop"]
    only_to_play = ["--no-dev"] if command[0] == "tabletop" else []
    uv = find_uv()
    if not shutil.which("python", path=programs_in(ENVIRONMENT)):
        make_environment(uv)
    locked = ["--frozen", "--project", str(PROJECT), "--python", str(ENVIRONMENT), *only_to_play]
    return subprocess.call([uv, "run", *locked, *command])


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
