"""The top of the side panel: the round, whose decision it is, and everyone's life and gems."""

from panda3d.core import CardMaker, Texture, TransparencyAttrib

from sim.games.conan.position import Position
from sim.games.conan.rules import HEROES, Rules
from sim.games.conan.rules.state import Gems
from sim.games.conan.view.action_buttons import LEFT, RIGHT
from sim.games.conan.view.camera import PANEL_WIDTH
from sim.games.conan.view.prints.paper import portrait
from sim.view.render.lighting import texture_of
from sim.view.ui.widgets import BAD, BUTTON, DARK, FAINT, GOLD, GOOD, Label, Layer, panel
from sim.view.window import Window

SIDE_COLOURS = {"heroes": "#7cc0ff", "overlord": "#ff8f80"}
_PIPS = {"heroes": ("#4aa3ff", "#3d4f66"), "overlord": ("#ff4d55", "#66403f")}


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
