"""The spare pieces of free mode. Each is named after its original, as in `model:conan+1`."""

from sim.core.spares import grouped, with_spares
from sim.engine.layout import Layout, Piece
from sim.games.conan.rules.roster import Roster
from sim.games.conan.schema.scene import ConanScene
from sim.games.conan.table.floor_plan import OVERLORD
from sim.games.conan.table.pieces import (
    CHEST,
    DIE,
    GEM,
    ITEM,
    MODEL,
    REINFORCEMENT,
    TOKEN,
    TURN,
    key_of,
    named,
)

# It marks an area where reinforcements enter. The referee needs no such token, so there are only spares.
REINFORCEMENT_TOKEN = named(TOKEN, REINFORCEMENT)
_REINFORCEMENT_TOKENS = 8  # as many areas as a scene may list


def original(piece: str) -> str:
    """Return the name of the piece that a spare copies. Any other piece is its own original."""
    return piece.partition("+")[0]


def sort_of(roster: Roster, piece: str) -> tuple[str, str]:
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
    roster, token = Roster(scene), layout.by_name[named(TOKEN, TURN)]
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
