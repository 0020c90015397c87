"""Puts the prints on the pieces."""

from typing import Any

from panda3d.core import Quat

from sim.engine.geometry import UNTURNED, Quaternion, from_degrees, inverse, rotate
from sim.engine.layout import Piece
from sim.games.conan.dice import FACE_UP
from sim.games.conan.rules.cast import Cast
from sim.scene import conan_pieces as kinds
from sim.scene import furniture
from sim.scene.conan_pieces import key_of
from sim.view.conan import prints
from sim.view.conan.paper import Paper
from sim.view.meshes import METRES
from sim.view.stage import Stage

_PROUD_MM = 0.15  # of the surface under it, which would otherwise show through
_UNDERSIDE = from_degrees(0, 180, 0)


def print_everything(stage: Stage, cast: Cast) -> None:
    scene = cast.scene
    _print(stage, prints.board(scene), 0)
    _print(stage, Paper(furniture.TRAY, "#27523f", 0.1), 0).set_pos(
        *(v * METRES for v in (*furniture.TRAY.middle, _PROUD_MM))
    )
    dice = {colour: _die(stage, colour, faces) for colour, faces in cast.faces.items()}
    for piece in stage.layout.pieces:
        node, key = stage.nodes.get(piece.name), key_of(piece.name)
        if piece.kind == kinds.DIE:
            dice[key[0]].copy_to(node)
        elif piece.kind == kinds.MODEL and key != cast.dragon:
            ring = stage.prop("base-ring", cast.profiles[key].colour)
            ring.reparent_to(node)
            ring.set_z(-stage.layout.shape_of(piece.name).below() * METRES)
        else:
            for paper, turned in _sides(cast, piece):
                _print(stage, paper, stage.layout.shape_of(piece.name).below(), turned).reparent_to(node)
    for cube in dice.values():
        cube.remove_node()


def _sides(cast: Cast, piece: Piece) -> list[tuple[Paper, Quaternion]]:
    scene, key = cast.scene, key_of(piece.name)
    match piece.kind:
        case kinds.SHEET if key in scene.heroes:
            return [(prints.sheet(scene, key), UNTURNED)]
        case kinds.SHEET:
            return [((prints.book if key == kinds.BOOK else prints.track)(scene), UNTURNED)]
        case kinds.TILE:
            face = prints.tile(scene, kinds.dragon_tile(scene) if key == kinds.SECOND_DRAGON else key)
            return [(face, UNTURNED), (prints.back(*furniture.TILE_MM[:2]), _UNDERSIDE)]
        case kinds.ITEM:
            return [
                (prints.item(cast.cards[key].name), UNTURNED),
                (prints.back(*furniture.ITEM_MM[:2]), _UNDERSIDE),
            ]
        case kinds.TOKEN:
            return [(prints.token(scene, key), UNTURNED)]
    return []


def _die(stage: Stage, colour: str, faces: tuple[int, ...]) -> Any:
    cube = stage.root.attach_new_node("faces")
    for successes, up in zip(faces, FACE_UP, strict=True):
        _print(stage, prints.die_face(colour, successes), furniture.DIE_MM / 2, inverse(up)).reparent_to(cube)
    return cube


def _print(stage: Stage, paper: Paper, height_mm: float, turned: Quaternion = UNTURNED) -> Any:
    """On top of a piece, before that is turned."""
    width, depth = paper.zone.size
    card = stage.card(width / 2, depth / 2, stage.lighting.texture(paper.image))
    # Under the high quality's sun, white paper would bleach its lettering.
    stage.lighting.paint(card, "print", "#cfcfcf" if stage.lighting.quality == "high" else "#ffffff")
    card.set_transparency(paper.image.mode == "RGBA")
    x, y, z, w = turned
    card.set_pos_quat(
        tuple(rotate(turned, (0, 0, height_mm + _PROUD_MM)) * METRES), card.get_quat() * Quat(w, x, y, z)
    )
    # The piece's own colour must not tint its print.
    card.set_color_scale_off(1)
    card.set_material(card.get_material(), 2) if card.has_material() else card.set_material_off(2)
    return card
