"""Reads the left side of a `--vary`: one scene key, or several that share a value, as in "a.x,-b.x"."""

from collections.abc import Iterable, Mapping
from typing import Any

from sim.errors import InputError
from sim.scene import load
from sim.scene.keys import SchemaNode
from sim.scene.schema import Scene

_MINUS = "-"  # A key after this sign takes the negative of the value, so that two pieces can mirror.


def keys_of(variable: str) -> list[str]:
    """Return the scene keys that a variable drives."""
    return [part.strip().removeprefix(_MINUS) for part in variable.split(",")]


def checked_variable(scene: Scene, written: str) -> tuple[str, SchemaNode]:
    """Return a variable as the schema spells it, and what its values may be, or raise InputError."""
    keys, signs = keys_of(written), [_MINUS * part.strip().startswith(_MINUS) for part in written.split(",")]
    nodes = [load.look_up(scene, key)[1] for key in keys]
    kinds = {node.kind for node in nodes}
    if (any(signs) or len(kinds) > 1) and not kinds <= {"number", "integer"}:
        raise InputError("keys that share a value must be of one type, and only a number takes a minus.")
    variable = ",".join(sign + load.respelt(scene, key) for sign, key in zip(signs, keys, strict=True))
    return variable, next((node for node in nodes if node.kind == "integer"), nodes[0])


def refuse_repeats(scene: Scene, variables: Iterable[str]) -> None:
    """Raise InputError if some variables drive one key twice, by any of its spellings."""
    seen = set()
    for key in (key for variable in variables for key in keys_of(variable)):
        if (numbered := load.look_up(scene, key)[0]) in seen:
            raise InputError(f"--vary names {key} twice. Name it once.")
        seen.add(numbered)


def overrides_of(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the value of each scene key, given the value of each variable."""
    return {
        part.removeprefix(_MINUS): -value if part.startswith(_MINUS) else value
        for variable, value in settings.items()
        for part in variable.split(",")
    }
