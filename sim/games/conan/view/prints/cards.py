"""The faces of the item and spell cards: a picture, and icons for what the card does."""

from functools import lru_cache

from sim.games.conan.rules.attacking import TWO_HANDED
from sim.games.conan.rules.roster import ConanRoster
from sim.games.conan.schema import Equipment, Spell
from sim.games.conan.table.floor_plan import ITEM_MM, Zone
from sim.games.conan.view.prints.paper import INK, PALE, Paper, built_in_picture

_CARD = Zone.around(0, 0, *ITEM_MM[:2])
_FOOT = _CARD._replace(far=_CARD.near + 3.9)
_FOOT_Y = _FOOT.middle[1] + 0.1
_PARCHMENT, _BRASS, _GEM = "#f3e0b8", "#c8964a", "#1f6fd0"
_GISTS = {
    "javelin": "Pierces Dragon",
    "fetish": "Delays the Dragon",
    "elixir": "Poisons a weapon",
    "teleportation": "Each step, past walls",
    "withering": "No defence",
    "eel-skin": "Slip past enemies",
    "sets-bite": "Tires a gem",
    "magical-dizziness": "Spells cost 1 more",
}


def face_of(roster: ConanRoster, key: str) -> Paper:
    """Return the face of an item's or a spell's card, by its id."""
    return _item(roster.cards[key]) if key in roster.cards else _spell(key, roster.spells[key])


def _picture_of(card: Equipment) -> str:
    """Choose a picture by what a card does, since a scene may have cards of its own."""
    if card.special or card.armour or card.shield:
        return card.special or ("armour" if card.armour else "shield")
    if not card.melee:
        return "staff" if not card.ranged else "javelin" if card.thrown else "bow"
    if card.encumbrance >= TWO_HANDED:
        return "axe"
    return "saber" if card.melee[0] != "Y" else "dagger" if card.guard else "kris"


def _blank(picture: str, name: str, band: str) -> Paper:
    paper = Paper(_CARD, built_in_picture(f"cards/{picture}").convert("RGB"))
    paper.box(_CARD._replace(near=_CARD.far - 3.5), band, radius=0)
    paper.write(name, (0, _CARD.far - 1.85), 2.7, PALE, _CARD.size[0] - 1.6)
    paper.box(_FOOT, _PARCHMENT, radius=0)
    paper.box(_CARD, None, _BRASS, radius=0)
    return paper


def _badge(paper: Paper, icon: str, count: int, colour: str) -> None:
    """Draw a count with its icon, under the left end of the name."""
    paper.box(Zone.around(-7.3, 2.2, 5.2, 2.9), colour, radius=0.8)
    paper.icon(icon, (-8.3, 2.2), 1.8, PALE)
    paper.write(str(count), (-6, 2.2), 2.6, PALE, 2)


def _gist(paper: Paper, key: str, left: float) -> None:
    """Write what a card does in a few words, on what is left of its foot."""
    paper.write(_GISTS[key], ((left + _CARD.right) / 2, _FOOT_Y), 2.4, INK, _CARD.right - left - 1.6)


@lru_cache(maxsize=64)
def _item(card: Equipment) -> Paper:
    paper = _blank(_picture_of(card), card.name, "#1f4a1ce0" if card.special else "#2b1412d8")
    _badge(paper, "load", card.encumbrance, "#2b1412b0")
    uses = {"melee": card.melee, "ranged": card.ranged, "guard": card.guard, "armour": card.armour}
    widths = {use: 1.1 + 1.12 * len(dice.split()) for use, dice in uses.items() if dice}  # in sides of a die
    side = min(2.8, (_CARD.size[0] - 1.2) / max(sum(widths.values()), 1))
    left = _CARD.left + 0.5 if card.special else -side * sum(widths.values()) / 2
    for use, width in widths.items():
        paper.icon(use, (left + 0.58 * side, _FOOT_Y), 0.8 * side)
        paper.dice(uses[use], (left + side * (width + 1.1) / 2, _FOOT_Y), side)
        left += side * width
    if card.special and left < 0:
        _gist(paper, card.special, left)
    return paper


@lru_cache(maxsize=16)
def _spell(key: str, card: Spell) -> Paper:
    paper = _blank(key, card.name, "#2c1650e0")
    _badge(paper, "gem", card.cost, _GEM)
    width = min(3.2 * len(card.dice.split()), 9)
    paper.dice(card.dice, (_CARD.left + 0.9 + width / 2, _FOOT_Y), 2.8, width)
    _gist(paper, key, _CARD.left + width)
    return paper
