"""What is printed on the board, sheets, tiles, tokens and dice. All of it comes from the scene."""

from functools import cache, lru_cache
from typing import NamedTuple

from PIL import Image

from sim.games.conan.schema import EVENT, ConanScene, RiverTile
from sim.games.conan.table import floor_plan
from sim.games.conan.table.floor_plan import OVERLORD, Zone
from sim.games.conan.table.pieces import DIE_COLOURS, POISON, RECOVERY, REINFORCEMENT, TURN
from sim.games.conan.view.prints.paper import ICONS, INK, PALE, Paper, built_in_picture, portrait
from sim.view.ui.fonts import Face

PARCHMENT, RUST, LEATHER = "#e6d3a8", "#8c2f1f", "#4a2c1e"

BOARD = Zone.around(0, 0, *floor_plan.BOARD_MM)
_VENOM = "#4f9d2f"
_ZONE_COLOURS = {"reserve": "#b9d49b", "fatigue": "#e0b070", "wounds": "#c9847a"}
_PIPS = {0: (), 1: ((0, 0),), 2: ((-4.5, -4.5), (4.5, 4.5)), 3: ((-5.5, -5.5), (0, 0), (5.5, 5.5))}


def board(scene: ConanScene) -> Paper:
    """Draw the village, with each area's outline and number."""
    paper = Paper(BOARD, built_in_picture("village").convert("RGB"))
    for colour, width in (("#1d141870", 3.6), ("#fff3d6d0", 1.6)):
        for area in scene.board.areas.values():
            paper.line([*area.outline_mm, *area.outline_mm[:2]], colour, width)
    for number, area in scene.board.areas.items():
        paper.disc(area.dot_mm, 9, RUST if number in scene.setup.reinforcements else "#1d141888")
        paper.write(str(number), area.dot_mm, 12, PALE)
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
    paper.write(hero.name, (frame.middle[0], frame.near + 6.5), 11, fit=58)
    boxes = {"melee": hero.melee, "ranged": hero.ranged, "manipulation": hero.manipulation}
    notes = {name: (box.die, f"max {box.limit}") for name, box in boxes.items()}
    notes |= {"guard": (hero.guard, ""), "move": ("", f"{hero.movement} free\nmax {hero.move_limit}")}
    for name, (die, words) in notes.items():
        x, y = zones[name].middle[0], zones[name].near
        paper.dice(die, (x + 8, y + 29), 13)
        paper.write(words, (x, y + 12), 8, face=Face.BODY)
    return paper


def book(scene: ConanScene) -> Paper:
    """Draw the Book of Skelos: the River's slots with their costs, and the Overlord's zones."""
    paper = Paper(floor_plan.BOOK, LEATHER)
    paper.box(paper.zone.inset(3), "#cdb88c")
    for cost, slot in enumerate(floor_plan.RIVER, 1):
        paper.box(slot.inset(1.5), "#39464f")
        paper.icon("gem", (slot.middle[0] - 10, slot.far - 15), 15, PALE)
        paper.write(str(cost), (slot.middle[0] + 10, slot.far - 15), 20, PALE)
    zones = floor_plan.zones(scene, OVERLORD)
    _zones(paper, scene, zones, wounds="Destroyed")
    paper.write("The Book of Skelos", (zones[RECOVERY].middle[0], zones[RECOVERY].near + 9), 7, RUST, 60)
    return paper


def track(scene: ConanScene) -> Paper:
    """Draw the turn track, with the last turn in red."""
    paper = Paper(floor_plan.TRACK, LEATHER)
    for number, space in enumerate(floor_plan.SPACES):
        last = scene.scenario.last_turn
        paper.box(space.inset(1), "#c9847a" if number == last else PARCHMENT if number < last else "#8d7a5c")
        paper.write(str(number), (space.middle[0], space.far - 10), 15)
    return paper


def tile(scene: ConanScene, key: str) -> Paper:
    """Draw the face of a unit's tile, or of the event tile."""
    colour = RUST if key == EVENT else scene.tiles[key].colour
    paper = Paper(Zone.around(0, 0, *floor_plan.TILE_MM[:2]), colour, 6)
    paper.box(Zone(-28, 28, -42, -8), PARCHMENT)
    if key == EVENT:
        paper.write(f"+{scene.overlord.reinforcement_points}", (0, 18), 34, PALE)
        paper.write("Event", (0, -17), 11)
        paper.write("Picts return", (0, -31), 8, face=Face.BODY)
        return paper
    unit = scene.tiles[key]
    paper.paste(portrait(unit.figure), (0, 18), 52)
    paper.write(unit.name, (0, -14), 9.5, fit=53)
    paper.dice(unit.melee or unit.ranged, (0, -25), 9)
    for x, icon, count in ((-12, "move", unit.movement), (12, "armour", unit.armour)):
        paper.icon(icon, (x - 5, -36), 7)
        paper.write(str(count), (x + 5, -36), 9)
    return paper


