"""How the game stands, readable without pointing: the River along the top, and the sheets at the side.

Lengths are in half window heights.
"""

from collections.abc import Mapping, Sequence

from panda3d.core import NodePath

from sim.games.conan import seats
from sim.games.conan.position import Position
from sim.games.conan.rules import HEROES, Kind, Rules, State, attacking, conditions, moving
from sim.games.conan.rules.state import Gems
from sim.games.conan.schema import EVENT, RIVER_SLOTS
from sim.games.conan.table.floor_plan import OVERLORD
from sim.games.conan.table.pieces import DIE_COLOURS, ITEM, TILE, named
from sim.games.conan.view.hud.pixel_layer import (
    BODY_HEIGHT,
    BODY_TOP,
    INNER_WIDTH,
    MARGIN,
    PANEL_WIDTH,
    RIVER_HEIGHT,
    Clickables,
    PixelLayer,
)
from sim.games.conan.view.input.things import SPELL, portrait_of
from sim.games.conan.view.prints import artwork, cards
from sim.games.conan.view.prints.paper import ICONS
from sim.games.conan.wording.glossary import SKILLS
from sim.view.ui.layout import Column, Icon, Row, Text, Widget, heading, spring
from sim.view.ui.widgets import BAD, BRASS, CARD, DARK, FAINT, GOOD, INK, PAPER, SEPIA
from sim.view.window import Window

SIDE_COLOURS = {"heroes": "#7cc0ff", "overlord": "#ff8f80"}
_GEMS = {"heroes": ("#4aa3ff", "#4a5568"), "overlord": ("#ff4d55", "#6e4a48")}  # to spend, and tired

_ROWS_HEIGHT, _BOX_HEIGHT, _GAP = 0.455, 0.165, 0.01
_BUTTONS_WIDTH = 0.53  # Menu and Help lie left of the River.
_CARD_SHAPE = 21 / 15
_CARDS_HEIGHT = 0.45


