"""The result of a search: whether each target is reached, which keys matter, and any trade-off."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypedDict

import numpy as np

from sim.core.metrics import Metric
from sim.engine import ENGINE_TITLES, Engine
from sim.lab.measure import statistics
from sim.lab.measure.piles import Findings
from sim.lab.results import Block, DataTable, Json, LabResult, counted, engine_line, figure, setting, shown
from sim.lab.tune.space import Search, Target, Trial
from sim.lab.varying import overrides_of
from sim.scene.load import save_scene, vary
from sim.scene.schema import Scene

_MOST_FAILED = 0.1  # No target is reached if more than this share of the fresh piles fail.
# A spread under this share of a metric's margin is ignored, since solver error can correlate with a key.
_NOISE = 0.01


class Importance(TypedDict):
    """A key's rank correlation with a metric across the trials, and whether it is significant."""

    correlation: float
    matters: bool


class TargetOutcome(TypedDict):
    """What the best settings achieve of one target."""

    metric: str
    relation: str
    target: float | str
    achieved: float | None  # This is the mean on fresh seeds.
    interval: list[float | None]
    in_search: float | None  # This is the mean on the seeds that the trials share.
    reached: bool
    verdict: str
    importance: dict[str, Importance]


class Finalist(NamedTuple):
    """A trial in the run-off, with its figures on all the piles that it had when it won or dropped out."""

    trial: Trial
    piles: int


