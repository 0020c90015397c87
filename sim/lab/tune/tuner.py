"""Searches for settings that meet some targets, holds a run-off, and checks the winner on fresh seeds.

The number of workers does not affect which trials are chosen.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import count, takewhile
from typing import Any, NamedTuple

from sim.core.definition import lay_out
from sim.engine import DEFAULT_ENGINE, Engine
from sim.errors import InputError, PileError, SceneError
from sim.lab.measure import statistics
from sim.lab.measure.piles import Findings, pile_tasks
from sim.lab.measure.procedure import Procedure, choose_procedure, known_metrics
from sim.lab.requests import ENGINE_KEY, Feedback, TuneRequest, require_count
from sim.lab.run.runner import Run, opened_run
from sim.lab.run.workers import Task
from sim.lab.subject import Subject
from sim.lab.tune import objective as objectives
from sim.lab.tune.objective import OBJECTIVE, Objective
from sim.lab.tune.ranking import Ranking
from sim.lab.tune.result import Finalist, SearchResult
from sim.lab.tune.space import Search, Settings, Trial, own_settings, parse_target, ranges_of, trial_key
from sim.lab.tune.suggestion import guides_of, suggest
from sim.lab.tune.surrogate import clearances_of
from sim.lab.varying import overrides_of
from sim.scene import load
from sim.scene.schema import Scene

_FRESH_SEEDS = 1_000_000  # The seeds that check the winner start this far after those of the trials.
_MOST_TARGETS = 8
_MANY_FALL = 0.05  # Once this share of the trials has fallen, the joints of the rest are worth their cost.
_MOST_FINALISTS = 8
_TRIALS_PER_FINALIST = 3  # This keeps a run-off from costing much more than its search.


def tune(request: TuneRequest, feedback: Feedback) -> SearchResult:
    """Search for settings that meet a request's targets.

    Raises:
        InputError: if a parameter or the study cannot be used.
    """
    subject, trials, piles = Subject.of(request.scene, request.engine), request.trials, request.piles
    check_piles = request.check_piles or 2 * piles
    require_count("--check-piles", check_piles, least=2)
    objective = Objective(request.objective) if callable(request.objective) else request.objective
    search, procedure = _planned(request, subject.scene, objective)
    lay_out(subject.scene)  # This finds a bad model before a study is made.
    flags = search.flags() | {"bot": list(procedure.bots)}
    flags |= {OBJECTIVE: objective.digest} if objective else {}
    engines = procedure.engines_for(subject.scene)
    # Pieces are played on the default engine, so a winner from another has to hold there too.
    confirms = bool(engines) and subject.engine != DEFAULT_ENGINE
    engines += [DEFAULT_ENGINE] * confirms
    with opened_run("tune", request, [subject], feedback, engines, **flags) as run:
        tuner = _Tuner(run, search, procedure, objective)
        checks: list[Task] = []
        confirmations: list[Task] = []
        batches = max(trials - len(tuner.trials), 0) + _finalists_of(trials) * _rounds_of(trials)
        with run.working(batches * piles + check_piles * (1 + confirms)):
            tuner.run_trials(trials)
            tuner.run_off()
            first = request.seed + piles + _FRESH_SEEDS
            winner, seeds = tuner.best(tuner.trials).settings, range(first, first + check_piles)
            checks = _with_joints(tuner.tasks_for(winner, seeds))
            confirmations = tuner.tasks_for(winner, seeds, DEFAULT_ENGINE) if confirms else []
            run.expect(len(checks) + len(confirmations))
            run.start([*checks, *confirmations])
            run.wait_for([*checks, *confirmations])
    finished, own = tuner.all_finished(), objectives.METRICS if objective else {}
    fresh = Findings(run.subjects[0], procedure, run.finished(checks), own)
    on_default = run.subjects[0].on_engine(DEFAULT_ENGINE)
    confirmation = Findings(on_default, procedure, run.finished(confirmations), own) if confirms else None
    best = tuner.best(finished) if finished else None
    return SearchResult(
        run.interruption, search, finished, trials, best, fresh, confirmation, tuner.finalists
    )


def _planned(request: TuneRequest, scene: Scene, objective: Objective | None) -> tuple[Search, Procedure]:
    """Return what a request is to search for and what it must measure, or raise InputError."""
    texts = [request.target] if isinstance(request.target, str) else request.target or []
    if not (texts or objective):
        raise InputError("Give a --target to search for, such as tilt_deg=max.")
    require_count("The number of targets", len(texts), least=0, most=_MOST_TARGETS)
    known = known_metrics(scene)
    names = [*known, OBJECTIVE] if objective else list(known)
    targets = [parse_target(text, names, request.tolerance) for text in texts]
    if objective and all(target.metric != OBJECTIVE for target in targets):
        targets.insert(0, parse_target(f"{OBJECTIVE}=max", names))
    ranges = ranges_of(request.vary, scene)
    search = Search(ranges=ranges, targets=tuple(targets), seed=request.seed, piles=request.piles)
    wanted = [target.metric for target in targets if target.metric in known]
    wanted += objective.metrics(known) if objective else []
    if not wanted:
        return search, Procedure((), request.bearings, ())
    return search, choose_procedure(scene, wanted, request.bearings, request.bot)


def _finalists_of(trials: int) -> int:
    """Return the most trials that a search of so many sends to its run-off."""
    return min(math.ceil(trials / _TRIALS_PER_FINALIST), _MOST_FINALISTS)


def _rounds_of(trials: int) -> int:
    """Return the most rounds of a run-off. Each costs about `piles` for each of the first finalists."""
    return math.ceil(math.log2(_finalists_of(trials)))


def _with_joints(tasks: Sequence[Task]) -> list[Task]:
    """Return some piles' tasks, of which the first also finds what rests on what."""
    return [*(task._replace(job=task.job._replace(with_structure=True)) for task in tasks[:1]), *tasks[1:]]


