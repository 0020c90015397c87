"""Loads scenes for programs, whose overrides are Python's values and not text."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import InstanceOf
from pydantic_core import to_jsonable_python

from sim.api.checking import checked
from sim.errors import SceneError
from sim.registry import DEFAULT_SCENE
from sim.scene import load
from sim.scene.schema import Scene

SceneSource = str | InstanceOf[Path] | InstanceOf[Scene]
Overrides = Mapping[str, Any] | None


@checked
def load_scene(name_or_path: SceneSource = DEFAULT_SCENE, overrides: Overrides = None) -> Scene:
    """Return a built-in scene, a scene file or a loaded scene, with some dotted keys changed.

    Raises:
        SceneError: naming the file or override that holds the fault, the key, and the likely fix.
    """
    values = {key: plain(value) for key, value in (overrides or {}).items()}
    if isinstance(name_or_path, Scene):
        return load.overridden(name_or_path, values) if values else name_or_path
    return load.load_scene(name_or_path, values)


def plain(value: object) -> Any:
    """Return a value as a scene file would hold it: numpy's numbers, tuples and paths become Python's own."""

    def from_numpy(unknown: object) -> object:
        if isinstance(unknown, np.ndarray | np.generic):
            return unknown.tolist()
        raise SceneError(f"A scene holds numbers, text, lists and tables, not a {type(unknown).__name__}.")

    return to_jsonable_python(value, fallback=from_numpy)
