"""Finds and reads a scene file, follows `extends` and applies `--set` overrides. It also saves scenes."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import tomli_w
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from sim.errors import SceneError
from sim.files.locations import SCENES
from sim.files.reading import decode_text, describe_os_error, read_bounded
from sim.files.writing import written_atomically
from sim.registry import DEFAULT_SCENE, GAMES, definition, featured_scenes
from sim.scene.keys import KeyPath, SchemaNode, dotted, explain, given_twice, normalise, root_node
from sim.scene.overrides import merged, resolve_key, split_override, typed_value, value_at, with_value
from sim.scene.paths import is_file, locate, sections_with_models
from sim.scene.schema import FORMAT, Scene
from sim.scene.syntax import TomlTable, parse
from sim.spelling import advice, meant, nearest, number, shortened

MAX_FILE_BYTES = 2_000_000  # This limits a scene together with the files that it extends.
MAX_EXTENDS = 16

_SceneType = TypeVar("_SceneType", bound=Scene)


class _MergeStep(NamedTuple):
    """The scene so far, after one more file or override."""

    origin: str
    table: TomlTable
    named: Sequence[KeyPath] = ()  # the keys that an override sets


def built_in_scenes() -> list[str]:
    """Return the built-in scenes' names, the featured ones first, in the order for a menu."""
    names = sorted(path.stem for path in SCENES.glob("*.toml"))
    return list(dict.fromkeys([*featured_scenes(), *names]))


def load_scene(
    source: str | Path = DEFAULT_SCENE, overrides: Iterable[str] | Mapping[str, object] = ()
) -> Scene:
    """Load a built-in scene by name, or a file, with `dotted.key=value` overrides or values by dotted key.

    Raises:
        SceneError: naming the file or override that holds the fault, the key, and the likely fix.
    """
    files = _read_source(source)
    schema = _schema_of(files)
    root, table = root_node(schema), TomlTable()
    steps = []
    for path, written in reversed(files.items()):
        with _blaming(path):
            table = merged(table, _resolve_model_paths(normalise(written, root), path.parent))
        steps.append(_MergeStep(str(path), table))
    return _finished(schema, root, steps, overrides)


def _finished(
    schema: type[Scene],
    root: SchemaNode,
    files: Sequence[_MergeStep],
    overrides: Iterable[str] | Mapping[str, object],
) -> Scene:
    """Apply overrides to the last of some merged files, and return the valid scene."""
    steps = list(files)
    for override in overrides:
        if isinstance(overrides, Mapping):
            with _blaming(origin := f"The override of {shortened(override)}"):
                steps.append(_override(origin, steps[-1].table, root, override, overrides[override]))
        else:
            with _blaming(origin := f"--set {shortened(override)}"):
                steps.append(_override(origin, steps[-1].table, root, *split_override(override)))
    scene = _validate(schema, steps, len(files) - 1)
    for step in steps:
        for key_path in step.named:
            if fault := scene.why_unused(".".join(map(str, key_path))):
                raise SceneError(f"{step.origin}: {fault}")
    _require_models(steps)
    return scene


def files_of(source: str | Path) -> dict[Path, TomlTable]:
    """Return a scene's file and each that it extends, with the keys that each sets, respelt."""
    files = _read_source(source)
    root = root_node(_schema_of(files))
    return {path: normalise(written, root) for path, written in files.items()}


def vary(scene: _SceneType, values: Mapping[str, object]) -> _SceneType:
    """Return a validated copy of a scene with the values at some dotted keys replaced whole."""
    root, table = root_node(type(scene)), scene.model_dump(mode="json")
    for key, value in values.items():
        table = with_value(table, root, resolve_key(key, table, root)[0], value)
    try:
        return type(scene).model_validate(table)
    except ValidationError as error:
        raise SceneError(explain(error.errors()[0], root)) from None


def overridden(scene: Scene, values: Mapping[str, object]) -> Scene:
    """Return a copy of a scene with overrides, which are read as `load_scene` reads them."""
    root = root_node(type(scene))
    steps = [_MergeStep(scene.name, scene.model_dump(mode="json", exclude_none=True))]
    return _finished(type(scene), root, steps, values)


def value_of(scene: Scene, key: str) -> Any:
    """Return the value at a dotted key that is spelt as the schema spells it, or None if there is none."""
    found: Any = scene
    for name in key.split("."):
        found = getattr(found, name, None)
    return found


