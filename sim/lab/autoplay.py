"""Plays many games between bots in parallel, and sums up who wins."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypedDict

from sim import registry
from sim.core.definition import lay_out, seating_of
from sim.core.metrics import GameMetrics, GameResult, Metric
from sim.core.players import BOT_PREFIX, Seating, listed_players
from sim.core.records import Player
from sim.engine import Engine
from sim.engine.layout import Layout
from sim.errors import InputError
from sim.lab.measure.procedure import (
    ADVANTAGE,
    game_metrics_of,
    games_are_simulated,
    known_metrics,
    measure_game,
)
from sim.lab.measure.statistics import RATE, estimate, values_of
from sim.lab.requests import AutoplayRequest, Feedback
from sim.lab.results import (
    NONE,
    Block,
    DataTable,
    Estimate,
    Json,
    LabResult,
    counted,
    named_bots,
    seeds_of,
    shown,
)
from sim.lab.run.runner import Run, opened_run
from sim.lab.run.study import OWN_BOTS
from sim.lab.run.workers import Task
from sim.lab.subject import Subject
from sim.replay import storage
from sim.replay.recording import open_checkpoints
from sim.scene.schema import Scene
from sim.session.headless import play_out

_COUNT = Metric("Count in a game", resolution=1, needs_bot=True)

PlayOut = Callable[..., GameResult]  # Such a function takes the same arguments as `play_out`.


class Lineup(NamedTuple):
    """The bots in each seat, with the function that plays their game if some are not built in."""

    bots: tuple[Player, ...]
    play: PlayOut | None = None
    digests: Callable[[], list[str]] = list  # This returns a digest of each bot that is not built in.


class GameJob(NamedTuple):
    """All that a worker needs to play one game between bots."""

    scene: Scene
    layout: Layout
    seed: int
    bots: tuple[Player, ...]
    record: Path | None = None
    # If this is true, the worker returns the finished recording and does not write it to `record`.
    send_back: bool = False
    play: PlayOut | None = None


class Played(NamedTuple):
    """The outcome of a `GameJob`, as its worker sends it back."""

    game: GameResult  # A game that could not be played has only the keys of `Unplayed`.
    warnings: list[str]
    recording: bytes | None = None


def play_game(job: GameJob) -> Played:
    """Play a job's game. A seed that cannot be played gives a result, so that the other games go on."""
    scene, layout, seed, bots, record, send_back, play = job
    if record and send_back:
        with TemporaryDirectory(prefix="tabletop-") as folder:
            here = Path(folder, "game.mcap")
            played = play_game(job._replace(record=here, send_back=False))
            return played._replace(recording=here.read_bytes() if here.exists() else None)
    warnings: list[str] = []
    try:
        game = (play or play_out)(scene, bots, seed=seed, record=record, warn=warnings.append, layout=layout)
    except InputError as error:
        game = {"seed": seed, "why_not": str(error)}
    return Played(game, warnings)


class Unplayed(TypedDict):
    """A seed on which no game could be played, and the reason."""

    seed: int
    why_not: str


class Wins(Estimate):
    """The number of games with some outcome, and an estimate of its rate."""

    count: int


