"""The Conan table: prints, roofs that lift, broken walls, and the status at the side."""

import math
from dataclasses import replace

import numpy as np

from sim.core.records import Checkpoint
from sim.engine.geometry import Array
from sim.files.locations import ASSETS
from sim.games.conan.position import Position
from sim.games.conan.rules import Rules
from sim.games.conan.rules.state import Wall
from sim.games.conan.schema import ConanScene
from sim.games.conan.table.pieces import ITEM, named
from sim.games.conan.view.hud.pixel_layer import PANEL_WIDTH
from sim.games.conan.view.hud.side_panel import Status
from sim.games.conan.view.input.things import enlargements
from sim.games.conan.view.prints.artwork import BOARD
from sim.games.conan.view.prints.decals import print_everything
from sim.view.render import marks
from sim.view.render.badges import Badges
from sim.view.render.meshes import METRES
from sim.view.render.orbit import Orbit, focal_length
from sim.view.render.overlay import GameOverlay
from sim.view.render.pieces import PieceRenderer, set_pose
from sim.view.ui.widgets import DARK, GOLD

_IN_THE_AIR_MM = 30  # A card above this height is in flight; one on a chest lies lower.
_UNDER_A_ROOF_MM = 60  # lower than this, a piece is in the hut rather than carried over it
# The table's width as its nearest edge looks from the camera, scaled to the distance of the camera's target.
_TABLE_WIDTH_MM = 1230


def table_camera(size: tuple[int, int], beside_panel: bool = True) -> Orbit:
    """Return the view that fits the whole table into a window of this size."""
    focal = focal_length(size)
    panel = PANEL_WIDTH * min(size[1], size[0] * 0.75) / 2 * beside_panel
    distance = max(_TABLE_WIDTH_MM * focal / max(size[0] - panel, 1), 1740)
    return Orbit((-95, -72, 0), distance, pitch_deg=58, shift=panel / 2 / focal)


class ConanOverlay(GameOverlay):
    """Draws all that Conan shows besides the bare pieces."""

    caption = (-0.5, -0.06, 0.036, 2.2)
    hud_half_height = 1.0

    def __init__(self, renderer: PieceRenderer, scene: ConanScene) -> None:
        super().__init__(renderer)
        self.rules = Rules(scene)
        self.opened: set[int] = set()  # huts to be seen into, besides those with something inside
        self._checkpoint: Checkpoint | None = None
        self._status = Status(renderer.window, self.rules) if scene.referee else None
        self._badges = None if scene.referee else Badges(renderer, least_mm=17)
        self._breaches = renderer.root.attach_new_node("breaches")
        print_everything(renderer, self.rules)
        self._spears = {
            named(ITEM, card): renderer.prop("javelin")
            for card, equipment in self.rules.cards.items()
            if equipment.special == "javelin" and scene.referee
        }
        self._roofs = {}
        for number, area in self.rules.areas.items():
            if area.is_hut and (ASSETS / "models" / f"roof-{number}.glb").exists():
                outline = np.array(area.outline_mm)
                middle = outline.mean(axis=0)
                reach = np.linalg.norm(outline - middle, axis=1).max()
                self._roofs[number] = renderer.prop(f"roof-{number}"), middle, reach

    def destroy(self) -> None:
        """Remove the status from the side panel, or free mode's badges."""
        if part := self._status or self._badges:
            part.destroy()

    def arrange(self, poses: Array, checkpoint: Checkpoint | None, seconds: float) -> Array:
        """Update the status, the broken walls, the roofs and the cards, and return the poses to draw."""
        if self._status and checkpoint and checkpoint is not self._checkpoint:
            self._checkpoint, position = checkpoint, Position.of(checkpoint)
            self._status.show(position)
            self._breaches.get_children().detach()
            for wall in position.state.wrecked:
                self._mark_breach(wall)
        if self._badges:
            self._badges.show(poses, checkpoint)
        self._lift_roofs(poses)
        return self._dress_cards(poses) if self._status else poses

    def first_view(self, poses: Array) -> Orbit:
        """Return a view of the whole table, beside the panel if there is one."""
        self.renderer.lighting.cover(0.85)
        return table_camera(self.renderer.window.size, beside_panel=self._status is not None)

    def portrait(self, poses: Array, checkpoint: Checkpoint) -> tuple[Orbit, Array]:
        """Return a closer view with no room for a panel, and lift the roofs of occupied huts."""
        self._lift_roofs(poses)
        view = replace(self.first_view(poses), shift=0, pitch_deg=48, target=(-100, -95, 0))
        return view.zoomed(0.92), poses

    def _dress_cards(self, poses: Array) -> Array:
        """Enlarge the cards on the sheets, and draw a Javelin that is in the air over the board as itself."""
        rows, shown = self.renderer.layout.rows, poses.copy()
        for card, scale in enlargements(self.renderer.layout, poses).items():
            self.renderer.nodes[card].set_scale(scale, scale, 1)
        for card, spear in self._spears.items():
            at = poses[rows[card]]
            if at[2] > _IN_THE_AIR_MM and BOARD.holds(at[0], at[1]):
                set_pose(spear, at.tolist())
                spear.show()
                shown[rows[card]] = np.nan
            else:
                spear.hide()
        return shown

    def _lift_roofs(self, poses: Array) -> None:
        low = poses[poses[:, 2] < _UNDER_A_ROOF_MM, :2]
        for number, (roof, middle, reach) in self._roofs.items():
            near = low[np.linalg.norm(low - middle, axis=1) < reach]
            occupied = any(self.rules.areas[number].holds(x, y) for x, y in near)
            roof.hide() if occupied or number in self.opened else roof.show()

    def _mark_breach(self, wall: Wall) -> None:
        """Mark a path through a wall, where the two areas' outlines run together."""
        one, other = (np.array(self.rules.areas[number].outline_mm) for number in wall)
        along = [np.linspace(line, np.roll(line, -1, axis=0), 12).reshape(-1, 2) for line in (one, other)]
        apart = np.linalg.norm(along[0][:, None] - along[1], axis=2).min(axis=1)
        shared = along[0][apart < apart.min() + 6]
        x, y = shared[np.linalg.norm(shared - shared.mean(axis=0), axis=1).argmin()]
        angles = np.linspace(0, 2 * math.pi, 18, endpoint=False)
        star = np.column_stack([np.cos(angles), np.sin(angles)]) * np.tile([[17], [10]], (9, 1))
        for layer, (size, colour) in enumerate(((1.0, GOLD), (0.72, DARK))):
            mark = marks.unlit(marks.band(star * size, star * 0), 1 + layer)
            mark.reparent_to(self._breaches)
            mark.set_pos(x * METRES, y * METRES, 19 * METRES)
            mark.set_color_scale(self.renderer.lighting.flat(colour))
