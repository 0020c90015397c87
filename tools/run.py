"""Runs a command in the project's locked environment, fetching uv first if need be.

python3 tools/run.py tabletop     plays
python3 tools/run.py pytest       tests
"""

import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
OWN_UV = PROJECT / ".uv"


def find_uv() -> str:
    found = shutil.which("uv") or shutil.which("uv", path=str(OWN_UV / "bin"))
    if not found:
        # --target leaves the system's Python alone, and works where pip refuses to touch it.
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--target", str(OWN_UV), "uv"]
        subprocess.run(pip, check=False)
        found = shutil.which("uv", path=str(OWN_UV / "bin"))
    if not found:
        sys.exit("Could not install uv with pip. Install uv yourself, then run this again.")
    return found


def main() -> int:
    command = sys.argv[1:] or ["tabletop"]
    only_to_play = ["--no-dev"] if command[0] == "tabletop" else []
    try:
        return subprocess.call(
            [find_uv(), "run", "--frozen", "--project", str(PROJECT), *only_to_play, *command]
        )
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
