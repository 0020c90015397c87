"""Lays widgets out in rows and columns, on a page or at an edge of the window.

Build a tree of widgets, and hand it to `Page.show` or `place`. Sizes are in half window heights. The keyboard
reaches the controls in the order in which the tree lists them.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, Self, cast

from direct.gui.DirectGui import DGG, DirectButton, DirectEntry, DirectFrame
from panda3d.core import NodePath, PGEntry, Texture, TextureStage

from sim.view.input import keys
from sim.view.ui import fonts, frames, outlines, widgets
from sim.view.ui.focus import Stop
from sim.view.ui.fonts import LINE_HEIGHT, Face
from sim.view.ui.outlines import Point, Rect
from sim.view.ui.widgets import (
    BRASS,
    BUTTON,
    CARD,
    CHOSEN,
    DARK,
    GOLD,
    INK,
    PAPER,
    Label,
    Layer,
    framed,
    panel,
    rgba,
)
from sim.view.window import Window

PICTURE_ASPECT = 1.6
CONTROL_HEIGHT = 0.086
GAP = 0.016

Callback = Callable[[], object]
Align = Literal["start", "centre", "end"]

_SHARE_BEFORE = {"start": 0, "left": 0, "centre": 0.5, "end": 1, "right": 1}  # of the spare room
_BASELINE = 0.94  # below the top of a line, as a multiple of the text's size
_CAPTION_SIZE, _ICON_SIZE, _ICON_ROOM = 0.042, 0.036, 0.057

# A button with one of these captions has the same icon in every game.
_USUAL_ICONS = {
    "Add a piece…": "circle-plus",
    "Back": "arrow-left",
    "Continue": "play",
    "Copy": "copy",
    "Defaults": "rotate-left",
    "Delete": "trash-can",
    "Done": "check",
    "Duplicate": "clone",
    "Go on": "play",
    "Got it": "check",
    "Help": "circle-question",
    "Hint": "lightbulb",
    "Host": "tower-broadcast",
    "How to play": "book-open",
    "Hurry": "forward",
    "Join": "door-open",
    "Keys…": "keyboard",
    "Learn to play": "graduation-cap",
    "Leave": "door-open",
    "Library": "film",
    "Log": "scroll",
    "Main menu": "house",
    "Menu": "bars",
    "New game": "rotate-right",
    "Paste": "paste",
    "Pause": "pause",
    "People": "user-group",
    "Play": "play",
    "Play again": "rotate-right",
    "Players": "user-group",
    "Quit": "power-off",
    "Rename": "pen",
    "Replay": "film",
    "Save as scene": "floppy-disk",
    "Settings": "gear",
    "Show folder": "folder-open",
    "Show me": "graduation-cap",
    "Start": "play",
    "Throw": "dice",
    "To the menu": "house",
    "Undo": "rotate-left",
    "Video of last move": "video",
    "Video of this move": "video",
    "Watch": "eye",
    "Watch the replay": "film",
}


class Widget:
    """A rectangle in a layout. This base class draws nothing, and so serves as a fixed space.

    A width or a height of None fits the contents. In a row or a column, the widgets that `grow` share the
    spare room in proportion. Hiding `node` leaves the widget's room empty.
    """

    def __init__(self, width: float | None = None, height: float | None = None, grow: float = 0) -> None:
        self.width, self.height, self.grow = width, height, grow
        self.node = NodePath(type(self).__name__)
        self.box: Rect = (0, 0, 0, 0)  # in the space of `node`, whose origin is the top left corner

    def natural_width(self) -> float:
        """Return the width that the widget asks for."""
        return self._content_width() if self.width is None else self.width

    def height_at(self, width: float) -> float:
        """Return the height that the widget needs at a width."""
        return self._content_height(width) if self.height is None else self.height

    def draw(self, layer: Layer, parent: NodePath, corner: Point, width: float, height: float) -> None:
        """Draw the widget with its top left corner at a place in its parent."""
        self.node.reparent_to(parent)
        self.node.set_pos(corner[0], 0, corner[1])
        self.box = (0, width, -height, 0)
        self._draw(layer, width, height)

    def show(self, shown: bool) -> None:
        """Show the widget or hide it."""
        if shown == self.node.is_hidden():
            self.node.show() if shown else self.node.hide()

    def _content_width(self) -> float:
        return 0

    def _content_height(self, width: float) -> float:
        return 0

    def _draw(self, layer: Layer, width: float, height: float) -> None:
        pass


def spring() -> Widget:
    """Return an empty widget that takes up the spare room, and so pushes its neighbours apart."""
    return Widget(grow=1)


class _Group(Widget):
    def __init__(
        self,
        *children: Widget | None,
        gap: float = GAP,
        padding: float | Point = 0,
        align: Align = "centre",
        width: float | None = None,
        height: float | None = None,
        grow: float = 0,
        colour: str | None = None,
        radius: float = 0.022,
        pressed: Callable[[bool], object] | None = None,
        name: str = "",
    ) -> None:
        """Group the children that are not None.

        Args:
            children: in order from the left, or from the top.
            gap: between neighbours.
            padding: inside the edges, as one number or as (sideways, vertical).
            align: where the children lie across a row or a column, if they do not fill it.
            width: as for any widget.
            height: as for any widget.
            grow: as for any widget.
            colour: of a panel behind the children. A rounded one in DARK or PANEL has a brass edge.
            radius: of that panel's corners.
            pressed: takes the left button's presses and releases, which then do not reach the table.
            name: by which the window tests find a group that has `pressed`.
        """
        super().__init__(width, height, grow)
        self.children = [child for child in children if child]
        self._gap, self._gaps = gap, gap * max(len(self.children) - 1, 0)
        self._pad_x, self._pad_y = padding if isinstance(padding, tuple) else (padding, padding)
        self._share, self._colour, self._radius = _SHARE_BEFORE[align], colour, radius
        self._pressed, self._name = pressed, name

    def _draw(self, layer: Layer, width: float, height: float) -> None:
        if self._colour:
            paint = framed if self._colour.startswith(DARK) and self._radius else panel
            paint(self.node, self.box, self._colour, self._radius)
        if pressed := self._pressed:
            region = DirectFrame(self.node, frameSize=self.box, relief=None, state=DGG.NORMAL)
            region.bind(DGG.B1PRESS, lambda _: pressed(True))
            region.bind(DGG.B1RELEASE, lambda _: pressed(False))
            layer.add(region, self._name)
        self._arrange(layer, width - 2 * self._pad_x, height - 2 * self._pad_y)

    def _arrange(self, layer: Layer, width: float, height: float) -> None:
        raise NotImplementedError

    def _shared_out(self, room: float, sizes: Sequence[float]) -> list[float]:
        """Return the children's sizes once those that grow have shared what the others leave."""
        pairs = list(zip(self.children, sizes, strict=True))
        spare = max(room - self._gaps - sum(size for child, size in pairs if not child.grow), 0)
        shares = sum(child.grow for child in self.children)
        return [spare * child.grow / shares if child.grow else size for child, size in pairs]


