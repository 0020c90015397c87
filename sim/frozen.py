"""The base of all plain data that crosses a file or a process boundary."""

from typing import Any, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict

T = TypeVar("T")


class Frozen(BaseModel):
    """A model that is immutable, validated and ready for JSON. Unknown keys, NaN and infinity are refused."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some fields changed. The new values are not validated."""
        copy = self.model_copy(update=changes)
        for cached in vars(copy).keys() - type(self).model_fields.keys():  # it describes the old fields
            del vars(copy)[cached]
        return copy


class ByIdentity(Generic[T]):
    """A value as a cache's key that is equal only to itself, for values that are slow to hash or compare."""

    def __init__(self, value: T) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByIdentity) and other.value is self.value
