"""Searches for settings that meet some targets, then checks the winner on fresh seeds.

The number of workers does not affect which trials are chosen.
"""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count, takewhile
from statistics import fmean
from typing import NamedTuple

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from scipy.interpolate import RBFInterpolator
from scipy.spatial import KDTree
from scipy.stats import qmc

from sim.core.definition import lay_out
from sim.core.metrics import Metric
from sim.engine import DEFAULT_ENGINE
from sim.engine.geometry import Array
from sim.errors import SceneError
from sim.lab.measure import statistics
from sim.lab.measure.piles import Findings, pile_tasks
from sim.lab.measure.procedure import Procedure, choose_procedure, known_metrics
from sim.lab.requests import ENGINE_KEY, Feedback, TuneRequest, require_count
from sim.lab.run.runner import Run, opened_run
from sim.lab.run.workers import Task
from sim.lab.subject import Subject
from sim.lab.tune.result import SearchResult
from sim.lab.tune.space import Search, Trial, parse_target, ranges_of, trial_key
from sim.scene import load

_FRESH_SEEDS = 1_000_000  # The seeds that check the winner start this far after those of the trials.
_MOST_TARGETS = 8

Settings = dict[str, float]

# Enough trials run in parallel to make this many piles, up to this many trials.
_PILES_AT_ONCE, _MOST_AT_ONCE = 16, 8
_FEWEST_GUIDES = 4  # With fewer finished trials than this, there is too little data to guide the search.
# The surrogate model scores this many random candidates, each from at most this many nearest trials.
_CANDIDATES, _NEIGHBOURS = 1000, 50
_SMOOTHING = 0.01  # Smoothing keeps the surrogate model from fitting each trial's noise.
# A trial should clear a bound by this many standard errors, or fresh piles could not confirm it.
_CUSHION = 2


def tune(request: TuneRequest, feedback: Feedback) -> SearchResult:
    """Search for settings that meet a request's targets. All trials share their seeds, so luck favours none.

    Raises:
        InputError: if a parameter or the study cannot be used.
    """
    subject, trials, piles, seed = (
        Subject.of(request.scene, request.engine),
        request.trials,
        request.piles,
        request.seed,
    )
    check_piles = request.check_piles or 2 * piles
    targets = [request.target] if isinstance(request.target, str) else request.target
    require_count("--check-piles", check_piles, least=2)
    require_count("The number of targets", len(targets), most=_MOST_TARGETS)
    goals = tuple(parse_target(text, known_metrics(subject.scene), request.tolerance) for text in targets)
    search = Search(ranges=ranges_of(request.vary, subject.scene), targets=goals, seed=seed, piles=piles)
    procedure = choose_procedure(
        subject.scene, [goal.metric for goal in goals], request.bearings, request.bot
    )
    lay_out(subject.scene)  # This finds a bad model before a study is made.
    flags, engines = search.flags() | {"bot": list(procedure.bots)}, procedure.engines_for(subject.scene)
    # Pieces are played on the default engine, so a winner from another has to hold there too.
    confirms = bool(engines) and subject.engine != DEFAULT_ENGINE
    engines += [DEFAULT_ENGINE] * confirms
    with opened_run("tune", request, [subject], feedback, engines, **flags) as run:
        tuner = _Tuner(run, search, procedure)
        checks: list[Task] = []
        confirmations: list[Task] = []
        with run.working(max(trials - len(tuner.trials), 0) * piles + check_piles * (1 + confirms)):
            tuner.run_trials(trials)
            first = seed + piles + _FRESH_SEEDS
            winner, seeds = tuner.best(tuner.trials).settings, range(first, first + check_piles)
            checks = tuner.tasks_for(winner, seeds)
            confirmations = tuner.tasks_for(winner | {ENGINE_KEY: DEFAULT_ENGINE}, seeds) if confirms else []
            run.start([*checks, *confirmations])
            run.wait_for([*checks, *confirmations])
    finished = tuner.all_finished()
    fresh = Findings(run.subjects[0], procedure, run.finished(checks))
    on_default = run.subjects[0].on_engine(DEFAULT_ENGINE)
    confirmation = Findings(on_default, procedure, run.finished(confirmations)) if confirms else None
    best = tuner.best(finished) if finished else None
    return SearchResult(run.interruption, search, finished, trials, best, fresh, confirmation)