class _Started(NamedTuple):
    settings: Settings
    tasks: list[Task]


class _Tuner:
    """Runs independent trials in parallel, and records them in order."""

    def __init__(self, run: Run, search: Search, procedure: Procedure, objective: Objective | None) -> None:
        self._run, self._search, self._procedure, self._objective = run, search, procedure, objective
        self._scene = run.subjects[0].scene
        known = known_metrics(self._scene, len(procedure.bots))
        self._metrics = {name: known[name] for name in procedure.metrics}
        stored = takewhile(run.results.__contains__, map(trial_key, count()))
        self.trials = [Trial.model_validate(run.results[key]) for key in stored]
        self.finalists: list[Finalist] = []  # These are in the run-off's order, with its leader first.
        self._started: dict[int, _Started] = {}
        self._designs: dict[str, tuple[Scene, Settings]] = {}  # The objective needs these, by a task's key.
        if objective:
            self._metrics |= objectives.METRICS
            run.receive = self._with_objective

    def run_trials(self, total: int) -> None:
        """Run trials until there are `total` of them."""
        number = len(self.trials)
        for head in range(number, total):
            while number < total and (guides := guides_of(number, self._search.piles)) <= head:
                settings = self._suggestion(number, guides)
                fell = sum(bool(each.not_built) for each in self.trials[:guides])
                self._started[number] = self._start(settings, self._search.piles, fell > _MANY_FALL * guides)
                number += 1
            self._run.wait_for(self._started[head].tasks)
            self.trials.append(self._trial(self._started.pop(head), self._search.piles))
            self._run.study.add(trial_key(head), self.trials[-1].model_dump(mode="json"))

    def run_off(self) -> None:
        """Give further piles to the trials that only luck may have kept from the lead.

        This is successive halving: each round doubles their piles, and sends at most half of them on.
        """
        piles, most = self._search.piles, _finalists_of(len(self.trials))
        rivals = self._ranking(self.trials).close_to_the_best(self.trials, most)
        while len(rivals) > 1:
            piles, most = 2 * piles, math.ceil(most / 2)
            started = [self._start(trial.settings, piles) for trial in rivals]
            self._run.wait_for(task for each in started for task in each.tasks)
            measured = [self._trial(each, piles) for each in started]
            ranking = self._ranking(measured)
            leading = [Finalist(measured[place], piles) for place in ranking.order(measured)]
            self.finalists = leading + [each for each in self.finalists if each.trial not in rivals]
            rivals = ranking.close_to_the_best(measured, most)

    def all_finished(self) -> list[Trial]:
        """Return every finished trial, including any that finished out of order before an interruption."""
        ahead = self._started.values()
        whole = [each for each in ahead if len(self._run.finished(each.tasks)) == len(each.tasks)]
        return [*self.trials, *(self._trial(each, self._search.piles) for each in whole)]

    def best(self, trials: Sequence[Trial]) -> Trial:
        """Return the one of some trials that leads the run-off or, if there was none, that ranks first."""
        if self.finalists:
            return next(each for each in trials if each.settings == self.finalists[0].trial.settings)
        return trials[self._ranking(trials).order(trials)[0]]

    def tasks_for(self, settings: Settings, seeds: range, engine: Engine | None = None) -> list[Task]:
        """Return a task for each seed with these settings, or none if together they make no valid scene."""
        switch = {ENGINE_KEY: engine} if engine else {}
        try:
            scene = load.vary(self._scene, overrides_of(settings) | switch)
            tasks = pile_tasks({**settings, **switch}, scene, seeds, self._procedure)
        except (SceneError, PileError):
            return []
        if self._objective:
            self._designs |= {task.key: (scene, settings) for task in tasks}
        return tasks

    def _ranking(self, trials: Sequence[Trial]) -> Ranking:
        return Ranking(self._search, self._metrics, trials)

    def _suggestion(self, number: int, guides: int) -> Settings:
        """Return a trial's settings. The first is the scene as it stands, if the ranges allow that."""
        if not number and (own := own_settings(self._search.ranges, self._scene)):
            return own
        others = [(self._started.get(each) or self.trials[each]).settings for each in range(guides, number)]
        return suggest(self._search, self._metrics, self.trials[:guides], others)

    def _start(self, settings: Settings, piles: int, with_joints: bool = False) -> _Started:
        tasks = self.tasks_for(settings, range(self._search.seed, self._search.seed + piles))
        tasks = _with_joints(tasks) if with_joints else tasks
        takes_seed = self._objective and self._objective.takes_seed
        if tasks and not takes_seed and tasks[0].job.is_same_for_all_seeds:
            tasks = tasks[:1] * len(tasks)
        self._run.start(tasks)
        return _Started(settings, tasks)

    def _with_objective(self, key: str, pile: Mapping[str, Any]) -> dict[str, Any]:
        assert self._objective, "this hook is set only if there is one"
        return {**pile, OBJECTIVE: self._objective.value(pile, *self._designs.pop(key))}

    def _trial(self, started: _Started, planned: int) -> Trial:
        piles = self._run.finished(started.tasks)
        summary = statistics.summarise(piles, self._metrics)
        values = {name: statistics.values_of(piles, name) for name in self._metrics}
        return Trial(
            settings=started.settings,
            means={name: summary.metrics[name]["mean"] for name in values},
            errors={
                name: statistics.deviation_of(each, self._metrics[name]) / math.sqrt(len(each))
                for name, each in values.items()
                if len(each) > 1
            },
            clearances=clearances_of(piles[0].get("structure", {}).get("joints", ()) if piles else ()),
            not_built=planned - summary.built,
            stalled=summary.stalled,
        )
