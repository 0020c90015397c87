"""The table behind the menu."""

from sim.core.definition import lay_out
from sim.live.orders import Prepare
from sim.live.protocol import SetupFrame
from sim.scene.load import load_scene, vary
from sim.session.headless import ONLOOKER
from sim.view.render.table_view import TableView
from sim.view.screens.screen import AppContext
from sim.view.screens.time_lapse import TimeLapse

_TABLE_MM = (1600, 1220)  # so that its near edge is out of sight
_FINISHED_AFTER_S = 1.0  # with no new frame


class Backdrop:
    """Shows the default scene being set up. That is the very table on which it is played, if it is chosen."""

    def __init__(self, app: AppContext, seed: int) -> None:
        scene = load_scene()
        self._transport = app.prepare(Prepare(scene, seed, ONLOOKER))
        drawn = vary(scene, {"table.size_mm": _TABLE_MM})
        self._table_view = TableView(app.window, app.lighting, drawn, lay_out(drawn))
        self._orbit = self._table_view.overlay.backdrop_view()
        self._lapse = TimeLapse()
        self._quiet_s = 0.0

    def destroy(self) -> None:
        """Remove the table from the window."""
        self._table_view.destroy()

    def update(self, seconds: float) -> None:
        """Show more of the table being set up."""
        frames = [message.poses for message in self._transport.received() if isinstance(message, SetupFrame)]
        self._lapse.frames.extend(frames)
        self._quiet_s = 0 if frames else self._quiet_s + seconds
        if (poses := self._lapse.advance(seconds, sparingly=self._quiet_s < _FINISHED_AFTER_S)) is not None:
            self._table_view.show(poses)
        self._table_view.renderer.point_camera(self._orbit)
