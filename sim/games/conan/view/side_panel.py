"""The side panel below the status: the question, the buttons that answer it, and the log."""

from collections.abc import Callable, Sequence

from panda3d.core import CardMaker, NodePath

from sim.games.conan.rules import Rules, State, Step
from sim.games.conan.view.action_buttons import BOTTOM, LEFT, RIGHT, Chip
from sim.games.conan.view.camera import PANEL_WIDTH
from sim.games.conan.view.prints import artwork
from sim.view.input.play_controls import PlayContext
from sim.view.render.lighting import texture_of
from sim.view.ui.widgets import BUTTON, DARK, FAINT, GOLD, INK, Label, panel, rgba

_LOG_ROWS, _LOG_SIZE = 7, 0.031


class SidePanel:
    """Draws the question, its buttons and the log, and calls `chosen` with a button that is clicked."""

    def __init__(self, context: PlayContext, rules: Rules, chosen: Callable[[Chip], object]) -> None:
        self._context, self._rules, self._chosen = context, rules, chosen
        self._corner = corner = context.hud.anchor(1, 1)
        panel(corner, (-PANEL_WIDTH, 0.1, -10, -0.535), DARK, 0).set_bin("background", 1)
        context.hud.region(corner, (-PANEL_WIDTH, 0, BOTTOM - 0.1, 0), self._press)
        panel(corner, (LEFT, RIGHT, -0.545, -0.541), BUTTON)
        self._prompt = Label(corner, "", (LEFT, -0.595), 0.038, wrap=RIGHT - LEFT, bold=True)
        self._buttons = corner.attach_new_node("buttons")
        self._log = corner.attach_new_node("log")
        self._chips: list[Chip] = []
        self._faces: list[NodePath | None] = []
        self._lit: NodePath | None = None

    def ask(self, prompt: str, colour: str) -> None:
        """Set the question at the top."""
        self._prompt.say(prompt, colour)

    def offer(self, state: State, chips: Sequence[Chip]) -> None:
        """Draw these buttons in place of the last. One with no text is the next die of the roll."""
        self._buttons.get_children().detach()
        self._chips, self._lit = list(chips), None
        dice = iter(state.roll.dice if state.roll and state.step == Step.REROLL else ())
        self._faces = []
        for chip in chips:
            die = None if chip.text else next(dice)
            self._faces.append(self._draw_die(chip, die.colour, die.face or 0) if die else self._draw(chip))

    def tell(self, log: Sequence[str]) -> None:
        """Show as many of the log's latest lines as fit, the last one last."""
        self._log.get_children().detach()
        rows = 0
        for age, line in enumerate(reversed(log)):
            label = Label(self._log, line, (LEFT, 0), _LOG_SIZE, FAINT if age else INK, wrap=RIGHT - LEFT)
            rows += label.rows
            if rows > _LOG_ROWS:
                label.node.remove_node()
                break
            label.node.set_z(BOTTOM - 0.385 + rows * _LOG_SIZE * 1.2)

    def pointed(self) -> Chip | None:
        """Light up the button under the pointer, and return it."""
        keys = self._context.keys
        across, down = 2 * keys.pixel() / keys.size - 1
        x, _, y = self._corner.get_relative_point(self._context.window.render2d, (across, 0, -down))
        under = [
            (chip, face)
            for chip, face in zip(self._chips, self._faces, strict=True)
            if chip.does and chip.box[0] <= x <= chip.box[1] and chip.box[2] <= y <= chip.box[3]
        ]
        chip, face = under[0] if under else (None, None)
        if face is not self._lit:
            if self._lit:
                self._lit.clear_color_scale()
            if face:
                face.set_color_scale(0.72, 0.72, 0.72, 1)
            self._lit = face
        return chip

    def _press(self, down: bool) -> None:
        if down and (chip := self.pointed()):
            self._chosen(chip)

    def _draw(self, chip: Chip) -> NodePath | None:
        left, right, bottom, top = chip.box
        face = panel(self._buttons, chip.box, GOLD if chip.main else "#5c4450", 0.014) if chip.does else None
        y, colour = (bottom + top) / 2 - 0.012, DARK if chip.main else INK
        if chip.cost:
            Label(self._buttons, chip.text, (left + 0.02 * bool(face), y), 0.035, fit=right - left - 0.12)
            Label(self._buttons, chip.cost, (right - 0.02, y), 0.035, GOLD, align="right", bold=True)
        else:
            middle = ((left + right) / 2, y)
            Label(
                self._buttons,
                chip.text,
                middle,
                0.035,
                colour,
                align="centre",
                bold=True,
                fit=right - left - 0.012,
            )
        return face

    def _draw_die(self, chip: Chip, colour: str, face: int) -> NodePath:
        left, right, bottom, _ = chip.box
        card = CardMaker("die")
        card.set_frame(*chip.box)
        die = self._buttons.attach_new_node(card.generate())
        die.set_texture(texture_of(artwork.die_face(colour, self._rules.faces[colour][face]).image))
        die.set_color(rgba("#ffffff"))
        Label(
            self._buttons,
            chip.cost,
            ((left + right) / 2, bottom - 0.04),
            0.034,
            GOLD,
            align="centre",
            fit=right - left,
        )
        return die
