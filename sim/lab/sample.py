"""The piles of one or two scenes on a growing run of seeds, with any repeats on the other engine."""

from collections.abc import Sequence
from typing import Any

from sim.engine import other_engine
from sim.lab.measure.piles import Findings, cross_check_tasks, pile_tasks
from sim.lab.measure.procedure import Procedure
from sim.lab.measure.statistics import Method
from sim.lab.run.pile_cache import PileCache
from sim.lab.run.runner import Run
from sim.lab.run.workers import Task

_SEEDS_AHEAD = 32


class Sample:
    """Measures a run's scenes seed by seed, so that whenever it is stopped there are pairs to compare."""

    def __init__(
        self, run: Run, first_seed: int, procedure: Procedure, repeated: Procedure | None, method: Method
    ) -> None:
        """Take, in `repeated`, what is to be measured again on the other engine, if anything."""
        self.run = run
        self.size = 0  # The findings are of this many seeds.
        self._first_seed, self._method = first_seed, method
        self._series = [(subject, procedure) for subject in run.subjects]
        if repeated:
            for subject in run.subjects:
                other = subject._replace(scene=subject.scene.on_engine(other_engine(subject.engine)))
                self._series.append((other, repeated))
        self._by_seed: list[Sequence[Task]] = []  # Each seed has a task for each series.
        self._caches: dict[str, PileCache] = {}  # These are by the keys of the tasks that they are to keep.
        self._recalled: set[str] = set()
        run.receive = self._cached

    @property
    def recalled(self) -> int:
        """The number of the baseline's piles that an earlier command had measured."""
        return sum(tasks[0].key in self._recalled for tasks in self._by_seed[: self.size])

    def take(self, piles: int) -> None:
        """Measure a fixed number of seeds, unless interrupted."""
        self.size = piles
        self.run.finish(self._planned(piles))

    def take_a_seed(self) -> None:
        """Wait for the next seed, while the run is working. Later ones are queued for idle workers."""
        if len(self._by_seed) < (least := self.size + _SEEDS_AHEAD):
            self.run.start(self._planned(2 * least))
        self.size += 1
        self.run.wait_for(self._by_seed[self.size - 1])

    def jobs_left(self, piles: int) -> int:
        """Return how many jobs are still to be done for the sample to have a number of seeds."""
        planned = [task for tasks in self._by_seed[self.size : piles] for task in tasks]
        unplanned = max(piles - len(self._by_seed), 0) * len(self._series)
        return len(planned) - len(self.run.finished(planned)) + unplanned

    def findings(self) -> list[Findings]:
        """Return the findings for each scene."""
        return list(map(self._findings, range(len(self.run.subjects))))

    def repeats(self) -> list[Findings]:
        """Return the findings for each scene on the other engine, if there are any."""
        return list(map(self._findings, range(len(self.run.subjects), len(self._series))))

    def _findings(self, series: int) -> Findings:
        piles = self.run.finished(tasks[series] for tasks in self._by_seed[: self.size])
        return Findings(*self._series[series], piles, method=self._method)

    def _planned(self, total: int) -> list[Task]:
        """Plan seeds until there are `total`, recall what is known of them, and return their tasks."""
        seeds = range(self._first_seed + len(self._by_seed), self._first_seed + total)
        scenes = len(self.run.subjects)
        tasks = [
            pile_tasks(number, subject.scene, seeds, procedure, with_structure=True)
            for number, (subject, procedure) in enumerate(self._series[:scenes])
        ]
        for own in tasks:
            cache = PileCache(own[0].job)
            self._caches |= {task.key: cache for task in own}
        for task in tasks[0] if scenes > 1 else ():
            if task.key not in self.run.results and (pile := self._caches[task.key].get(task.job.seed)):
                self.run.study.add(task.key, pile)
                self._recalled.add(task.key)
        for own, (subject, procedure) in list(zip(tasks, self._series[scenes:], strict=False)):
            tasks.append(cross_check_tasks(own, subject.scene, procedure))
        by_seed = list(zip(*tasks, strict=True))
        self._by_seed += by_seed
        return [task for of_a_seed in by_seed for task in of_a_seed]

    def _cached(self, key: str, pile: Any) -> Any:
        if cache := self._caches.get(key):
            cache.add(pile)
        return pile
