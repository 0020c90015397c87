"""Writes a scene file that holds every key, so that it means the same whatever the defaults become."""

import os
from contextlib import suppress
from pathlib import Path

import tomli_w

from sim.files.writing import written_atomically
from sim.scene.parsing.paths import sections_with_models
from sim.scene.schema import Scene


def save_scene(scene: Scene, path: Path, comment: str) -> None:
    """Write a scene as TOML under a comment, with its models' paths relative to the new file."""
    table = scene.model_dump(mode="json", exclude_none=True)
    for section in sections_with_models(table):
        with suppress(ValueError):  # on another drive, the path stays whole
            section["model"] = Path(os.path.relpath(section["model"], path.absolute().parent)).as_posix()
    heading = "".join(f"# {line}\n" for line in comment.splitlines())
    with written_atomically(path) as draft:
        draft.write_text(f"{heading}\n{tomli_w.dumps(table)}", encoding="utf-8")
