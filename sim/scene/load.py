"""Finds and reads a scene file, follows `extends`, and applies `--set` overrides."""

import codecs
import difflib
import json
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sim.errors import SceneError
from sim.files import SCENES, why
from sim.scene.explain import explain
from sim.scene.schema import CONAN_DRAGON, DREAMING_DRAGON, FORMAT, SCHEMAS, Scene

MAX_FILE_BYTES = 2_000_000
MAX_EXTENDS = 16

_LISTED_FIRST = (DREAMING_DRAGON, "easy", "normal", "hard", CONAN_DRAGON)

Table = dict[str, Any]


def built_in_scenes() -> list[str]:
    """In the order for a menu."""
    names = sorted(path.stem for path in SCENES.glob("*.toml"))
    return [name for name in _LISTED_FIRST if name in names] + [
        name for name in names if name not in _LISTED_FIRST
    ]


def load_scene(source: str | Path = DREAMING_DRAGON, overrides: Iterable[str] = ()) -> Scene:
    """Load a built-in scene by name, or a file, with `dotted.key=value` overrides.

    Raises:
        SceneError: naming the file or override, the key, and the likely fix.
    """
    path = _find(str(source), Path())
    table = _read_with_parents(path)
    overrides = list(overrides)
    for override in overrides:
        _override(table, override)
    return _validate(
        _with_models_found(table, Path()), " ".join([str(source), *(f"--set {text}" for text in overrides)])
    )


def vary(scene: Scene, values: Mapping[str, object]) -> Scene:
    """A scene with some dotted keys changed."""
    table, overrides = (
        scene.model_dump(mode="json"),
        [f"{key}={json.dumps(value)}" for key, value in values.items()],
    )
    for override in overrides:
        _override(table, override)
    return _validate(table, ", ".join(overrides))


def value_at(scene: Scene, dotted: str) -> object:
    """The value of a dotted key that `vary` accepts."""
    here: Any = scene.model_dump(mode="json")
    for key in dotted.split("."):
        here = here[_slot(here, key, dotted)]
    return here


def _find(source: str, folder: Path) -> Path:
    names = built_in_scenes()
    if source in names:
        return SCENES / f"{source}.toml"
    path = folder / source
    try:
        if path.is_file():
            return path
    except OSError as error:
        raise SceneError(f"Cannot read the scene {path}: {why(error)}.") from error
    near = difflib.get_close_matches(source, names, n=1)
    advice = f"Did you mean {near[0]}?" if near else f"Give a TOML file or one of: {', '.join(names)}."
    raise SceneError(f"No scene is called {source!r}, and {path} is not a file. {advice}")


def _read(path: Path) -> Table:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SceneError(f"Cannot read the scene {path}: {why(error)}.") from error
    if len(data) > MAX_FILE_BYTES:
        raise SceneError(f"{path} is over {MAX_FILE_BYTES // 1_000_000} MB, too large for a scene file.")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return _with_models_found(tomllib.loads(data.decode("utf-16" if wide else "utf-8-sig")), path.parent)
    except UnicodeDecodeError as error:
        raise SceneError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise SceneError(f"{path} is nested too deeply for a scene file.") from error
    except ValueError as error:
        raise SceneError(f"{path} is not valid TOML: {error}.") from error


def modelled_sections(table: Table) -> list[Table]:
    """The sections and pieces of a scene's table that name a model file."""
    pieces = table.get("pieces")
    sections = [*table.values(), *(pieces if isinstance(pieces, list) else ())]
    return [
        section for section in sections if isinstance(section, dict) and isinstance(section.get("model"), str)
    ]


def _with_models_found(table: Table, folder: Path) -> Table:
    """A model's path counts from the file that names it, whichever file extends that one."""
    for section in modelled_sections(table):
        section["model"] = str((folder / section["model"].replace("\\", "/")).absolute())
    return table


def _read_with_parents(path: Path) -> Table:
    chain = [path.resolve()]
    table = _read(path)
    while (parent := table.pop("extends", None)) is not None:
        if not isinstance(parent, str):
            raise SceneError(f"{path}: extends must be a scene's name or path, in quotes.")
        path = _find(parent, path.parent)
        if path.resolve() in chain:
            raise SceneError(f"{chain[-1]}: extends leads back to {path.name} in a loop. Remove one of them.")
        if len(chain) > MAX_EXTENDS:
            raise SceneError(f"{chain[0]}: extends goes through more than {MAX_EXTENDS} files.")
        chain.append(path.resolve())
        table = _merged(_read(path), table)
    return table


def _merged(base: Table, changes: Table) -> Table:
    """Sections merge key by key; anything else, a list of pieces too, is replaced."""
    merged = dict(base)
    for key, value in changes.items():
        both_sections = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both_sections else value
    return merged


def _override(table: Table, override: str) -> None:
    dotted, equals, text = (part.strip() for part in override.partition("="))
    if not (dotted and equals and text):
        raise SceneError(f"--set {override!r} must be key=value, such as eggs.count=10.")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        value = text  # a shell strips the quotes from a word
    *sections, last = dotted.split(".")
    here: Any = table
    for key in sections:
        slot = _slot(here, key, dotted)
        here = here.setdefault(slot, {}) if isinstance(here, dict) else here[slot]
    here[_slot(here, last, dotted)] = value


def _slot(holder: Any, key: str, dotted: str) -> str | int:
    """The key in a section, or the place in a list, which is given by number or by a piece's name."""
    if isinstance(holder, dict):
        return key
    if not isinstance(holder, list):
        raise SceneError(f"{dotted}: {key!r} follows a plain value, which has no keys.")
    for index, item in enumerate(holder):
        if key == str(index) or (isinstance(item, dict) and item.get("name") == key):
            return index
    raise SceneError(f"{dotted}: that list has no {key!r}. Use a piece's name, or a number from 0.")


def _validate(table: Table, origin: str) -> Scene:
    version = table.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise SceneError(f"{origin} is in scene format {version}; this version reads {FORMAT}. Upgrade it.")
    game = table.get("game")
    if not isinstance(game, str) or game not in SCHEMAS:
        found = "is missing" if game is None else f"cannot be {game!r}"
        raise SceneError(f"{origin}: game {found}. Use one of: {', '.join(SCHEMAS)}.")
    try:
        return SCHEMAS[game].model_validate(table)
    except ValidationError as error:
        raise SceneError(f"{origin}: {explain(error, SCHEMAS[game])}") from None