class InTheRiver(NamedTuple):
    """How a tile stands. The event tile has no unit, and its `strength` is in reinforcement points."""

    unit: RiverTile | None
    cost: int
    strength: int  # the number of models that are alive
    dice: str = ""


@lru_cache(maxsize=64)
def river_card(standing: InTheRiver) -> Paper:
    """Draw a tile as the window's River shows it, with its cost. A dead one is grey."""
    unit, cost, count, dice = standing
    paper = Paper(Zone.around(0, 0, 56, 50), unit.colour if unit else RUST)
    if unit:
        paper.paste(portrait(unit.figure), (-11, 5), 38)
        paper.box(Zone(8, 28, -3, 25), "#1d1418b0", radius=0)
        for y, icon, figure in ((20, "user", count), (11, "move", unit.movement), (2, "armour", unit.armour)):
            paper.icon(icon, (14, y), 6.2, PALE)
            paper.write(str(figure), (23, y), 8.5, PALE, 9)
    else:
        paper.write(f"+{count}", (5, 9), 26, PALE)
    paper.box(Zone(-28, 28, -25, -3), PARCHMENT, radius=0)
    paper.write(unit.name if unit else "Event", (0, -8.3), 8.6, fit=53)
    if unit and count:
        paper.icon("melee" if unit.melee else "ranged", (-21, -19), 7.5)
        paper.dice(dice, (4, -19), 8.6, 42)
    else:
        paper.write("Dead" if unit else "Picts return", (0, -19), 7.4, face=Face.BODY)
    if not count:
        paper = Paper(paper.zone, paper.image.convert("L").point(lambda grey: 0.6 * grey).convert("RGB"))
    paper.box(Zone(-29, -11, 15, 26), "#1d1418", radius=2)
    paper.icon("gem", (-23.4, 20), 6.2, "#ff6a60")
    paper.write(str(cost), (-15.4, 20), 9.5, PALE)
    return paper


@lru_cache(maxsize=32)
def medallion(figure: str, colour: str) -> Image.Image:
    """Draw a figure's portrait on a square of its colour."""
    paper = Paper(Zone.around(0, 0, 30, 30), colour)
    paper.paste(portrait(figure), (0, -1), 36)
    return paper.image


def back(width: float, depth: float) -> Paper:
    """Draw the back of a tile or a card of this size in millimetres."""
    paper = Paper(Zone.around(0, 0, width, depth), "#2a1d1a")
    paper.box(paper.zone.inset(width / 12), None, "#a8864f")
    paper.icon("gem", (0, 0), width / 3, "#a8864f")
    return paper


def token(scene: ConanScene, key: str) -> Paper:
    """Draw the face of a turn, recovery, poison or reinforcement token."""
    side, kind = floor_plan.TOKEN_MM[0], key.split()[0]
    paper = Paper(Zone.around(0, 0, side, side), Image.new("RGBA", (96, 96), "#3b2a2000"))
    colours = {TURN: "#ffcf5c", RECOVERY: "#f0a89c", POISON: _VENOM, REINFORCEMENT: "#ff8a5c"}
    paper.disc((0, 0), side / 2, colours[kind])
    if kind == RECOVERY:
        paper.write(str(scene.overlord.recovery), (0, 0), 14)
    else:
        paper.icon({TURN: "star", POISON: "poison", REINFORCEMENT: "flag"}[kind], (0, 0), 11)
    return paper


@cache
def die_face(colour: str, successes: int) -> Paper:
    """Draw a face of a die, with a pip for each success."""
    paper = Paper(Zone.around(0, 0, floor_plan.DIE_MM, floor_plan.DIE_MM), DIE_COLOURS[colour], 5)
    paper.box(paper.zone, "#00000040", radius=0)
    paper.box(paper.zone.inset(0.9), DIE_COLOURS[colour], radius=2.5)
    for pip in _PIPS[successes]:
        paper.disc(pip, 3.2, PALE if colour == "R" else INK)
    return paper


def _zones(paper: Paper, scene: ConanScene, zones: dict[str, Zone], wounds: str = "Wounds") -> None:
    names = {"wounds": wounds} | {str(key): spell.name for key, spell in scene.spells.items()}
    for key, zone in zones.items():
        shade = _ZONE_COLOURS.get(key, "#c3b0d6" if key in scene.spells else "#f3e6c4")
        paper.box(zone.inset(1), shade, "#2b1c1280")
        paper.write(
            names.get(key, key.capitalize()), (zone.middle[0], zone.far - 6), 8.5, fit=zone.size[0] - 5
        )
        if key in ICONS:
            paper.icon(
                key, (zone.middle[0] - 9 * (key not in ("move", "reroll")), zone.near + 29), 11, LEATHER
            )
