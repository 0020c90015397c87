"""One scene's measured piles, and the tables that show them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sim.core.metrics import Metric
from sim.lab import statistics
from sim.lab.measuring import Pile
from sim.lab.procedure import Procedure, known_metrics, with_shares
from sim.lab.subject import Subject
from sim.lab.tables import NONE, Table, figure, seeds_of, shown
from sim.lab.toppling import UNITS

_CSV_TAIL = (
    "state_hash",
    "stalled",
    "first_to_fall",
    "weakest_tilt_bearing_deg",
    "weakest_knock_bearing_deg",
)


@dataclass(frozen=True)
class Findings:
    """The piles of one scene that have been measured, in the order of their seeds."""

    subject: Subject
    procedure: Procedure
    stored: list[Pile]

    @cached_property
    def piles(self) -> list[Pile]:
        """Each pile's figures, with the shares that a study from an earlier version lacks."""
        return [with_shares(self.subject.scene, pile) for pile in self.stored]

    @cached_property
    def known(self) -> Mapping[str, Metric]:
        """All the metrics of the scene."""
        return known_metrics(self.subject.scene, len(self.procedure.bots))

    @cached_property
    def measured(self) -> Mapping[str, Metric]:
        """The metrics for which at least one pile has a value."""
        return {name: metric for name, metric in self.known.items() if self.summary[name]["n"]}

    @cached_property
    def summary(self) -> dict[str, Any]:
        """How many piles were built and how many games stalled, and an estimate of each metric."""
        return statistics.summarise(self.piles, self.known)

    def to_dict(self) -> dict[str, Any]:
        """Return the scene's name, the bots, every pile and their summary, ready for JSON."""
        name, bots = self.subject.scene.name, list(self.procedure.bots)
        return {"scene": name, "bots": bots, "piles": self.piles, "summary": self.summary}

    @property
    def has_faults(self) -> bool:
        """Whether any pile was not built, had a game that stalled, or has a warning."""
        return any(not pile["built"] or pile["stalled"] or pile["warnings"] for pile in self.piles)

    def headline(self) -> str:
        """Return how many piles were built, who played, which are left out of the means, and any warning."""
        words = [f"{self.subject.source}: {self.summary['built']} of {len(self.piles)} piles built."]
        words += filter(None, [self.procedure.who_played()])
        if failed := [pile for pile in self.piles if not pile["built"]]:
            words.append(f"The means leave out {seeds_of(failed)}. {failed[0]['why_not']}")
        if stalled := [pile for pile in self.piles if pile["stalled"]]:
            words.append(f"The game stalled on {seeds_of(stalled)}, which the games' means leave out.")
        if warned := [pile for pile in self.piles if pile["warnings"]]:
            words.append(f"Warning for {seeds_of(warned)}: {' '.join(warned[0]['warnings'])}")
        return " ".join(words)

    def means(self) -> Table:
        """Return a table of each metric's mean and 95% interval."""
        rows = [[metric.label, *shown(self.summary[name])] for name, metric in self.measured.items()]
        return Table(
            ["", "Mean", "95% interval"], [["Share built", *shown(self.summary["built_share"])], *rows]
        )

    def by_pile(self) -> Table:
        """Return a table with a row of metrics for each pile."""

        def cell(pile: Pile, name: str) -> str:
            return "stalled" if pile["stalled"] and self.known[name].needs_bot else figure(pile[name])

        names = [name for name in self.known if name in self.measured or name in self.procedure.metrics]
        rows = [
            [pile["seed"], "yes" if pile["built"] else "no", *(cell(pile, name) for name in names)]
            for pile in self.piles
        ]
        return Table(["seed", "built", *names], rows)

    def first_falls(self) -> Table:
        """Return a table of each pile's weakest bearing, with the first piece to go and where it lay."""
        rows = []
        for pile in self.piles:
            for kind, unit in UNITS.items():
                if tests := pile.get(f"{kind}s"):
                    test = min(tests, key=lambda test: test["held"])
                    place = ", ".join(f"{round(mm)}" for mm in test["from_mm"] or ()) or NONE
                    held, bearing = f"{figure(test['held'])}{unit}", f"{test['bearing_deg']:g}°"
                    rows.append([pile["seed"], kind, held, bearing, test["first_to_fall"] or NONE, place])
        return Table(["Seed", "Test", "Holds", "Weakest towards", "First to fall", "From x, y, z (mm)"], rows)

    def csv_table(self) -> Table:
        """Return a table with a row of exact figures for each pile."""
        heads, bots = ["seed", "built", *self.known, *_CSV_TAIL], self.procedure.bot_column()
        return Table([*heads, *bots], [[*map(pile.get, heads), *bots.values()] for pile in self.piles])
