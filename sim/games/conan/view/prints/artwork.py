"""What is printed on the board, sheets, tiles, cards, tokens and dice. All of it comes from the scene."""

import textwrap
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sim.files.locations import ASSETS
from sim.games.conan.rules import State
from sim.games.conan.rules.attacking import TWO_HANDED
from sim.games.conan.rules.roster import ConanRoster
from sim.games.conan.schema import EVENT, ConanScene, Equipment, Spell
from sim.games.conan.table import floor_plan
from sim.games.conan.table.floor_plan import ITEM_MM, OVERLORD, Zone
from sim.games.conan.table.pieces import DIE_COLOURS, POISON, RECOVERY, REINFORCEMENT, TURN
from sim.view.ui.fonts import dejavu_file
from sim.view.ui.widgets import plain

PARCHMENT, INK, RUST, LEATHER = "#e6d3a8", "#2b1c12", "#8c2f1f", "#4a2c1e"

BOARD = Zone.around(0, 0, *floor_plan.BOARD_MM)
_PALE, _VENOM = "#fff3d6", "#4f9d2f"
_ZONE_COLOURS = {"reserve": "#b9d49b", "fatigue": "#e0b070", "wounds": "#c9847a"}
_PIPS = {0: (), 1: ((0, 0),), 2: ((-4.5, -4.5), (4.5, 4.5)), 3: ((-5.5, -5.5), (0, 0), (5.5, 5.5))}

_PER_MM = 24
_STEEL, _WOOD, _GOLD, _HIDE, _BONE = "#b8c4d2", "#8e6238", "#f0b838", "#9a5a2c", "#efe4c2"
_Outline = tuple[tuple[float, float], ...]


@cache
def _font(pixels: int, face: str) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(dejavu_file(face), max(pixels, 1))


@cache
def portrait(figure: str) -> Image.Image:
    """Load the built-in picture of a figure."""
    with Image.open(ASSETS / "textures" / "portraits" / f"{figure}.webp") as picture:
        return picture.convert("RGBA")


class Paper:
    """A picture that covers a zone of the table, on a ground of one colour or another picture."""

    def __init__(self, zone: Zone, ground: str | Image.Image, per_mm: float = 4) -> None:
        self.zone = zone
        if isinstance(ground, str):
            ground = Image.new("RGB", (round(zone.size[0] * per_mm), round(zone.size[1] * per_mm)), ground)
        self.image = ground
        self._scale = ground.width / zone.size[0]
        self._pen = ImageDraw.Draw(ground, "RGBA")

    def box(self, zone: Zone, fill: str | None, edge: str | None = None, radius: float = 3) -> None:
        """Draw a rounded rectangle."""
        corners = (self._pixel(zone.left, zone.far), self._pixel(zone.right, zone.near))
        width = round(min(0.7, min(zone.size) / 14) * self._scale)
        self._pen.rounded_rectangle(corners, round(radius * self._scale), fill, edge, width)

    def disc(self, at: Sequence[float], radius: float, fill: str) -> None:
        """Draw a filled circle."""
        x, y = at
        self._pen.ellipse((self._pixel(x - radius, y + radius), self._pixel(x + radius, y - radius)), fill)

    def line(self, points: Sequence[Sequence[float]], colour: str, width: float) -> None:
        """Draw a line through some points."""
        self._pen.line([self._pixel(*point) for point in points], colour, round(width * self._scale), "curve")

    def write(
        self,
        text: str,
        at: Sequence[float],
        size: float,
        colour: str = INK,
        fit: float = 1000,
        face: str = "Serif-Bold",
    ) -> None:
        """Write text centred on a point, and shrunk to fit a width."""
        text, pixels = plain(text), size * self._scale
        widest = max(_font(round(pixels), face).getlength(line) for line in text.split("\n"))
        font = _font(round(pixels * min(fit * self._scale / max(widest, 1), 1)), face)
        self._pen.text(self._pixel(*at), text, colour, font, "mm", align="center", spacing=pixels / 8)

    def paste(self, picture: Image.Image, at: Sequence[float], side: float) -> None:
        """Paste a picture with transparency as a square, centred on a point."""
        small = picture.resize((round(side * self._scale),) * 2, Image.Resampling.LANCZOS)
        left, top = self._pixel(at[0] - side / 2, at[1] + side / 2)
        self.image.paste(small, (round(left), round(top)), small)

    def shape(self, points: Sequence[Sequence[float]], fill: str) -> None:
        """Draw a filled polygon with a thin dark edge."""
        self._pen.polygon([self._pixel(*point) for point in points], fill)
        self.line([*points, *points[:2]], INK, 0.16)

    def part(self, zone: Zone) -> Image.Image:
        """Return the part of the picture that covers a zone."""
        return self.image.crop((*self._pixel(zone.left, zone.far), *self._pixel(zone.right, zone.near)))

    def _pixel(self, x: float, y: float) -> tuple[float, float]:
        return (x - self.zone.left) * self._scale, (self.zone.far - y) * self._scale


