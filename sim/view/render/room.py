"""The room round the table: a painted floor and four painted walls, which take no light."""

import math
from itertools import product

import numpy as np
from panda3d.core import CardMaker, CullBinManager, NodePath, SamplerState, ScissorAttrib

from sim.engine import shapes
from sim.engine.geometry import Array
from sim.view.render import meshes
from sim.view.render.lighting import SHADOW_CAMERA, TABLE_TOP, Lighting
from sim.view.render.meshes import METRES
from sim.view.render.orbit import Orbit

_WALLS = 4
_LARGEST_HALF_TABLE_MM = 1300  # Round a larger table, the room is scaled up.
_LEG_MM = 70

# The table's top and then the room are drawn after the solid pieces, so that what is hidden is not shaded.
BACKGROUND_BIN = "table and room"
CullBinManager.get_global_ptr().add_bin(BACKGROUND_BIN, CullBinManager.BT_fixed, 25)

# The pictures of the walls are painted for this size. The room is square, with the table in the middle.
HALF_WIDTH_MM = 2600
HEIGHT_MM = 2600
TABLE_HEIGHT_MM = 750


class RoomRenderer:
    """Draws the room and the table's legs, but only while the camera sees past the table's top.

    Each surface has one face, so a camera outside the room looks in through the nearest wall.
    """

    def __init__(self, parent: NodePath, lighting: Lighting, table_corner: Array) -> None:
        self._half_table = table_corner[:2]
        scale = max(self._half_table.max() / _LARGEST_HALF_TABLE_MM, 1)
        self.reach_m = scale * METRES * math.hypot(HALF_WIDTH_MM, HALF_WIDTH_MM, HEIGHT_MM)
        self._may_scissor = lighting.quality == "low"  # A scissor would cut the high quality's multisampling.
        self._seen_from: object = None
        self._root = parent.attach_new_node("room")
        self._root.hide(SHADOW_CAMERA)
        self._root.set_bin(BACKGROUND_BIN, 1)
        shell = _shell(lighting)
        shell.reparent_to(self._root)
        shell.set_scale(scale * METRES)
        shell.set_z(-TABLE_HEIGHT_MM * scale * METRES)
        self._stand_table(lighting, TABLE_HEIGHT_MM * scale, table_corner[2] * 2)

    def follow(self, view: Orbit, size: tuple[int, int]) -> None:
        """Confine the room to where a view can show it. Software GL pays even for what the table covers."""
        if (view, size) != self._seen_from:
            self._seen_from = view, size
            if (filled := view.height_filled(self._half_table, size)) < 1:
                # Panda3D rounds a scissor's start and height separately, so a fraction could lose a row.
                bottom = math.floor(filled * size[1]) / max(size[1], 1) if self._may_scissor else 0
                self._root.set_attrib(ScissorAttrib.make(0, 1, bottom, 1))
                self._root.show()
            else:
                self._root.hide()

    def _stand_table(self, lighting: Lighting, height: float, thickness: float) -> None:
        width = min(_LEG_MM * height / TABLE_HEIGHT_MM, self._half_table.min() / 2)
        leg = lighting.node(meshes.of_collider(shapes.box((width, width, height - thickness))))
        lighting.paint(leg, TABLE_TOP, "#3d2616")
        for signs in product((-1, 1), repeat=2):
            x, y = np.multiply(signs, self._half_table - width) * METRES
            leg.copy_to(self._root).set_pos(x, y, -(height + thickness) / 2 * METRES)


def _shell(lighting: Lighting) -> NodePath:
    """Return the floor and the walls, in millimetres from the middle of the floor."""
    shell, half = NodePath("shell"), HALF_WIDTH_MM
    shell.set_light_off(1)
    shell.set_shader_off(1)
    shell.set_material_off(1)
    maker = CardMaker("surface")

    def surface(picture: str) -> NodePath:
        texture = lighting.texture(picture)
        texture.wrap_u = texture.wrap_v = SamplerState.WM_clamp
        # The pictures are blurred, so they need no mipmaps, and software GL can do without filtering.
        smooth = lighting.quality == "high"
        texture.minfilter = texture.magfilter = SamplerState.FT_linear if smooth else SamplerState.FT_nearest
        texture.anisotropic_degree = 1
        card = shell.attach_new_node(maker.generate())
        card.set_texture(texture)
        return card

    maker.set_frame(-half, half, -half, half)
    surface("floor.jpg").set_p(-90)
    maker.set_frame(-half, half, 0, HEIGHT_MM)
    for number in range(_WALLS):
        maker.set_uv_range((0, 1 - (number + 1) / _WALLS), (1, 1 - number / _WALLS))
        wall = surface("walls.jpg")
        wall.set_h(90 * number)
        wall.set_y(wall, half)
    return shell
