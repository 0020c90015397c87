"""The line at the foot of the window that says what to do next."""

from sim.core.pointer import GripPhase
from sim.engine.layout import Layout
from sim.games.dreaming_dragon.rules import State
from sim.games.dreaming_dragon.schema import EGG
from sim.live.protocol import Frame

SET_IT_DOWN = "Move down to lower it. Letting go on the pile costs only your turn."

_WAIT = "{Keep holding…|Closing…}"


def trouble(layout: Layout, frame: Frame) -> str:
    """Return why the pincher cannot grip where it is aimed, or nothing if it can."""
    aim = frame.aim
    if not (frame.phase is GripPhase.HOVERING and aim and aim.piece) or aim.clear:
        return ""
    if layout.by_name[aim.piece].kind == EGG:
        return "That is an egg. Leave it be, or hold {brush} and brush it aside."
    return "No room for the jaws. Try another spot, or hold {brush} to brush."


def next_step(state: State, frame: Frame, gripping: bool) -> str:
    """Return what to do next on a player's first turn, or that a bot is choosing."""
    aim, phase, mover = frame.aim, frame.phase, state.seats[state.mover]
    if state.over or not phase:
        choosing = mover.bot and not (state.over or frame.under_way)
        return f"{mover.name} is choosing a lizard…" if choosing else ""
    if state.turns >= len(state.seats):
        return ""
    if phase is GripPhase.HOVERING and aim and aim.clear:
        return "{Press and hold the left button|Click} to grip it."
    if phase is GripPhase.HOVERING:
        return "Point at a lizard with no egg on it."
    if gripping:
        return "{Keep holding, and drag|Move the mouse} up slowly until it hangs well clear."
    return "Nothing in the jaws. {Release|Click}, and try again." if phase is GripPhase.HOLDING else _WAIT


def laying_advice(frame: Frame, gripping: bool) -> str:
    """Return what to do next while eggs are placed by hand."""
    if frame.phase is GripPhase.HOVERING:
        on_an_egg = frame.aim and frame.aim.piece
        return "{Press and hold|Click} to pick it up." if on_an_egg else "Point at an egg on the table."
    if frame.phase is GripPhase.HOLDING and gripping and not (frame.aim and frame.aim.clear):
        return "Carry the egg inside the dotted line. It cannot stay outside."
    if frame.phase is GripPhase.HOLDING and gripping:
        return "Point at a hollow among the lizards, and {release|click} to set the egg down."
    if frame.phase is GripPhase.HOLDING:
        return "Nothing in the jaws. {Release|Click}, and try again."
    return _WAIT if frame.phase in (GripPhase.DESCENDING, GripPhase.CLOSING) else ""
