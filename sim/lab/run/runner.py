"""Runs a lab command's tasks on its workers, and keeps each result, even if it is interrupted."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from sim.engine import DEFAULT_ENGINE, Engine
from sim.engine.backend import installed_engines
from sim.errors import InputError
from sim.lab.requests import BatchRequest, Feedback
from sim.lab.results import Interruption
from sim.lab.run.study import Study, StudyPlan
from sim.lab.run.workers import Task, Workers, cluster_workers, local_workers
from sim.lab.subject import Subject
from sim.processes import cores


class Run:
    """Runs one command's tasks. Whenever it is stopped, every finished task's result is in `results`."""

    def __init__(
        self,
        study: Study,
        subjects: Sequence[Subject],
        request: BatchRequest,
        feedback: Feedback,
        engines: Sequence[Engine],
    ) -> None:
        self.study = study
        # A resumed study goes on with its stored scenes, which an upgrade may have made differ from ours.
        self.subjects = [
            subject._replace(scene=planned.scene)
            for subject, planned in zip(subjects, study.plan.scenes, strict=True)
        ]
        self.interruption: Interruption | None = None
        self.warn = feedback.warn
        self._show_step: Callable[..., object] = bool
        self.steps_done = self._steps = 0
        # This hook is given each new result, and returns the part that the study is to keep.
        self.receive: Callable[[str, Any], Any] = lambda key, result: result
        self._request, self._progress, self._engines = request, feedback.progress, engines
        self._started: set[str] = set()
        self._workers: Workers

    @property
    def results(self) -> dict[str, Any]:
        """Each finished task's result by its key, those of earlier runs included."""
        return self.study.results

    @contextmanager
    def working(self, jobs: int) -> Iterator[None]:
        """Provide workers for a number of jobs. Ctrl+C ends the block quietly, and sets `interruption`.

        So does an InputError, such as for a lost cluster, unless nothing has finished.
        """
        scheduler = self._request.scheduler
        try:
            with ExitStack() as stack:
                self._workers = stack.enter_context(
                    local_workers(self._request.workers, jobs)
                    if scheduler is None
                    else cluster_workers(scheduler, self._engines or [DEFAULT_ENGINE])
                )
                self._show_step = stack.enter_context(self._progress(jobs, self._how_to_go_faster(jobs)))
                self.expect(jobs)
                yield
        except KeyboardInterrupt:
            self.interruption = Interruption()
        except InputError as error:
            if not self.results:
                raise
            self.interruption = Interruption(str(error))

    def expect(self, jobs: int) -> None:
        """Say that this many jobs are left, for the time left that is shown."""
        self._steps = self.steps_done + jobs

    def start(self, tasks: Iterable[Task]) -> None:
        """Queue each task that is neither finished nor under way."""
        for task in tasks:
            if task.key in self.results or task.key in self._started:
                self._steps -= 1
            else:
                self._started.add(task.key)
                self._workers.add(task)

    def wait_for(self, tasks: Iterable[Task]) -> None:
        """Keep results as they come, until these tasks have finished."""
        for task in tasks:
            while task.key not in self.results:
                key, result = self._workers.next_result()
                self.study.add(key, self.receive(key, result))
                self.steps_done += 1
                self._show_step(max(self._steps, self.steps_done))

    def finish(self, tasks: Sequence[Task]) -> None:
        """Do all of these tasks that are not finished, unless interrupted."""
        left = [task for task in tasks if task.key not in self.results]
        with self.working(len(left)):
            self.start(left)
            self.wait_for(left)

    def finished(self, tasks: Iterable[Task]) -> list[Any]:
        """Return the results of those of the tasks that have finished, in the tasks' order."""
        return [self.results[task.key] for task in tasks if task.key in self.results]

    def _how_to_go_faster(self, jobs: int) -> str:
        """Return a sentence with the flags that would finish so many jobs sooner, or "" if none would."""
        request, ways = self._request, []
        if list(self._engines) == [DEFAULT_ENGINE] and "rapier" in installed_engines():
            ways.append("--engine rapier")
        if not request.scheduler and request.workers and request.workers < min(cores(), jobs):
            ways.append(f"--workers {min(cores(), jobs)}")
        return f"It would go faster with {' and '.join(ways)}." if ways else ""


@contextmanager
def opened_run(
    command: str,
    request: BatchRequest,
    subjects: Sequence[Subject],
    feedback: Feedback,
    engines: Sequence[Engine],
    **resolved: Any,
) -> Iterator[Run]:
    """Open a request's study, and yield its run.

    `engines` are those that the tasks will run, if any.

    The study records the request's pinned parameters. `resolved` replaces some of them with a normal form
    that is ready for JSON, so that two spellings of one setting resume the same study.

    Raises:
        StudyError: if the study is another command's, damaged or in use.
    """
    if request.study:
        subjects = [subject.with_own_keys_inferred() for subject in subjects]
    plan = StudyPlan.of(command, subjects, **request.pinned() | resolved)
    with closing(Study(plan, request.study, feedback.warn)) as study:
        yield Run(study, subjects, request, feedback, engines)
