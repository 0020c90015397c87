"""Builds and measures one seed's pile, and sums up the piles of a scene."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple, NotRequired, TypedDict, cast

import numpy as np

from sim.core.definition import lay_out, seating_of, specimen_of
from sim.core.disturbance import Kind
from sim.core.metrics import STATIC_METRICS, Metric, Specimen, StackSpecimen
from sim.core.players import BOT_PREFIX, seat_players
from sim.core.records import Checkpoint, Player
from sim.engine import Engine
from sim.engine.backend import NEWTON
from sim.engine.geometry import Array
from sim.engine.layout import Layout, Snapshot, ticks
from sim.engine.world import World
from sim.errors import InputError, PileError
from sim.lab.measure import statics, statistics, topple
from sim.lab.measure.procedure import Procedure, game_metrics_of, known_metrics, measure_game, with_shares
from sim.lab.measure.topple import UNITS, Limit, LimitRecord, against_statics, weakest
from sim.lab.results import NONE, DataTable, Json, counted, figure, named_bots, seeds_of, shown
from sim.lab.run.workers import Task
from sim.lab.subject import Subject
from sim.scene.schema import Scene
from sim.session.headless import play_out

_WEIGHING_TICKS = ticks(0.2)
# Forces are averaged over this many of the last ticks. PyBullet's are noisy, and Rapier's are slow to read.
_READINGS: dict[Engine, int] = {"pybullet": _WEIGHING_TICKS, "rapier": 1}
_LEAST_SHARE = 0.02  # A contact is a support only if it carries this share of the lighter piece's weight.
_CSV_TAIL = (
    "state_hash",
    "stalled",
    "first_to_fall",
    "weakest_tilt_bearing_deg",
    "weakest_knock_bearing_deg",
)


class PlacedPiece(TypedDict):
    """A moving piece of a pile. Its nearness to falling is from 0 to 1, or None if no test was run."""

    name: str
    pose: list[float]
    nearness: float | None


class Support(TypedDict):
    """The normal force with which one piece rests on another."""

    piece: str
    on: str
    force_n: float


class Structure(TypedDict):
    """Where a pile's pieces lie, and what rests on what."""

    pieces: list[PlacedPiece]
    supports: list[Support]
    joints: NotRequired[list[statics.JointRecord]]  # Only a stack has these.


class Pile(TypedDict):
    """One seed's results, as JSON and a study hold them. Each metric is a further key: see `value_of`."""

    seed: int
    built: bool
    stalled: bool
    warnings: list[str]
    first_to_fall: str | None
    first_to_fall_from_mm: list[float] | None
    state_hash: str | None
    why_not: str | None
    structure: NotRequired[Structure]
    static_tilts: NotRequired[list[Json]]


def value_of(pile: Pile, metric: str) -> float | None:
    """Return a pile's value for a metric, or None if it was not measured."""
    return cast(float | None, pile.get(metric))


def limits_of(pile: Pile, kind: Kind) -> list[LimitRecord]:
    """Return what a pile held on each bearing in one kind of test, or nothing if that test was not run."""
    return cast(list[LimitRecord], pile.get(f"{kind}s", []))


def weakest_limit(pile: Pile, kind: Kind) -> LimitRecord | None:
    """Return the bearing on which a pile held least in one kind of test, or None if that test was not run."""
    return min(limits_of(pile, kind), key=lambda test: test["held"], default=None)


class PileJob(NamedTuple):
    """One pile to build and measure."""

    scene: Scene
    layout: Layout
    seed: int
    procedure: Procedure
    with_structure: bool = False
    built_on: Engine | None = None  # The pile is built on this engine, if not on the scene's own.

    @property
    def is_same_for_all_seeds(self) -> bool:
        """Whether it is a stack with no placement error."""
        if self.procedure.bots:
            return False
        specimen = specimen_of(self.scene, self.layout, self.seed)
        return isinstance(specimen, StackSpecimen) and not specimen.error_mm


def pile_tasks(
    variant: object, scene: Scene, seeds: Iterable[int], procedure: Procedure, with_structure: bool = False
) -> list[Task]:
    """Return a task for each seed. `variant` distinguishes this scene from the others in its study."""
    layout = lay_out(scene)
    return [
        Task(
            f"pile {seed} of {json.dumps(variant, sort_keys=True)}",
            measure_pile,
            PileJob(scene, layout, seed, procedure, with_structure),
        )
        for seed in seeds
    ]


