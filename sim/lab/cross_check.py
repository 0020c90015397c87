"""Says which of a study's conclusions hold when its piles are tested again on the other engine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sim.core.definition import lay_out
from sim.core.metrics import Metric
from sim.engine import ENGINE_TITLES, other_engine
from sim.errors import InputError
from sim.lab.comparison import Comparison, compare, compare_scenes, conclusion_of
from sim.lab.measure.piles import Findings
from sim.lab.measure.procedure import Procedure, games_are_simulated, known_metrics
from sim.lab.measure.topple import METRICS, METRICS_OF
from sim.lab.results import Block, DataTable, Json, with_interval
from sim.lab.subject import Subject

_OUTCOMES = {True: "holds on both", False: "does not hold on both", None: "inconclusive"}


class Conclusion(NamedTuple):
    """One thing that a study found, as each engine has it."""

    about: str
    first: str
    second: str
    holds: bool | None  # This is None if there are too few piles to tell.


def repeatable(subjects: Sequence[Subject], procedure: Procedure) -> Procedure:
    """Return the part of a procedure that tests a pile once it is built: its tilts, knocks and games.

    Raises:
        InputError: if there is none, the scenes' engines differ, or this computer lacks the other engine.
    """
    scene = subjects[0].scene
    if len({subject.engine for subject in subjects}) > 1:
        raise InputError("--cross-check needs both scenes on one engine. Choose it with --engine.")
    known, plays = known_metrics(scene), games_are_simulated(scene)
    metrics = [name for name in procedure.metrics if name in METRICS or (plays and known[name].needs_bot)]
    if not metrics:
        raise InputError("--cross-check repeats tilts, knocks and games, and --metrics names none of them.")
    try:
        scene.on_engine(other_engine(scene.physics.engine))
    except InputError as error:
        raise InputError(f"--cross-check needs both engines. {error.__cause__}") from None
    return procedure._replace(metrics=tuple(metrics))


@dataclass(frozen=True)
class CrossCheck:
    """The findings for one or two scenes, and those for the same piles on the other engine."""

    findings: Sequence[Findings]
    repeats: Sequence[Findings]

    @cached_property
    def conclusions(self) -> list[Conclusion]:
        """The verdicts of any comparison, and then each scene's means and what falls first in it."""
        found = list(self._of_the_comparison())
        roles = ("First scene: ", "Second scene: ") if len(self.findings) > 1 else ("",)
        for role, ours, theirs, gap in zip(roles, self.findings, self.repeats, self._gaps, strict=True):
            of_scene = [*_of_means(ours, theirs, gap), *_of_first_falls(ours, theirs)]
            found += [each._replace(about=role + each.about) for each in of_scene]
        return found

    @property
    def verdicts(self) -> list[str]:
        """A sentence each for the conclusions that hold on both engines, that do not, and that are open."""
        heads = {
            True: "Holds on both engines",
            False: "Does not hold on both engines",
            None: "Not settled on both engines, for which more piles are needed",
        }
        return [
            f"{head}: {'; '.join(names)}."
            for outcome, head in heads.items()
            if (names := [each.about for each in self.conclusions if each.holds is outcome])
        ]

    def blocks(self) -> list[Block]:
        """Return a table of the conclusions, how they were judged, and any fault on the other engine."""
        first, second = (ENGINE_TITLES[each[0].subject.engine] for each in (self.findings, self.repeats))
        rows = [[*each[:3], _OUTCOMES[each.holds]] for each in self.conclusions]
        return [
            DataTable(["Cross-check", first, second, "Verdict"], rows),
            f"The same piles were tested again on {second}. A mean holds on both if the 95% interval of the "
            "engines' difference is within the metric's margin, and does not if they differ by more.",
            *(f"On {second}, {each.headline()}" for each in self.repeats if each.has_faults),
        ]

    def to_dict(self) -> Json:
        """Return the other engine's figures, how they differ, and the conclusions, ready for JSON."""
        scenes = [
            each.to_dict() | {"differences": gap.differences}
            for each, gap in zip(self.repeats, self._gaps, strict=True)
        ]
        fields = scenes[0]
        if len(scenes) > 1:
            fields |= {"against": scenes[1], "comparison": compare_scenes(*self.repeats).to_dict()}
        first, second = self.findings[0].subject.engine, self.repeats[0].subject.engine
        conclusions = [
            {"about": each.about, first: each.first, second: each.second, "holds_on_both": each.holds}
            for each in self.conclusions
        ]
        return fields | {"conclusions": conclusions, "verdict": " ".join(self.verdicts)}

    @cached_property
    def _gaps(self) -> list[Comparison]:
        """For each scene, the other engine's figures less the first's."""
        return [
            compare(ours.piles, theirs.piles, theirs.asked, method=ours.method)
            for ours, theirs in zip(self.findings, self.repeats, strict=True)
        ]

    def _of_the_comparison(self) -> Iterator[Conclusion]:
        if len(self.findings) < 2:
            return
        ours, theirs = (compare_scenes(*each).differences for each in (self.findings, self.repeats))
        for name, found in theirs.items():
            if found["p"] is not None and name in ours and ours[name]["p"] is not None:
                both = ours[name], found
                first, second = words = [conclusion_of(each) for each in both]
                cells = (f"{word}, {with_interval(each)}" for word, each in zip(words, both, strict=True))
                holds = None if "inconclusive" in words else first == second
                yield Conclusion(f"The change in {name}", next(cells), next(cells), holds)


