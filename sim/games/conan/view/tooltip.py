"""A few lines that follow the pointer."""

from sim.view.input.play_controls import PlayContext
from sim.view.ui.widgets import GOLD, Label, Layer, panel

_SIZE, _WIDTH, _PAD = 0.034, 0.95, 0.025


class Tooltip:
    """A titled note beside the pointer, kept within the window."""

    def __init__(self, context: PlayContext) -> None:
        self._context = context
        self._layer = Layer(context.window)
        self._layer.root.set_bin("gui-popup", 0)
        self._root = self._layer.anchor().attach_new_node("tooltip")
        self._text = ""
        self._size = (0.0, 0.0)

    def destroy(self) -> None:
        """Remove the tooltip from the window."""
        self._layer.destroy()

    def show(self, text: str, left_of: float | None = None) -> None:
        """Show a text whose first line is its title, or nothing if it is empty.

        `left_of` keeps it clear of a panel that wide.
        """
        if text != self._text:
            self._text = text
            self._root.get_children().detach()
            if text:
                self._draw(*text.partition("\n")[::2])
        if text:
            anchor, screen, keys = self._layer.anchor(), self._context.window.render2d, self._context.keys
            across, down = 2 * keys.pixel() / keys.size - 1
            x, _, y = anchor.get_relative_point(screen, (across, 0, -down))
            right, _, top = anchor.get_relative_point(screen, (1, 0, 1))
            width, height = self._size
            if left_of is not None:
                x, y = right - left_of - width - 0.02, height - top + 0.02  # at the foot, clear of the board
            else:
                x = x + 0.09 if x < -0.4 else x - width - 0.09
            self._root.set_pos(max(x, -right), 0, min(max(y, height - top), top))

    def _draw(self, title: str, body: str) -> None:
        back = self._root.attach_new_node("back")
        head = Label(self._root, title, (_PAD, -_PAD - _SIZE), _SIZE * 1.1, GOLD, bold=True, wrap=_WIDTH)
        y = -_PAD - _SIZE * (1 + 1.35 * head.rows)
        rest = Label(self._root, body, (_PAD, y), _SIZE, wrap=_WIDTH)
        self._size = (
            max(head.width, rest.width) + 2 * _PAD,
            -y + _SIZE * 1.17 * (rest.rows - 1) + _PAD + 0.008,
        )
        panel(back, (0, self._size[0], -self._size[1], 0), "#120c0ff2")