@dataclass(frozen=True)
class Fairness:
    """Statistics of finished games. Only an outright win counts, so the wins and ties sum to the games."""

    games: Sequence[GameResult]
    scene: Scene
    metrics: GameMetrics
    known: Mapping[str, Metric]  # These are the metrics of games, without those of piles.
    bots: Sequence[str]  # These are in the order of the first game's seats.
    seat_names: Sequence[str]

    @cached_property
    def means(self) -> dict[str, Estimate]:
        """An estimate of each metric of the games."""
        return {name: estimate(self.values_of(name), metric) for name, metric in self.known.items()}

    @cached_property
    def by_seat(self) -> dict[int | None, Wins]:
        """The wins of each seat, counted from 0. The ties are under None."""
        return {seat: _wins(self._winners, seat) for seat in [*range(len(self.seat_names)), None]}

    @cached_property
    def by_bot(self) -> dict[str, Wins]:
        """The wins of each kind of bot."""
        winners = zip(self.games, self._winners, strict=True)
        kinds = [[game["bots"][seat] for seat in seats if seat is not None] for game, seats in winners]
        return {kind: _wins(kinds, kind) for kind in self.bots}

    @cached_property
    def breakdowns(self) -> dict[str, dict[str, Estimate]]:
        """The means of each breakdown, by their labels."""
        return {
            key: {
                label: estimate([game[key][part] for game in self.games], _COUNT)
                for part, label in enumerate(labels)
            }
            for key, labels in self.metrics.breakdowns.items()
        }

    @cached_property
    def _winners(self) -> list[Sequence[int | None]]:
        winners = map(self.metrics.winning_seats, self.games)
        return [seats if len(seats) == 1 or self.metrics.two_sides else [None] for seats in winners]

    def to_dict(self) -> Json:
        """Return the rates of wins and ties, and the mean of each metric and breakdown."""
        return {
            "by_seat": [
                {"seat": seat + 1, "name": name, **self.by_seat[seat]}
                for seat, name in enumerate(self.seat_names)
            ],
            "by_bot": [
                {"bot": kind, "seats": self.bots.count(kind), **wins} for kind, wins in self.by_bot.items()
            ],
            "ties": self.by_seat[None],
            "length": {"metric": self.metrics.length, **self.means[self.metrics.length]},
            **self.means,
            **{key: list(means.values()) for key, means in self.breakdowns.items()},
        }

    def values_of(self, metric: str) -> list[float]:
        """Return a metric's value in each game that has one."""
        return values_of([measure_game(self.scene, self.metrics, game) for game in self.games], metric)

    def rates(self) -> dict[str, Wins]:
        """Return the rate of wins for each seat and each kind of bot, and of ties, by a label."""
        rates = {name: self.by_seat[seat] for seat, name in enumerate(self.seat_names)}
        if len(self.by_bot) > 1:
            for kind, wins in self.by_bot.items():
                seats = self.bots.count(kind)
                rates[f"bot:{kind}" + f", in {seats} seats" * (seats > 1)] = wins
        return rates | {"Ties": self.by_seat[None]}

    def tables(self) -> list[DataTable]:
        """Return a table of the rates of wins, and one of the means."""
        wins = [
            [
                label,
                rate["count"],
                *(
                    (f"{rate['mean']:.0%}", f"{rate['low']:.0%} to {rate['high']:.0%}")
                    if rate["n"]
                    else (NONE, NONE)
                ),
            ]
            for label, rate in self.rates().items()
        ]
        means = {metric.label: self.means[name] for name, metric in self.known.items()}
        for breakdown in self.breakdowns.values():
            means |= breakdown
        return [
            DataTable(["Won by", "Games", "Share", "95% interval"], wins),
            DataTable(
                ["", "Mean", "95% interval"], [[label, *shown(found)] for label, found in means.items()]
            ),
        ]

    @property
    def confounded(self) -> bool:
        """Whether different bots never changed seats, so that the effects of seat and bot are confounded."""
        unmoved = len({tuple(game["bots"]) for game in self.games}) == 1
        return unmoved and len(set(self.bots)) > 1 and self.means[ADVANTAGE]["n"] > 1


def _wins(outcomes: Sequence[Sequence[object]], wanted: object) -> Wins:
    hits = [wanted in outcome for outcome in outcomes]
    return {"count": sum(hits), **estimate(hits, RATE)}