def _of_means(ours: Findings, theirs: Findings, gap: Comparison) -> Iterator[Conclusion]:
    built = {pile["seed"]: pile["built"] for pile in ours.piles}
    pairs = [(built[pile["seed"]], pile["built"]) for pile in theirs.piles if pile["seed"] in built]
    if not all(map(all, pairs)):
        first, second = (f"{sum(each)} of {len(pairs)}" for each in zip(*pairs, strict=True))
        yield Conclusion("Which piles stand", first, second, all(one == other for one, other in pairs))
    for name in filter(gap.differences.__contains__, theirs.procedure.metrics):
        found, metric = gap.differences[name], gap.metrics[name]
        first, second = (with_interval(each.summary.metrics[name]) for each in (ours, theirs))
        holds = _is_within_margin(found["mean"], found["low"], found["high"], found["differs"], metric)
        yield Conclusion(f"The mean of {name}", first, second, holds)


def _is_within_margin(
    mean: float | None, low: float | None, high: float | None, differs: bool, metric: Metric
) -> bool | None:
    """Say whether the engines' difference is too small to matter, or return None if that is still open."""
    if mean is None or low is None or high is None:
        return None
    if max(-low, high) <= metric.margin:
        return True
    return False if differs and abs(mean) > metric.margin else None


def _of_first_falls(ours: Findings, theirs: Findings) -> Iterator[Conclusion]:
    """Yield, for each kind of test, whether the same kind of piece is most often the first to fall."""
    layout = lay_out(ours.subject.scene)
    for kind in METRICS_OF:
        tallies = [each.first_to_fall(layout, kind) for each in (ours, theirs)]
        if all(tallies):
            (first, count), (second, other_count) = (tally.most_common(1)[0] for tally in tallies)
            leads = zip(tallies, (first, second), (second, first), strict=True)
            # A lead of under two standard deviations of a fair split could be chance.
            is_clear = all(
                (tally[own] - tally[rival]) ** 2 > 4 * (tally[own] + tally[rival])
                for tally, own, rival in leads
            )
            yield Conclusion(
                f"What falls first in a {kind}",
                f"{first} in {count} of {tallies[0].total()}",
                f"{second} in {other_count} of {tallies[1].total()}",
                first == second or (False if is_clear else None),
            )