def board(scene: ConanScene) -> Paper:
    """Draw the village, with each area's outline and number."""
    with Image.open(ASSETS / "textures" / "village.webp") as ground:
        paper = Paper(BOARD, ground.convert("RGB"))
    for colour, width in (("#1d141870", 3.6), ("#fff3d6d0", 1.6)):
        for area in scene.board.areas.values():
            paper.line([*area.outline_mm, *area.outline_mm[:2]], colour, width)
    for number, area in scene.board.areas.items():
        paper.disc(area.dot_mm, 10.5, RUST if number in scene.setup.reinforcements else "#1d1418a8")
        paper.write(str(number), area.dot_mm, 12.5, _PALE, face="Sans-Bold")
    return paper


def sheet(scene: ConanScene, key: str) -> Paper:
    """Draw a hero's sheet: the portrait, the zones for gems, and each action's die and limit."""
    hero, zones = scene.heroes[key], floor_plan.zones(scene, key)
    paper = Paper(floor_plan.sheet(scene, key), hero.colour)
    paper.box(paper.zone.inset(2.5), PARCHMENT)
    _zones(paper, scene, zones)
    frame = zones["portrait"].inset(1)
    paper.box(frame, LEATHER)
    paper.paste(portrait(hero.figure), (frame.middle[0], frame.middle[1] + 5), 52)
    paper.box(frame._replace(far=frame.near + 13), hero.colour)
    paper.write(hero.name, (frame.middle[0], frame.near + 6.5), 10, fit=58)
    boxes = {"melee": hero.melee, "ranged": hero.ranged, "manipulation": hero.manipulation}
    notes = {name: (box.die, f"max {box.limit}") for name, box in boxes.items()}
    notes |= {"guard": (hero.guard, ""), "move": ("", f"{hero.movement} free\nmax {hero.move_limit}")}
    for name, (die, words) in notes.items():
        x, y = zones[name].middle[0], zones[name].near
        draw_dice(paper, die, (x, y + 25), 12)
        paper.write(words, (x, y + 12), 7.5, face="Sans")
    return paper


def book(scene: ConanScene) -> Paper:
    """Draw the Book of Skelos: the River's slots with their costs, and the Overlord's zones."""
    paper = Paper(floor_plan.BOOK, LEATHER)
    paper.box(paper.zone.inset(3), "#cdb88c")
    for cost, slot in enumerate(floor_plan.RIVER, 1):
        paper.box(slot.inset(1.5), "#39464f")
        paper.write(f"◆ {cost}", (slot.middle[0], slot.far - 15), 17, _PALE, face="Sans-Bold")
    zones = floor_plan.zones(scene, OVERLORD)
    _zones(paper, scene, zones, wounds="Destroyed")
    paper.write("The Book of Skelos", (zones[RECOVERY].middle[0], zones[RECOVERY].near + 9), 6.5, RUST, 60)
    return paper


def sheet_in_play(roster: ConanRoster, state: State, owner: str) -> Image.Image:
    """Draw a hero's sheet, or the Overlord's part of the Book, with the gems and cards that are on it."""
    scene, gems, zones = roster.scene, state.gems_of(owner), floor_plan.zones(roster.scene, owner)
    paper = book(scene) if owner == OVERLORD else sheet(scene, owner)
    counts = {"reserve": gems.reserve, "fatigue": gems.fatigue, "wounds": gems.wounds, **gems.boxes}
    for key, count in counts.items():
        for number in range(count):
            at = zones[key].slot(number, floor_plan.GEM_PITCH_MM)[:2]
            paper.write("◆", at, 14, "#d3261c" if owner == OVERLORD else "#1f6fd0", face="Sans")
    if owner == OVERLORD:
        paper.write(str(scene.overlord.recovery), zones[RECOVERY].middle, 22)
        return paper.part(paper.zone._replace(left=zones[RECOVERY].left - 4))
    names = textwrap.fill(", ".join(roster.names[card] for card in state.held_by(owner)), 34)
    x, y = zones["items"].middle
    paper.write(names or "None", (x, y - 5), 8.5, fit=zones["items"].size[0] - 8, face="Sans")
    return paper.image