@dataclass(frozen=True)
class SearchResult(LabResult):
    """A search's trials, the best of them, and its figures on fresh seeds that no trial used."""

    search: Search
    trials: Sequence[Trial]
    planned: int  # This many trials were asked for.
    best: Trial | None  # This is None only if the search was interrupted before any trial had finished.
    # These are the best settings' piles on fresh seeds, but their subject is the untuned scene.
    fresh: Findings
    confirmation: Findings | None = None  # These are the same on the default engine, if that is another.
    run_off: Sequence[Finalist] = ()  # The winner is first. There are none if no trial came close to it.

    @property
    def scene(self) -> Scene:
        """The scene with the best settings."""
        return vary(self.fresh.subject.scene, overrides_of(self.best.settings) if self.best else {})

    @property
    def reached(self) -> bool:
        """Whether every target is reached."""
        return all(target["reached"] for target in self.targets)

    @cached_property
    def targets(self) -> list[TargetOutcome]:
        """What was achieved of each target, ready for JSON."""
        return list(map(self._outcome, self.search.targets))

    @cached_property
    def trade_off(self) -> list[Trial]:
        """The trials on the Pareto front, if the targets conflict."""
        return _trade_off(self.search.targets, self.fresh.known, self.trials)

    def save(self, out: Path) -> None:
        """Write the scene with the best settings as a TOML file."""
        comment = f"Made by tabletop tune for {', '.join(map(str, self.search.targets))}."
        comment += f" {engine_line(self.engines)} {self.fresh.who_played}".rstrip()
        save_scene(
            self.scene,
            out,
            comment + "\nIt was interrupted: these are the best settings so far." * self.interrupted,
        )

    @property
    def engines(self) -> list[Engine]:
        """The engine of the search, and of any confirmation."""
        return [each.subject.engine for each in (self.fresh, self.confirmation) if each]

    def progress(self) -> tuple[int, int, str]:
        """Return the numbers of finished and planned trials."""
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
            [str(target), *shown(self.fresh.summary.metrics[target.metric]), found["verdict"]]
            for target, found in zip(self.search.targets, self.targets, strict=True)
        ]
        blocks: list[Block] = [
            DataTable(["Key", "Best", *(f"Correlation with {metric}" for metric in ranks)], keys),
            f"After {counted(len(self.trials), 'trial')}, on {counted(len(self.fresh.piles), 'fresh pile')}:",
            DataTable(["Target", "Achieved", "95% interval", "Verdict"], outcomes),
        ]
        if note := self.fresh.headline() if self.fresh.has_faults else self.fresh.who_played:
            blocks.append(note)
        if not self.fresh.procedure.engines_for(self.fresh.subject.scene):
            blocks.append("These figures needed no simulation, so they are the same on either engine.")
        if other := self.confirmation:
            again = [
                [str(target), *shown(other.summary.metrics[target.metric]), _judge(target, None, other)[1]]
                for target in self.search.targets
            ]
            blocks.append(f"The same settings and seeds on {ENGINE_TITLES[other.subject.engine]}:")
            blocks.append(DataTable(["Target", "Achieved", "95% interval", "Verdict"], again))
            blocks += [other.headline()] * other.has_faults
        if stalled := sum(bool(trial.stalled) for trial in self.trials):
            blocks.append(f"Games stalled in {counted(stalled, 'trial')}, which rank last.")
        if self.run_off:
            heads, rows = self.table_of([each.trial for each in self.run_off])
            blocks.append("These trials were too close to call, so further piles chose the first of them:")
            piles = [[*row, each.piles] for row, each in zip(rows, self.run_off, strict=True)]
            blocks.append(DataTable([*heads, "piles"], piles))
        if self.trade_off:
            blocks.append(
                "The targets conflict in the trials so far. Among these, gaining on one loses on another:"
            )
            blocks.append(self.table_of(self.trade_off))
        return blocks

    def csv_table(self) -> DataTable:
        """Return a table with a row for each trial: its settings, its means and what they leave out."""
        keys, metrics = sorted(self.search.ranges), self._measured
        rows = [
            [*map(each.settings.get, keys), *map(each.means.get, metrics), each.not_built, each.stalled]
            for each in self.trials
        ]
        return self.fresh.with_origin(DataTable([*keys, *metrics, "not_built", "stalled"], rows))

    def table_of(self, trials: Sequence[Trial]) -> DataTable:
        """Return a table of some trials' settings and means."""
        keys, metrics = sorted(self.search.ranges), self._measured
        rows = [
            [
                *(setting(trial.settings[key]) for key in keys),
                *(figure(trial.means[metric]) for metric in metrics),
                trial.not_built,
                trial.stalled,
            ]
            for trial in trials
        ]
        return DataTable([*keys, *metrics, "not built", "stalled"], rows)

    @property
    def _measured(self) -> list[str]:
        return [*self.fresh.procedure.metrics, *self.fresh.own_metrics]

    def _outcome(self, target: Target) -> TargetOutcome:
        found, margin = self.fresh.summary.metrics[target.metric], self.fresh.known[target.metric].margin
        reached, verdict = (
            (False, "Interrupted before the best settings were checked in full.")
            if self.interrupted
            else _judge(target, self.trials, self.fresh)
        )
        if reached and self.trade_off and isinstance(target.value, str):
            verdict = "This is the best that was found, given the other targets."
        if reached and (other := self.confirmation):
            reached, there = _judge(target, None, other)
            ours, theirs = (ENGINE_TITLES[engine] for engine in self.engines)
            if not reached:
                verdict = f"Reached on {ours}, but {theirs} does not confirm it. {there}"
        return {
            "metric": target.metric,
            "relation": target.relation,
            "target": target.value,
            "achieved": found["mean"],
            "interval": [found["low"], found["high"]],
            "in_search": self.best.means[target.metric] if self.best else None,
            "reached": reached,
            "verdict": verdict,
            "importance": _importance(self.trials, target.metric, margin),
        }

    def _confirmed(self) -> Json | None:
        """Return what the best settings achieve on the default engine, if the search ran on another."""
        if not (other := self.confirmation):
            return None
        targets = []
        for target in self.search.targets:
            found, (reached, verdict) = other.summary.metrics[target.metric], _judge(target, None, other)
            figures = {"achieved": found["mean"], "interval": [found["low"], found["high"]]}
            targets.append({"metric": target.metric, **figures, "reached": reached, "verdict": verdict})
        reached = not self.interrupted and all(each["reached"] for each in targets)
        return {"engine": other.subject.engine, "targets": targets, "all_reached": reached}

    def _fields(self) -> Json:
        first = self.targets[0]

        def entry(trial: Trial) -> Json:
            return {
                "mean": trial.means[first["metric"]],
                **trial.model_dump(exclude={"errors", "clearances"}),
            }

        return {
            "best": self.best.settings if self.best else {},
            **first,
            "targets": self.targets,
            "bots": list(self.fresh.procedure.bots),
            "warnings": list(dict.fromkeys(each for pile in self.fresh.piles for each in pile["warnings"])),
            "all_reached": self.reached,
            "fresh_piles": {
                key: getattr(self.fresh.summary, key) for key in ("built", "not_built", "stalled")
            },
            "confirmation": self._confirmed(),
            "run_off": [entry(trial) | {"piles": piles} for trial, piles in self.run_off],
            "trade_off": list(map(entry, self.trade_off)),
            "trials": len(self.trials),
            "history": list(map(entry, self.trials)),
        }