class Status:
    """Draws the River, a row for everyone's life and gems, and one sheet in full.

    Each tile, portrait, card and spell stands for the thing on the table, and can be clicked and marked.
    """

    def __init__(self, window: Window, rules: Rules) -> None:
        self.sheet_of: str | None = rules.heroes[0]  # a hero, the Overlord, or None to leave the room empty
        self._rules = rules
        self._layer = PixelLayer(window, "status")
        self._layer.root.set_bin("background", 0)  # under any page that is open
        self.things = Clickables(window)
        self._drawn: dict[str, tuple[object, NodePath]] = {}

    def destroy(self) -> None:
        """Remove the status from the window."""
        self._layer.destroy()

    def covers(self, pixel: Sequence[float]) -> bool:
        """Say whether a pixel is on the side panel or the River's strip."""
        x, y = self._layer.place_of(pixel)
        return x > self._layer.room[0] or y < RIVER_HEIGHT

    def show(self, position: Position) -> None:
        """Draw whatever differs from the last position."""
        layer, state, room = self._layer, position.state, self._layer.room
        if self._is_new("ground", None):
            self._place("ground", Row(width=room[0], height=RIVER_HEIGHT, colour=DARK, radius=0), 0, 0)
            self._place("ground", Row(width=room[0], height=0.007, colour=BRASS, radius=0), 0, RIVER_HEIGHT)
            self._place(
                "ground", Row(width=0.007, height=room[1], colour=BRASS, radius=0), room[0] - 0.007, 0
            )
            self._place("ground", Row(width=PANEL_WIDTH, height=room[1], colour=DARK, radius=0), room[0], 0)
        river = {key: self._standing(state, key) for key in state.river}
        if self._is_new("river", [*river.items()]):
            width = (room[0] - _BUTTONS_WIDTH - MARGIN) / max(len(river), RIVER_SLOTS - 1) - 2 * _GAP
            height = min(width * 50 / 56, RIVER_HEIGHT - 0.03)
            tiles = [
                self._thing("river", named(TILE, key), layer.picture(artwork.river_card(each).image, height))
                for key, each in river.items()
            ]
            self._place("river", Row(*tiles, gap=2 * _GAP, height=RIVER_HEIGHT), _BUTTONS_WIDTH, 0)
        if self._is_new("rows", position):
            self._place("rows", self._rows(position), room[0] + MARGIN, 0.015)
        if self._is_new("sheet", (position, self.sheet_of)) and self.sheet_of:
            self._place("sheet", self._sheet(state, self.sheet_of), room[0] + MARGIN, BODY_TOP)

    def _is_new(self, part: str, contents: object) -> bool:
        """Say whether a part must be drawn again, and if so, clear it."""
        key, (before, node) = (
            (contents, self._layer.room, self._layer.pixels),
            self._drawn.get(part, (None, None)),
        )
        if key == before:
            return False
        if node:
            node.remove_node()
        self.things.forget(part)
        self._drawn[part] = key, self._layer.root.attach_new_node(part, -(part == "ground"))
        return True

    def _place(self, part: str, widget: Widget, x: float, y: float) -> None:
        node = self._drawn[part][1].attach_new_node("placed")
        self._layer.move(node, x, y)
        self._layer.draw(widget, node)

    def _thing(self, part: str, thing: str, widget: Widget) -> Widget:
        return self.things.add(part, [thing], widget)

    def _standing(self, state: State, key: str) -> artwork.InTheRiver:
        rules, cost = self._rules, state.river.index(key) + 1
        if key == EVENT:
            return artwork.InTheRiver(None, cost, rules.scene.overlord.reinforcement_points)
        tile, units = rules.scene.tiles[key], rules.units[key]
        dice = attacking.unit_dice(rules, state, units[0], Kind.MELEE if tile.melee else Kind.RANGED)
        return artwork.InTheRiver(
            tile, cost, sum(state.model(unit).life > 0 for unit in units), " ".join(dice)
        )

    def _rows(self, position: Position) -> Column:
        rules, state = self._rules, position.state
        whose = "The heroes’ turn" if state.side == HEROES else "The Overlord’s turn"
        top = Row(
            heading(f"Round {state.round} of {rules.scenario.last_turn}", 0.058),
            Text(
                "Game over" if state.winner else whose, 0.04, SIDE_COLOURS[state.side], align="right", grow=1
            ),
            height=0.08,
        )
        height, rows = _ROWS_HEIGHT / (len(state.heroes) + 2) - 0.008, []
        for hero in state.heroes:
            profile, seat = rules.profiles[hero.id], position.seat_of(hero.id)
            face = self._layer.picture(artwork.medallion(profile.figure, profile.colour), height)
            player = position.seats[seat].name * (len(position.seats) > 2)
            note = ", ".join(filter(None, [player, self._doing(position, hero.id)]))
            row = _row(face, profile.name, note, *_gems(hero.gems, HEROES), PAPER)
            rows.append(self._thing("rows", portrait_of(hero.id), row))
        crown = Row(spring(), Icon("crown", 0.048), spring(), gap=0, width=height, height=height)
        row = _row(crown, "Overlord", position.seats[-1].name, *_gems(state.overlord, "overlord"), CARD)
        rows.append(self._thing("rows", portrait_of(OVERLORD), row))
        dragon, life = rules.profiles[rules.dragon], state.model(rules.dragon).life
        left = Row(height=0.03, grow=life, colour=GOOD, radius=0.008) if life else None
        bar = Row(
            left, Widget(grow=dragon.life - life), gap=0, grow=1, height=0.03, colour="#000000", radius=0.008
        )
        skulls = (Icon(ICONS["poison"], 0.032, GOOD) for _ in range(state.poison))
        face = self._layer.picture(artwork.medallion(dragon.figure, dragon.colour), height)
        gauge = Row(bar, *skulls, gap=0.004, grow=1)
        note = "poisoned" * bool(state.poison) if life else "dead"
        rows.append(_row(face, dragon.name, note, gauge, f"{life} life", CARD))
        return Column(top, *rows, gap=0.008, width=INNER_WIDTH)

    def _doing(self, position: Position, hero: str) -> str:
        state = position.state
        if not state.model(hero).life:
            return "dead"
        if state.hero(hero).stance == "cautious":
            return "resting"
        is_done = position.seat_of(hero) not in seats.still_to_play(self._rules, position)
        return "done" * (state.side == HEROES and bool(state.hero(hero).stance) and is_done)

    def _sheet(self, state: State, owner: str) -> Column:
        """Return a hero's boxes, skills and cards, or the Overlord's benefits, active models and spells."""
        rules = self._rules
        if owner == OVERLORD:
            models: Sequence[str] = conditions.may_act(rules, state) if state.active else ()
            title, boxes = rules.names[state.active] if models else "Overlord", self._benefits()
            held = {spell: SPELL for tile in rules.scene.tiles.values() for spell in map(str, tile.spells)}
            load = None
        else:
            models, title, boxes = [owner], rules.names[owner], self._boxes(state, owner)
            held = {each: ITEM for card in state.held_by(owner) for each in (card, *state.held_by(card))}
            held |= dict.fromkeys(rules.profiles[owner].spells, SPELL)
            load = f"{conditions.load(rules, state, owner)} of {rules.scene.heroes[owner].max_load}"
        skills = [
            SKILLS[skill][0]
            for model in models[:1]
            for skill in SKILLS
            if conditions.has_skill(rules, state, model, skill)
        ]
        weight = [Icon(ICONS["load"], 0.032, FAINT), Text(load, 0.033, FAINT)] if load else []
        return Column(
            Row(heading(title, 0.048, grow=1), *weight, gap=0.006),
            Row(*boxes, gap=_GAP),
            Text(" · ".join(skills), 0.031, FAINT),
            *self._cards(held),
            gap=_GAP,
            width=INNER_WIDTH,
            height=BODY_HEIGHT,
        )

    def _boxes(self, state: State, hero: str) -> list[Widget]:
        sheet, used = self._rules.scene.heroes[hero], state.gems_of(hero).exerted
        rolled = {"melee": sheet.melee, "ranged": sheet.ranged, "manipulation": sheet.manipulation}
        free = moving.base_mp(self._rules, state if state.side == HEROES else self._rules.start(), hero)
        return [
            _box("move", f"{free}", f"+{max(sheet.move_limit - used.get('move', 0), 0)} for gems"),
            *(_box(key, box.die, f"up to {box.limit - used.get(key, 0)}") for key, box in rolled.items()),
            _box("guard", sheet.guard, "no limit"),
        ]

    def _benefits(self) -> list[Widget]:
        overlord = self._rules.scene.overlord
        return [
            _box("move", "+1", "for each gem"),
            _box("guard", overlord.guard, "for each gem"),
            _box("reroll", "1", "die for each gem"),
        ]

    def _cards(self, held: Mapping[str, str]) -> list[Row]:
        """Return rows of cards, as large as lets them all fit."""
        across = next(
            n for n in range(2, 99) if -(-len(held) // n) * INNER_WIDTH / n / _CARD_SHAPE <= _CARDS_HEIGHT
        )
        height = ((INNER_WIDTH + 2 * _GAP) / across - 2 * _GAP) / _CARD_SHAPE
        faces = [
            self._thing(
                "sheet", named(kind, key), self._layer.picture(cards.face_of(self._rules, key).image, height)
            )
            for key, kind in held.items()
        ]
        return [
            Row(*faces[n : n + across], gap=2 * _GAP, padding=(0, 0.004))
            for n in range(0, len(faces), across)
        ]


def _row(face: Widget, name: str, note: str, gauge: Widget, count: str, ground: str) -> Row:
    """Return a row of the panel. As on the board, a hero's name is on paper and the Overlord's on leather."""
    ink, faint = (DARK, SEPIA) if ground == PAPER else (INK, FAINT)
    words = Column(
        spring(),
        Text(name, 0.036, ink, bold=True),
        Text(note, 0.028, faint) if note else None,
        spring(),
        gap=0,
        width=0.215,
    )
    plate = Row(face, words, gap=0.012, colour=ground, radius=0.01)
    figure = Row(Text(count, 0.036, align="right", bold=True, width=0.125), Widget(0.012), gap=0)
    return Row(plate, gauge, figure, gap=0.012)


def _gems(gems: Gems, side: str) -> tuple[Widget, str]:
    """Return a row with a sign for each gem, and the count to show beside it."""
    (bright, dim), size = _GEMS[side], min(0.036, 0.38 / max(gems.alive + gems.wounds, 1))
    signs = [("gem", bright)] * gems.reserve + [("gem", dim)] * (gems.alive - gems.reserve)
    signs += [("xmark", BAD)] * gems.wounds
    row = Row(*(Icon(name, size, colour) for name, colour in signs), gap=0, grow=1)
    return row, f"{gems.reserve} / {gems.alive}" if gems.alive else ""


def _box(action: str, value: str, note: str) -> Column:
    """Return an action's box: its name and icon, the die that a gem buys or else a figure, and a note."""
    shown: Widget = Text(value, 0.05, DARK, bold=True)
    if colour := DIE_COLOURS.get(value[0]):
        star = Icon(ICONS["reroll"], 0.034, INK if value[0] == "R" else DARK) if "*" in value else None
        face = Row(star, padding=(0.004, 0), width=0.05, height=0.05, colour=colour, radius=0.008)
        shown = Row(face, padding=0.003, colour="#2b1c12", radius=0.01)
    return Column(
        Text(action.capitalize(), 0.031, DARK, align="centre", bold=True),
        Row(spring(), Icon(ICONS[action], 0.044, SEPIA), shown, spring(), gap=0.006, height=0.062),
        Text(note, 0.03, SEPIA, align="centre"),
        gap=0.003,
        padding=(0.005, 0.01),
        height=_BOX_HEIGHT,
        grow=1,
        colour=PAPER,
        radius=0.012,
    )
