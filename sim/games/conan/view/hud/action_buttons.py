"""Arranges every legal action of the main phase as lines of buttons for the side panel. Needs no Panda3D."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sim.games.conan import wording
from sim.games.conan.rules import ConanAction, Kind, Rules, State

LINES = 11  # The panel has room for so many lines under the tabs.
_COSTS_IN_A_LINE = 12

# Kinds that may be folded into one button, the first to be folded first.
_FOLDERS = {
    Kind.MOVE: "Move to…",
    Kind.TELEPORT: "Teleport to…",
    Kind.TOSS: "Toss an item…",
    Kind.DROP: "Drop an item…",
    Kind.GIVE: "Give an item…",
    Kind.TAKE: "Take an item…",
    Kind.POISON: "Poison a weapon…",
    Kind.RANGED: "Ranged attack…",
    Kind.CAST: "Cast a spell…",
    Kind.ACTIVATE: "Activate a tile…",
    Kind.DREDGE: "Dredge a tile…",
    Kind.MELEE: "Attack…",
}
_ALWAYS_FOLDED = 6


class Listing(NamedTuple):
    """Which of the actions the panel shows: whose, from which folder, and which page of them."""

    actor: str | None = None
    folder: Kind | None = None
    page: int = 0


class Chip(NamedTuple):
    """A button or a caption in the side panel."""

    name: str  # Tests find the button by this.
    text: str
    does: ConanAction | Listing | None  # None for a caption
    cost: str = ""
    lit: bool = False


def chips(rules: Rules, state: State, legal: Sequence[ConanAction], listing: Listing) -> list[list[Chip]]:
    """Return a line with a tab for each model that can act, and then the lines of the listed actions."""
    tabs = [
        Chip(f"tab: {actor}", wording.name(rules, actor), Listing(actor), lit=actor == listing.actor)
        for actor in dict.fromkeys(action.actor for action in legal if action.actor)
    ]
    shown = [a for a in legal if a.kind != Kind.END_TURN and a.actor in (None, listing.actor)]
    return [tabs] * bool(tabs) + _lines(rules, state, shown, listing, LINES)


def _cost(action: ConanAction) -> str:
    return f"{action.gems}◆" if action.gems else ""


class _Row(NamedTuple):
    text: str
    does: Sequence[ConanAction] | Listing

    @property
    def lines(self) -> int:
        """The number of lines that it takes. A choice of costs goes on lines under the caption."""
        if isinstance(self.does, Listing) or len(self.does) == 1:
            return 1
        return 2 + (len(self.does) - 1) // _COSTS_IN_A_LINE


def _lines(
    rules: Rules, state: State, shown: Sequence[ConanAction], listing: Listing, lines: int
) -> list[list[Chip]]:
    """Return the lines of the listed page, with the button that turns it if there are other pages."""
    by_label: dict[tuple[Kind, str], list[ConanAction]] = {}
    for action in shown:
        by_label.setdefault((action.kind, wording.label(rules, state, action)), []).append(action)
    rows = {key: _Row(key[1], actions) for key, actions in by_label.items()}
    if listing.folder:
        listed = [row for (kind, _), row in rows.items() if kind == listing.folder]
        lines -= 1
    else:
        listed = _folded(rows, listing, lines)
    pages = _pages(listed, lines)
    page = listing.page % len(pages)
    found = [[Chip("Back", "‹ Back", Listing(listing.actor))]] * bool(listing.folder)
    found += [line for row in pages[page] for line in _lines_of(row)]
    more = Chip("More", f"More ({page + 1} of {len(pages)}) ›", listing._replace(page=page + 1))
    return found + [[more]] * (len(pages) > 1)


def _folded(rows: dict[tuple[Kind, str], _Row], listing: Listing, lines: int) -> list[_Row]:
    """Fold kinds until the rest fits, and return the rows with the folders last."""
    kinds, listed = list(_FOLDERS), []
    for count in range(_ALWAYS_FOLDED, len(kinds) + 1):
        folded = [kind for kind in kinds[:count] if any(key[0] == kind for key in rows)]
        listed = [row for (kind, _), row in rows.items() if kind not in folded]
        listed += [_Row(_FOLDERS[kind], Listing(listing.actor, kind)) for kind in reversed(folded)]
        if sum(row.lines for row in listed) <= lines:
            break
    return listed


def _pages(rows: Sequence[_Row], lines: int) -> list[list[_Row]]:
    room = lines if sum(row.lines for row in rows) <= lines else lines - 1
    pages: list[list[_Row]] = [[]]
    for row in rows:
        if pages[-1] and sum(each.lines for each in (*pages[-1], row)) > room:
            pages.append([])
        pages[-1].append(row)
    return pages


def _lines_of(row: _Row) -> Iterator[list[Chip]]:
    if isinstance(row.does, Listing):
        yield [Chip(row.text, row.text, row.does, "›")]
    elif len(row.does) == 1:
        yield [Chip(row.text, row.text, row.does[0], _cost(row.does[0]) or " ")]
    else:
        yield [Chip(row.text, row.text, None, " ")]
        costs = [Chip(f"{row.text}: {action.gems}◆", f"{action.gems}◆", action) for action in row.does]
        yield from (costs[n : n + _COSTS_IN_A_LINE] for n in range(0, len(costs), _COSTS_IN_A_LINE))
