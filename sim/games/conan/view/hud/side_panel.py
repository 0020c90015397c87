"""The side panel: everyone's life and gems, the question, the buttons that answer it, and the log."""

from collections.abc import Callable, Sequence
from functools import partial

from panda3d.core import Texture, TransparencyAttrib

from sim.games.conan.position import Position
from sim.games.conan.rules import HEROES, ConanAction, Rules, State
from sim.games.conan.rules.state import Gems
from sim.games.conan.view.hud.action_buttons import DICE_IN_A_LINE, Chip, Chips
from sim.games.conan.view.hud.pixel_layer import PANEL_WIDTH, holds
from sim.games.conan.view.prints import artwork
from sim.games.conan.view.prints.artwork import portrait
from sim.view.input.play_controls import PlayContext
from sim.view.render.lighting import texture_of
from sim.view.ui.layout import Column, Picture, Row, Text, Tile, Widget, heading, place, spring
from sim.view.ui.widgets import BAD, BRASS, BUTTON, DARK, FAINT, GOLD, GOOD, INK, Layer
from sim.view.window import Window

SIDE_COLOURS = {"heroes": "#7cc0ff", "overlord": "#ff8f80"}
_PIPS = {"heroes": ("#4aa3ff", "#3d4f66"), "overlord": ("#ff4d55", "#66403f")}

FACE = BUTTON  # The colour of an action's button.

# These are in half window heights.
_MARGIN, _STATUS_HEIGHT, _ACTIONS_TOP = 0.03, 0.535, 0.715
INNER_WIDTH, LIST_HEIGHT = PANEL_WIDTH - 2 * _MARGIN, 0.785
_LINE, _GAP, _COST_WIDTH, _PORTRAIT = 0.064, 0.008, 0.07, 0.075
ACTIONS_HEIGHT = LIST_HEIGHT + _GAP + _LINE
_LOG_HEIGHT, _LOG_SIZE = 0.26, 0.031


def placed_in_panel(context: PlayContext, widget: Widget) -> Layer:
    """Draw a widget below the side panel's question, on a new layer that the caller must destroy."""
    layer = Layer(context.window, half_height=1)
    layer.root.reparent_to(context.hud.root)  # This keeps it under any page that is open.
    place(layer, widget, (1, 1), (_MARGIN, _ACTIONS_TOP))
    return layer


def _square(texture: Texture, side: float) -> Picture:
    picture = Picture(texture, width=side)
    picture.height = side
    picture.node.set_transparency(TransparencyAttrib.M_alpha)
    return picture