def cross_check_tasks(tasks: Sequence[Task], scene: Scene, procedure: Procedure) -> list[Task]:
    """Return tasks that build the same piles as some others, and test them on another engine's scene."""
    layout = lay_out(scene)
    return [
        Task(
            f"{key} on {scene.physics.engine}",
            measure_pile,
            PileJob(scene, layout, job.seed, procedure, built_on=job.scene.physics.engine),
        )
        for key, _, job in tasks
    ]


def measure_pile(job: PileJob) -> Pile:
    """Return the figures of a job's seed. Each test, and the game, starts from the pile as it was built."""
    known = known_metrics(job.scene)
    pile: Json = {"seed": job.seed, "built": False, **dict.fromkeys(known), "stalled": False, "warnings": []}
    pile |= dict.fromkeys(("first_to_fall", "first_to_fall_from_mm", "state_hash", "why_not"))
    firsts: Callable[[Sequence[Player]], Checkpoint] | None = None
    try:
        of_piles = [known[name] for name in job.procedure.metrics if not known[name].needs_bot]
        if of_piles or job.built_on:
            specimen = specimen_of(job.scene, job.layout, job.seed)
            if isinstance(specimen, StackSpecimen) and not any(metric.is_simulated for metric in of_piles):
                pile |= _judge_stack(job, specimen)
            else:
                built = _build(job, specimen)
                pile |= _test_pile(job, specimen, built)
                firsts = partial(specimen.checkpoint, built)
        for kinds, kept in _games_of(job, known):
            bots = _seated(job, kinds)
            found = _play(job, bots, firsts(bots) if firsts else None)
            pile |= {name: value for name, value in found.items() if name in {*kept, "stalled"}}
    except PileError as error:
        pile["why_not"] = str(error)
    else:
        pile["built"] = True
    return cast(Pile, pile)


def _build(job: PileJob, specimen: Specimen) -> Snapshot:
    """Return a job's pile. A stack is placed alike on any engine, and each must show that it stands."""
    if not job.built_on or isinstance(specimen, StackSpecimen):
        return specimen.build()
    scene = job.scene.on_engine(job.built_on)
    return specimen_of(scene, job.layout.replace(physics=scene.physics), job.seed).build()


def _judge_stack(job: PileJob, stack: StackSpecimen) -> Json:
    """Return a stack's figures with no simulation, or raise PileError if statics cannot hold it."""
    wanted, placed = job.procedure.metrics, stack.placed()
    judged = statics.judge(stack, topple.bearings_of(stack, job.procedure.bearings))
    found = _only(wanted, stack.measure_placed(wanted))
    if judged.falling:
        verdict = f"The stack does not stand: no forces can hold it, and {judged.falling} gives way."
        raise PileError(" ".join([verdict, *found["warnings"]]))
    found |= statics.figures_of(judged.limits, wanted)
    found["warnings"] = [*found["warnings"], *_doubts(judged)]
    if judged.limits and (pieces := min(judged.limits, key=lambda limit: round(limit.tilt_deg, 3)).pieces):
        from_mm = [round(mm, 1) for mm in placed[pieces[0]][:3]]
        found |= {"first_to_fall": pieces[0], "first_to_fall_from_mm": from_mm}
    if job.with_structure:
        joints = statics.joints_of(stack, judged)
        supports = [
            {
                "piece": each["piece"],
                "on": each["on"],
                "force_n": float(f"{math.hypot(*each['force_n']):.4g}"),
            }
            for each in sorted(joints, key=lambda each: -math.hypot(*each["force_n"]))
        ]
        found["structure"] = {"pieces": _pieces(stack, placed, ()), "supports": supports, "joints": joints}
    return found


def _only(wanted: Sequence[str], figures: Json) -> Json:
    return {key: value for key, value in figures.items() if key in {*wanted, "state_hash", "warnings"}}


def _doubts(judged: statics.Judgement) -> list[str]:
    """Return a warning if statics cannot judge a stack that was built, or cannot hold it."""
    if judged.falling:
        return [f"No forces can hold {judged.falling} as it was placed, though the simulation came to rest."]
    return [f"Statics cannot judge the stack: {judged.reason}"] if judged.reason else []