class Row(_Group):
    """Widgets side by side. A column in it that has no height of its own is as tall as the row."""

    def _content_width(self) -> float:
        return sum(child.natural_width() for child in self.children) + self._gaps + 2 * self._pad_x

    def _content_height(self, width: float) -> float:
        heights = (child.height_at(own) for child, own in self._with_widths(width - 2 * self._pad_x))
        return max(heights, default=0) + 2 * self._pad_y

    def _with_widths(self, width: float) -> list[tuple[Widget, float]]:
        widths = self._shared_out(width, [child.natural_width() for child in self.children])
        return list(zip(self.children, widths, strict=True))

    def _arrange(self, layer: Layer, width: float, height: float) -> None:
        x = self._pad_x
        for child, own in self._with_widths(width):
            tall = height if isinstance(child, Column) and child.height is None else child.height_at(own)
            child.draw(layer, self.node, (x, -self._pad_y - self._share * (height - tall)), own, tall)
            x += own + self._gap


class Column(_Group):
    """Widgets one below another. Those with no width of their own are as wide as the column."""

    def _content_width(self) -> float:
        return max((child.natural_width() for child in self.children), default=0) + 2 * self._pad_x

    def _content_height(self, width: float) -> float:
        return sum(self._heights(width - 2 * self._pad_x)) + self._gaps + 2 * self._pad_y

    def _heights(self, width: float) -> list[float]:
        return [child.height_at(child.width or width) for child in self.children]

    def _arrange(self, layer: Layer, width: float, height: float) -> None:
        y = -self._pad_y
        for child, tall in zip(self.children, self._shared_out(height, self._heights(width)), strict=True):
            own = child.width or width
            child.draw(layer, self.node, (self._pad_x + self._share * (width - own), y), own, tall)
            y -= tall + self._gap


