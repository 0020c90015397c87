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
    return os.pathsep.join(str(folder / name) for name in ("bin", "Scripts"))


def find_uv() -> str:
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
    """On the Python in .python-version, which uv finds or downloads; failing that, on this one."""
    venv = [uv, "venv", "--quiet", "--allow-existing", str(ENVIRONMENT)]
    if subprocess.call(venv, cwd=PROJECT):
        print(f"Using {sys.executable} instead.\n{NO_WHEEL}", file=sys.stderr)
        subprocess.run([*venv, "--python", sys.executable], cwd=PROJECT, check=False)
    elif sys.platform != "linux":
        print(NO_WHEEL, file=sys.stderr)


def main() -> int:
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
