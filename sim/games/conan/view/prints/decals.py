"""Puts the prints on the pieces."""

from panda3d.core import NodePath, Quat, TransparencyAttrib

from sim.engine.geometry import IDENTITY, Quaternion, from_degrees, inverse, rotate
from sim.engine.layout import Piece
from sim.games.conan.rules.roster import Roster
from sim.games.conan.table import floor_plan
from sim.games.conan.table import pieces as kinds
from sim.games.conan.table.dice import FACE_UP
from sim.games.conan.table.pieces import key_of
from sim.games.conan.view.prints import artwork
from sim.games.conan.view.prints.paper import Paper
from sim.view.render.finish import Finish
from sim.view.render.meshes import METRES
from sim.view.render.pieces import PieceRenderer

_PROUD_MM = 0.15  # of the surface under it, which would otherwise show through
_PAPER = Finish(roughness=0.9, lit=False)
_UNDERSIDE = from_degrees(0, 180, 0)


def print_everything(renderer: PieceRenderer, roster: Roster) -> None:
    """Put the board and the tray on the table, prints on the pieces, and coloured rings on the models."""
    scene = roster.scene
    _print(renderer, artwork.board(scene), 0)
    _print(renderer, Paper(floor_plan.TRAY, "#27523f", 0.1), 0).set_pos(
        *(v * METRES for v in (*floor_plan.TRAY.middle, _PROUD_MM))
    )
    dice = {colour: _die(renderer, colour, faces) for colour, faces in roster.faces.items()}
    for piece in renderer.layout.pieces:
        node, key = renderer.nodes.get(piece.name), key_of(piece.name)
        if node is None:  # it is drawn as part of another piece
            continue
        if piece.kind == kinds.DIE:
            dice[key[0]].copy_to(node)
        elif piece.kind == kinds.MODEL and key != roster.dragon:
            ring = renderer.prop("base-ring", roster.profiles[key].colour)
            ring.reparent_to(node)
            ring.set_z(-renderer.layout.shape_of(piece.name).below() * METRES)
        else:
            for paper, rotation in _sides(roster, piece):
                _print(renderer, paper, renderer.layout.shape_of(piece.name).below(), rotation).reparent_to(
                    node
                )
    for cube in dice.values():
        cube.remove_node()


def _sides(roster: Roster, piece: Piece) -> list[tuple[Paper, Quaternion]]:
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
                (artwork.item(roster.cards[key].name), IDENTITY),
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
    renderer: PieceRenderer, paper: Paper, height_mm: float, rotation: Quaternion = IDENTITY
) -> NodePath:
    """Add a print at a height above a piece's middle, then rotate it about that middle."""
    width, depth = paper.zone.size
    card = renderer.card(width / 2, depth / 2, renderer.lighting.texture(paper.image))
    # Under the high quality's sun, white paper would bleach its lettering.
    renderer.lighting.paint(card, _PAPER, "#cfcfcf" if renderer.lighting.quality == "high" else "#ffffff")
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
