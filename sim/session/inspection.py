"""Reports what was made of each piece of a scene, and warns of what is likely to be a mistake."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sim import registry
from sim.core.definition import specimen_of, start_game
from sim.core.game import Game
from sim.core.metrics import StackSpecimen
from sim.core.records import Checkpoint
from sim.engine.geometry import Array, rotate
from sim.engine.layout import TABLE, Layout, Piece, ticks
from sim.engine.overlaps import overlaps
from sim.engine.shapes import Capsule, Shape
from sim.engine.statics import CannotJudgeError
from sim.errors import PileError
from sim.scene.gaps import in_the_air
from sim.scene.schema import Scene
from sim.session.headless import ONLOOKER

_MOST_OF_A_KIND = 10  # Only this many warnings of a kind are listed, and the rest are counted.
_TRIAL_TICKS = ticks(0.75)
_TRIAL_WORK = 50_000  # Work is pieces times substeps, and this much takes about a second.


def inspect_scene(scene: Scene, seed: int = 0) -> dict[str, Any]:
    """Set a scene up, and return its `pieces`, its `warnings` and any `statics`, ready for JSON.

    A piece's size and centre of mass are along the axes of its model, and from that model's origin.
    """
    game = start_game(scene, seed)
    layout = game.layout
    pieces = [piece for piece in layout.pieces if piece.name != TABLE]
    sizes = {key: size_mm(layout, piece) for key, piece in {each.shape: each for each in pieces}.items()}
    return {
        "ok": True,
        "name": scene.name,
        "game": scene.game,
        "engine": scene.physics.engine,
        "moving_pieces": len(layout.moving),
        "pieces": [_describe(layout, piece, sizes[piece.shape]) for piece in pieces],
        **_statics(scene, layout, seed),
        "warnings": [
            *_first_few(_larger_than_the_table(layout, sizes), "are larger than the table"),
            *registry.definition(scene.game).faults(game),
            *_faults_at_the_start(scene, game),
            *dict.fromkeys(note for surface in layout.surfaces.values() for note in surface.notes),
        ],
    }


def _statics(scene: Scene, layout: Layout, seed: int) -> dict[str, Any]:
    """Return the verdict of statics on a stack as it is written, or nothing if the scene is not a stack."""
    specimen = specimen_of(scene, layout, seed) if registry.definition(scene.game).metrics else None
    if not isinstance(specimen, StackSpecimen):
        return {}
    try:
        statics = specimen.statics_as_written()
        limit = statics.weakest()
    except CannotJudgeError as error:
        return {"statics": None, "statics_reason": str(error)}
    verdict = {
        "stands": statics.stands,
        "weakest_tilt_deg": round(limit.tilt_deg, 3),
        "weakest_bearing_deg": limit.bearing_deg if statics.stands and limit.pieces else None,
        "gives_way": list(limit.pieces),
        "how": limit.how,
    }
    return {"statics": verdict, "statics_reason": None}


def _describe(layout: Layout, piece: Piece, size: Array) -> dict[str, Any]:
    shape = layout.shapes[piece.shape]
    return {
        "name": piece.name,
        "size_mm": _rounded(size),
        "mass_g": float(f"{layout.mass_g(piece):.6g}"),
        "centre_mm": _rounded(np.array(shape.centre_mm)),
        "hulls": len(shape.parts),
        "collider": _collider(shape),
        "fixed": piece.fixed_at is not None,
    }


def _rounded(lengths_mm: Array) -> list[float]:
    return [round(length, 3) + 0.0 for length in lengths_mm.tolist()]


def _collider(shape: Shape) -> str:
    kinds = {
        "sphere" if isinstance(part, Capsule) and part.a == part.b else part.kind for part in shape.parts
    }
    return kinds.pop() if len(kinds) == 1 else "mixed"


def size_mm(layout: Layout, piece: Piece) -> Array:
    """Return a piece's size along each axis of its model."""
    shape = layout.shapes[piece.shape]
    if piece.look and piece.look.surface:
        points = piece.look.stretch.apply(layout.surfaces[piece.look.surface].arrays()[0])
    else:
        points = shape.corners()
    size: Array = np.ptp(rotate(shape.axes, points), axis=0)
    return size


def _larger_than_the_table(layout: Layout, sizes: dict[str, Array]) -> Iterator[str]:
    length, width, _ = np.ptp(layout.shape_of(TABLE).corners(), axis=0)
    for piece in layout.pieces:
        if piece.name != TABLE and (longest := sizes[piece.shape].max()) > max(length, width):
            advice = (
                'Are its model\'s units wrong? Try units = "cm" or "mm".'
                if piece.look and piece.look.surface
                else "Are its units wrong? Lengths are in mm."
            )
            table = f"{length:g} x {width:g} mm"
            yield f"{piece.name} is {longest:g} mm long, larger than the table of {table}. {advice}"


def _faults_at_the_start(scene: Scene, game: Game) -> list[str]:
    try:
        start = game.set_up(ONLOOKER)
    except PileError as error:  # Another seed may do better, so the scene is still valid.
        return [str(error)]
    inside = (
        f"{piece} starts inside {'the table' if other == TABLE else other}, by {depth_mm:.3g} mm, "
        "and will be pushed out."
        for piece, other, depth_mm in overlaps(game.layout, start.pieces)
    )
    # Pieces that are thrown apart would only add false alarms about speed and gaps.
    if sunk := _first_few(inside, "start inside others"):
        return sunk
    hanging = _first_few(in_the_air(scene, game.layout, start.pieces), "start in the air")
    return [*_solver_warnings(game, start), *hanging]


def _solver_warnings(game: Game, start: Checkpoint) -> list[str]:
    """Return the solver's warnings from a trial run, until dropped pieces land or the work runs out."""
    with game.begin(start).world as world:
        work = 0
        for _ in range(_TRIAL_TICKS):
            world.tick()
            if (work := work + world.backend.work) > _TRIAL_WORK:
                break
        return world.warnings()


def _first_few(sentences: Iterator[str], fault: str) -> list[str]:
    found = list(sentences)
    if len(found) <= _MOST_OF_A_KIND + 1:
        return found
    return [*found[:_MOST_OF_A_KIND], f"{len(found) - _MOST_OF_A_KIND} more pieces {fault}."]
