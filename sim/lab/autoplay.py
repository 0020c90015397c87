"""Plays many games between bots, side by side, and sums them up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

from sim import registry
from sim.core.definition import lay_out, seating_of
from sim.core.metrics import GameResult
from sim.core.players import BOT_PREFIX, Seating, listed_players
from sim.errors import InputError
from sim.lab.fairness import Fairness
from sim.lab.games import GameJob, Lineup, Played, play_game
from sim.lab.limits import require_count
from sim.lab.plan import OWN_BOTS
from sim.lab.procedure import game_metrics_of, known_metrics, measure_game
from sim.lab.result import LabResult
from sim.lab.running import Run, RunOptions, opened_run
from sim.lab.subject import Subject
from sim.lab.tables import Block, Table, counted, named_bots, seeds_of
from sim.lab.workers import Task
from sim.replay import storage
from sim.replay.recording import open_checkpoints
from sim.scene.schema import Scene


@dataclass(frozen=True)
class AutoplayResult(LabResult):
    """Games between bots, in the order of their seeds."""

    subject: Subject
    bots: Sequence[str]
    seat_names: Sequence[str]
    games: Sequence[GameResult]
    not_played: Sequence[dict[str, Any]]  # the `seed` and `why_not` of each
    planned: int

    @cached_property
    def stalled(self) -> list[GameResult]:
        """The games that ended because nobody could take anything."""
        return [game for game in self.games if game.get("stalled")]

    @cached_property
    def fairness(self) -> Fairness | None:
        """The figures of the games that did not stall, if the game has metrics."""
        scene = self.subject.scene
        if not (metrics := game_metrics_of(scene)):
            return None
        known = {name: each for name, each in known_metrics(scene, len(self.bots)).items() if each.needs_bot}
        ended = [game for game in self.games if not game.get("stalled")]
        return Fairness(ended, scene, metrics, known, self.bots, self.seat_names)

    def progress(self) -> tuple[int, int, str]:
        """Return how many games were finished, of how many."""
        return len(self.games) + len(self.not_played), self.planned, "games"

    def headline(self) -> str:
        """Return how many games were played, and which are left out of the figures."""
        played = f"{counted(len(self.games), 'game')} played by {named_bots(self.bots)}"
        words = [f"{self.subject.source}: {played}."]
        if self.stalled:
            words.append(f"The game stalled on {seeds_of(self.stalled)}, which the figures leave out.")
        if self.not_played:
            words.append(f"No game could be played on {seeds_of(self.not_played)}.")
            words.append(self.not_played[0]["why_not"])
        if self.fairness and self.fairness.confounded:
            words.append("The bots kept their seats: add --swap-seats to tell a seat's wins from a bot's.")
        return " ".join(words)

    def by_game(self) -> list[Block]:
        """Return the game's own table with a row for each game, and its footer."""
        if not self.games:
            return []
        heads, rows, footer = registry.definition(self.subject.scene.game).results_table(self.games)
        return [Table(heads, rows), footer]

    def blocks(self) -> list[Block]:
        """Return a row for each game, and then their summary."""
        return [*self.by_game(), self.headline(), *(self.fairness.tables() if self.fairness else ())]

    def csv_table(self) -> Table:
        """Return a table with a row for each seed, and a column for each value in a game's summary."""
        rows = []
        for game in sorted([*self.games, *self.not_played], key=lambda game: game["seed"]):
            row = _columns({key: ", ".join(each) if key == "winners" else each for key, each in game.items()})
            if self.fairness and "why_not" not in game and not game.get("stalled"):
                metrics = self.fairness.metrics
                row["winning_seats"] = " ".join(str(seat + 1) for seat in metrics.winning_seats(game))
                row |= measure_game(self.subject.scene, metrics, game)
            rows.append(row)
        heads = sorted(
            dict.fromkeys(head for row in rows for head in row), key=lambda head: head == "why_not"
        )
        return Table(heads, [[row.get(head) for head in heads] for row in rows])

    def _fields(self) -> dict[str, Any]:
        counts = {"games": len(self.games), "stalled": len(self.stalled), "not_played": len(self.not_played)}
        summary = counts | (self.fairness.summary if self.fairness else {})
        return {"games": list(self.games), "not_played": list(self.not_played), "summary": summary}


