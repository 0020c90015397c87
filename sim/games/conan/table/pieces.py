"""The pieces of a Conan scene.

Each is named by its kind and its id in the rules, as in `model:conan`. A spare piece of free mode is
named after its original, as in `model:conan+1`.
"""

from collections.abc import Iterable, Iterator

from sim.core.free_table import grouped, with_spares
from sim.engine import shapes
from sim.engine.geometry import ORIGIN, pose
from sim.engine.layout import TABLE, Layout, Piece, Visual, inventory
from sim.engine.shapes import Box, Shape
from sim.games.conan.rules.roster import ConanRoster
from sim.games.conan.schema import DRAGON_FIGURE, ConanScene, numbered
from sim.games.conan.table import floor_plan
from sim.games.conan.table.floor_plan import OVERLORD, Zone
from sim.scene.built_in import built_in_shape, table_top

MODEL, CHEST, GEM, DIE, TILE, ITEM, TOKEN = "model", "chest", "gem", "die", "tile", "item", "token"
VILLAGE, SHEET, TRAY = "village", "sheet", "tray"
BOOK, TRACK = "the Book", "the track"  # These cannot clash with an id, since no id has a space.
SECOND_DRAGON = "second Dragon"
TURN, RECOVERY, POISON, REINFORCEMENT = "turn", "recovery", "poison", "reinforcement"
DIE_COLOURS = {"R": "#cf2f28", "O": "#f08522", "Y": "#f5d636"}

_WEAPON_DICE = 8  # the most that cards add to a roll
_HERO_GEM, _OVERLORD_GEM = "#3d9bff", "#ff3540"


def named(kind: str, key: object) -> str:
    """Return the name of the piece of this kind and id, such as `model:conan`."""
    return f"{kind}:{key}"


def key_of(piece: str) -> str:
    """Return the id in a piece's name, without its kind."""
    return piece.partition(":")[2]


def gems_of(scene: ConanScene, owner: str) -> list[str]:
    """Return the names of a hero's or the Overlord's gem pieces."""
    count = scene.overlord.reserve + scene.overlord.fatigue if owner == OVERLORD else scene.heroes[owner].gems
    return [named(GEM, f"{owner} {number + 1}") for number in range(count)]


def die(colour: str, number: int) -> str:
    """Return the name of a die, numbered from 0 within its colour."""
    return named(DIE, f"{colour}{number + 1}")


def poison_tokens(scene: ConanScene) -> list[str]:
    """Return the names of enough poison tokens for the second Dragon tile and the track."""
    count = scene.scenario.poison_limit + len(set(scene.scenario.poison_shed_on))
    return [named(TOKEN, f"{POISON} {number + 1}") for number in range(count)]


def conan_pieces(scene: ConanScene) -> tuple[list[Piece], dict[str, Shape]]:
    """Return every piece of the scene but the table, and their collision shapes by name."""
    pieces = [*_moving(scene)]
    plain = {
        DIE: shapes.box((floor_plan.DIE_MM,) * 3),
        TILE: shapes.box(floor_plan.TILE_MM),
        ITEM: shapes.box(floor_plan.ITEM_MM),
        TOKEN: shapes.cylinder(*floor_plan.TOKEN_MM),
    }
    solids = {key: plain.get(key) or built_in_shape(key)[0] for key in dict.fromkeys(p.shape for p in pieces)}

    def fix(
        kind: str, key: str, shape: Shape, visual: Visual, at: tuple[float, float, float] = ORIGIN
    ) -> None:
        name = named(kind, key)
        solids[name] = shape
        material = TRAY if kind == TRAY else "card"
        pieces.append(
            Piece(name=name, kind=kind, shape=name, material=material, look=visual, fixed_at=pose(at))
        )

    fix(VILLAGE, VILLAGE, built_in_shape(VILLAGE)[0], Visual(model=VILLAGE))
    fix(TRAY, TRAY, _tray(), Visual(colour="#7a4a2a"))
    flat = {hero: floor_plan.sheet(scene, hero) for hero in sorted(scene.heroes)}
    for key, zone in (flat | {BOOK: floor_plan.BOOK, TRACK: floor_plan.TRACK}).items():
        thick = floor_plan.CARD_THICKNESS_MM
        fix(SHEET, key, shapes.box((*zone.size, thick)), Visual(colour="#3b2a20"), (*zone.middle, thick / 2))
    return pieces, solids


