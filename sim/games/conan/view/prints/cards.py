"""The faces of the item and spell cards."""

import textwrap
from functools import lru_cache

import numpy as np

from sim.games.conan.rules.attacking import TWO_HANDED
from sim.games.conan.schema import Equipment, Spell
from sim.games.conan.table.floor_plan import ITEM_MM, Zone
from sim.games.conan.view.prints.artwork import INK, RUST, Paper, draw_dice

_PER_MM = 24
_PALE, _STEEL, _WOOD, _GOLD, _HIDE, _BONE = "#fff3d6", "#b8c4d2", "#8e6238", "#f0b838", "#9a5a2c", "#efe4c2"
_Outline = tuple[tuple[float, float], ...]


def _mirrored(*half: tuple[float, float]) -> _Outline:
    """Return an outline from its upper half, listed from left to right."""
    return (*half, *((x, -y) for x, y in reversed(half)))


def _upright(*half: tuple[float, float]) -> _Outline:
    """Return an outline from its right half, listed from the top down."""
    return (*half, *((-x, y) for x, y in reversed(half)))


# Each picture is about 17 by 6 mm: polygons from the back to the front, with their colours.
_PICTURES: dict[str, tuple[tuple[_Outline, str], ...]] = {
    "axe": (
        (_mirrored((-8, 0.4), (7.5, 0.4)), _WOOD),
        (_mirrored((3.6, 0.5), (1.8, 2.2), (3.2, 2.9), (5.8, 2.9), (7.2, 2.2), (5.4, 0.5)), _STEEL),
    ),
    "blade": (
        (_mirrored((-4, 0.9), (5, 1), (8, 0)), _STEEL),
        (_mirrored((-8, 0.7), (-7, 0.45), (-4.4, 0.45)), _WOOD),
        (_mirrored((-4.6, 2.2), (-3.7, 2.2)), _GOLD),
    ),
    "staff": ((_mirrored((-8, 0.35), (5, 0.55)), INK), (_mirrored((4.6, 0), (6, 1.5), (8, 0)), "#35b6c9")),
    "armour": (
        (_upright((0, 1.7), (1.2, 2.8), (3.8, 2.2), (3.6, 0.6), (2.3, 0.6), (1.9, -1.2), (2.6, -2.8)), _HIDE),
        (_upright((2, -0.9), (2.1, -1.6)), _GOLD),
    ),
    "javelin": (
        (_mirrored((-8.5, 0.3), (4, 0.3)), _WOOD),
        (_mirrored((3.2, 0), (4.6, 1.4), (8.5, 0)), _STEEL),
        (_mirrored((2, 0.7), (3.2, 0.7)), RUST),
    ),
    "fetish": (
        (_upright((0, 0), (3, 2.8), (6, 2), (3.5, 0.6), (6, -0.6), (1, -1)), "#28a070"),
        (_upright((1, 2.7), (2.2, 1.6), (2.2, -0.6), (1.2, -1.2), (1.1, -2.7)), _BONE),
        (((0.4, 0.9), (1.5, 0.9), (1.3, -0.2), (0.5, -0.2)), INK),
        (((-0.4, 0.9), (-1.5, 0.9), (-1.3, -0.2), (-0.5, -0.2)), INK),
    ),
    "elixir": (
        (_upright((0.7, 2.2), (0.7, 0.9), (2.5, -0.6), (2.6, -1.9), (1.5, -2.9)), "#4f9d2f"),
        (_upright((1, 2.9), (0.9, 2)), _WOOD),
    ),
}


def _picture_of(card: Equipment) -> str:
    """Choose a picture by what a card does, since a scene may have cards of its own."""
    if card.special or card.armour:
        return card.special or "armour"
    return "staff" if not card.is_weapon else "axe" if card.encumbrance >= TWO_HANDED else "blade"


def _blank(name: str, colour: str) -> Paper:
    width, depth, _ = ITEM_MM
    paper = Paper(Zone.around(0, 0, width, depth), colour, _PER_MM)
    paper.box(Zone(0.6 - width / 2, width / 2 - 0.6, 0.6 - depth / 2, 2.6), _PALE, radius=0.8)
    paper.write(textwrap.shorten(name, 24, placeholder="…"), (0, 5), 3.6, _PALE, width - 1.4, "Sans-Bold")
    return paper


@lru_cache(maxsize=32)
def item(card: Equipment) -> Paper:
    """Draw an item's card: its name, a picture, and the dice that it adds to each kind of roll."""
    paper = _blank(card.name, "#2f6b2a" if card.special else RUST)
    uses = {"Melee": card.melee, "Ranged": card.ranged, "Guard": card.guard, "Armour": card.armour}
    uses = {use: dice for use, dice in uses.items() if dice}
    size, height = (0.9, -0.4) if uses else (1.35, -2.1)
    for outline, colour in _PICTURES[_picture_of(card)]:
        paper.shape((np.array(outline) * size + (0, height)).tolist(), colour)
    for place, (use, dice) in enumerate(uses.items()):
        x = (place - (len(uses) - 1) / 2) * min(6.4, 19 / len(uses))
        draw_dice(paper, dice, (x, -4.3), 2.1)
        paper.write(use, (x, -6.1), 1.2, face="Sans")
    return paper


def spell(card: Spell) -> Paper:
    """Draw a spell's card: its name, its cost, and any dice and limit."""
    paper = _blank(card.name, "#5b3d86")
    paper.write(f"{card.cost}◆", (-4.5 * bool(card.dice), -1), 5, "#1f6fd0", face="Sans-Bold")
    draw_dice(paper, card.dice, (4.5, -1), 3.4)
    limit = "for each step" if card.limit is None else f"at most {card.limit}◆ a turn"
    paper.write(limit, (0, -5.2), 1.7, face="Sans")
    return paper