def look_up(scene: Scene, key: str) -> tuple[str, SchemaNode]:
    """Return a dotted key as the schema spells it, and the schema node that says what it may hold."""
    key_path, node = resolve_key(key, scene.model_dump(mode="json"), root_node(type(scene)))
    return dotted(key_path), node


def respelt(scene: Scene, key: str) -> str:
    """Return a dotted key as `look_up` does, except that a piece which was given by name is not numbered."""
    key_path, _ = resolve_key(key, scene.model_dump(mode="json"), root_node(type(scene)))
    steps = zip(key_path, key.split("."), strict=True)
    return ".".join(written.strip() if isinstance(step, int) else step for step, written in steps)


@contextmanager
def _blaming(origin: object) -> Iterator[None]:
    """Put the name of a file, key or override in front of any SceneError raised in the block."""
    try:
        yield
    except SceneError as error:
        raise SceneError(f"{origin}: {error}") from None


def _read_source(source: str | Path) -> dict[Path, TomlTable]:
    given = Path(source)
    is_a_path = str(source) not in built_in_scenes() and is_file(given)
    return _read_with_parents(given if is_a_path else find_scene(str(source), Path()))


def find_scene(source: str, folder: Path) -> Path:
    """Return the file of a built-in scene, or of a path from a folder, or raise SceneError."""
    names = built_in_scenes()
    if source not in names and is_file(path := locate(source, folder)):
        return path
    if name := meant(source, names):
        return SCENES / f"{name}.toml"
    fix = advice(source, names, "Give a TOML file or one of")
    raise SceneError(f"No scene is called {shortened(source)!r}, and {path} is not a file. {fix}")


def _read_with_parents(path: Path) -> dict[Path, TomlTable]:
    """Read a scene file and each that it extends, and return their tables, the file's own first."""
    files: dict[Path, TomlTable] = {}
    size = 0
    while True:
        try:
            data = read_bounded(path, MAX_FILE_BYTES)
        except OSError as error:
            raise SceneError(f"Cannot read the scene {path}: {describe_os_error(error)}.") from error
        with _blaming(path):
            if (size := size + len(data)) > MAX_FILE_BYTES:
                raise SceneError(f"with the files that extend it, it is over {MAX_FILE_BYTES // 10**6} MB.")
            files[path] = table = parse(decode_text(data))
            _check_format(table)
            if (key := _key_for("extends", table)) is None:
                return files
            if not isinstance(parent := table.pop(key), str):
                raise SceneError("extends must be a scene's name or path, in quotes.")
            with _blaming("extends"):
                path = find_scene(parent, path.parent)
            if any(path.resolve() == earlier.resolve() for earlier in files):
                raise SceneError(f"extends leads back to {path.name} in a loop. Remove one of them.")
            if len(files) > MAX_EXTENDS:
                raise SceneError(f"extends goes through more than {MAX_EXTENDS} files. Merge some.")


def _key_for(name: str, table: TomlTable) -> str | None:
    """Return a file's spelling of a key that is needed before its schema is known, or None."""
    keys = [key for key in table if meant(key, [name])]
    if len(keys) > 1:
        raise given_twice(keys[0], keys[1])
    return keys[0] if keys else None


def _check_format(table: TomlTable) -> None:
    written = table.get(_key_for("format", table) or "format")
    version = number(written) if isinstance(written, str) else written
    if isinstance(version, int | float) and FORMAT + 1 <= version < 1000:
        raise SceneError(f"it is in scene format {version:g}; this version reads {FORMAT}. Upgrade it.")


def _schema_of(files: dict[Path, TomlTable]) -> type[Scene]:
    for path, table in files.items():
        with _blaming(path):
            if key := _key_for("game", table):
                game = table[key] if isinstance(table[key], str) else ""
                if name := meant(game, GAMES):
                    scene_type: type[Scene] = definition(name).scene_type
                    return scene_type
                raise SceneError(f"game cannot be {shortened(game)!r}. {advice(game, GAMES)}")
    first, *_ = files
    for path, table in files.items():
        for key in table:
            if (near := nearest(key, ["name", "game", "extends"])) in ("game", "extends"):
                raise SceneError(f"{path}: {shortened(key)} is not a known key. Did you mean {near}?")
    raise SceneError(
        f'{first}: game is missing. At the top, put extends = "{DEFAULT_SCENE}", '
        f"or a game from: {', '.join(GAMES)}."
    )


