"""Turns pydantic's findings into a sentence that names the key and the likely fix."""

import difflib
import reprlib
from collections.abc import Sequence
from typing import Any, get_args

from pydantic import BaseModel, ValidationError


def explain(error: ValidationError, schema: type[BaseModel]) -> str:
    # A misspelt key is also a missing one, and the misspelling is the cause.
    fault = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    place = fault["loc"]
    key = ".".join(map(str, place))
    if fault["type"] == "extra_forbidden":
        known = _keys_at(schema, place[:-1])
        near = difflib.get_close_matches(str(place[-1]).lower(), known, n=1)
        advice = f"Did you mean {near[0]}?" if near else f"The keys there are: {', '.join(known)}."
        return f"{key} is not a known key. {advice}"
    if fault["type"] == "missing":
        return f"{key} is missing. Add it."
    if fault["type"] == "value_error":
        return f"{key}: {fault['ctx']['error']}.".removeprefix(": ")
    need = (
        fault["msg"].replace("Input should", "it must").replace("Tuple", "the list").replace("tuple", "list")
    )
    if fault["type"] in ("model_type", "dict_type"):
        need = "it must be a section of keys"
    return f"{key} is {reprlib.repr(fault['input'])}, but {need[0].lower()}{need[1:]}."


def _keys_at(schema: type[BaseModel], place: Sequence[str | int]) -> list[str]:
    holder: Any = schema
    for key in place:
        if inner := get_args(holder):  # a list or a map of sections; `key` picks one of them
            holder = next(kind for kind in inner if isinstance(kind, type) and issubclass(kind, BaseModel))
        else:
            holder = holder.model_fields[key].annotation
    return list(holder.model_fields)