class Stack(Column):
    """Widgets that share one place, usually so that one is shown at a time."""

    def _content_height(self, width: float) -> float:
        return max(self._heights(width - 2 * self._pad_x), default=0) + 2 * self._pad_y

    def _arrange(self, layer: Layer, width: float, height: float) -> None:
        for child in self.children:
            child.draw(layer, self.node, (self._pad_x, -self._pad_y), width, height)


class Text(Widget):
    """Text that shrinks to fit its width, or with `wrap`, breaks into lines."""

    def __init__(
        self,
        text: str,
        size: float = 0.042,
        colour: str = INK,
        *,
        align: str = "left",
        bold: bool = False,
        face: Face | None = None,
        wrap: bool = False,
        width: float | None = None,
        height: float | None = None,
        grow: float = 0,
    ) -> None:
        super().__init__(width, height, grow)
        self._label = Label(self.node, text, (0, 0), size, colour, align=align, bold=bold, face=face)
        self._size, self._share, self._wraps = size, _SHARE_BEFORE[align], wrap

    def say(self, text: str, colour: str | None = None) -> None:
        """Change the text, and the colour if one is given. The layout stays as it is."""
        self._label.say(text, colour)

    def _content_width(self) -> float:
        return 0 if self._wraps else self._label.width

    def _content_height(self, width: float) -> float:
        if self._wraps:
            self._label.wrap(width)
        return LINE_HEIGHT * self._size * self._label.rows

    def _draw(self, layer: Layer, width: float, height: float) -> None:
        above = (height - self._content_height(width)) / 2
        self._label.fit(width)
        self._label.node.set_pos(self._share * width, 0, -above - _BASELINE * self._size)


def heading(text: str, size: float = 0.07, align: str = "left", grow: float = 0) -> Text:
    """Return the title of a page or a card, in the display face."""
    return Text(text, size, GOLD, align=align, face=Face.DISPLAY, grow=grow)


class Icon(Widget):
    """One of Font Awesome 6's free solid icons, by its name there, such as "egg" or "rotate-left"."""

    def __init__(self, name: str, size: float = 0.05, colour: str = GOLD) -> None:
        super().__init__(1.25 * size, size)
        self._name, self._size, self._colour = name, size, colour

    def _draw(self, layer: Layer, width: float, height: float) -> None:
        widgets.icon(self.node, self._name, (width / 2, -height / 2), self._size, self._colour)


def rule() -> Widget:
    """Return a brass line with a lozenge in its middle. In a row it takes up the spare room."""
    return Drawing(lambda node, box: frames.rule(box, rgba(BRASS)).reparent_to(node), height=0.024, grow=1)


def page_title(text: str, icon: str = "", size: float = 0.1) -> Row:
    """Return a page's heading: between two rules, or with an icon, at the left of one."""
    return Row(Icon(icon, 0.66 * size, BRASS) if icon else rule(), heading(text, size), rule(), gap=0.035)


