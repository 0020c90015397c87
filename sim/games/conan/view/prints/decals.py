"""Puts the prints on the pieces, in the colours in which they were drawn."""

from functools import cache
from itertools import chain
from typing import NamedTuple

from panda3d.core import NodePath, Quat, SamplerState, Shader, Texture, TransparencyAttrib

from sim.engine.geometry import IDENTITY, Quaternion, from_degrees, inverse, rotate
from sim.engine.layout import Layout, Piece
from sim.engine.visual_mesh import GAMMA
from sim.games.conan.rules.roster import ConanRoster
from sim.games.conan.schema import ConanScene
from sim.games.conan.table import floor_plan
from sim.games.conan.table import pieces as kinds
from sim.games.conan.table.dice import FACE_UP
from sim.games.conan.table.pieces import key_of, original
from sim.games.conan.view.prints import artwork, cards
from sim.games.conan.view.prints.paper import Paper
from sim.view.render.lighting import Finish
from sim.view.render.meshes import METRES
from sim.view.render.pieces import PieceRenderer

_VERTEX = """#version 120
uniform mat4 p3d_ModelViewProjectionMatrix;
attribute vec4 p3d_Vertex;
attribute vec2 p3d_MultiTexCoord0;
varying vec2 place;
void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    place = p3d_MultiTexCoord0;
}
"""
_FRAGMENT = f"""#version 120
uniform sampler2D p3d_Texture0;
varying vec2 place;
void main() {{
    vec4 texel = texture2D(p3d_Texture0, place);
    gl_FragColor = vec4(pow(texel.rgb, vec3({GAMMA})), texel.a);
}}
"""

_PROUD_MM = 0.15  # A print is lifted this far off its surface, which would otherwise show through.
_SHARPENING = -0.8  # mipmap levels; seen at a slant, the usual level blurs the lettering
_PAPER = Finish(roughness=0.9, lit=False)
_UNDERSIDE = from_degrees(0, 180, 0)


@cache
def _shader() -> Shader:
    return Shader.make(Shader.SL_GLSL, _VERTEX, _FRAGMENT)


def show_true_colours(card: NodePath) -> None:
    """Take a textured card out of the lighting, so that it is seen as it was drawn.

    Its texture is filtered as it is stored, since in linear light pale paper swamps thin lettering.
    """
    texture = card.get_texture()
    texture.format = Texture.F_rgba if texture.num_components == 4 else Texture.F_rgb
    card.set_shader(_shader(), 2)


class Prints(NamedTuple):
    """The pictures that are printed on one scene's table."""

    scene: ConanScene
    board: Paper
    sides: dict[str, list[tuple[Paper, Quaternion]]]  # by the name of each piece that is not a spare


_latest: list[Prints] = []  # This caches the last result by hand, since a scene cannot be hashed.


def draw_prints(scene: ConanScene, layout: Layout) -> Prints:
    """Return the pictures for a scene's board and pieces, drawing those that were not drawn last time."""
    kept = next((each for each in _latest if each.scene == scene), None)
    prints, roster = kept or Prints(scene, artwork.board(scene), {}), ConanRoster(scene)
    for piece in layout.pieces:
        if (name := original(piece.name)) not in prints.sides:
            prints.sides[name] = sides_of(roster, piece.replace(name=name))
    _latest[:] = [prints]
    return prints


