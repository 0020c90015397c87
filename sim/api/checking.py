"""Checks the arguments of the public API against their annotations, so that a wrong one is an InputError."""

import inspect
import reprlib
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

from sim.errors import InputError

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")
Record = TypeVar("Record", bound=type)


_CONFIG = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)


def checked(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Make a function raise InputError, before it does anything, if an argument does not fit its annotation.

    Arguments arrive converted, so a numpy number or array serves wherever a number or a tuple does.
    """
    signature, name = inspect.signature(function), function.__qualname__.removesuffix(".__init__")

    @cache
    def adapters() -> dict[str, TypeAdapter[Any]]:
        hints = get_type_hints(function, include_extras=True)
        # Each type is wrapped in a tuple, since pydantic takes no configuration for a bare model.
        return {key: TypeAdapter(tuple[hints[key]], config=_CONFIG) for key in hints.keys() - {"return"}}  # type: ignore[valid-type]

    @wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
        try:
            bound = signature.bind(*arguments, **keywords)
        except TypeError as error:
            raise InputError(f"{name}: {error}.") from None
        for key in filter(adapters().__contains__, bound.arguments):
            try:
                (bound.arguments[key],) = adapters()[key].validate_python((bound.arguments[key],))
            except ValidationError as error:
                given = reprlib.repr(bound.arguments[key])
                raise InputError(f"{name}: {key} cannot be {given}. {_expected(error)}.") from None
        return function(*bound.args, **bound.kwargs)

    return call


def checked_fields(record: Record) -> Record:
    """Make a dataclass raise InputError when it is given a value that does not fit its field."""
    record.__init__ = checked(record.__init__)  # type: ignore[misc]
    return record


def _expected(error: ValidationError) -> str:
    """Describe the values that would be accepted. Pydantic gives an error for each member of a union."""
    first, *others = dict.fromkeys(fault["msg"] for fault in error.errors())
    words = ", or ".join([first, *(other.removeprefix("Input should be ") for other in others[:3])])
    return words.replace("Input should", "It should").replace("Field required", "It has too few numbers")
