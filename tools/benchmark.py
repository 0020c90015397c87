"""Measures the figures in docs/performance.md. Run it on a machine that is doing nothing else."""

import argparse
import json
import os
from importlib import import_module

PARTS = ("piles", "grip", "window", "recording", "lab", "expert")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="may be repeated")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    asked = parser.parse_args()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the tabletop command does
    results = {}
    for part in asked.only or PARTS:
        results[part] = import_module(f"tools.bench.{part}").measure()
        if not asked.json:
            print(
                part, *(f"  {name}: {value}" for name, value in results[part].items()), sep="\n", flush=True
            )
    if asked.json:
        print(json.dumps(results))


if __name__ == "__main__":
    main()
