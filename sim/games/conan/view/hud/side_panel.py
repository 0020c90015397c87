"""The side panel: everyone's life and gems, the question, the buttons that answer it, and the log."""

from collections.abc import Callable, Sequence

from panda3d.core import CardMaker, NodePath, Texture, TransparencyAttrib

from sim.games.conan.position import Position
from sim.games.conan.rules import HEROES, Rules, State, Step
from sim.games.conan.rules.state import Gems
from sim.games.conan.view.hud.action_buttons import BOTTOM, LEFT, RIGHT, Chip
from sim.games.conan.view.hud.camera import PANEL_WIDTH
from sim.games.conan.view.prints import artwork
from sim.games.conan.view.prints.artwork import portrait
from sim.view.input.play_controls import PlayContext
from sim.view.render.lighting import texture_of
from sim.view.ui.widgets import BAD, BUTTON, DARK, FAINT, GOLD, GOOD, INK, Label, Layer, panel, rgba
from sim.view.window import Window

SIDE_COLOURS = {"heroes": "#7cc0ff", "overlord": "#ff8f80"}
_PIPS = {"heroes": ("#4aa3ff", "#3d4f66"), "overlord": ("#ff4d55", "#66403f")}

_LOG_ROWS, _LOG_SIZE = 7, 0.031


class Status:
    """Draws a row for each hero, the Overlord and the Dragon, under the round."""

    def __init__(self, window: Window, rules: Rules) -> None:
        self._rules = rules
        self._layer = Layer(window, half_height=1)
        self._layer.root.set_bin("background", 0)  # under any page that is open
        self._rows = self._layer.anchor(1, 1).attach_new_node("status")
        self._faces: dict[str, Texture] = {
            profile.figure: texture_of(portrait(profile.figure)) for profile in rules.profiles.values()
        }

    def destroy(self) -> None:
        """Remove the status from the window."""
        self._layer.destroy()

    def show(self, position: Position) -> None:
        """Draw a position in place of the last."""
        self._rows.get_children().detach()
        rules, state = self._rules, position.state
        page = self._rows
        panel(page, (-PANEL_WIDTH, 0.1, -0.535, 0.1), DARK, 0)
        Label(
            page,
            f"Round {state.round} of {rules.scenario.last_turn}",
            (LEFT, -0.062),
            0.048,
            GOLD,
            bold=True,
        )
        side = rules.decider(state) or state.side
        whose = position.seat(side).name + ("’s turn" if side == state.side else " answers")
        whose = "Game over" if state.winner else whose
        Label(page, whose, (RIGHT, -0.062), 0.042, SIDE_COLOURS[side], align="right", bold=True, fit=0.52)
        pitch = 0.41 / (len(state.heroes) + 2)
        heights = [-0.125 - pitch * row for row in range(len(state.heroes) + 2)]
        for hero, y in zip(state.heroes, heights, strict=False):
            profile = rules.profiles[hero.id]
            self._row(profile.figure, profile.name, y, "resting" * (hero.stance == "cautious"))
            self._gems(hero.gems, HEROES, y)
        self._row(None, "Overlord", heights[-2], "")
        self._gems(state.overlord, "overlord", heights[-2])
        dragon, y = rules.profiles[rules.dragon], heights[-1]
        life = state.model(rules.dragon).life
        self._row(dragon.figure, dragon.name, y, "☠" * state.poison)
        panel(page, (-0.62, -0.2, y - 0.014, y + 0.014), BUTTON)
        if life:
            panel(page, (-0.62, -0.62 + 0.42 * life / dragon.life, y - 0.014, y + 0.014), GOOD)
        Label(page, f"{life} life", (RIGHT, y - 0.012), 0.036, align="right", fit=0.16)
        Label(page, "Bright gems can be spent; dim ones are tired.", (LEFT, -0.517), 0.028, FAINT)

    def _row(self, figure: str | None, name: str, y: float, note: str) -> None:
        if figure:
            card = CardMaker("portrait")
            card.set_frame(LEFT, LEFT + 0.075, y - 0.0375, y + 0.0375)
            face = self._rows.attach_new_node(card.generate())
            face.set_texture(self._faces[figure])
            face.set_transparency(TransparencyAttrib.M_alpha)
        Label(self._rows, name, (LEFT + 0.09, y - 0.012 + 0.012 * bool(note)), 0.038, bold=True, fit=0.23)
        Label(self._rows, note, (LEFT + 0.09, y - 0.03), 0.029, FAINT, fit=0.23)

    def _gems(self, gems: Gems, side: str, y: float) -> None:
        bright, dim = _PIPS[side]
        x, size = -0.625, min(0.048, 0.54 / max(gems.alive + gems.wounds, 1))
        for sign, count, colour in (
            ("◆", gems.reserve, bright),
            ("◆", gems.alive - gems.reserve, dim),
            ("×", gems.wounds, BAD),
        ):
            if count:
                x += Label(self._rows, sign * count, (x, y - 0.014), size, colour).width
        Label(
            self._rows, f"{gems.reserve} / {gems.alive}", (RIGHT, y - 0.012), 0.036, align="right", fit=0.16
        )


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