def print_everything(renderer: PieceRenderer, roster: ConanRoster) -> None:
    """Put the board and the tray on the table, prints on the pieces, and coloured rings on the models."""
    drawn = draw_prints(roster.scene, renderer.layout)
    _print(renderer, drawn.board, 0, shaded=True)
    _print(renderer, Paper(floor_plan.TRAY, "#27523f", 0.1), 0, shaded=True).set_pos(
        *(v * METRES for v in (*floor_plan.TRAY.middle, _PROUD_MM))
    )
    dice = {colour: _die(renderer, colour, faces) for colour, faces in roster.faces.items()}
    prints: dict[str, list[NodePath]] = {}  # a spare shares those of its original
    for piece in renderer.layout.pieces:
        node, key = renderer.nodes.get(piece.name), key_of(original(piece.name))
        if node is None:  # it is drawn as part of another piece
            continue
        if piece.kind == kinds.DIE:
            dice[key[0]].copy_to(node)
        elif piece.kind == kinds.MODEL and key != roster.dragon:
            ring = renderer.prop("base-ring", roster.profiles[key].colour)
            ring.reparent_to(node)
            ring.set_z(-renderer.layout.shape_of(piece.name).below() * METRES)
        else:
            if (name := original(piece.name)) not in prints:
                height_mm = renderer.layout.shape_of(piece.name).below()
                sides = drawn.sides[name]
                prints[name] = [_print(renderer, paper, height_mm, rotation) for paper, rotation in sides]
            for side in prints[name]:
                side.copy_to(node)
    for master in chain(dice.values(), *prints.values()):
        master.remove_node()


def sides_of(roster: ConanRoster, piece: Piece) -> list[tuple[Paper, Quaternion]]:
    """Return what is printed on a piece, its face first, each with the rotation that puts it in place."""
    scene, key = roster.scene, key_of(piece.name)
    match piece.kind:
        case kinds.SHEET if key in scene.heroes:
            return [(artwork.sheet(scene, key), IDENTITY)]
        case kinds.SHEET:
            return [((artwork.book if key == kinds.BOOK else artwork.track)(scene), IDENTITY)]
        case kinds.TILE:
            face = artwork.tile(scene, kinds.dragon_tile(scene) if key == kinds.SECOND_DRAGON else key)
            return [(face, IDENTITY), (artwork.back(*floor_plan.TILE_MM[:2]), _UNDERSIDE)]
        case kinds.ITEM:
            return [
                (cards.face_of(roster, key), IDENTITY),
                (artwork.back(*floor_plan.ITEM_MM[:2]), _UNDERSIDE),
            ]
        case kinds.TOKEN:
            return [(artwork.token(scene, key), IDENTITY)]
    return []


def _die(renderer: PieceRenderer, colour: str, faces: tuple[int, ...]) -> NodePath:
    cube = renderer.root.attach_new_node("faces")
    for successes, up in zip(faces, FACE_UP, strict=True):
        _print(renderer, artwork.die_face(colour, successes), floor_plan.DIE_MM / 2, inverse(up)).reparent_to(
            cube
        )
    return cube


def _print(
    renderer: PieceRenderer,
    paper: Paper,
    height_mm: float,
    rotation: Quaternion = IDENTITY,
    shaded: bool = False,
) -> NodePath:
    """Add a print at a height above a piece's middle, then rotate it about that middle.

    Only a `shaded` print takes the high quality's light and shadows. The others are there to be read.
    """
    width, depth = paper.zone.size
    texture = renderer.lighting.texture(paper.image)
    if not shaded:
        sampler = SamplerState(texture.default_sampler)
        sampler.lod_bias = _SHARPENING
        texture.default_sampler = sampler
    card = renderer.card(width / 2, depth / 2, texture)
    if renderer.lighting.quality != "high":
        renderer.lighting.paint(card, _PAPER, "#ffffff")
    elif shaded:
        renderer.lighting.paint(card, _PAPER, "#e2e2e2")  # white would bleach in the sun
    else:
        show_true_colours(card)
    card.set_transparency(
        TransparencyAttrib.M_alpha if paper.image.mode == "RGBA" else TransparencyAttrib.M_none
    )
    x, y, z, w = rotation
    card.set_pos_quat(
        tuple(rotate(rotation, (0, 0, height_mm + _PROUD_MM)) * METRES), card.get_quat() * Quat(w, x, y, z)
    )
    # The piece's own colour must not tint its print.
    card.set_color_scale_off(1)
    card.set_material(card.get_material(), 2) if card.has_material() else card.set_material_off(2)
    return card
