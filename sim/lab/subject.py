"""A scene that the lab measures, with where it came from and how it differs from another."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple, Self

from sim.core.definition import lay_out
from sim.engine import Engine
from sim.files.locations import SCENES
from sim.lab.requests import ENGINE_KEY
from sim.lab.results import setting
from sim.scene.load import built_in_scenes, files_of, load_scene, look_up
from sim.scene.overrides import split_override
from sim.scene.paths import sections_with_models
from sim.scene.schema import Scene


class Subject(NamedTuple):
    """A scene, the words that name it on a command line, and the keys that its user has set."""

    scene: Scene
    source: str
    # The other keys come from built-in scenes and defaults, which a new version may change.
    own_keys: tuple[str, ...]

    @classmethod
    def of(cls, given: "str | Path | Scene | Self", engine: Engine | None = None) -> Self:
        """Return the subject for a scene's name or path, or for a `Scene`, whose keys all count as own.

        A subject has its engine already, and is returned as it is.
        """
        if isinstance(given, Scene):
            return cls(given, given.name, tuple(type(given).model_fields)).on_engine(engine)
        if isinstance(given, str | Path):
            return cls.loaded(load_scene(given), str(given), ()).on_engine(engine)
        return given

    @classmethod
    def loaded(cls, scene: Scene, name: str, overrides: Sequence[str]) -> Self:
        """Return the subject for a scene that was loaded by a name or path, with these overrides."""
        own = [look_up(scene, split_override(override)[0])[0] for override in overrides]
        for path, table in files_of(name).items():
            if path.parent != SCENES:
                own += (key for key, _ in _flattened(table))
        words = [name, *(word for override in overrides for word in ("--set", override))]
        return cls(scene, shlex.join(words), tuple(own))

    @property
    def engine(self) -> Engine:
        """The engine of its scene."""
        return self.scene.physics.engine

    def on_engine(self, engine: Engine | None) -> Self:
        """Return the subject as `--engine` makes it, or raise InputError if its engine is missing."""
        scene = self.scene.on_engine(engine)
        if not engine:
            return self
        return type(self)(scene, f"{self.source} --engine {engine}", (*self.own_keys, ENGINE_KEY))

    def with_own_keys_inferred(self) -> Self:
        """Return a subject whose own keys are those in which it differs from the nearest built-in scene.

        A `Scene` does not know which keys its user set. A subject that does know is returned as it is.
        """
        if not are_all_keys(self.own_keys):
            return self
        bases = [base for base in map(load_scene, built_in_scenes()) if base.game == self.scene.game]
        if not bases:
            return self
        changes = min((changes_between(base, self.scene) for base in bases), key=len)
        return self._replace(own_keys=tuple(change.key for change in changes))


def are_all_keys(own_keys: Sequence[str]) -> bool:
    """Say whether a user's keys name every section whole, as they do for a `Scene` given from Python."""
    return {"format", "physics", "table", "materials"}.issubset(own_keys)


class Change(NamedTuple):
    """A dotted key, and its values in two scenes. None stands for a key that one of them lacks."""

    key: str
    first: Any
    second: Any

    def __str__(self) -> str:
        before, after = ("unset" if value is None else setting(value) for value in self[1:])
        return f"{self.key} from {before} to {after}"

    def is_among(self, keys: Sequence[str]) -> bool:
        """Say whether its key is one of these, or lies within one."""
        return any(f"{self.key}.".startswith(f"{key}.") for key in keys)


def changes_between(first: Scene, second: Scene) -> list[Change]:
    """Return each key whose value differs between two scenes."""
    ours, theirs = (dict(_flattened(scene.model_dump(mode="json"))) for scene in (first, second))
    changes = (Change(key, ours.get(key), theirs.get(key)) for key in ours | theirs)
    return [change for change in changes if change.first != change.second]


def counts_differ(first: Scene, second: Scene) -> bool:
    """Say whether two scenes have unlike numbers of any kind of loose piece."""
    ours, theirs = (Counter(piece.kind for piece in lay_out(scene).moving) for scene in (first, second))
    return ours != theirs


def switch_of_base(changes: Sequence[Change], own_keys: Sequence[str]) -> str | None:
    """Describe a switch of `extends` between built-in scenes, if the changes include all that it makes."""
    scenes = {name: load_scene(name) for name in built_in_scenes()}
    for before, after in permutations(scenes, 2):
        if scenes[before].game == scenes[after].game:
            switch = [
                each for each in changes_between(scenes[before], scenes[after]) if not each.is_among(own_keys)
            ]
            if switch and all(each in changes for each in switch):
                return f"extends from {before} to {after}"
    return None


def listed(changes: Sequence[object], most: int = 8) -> str:
    """Return the first few changes as words, and how many more there are."""
    more = f", and {len(changes) - most} more" * (len(changes) > most)
    return ", ".join(map(str, changes[:most])) + more


def model_paths(scene: Scene) -> list[Path]:
    """Return the path of each model that a scene names."""
    return [Path(section["model"]) for section in sections_with_models(scene.model_dump(mode="json"))]


def model_digests(scene: Scene) -> tuple[str, ...]:
    """Return a digest of each model that a scene names, with its files, so that a study notices an edit."""
    if not (paths := model_paths(scene)):
        return ()
    from sim.scene.meshes.model_files import model_digest  # This module is slow to import.

    return tuple(map(cache(model_digest), paths))


def _flattened(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    """Yield each value in a table under its dotted key. A list's items are numbered."""
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(inner, (*path, str(key)))
    else:
        yield ".".join(path), value
