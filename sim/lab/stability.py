"""Measures many piles of a scene, and lays the findings out as tables."""

import csv
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sim.files import as_spreadsheet_text, written_atomically
from sim.lab import statistics
from sim.lab.metrics import METRICS, Pile, Trial, measure
from sim.lab.statistics import figure, shown
from sim.lab.workers import Spread
from sim.scene.resolve import resolve
from sim.scene.schema import DragonScene


class Table(NamedTuple):
    heads: list[str]
    rows: list[list[str]]


class Findings(NamedTuple):
    source: str  # the scene and its overrides, as a command line gives them
    scene: DragonScene
    piles: list[Pile]

    @property
    def metrics(self) -> list[str]:
        """Those that some pile has."""
        return [metric for metric in METRICS if statistics.values_of(self.piles, metric)]

    def as_json(self) -> dict[str, Any]:
        return {"scene": self.scene.name, "piles": self.piles, "summary": statistics.summarise(self.piles)}

    def by_pile(self) -> Table:
        metrics = self.metrics
        rows = [
            [
                str(pile["seed"]),
                "yes" if pile["built"] else "no",
                *(figure(pile[metric]) for metric in metrics),
            ]
            for pile in self.piles
        ]
        return Table(["seed", "built", *metrics], rows)

    def summary(self) -> Table:
        summary = statistics.summarise(self.piles)
        rows = [[METRICS[metric], *shown(summary[metric])] for metric in self.metrics]
        return Table(["", "Mean", "95% interval"], [["Share built", *shown(summary["built_share"])], *rows])

    def headline(self) -> str:
        failed = [pile for pile in self.piles if not pile["built"]]
        text = f"{self.source}: {len(self.piles) - len(failed)} of {len(self.piles)} piles built."
        return f"{text} The means leave out {len(failed)}. {failed[0]['why_not']}" if failed else text


def measure_piles(
    scene: DragonScene,
    seeds: Iterable[int],
    spread: Spread,
    metrics: Collection[str] = tuple(METRICS),
    bot: str | None = None,
    progress: Callable[[], object] = lambda: None,
) -> list[Pile]:
    layout, piles = resolve(scene), []
    for pile in spread(measure, [Trial(layout, seed, metrics, bot) for seed in seeds]):
        piles.append(pile)
        progress()
    return piles


def comparison(first: Findings, second: Findings) -> tuple[str, Table]:
    """The verdict in a sentence, and the differences."""
    found = statistics.compare(first.piles, second.piles)
    names = {"built": "Share built"} | METRICS
    rows = [
        [names[metric], *shown(change), f"{change['p']:.2g}", "yes" if change["differs"] else "no"]
        for metric, change in found["differences"].items()
    ]
    differing = ", ".join(metric for metric, change in found["differences"].items() if change["differs"])
    verdict = (
        f"The scenes really differ, in: {differing}." if differing else "These piles show no real difference."
    )
    return verdict, Table(["", "Second less first", "95% interval", "p", "Differs"], rows)


def write_csv(findings: Sequence[Findings], out: Path) -> None:
    columns = ["seed", "built", *METRICS, "state_hash"]
    with written_atomically(out) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["scene", *columns])
        for each in findings:
            source = as_spreadsheet_text(each.source)
            writer.writerows([source, *(pile[column] for column in columns)] for pile in each.piles)
