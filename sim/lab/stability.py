"""Measures many piles of a scene, and lays the findings out as tables."""

import csv
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sim import registry
from sim.core.definition import lay_out
from sim.core.metrics import Metric, Pile, PileJob, PileMetrics
from sim.errors import InputError
from sim.files.writing import as_spreadsheet_text, written_atomically
from sim.lab import statistics
from sim.lab.statistics import figure, shown
from sim.lab.workers import ParallelMap
from sim.scene.schema import Scene


def metrics_of(scene: Scene) -> PileMetrics:
    """Return the metrics of a scene's game.

    Raises:
        InputError: if the game has none.
    """
    if metrics := registry.definition(scene.game).metrics:
        return metrics
    raise InputError(
        f"{scene.name} is a {scene.game} scene, with no pile to build. Use simulate or autoplay."
    )


class TextTable(NamedTuple):
    """Headings and rows of text, for the terminal or a report."""

    heads: list[str]
    rows: list[list[str]]


class Findings(NamedTuple):
    """One scene's measured piles, and the tables that show them."""

    source: str  # the scene and its overrides, as a command line gives them
    scene: Scene
    piles: list[Pile]

    @property
    def known(self) -> Mapping[str, Metric]:
        """All the metrics of the scene's game."""
        return metrics_of(self.scene).known

    @property
    def metrics(self) -> list[str]:
        """The names of the metrics for which at least one pile has a value."""
        return [metric for metric in self.known if statistics.values_of(self.piles, metric)]

    def as_json(self) -> dict[str, Any]:
        """Return the scene's name, every pile and their summary, ready for JSON."""
        return {
            "scene": self.scene.name,
            "piles": self.piles,
            "summary": statistics.summarise(self.piles, self.known),
        }

    def by_pile(self) -> TextTable:
        """Return a table with a row of metrics for each pile."""
        metrics = self.metrics
        rows = [
            [
                str(pile["seed"]),
                "yes" if pile["built"] else "no",
                *(figure(pile[metric]) for metric in metrics),
            ]
            for pile in self.piles
        ]
        return TextTable(["seed", "built", *metrics], rows)

    def summary(self) -> TextTable:
        """Return a table of each metric's mean and 95% interval."""
        summary = statistics.summarise(self.piles, self.known)
        rows = [[self.known[metric].label, *shown(summary[metric])] for metric in self.metrics]
        return TextTable(
            ["", "Mean", "95% interval"], [["Share built", *shown(summary["built_share"])], *rows]
        )

    def headline(self) -> str:
        """Return a line that says how many piles were built, and why the first failure was not."""
        failed = [pile for pile in self.piles if not pile["built"]]
        text = f"{self.source}: {len(self.piles) - len(failed)} of {len(self.piles)} piles built."
        return f"{text} The means leave out {len(failed)}. {failed[0]['why_not']}" if failed else text


def measure_piles(
    scene: Scene,
    seeds: Iterable[int],
    parallel_map: ParallelMap,
    metrics: Collection[str] | None = None,
    bot: str | None = None,
    progress: Callable[[], object] = lambda: None,
) -> list[Pile]:
    """Build a pile for each seed in parallel, and return their measurements in the seeds' order.

    With no `metrics`, all of the game's are asked for.
    """
    layout, (known, measure), piles = lay_out(scene), metrics_of(scene), []
    for pile in parallel_map(
        measure, [PileJob(layout, seed, metrics or tuple(known), bot) for seed in seeds]
    ):
        piles.append(pile)
        progress()
    return piles


def comparison(first: Findings, second: Findings) -> tuple[str, TextTable]:
    """Compare two scenes' findings, and return the verdict in a sentence and a table of differences."""
    found = statistics.compare(first.piles, second.piles, first.known)
    names = {"built": "Share built"} | {name: metric.label for name, metric in first.known.items()}
    rows = [
        [names[metric], *shown(change), f"{change['p']:.2g}", "yes" if change["differs"] else "no"]
        for metric, change in found["differences"].items()
    ]
    differing = ", ".join(metric for metric, change in found["differences"].items() if change["differs"])
    verdict = (
        f"The scenes really differ, in: {differing}." if differing else "These piles show no real difference."
    )
    return verdict, TextTable(["", "Second less first", "95% interval", "p", "Differs"], rows)


def write_csv(findings: Sequence[Findings], out: Path) -> None:
    """Write a CSV file with a row for each pile of each scene."""
    columns = ["seed", "built", *findings[0].known, "state_hash"]
    with written_atomically(out) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["scene", *columns])
        for each in findings:
            source = as_spreadsheet_text(each.source)
            writer.writerows([source, *(pile[column] for column in columns)] for pile in each.piles)
