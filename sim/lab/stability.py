"""Measures many piles of a scene, and tests whether another scene's piles differ from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sim.core.definition import lay_out, pile_metrics_of
from sim.engine import Engine, other_engine
from sim.errors import InputError
from sim.lab.comparison import Comparison, compare_scenes
from sim.lab.cross_check import CrossCheck, repeatable
from sim.lab.measure.piles import Findings
from sim.lab.measure.procedure import choose_procedure
from sim.lab.measure.statistics import FIXED, SEQUENTIAL
from sim.lab.requests import DEFAULT_MINUTES, Direction, Feedback, StabilityRequest
from sim.lab.results import Block, DataTable, Json, LabResult, counted
from sim.lab.run.runner import opened_run
from sim.lab.sample import Sample
from sim.lab.settling import Settling, settle, unsettled
from sim.lab.subject import Subject, changes_between
from sim.scene.schema import Scene


@dataclass(frozen=True)
class StabilityResult(LabResult):
    """The findings for one scene, or for two that are compared."""

    findings: Sequence[Findings]
    planned: int  # This many piles of each scene were asked for.
    cross_check: CrossCheck | None = None
    settling: Settling | None = None
    recalled: int = 0  # This many of the first scene's piles were measured by an earlier command.
    direction: Direction | None = None

    @cached_property
    def comparison(self) -> Comparison | None:
        """How the second scene differs from the first in the metrics that were asked for, or None."""
        return compare_scenes(*self.findings, direction=self.direction) if self.findings[1:] else None

    @property
    def engines(self) -> list[Engine]:
        """The engine of each scene, and of any cross-check."""
        return [each.subject.engine for each in self._all_findings]

    @property
    def _all_findings(self) -> list[Findings]:
        return [*self.findings, *(self.cross_check.repeats if self.cross_check else ())]

    def progress(self) -> tuple[int, int, str]:
        """Return the numbers of measured and planned piles."""
        found = self._all_findings
        return sum(len(each.piles) for each in found), self.planned * len(found), "piles"

    def blocks(self) -> list[Block]:
        """Return each scene's piles and means, then any comparison, and how to look at a pile."""
        blocks: list[Block] = []
        for each in self.findings:
            blocks += [each.by_pile(), each.first_falls(), each.headline(), each.means()]
        if self.recalled:
            blocks.append(f"{counted(self.recalled, 'pile')} of the first scene had been measured already.")
        if comparison := self.comparison:
            blocks += [comparison.changed, *comparison.table(), "\n".join(comparison.verdicts)]
        if self.settling:
            blocks.append(str(self.settling))
        if check := self.cross_check:
            blocks += [*check.blocks(), "\n".join(check.verdicts)]
        source = self.findings[0].subject.source
        return [
            *blocks,
            f"Open a pile with: tabletop play {source} --seed SEED\n"
            f"Record its weakest tilt with: tabletop topple {source} --seed SEED --record tilt.mcap",
        ]

    def csv_table(self) -> DataTable:
        """Return a table with a row for each pile of each scene."""
        rows = [[each.subject.source, *row] for each in self.findings for row in each.csv_table().rows]
        return DataTable(["scene", *self.findings[0].csv_table().heads], rows)

    def _fields(self) -> Json:
        fields = self.findings[0].to_dict()
        if comparison := self.comparison:
            fields |= {"against": self.findings[1].to_dict(), "comparison": comparison.to_dict()}
        if self.settling:
            fields["until_settled"] = self.settling.to_dict()
        return fields | ({"cross_check": self.cross_check.to_dict()} if self.cross_check else {})


def stability(request: StabilityRequest, feedback: Feedback) -> StabilityResult:
    """Build and measure a pile for each seed, of one scene or of two that are compared.

    Raises:
        InputError: if a parameter or the study cannot be used.
    """
    if request.minutes is not None and not request.until_settled:
        raise InputError("--minutes is the time limit of --until-settled. Give both, or neither.")
    if request.direction and request.against is None:
        raise InputError("--direction is for a comparison. Give a second scene with --against.")
    subjects = [
        Subject.of(each, request.engine) for each in (request.scene, request.against) if each is not None
    ]
    for subject in subjects:
        pile_metrics_of(subject.scene)
        lay_out(subject.scene)  # This finds a bad model before a study is made.
    if len({subject.scene.game for subject in subjects}) > 1:
        raise InputError("The scenes are of different games, so their piles cannot be compared.")
    _refuse_idle_changes(subjects[0].scene, subjects[-1].scene)
    procedure = choose_procedure(subjects[0].scene, request.metrics, request.bearings, request.bot)
    engines = procedure.engines_for(*(subject.scene for subject in subjects))
    if repeated := repeatable(subjects, procedure) if request.cross_check else None:
        engines.append(other_engine(engines[0]))
    flags = procedure.flags(subjects[0].scene)
    with opened_run("stability", request, subjects, feedback, engines, **flags) as run:
        sample = Sample(
            run, request.seed, procedure, repeated, SEQUENTIAL if request.until_settled else FIXED
        )
        if request.until_settled:
            minutes = DEFAULT_MINUTES if request.minutes is None else request.minutes
            settle(sample, request.piles, minutes, request.direction)
        else:
            sample.take(request.piles)
    findings = sample.findings()
    check = CrossCheck(findings, sample.repeats()) if repeated else None
    settling = (
        Settling(sample.size, list(unsettled(findings, request.direction)), len(findings))
        if request.until_settled
        else None
    )
    return StabilityResult(
        run.interruption, findings, sample.size, check, settling, sample.recalled, request.direction
    )


def _refuse_idle_changes(first: Scene, second: Scene) -> None:
    """Raise InputError if two scenes differ only in things that neither uses, such as a mistyped material."""
    keys = [change.key for change in changes_between(first, second) if change.key != "name"]
    if keys and all(first.why_unused(key) and second.why_unused(key) for key in keys):
        raise InputError(f"The scenes would measure the same, since {second.why_unused(keys[0])}")
