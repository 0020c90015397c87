"""The Conan table: prints, roofs that lift, broken walls, name tags, and the status round it."""

from dataclasses import replace

import numpy as np

from sim.core.records import Checkpoint
from sim.engine.geometry import Array
from sim.files.locations import ASSETS
from sim.games.conan.position import Position
from sim.games.conan.rules import Rules
from sim.games.conan.schema import ConanScene
from sim.games.conan.table.pieces import ITEM, MODEL, named
from sim.games.conan.view.board.breaches import Breaches
from sim.games.conan.view.board.name_tags import NameTags
from sim.games.conan.view.hud.pixel_layer import PANEL_WIDTH, RIVER_HEIGHT
from sim.games.conan.view.hud.status import Status
from sim.games.conan.view.input.things import FIGURE_SCALE, enlargements
from sim.games.conan.view.prints.artwork import BOARD
from sim.games.conan.view.prints.decals import print_everything
from sim.view.render.badges import Badges
from sim.view.render.orbit import Orbit, focal_length
from sim.view.render.overlay import GameOverlay
from sim.view.render.pieces import PieceRenderer, set_pose

_IN_THE_AIR_MM = 30  # A card above this height is in flight; one on a chest lies lower.
_UNDER_A_ROOF_MM = 60  # lower than this, a piece is in the hut rather than carried over it
# The table's width as its nearest edge looks from the camera, scaled to the distance of the camera's target.
_TABLE_WIDTH_MM = 1230
# The first view takes in these two points: the board's near right, but for the corner, and its far edge.
_IN_VIEW_MM = ((BOARD.right - 25, BOARD.near + 4, 0), (0, BOARD.far - 8, 0))
_FITTING_STEPS = 6


def table_camera(size: tuple[int, int]) -> Orbit:
    """Return the view that fits the whole table into a window of this size."""
    return Orbit(
        (-95, -72, 0), max(_TABLE_WIDTH_MM * focal_length(size) / max(size[0], 1), 1740), pitch_deg=58
    )


def board_camera(size: tuple[int, int]) -> Orbit:
    """Return the view in which the board fills what the side panel and the River leave of a window."""
    unit = max(min(size[1], size[0] * 0.75), 1) / 2
    left, top = max(size[0] - PANEL_WIDTH * unit, 1), RIVER_HEIGHT * unit
    view = Orbit((0, 0, 0), 1300, pitch_deg=54, shift=PANEL_WIDTH * unit / 2 / focal_length(size))
    for _ in range(_FITTING_STEPS):
        (x, near), (_, far) = (view.pixel(point, size) for point in _IN_VIEW_MM)
        view = view.zoomed(max((2 * x - left) / left, (near - far) / max(size[1] - top, 1)))
        view = view.panned(0, (size[1] + top - near - far) / 2 * view.mm_per_pixel(size))
    return view


class ConanOverlay(GameOverlay):
    """Draws all that Conan shows besides the bare pieces."""

    caption = (-0.5, -0.35, 0.038, 2.0)
    hud_half_height = 1.0

    def __init__(self, renderer: PieceRenderer, scene: ConanScene) -> None:
        super().__init__(renderer)
        self.rules = Rules(scene)
        self.opened: set[int] = set()  # huts to be seen into, besides those with something inside
        self._checkpoint: Checkpoint | None = None
        self._position: Position | None = None
        self.status = Status(renderer.window, self.rules) if scene.referee else None
        self.tags = NameTags(renderer, self.rules) if scene.referee else None
        self._badges = None if scene.referee else Badges(renderer, least_mm=17)
        self._breaches = Breaches(renderer, self.rules)
        print_everything(renderer, self.rules)
        self._spears = {
            named(ITEM, card): renderer.prop("javelin")
            for card, equipment in self.rules.cards.items()
            if equipment.special == "javelin" and scene.referee
        }
        figures = [name for name in renderer.layout.names(MODEL) if name != named(MODEL, self.rules.dragon)]
        self._lifts = np.zeros(len(renderer.layout.rows))  # An enlarged figure's base must stay on the board.
        for name in figures if scene.referee else ():
            renderer.nodes[name].set_scale(FIGURE_SCALE)
            self._lifts[renderer.layout.rows[name]] = (FIGURE_SCALE - 1) * renderer.layout.shape_of(
                name
            ).below()
        self._roofs = {}
        for number, area in self.rules.areas.items():
            if area.is_hut and (ASSETS / "models" / f"roof-{number}.glb").exists():
                outline = np.array(area.outline_mm)
                middle = outline.mean(axis=0)
                reach = np.linalg.norm(outline - middle, axis=1).max()
                self._roofs[number] = renderer.prop(f"roof-{number}"), middle, reach

    def destroy(self) -> None:
        """Remove the status and the name tags, or free mode's badges."""
        for part in (self.status, self.tags, self._badges):
            if part:
                part.destroy()

    def arrange(self, poses: Array, checkpoint: Checkpoint | None, seconds: float) -> Array:
        """Update the status, the broken walls, the roofs and the cards, and return the poses to draw."""
        if self.status and self.tags and checkpoint:
            if checkpoint is not self._checkpoint or not self._position:
                self._checkpoint, self._position = checkpoint, Position.of(checkpoint)
            self.status.show(self._position)
            self._breaches.show(self._position.state.wrecked)
            if orbit := self.renderer.orbit:
                self.tags.show(self._position.state, checkpoint.pieces, poses, orbit)
        if self._badges:
            self._badges.show(poses, checkpoint)
        self._lift_roofs(poses)
        return self._dressed(poses) if self.status else poses

    def first_view(self, poses: Array) -> Orbit:
        """Return a view that the board fills, or with no referee, one of the whole table."""
        self.renderer.lighting.cover(0.85)
        return (board_camera if self.status else table_camera)(self.renderer.window.size)

    def portrait(self, poses: Array, checkpoint: Checkpoint) -> tuple[Orbit, Array]:
        """Return a view of the whole table with no room for a panel, and lift the roofs of occupied huts."""
        self._lift_roofs(poses)
        self.renderer.lighting.cover(0.85)
        view = replace(table_camera(self.renderer.window.size), pitch_deg=48, target=(-100, -95, 0))
        return view.zoomed(0.92), self._dressed(poses) if self.status else poses

    def _dressed(self, poses: Array) -> Array:
        """Enlarge the figures and the sheets' cards, and draw a Javelin in the air as itself."""
        rows, shown = self.renderer.layout.rows, poses.copy()
        shown[:, 2] += self._lifts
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
        wrecked = np.ravel(self._position.state.wrecked if self._position else ())
        low = poses[poses[:, 2] < _UNDER_A_ROOF_MM, :2]
        for number, (roof, middle, reach) in self._roofs.items():
            near = low[np.linalg.norm(low - middle, axis=1) < reach]
            occupied = any(self.rules.areas[number].holds(x, y) for x, y in near)
            roof.hide() if occupied or number in self.opened or number in wrecked else roof.show()