class Status:
    """Draws a row for each hero, the Overlord and the Dragon, under the round."""

    def __init__(self, window: Window, rules: Rules) -> None:
        self._rules = rules
        self._layer = Layer(window, half_height=1)
        self._layer.root.set_bin("background", 0)  # under any page that is open
        self._faces: dict[str, Texture] = {
            profile.figure: texture_of(portrait(profile.figure)) for profile in rules.profiles.values()
        }

    def destroy(self) -> None:
        """Remove the status from the window."""
        self._layer.destroy()

    def show(self, position: Position) -> None:
        """Draw a position in place of the last."""
        rules, state = self._rules, position.state
        side = rules.decider(state) or state.side
        whose = position.seats[0 if side == HEROES else -1].name + (
            "’s turn" if side == state.side else " answers"
        )
        whose = "Game over" if state.winner else whose
        top = Row(
            heading(f"Round {state.round} of {rules.scenario.last_turn}", 0.048),
            Text(whose, 0.042, SIDE_COLOURS[side], align="right", bold=True, grow=1),
        )
        rows = []
        for hero in state.heroes:
            profile, note = rules.profiles[hero.id], "resting" * (hero.stance == "cautious")
            rows.append(self._row(profile.figure, profile.name, note, *_gems(hero.gems, HEROES)))
        rows.append(self._row(None, "Overlord", "", *_gems(state.overlord, "overlord")))
        dragon, life = rules.profiles[rules.dragon], state.model(rules.dragon).life
        left = Row(height=0.028, grow=life, colour=GOOD) if life else None
        bar = Row(left, Widget(grow=dragon.life - life), gap=0, grow=1, height=0.028, colour=BUTTON)
        rows.append(self._row(dragon.figure, dragon.name, "☠" * state.poison, bar, f"{life} life"))
        legend = Text("Bright gems can be spent; dim ones are tired.", 0.028, FAINT)
        sheet = Column(
            top,
            Column(*rows, gap=0, grow=1),
            legend,
            gap=0.002,
            padding=(_MARGIN, 0.018),
            width=PANEL_WIDTH,
            height=_STATUS_HEIGHT,
            colour=DARK,
            radius=0,
        )
        self._layer.anchor(1, 1).get_children().detach()
        place(self._layer, sheet, (1, 1), (0, 0))

    def _row(self, figure: str | None, name: str, note: str, gauge: Widget, count: str) -> Row:
        return Row(
            _square(self._faces[figure], _PORTRAIT) if figure else Widget(_PORTRAIT),
            Row(
                Column(
                    spring(),
                    Text(name, 0.038, bold=True),
                    Text(note, 0.029, FAINT) if note else None,
                    spring(),
                    gap=0,
                    width=0.24,
                )
            ),
            gauge,
            Text(count, 0.036, align="right", width=0.16),
            gap=0.015,
            grow=1,
        )


def _gems(gems: Gems, side: str) -> tuple[Widget, str]:
    """Return a row with a sign for each gem, and the count to show beside it."""
    (bright, dim), size = _PIPS[side], min(0.048, 0.54 / max(gems.alive + gems.wounds, 1))
    runs = (("◆" * gems.reserve, bright), ("◆" * (gems.alive - gems.reserve), dim), ("×" * gems.wounds, BAD))
    signs = Row(*(Text(run, size, colour) for run, colour in runs if run), gap=0, grow=1)
    return signs, f"{gems.reserve} / {gems.alive}"


class ActionList:
    """The widgets for one decision's chips. A button that is clicked calls `chosen` with its chip."""

    def __init__(self, rules: Rules, state: State, chips: Chips, chosen: Callable[[Chip], object]) -> None:
        self.buttons: list[tuple[Chip, Widget]] = []
        self._chosen = chosen
        self.column = Column(
            self._line(chips.tabs) if chips.tabs else None,
            *self._dice(rules, state, chips.dice),
            *(self._line(line) for line in chips.lines),
            spring(),
            *(self._line([chip]) for chip in (chips.more, chips.main) if chip),
            gap=_GAP,
            width=INNER_WIDTH,
        )

    def _line(self, chips: Sequence[Chip]) -> Row:
        return Row(*map(self._labelled, chips), gap=_GAP)

    def _labelled(self, chip: Chip) -> Widget:
        if chip.cost:
            cost = Text(chip.cost, 0.035, GOLD, align="right", bold=True, width=0.08)
            face = Row(
                Text(chip.text, 0.035, grow=1),
                cost,
                gap=0,
                padding=(0.02 * bool(chip.does), 0),
                height=_LINE,
                grow=1,
            )
        else:
            caption = Text(chip.text, 0.035, DARK if chip.main else INK, align="centre", bold=True, grow=1)
            is_cost = isinstance(chip.does, ConanAction) and not chip.main
            width = _COST_WIDTH if is_cost else None
            face = Row(caption, padding=(0.006, 0), width=width, height=_LINE, grow=not is_cost)
        return self._button(chip, face)

    def _dice(self, rules: Rules, state: State, chips: Sequence[Chip]) -> list[Row]:
        across = DICE_IN_A_LINE * (1 + (len(chips) > 4 * DICE_IN_A_LINE))
        side, cells = INNER_WIDTH / across - _GAP, []
        for chip, die in zip(chips, state.roll.dice if state.roll else (), strict=False):
            image = artwork.die_face(die.colour, rules.faces[die.colour][die.face or 0]).image
            face = self._button(chip, Row(_square(texture_of(image), side - _GAP), padding=_GAP / 2))
            cells.append(Column(face, Text(chip.cost, 0.034, GOLD, align="centre"), gap=0.004, width=side))
        return [Row(*cells[n : n + across], gap=_GAP) for n in range(0, len(cells), across)]

    def _button(self, chip: Chip, face: Widget) -> Widget:
        if not chip.does:
            return face
        tile = Tile(chip.name, face, partial(self._chosen, chip), GOLD if chip.main else FACE, by_keys=False)
        self.buttons.append((chip, tile))
        return tile


