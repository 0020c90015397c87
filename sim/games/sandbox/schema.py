"""The keys of a sandbox scene. docs/scenes.md describes them."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from sim.engine.layout import MAX_PIECES, TABLE
from sim.scene.piece_keys import PlacedPiece, check_pieces
from sim.scene.schema import Scene


class SandboxScene(Scene):
    """A scene that lists its own pieces, and has no rules."""

    game: Literal["sandbox"]
    # In the lab, the most by which each seed misplaces a piece. Play starts from the places as written.
    placement_error_mm: Annotated[float, Field(ge=0, le=20)] = 0.2
    pieces: Annotated[tuple[PlacedPiece, ...], Field(max_length=MAX_PIECES)] = ()

    @property
    def resting_pieces(self) -> set[str]:
        """The pieces that are neither fixed nor thrown."""
        return {piece.name for piece in self.pieces if not (piece.fixed or piece.starts_moving)}

    def names_in_use(self) -> dict[str, set[str]]:
        """Return the materials of the table and the pieces."""
        return {"materials": {TABLE, *(piece.material for piece in self.pieces)}}

    @model_validator(mode="after")
    def _pieces_are_known(self) -> Self:
        check_pieces(self.pieces, self.materials)
        return self