@dataclass(frozen=True)
class AutoplayResult(LabResult):
    """Games between bots, in the order of their seeds."""

    subject: Subject
    bots: Sequence[str]
    seat_names: Sequence[str]
    games: Sequence[GameResult]
    not_played: Sequence[Unplayed]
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
        known = {
            name: each
            for name, each in known_metrics(scene, len(self.bots)).items()
            if each.needs_bot and sorted(each.own_bots) in ([], sorted(self.bots))
        }
        ended = [game for game in self.games if not game.get("stalled")]
        return Fairness(ended, scene, metrics, known, self.bots, self.seat_names)

    @property
    def engines(self) -> list[Engine]:
        """The engine of the scene."""
        return [self.subject.engine]

    def progress(self) -> tuple[int, int, str]:
        """Return the numbers of finished and planned games."""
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
        return [DataTable(heads, rows), footer]

    def blocks(self) -> list[Block]:
        """Return a row for each game, and then their summary."""
        return [*self.by_game(), self.headline(), *(self.fairness.tables() if self.fairness else ())]

    def csv_table(self) -> DataTable:
        """Return a table with a row for each seed, and a column for each value in a game's summary."""
        rows = []
        game: GameResult
        for game in sorted([*self.games, *map(dict, self.not_played)], key=lambda game: game["seed"]):
            row = _columns({key: ", ".join(each) if key == "winners" else each for key, each in game.items()})
            if self.fairness and "why_not" not in game and not game.get("stalled"):
                metrics = self.fairness.metrics
                row["winning_seats"] = " ".join(str(seat + 1) for seat in metrics.winning_seats(game))
                row |= measure_game(self.subject.scene, metrics, game)
            rows.append(row | {"engine": self.subject.engine})
        heads = sorted(
            dict.fromkeys(head for row in rows for head in row), key=lambda head: head == "why_not"
        )
        return DataTable(heads, [[row.get(head) for head in heads] for row in rows])

    def _fields(self) -> Json:
        counts = {"games": len(self.games), "stalled": len(self.stalled), "not_played": len(self.not_played)}
        summary = counts | (self.fairness.to_dict() if self.fairness else {})
        played = {"games": list(self.games), "not_played": list(self.not_played)}
        return {"bots": list(self.bots), **played, "summary": summary}


def autoplay(request: AutoplayRequest, feedback: Feedback) -> AutoplayResult:
    """Play a game between bots for each seed.

    Raises:
        InputError: if a parameter or the study cannot be used, or no seed at all can be played.
    """
    subject, games, record = Subject.of(request.scene, request.engine), request.games, request.record
    if not (seats := seating_of(subject.scene)):
        raise InputError(
            f"{subject.source} is a sandbox or has its referee off, so it has no game. Use simulate."
        )
    (bots, play, digests), layout = _lineup(request.players, seats), lay_out(subject.scene)
    kinds = [str(player.bot) for player in bots]
    flags: dict[str, Any] = {"players": kinds, "record": record is not None}
    if play and request.study is not None:
        flags[OWN_BOTS] = digests()
    # A game that a study plays again after a crash must not find half of its recording in the way.
    send_back = request.scheduler is not None or request.study is not None
    engines = [subject.engine] if play or record or games_are_simulated(subject.scene) else []
    with opened_run("autoplay", request, [subject], feedback, engines, **flags) as run:
        if run.subjects[0].scene != subject.scene:
            layout = lay_out(run.subjects[0].scene)
        tasks, unwritten, resumed = [], {}, bool(run.results)
        for number, file in enumerate(_recordings(record, games)):
            shift = number % len(bots) * request.swap_seats
            shifted = bots[shift:] + bots[:shift]
            job = GameJob(
                run.subjects[0].scene, layout, request.seed + number, shifted, file, send_back, play
            )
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
    names = seats.roles_for(len(bots)) or [f"Seat {seat + 1}" for seat in range(len(bots))]
    return AutoplayResult(run.interruption, run.subjects[0], kinds, names, played, failed, games)


def _lineup(players: str | Sequence[object] | Lineup | None, seats: Seating) -> Lineup:
    if not isinstance(players, Lineup):
        entries = [BOT_PREFIX + kind for kind in seats.autoplayers] if players is None else players
        players = Lineup(
            tuple(listed_players(entries if isinstance(entries, str) else ",".join(map(str, entries)), seats))
        )
    if person := next((player for player in players.bots if not player.bot), None):
        bot = BOT_PREFIX + seats.opponent
        raise InputError(f"{person.name} is not a bot, and nobody has a mouse here. Use {bot}.")
    return players


def _recordings(record: Path | None, games: int) -> list[Path | None]:
    if record is None:
        return [None] * games
    if not record.name:
        raise InputError(f"--record {record} is a folder. Name a new file, such as game.mcap.")
    return [storage.numbered(record, game + 1) if games > 1 else record for game in range(games)]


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

    def __call__(self, key: str, played: Played) -> GameResult:
        game, warnings, recording = played
        if recording and key in self._files:
            try:
                storage.store(self._files[key], recording)
            except InputError as error:
                warnings.append(f"{error} The game goes unrecorded.")
        # One warning is enough, since a full disk would give the same one for every game.
        if warnings and not self._warned:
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