def _test_pile(job: PileJob, specimen: Specimen, pile: Snapshot) -> Json:
    wanted, bearings = job.procedure.metrics, topple.bearings_of(specimen, job.procedure.bearings)
    placed = specimen.measure_placed(wanted) if isinstance(specimen, StackSpecimen) else {}
    found = _only(wanted, placed | specimen.measure(pile, wanted))
    is_judged = not {*STATIC_METRICS, *topple.METRICS_OF["tilt"]}.isdisjoint(wanted)
    judged = statics.judge(specimen, bearings) if is_judged else statics.Judgement()
    found |= statics.figures_of(judged.limits, wanted)
    if not STATIC_METRICS.keys().isdisjoint(wanted):
        found["warnings"] += _doubts(judged)
    tests = {
        kind: topple.find_limits(specimen, pile, kind, bearings, judged)
        for kind, metrics in topple.METRICS_OF.items()
        if not set(metrics).isdisjoint(wanted)
    }
    for kind, limits in tests.items():
        found |= topple.figures_of(kind, limits)
    if deciding := tests.get("tilt") or tests.get("knock", []):
        weakest = topple.weakest(deciding)
        found |= {"first_to_fall": weakest.first_to_fall, "first_to_fall_from_mm": weakest.from_mm}
    if job.with_structure:
        found["structure"] = _structure_of(specimen, pile, deciding, judged)
    return found


def _games_of(job: PileJob, known: Mapping[str, Metric]) -> list[tuple[Sequence[str], list[str]]]:
    """Return the bots of each game that a job needs, with the metrics that are taken from it."""
    games: list[tuple[Sequence[str], list[str]]] = []
    asked = [name for name in job.procedure.metrics if known[name].needs_bot]
    if not all(known[name].own_bots for name in asked):
        games.append((job.procedure.bots, [name for name in known if not known[name].own_bots]))
    # Such bots start on alternate seeds, so that neither always has the first seat.
    way = -1 if job.seed % 2 else 1
    return games + [(known[name].own_bots[::way], [name]) for name in asked if known[name].own_bots]


def _seated(job: PileJob, kinds: Sequence[str]) -> Sequence[Player]:
    seats = seating_of(job.scene)
    assert seats, "a procedure has bots only for a scene with seats"
    return seat_players([BOT_PREFIX + kind for kind in kinds], seats)


def _play(job: PileJob, bots: Sequence[Player], first: Checkpoint | None) -> Json:
    """Return the figures of a job's game. `first` saves building its pile again."""
    metrics = game_metrics_of(job.scene)
    assert metrics, "a procedure has bots only for a scene with games to measure"
    try:
        game = play_out(job.scene, bots, seed=job.seed, layout=job.layout, first=first)
    except PileError:
        raise
    except InputError:  # A bot could not finish its turn.
        return {"stalled": True}
    return {"stalled": True} if game.get("stalled") else measure_game(job.scene, metrics, game)


def _structure_of(
    specimen: Specimen, pile: Snapshot, limits: Sequence[Limit], judged: statics.Judgement
) -> Structure:
    """Return each piece's pose and nearness to falling, and the forces between pieces, ready for JSON."""
    with specimen.world(pile) as world:
        structure: Structure = {"pieces": _pieces(specimen, pile, limits), "supports": _supports(world)}
    if isinstance(specimen, StackSpecimen):
        structure["joints"] = statics.joints_of(specimen, judged)
    return structure


def _pieces(specimen: Specimen, pile: Snapshot, limits: Sequence[Limit]) -> list[PlacedPiece]:
    nearness = _nearness(limits).round(2).tolist() if limits else [None] * len(pile)
    return [
        {"name": piece.name, "pose": np.round(pile[piece.name], 4).tolist(), "nearness": near}
        for piece, near in zip(specimen.layout.moving, nearness, strict=True)
    ]


def _nearness(limits: Sequence[Limit]) -> Array:
    """Return each piece's greatest progress towards falling in any test, from 0 to 1.

    A severer test has less weight, so only the first piece to fall on the weakest bearing scores 1.
    """
    least = weakest(limits).held
    weights = [[least / limit.held if limit.held > least else 1] for limit in limits]
    nearness: Array = (np.clip([limit.progress for limit in limits], 0, 1) * weights).max(axis=0)
    return nearness


