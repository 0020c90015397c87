"""Remembers where a scene came from, so that it can be loaded again once its files have changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from sim.engine import Engine
from sim.scene.load import built_in_scenes, load_scene, vary
from sim.scene.paths import Stamps, is_file, locate, noting_files
from sim.scene.schema import Scene


@dataclass(frozen=True)
class SceneSource:
    """A user's scene file, with all that the command line or the menu changes in it."""

    path: Path
    overrides: Sequence[str] = ()
    values: Mapping[str, object] = field(default_factory=dict)  # These replace whole values, by dotted key.
    engine: Engine | None = None
    # Each file that the scene and its models have named is noted here, as it was just before it was read.
    stamps: Stamps = field(default_factory=dict, compare=False)

    @classmethod
    def named(
        cls,
        name: str | Path,
        overrides: Sequence[str] = (),
        values: Mapping[str, object] | None = None,
        engine: Engine | None = None,
    ) -> Self | None:
        """Return the source that a name stands for, or None if it is a built-in scene's."""
        if str(name) in built_in_scenes() or not is_file(path := locate(str(name), Path())):
            return None
        return cls(path, overrides, dict(values or {}), engine)

    def load(self) -> Scene:
        """Return the scene as its files are now, or raise InputError."""
        with noting_files(self.stamps):
            scene = load_scene(locate(self.path.name, self.path.parent), self.overrides)
        return (vary(scene, self.values) if self.values else scene).on_engine(self.engine)