def _moving(scene: ConanScene) -> Iterator[Piece]:
    def pieces(names: Iterable[str], material: str, colour: str, model: str | None = None) -> Iterator[Piece]:
        for name in names:
            kind = name.partition(":")[0]
            visual = Visual(model=model, colour=colour)
            yield Piece(name=name, kind=kind, shape=model or kind, material=material, look=visual)

    for key, hero in sorted(scene.heroes.items()):
        yield from pieces([named(MODEL, key)], "miniature", "#ffffff", hero.figure)
        yield from pieces(gems_of(scene, key), GEM, _HERO_GEM, GEM)
    for key, tile in sorted(scene.tiles.items()):
        units = numbered([key] * len(scene.setup.tiles[key]))
        yield from pieces((named(MODEL, unit) for unit in units), "miniature", "#ffffff", tile.figure)
    yield from pieces(gems_of(scene, OVERLORD), GEM, _OVERLORD_GEM, GEM)
    yield from pieces((named(CHEST, area) for area in scene.setup.chests), "miniature", "#ffffff", CHEST)
    yield from pieces((named(TILE, key) for key in (*scene.overlord.river, SECOND_DRAGON)), "card", "#3b2a20")
    cards = [*(card for hero in scene.heroes.values() for card in hero.equipment), *scene.scenario.deck]
    yield from pieces((named(ITEM, card) for card in sorted(numbered(cards))), "card", "#d8c59a")
    yield from pieces([named(TOKEN, TURN), named(TOKEN, RECOVERY), *poison_tokens(scene)], "card", "#3b2a20")
    most = max(len(gems_of(scene, owner)) for owner in (*scene.heroes, OVERLORD)) + _WEAPON_DICE
    for colour, paint in DIE_COLOURS.items():
        yield from pieces((die(colour, number) for number in range(most)), DIE, paint)


def dragon_tile(scene: ConanScene) -> str:
    """Return the id of the Dragon's tile."""
    return next(key for key, tile in scene.tiles.items() if tile.figure == DRAGON_FIGURE)


def _tray() -> Shape:
    """Return the dice tray's four walls. Its felt floor is flush with the table."""
    (thick, high), inside = floor_plan.TRAY_WALL_MM, floor_plan.TRAY
    outer = inside.inset(-thick)
    walls: list[Zone] = [
        outer._replace(right=inside.left),
        outer._replace(left=inside.right),
        inside._replace(near=outer.near, far=inside.near),
        inside._replace(near=inside.far, far=outer.far),
    ]
    return Shape(parts=tuple(Box(size=(*wall.size, high), centre=(*wall.middle, high / 2)) for wall in walls))


def lay_out(scene: ConanScene) -> Layout:
    """Return the scene's layout: the table, and all the pieces with their shapes and materials."""
    (table, slab), (pieces, solids) = table_top(scene), conan_pieces(scene)
    return Layout(
        physics=scene.physics,
        materials=scene.materials,
        shapes={TABLE: slab} | solids,
        pieces=(table, *pieces),
    )


def fits(scene: ConanScene, layout: Layout) -> bool:
    """Say whether a recorded layout has the scene's pieces, and no pincher."""
    return not layout.pincher and inventory(layout.pieces) == inventory(conan_pieces(scene)[0])


# This token marks an area where reinforcements enter. The referee needs none, so it exists only as a spare.
REINFORCEMENT_TOKEN = named(TOKEN, REINFORCEMENT)
_REINFORCEMENT_TOKENS = 8  # as many areas as a scene may list


def original(piece: str) -> str:
    """Return the name of the piece that a spare copies. Any other piece is its own original."""
    return piece.partition("+")[0]


def sort_of(roster: ConanRoster, piece: str) -> tuple[str, str]:
    """Return a piece's kind, and the id that it shares with those that are like it, such as its tile's."""
    kind, key = piece.partition(":")[0], key_of(original(piece))
    if kind == MODEL:
        return kind, roster.profiles[key].tile or key
    if kind == ITEM:
        return kind, roster.card_kinds[key]
    first_word = key.partition(" ")[0]
    alike = {CHEST: "", DIE: key[0], GEM: OVERLORD if first_word == OVERLORD else "", TOKEN: first_word}
    return kind, alike.get(kind, key)


def add_spares(scene: ConanScene, layout: Layout) -> Layout:
    """Return the layout with spares if the referee is off. There are dice enough already."""
    if scene.referee:
        return layout
    roster, token = ConanRoster(scene), layout.by_name[named(TOKEN, TURN)]
    sorts = grouped(layout.moving, lambda piece: sort_of(roster, piece.name))
    tokens = (
        token.replace(name=_name(REINFORCEMENT_TOKEN, number + 1), spare=True)
        for number in range(_REINFORCEMENT_TOKENS)
    )
    originals = [sort[0] for sort in sorts if sort[0].kind != DIE]
    return with_spares(layout.replace(pieces=(*layout.pieces, *tokens)), originals, _name)


def spares_fit(scene: ConanScene, layout: Layout) -> bool:
    """Say whether each spare of a recorded layout is one that the scene could have."""
    kinds = {piece.name: piece.kind for piece in layout.moving if not piece.spare}
    kinds[REINFORCEMENT_TOKEN] = TOKEN

    def fits(spare: Piece) -> bool:
        return not (scene.referee or spare.fixed_at) and kinds.get(original(spare.name)) == spare.kind

    return all(fits(piece) for piece in layout.pieces if piece.spare)


def _name(piece: str, number: int) -> str:
    return f"{piece}+{number}"
