"""Our two back ends and MuJoCo on the same stacks, awake and untouched for a minute."""

import math
import time

import numpy as np

from tools.bench.awake_pile import Engine, Ours, on_rapier
from tools.bench.mujoco_peer import MuJoCo, Settings
from tools.stacks import STANDING, laid_out

_SECONDS = 60
_LOOK_S = 0.1
_COLLAPSED_MM = 20  # after which an engine's time would no longer be that of a stack


def _race(name: str) -> dict[str, object]:
    layout, poses = laid_out(STANDING[name]())
    engines: dict[str, Engine] = {
        "ours": Ours(layout, poses),
        "ours_rapier": Ours(on_rapier(layout), poses),
        "mujoco": MuJoCo(layout, poses, Settings()),
    }
    start = np.array(list(poses.values()))[:, :3]
    moved, spent, ran = (dict.fromkeys(engines, 0.0) for _ in range(3))
    for _ in range(round(_SECONDS / _LOOK_S)):
        for key, engine in engines.items():  # in turns, so that a busy spell of the machine slows both
            if moved[key] < _COLLAPSED_MM:
                began = time.process_time()
                engine.run(_LOOK_S)
                spent[key] += time.process_time() - began
                ran[key] += _LOOK_S
                farthest = float(np.linalg.norm(engine.places_mm() - start, axis=1).max())
                moved[key] = math.inf if math.isnan(farthest) else max(moved[key], farthest)
    figures: dict[str, object] = {}
    for key, engine in engines.items():
        engine.close()
        figures[f"{key}_moved_mm"] = round(moved[key], 2) if moved[key] < _COLLAPSED_MM else None
        figures[f"{key}_cpu_s_a_second"] = round(spent[key] / ran[key], 3)
    return figures


def measure_stacks() -> dict[str, object]:
    """Return for each stack how far any piece went in each engine, or None if it fell, and the time taken."""
    return {name: _race(name) for name in STANDING}
