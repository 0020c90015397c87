"""Lays the legal actions out as buttons in the side panel. Needs no Panda3D."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sim.games.conan import wording
from sim.games.conan.rules import Action, Kind, Rules, State, Step
from sim.games.conan.view.hud.camera import PANEL_WIDTH

# From the window's top right corner, in half window heights.
LEFT, RIGHT = 0.03 - PANEL_WIDTH, -0.03
TOP, BOTTOM = -0.715, -1.5
_ROW, _GAP, _COST = 0.072, 0.008, 0.078
_LINES = int((TOP - BOTTOM) / _ROW)
_COSTS_IN_A_LINE = int((RIGHT - LEFT + _GAP) / _COST)
_DICE_IN_A_LINE = 7

# The big button goes on with the game, and must not be the one that throws a find away.
_LAST = (Kind.KEEP, Kind.END_TURN, Kind.ACCEPT, Kind.DECLINE)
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

    box: tuple[float, float, float, float]  # left, right, bottom, top
    text: str
    does: Action | Listing | None  # None for a caption
    cost: str = ""
    main: bool = False


def actors(state: State, legal: Sequence[Action]) -> list[str]:
    """Return the models that have a tab: those that can act, when it is the step for acting."""
    return list(dict.fromkeys(a.actor for a in legal if a.actor)) if state.step == Step.ACT else []


def chips(rules: Rules, state: State, legal: Sequence[Action], selection: Listing) -> list[Chip]:
    """Lay out the tabs, the selected actions or the dice, and the main button."""
    tabs = actors(state, legal)
    last = next((action for kind in _LAST for action in legal if action.kind is kind), None)
    shown = [a for a in legal if a != last and (not tabs or a.actor in (None, selection.actor))]
    found = [*_tabs(rules, tabs, selection)]
    top = TOP - _ROW * bool(tabs)
    if state.step == Step.REROLL:
        found += _dice(state, shown)
    else:
        found += _rows(rules, state, shown, selection, top, _LINES - bool(tabs))
    if last:
        found.append(
            Chip(_box(LEFT, RIGHT, BOTTOM - _GAP), wording.label(rules, state, last), last, main=True)
        )
    return found


def _box(left: float, right: float, top: float) -> tuple[float, float, float, float]:
    return left, right, top - _ROW + _GAP, top


def _tabs(rules: Rules, tabs: Sequence[str], selection: Listing) -> Iterator[Chip]:
    for place, actor in enumerate(tabs):
        width = (RIGHT - LEFT + _GAP) / len(tabs)
        box = _box(LEFT + width * place, LEFT + width * (place + 1) - _GAP, TOP)
        yield Chip(box, wording.name(rules, actor), Listing(actor), main=actor == selection.actor)


def _dice(state: State, rerolls: Sequence[Action]) -> Iterator[Chip]:
    """Yield a chip for each die of the roll, in its order, whether or not it may be rerolled."""
    count = len(state.roll.dice) if state.roll else 0
    across = _DICE_IN_A_LINE if count <= 4 * _DICE_IN_A_LINE else 2 * _DICE_IN_A_LINE
    side = (RIGHT - LEFT) / across
    for die in range(count):
        action = min((a for a in rerolls if a.die == die), key=lambda a: a.gems, default=None)
        left, top = LEFT + side * (die % across), TOP - 1.4 * side * (die // across)
        cost = "" if action is None else _cost(action) or "free"
        yield Chip((left, left + 0.88 * side, top - 0.88 * side, top), "", action, cost)


def _cost(action: Action) -> str:
    return f"{action.gems}◆" if action.gems else ""


class _Row(NamedTuple):
    text: str
    does: Sequence[Action] | Listing

    @property
    def lines(self) -> int:
        """The number of lines that it takes. A choice of costs goes on lines under the caption."""
        if isinstance(self.does, Listing) or len(self.does) == 1:
            return 1
        return 2 + (len(self.does) - 1) // _COSTS_IN_A_LINE


def _rows(
    rules: Rules, state: State, shown: Sequence[Action], selection: Listing, top: float, lines: int
) -> Iterator[Chip]:
    by_label: dict[tuple[Kind, str], list[Action]] = {}
    for action in shown:
        by_label.setdefault((action.kind, wording.label(rules, state, action)), []).append(action)
    rows = {key: _Row(key[1], actions) for key, actions in by_label.items()}
    if selection.folder:
        listed = [row for (kind, _), row in rows.items() if kind == selection.folder]
        yield Chip(_box(LEFT, RIGHT, top), "‹ Back", Listing(selection.actor))
        top, lines = top - _ROW, lines - 1
    else:
        listed = _folded(rows, selection, lines) if state.step == Step.ACT else list(rows.values())
    pages = _pages(listed, lines)
    page = selection.page % len(pages)
    for row in pages[page]:
        yield from _chips_of(row, top)
        top -= _ROW * row.lines
    if len(pages) > 1:
        more = selection._replace(page=page + 1)
        yield Chip(_box(LEFT, RIGHT, TOP - _ROW * (_LINES - 1)), f"More ({page + 1} of {len(pages)}) ›", more)


def _folded(rows: dict[tuple[Kind, str], _Row], selection: Listing, lines: int) -> list[_Row]:
    """Fold kinds until the rest fits, and return the rows with the folders last."""
    kinds, listed = list(_FOLDERS), []
    for count in range(_ALWAYS_FOLDED, len(kinds) + 1):
        folded = [kind for kind in kinds[:count] if any(key[0] == kind for key in rows)]
        listed = [row for (kind, _), row in rows.items() if kind not in folded]
        listed += [_Row(_FOLDERS[kind], Listing(selection.actor, kind)) for kind in reversed(folded)]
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


def _chips_of(row: _Row, top: float) -> Iterator[Chip]:
    whole = _box(LEFT, RIGHT, top)
    if isinstance(row.does, Listing):
        yield Chip(whole, row.text, row.does, "›")
    elif len(row.does) == 1:
        yield Chip(whole, row.text, row.does[0], _cost(row.does[0]) or " ")
    else:
        yield Chip(whole, row.text, None, " ")
        for place, action in enumerate(row.does):
            line, column = divmod(place, _COSTS_IN_A_LINE)
            left = LEFT + _COST * column
            yield Chip(_box(left, left + _COST - _GAP, top - _ROW * (line + 1)), f"{action.gems}◆", action)
