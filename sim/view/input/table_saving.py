"""Saves a free table as a scene, under a name that the player gives."""

import re
from collections.abc import Sequence
from pathlib import Path

from sim.core.records import Checkpoint
from sim.errors import InputError
from sim.files.writing import claimed_name
from sim.scene.load import save_scene
from sim.spelling import one_line, slug, visible
from sim.view.folders import make_folder, scenes_folder
from sim.view.input.play_controls import PlayContext
from sim.view.input.table_kit import TableKit
from sim.view.ui.layout import Button, Field, Page, Row, Text, heading, spring
from sim.view.ui.widgets import BAD, FAINT

_USUAL_NAME, _LONGEST_NAME = "My table", 40


def save_table(kit: TableKit, checkpoint: Checkpoint, name: str = "") -> tuple[Path, list[str]]:
    """Write a new scene file, numbered so that it replaces none. Return it, and sentences on what it holds.

    Raises:
        InputError: if the name is too long, no scene can start as the table lies, or it cannot be written.
    """
    name = visible(one_line(name, _LONGEST_NAME + 2)) or _USUAL_NAME
    if len(name) > _LONGEST_NAME:
        raise InputError(f"That name is too long. Use at most {_LONGEST_NAME} letters.")
    scene, notes = kit.scene(checkpoint)
    stem = "-".join(re.findall(r"[^\W_]+", name.lower())) or slug(_USUAL_NAME)
    with claimed_name(make_folder(scenes_folder()) / f"{stem}.toml") as path:
        name += path.stem.removeprefix(stem).replace("-", " ")
        save_scene(scene.replace(name=name), path, "This table was laid out by hand.")
    return path, [f"The main menu now offers it as “{name}”.", *notes]


def ask_for_a_name(context: PlayContext, kit: TableKit, checkpoint: Checkpoint) -> None:
    """Open a page on which the table is named and saved, or one that says what must be put right first."""
    try:
        kit.scene(checkpoint)
    except InputError as error:
        _tell(context, "This table cannot be played yet", [str(error)])
        return
    typed, notice = [""], Text(f"With no name it is called “{_USUAL_NAME}”.", 0.04, FAINT)

    def save() -> None:
        try:
            path, notes = save_table(kit, checkpoint, typed[-1])
        except InputError as error:
            notice.say(str(error), BAD)
        else:
            to_the_menu = Button("Main menu", context.leave, 0.54)
            _tell(context, "Saved as a scene", [*notes, f"Its file is {path}"], to_the_menu)

    cancel = Button("Cancel", lambda: context.open(None), 0.44)
    page = Page(context.window).show(
        heading("Name this table"),
        Field("Name", "", typed.append, save),
        notice,
        Row(cancel, spring(), Button("Save", save, 0.6, main=True)),
        width=1.8,
        gap=0.04,
    )
    context.open(page)


def _tell(context: PlayContext, title: str, lines: Sequence[str], other: Button | None = None) -> None:
    go_on = Button("Go on", lambda: context.open(None), 0.54, main=True)
    page = Page(context.window).show(
        heading(title, align="centre"),
        *(Text(line, wrap=True) for line in lines),
        Row(spring(), go_on, other, spring(), gap=0.04),
        width=1.8,
    )
    context.open(page)