def _resolve_model_paths(table: TomlTable, folder: Path) -> TomlTable:
    """Make each model's path in a table absolute, in place, and return the table.

    A model's path counts from the file that names it, whichever file extends that one.
    """
    find = cache(_model_path)
    for section in sections_with_models(table):
        section["model"] = find(section["model"], folder)
    return table


def _model_path(written: str, folder: Path) -> str:
    with _blaming("model"):
        return str(locate(written, folder).absolute())


def _require_models(steps: Sequence[_MergeStep]) -> None:
    """Raise SceneError if a model file is missing. One that a later step has replaced is not needed."""
    for model in dict.fromkeys(section["model"] for section in sections_with_models(steps[-1].table)):
        if not os.path.lexists(model):
            origin = next(
                origin
                for origin, table, _ in steps
                if any(section["model"] == model for section in sections_with_models(table))
            )
            raise SceneError(
                f"{origin}: the model {model} is missing. Check its name; its path counts from the "
                "folder of the file that names it, or for --set from the current one."
            )


def _override(origin: str, table: TomlTable, root: SchemaNode, key: str, given: object) -> _MergeStep:
    """Merge one override into a table, as a file that extends it would be."""
    key_path, node = resolve_key(key, table, root)
    value = normalise(typed_value(given, node) if given and isinstance(given, str) else given, node, key_path)
    if key_path[-1] == "model" and isinstance(value, str):
        value = _model_path(value, Path())
    _resolve_model_paths({"pieces": value if isinstance(value, list) else [value]}, Path())
    named = [(*key_path, inner) for inner in value] if isinstance(value, dict) else [key_path]
    return _MergeStep(
        origin, with_value(table, root, key_path, merged(value_at(table, key_path), value)), named
    )


def _likely_name(before: TomlTable, named: Sequence[KeyPath], fault: str) -> str:
    """Return a suggestion if a fault is about a name that an override has added, and one like it exists."""
    for key_path in named:
        for depth, name in enumerate(map(str, key_path[1:]), 1):
            known = value_at(before, key_path[:depth])
            is_new = isinstance(known, dict) and name not in known
            if is_new and re.search(rf"\b{re.escape(name)}\b", fault) and (near := nearest(name, known)):
                return f" Did you mean {near}?"
    return ""


def _validate(schema: type[Scene], steps: Sequence[_MergeStep], own_file: int) -> Scene:
    """Return the scene that the last step gives, or raise SceneError naming the step that is at fault."""
    try:
        return schema.model_validate(steps[-1].table)
    except ValidationError as error:
        fault = error.errors()[0]
    # Blame the step that brought the fault in, which is the earliest after which it is always there.
    blamed = len(steps) - 1
    while blamed and _has_fault(schema, steps[blamed - 1].table, fault):
        blamed -= 1
    if fault["type"] == "missing" and len(fault["loc"]) == 1:
        blamed = own_file
    origin, _, named = steps[blamed]
    sentence = explain(fault, root_node(schema))
    if named and not sentence.endswith("?") and fault["type"] in ("missing", "value_error"):
        sentence += _likely_name(steps[blamed - 1].table, named, sentence)
    raise SceneError(f"{origin}: {sentence}")


def _has_fault(schema: type[Scene], table: TomlTable, fault: ErrorDetails) -> bool:
    def identity(found: ErrorDetails) -> tuple[Any, ...]:
        value = found["input"]
        return found["loc"], found["msg"], None if isinstance(value, dict) else id(value)

    try:
        schema.model_validate(table)
    except ValidationError as error:
        return identity(fault) in map(identity, error.errors())
    return False


def save_scene(scene: Scene, path: Path, comment: str) -> None:
    """Write a scene as TOML under a comment, with its models' paths relative to the new file."""
    table = scene.model_dump(mode="json", exclude_none=True)
    for section in sections_with_models(table):
        with suppress(ValueError):  # On another drive, the path stays whole.
            section["model"] = Path(os.path.relpath(section["model"], path.absolute().parent)).as_posix()
    heading = "".join(f"# {line}\n" for line in comment.splitlines())
    with written_atomically(path) as draft:
        draft.write_text(f"{heading}\n{tomli_w.dumps(table)}", encoding="utf-8")