class _Started(NamedTuple):
    settings: dict[str, float]
    tasks: list[Task]


class _Tuner:
    """Runs independent trials in parallel, and records them in order."""

    def __init__(self, run: Run, search: Search, procedure: Procedure) -> None:
        self._run, self._search, self._procedure = run, search, procedure
        self._scene = run.subjects[0].scene
        self._metrics = known_metrics(self._scene, len(procedure.bots))
        stored = takewhile(run.results.__contains__, map(trial_key, count()))
        self.trials = [Trial.model_validate(run.results[key]) for key in stored]
        self._started: dict[int, _Started] = {}

    def run_trials(self, total: int) -> None:
        """Run trials until there are `total` of them."""
        number = len(self.trials)
        for head in range(number, total):
            while number < total and (guides := guides_of(number, self._search.piles)) <= head:
                self._start(number, guides)
                number += 1
            self._run.wait_for(self._started[head].tasks)
            self.trials.append(self._trial(self._started[head]))
            self._run.study.add(trial_key(head), self.trials[-1].model_dump(mode="json"))

    def all_finished(self) -> list[Trial]:
        """Return every finished trial, including any that finished out of order before an interruption."""
        ahead = [started for number, started in self._started.items() if number >= len(self.trials)]
        whole = [each for each in ahead if len(self._run.finished(each.tasks)) == len(each.tasks)]
        return [*self.trials, *map(self._trial, whole)]

    def best(self, trials: Sequence[Trial]) -> Trial:
        """Return the best of one or more trials."""
        return trials[ranked(self._search, self._metrics, trials)[0]]

    def tasks_for(self, settings: Mapping[str, object], seeds: range) -> list[Task]:
        """Return a task for each seed with these settings, or none if together they make no valid scene."""
        try:
            return pile_tasks(settings, load.vary(self._scene, settings), seeds, self._procedure)
        except SceneError:
            return []

    def _start(self, number: int, guides: int) -> None:
        search = self._search
        others = [(self._started.get(each) or self.trials[each]).settings for each in range(guides, number)]
        settings = suggest(search, self._metrics, self.trials[:guides], others)
        tasks = self.tasks_for(settings, range(search.seed, search.seed + search.piles))
        if tasks and tasks[0].job.is_same_for_all_seeds:
            tasks = tasks[:1] * len(tasks)
        self._started[number] = _Started(settings, tasks)
        self._run.start(tasks)

    def _trial(self, started: _Started) -> Trial:
        piles = self._run.finished(started.tasks)
        summary = statistics.summarise(piles, {name: self._metrics[name] for name in self._procedure.metrics})
        values = {name: statistics.values_of(piles, name) for name in self._procedure.metrics}
        return Trial(
            settings=started.settings,
            means={name: summary.metrics[name]["mean"] for name in values},
            errors={
                name: statistics.deviation_of(each, self._metrics[name]) / math.sqrt(len(each))
                for name, each in values.items()
                if len(each) > 1
            },
            not_built=self._search.piles - summary.built,
            stalled=summary.stalled,
        )


