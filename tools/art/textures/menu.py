"""The pictures of the featured scenes and the challenges on the menu's cards, drawn by the product itself."""

from functools import cache, partial
from pathlib import Path

from PIL import Image, ImageEnhance

from sim.scene.load import load_scene
from sim.scene.schema import Scene
from sim.session.headless import ONLOOKER
from sim.session.ladder import ladder
from sim.session.session import Session
from sim.view.render.lighting import Lighting, light_up
from sim.view.render.orbit import Orbit
from sim.view.render.table_view import TableView
from sim.view.window import Window, open_window

SIZE = (640, 400)
VIEWS = {
    "dreaming-dragon": Orbit((-42, -22, 56), 470, 10, 28),
    "pick-up-sticks": Orbit((0, -12, 0), 330, 20, 36),
    "block-tower": Orbit((0, 0, 142), 630, 35, 12),
    "conan-dragon": Orbit((-20, -130, 25), 560, -18, 30),
    "toy-blocks": Orbit((-35, 0, 45), 385, 42, 16),
    "challenges": Orbit((0, 0, 68), 250, -25, 24),
}
_CHALLENGE = "full-clutch"  # Its pile stands for the whole ladder.
_FINER = 2
_SEED = 3


@cache
def _studio() -> tuple[Window, Lighting]:
    window = open_window((SIZE[0] * _FINER, SIZE[1] * _FINER), on_screen=False)
    window.aspect2d.hide()
    return window, light_up(window, "high")


def _scene(name: str) -> Scene:
    challenge = ladder().find(_CHALLENGE)
    return challenge.scene() if challenge and name == "challenges" else load_scene(name)


def write(name: str, path: Path) -> None:
    """Draw a scene from close by in the high quality, and save it at the size of a card."""
    (window, lighting), scene = _studio(), _scene(name)
    with Session.new(scene, _SEED, ONLOOKER) as session:
        table = TableView(window, lighting, scene, session.game.layout)
        table.renderer.show(table.overlay.portrait(session.move.world.poses, session.checkpoint)[1])
    table.renderer.point_camera(VIEWS[name])
    picture = window.photograph(3).resize(SIZE, Image.Resampling.LANCZOS)
    table.destroy()
    for enhancer in ImageEnhance.Contrast, ImageEnhance.Color:  # A small picture would look flat.
        picture = enhancer(picture).enhance(1.15)
    picture.save(path, quality=88)


TEXTURES = {f"menu-{name}": (f"menu/{name}.jpg", partial(write, name)) for name in VIEWS}
