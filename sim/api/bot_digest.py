"""Digests a program's own bot, so that a study notices a change to its code or its arguments."""

import copyreg
import dis
import hashlib
import importlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

# What Python and its libraries note in a class as it is defined or used. None of it is behaviour.
_BOOKKEEPING = {"__doc__", "__firstlineno__", "__slotnames__", "__dataclass_fields__", "__annotations__"}


def bot_digest(bot: object) -> str:
    """Return a digest of a callable's code and state, and of the user's functions and values that it names.

    It is the same in every process, and wherever the code stands in its file, which a pickle's is not.
    Libraries count by their names alone.
    """
    home = getattr(getattr(bot, "func", bot), "__module__", None) or ""  # `func` is a functools.partial's
    return _Digester(home.partition(".")[0]).digest(bot)[:16]


class _Digester:
    def __init__(self, own_package: str) -> None:
        self._own_package = own_package
        # Each value is kept with its digest, so that no later one can be given its id.
        self._seen: dict[int, tuple[object, str]] = {}

    def digest(self, value: Any) -> str:
        if value is None or type(value) in (bool, int, float, complex, str):
            return repr(value)
        if type(value) in (bytes, bytearray):
            return hashlib.sha256(value).hexdigest()
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "a cycle"
            parts = [self.digest(part) for part in self._parts(value)]
            text = repr(
                [type(value).__name__, *(sorted(parts) if isinstance(value, set | frozenset) else parts)]
            )
            self._seen[id(value)] = value, hashlib.sha256(text.encode()).hexdigest()
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> list[Any]:
        """Return the values that decide how this one behaves."""
        if type(value) in (tuple, list) or isinstance(value, set | frozenset):
            return list(value)
        if type(value) is dict:
            return list(value.items())
        match value:
            case CodeType():
                return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
            case FunctionType():
                return self._function_parts(value)
            case ModuleType():
                return [value.__name__]
            case type() if self._is_library(value.__module__):
                return [value.__module__, value.__qualname__]
            case type():
                members = {name: each for name, each in vars(value).items() if name not in _BOOKKEEPING}
                return [value.__bases__, members]
            case property():
                return [value.fget, value.fset]
            case cached_property():
                return [value.func]
            case staticmethod() | classmethod():
                return [value.__func__]
        try:
            reduce = copyreg.dispatch_table.get(type(value))
            pickled = reduce(value) if reduce else value.__reduce_ex__(4)
        except Exception:  # A lock or an open file has no state that can be compared.
            return [type(value)]
        if isinstance(pickled, str):  # It is known by a global name, as a function with a cache is.
            return [pickled, getattr(value, "__wrapped__", None)]
        return [list(part) if isinstance(part, Iterator) else part for part in pickled]

    def _function_parts(self, function: FunctionType) -> list[Any]:
        used = []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # The cell is empty.
                used.append(cell.cell_contents)
        if self._is_library(function.__globals__.get("__name__", "")):
            return [function.__module__, function.__qualname__, used]
        steps = [step for code in _nested(function.__code__) for step in dis.get_instructions(code)]
        for step in steps:
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                used.append(function.__globals__.get(step.argval))
            elif step.opname == "IMPORT_NAME":
                with suppress(ImportError, ValueError):
                    used.append(importlib.import_module(step.argval))
        names = sorted({name for code in _nested(function.__code__) for name in code.co_names})
        for each in used:  # The list grows, so that `package.module.function` is followed to its end.
            if isinstance(each, ModuleType) and not self._is_library(each.__name__):
                members = [vars(each)[name] for name in names if name in vars(each)]
                used += [one for one in members if not (isinstance(one, ModuleType) and _is_among(one, used))]
        return [function.__code__, function.__defaults__, function.__kwdefaults__, vars(function), used]

    def _is_library(self, module: str) -> bool:
        package = module.partition(".")[0]
        if package == "sim" or package in sys.stdlib_module_names:
            return True
        folders = Path(getattr(sys.modules.get(module), "__file__", None) or "").parts
        return package != self._own_package and not {"site-packages", "dist-packages"}.isdisjoint(folders)


def _nested(code: CodeType) -> Iterator[CodeType]:
    """Yield some code, and that of each function and comprehension within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _is_among(value: object, values: list[Any]) -> bool:
    return any(value is each for each in values)
