"""A choice that the rules offer, as a program sees it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Action:
    """One legal choice. `kind` says which of the other fields are set, and `text` says it in words."""

    kind: str
    text: str
    actor: str | None = None
    target: str | None = None
    area: int | None = None
    path: tuple[int, ...] = ()  # the areas entered, ending with `area`
    cards: tuple[str, ...] = ()
    spell: str | None = None
    tile: str | None = None
    die: int | None = None  # its place in the roll, from 0
    gems: int = 0  # the whole cost