def autoplay(
    scene: Scene | Subject,
    *,
    players: str | Sequence[str] | Lineup | None = None,
    games: int = 1,
    seed: int = 0,
    swap_seats: bool = False,
    record: str | Path | None = None,
    **options: Unpack[RunOptions],
) -> AutoplayResult:
    """Play a game for each seed from `seed` on. With `swap_seats`, the bots move up a seat after each.

    Ctrl+C does not raise: the result then holds the games so far, and is marked `interrupted`.

    Raises:
        InputError: if an argument or the study cannot be used, or no seed at all can be played.
    """
    subject = Subject.of(scene)
    if not (seats := seating_of(subject.scene)):
        raise InputError(
            f"{subject.source} is a sandbox or has its referee off, so it has no game. Use simulate."
        )
    require_count("--games", games)
    (bots, play, digests), layout = _lineup(players, seats), lay_out(subject.scene)
    kinds = [str(player.bot) for player in bots]
    flags: dict[str, Any] = {"players": kinds, "record": record is not None, "swap-seats": swap_seats}
    if play and options.get("study") is not None:
        flags[OWN_BOTS] = digests()
    # A game that a study plays again after a crash must not find half of its recording in the way.
    send_back = options.get("scheduler") is not None or options.get("study") is not None
    with opened_run("autoplay", [subject], options, **flags) as run:
        if run.subjects[0].scene != subject.scene:
            layout = lay_out(run.subjects[0].scene)
        tasks, unwritten, resumed = [], {}, bool(run.results)
        for number, file in enumerate(_recordings(record, games)):
            shift = number % len(bots) * swap_seats
            shifted = bots[shift:] + bots[:shift]
            job = GameJob(run.subjects[0].scene, layout, seed + number, shifted, file, send_back, play)
            tasks.append(Task(f"game {job.seed} shifted by {shift}", play_game, job))
            if file and not (resumed and _is_recorded(job, file)):
                storage.refuse_existing(file)
                unwritten[tasks[-1].key] = file
                run.results.pop(tasks[-1].key, None)  # A finished game is played again, to record it.
        run.receive = _Receiver(run, unwritten)
        run.finish(tasks)
    finished = run.finished(tasks)
    played, failed = ([game for game in finished if ("why_not" in game) == fails] for fails in (False, True))
    if len(failed) == games:
        raise InputError(f"No game could be played, on {seeds_of(failed)}. {failed[0]['why_not']}")
    names = seats.roles or [f"Seat {seat + 1}" for seat in range(len(bots))]
    return AutoplayResult(run.interruption, run.subjects[0], kinds, names, played, failed, games)


def _lineup(players: str | Sequence[str] | Lineup | None, seats: Seating) -> Lineup:
    if not isinstance(players, Lineup):
        entries = [BOT_PREFIX + kind for kind in seats.autoplayers] if players is None else players
        players = Lineup(
            tuple(listed_players(entries if isinstance(entries, str) else ",".join(entries), seats))
        )
    if person := next((player for player in players.bots if not player.bot), None):
        bot = BOT_PREFIX + seats.opponent
        raise InputError(f"{person.name} is not a bot, and nobody has a mouse here. Use {bot}.")
    return players


def _recordings(record: str | Path | None, games: int) -> list[Path | None]:
    if record is None:
        return [None] * games
    if not (path := Path(record)).name:
        raise InputError(f"--record {path} is a folder. Name a new file, such as game.mcap.")
    return [storage.numbered(path, game + 1) if games > 1 else path for game in range(games)]


def _is_recorded(job: GameJob, file: Path) -> bool:
    """Say whether a file is a whole recording of a job's game."""
    try:
        found = open_checkpoints(file)
    except InputError:
        return False
    names = tuple(player.name for player in job.bots)
    return found.complete and (found.seed, found.scene, tuple(found.players)) == (job.seed, job.scene, names)


class _Receiver:
    """Saves each recording that a worker sends back, and passes on the first warning."""

    def __init__(self, run: Run, files: Mapping[str, Path]) -> None:
        self._warn, self._files = run.warn, files
        self._warned = False

    def __call__(self, key: str, played: Played) -> dict[str, Any]:
        game, warnings, recording = played
        if recording and key in self._files:
            try:
                storage.store(self._files[key], recording)
            except InputError as error:
                warnings.append(f"{error} The game goes unrecorded.")
        if warnings and not self._warned:  # a full disk is the same news for every game
            self._warn(warnings[0])
            self._warned = True
        return game


def _columns(value: Any, name: str = "") -> dict[str, Any]:
    if not isinstance(value, dict | list):
        return {name: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value, 1)
    return {
        head: cell
        for key, part in parts
        for head, cell in _columns(part, f"{name}_{key}".lstrip("_")).items()
    }
