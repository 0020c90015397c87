"""Builds one seed's pile and measures it, on whichever worker is given the job."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sim.core.definition import lay_out, seating_of, specimen_of
from sim.core.metrics import Specimen
from sim.core.players import BOT_PREFIX, seat_players
from sim.core.records import Checkpoint, Player
from sim.engine.layout import Layout, Snapshot
from sim.errors import InputError, PileError
from sim.lab import toppling
from sim.lab.procedure import Procedure, game_metrics_of, known_metrics, measure_game
from sim.lab.structure import structure_of
from sim.lab.workers import Task
from sim.scene.schema import Scene
from sim.session.headless import play_out

# One seed's figures, ready for JSON. A metric that was not measured is None.
Pile = dict[str, Any]


class PileJob(NamedTuple):
    """One pile to build and measure."""

    scene: Scene
    layout: Layout
    seed: int
    procedure: Procedure
    with_structure: bool = False


def pile_tasks(
    variant: object, scene: Scene, seeds: Iterable[int], procedure: Procedure, with_structure: bool = False
) -> list[Task]:
    """Return a task for each seed. `variant` is what tells this scene from the others in its study."""
    layout = lay_out(scene)
    return [
        Task(
            f"pile {seed} of {json.dumps(variant, sort_keys=True)}",
            measure_pile,
            PileJob(scene, layout, seed, procedure, with_structure),
        )
        for seed in seeds
    ]


def measure_pile(job: PileJob) -> Pile:
    """Return the figures of a job's seed. Each test, and the game, starts from the pile as it was built."""
    known = known_metrics(job.scene)
    pile: Pile = {"seed": job.seed, "built": False, **dict.fromkeys(known), "stalled": False, "warnings": []}
    pile |= dict.fromkeys(("first_to_fall", "first_to_fall_from_mm", "state_hash", "why_not"))
    bots, first = _seated(job), None
    try:
        if not all(known[name].needs_bot for name in job.procedure.metrics):
            specimen = specimen_of(job.scene, job.layout, job.seed)
            built = specimen.build()
            pile |= _test_pile(job, specimen, built)
            first = specimen.checkpoint(built, bots) if bots else None
        if bots:
            pile |= _play(job, bots, first)
    except PileError as error:
        return pile | {"why_not": str(error)}
    return pile | {"built": True}


def _test_pile(job: PileJob, specimen: Specimen, pile: Snapshot) -> Pile:
    wanted = job.procedure.metrics
    kept = {*wanted, "state_hash", "warnings"}
    found = {key: value for key, value in specimen.measure(pile, wanted).items() if key in kept}
    tests = {
        kind: toppling.find_limits(specimen, pile, kind, job.procedure.bearings)
        for kind, metrics in toppling.METRICS_OF.items()
        if not set(metrics).isdisjoint(wanted)
    }
    for kind, limits in tests.items():
        found |= toppling.figures_of(kind, limits)
    if deciding := tests.get("tilt") or tests.get("knock", []):
        weakest = toppling.weakest(deciding)
        found |= {"first_to_fall": weakest.first_to_fall, "first_to_fall_from_mm": weakest.from_mm}
    if job.with_structure:
        found["structure"] = structure_of(specimen, pile, deciding)
    return found


def _seated(job: PileJob) -> Sequence[Player]:
    seats, kinds = seating_of(job.scene), job.procedure.bots
    return seat_players([BOT_PREFIX + kind for kind in kinds], seats) if seats and kinds else ()


def _play(job: PileJob, bots: Sequence[Player], first: Checkpoint | None) -> Pile:
    """Return the figures of a job's game. `first` saves building its pile again."""
    metrics = game_metrics_of(job.scene)
    assert metrics, "a procedure has bots only for a scene with games to measure"
    try:
        game = play_out(job.scene, bots, seed=job.seed, layout=job.layout, first=first)
    except PileError:
        raise
    except InputError:  # a bot could not finish its turn
        return {"stalled": True}
    return {"stalled": True} if game.get("stalled") else measure_game(job.scene, metrics, game)
