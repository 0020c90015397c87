"""Measures many piles of a scene, and compares them with another scene's."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sim.core.definition import lay_out, pile_metrics_of
from sim.errors import InputError
from sim.lab.measure.comparison import Comparison, compare
from sim.lab.measure.piles import Findings, pile_tasks
from sim.lab.measure.procedure import choose_procedure, compared_metrics
from sim.lab.requests import Feedback, StabilityRequest
from sim.lab.results import Block, DataTable, Json, LabResult
from sim.lab.run.runner import opened_run
from sim.lab.subject import Subject, changes_between
from sim.scene.schema import Scene


@dataclass(frozen=True)
class StabilityResult(LabResult):
    """The findings for one scene, or for two that are compared."""

    findings: Sequence[Findings]
    planned: int  # This many piles of each scene were asked for.

    @cached_property
    def comparison(self) -> Comparison | None:
        """How the second scene differs from the first in the metrics that were asked for, or None."""
        if len(self.findings) < 2:
            return None
        first, second = self.findings
        scenes = first.subject.scene, second.subject.scene
        asked, untested = compared_metrics(*scenes, first.procedure)
        return compare(first.piles, second.piles, asked, changes_between(*scenes), untested)

    def progress(self) -> tuple[int, int, str]:
        """Return the numbers of measured and planned piles."""
        return sum(len(each.piles) for each in self.findings), self.planned * len(self.findings), "piles"

    def blocks(self) -> list[Block]:
        """Return each scene's piles and means, then any comparison, and how to look at a pile."""
        blocks: list[Block] = []
        for each in self.findings:
            blocks += [each.by_pile(), each.first_falls(), each.headline(), each.means()]
        if comparison := self.comparison:
            blocks += [comparison.changed, *comparison.table(), "\n".join(comparison.verdicts)]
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
        return fields


def stability(request: StabilityRequest, feedback: Feedback) -> StabilityResult:
    """Build and measure a pile for each seed, of one scene or of two that are compared.

    Raises:
        InputError: if a parameter or the study cannot be used.
    """
    subjects = [Subject.of(each) for each in (request.scene, request.against) if each is not None]
    for subject in subjects:
        pile_metrics_of(subject.scene)
        lay_out(subject.scene)  # This finds a bad model before a study is made.
    if len({subject.scene.game for subject in subjects}) > 1:
        raise InputError("The scenes are of different games, so their piles cannot be compared.")
    _refuse_idle_changes(subjects[0].scene, subjects[-1].scene)
    procedure = choose_procedure(subjects[0].scene, request.metrics, request.bearings, request.bot)
    seeds = range(request.seed, request.seed + request.piles)
    with opened_run("stability", request, subjects, feedback, **procedure.flags(subjects[0].scene)) as run:
        tasks = [
            pile_tasks(number, subject.scene, seeds, procedure, with_structure=True)
            for number, subject in enumerate(run.subjects)
        ]
        # The tasks run seed by seed, so that an interruption leaves pairs to compare.
        run.finish([task for of_a_seed in zip(*tasks, strict=True) for task in of_a_seed])
    findings = [
        Findings(subject, procedure, run.finished(own))
        for subject, own in zip(run.subjects, tasks, strict=True)
    ]
    return StabilityResult(run.interruption, findings, request.piles)


def _refuse_idle_changes(first: Scene, second: Scene) -> None:
    """Raise InputError if two scenes differ only in things that neither uses, such as a mistyped material."""
    keys = [change.key for change in changes_between(first, second) if change.key != "name"]
    if keys and all(first.why_unused(key) and second.why_unused(key) for key in keys):
        raise InputError(f"The scenes would measure the same, since {second.why_unused(keys[0])}")
