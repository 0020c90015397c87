"""The marks round the pieces that the referee names."""

from types import SimpleNamespace

import numpy as np
from helpers import at
from panda3d.core import NodePath

from sim.core.definition import lay_out
from sim.core.records import Event
from sim.games.dexterity.view.rings import Rings
from sim.scene.load import load_scene


def marks_after_a_foul(scene, *seconds):
    """Yield the names of the marks that are shown, after each of some waits."""
    layout, root = lay_out(load_scene(scene)), NodePath("pieces")
    lighting = SimpleNamespace(flat=lambda colour, opacity=1: (1, 1, 1, opacity))
    rings = Rings(SimpleNamespace(layout=layout, root=root, lighting=lighting))
    rings.hear(Event(kind="foul", pieces=tuple(piece.name for piece in layout.moving[:2])))
    for wait in seconds:
        rings.show(np.array([at(0, 0, 10)] * len(layout.rows)), seconds=wait)
        yield [node.name for node in root.children if not node.is_hidden()]


def test_the_sticks_that_moved_in_a_foul_are_outlined_for_long_enough_to_be_seen():
    assert list(marks_after_a_foul("pick-up-sticks", 0, 2, 2)) == [["outline"] * 2, ["outline"] * 2, []]


def test_a_piece_with_limbs_is_ringed():
    assert list(marks_after_a_foul("dreaming-dragon", 0)) == [["halo"] * 2]
