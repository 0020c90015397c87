"""Widgets in a window that is off screen."""

import subprocess
import sys

import pytest

REMOVE_A_FIELD = """
from panda3d.core import PGItem
from sim.view.ui.layout import Field, place
from sim.view.ui.widgets import Layer
from sim.view.window import open_window

window = open_window((64, 64), on_screen=False)
layer = Layer(window)
place(layer, Field("Name", "Ann", print, width=1))
layer.focus.stops[0].entered(True)
window.photograph()
assert PGItem.get_focus_item()
layer.destroy()
assert not PGItem.get_focus_item()
"""


@pytest.mark.usefixtures("needs_gl")
def test_a_field_that_is_removed_gives_up_the_keyboard():
    subprocess.run([sys.executable, "-c", REMOVE_A_FIELD], check=True, timeout=120)


FONTS_AND_ICONS = """
from sim.view.ui import fonts, layout
from sim.view.ui.fonts import Face
from sim.view.ui.widgets import Label
from sim.view.window import open_window

window = open_window((64, 64), on_screen=False)
for face in Face:
    label = Label(window.aspect2d, "Bêlit’s turn", (0, 0), face=face)
    text = label.node.node()
    assert "DejaVu" not in text.font.name
    for name in ("Юля", "Ζωή", "ანა", "Łucja", "Nguyễn"):
        label.say(name)
        assert all(map(text.has_exact_character, name)), (face, name)
    label.say("🐉 is beyond every font")
assert len({fonts.icon_letter(name) for name in layout._USUAL_ICONS.values()}) > 20
"""


@pytest.mark.usefixtures("needs_gl")
def test_a_name_that_the_theme_cannot_spell_gets_a_font_that_can():
    subprocess.run([sys.executable, "-c", FONTS_AND_ICONS], check=True, timeout=120)


LAY_OUT = """
from sim.view.ui.layout import Button, Column, Field, Page, Row, Text, Widget, spring
from sim.view.window import open_window

window = open_window((64, 64), on_screen=False)


def edges(widget):
    corner, (_, width, depth, _) = widget.node.get_pos(page.anchor()), widget.box
    return [round(each, 3) for each in (corner.x, corner.x + width, corner.z + depth, corner.z)]


page = Page(window)
fixed, one, two = Widget(0.2, 0.1), Widget(height=0.2, grow=1), Widget(height=0.1, grow=2)
Row(fixed, None, one, two, gap=0.1, padding=0.1).draw(page, page.anchor(), (0, 0), 1.5, 0.4)
assert edges(fixed) == [0.1, 0.3, -0.25, -0.15]
assert edges(one) == [0.4, 0.7, -0.3, -0.1]
assert edges(two) == [0.8, 1.4, -0.25, -0.15]

wide, narrow = Widget(height=0.1), Widget(0.2, 0.1)
Column(wide, spring(), narrow, align="end").draw(page, page.anchor(), (0, 0), 1, 1)
assert (edges(wide), edges(narrow)) == ([0, 1, -0.1, 0], [0.8, 1, -1, -0.9])

line = Text("word").height_at(1)
assert Text("word " * 20, wrap=True).height_at(0.5) >= 4 * line
assert {Text("").height_at(1) for _ in range(200)} == {line}

page.show(Row(Button("Back", print), Button("+", print, name="More")), Field("Name", "", print), width=1)
named = page.root.find_all_matches("**/=control")
assert {each.get_tag("control") for each in named} == {"Back", "More", "Name"}
assert [stop.node.get_tag("control") for stop in page.focus.stops[:2]] == ["Back", "More"]
"""


@pytest.mark.usefixtures("needs_gl")
def test_rows_and_columns_share_their_room_and_name_their_controls():
    subprocess.run([sys.executable, "-c", LAY_OUT], check=True, timeout=120)
