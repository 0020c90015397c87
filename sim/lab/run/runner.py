"""Runs a lab command's tasks on its workers, and keeps each result, even if it is interrupted."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypedDict

from sim.errors import InputError
from sim.lab.results import Interruption
from sim.lab.run.study import Study, StudyPlan
from sim.lab.run.workers import Task, Workers, cluster_workers, local_workers
from sim.lab.subject import Subject


class RunOptions(TypedDict, total=False):
    """How a lab command runs. None of these changes its figures."""

    workers: int | None  # local processes; one for each core by default
    scheduler: str | None  # the address of a Dask cluster to use instead
    study: str | Path | None  # the file that keeps what is finished, from which the same call goes on
    warn: Callable[[str], None]
    # Given the number of steps, it shows progress and yields the function to call after each.
    progress: Callable[[int], AbstractContextManager[Callable[[], object]]]


class Run:
    """One command's work. All that has finished is in `results`, at whatever moment it is stopped."""

    def __init__(self, study: Study, subjects: Sequence[Subject], options: RunOptions) -> None:
        self.study = study
        # A resumed study has its own scenes.
        self.subjects = [
            subject._replace(scene=planned.scene)
            for subject, planned in zip(subjects, study.plan.scenes, strict=True)
        ]
        self.interruption: Interruption | None = None
        self.warn = options.get("warn", warnings.warn)
        self.advance: Callable[[], object] = lambda: None
        # Sees each new result before the study does, and returns what is to be kept of it.
        self.receive: Callable[[str, Any], Any] = lambda key, result: result
        self._options = options
        self._started: set[str] = set()
        self._workers: Workers

    @property
    def results(self) -> dict[str, Any]:
        """Each finished task's result by its key, those of earlier runs included."""
        return self.study.results

    @contextmanager
    def working(self, jobs: int) -> Iterator[None]:
        """Provide workers for so many jobs. Ctrl+C ends the block quietly, and sets `interruption`.

        So does an InputError, such as for a lost cluster, unless nothing has finished.
        """
        options, scheduler = self._options, self._options.get("scheduler")
        try:
            with ExitStack() as stack:
                self._workers = stack.enter_context(
                    local_workers(options.get("workers"), jobs)
                    if scheduler is None
                    else cluster_workers(scheduler)
                )
                progress = options["progress"](jobs) if "progress" in options else nullcontext(self.advance)
                self.advance = stack.enter_context(progress)
                yield
        except KeyboardInterrupt:
            self.interruption = Interruption()
        except InputError as error:
            if not self.results:
                raise
            self.interruption = Interruption(str(error))

    def start(self, tasks: Iterable[Task]) -> None:
        """Queue each task that is neither finished nor under way."""
        for task in tasks:
            if task.key in self.results or task.key in self._started:
                self.advance()
            else:
                self._started.add(task.key)
                self._workers.add(task)

    def wait_for(self, tasks: Iterable[Task]) -> None:
        """Keep results as they come, until these tasks have finished."""
        for task in tasks:
            while task.key not in self.results:
                key, result = self._workers.next_result()
                self.study.add(key, self.receive(key, result))
                self.advance()

    def finish(self, tasks: Sequence[Task]) -> None:
        """Do all of these tasks that are not finished, unless interrupted."""
        with self.working(len(tasks)):
            self.start(tasks)
            self.wait_for(tasks)

    def finished(self, tasks: Iterable[Task]) -> list[Any]:
        """Return the results of those of the tasks that have finished, in the tasks' order."""
        return [self.results[task.key] for task in tasks if task.key in self.results]


@contextmanager
def opened_run(command: str, subjects: Sequence[Subject], options: RunOptions, **flags: Any) -> Iterator[Run]:
    """Open a command's study, and yield its run. `flags` are all else that decides a result.

    Raises:
        StudyError: if the study is another command's, damaged or in use.
    """
    path = options.get("study")
    plan, warn = StudyPlan.of(command, subjects, **flags), options.get("warn", warnings.warn)
    with closing(Study(plan, None if path is None else Path(path), warn)) as study:
        yield Run(study, subjects, options)