class Tile(Widget):
    """A button with any widget on its face, whose size it takes. The first `main` one has the focus."""

    def __init__(
        self,
        name: str,
        face: Widget,
        act: Callback,
        colour: str = BUTTON,
        *,
        main: bool = False,
        by_keys: bool = True,
    ) -> None:
        super().__init__(face.width, face.height, face.grow)
        self._name, self._face, self._act, self._colour = name, face, act, colour
        self._main, self._by_keys = main, by_keys

    def _content_width(self) -> float:
        return self._face.natural_width()

    def _content_height(self, width: float) -> float:
        return self._face.height_at(width)

    def _draw(self, layer: Layer, width: float, height: float) -> None:
        # The origin is in the middle, since a pressed button shrinks towards it.
        box, middle = (-width / 2, width / 2, -height / 2, height / 2), (width / 2, 0, -height / 2)
        ready, pressed, pointed = (frames.button(box, rgba(self._colour), lit) for lit in (0, -0.2, 0.14))
        faces = (ready, pressed, pointed, ready)
        control = DirectButton(
            self.node, geom=faces, relief=None, frameSize=box, pos=middle, command=self._act
        )
        layer.add(control, self._name, Stop(control, box, self._act, self._main) if self._by_keys else None)
        self._face.draw(layer, control, (box[0], box[3]), width, height)


class _Caption(Text):
    """A button's text, centred together with its icon."""

    def __init__(self, text: str, colour: str, icon: str | None) -> None:
        super().__init__(text, _CAPTION_SIZE, colour, align="centre", bold=True, grow=1)
        self._text, self._own_icon = text, icon
        self._icon_colour = GOLD if colour == INK else colour
        self._icon = NodePath("undrawn")

    def say(self, text: str, colour: str | None = None) -> None:
        super().say(text, colour)
        was, self._text = self._text, text
        if text != was and self.box[1]:
            self._arrange()

    @property
    def _icon_name(self) -> str:
        return _USUAL_ICONS.get(self._text, "") if self._own_icon is None else self._own_icon

    def _content_width(self) -> float:
        return super()._content_width() + _ICON_ROOM * bool(self._icon_name)

    def _draw(self, layer: Layer, width: float, height: float) -> None:
        super()._draw(layer, width, height)
        self._arrange()

    def _arrange(self) -> None:
        width, room = self.box[1], _ICON_ROOM * bool(self._icon_name and self._text)
        self._label.fit(width - room)
        self._label.node.set_x((width + room) / 2)
        self._icon.remove_node()
        if self._icon_name:
            x = (width - self._label.width - max(room - 1.2 * _ICON_SIZE, 0)) / 2
            self._icon = widgets.icon(
                self.node, self._icon_name, (x, self.box[2] / 2), _ICON_SIZE, self._icon_colour
            )


class Button(Tile):
    """A button with a caption, which is also its name unless it is given one. A `main` one is gold.

    `icon` is as for `Icon`. The usual captions, such as Back, Help and Undo, have theirs unless it is "".
    """

    def __init__(
        self,
        text: str,
        act: Callback,
        width: float | None = None,
        *,
        main: bool = False,
        name: str = "",
        grow: float = 0,
        colour: str = BUTTON,
        icon: str | None = None,
    ) -> None:
        self.caption: Text = _Caption(text, DARK if main else INK, icon)
        padding = 0.014 if width or grow else 0.04
        face = Row(self.caption, padding=(padding, 0), width=width, height=CONTROL_HEIGHT, grow=grow)
        super().__init__(name or text, face, act, GOLD if main else colour, main=main)


class Selector(Row):
    """A row of buttons, of which the chosen one is lit. Each is named "NAME: CAPTION"."""

    def __init__(
        self,
        name: str,
        captions: Sequence[str],
        chosen: int,
        choose: Callable[[int], object],
        width: float | None = None,
    ) -> None:
        self.buttons = [
            Button(
                text,
                partial(choose, n),
                name=f"{name}: {text}",
                grow=1,
                icon="",
                colour=CHOSEN if n == chosen else CARD,
            )
            for n, text in enumerate(captions)
        ]
        super().__init__(*self.buttons, gap=0.014, width=width, grow=width is None)
        self._chosen = self.buttons[chosen]

    def _draw(self, layer: Layer, width: float, height: float) -> None:
        super()._draw(layer, width, height)
        outline = outlines.ring(outlines.grown(self._chosen.box, -0.004), 0.018, 0.004)
        outline.set_color(rgba(GOLD))
        outline.reparent_to(self._chosen.node)