class SidePanel:
    """Draws the question, its buttons and the log, and calls `chosen` with a button that is clicked."""

    def __init__(self, context: PlayContext, rules: Rules, chosen: Callable[[Chip], object]) -> None:
        self._context, self._rules, self._chosen = context, rules, chosen
        self._prompt, self._log = Text("", 0.038, bold=True, wrap=True), Widget(height=_LOG_HEIGHT)
        self._actions: Layer | None = None
        self._buttons: list[tuple[Chip, Widget]] = []
        question = Column(
            Row(height=0.004, colour=BUTTON), self._prompt, gap=0.014, height=_ACTIONS_TOP - _STATUS_HEIGHT
        )
        # The sheet is taller than any window, so that it reaches the bottom at every interface scale.
        sheet = Column(
            question,
            Widget(height=ACTIONS_HEIGHT + 0.015),
            self._log,
            gap=0,
            padding=(_MARGIN, 0.006),
            height=10,
            colour=DARK,
            radius=0,
        )
        whole = Column(
            Widget(height=_STATUS_HEIGHT), sheet, gap=0, width=PANEL_WIDTH, pressed=lambda down: None
        )
        place(context.hud, whole, (1, 1), (0, 0))
        place(context.hud, Row(width=0.007, height=10, colour=BRASS, radius=0), (1, 1), (PANEL_WIDTH, 0))
        whole.node.set_bin("background", 1)
        # The sheet must come first in the scene graph, or it would take the clicks of the buttons over it.
        corner = context.hud.anchor(1, 1)
        corner.reparent_to(context.hud.root, -1)
        whole.node.reparent_to(corner, -1)

    def destroy(self) -> None:
        """Remove the buttons."""
        if self._actions:
            self._actions.destroy()

    def ask(self, prompt: str, colour: str) -> None:
        """Set the question at the top."""
        self._prompt.say(prompt, colour)

    def offer(self, state: State, chips: Chips) -> None:
        """Draw these buttons in place of the last."""
        self.destroy()
        actions = ActionList(self._rules, state, chips, self._chosen)
        actions.column.height = ACTIONS_HEIGHT
        self._actions, self._buttons = placed_in_panel(self._context, actions.column), actions.buttons

    def tell(self, log: Sequence[str]) -> None:
        """Show as many of the log's latest lines as fit, the last one last."""
        lines: list[Text] = []
        room = _LOG_HEIGHT
        for line in reversed(log):
            text = Text(line, _LOG_SIZE, FAINT if lines else INK, wrap=True)
            room -= text.height_at(INNER_WIDTH)
            if room < 0:
                break
            lines.insert(0, text)
        self._log.node.get_children().detach()
        Column(spring(), *lines, gap=0).draw(
            self._context.hud, self._log.node, (0, 0), INNER_WIDTH, _LOG_HEIGHT
        )

    def pointed(self) -> Chip | None:
        """Return the button under the pointer, if any."""
        window, pixel = self._context.window, self._context.keys.pixel().tolist()
        return next((chip for chip, tile in self._buttons if holds(window, tile, pixel)), None)