def _supports(world: World) -> list[Support]:
    """Return each pair of pieces that press together at rest, with the largest force first."""
    layout = world.layout
    # Each value is the mean force on the pair's first piece from its second.
    pushes: dict[tuple[str, str], Array] = defaultdict(lambda: np.zeros(3))
    world.wake()
    readings = _READINGS[layout.physics.engine]
    for ticks_left in range(_WEIGHING_TICKS, 0, -1):
        world.tick()
        for a, b, _, normal, force_n in world.contact_forces() if ticks_left <= readings else ():
            force = np.dot(force_n, normal) * NEWTON
            pushes[min(a, b), max(a, b)] += np.multiply(normal, force if a < b else -force) / readings
    weights = {piece.name: layout.mass_g(piece) * layout.physics.gravity_mm_s2 for piece in layout.moving}
    supports: list[Support] = []
    for pair, push in sorted(pushes.items(), key=lambda item: -np.linalg.norm(item[1])):
        force = float(np.linalg.norm(push))
        if force > _LEAST_SHARE * min(weights.get(name, np.inf) for name in pair):
            upper, lower = pair if push[2] >= 0 else pair[::-1]
            if upper in layout.fixed_names:  # A piece that is wedged under a fixed one is said to rest on it.
                upper, lower = lower, upper
            supports.append({"piece": upper, "on": lower, "force_n": float(f"{force / NEWTON:.4g}")})
    return supports


