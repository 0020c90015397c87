"""Lays out the card that opens beside a piece, and finds it a place. Needs no Panda3D.

Lengths are in half window heights, from the card's top left corner.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from sim.games.conan.view.input.offers import CardOffer, ClickPlan

WIDTH, PAD = 0.84, 0.022
PICTURE_HEIGHT = 0.36
_TITLE, _ROW, _GEMS, _HEADING, _GAP = 0.085, 0.07, 0.112, 0.044, 0.008
_DIE, _DIE_CAPTION = 0.098, 0.052
_GEMS_IN_A_LINE, _DICE_IN_A_LINE = 6, 7
_TEXT_HEIGHT = 0.3  # kept free under the buttons, so that a longer text does not move them
_CLEARANCE, _NEAR, _MARGIN = 0.13, 0.3, 0.02
_TOP, _BOTTOM = 0.11, 0.14  # of the window, for the caption and the buttons at its foot
_OVER_THE_TRAY = 0.36  # of the window's height, where the dice tray is in the first view

Box = tuple[float, float, float, float]  # left, right, bottom, top
Point = tuple[float, float]


class Button(NamedTuple):
    """A part of a card. It commits to a plan, or shows another option's gems, or closes the card."""

    kind: Literal["option", "heading", "gems", "die", "close"]
    box: Box
    number: int = 0  # of its option or die
    plan: ClickPlan | None = None

    def holds(self, x: float, y: float) -> bool:
        """Say whether a point is on the button."""
        return self.box[0] <= x <= self.box[1] and self.box[2] <= y <= self.box[3]


def opened(offer: CardOffer) -> int | None:
    """Return the option whose gems are shown, or None if none has a choice of them."""
    several = (index for index, option in enumerate(offer.options) if len(option.plans) > 1)
    return next(several, None) if offer.opened is None else offer.opened


def buttons(offer: CardOffer) -> list[Button]:
    """Return the parts of a card, from the top."""
    found = [Button("close", (WIDTH - 0.08, WIDTH, -0.08, 0))] * offer.closable
    found += _dice(offer, -_TITLE - PICTURE_HEIGHT * bool(offer.item))
    top = bottom(offer, found)
    for index, option in enumerate(offer.options):
        only = option.plans[0] if len(option.plans) == 1 else None
        found.append(Button("option", (PAD, WIDTH - PAD, top - _ROW + _GAP, top), index, only))
        top -= _ROW
        if index == opened(offer):
            found.append(Button("heading", (PAD, WIDTH - PAD, top - _HEADING, top), index))
            found += _gems(index, option.plans, top - _HEADING)
            top = found[-1].box[2] - 2 * _GAP
    return found


def bottom(offer: CardOffer, parts: Sequence[Button]) -> float:
    """Return the height at which the card goes on under its title, picture and parts."""
    ends = (part.box[2] - (_DIE_CAPTION if part.kind == "die" and offer.options else _GAP) for part in parts)
    return min([-_TITLE - PICTURE_HEIGHT * bool(offer.item), *(end for end in ends if end < -_TITLE - _GAP)])


def _dice(offer: CardOffer, top: float) -> Iterator[Button]:
    across = _DICE_IN_A_LINE * (1 + (len(offer.dice) > 3 * _DICE_IN_A_LINE))
    pitch = (WIDTH - 2 * PAD + 0.016) / across
    side = _DIE * _DICE_IN_A_LINE / across
    for index, die in enumerate(offer.dice):
        line, column = divmod(index, across)
        left, high = PAD + pitch * column, top - (side + _DIE_CAPTION) * line
        yield Button(
            "die", (left, left + side, high - side, high), index, die.reroll and ClickPlan(die.reroll)
        )


def _gems(index: int, plans: Sequence[ClickPlan], top: float) -> Iterator[Button]:
    pitch = (WIDTH - 2 * PAD + _GAP) / _GEMS_IN_A_LINE
    for place, plan in enumerate(plans):
        line, column = divmod(place, _GEMS_IN_A_LINE)
        left, high = PAD + pitch * column, top - _GEMS * line
        yield Button("gems", (left, left + pitch - _GAP, high - _GEMS + _GAP, high), index, plan)


def corner(offer: CardOffer, things: Sequence[Point], room: Point) -> Point:
    """Return the place of a card's top left corner, beside its things and within the table's room.

    All three count from the window's top left corner, rightwards and downwards.
    """
    height = _TEXT_HEIGHT - bottom(offer, buttons(offer))
    lowest = max(room[1] - _BOTTOM - height, _MARGIN)
    if offer.off_the_board:
        return _MARGIN, min(_OVER_THE_TRAY * room[1], lowest)
    if not things:
        return room[0] - WIDTH - _MARGIN, lowest
    (x, y), *others = things
    near = [x, *(other[0] for other in others if abs(other[0] - x) < _NEAR)]
    right, left = max(near) + _CLEARANCE, min(near) - _CLEARANCE - WIDTH
    hides = any(right - _MARGIN < other[0] < right + WIDTH for other in others)
    goes_left = right + WIDTH + _MARGIN > room[0] or (hides and left > _MARGIN)
    across = min(max(left if goes_left else right, _MARGIN), max(room[0] - WIDTH - _MARGIN, _MARGIN))
    return across, min(max(y - 0.25, _TOP), lowest)