def stepper(name: str, value: Text, step: Callable[[int], object], width: float, signs: str = "−+") -> Row:
    """Return a value between two buttons, named "NAME: SIGN", which call `step` with -1 and 1."""
    less, more = (
        Button(sign, partial(step, way), min(0.12, 0.28 * width), name=f"{name}: {sign}")
        for sign, way in zip(signs, (-1, 1), strict=True)
    )
    value.grow = 1
    return Row(less, value, more, gap=0.008, width=width)


class Field(Widget):
    """A field of text. `typed` is given the text after each change. Ctrl+A selects it all, to replace it.

    With `done`, which Enter calls, it is the page's main control.
    """

    def __init__(
        self,
        name: str,
        text: str,
        typed: Callable[[str], object],
        done: Callback | None = None,
        *,
        width: float | None = None,
        grow: float = 0,
    ) -> None:
        super().__init__(width, CONTROL_HEIGHT, grow)
        self._name, self._text, self._typed, self._done = name, text, typed, done
        self._highlight: NodePath | None = None  # This is None unless the text is selected.

    def _draw(self, layer: Layer, width: float, height: float) -> None:
        size = 0.044
        frames.well(self.box, rgba(PAPER)).reparent_to(self.node)
        self._behind_text = self.node.attach_new_node("selection")
        control = self._control = DirectEntry(
            self.node,
            initialText=widgets.plain(self._text),
            entryFont=fonts.any_script(),
            scale=size,
            width=(width - 0.05) / size,
            overflow=1,
            pos=(0.025, 0, -height / 2 - 0.015),
            relief=None,
            frameSize=(-0.5, width / size - 0.5, -0.6, 1.3),
            text_fg=rgba(DARK),
            suppressKeys=0,
        )
        field = cast(PGEntry, control.guiItem)
        field.set_blink_rate(0)  # A blinking cursor would keep an idle window redrawing.
        control.bind(DGG.TYPE, lambda _: self._edited())
        control.bind(DGG.ERASE, lambda _: self._edited())
        control.bind("press-delete-", lambda _: self._replace("") if self._highlight else None)
        for event in keys.events("control-a"):
            control.accept(event, lambda: self._select(size) if field.get_focus() else None)

        def entered(focused: bool) -> None:
            self._deselect()
            field.set_focus(focused)

        for_the_cursor = dict.fromkeys(("arrow_left", "arrow_right", "home", "end"), lambda: None)
        done = self._done or (lambda: None)
        layer.add(
            control, self._name, Stop(self.node, self.box, done, bool(self._done), entered, for_the_cursor)
        )

    def _select(self, size: float) -> None:
        if self._text and not self._highlight:
            right = min(
                0.03 + size * self._control.onscreenText.textNode.calc_width(self._text), self.box[1] - 0.02
            )
            self._highlight = panel(
                self._behind_text, (0.02, right, self.box[2] + 0.014, -0.014), "#7cc4c4", 0.006
            )

    def _deselect(self) -> None:
        if self._highlight:
            self._highlight.remove_node()
        self._highlight = None

    def _edited(self) -> None:
        """Report a change. Panda3D has no selections, so this replaces selected text by what was typed."""
        text, cursor = self._control.get(plain=True), self._control.getCursorPosition()
        if self._highlight and text != self._text:
            self._replace(text[cursor - len(text) + len(self._text) : cursor])
        else:
            self._deselect()
            self._text = text
            self._typed(text)

    def _replace(self, text: str) -> None:
        self._deselect()
        self._control.enterText(text)
        self._edited()