@dataclass(frozen=True)
class Findings:
    """The piles of one scene that have been measured, in the order of their seeds."""

    subject: Subject
    procedure: Procedure
    stored: list[Pile]
    own_metrics: Mapping[str, Metric] = field(default_factory=dict)  # A program has added these to each pile.
    method: statistics.Method = statistics.FIXED

    @cached_property
    def piles(self) -> list[Pile]:
        """Each pile's figures, with the shares, and a null for each metric, that an older study lacks."""
        filled = ({**pile, **{name: value_of(pile, name) for name in self.known}} for pile in self.stored)
        return [cast(Pile, with_shares(self.subject.scene, pile)) for pile in filled]

    @cached_property
    def known(self) -> Mapping[str, Metric]:
        """All the metrics of the scene."""
        return {**known_metrics(self.subject.scene, len(self.procedure.bots)), **self.own_metrics}

    @property
    def asked(self) -> Mapping[str, Metric]:
        """The metrics that were asked for."""
        return {name: self.known[name] for name in self.procedure.metrics}

    @cached_property
    def measured(self) -> Mapping[str, Metric]:
        """The metrics for which at least one pile has a value."""
        return {name: metric for name, metric in self.known.items() if self.summary.metrics[name]["n"]}

    @cached_property
    def summary(self) -> statistics.Estimates:
        """How many piles were built and how many games stalled, and an estimate of each metric."""
        return statistics.summarise(self.piles, self.known, self.method)

    @property
    def who_played(self) -> str:
        """A sentence that names the bots, and one for each metric that had others. It is "" with no games."""
        bots = self.procedure.bots
        words = [f"The games were played by {named_bots(bots)}."] if bots else []
        for name, metric in self.asked.items():
            if (own := metric.own_bots) and own != bots:
                words.append(f"Those for {name} were played by {named_bots(own)}.")
        return " ".join(words)

    def to_dict(self) -> Json:
        """Return the scene's name and engine, the bots, every pile and their summary, ready for JSON."""
        return {
            "scene": self.subject.scene.name,
            "engine": self.subject.engine,
            "bots": list(self.procedure.bots),
            "piles": self.piles,
            "summary": self.summary.to_dict(),
        }

    @property
    def has_faults(self) -> bool:
        """Whether any pile was not built, had a game that stalled, has a warning or differs from statics."""
        faulty = any(not pile["built"] or pile["stalled"] or pile["warnings"] for pile in self.piles)
        return faulty or bool(self._unlike_statics)

    @cached_property
    def _unlike_statics(self) -> list[tuple[int, LimitRecord]]:
        """Each tilt test that differs from statics, with its seed, the greatest difference first."""
        tilts = [(pile["seed"], tilt) for pile in self.piles for tilt in limits_of(pile, "tilt")]
        unlike = [(seed, tilt) for seed, tilt in tilts if tilt.get("why_differs")]
        return sorted(unlike, key=lambda each: -abs(each[1]["held"] - each[1]["static_deg"]))

    def headline(self) -> str:
        """Return how many piles were built, who played, which are left out of the means, and any warning."""
        words = [f"{self.subject.source}: {self.summary.built} of {len(self.piles)} piles built."]
        words += filter(None, [self.who_played])
        if failed := [pile for pile in self.piles if not pile["built"]]:
            words.append(f"The means leave out {seeds_of(failed)}. {failed[0]['why_not']}")
        if stalled := [pile for pile in self.piles if pile["stalled"]]:
            words.append(f"The game stalled on {seeds_of(stalled)}, which the games' means leave out.")
        if warned := [pile for pile in self.piles if pile["warnings"]]:
            words.append(f"Warning for {seeds_of(warned)}: {' '.join(warned[0]['warnings'])}")
        if unlike := self._unlike_statics:
            seed, tilt = unlike[0]
            words.append(
                f"The simulation is over {statics.AGREEMENT_DEG:g}° from statics in "
                f"{counted(len(unlike), 'tilt test')}, and farthest on seed {seed}, which held "
                f"{tilt['held']:g}° towards {tilt['bearing_deg']:g}°. {against_statics(tilt)}"
            )
        return " ".join(words)

    def first_to_fall(self, layout: Layout, kind: Kind) -> Counter[str]:
        """Return how often each piece was the first to fall in one kind of test."""
        # A name such as egg-03 means nothing from one pile to the next, so such pieces are counted by kind.
        labels = {
            piece.name: piece.kind if piece.name.startswith(f"{piece.kind}-") else piece.name
            for piece in layout.moving
        }
        firsts = (test["first_to_fall"] for pile in self.piles for test in limits_of(pile, kind))
        return Counter(labels[name] for name in firsts if name)

    def means(self) -> DataTable:
        """Return a table of each metric's mean and 95% interval."""
        rows = [[metric.label, *shown(self.summary.metrics[name])] for name, metric in self.measured.items()]
        return DataTable(
            ["", "Mean", "95% interval"], [["Share built", *shown(self.summary.built_share)], *rows]
        )

    def by_pile(self) -> DataTable:
        """Return a table with a row of metrics for each pile."""

        def cell(pile: Pile, name: str) -> str:
            return (
                "stalled" if pile["stalled"] and self.known[name].needs_bot else figure(value_of(pile, name))
            )

        names = [name for name in self.known if name in self.measured or name in self.procedure.metrics]
        rows = [
            [pile["seed"], "yes" if pile["built"] else "no", *(cell(pile, name) for name in names)]
            for pile in self.piles
        ]
        return DataTable(["seed", "built", *names], rows)

    def first_falls(self) -> DataTable:
        """Return a table of each pile's weakest bearing, the first piece to go, how, and where it lay."""
        rows = []
        for pile in self.piles:
            for kind, unit in UNITS.items():
                if test := weakest_limit(pile, kind):
                    place = ", ".join(f"{round(mm)}" for mm in test["from_mm"] or ()) or NONE
                    held, bearing = f"{figure(test['held'])}{unit}", f"{test['bearing_deg']:g}°"
                    rows.append(
                        [
                            pile["seed"],
                            kind,
                            held,
                            bearing,
                            test["first_to_fall"] or NONE,
                            test.get("how") or NONE,
                            place,
                        ]
                    )
            if static := min(pile.get("static_tilts", ()), key=lambda each: each["held"], default=None):
                held, bearing = f"at most {figure(static['held'])}°", f"{static['bearing_deg']:g}°"
                piece = next(iter(static["gives_way"]), NONE)
                rows.append([pile["seed"], "statics", held, bearing, piece, static["how"] or NONE, NONE])
        return DataTable(
            ["Seed", "Test", "Holds", "Weakest towards", "First to fall", "How", "From x, y, z (mm)"], rows
        )

    def csv_table(self) -> DataTable:
        """Return a table with a row of exact figures for each pile."""
        heads = ["seed", "built", *self.known, *_CSV_TAIL]
        return self.with_origin(DataTable(heads, [list(map(pile.get, heads)) for pile in self.piles]))

    def with_origin(self, table: DataTable) -> DataTable:
        """Return a table with columns added that name the engine, and the bots if any played."""
        bots = self.procedure.bots
        origin = {"engine": self.subject.engine, **({"bots": ",".join(bots)} if bots else {})}
        return DataTable([*table.heads, *origin], [[*row, *origin.values()] for row in table.rows])