def track(scene: ConanScene) -> Paper:
    """Draw the turn track, with the last turn in red."""
    paper = Paper(floor_plan.TRACK, LEATHER)
    for number, space in enumerate(floor_plan.SPACES):
        last = scene.scenario.last_turn
        paper.box(space.inset(1), "#c9847a" if number == last else PARCHMENT if number < last else "#8d7a5c")
        paper.write(str(number), (space.middle[0], space.far - 10), 14)
    return paper


def tile(scene: ConanScene, key: str) -> Paper:
    """Draw the face of a unit's tile, or of the event tile."""
    paper = Paper(
        Zone.around(0, 0, *floor_plan.TILE_MM[:2]), RUST if key == EVENT else scene.tiles[key].colour, 6
    )
    paper.box(Zone(-28, 28, -42, -8), PARCHMENT)
    if key == EVENT:
        paper.write(f"+{scene.overlord.reinforcement_points}", (0, 18), 30, _PALE)
        paper.write("Event", (0, -17), 10)
        paper.write("Picts return", (0, -31), 7, face="Sans")
        return paper
    unit = scene.tiles[key]
    paper.paste(portrait(unit.figure), (0, 18), 52)
    paper.write(unit.name, (0, -14), 8.5, fit=53)
    draw_dice(paper, unit.melee or unit.ranged, (0, -25), 9)
    paper.write(f"Move {unit.movement}  Armour {unit.armour}", (0, -36), 6, fit=53, face="Sans")
    return paper


def back(width: float, depth: float) -> Paper:
    """Draw the back of a tile or a card of this size in millimetres."""
    paper = Paper(Zone.around(0, 0, width, depth), "#2a1d1a")
    paper.box(paper.zone.inset(width / 12), None, "#a8864f")
    paper.write("◆", (0, 0), width / 2.5, "#a8864f", face="Sans")
    return paper


def token(scene: ConanScene, key: str) -> Paper:
    """Draw the face of a turn, recovery, poison or reinforcement token."""
    side = floor_plan.TOKEN_MM[0]
    paper = Paper(Zone.around(0, 0, side, side), Image.new("RGBA", (96, 96), "#3b2a2000"))
    faces = {
        TURN: ("#ffcf5c", "★"),
        RECOVERY: ("#f0a89c", str(scene.overlord.recovery)),
        POISON: (_VENOM, "☠"),
        REINFORCEMENT: ("#ff8a5c", "⚑"),
    }
    colour, sign = faces[key.split()[0]]
    paper.disc((0, 0), side / 2, colour)
    paper.write(sign, (0, 0), 13, face="Sans-Bold")
    return paper


def die_face(colour: str, successes: int) -> Paper:
    """Draw a face of a die, with a pip for each success."""
    paper = Paper(Zone.around(0, 0, floor_plan.DIE_MM, floor_plan.DIE_MM), DIE_COLOURS[colour], 5)
    paper.box(paper.zone, "#00000040", radius=0)
    paper.box(paper.zone.inset(0.9), DIE_COLOURS[colour], radius=2.5)
    for pip in _PIPS[successes]:
        paper.disc(pip, 3.2, _PALE if colour == "R" else INK)
    return paper


def _zones(paper: Paper, scene: ConanScene, zones: dict[str, Zone], wounds: str = "Wounds") -> None:
    names = {"wounds": wounds} | {str(key): spell.name for key, spell in scene.spells.items()}
    for key, zone in zones.items():
        shade = _ZONE_COLOURS.get(key, "#c3b0d6" if key in scene.spells else "#f3e6c4")
        paper.box(zone.inset(1), shade, "#2b1c1280")
        paper.write(names.get(key, key.capitalize()), (zone.middle[0], zone.far - 6), 8, fit=zone.size[0] - 5)


def draw_dice(paper: Paper, dice: str, at: tuple[float, float], side: float) -> None:
    """Draw some dice in a row round a point, with an arrow on each that brings a free reroll."""
    each = dice.split()
    for number, die in enumerate(each):
        x = at[0] + (number - (len(each) - 1) / 2) * min(side * 1.2, 50 / len(each))
        paper.box(Zone.around(x, at[1], side, side), DIE_COLOURS[die[0]], INK, side / 8)
        paper.write("↻" * ("*" in die), (x, at[1]), side * 0.9, face="Sans-Bold")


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
