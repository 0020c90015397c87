"""Advice on the pincher's controls, for any game that uses it. Needs no Panda3D."""

from sim.core.pointer import GripPhase, Pointer
from sim.live.protocol import Frame
from sim.view.input.pincher_pose import SIDE_GRIP_DEG

PARKED = "The pincher is as you left it. {Press and hold|Click} to take it again."


def pincher_advice(frame: Frame, pointer: Pointer, parked: bool) -> str:
    """Return a line for `Settings.spell` while the pincher is parked, brushing or tilted, or else none."""
    if frame.phase is None:
        return ""
    if parked:
        return PARKED
    if frame.phase is GripPhase.BRUSHING:
        return "Brushing: move the mouse to push pieces aside. It costs no try."
    if frame.phase is not GripPhase.HOVERING:
        return ""
    if pointer.brushing:
        return "Brushing: {press|click} beside a piece, and the jaws come down open."
    if pointer.tilt_deg is not None:
        held = f"Tilted {abs(pointer.tilt_deg):.0f}° along the piece" if pointer.tilt_deg else "Held upright"
        return held + ". {tilt_auto} lets it tilt by itself again."
    if frame.aim and frame.aim.clear and abs(frame.aim.landing.tilt_deg) >= SIDE_GRIP_DEG:
        return "The top is blocked, so the pincher will grip from the side."
    return ""