def guides_of(number: int, piles: int) -> int:
    """Return how many of the first trials guide a trial. It waits for them, and is chosen from them."""
    at_once = min(max(math.ceil(_PILES_AT_ONCE / piles), 2), _MOST_AT_ONCE)
    guides = number - max(at_once - 1, number // 3)
    return guides if guides >= _FEWEST_GUIDES else 0


def ranked(search: Search, metrics: Mapping[str, Metric], trials: Sequence[Trial]) -> list[int]:
    """Return the trials' numbers, the best first.

    Failed seeds count most, then missed values and bounds, then "min" and "max", then room to spare.
    Unlike metrics are added in units of their margins.
    """
    cushions = {
        target: _CUSHION
        * fmean([each.errors[target.metric] for each in trials if target.metric in each.errors] or [0])
        for target in search.targets
        if target.relation != "="
    }

    def badness(number: int) -> tuple[float, ...]:
        trial, misses, extremes = trials[number], [-math.inf], 0.0
        for target in search.targets:
            metric = metrics[target.metric]
            miss = (target.miss(trial.means[target.metric], metric) + cushions.get(target, 0)) / metric.margin
            if target.span(metric):
                misses.append(miss)
            else:
                extremes += miss
        return trial.failed, sum(max(miss, 0) for miss in misses), extremes, max(misses)

    return sorted(range(len(trials)), key=badness)


def suggest(
    search: Search, metrics: Mapping[str, Metric], guides: Sequence[Trial], others: Sequence[Settings]
) -> Settings:
    """Return the next trial's settings, given its guides and the settings of the other earlier trials.

    With no guides, a Halton sequence spreads the trials evenly. Otherwise two methods alternate: a
    surrogate model of radial basis functions homes in on the targets, and Optuna's TPE sampler explores.
    """
    number = len(guides) + len(others)
    if not guides:
        return _settings_at(search, qmc.Halton(len(search.ranges), rng=search.seed).random(number + 1)[-1])
    seed = (search.seed * 1000 + number) % 2**32
    if number % 2:
        with suppress(ValueError):  # The fit fails if the guides are too few, or are collinear.
            return _fitted(search, metrics, guides, others, seed)
    return _explored(search, ranked(search, metrics, guides), guides, others, seed)


def _settings_at(search: Search, fractions: Array) -> Settings:
    keys = sorted(search.ranges)
    return {key: search.ranges[key].at(part) for key, part in zip(keys, fractions.tolist(), strict=True)}


def _fitted(
    search: Search,
    metrics: Mapping[str, Metric],
    guides: Sequence[Trial],
    others: Sequence[Settings],
    seed: int,
) -> Settings:
    """Return the untried settings that a surrogate model, fitted to the guides' means, ranks best."""

    def scaled(points: Sequence[Settings]) -> Array:
        spans = sorted(search.ranges.items())
        return np.array([[each[key] / (span.high - span.low) for key, span in spans] for each in points])

    tried, names = [*(trial.settings for trial in guides), *others], list(guides[0].means)
    randoms = np.random.default_rng(seed).random((_CANDIDATES, len(search.ranges)))
    candidates = [each for fractions in randoms if (each := _settings_at(search, fractions)) not in tried]
    sound = [trial for trial in guides if None not in trial.means.values()]
    if not (candidates and sound):
        raise ValueError("there is nothing to fit")
    means = [[trial.means[name] for name in names] for trial in sound]
    surface = RBFInterpolator(scaled([trial.settings for trial in sound]), means, _NEIGHBOURS, _SMOOTHING)
    places = scaled(candidates)
    # Each candidate is assumed to fail as often as its nearest guide did.
    _, nearest = KDTree(scaled(tried[: len(guides)])).query(places)
    expected = [
        Trial(settings=settings, means=dict(zip(names, row, strict=True)), not_built=guides[guide].failed)
        for settings, row, guide in zip(candidates, surface(places).tolist(), nearest, strict=True)
    ]
    best = next(each for each in ranked(search, metrics, [*guides, *expected]) if each >= len(guides))
    return candidates[best - len(guides)]


def _explored(
    search: Search, order: Sequence[int], guides: Sequence[Trial], others: Sequence[Settings], seed: int
) -> Settings:
    """Return the settings that TPE picks from the guides' ranks, away from the unfinished trials."""
    space: dict[str, BaseDistribution] = {
        key: IntDistribution(int(span.low), int(span.high), step=span.step)
        if span.step
        else FloatDistribution(span.low, span.high)
        for key, span in sorted(search.ranges.items())
    }
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)  # Optuna would otherwise log each new study.
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(n_startup_trials=0, seed=seed))
    optuna.logging.set_verbosity(verbosity)
    trial = partial(optuna.trial.create_trial, distributions=space)
    ranks = np.argsort(order).tolist()
    study.add_trials(
        trial(params=each.settings, value=rank) for each, rank in zip(guides, ranks, strict=True)
    )
    study.add_trials(trial(params=settings, state=optuna.trial.TrialState.RUNNING) for settings in others)
    return {key: search.ranges[key].rounded(value) for key, value in study.ask(space).params.items()}