class Drawing(Widget):
    """Room for something that is drawn by hand: `paint` is given a node, and the rectangle to fill in it."""

    def __init__(
        self,
        paint: Callable[[NodePath, Rect], object],
        width: float | None = None,
        height: float | None = None,
        grow: float = 0,
    ) -> None:
        super().__init__(width, height, grow)
        self._paint = paint

    def _draw(self, layer: Layer, width: float, height: float) -> None:
        self._paint(self.node, self.box)


class Picture(Widget):
    """A picture with rounded corners, cropped to its room. With no texture, it shows an icon `instead`."""

    def __init__(
        self,
        texture: Texture | None,
        instead: str = "",
        width: float | None = None,
        height: float | None = None,
    ) -> None:
        super().__init__(width, height)
        self._texture, self._instead = texture, instead

    def _content_height(self, width: float) -> float:
        return width / PICTURE_ASPECT

    def _draw(self, layer: Layer, width: float, height: float) -> None:
        if self._texture:
            shape = outlines.filled(self.box, 0.016)
            wider = (width / height) / (self._texture.x_size / self._texture.y_size)
            across, up = min(wider, 1), min(1 / wider, 1)
            shape.set_texture(self._texture)
            shape.set_tex_scale(TextureStage.get_default(), across, up)
            shape.set_tex_offset(TextureStage.get_default(), (1 - across) / 2, (1 - up) / 2)
            shape.reparent_to(self.node)
        else:
            frames.well(self.box, rgba(BUTTON)).reparent_to(self.node)
            if self._instead:
                widgets.icon(self.node, self._instead, (width / 2, -height / 2), 0.42 * height, GOLD)


def place(
    layer: Layer, widget: Widget, anchor: tuple[int, int] = (0, 0), margin: Point = (0.03, 0.03)
) -> None:
    """Draw a widget in the middle of the window, or at an edge or a corner that is given as signs.

    The margin is measured inwards from an edge. From the middle, it is not used.
    """
    width = widget.natural_width()
    height, (x, y) = widget.height_at(width), anchor
    corner = -x * margin[0] - (1 + x) * width / 2, -y * margin[1] + (1 - y) * height / 2
    widget.draw(layer, layer.anchor(x, y), corner, width, height)


class Page(Layer):
    """A layer that the keyboard can work, with a sheet in the middle of the window."""

    def __init__(
        self,
        window: Window,
        half_height: float = 0.75,
        *,
        shaded: bool = True,
        focus_near: Point | None = None,
    ) -> None:
        """Make an empty page. A `shaded` one dims what is behind it, and keeps the mouse from that."""
        super().__init__(window, half_height)
        self.top = 0.0  # the height of the sheet's upper edge, once it is shown
        self._focus_near = focus_near
        if shaded:
            everywhere, dim = (-20, 20, -20, 20), (0.05, 0.02, 0.01, 0.5)
            self.add(DirectFrame(self.anchor(), frameSize=everywhere, frameColor=dim, state=DGG.NORMAL))

    def show(
        self,
        *rows: Widget | None,
        width: float,
        height: float | None = None,
        gap: float = 0.024,
        colour: str = DARK,
        x: float = 0,
        top: float | None = None,
        side: int = 0,
    ) -> Self:
        """Draw the sheet with these rows on it, start listening to the keys, and return the page.

        Its middle is at `x`, from the window's middle or from the `side` that is given as a sign.
        It is centred vertically, or has its upper edge at `top` if it then still fits.
        """
        sheet = Column(*rows, gap=gap, padding=(0.08, 0.07), width=width, height=height)
        tall = sheet.height_at(width)
        self.top = tall / 2 if top is None else max(top, tall - self._half_height)
        left, right = x - width / 2, x + width / 2
        frames.sheet((left, right, self.top - tall, self.top), rgba(colour)).reparent_to(self.anchor(side))
        sheet.draw(self, self.anchor(side), (left, self.top), width, tall)
        self.listen()
        return self

    def listen(self) -> None:
        """Focus the control nearest to `focus_near`, or else the main one."""
        self.focus.start(self._focus_near)
