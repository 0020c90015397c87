"""What a tuning search has found."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sim.lab import judging
from sim.lab.findings import Findings
from sim.lab.result import LabResult
from sim.lab.search import Search, Target, Trial
from sim.lab.tables import Block, Table, counted, figure, setting, shown
from sim.scene.load import vary
from sim.scene.save import save_scene
from sim.scene.schema import Scene


@dataclass(frozen=True)
class TuneResult(LabResult):
    """A search's trials, its best, and that one's figures on seeds which the search has not seen."""

    search: Search
    trials: Sequence[Trial]
    planned: int  # trials
    best: Trial | None  # None only if it was interrupted before any trial had finished
    fresh: Findings  # its subject is the scene before tuning

    @property
    def scene(self) -> Scene:
        """The scene with the best settings."""
        return vary(self.fresh.subject.scene, self.best.settings if self.best else {})

    @property
    def reached(self) -> bool:
        """Whether every target is reached."""
        return all(target["reached"] for target in self.targets)

    @cached_property
    def targets(self) -> list[dict[str, Any]]:
        """What was achieved of each target, ready for JSON."""
        return list(map(self._outcome, self.search.targets))

    @cached_property
    def trade_off(self) -> list[Trial]:
        """The trials among which a designer must choose, if the targets conflict."""
        return judging.trade_off(self.search.targets, self.fresh.known, self.trials)

    def save(self, out: Path) -> None:
        """Write the scene with the best settings as a TOML file."""
        comment = f"Made by tabletop tune for {', '.join(map(str, self.search.targets))}."
        comment += f" {self.fresh.procedure.who_played()}".rstrip()
        save_scene(
            self.scene,
            out,
            comment + "\nIt was interrupted: these are the best settings so far." * self.interrupted,
        )

    def progress(self) -> tuple[int, int, str]:
        """Return how many trials were finished, of how many."""
        return len(self.trials), max(self.planned, len(self.trials)), "trials"

    def blocks(self) -> list[Block]:
        """Return the best settings, what they achieved, and any trade-off."""
        if not self.best:
            return []
        ranks = {each["metric"]: each["importance"] for each in self.targets}
        keys = [
            [key, setting(self.best.settings[key]), *(_correlation(rank[key]) for rank in ranks.values())]
            for key in self.targets[0]["importance"]
        ]
        outcomes = [
            [str(target), *shown(self.fresh.summary[target.metric]), found["verdict"]]
            for target, found in zip(self.search.targets, self.targets, strict=True)
        ]
        blocks: list[Block] = [
            Table(["Key", "Best", *(f"Correlation with {metric}" for metric in ranks)], keys),
            f"After {counted(len(self.trials), 'trial')}, on {counted(len(self.fresh.piles), 'fresh pile')}:",
            Table(["Target", "Achieved", "95% interval", "Verdict"], outcomes),
        ]
        if note := self.fresh.headline() if self.fresh.has_faults else self.fresh.procedure.who_played():
            blocks.append(note)
        if stalled := sum(bool(trial.stalled) for trial in self.trials):
            blocks.append(f"Games stalled in {counted(stalled, 'trial')}, which rank last.")
        if self.trade_off:
            blocks.append(
                "The targets conflict in the trials so far. Among these, gaining on one loses on another:"
            )
            blocks.append(self.table_of(self.trade_off))
        return blocks

    def csv_table(self) -> Table:
        """Return a table with a row for each trial: its settings, its means and what they leave out."""
        keys, metrics = sorted(self.search.ranges), self.fresh.procedure.metrics
        rows = [
            [*map(each.settings.get, keys), *map(each.means.get, metrics), each.not_built, each.stalled]
            for each in self.trials
        ]
        bots = self.fresh.procedure.bot_column()
        return Table(
            [*keys, *metrics, "not_built", "stalled", *bots], [[*row, *bots.values()] for row in rows]
        )

    def table_of(self, trials: Sequence[Trial]) -> Table:
        """Return a table of some trials' settings and means."""
        keys, metrics = sorted(self.search.ranges), self.fresh.procedure.metrics
        rows = [
            [
                *(setting(trial.settings[key]) for key in keys),
                *(figure(trial.means[metric]) for metric in metrics),
                trial.not_built,
                trial.stalled,
            ]
            for trial in trials
        ]
        return Table([*keys, *metrics, "not built", "stalled"], rows)

    def _outcome(self, target: Target) -> dict[str, Any]:
        found, margin = self.fresh.summary[target.metric], self.fresh.known[target.metric].margin
        reached, verdict = (
            (False, "Interrupted before the best settings were checked in full.")
            if self.interrupted
            else judging.judge(target, self.trials, self.fresh)
        )
        if reached and self.trade_off and isinstance(target.value, str):
            verdict = "This is the best that was found, given the other targets."
        return {
            "metric": target.metric,
            "relation": target.relation,
            "target": target.value,
            "achieved": found["mean"],
            "interval": [found["low"], found["high"]],
            "in_search": self.best.means[target.metric] if self.best else None,
            "reached": reached,
            "verdict": verdict,
            "importance": judging.importance(self.trials, target.metric, margin),
        }

    def _fields(self) -> dict[str, Any]:
        first = self.targets[0]

        def entry(trial: Trial) -> dict[str, Any]:
            return {"mean": trial.means[first["metric"]], **trial.model_dump(exclude={"errors"})}

        return {
            "best": self.best.settings if self.best else {},
            **first,
            "targets": self.targets,
            "bots": list(self.fresh.procedure.bots),
            "warnings": list(dict.fromkeys(each for pile in self.fresh.piles for each in pile["warnings"])),
            "all_reached": self.reached,
            "fresh_piles": {key: self.fresh.summary[key] for key in ("built", "not_built", "stalled")},
            "trade_off": list(map(entry, self.trade_off)),
            "trials": len(self.trials),
            "history": list(map(entry, self.trials)),
        }


def _correlation(found: dict[str, Any]) -> str:
    return f"{found['correlation']:+.2f}, {'matters' if found['matters'] else 'could be chance'}"
