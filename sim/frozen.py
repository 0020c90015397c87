"""The base of all plain data that crosses a file or a process boundary."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    """A model that is immutable, validated and ready for JSON. Unknown keys, NaN and infinity are refused."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some fields changed. The new values are not validated."""
        copy = self.model_copy(update=changes)
        for cached in vars(copy).keys() - type(self).model_fields.keys():  # it describes the old fields
            del vars(copy)[cached]
        return copy
