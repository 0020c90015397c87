"""Searches for the settings that meet some targets, then checks the winner on seeds that it has not seen."""

import math
from collections.abc import Sequence
from itertools import count, takewhile
from typing import NamedTuple

from sim.core.definition import lay_out
from sim.errors import SceneError
from sim.lab.measure import statistics
from sim.lab.measure.piles import Findings, pile_tasks
from sim.lab.measure.procedure import Procedure, choose_procedure, known_metrics
from sim.lab.requests import Feedback, TuneRequest, require_count
from sim.lab.run.runner import Run, opened_run
from sim.lab.run.workers import Task
from sim.lab.subject import Subject
from sim.lab.tune import sampler
from sim.lab.tune.result import SearchResult
from sim.lab.tune.space import Search, Trial, parse_target, ranges_of, trial_key
from sim.scene import load

_FRESH_SEEDS = 1_000_000  # The seeds that check the winner start this far after those of the trials.
_MOST_TARGETS = 8


def tune(request: TuneRequest, feedback: Feedback) -> SearchResult:
    """Search for settings that meet a request's targets. All trials share their seeds, so luck favours none.

    Raises:
        InputError: if a parameter or the study cannot be used.
    """
    subject, trials, piles, seed = Subject.of(request.scene), request.trials, request.piles, request.seed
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
    with opened_run("tune", request, [subject], feedback, **search.flags(), bot=list(procedure.bots)) as run:
        tuner = _Tuner(run, search, procedure)
        checks: list[Task] = []
        with run.working(max(trials - len(tuner.trials), 0) * piles + check_piles):
            tuner.run_trials(trials)
            first = seed + piles + _FRESH_SEEDS
            checks = tuner.tasks_for(tuner.best(tuner.trials).settings, range(first, first + check_piles))
            run.start(checks)
            run.wait_for(checks)
    finished = tuner.all_finished()
    fresh = Findings(run.subjects[0], procedure, run.finished(checks))
    return SearchResult(
        run.interruption, search, finished, trials, tuner.best(finished) if finished else None, fresh
    )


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
            while number < total and (guides := sampler.guides_of(number, self._search.piles)) <= head:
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
        return trials[sampler.ranked(self._search, self._metrics, trials)[0]]

    def tasks_for(self, settings: dict[str, float], seeds: range) -> list[Task]:
        """Return a task for each seed with these settings, or none if together they make no valid scene."""
        try:
            return pile_tasks(settings, load.vary(self._scene, settings), seeds, self._procedure)
        except SceneError:
            return []

    def _start(self, number: int, guides: int) -> None:
        search = self._search
        others = [(self._started.get(each) or self.trials[each]).settings for each in range(guides, number)]
        settings = sampler.suggest(search, self._metrics, self.trials[:guides], others)
        tasks = self.tasks_for(settings, range(search.seed, search.seed + search.piles))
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
