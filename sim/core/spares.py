"""The spare pieces of a free table. A layout never changes in play, so it has them from the start."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from sim.engine.layout import MAX_PIECES, Layout, Piece

MAX_SPARES = 200
MAX_OF_A_SORT = 20


def grouped(pieces: Iterable[Piece], sort_key: Callable[[Piece], Hashable]) -> list[list[Piece]]:
    """Return the pieces in sorts: lists of those with the same key, each in the order given."""
    sorts: dict[Hashable, list[Piece]] = {}
    for piece in pieces:
        sorts.setdefault(sort_key(piece), []).append(piece)
    return list(sorts.values())


def with_spares(layout: Layout, originals: Sequence[Piece], name: Callable[[str, int], str]) -> Layout:
    """Return a layout with as many copies of each original as the limits allow, shared out evenly.

    `name` is given the original's name and the copy's number, from 1.
    """
    room = min(MAX_SPARES - sum(piece.spare for piece in layout.pieces), MAX_PIECES + 1 - len(layout.pieces))
    wanted = [(piece, number) for number in range(1, MAX_OF_A_SORT + 1) for piece in originals]
    spares = (piece.replace(name=name(piece.name, number), spare=True) for piece, number in wanted[:room])
    return layout.replace(pieces=(*layout.pieces, *spares))
