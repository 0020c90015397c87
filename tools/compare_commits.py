"""Checks that a refactoring changes no result, by comparing the state hashes of two commits.

python3 tools/run.py python -m tools.compare_commits HEAD       # against the working tree
python3 tools/run.py python -m tools.compare_commits main HEAD
"""

import argparse
import json
import os
import subprocess
import sys
import zipfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from mcap.reader import make_reader

ROOT = Path(__file__).resolve().parents[1]
RUNS = {
    "pile, seed 0": "simulate --seconds 0.5",
    "pile, awake": "simulate --seed 1 --seconds 1 --awake",
    "toy blocks": "simulate toy-blocks --seconds 3",
    "arch, awake": "simulate {scenes}/examples/arch.toml --seconds 2 --awake",
    "dragon game": "autoplay --players bot:careful,bot:hasty --seed 2",
    "expert's game": "autoplay --players bot:expert,bot:careless --set lizards.count=6 --eggs 4",
    "Conan game": "autoplay conan-dragon --players bot:tactician,bot:tactician --seed 1",
    "tilt of a pile": "topple --seed 3 --bearing 40",
    "tilt of a stack": "topple {scenes}/examples/arch.toml --bearing 0",
    "knock of a stack": "topple {scenes}/examples/arch.toml --bearing 90 --test knock",
}
_TIMEOUT_S = 600


def state_hashes(checkout: Path, command: str) -> list[str]:
    """Run a `tabletop` command with a checkout's code, and return each state hash in its recording."""
    with TemporaryDirectory() as folder:
        recording = Path(folder, "run.mcap")
        words = [word.format(scenes=checkout / "scenes") for word in command.split()]
        subprocess.run(
            [sys.executable, "-m", "sim.cli", *words, "--record", str(recording)],
            cwd=checkout,
            env=os.environ | {"PYTHONPATH": str(checkout)},
            stdout=subprocess.DEVNULL,
            timeout=_TIMEOUT_S,
            check=True,
        )
        with recording.open("rb") as file:
            messages = make_reader(file).iter_messages(topics=["/hashes"])
            return [json.loads(message.data)["state_hash"] for _, _, message in messages]


def compare(before: Path, after: Path, runs: Mapping[str, str] = RUNS) -> Iterator[tuple[str, bool]]:
    """Yield the name of each run, and whether it gives the same hashes in both checkouts."""
    with ThreadPoolExecutor(2) as pool:
        for name, command in runs.items():
            old, new = pool.map(state_hashes, (before, after), (command, command))
            yield name, bool(old) and old == new


def check_out(commit: str, folder: Path) -> Path:
    """Unpack a commit into a folder, and return the folder."""
    archive = subprocess.check_output(["git", "archive", "--format=zip", "-0", commit], cwd=ROOT)
    zipfile.ZipFile(BytesIO(archive)).extractall(folder)
    return folder


def main() -> int:
    """Print each run's verdict, and return 1 if any differs."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("before", help="a commit")
    parser.add_argument("after", nargs="?", help="another commit; by default, the working tree")
    commits = parser.parse_args()
    all_agree = True
    with TemporaryDirectory() as folder:
        before = check_out(commits.before, Path(folder, "before"))
        after = check_out(commits.after, Path(folder, "after")) if commits.after else ROOT
        for name, agrees in compare(before, after):
            print(f"{name}: {'same' if agrees else 'DIFFERS'}", flush=True)
            all_agree &= agrees
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
