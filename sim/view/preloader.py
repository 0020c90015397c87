"""Loads what a scene's table needs on another thread, while the player is still choosing."""

from concurrent.futures import Future, ThreadPoolExecutor

from sim import registry
from sim.core.definition import lay_out_for_play
from sim.engine.layout import Layout
from sim.scene.parsing.paths import sections_with_models
from sim.scene.schema import Scene
from sim.view.render import meshes
from sim.view.render.lighting import Lighting


class Preloader:
    """Lays out the scene that was last asked for, and fills the caches of its models and pictures."""

    def __init__(self, lighting: Lighting) -> None:
        self._lighting = lighting
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._latest: tuple[Scene, Future[Layout]] | None = None

    def start(self, scene: Scene) -> None:
        """Start on a scene, unless it has the user's models, which can be slow and can change meanwhile."""
        if not (self._future_for(scene) or sections_with_models(scene.model_dump(mode="json"))):
            self._latest = scene, self._thread.submit(self._load, scene)

    def layout(self, scene: Scene) -> Layout:
        """Return the layout on which a scene is played, whether or not it was preloaded."""
        future = self._future_for(scene)
        return future.result() if future else lay_out_for_play(scene)

    def _future_for(self, scene: Scene) -> Future[Layout] | None:
        return self._latest[1] if self._latest and self._latest[0] == scene else None

    def _load(self, scene: Scene) -> Layout:
        layout = lay_out_for_play(scene)
        for model, shape in {(piece.look.model, piece.shape) for piece in layout.pieces if piece.look}:
            # A collider's mesh is not kept, but the library that makes it is then loaded.
            self._lighting.model(model) if model else meshes.of_collider(layout.shapes[shape])
        registry.view(scene.game).preload(scene, layout)
        return layout
