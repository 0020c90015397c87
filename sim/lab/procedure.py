"""The metrics that a scene has, and the choice of which to measure and how."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sim import registry
from sim.core.definition import seating_of
from sim.core.metrics import GameMetrics, GameResult, Metric
from sim.core.players import bot_kind, seat_players
from sim.errors import InputError
from sim.lab import toppling
from sim.lab.limits import MOST_BEARINGS, require_count
from sim.scene.schema import Scene
from sim.spelling import advice, meant, shortened

ADVANTAGE = "first_seat_advantage"


class Procedure(NamedTuple):
    """What is measured of each seed."""

    metrics: tuple[str, ...]
    bearings: int
    bots: tuple[str, ...]  # the kind in each seat, or none if no game is played

    def flags(self) -> dict[str, Any]:
        """Return the procedure as a study's plan keeps it."""
        return {"metrics": list(self.metrics), "bearings": self.bearings, "bot": list(self.bots)}


def game_metrics_of(scene: Scene) -> GameMetrics | None:
    """Return what can be measured of a scene's games, or None if it has no referee or no such metrics."""
    return registry.definition(scene.game).game_metrics if seating_of(scene) else None


def known_metrics(scene: Scene, seats: int = 2) -> dict[str, Metric]:
    """Return every metric of a scene's piles, and of its games between so many players."""
    known: dict[str, Metric] = {}
    if of_piles := registry.definition(scene.game).metrics:
        known |= {**of_piles.known, **toppling.METRICS}
    if of_games := game_metrics_of(scene):
        fair = 1 / (seats or 2)
        advantage = Metric("First seat's advantage", 0.1, least=-fair, most=1 - fair, needs_bot=True)
        known |= {**of_games.known, ADVANTAGE: advantage._replace(is_rate=True)}
    return known


def measure_game(metrics: GameMetrics, game: GameResult) -> dict[str, float]:
    """Return a game's metrics. The first seat's advantage is its share of the win, less a fair share."""
    winners = metrics.winning_seats(game)
    share = 1 / len(winners) if 0 in winners else 0
    return {**metrics.measure(game), ADVANTAGE: share - 1 / len(game["bots"])}


def metric_named(text: str, known: Collection[str]) -> str:
    """Return the metric that a user's word means, or raise InputError."""
    if not known:
        raise InputError("the scene has neither a pile nor a referee, so there is nothing to measure.")
    if metric := meant(text.strip(), known):
        return metric
    fix = advice(text, known, "The metrics are")
    raise InputError(f"there is no metric called {shortened(text.strip())!r}. {fix}")


def choose_procedure(
    scene: Scene, metrics: Sequence[str] | None, bearings: int, bot: str | None
) -> Procedure:
    """Return the procedure for a command's `--metrics`, `--bearings` and `--bot`, or raise InputError.

    With no metrics named, it has all those of a pile; and those of a game if there is a bot, or no pile.
    """
    require_count("--bearings", bearings, most=MOST_BEARINGS)
    known, bots = known_metrics(scene), () if bot is None else _bots(scene, bot)
    if not known:
        raise InputError(f"{scene.name} has neither a pile nor a referee, so there is nothing to measure.")
    if metrics is None:
        wanted = {name for name, metric in known.items() if bots or not metric.needs_bot} or set(known)
    else:
        try:
            wanted = {metric_named(text, known) for text in metrics or [""]}
        except InputError as error:
            raise InputError(f"--metrics: {error}") from None
    of_games = game_metrics_of(scene) if any(known[name].needs_bot for name in wanted) else None
    seated = (bots or (of_games.bot,) * 2) if of_games else ()
    return Procedure(tuple(name for name in known if name in wanted), bearings, seated)


def _bots(scene: Scene, text: str) -> tuple[str, ...]:
    """Return the bot in each seat: those listed, or two of the one named."""
    if not (seats := seating_of(scene)):
        raise InputError(f"{scene.name} has no bots. Leave out --bot.")
    kinds = tuple(str(bot_kind(word, seats)) for word in text.split(","))
    kinds *= 2 if len(kinds) == 1 else 1
    seat_players([f"bot:{kind}" for kind in kinds], seats)
    return kinds