def _correlation(found: Importance) -> str:
    return f"{found['correlation']:+.2f}, {'matters' if found['matters'] else 'could be chance'}"


def _judge(target: Target, trials: Sequence[Trial] | None, fresh: Findings) -> tuple[bool, str]:
    """Return whether fresh piles show a target to be reached, and a sentence that says why or why not.

    A value or a bound is reached only if the whole 95% interval meets it, so fewer piles make that harder.
    `trials` is None if they ran on another engine, and so say nothing of what this one could reach.
    """
    name, summary = target.metric, fresh.summary
    metric, found = fresh.known[name], summary.metrics[name]
    means = [mean for trial in trials or () if (mean := trial.means[name]) is not None and not trial.failed]
    if found["n"] < (2 if trials is None else min(2, summary.built - summary.stalled)):
        return False, f"Target missed: {name} could be measured on {counted(found['n'], 'fresh pile')}."
    if trials is not None and not means:
        return False, "Target unreachable: every trial had a pile that was not built, or a game that stalled."
    if (failed := summary.not_built + summary.stalled) > _MOST_FAILED * summary.piles:
        return False, f"Target missed: {failed} of {summary.piles} fresh piles were not built, or stalled."
    if not (span := target.span(metric)):
        if trials is None:
            return True, "The piles stand here too. Other settings were not tried on this engine."
        tried = counted(len(trials), "trial")
        return True, f"This is the {'least' if target.value == 'min' else 'most'} that {tried} found."
    low, high = span
    wanted = f"{figure(low)} to {figure(high)}" if target.relation == "=" else "the bound"
    mean, least, most = found["mean"], found["low"], found["high"]
    assert not (mean is None or least is None or most is None), "two or more fresh piles have a value"
    if low <= least and most <= high:
        return True, f"Target reached: the whole interval is within {wanted}."
    miss = target.miss(mean, metric)
    if miss > 0 and means and (max(means) < low or min(means) > high):
        given = f"the trials gave {figure(min(means))} to {figure(max(means))}"
        return False, f"Target unreachable in these ranges: {given}. Widen them, or vary other keys."
    if most < low or high < least:
        return False, f"Target missed: the whole interval is outside {wanted}."
    deviation = statistics.deviation_of(statistics.values_of(fresh.piles, name), metric)
    needed = statistics.advised(statistics.count_to_resolve(abs(miss), deviation), summary.piles)
    advice = f"About {needed:,} --check-piles would settle it."
    return False, f"Inconclusive: the interval is partly outside {wanted}. {advice}"


def _importance(trials: Sequence[Trial], metric: str, margin: float) -> dict[str, Importance]:
    """Return each key's rank correlation with a metric across the trials, the strongest first."""
    from scipy import stats  # This is slow to import, and the API always loads this module.

    usable = [trial for trial in trials if trial.means[metric] is not None]
    means = [trial.means[metric] or 0 for trial in usable]
    found: dict[str, Importance] = {}
    for key in trials[0].settings if trials else ():
        values = [trial.settings[key] for trial in usable]
        enough = len(usable) > 2 and np.ptp(values) > 0 and np.ptp(means) > _NOISE * margin
        correlation, p = map(float, stats.spearmanr(values, means)) if enough else (0.0, 1.0)
        found[key] = {"correlation": correlation, "matters": len(usable) > 4 and p < 1 - statistics.LEVEL}
    return dict(sorted(found.items(), key=lambda item: -abs(item[1]["correlation"])))


def _trade_off(
    targets: Sequence[Target], metrics: Mapping[str, Metric], trials: Sequence[Trial]
) -> list[Trial]:
    """Return the Pareto front of the trials, or nothing if one trial is best on every target.

    They come in order of the first target, the best first. Trials that meet a value or a bound tie on it.
    """

    def shortfall(trial: Trial, target: Target) -> float:
        miss = target.miss(trial.means[target.metric], metrics[target.metric])
        return miss if isinstance(target.value, str) else max(miss, 0)

    sound = {tuple(shortfall(trial, each) for each in targets): trial for trial in trials if not trial.failed}
    front: list[tuple[float, ...]] = []
    for shortfalls in sorted(sound):
        if not any(np.less_equal(better, shortfalls).all() for better in front):
            front.append(shortfalls)
    return [sound[shortfalls] for shortfalls in front] if len(front) > 1 else []
