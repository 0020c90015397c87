"""How the window is shared between the table and the panel at its side. Needs no Panda3D."""

from sim.view.render.orbit import Orbit, focal_length

PANEL_WIDTH = 1.0  # in half window heights
_TABLE_WIDTH_MM = 1230  # as the nearest edge looks, at the target's distance


def table_camera(size: tuple[int, int], beside_panel: bool = True) -> Orbit:
    """Return the view that fits the whole table into a window of this size."""
    focal = focal_length(size)
    panel = PANEL_WIDTH * min(size[1], size[0] * 0.75) / 2 * beside_panel
    distance = max(_TABLE_WIDTH_MM * focal / max(size[0] - panel, 1), 1740)
    return Orbit((-95, -72, 0), distance, pitch_deg=58, shift=panel / 2 / focal)
