"""Saves a table that was laid out by hand into the user's scenes, and says how that went."""

from collections.abc import Sequence
from pathlib import Path

from sim.core.records import Checkpoint
from sim.errors import InputError
from sim.files.writing import claimed_name
from sim.scene.save import save_scene
from sim.view.folders import make_folder, scenes_folder
from sim.view.input.play_controls import PlayContext
from sim.view.input.table_kit import TableKit
from sim.view.ui.pages import Buttons
from sim.view.ui.widgets import BAD, DARK, GOLD, Label, Layer, panel

_SAVED = ", my table"  # which follows the name of the scene that a table began as
_LONGEST_SOURCE = 60  # letters of that name, so that the whole is still a valid one


def save_table(kit: TableKit, checkpoint: Checkpoint) -> tuple[Path, list[str]]:
    """Write a new scene file, numbered so that it replaces none. Return it, and sentences on what it holds.

    Raises:
        InputError: if no scene can start as the table lies, or the file cannot be written.
    """
    scene, notes = kit.scene(checkpoint)
    source = scene.name.partition(_SAVED)[0][:_LONGEST_SOURCE]
    with claimed_name(make_folder(scenes_folder()) / "my-table.toml") as path:
        name = f"{source}, {path.stem.replace('-', ' ')}"
        save_scene(scene.replace(name=name), path, "This table was laid out by hand.")
    return path, [f"The main menu now offers it as “{name}”.", *notes]


def save_and_tell(context: PlayContext, kit: TableKit, checkpoint: Checkpoint) -> None:
    """Save the table, and open a page that says where it is, or what must be put right first."""
    go_on = ("Go on", lambda: context.open(None))
    try:
        path, notes = save_table(kit, checkpoint)
    except InputError as error:
        context.open(_page(context, "Not saved", BAD, [str(error)], [go_on]))
    else:
        lines = [*notes, f"Its file is {path}"]
        context.open(_page(context, "Saved as a scene", GOLD, lines, [go_on, ("Main menu", context.leave)]))


def _page(context: PlayContext, title: str, colour: str, lines: Sequence[str], choices: Buttons) -> Layer:
    layer = Layer(context.window)
    layer.shade()
    page = layer.anchor().attach_new_node("page")
    back = page.attach_new_node("back")
    Label(page, title, (0, -0.14), 0.07, colour, align="centre", bold=True)
    y = -0.26
    for line in lines:
        y -= Label(page, line, (-0.82, y), 0.042, wrap=1.64).rows * 0.05 + 0.03
    for column, (text, act) in enumerate(choices):
        layer.button(page, text, (0.58 * (column - (len(choices) - 1) / 2), y - 0.05), 0.54, act, column == 0)
    panel(back, (-0.9, 0.9, y - 0.16, 0), DARK, 0.04)
    page.set_z(0.08 - y / 2)
    layer.focus.start()
    return layer
