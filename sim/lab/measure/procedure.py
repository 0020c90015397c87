"""The metrics that a scene has, and the choice of which to measure and how."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sim import registry
from sim.core.definition import seating_of
from sim.core.metrics import GameMetrics, GameResult, Metric, Proportion
from sim.core.players import bot_kind, seat_players
from sim.engine import Engine
from sim.errors import InputError
from sim.lab.measure import topple
from sim.scene.load import value_of
from sim.scene.schema import Scene
from sim.spelling import advice, meant, shortened

ADVANTAGE = "first_seat_advantage"
_ADDED_SINCE_RELEASE_2 = {
    *("mass_g", "overhang_mm", "static_tilt_deg", "weakest_static_tilt_deg"),
    *("falls_per_attempt", "failed_attempt_share"),
}


class Procedure(NamedTuple):
    """What is measured of each seed."""

    metrics: tuple[str, ...]
    bearings: int
    bots: tuple[str, ...]  # This has the kind of bot in each seat, and is empty if no game is played.

    def flags(self, scene: Scene) -> dict[str, Any]:
        """Return the procedure as a study's plan keeps it."""
        # A share is worked out from its count, so asking for it changes no stored result.
        shares = shares_of(scene)
        metrics = dict.fromkeys(shares[name].of_metric if name in shares else name for name in self.metrics)
        # A study of every metric goes on in a version that has more of them.
        usual = {name for name, metric in known_metrics(scene).items() if not metric.own_bots}
        added = _ADDED_SINCE_RELEASE_2 if usual <= {*self.metrics} else set()
        return {"metrics": [name for name in metrics if name not in added], "bot": list(self.bots)}

    def engines_for(self, *scenes: Scene) -> list[Engine]:
        """Return the engines that it runs for some scenes of one game, or none if it simulates nothing."""
        known = known_metrics(scenes[0])
        simulates = any(
            games_are_simulated(scenes[0]) if known[name].needs_bot else known[name].is_simulated
            for name in self.metrics
        )
        return list(dict.fromkeys(scene.physics.engine for scene in scenes)) if simulates else []


def game_metrics_of(scene: Scene) -> GameMetrics | None:
    """Return what can be measured of a scene's games, or None if it has no referee or no such metrics."""
    return registry.definition(scene.game).game_metrics if seating_of(scene) else None


def games_are_simulated(scene: Scene) -> bool:
    """Say whether the built-in bots' games need an engine, even when they are not recorded."""
    return not registry.definition(scene.game).play_without_physics


def shares_of(scene: Scene) -> Mapping[str, Proportion]:
    """Return the metrics of a scene's games that are shares of a count."""
    return metrics.shares if (metrics := game_metrics_of(scene)) else {}


def known_metrics(scene: Scene, seats: int = 2) -> dict[str, Metric]:
    """Return every metric of a scene's piles, and of its games with the given number of seats."""
    known: dict[str, Metric] = {}
    if of_piles := registry.definition(scene.game).metrics:
        known |= {**of_piles.known, **topple.METRICS}
    if of_games := game_metrics_of(scene):
        fair = 1 / (seats or 2)
        advantage = Metric("First seat's advantage", 0.1, least=-fair, most=1 - fair, needs_bot=True)
        for name, metric in of_games.known.items():
            known[name] = metric
            known |= {key: share.metric for key, share in shares_of(scene).items() if share.of_metric == name}
        known[ADVANTAGE] = advantage._replace(is_rate=True)
    return known


def with_shares(scene: Scene, figures: Mapping[str, Any]) -> dict[str, Any]:
    """Return a copy of some figures with their share metrics added. A share of no pieces is None."""
    found = dict(figures)
    for name, (count, total_key, _) in shares_of(scene).items():
        if count in found and found.get(name) is None:
            total = value_of(scene, total_key)
            found[name] = found[count] / total if total and found[count] is not None else None
    return found


def compared_metrics(
    first: Scene, second: Scene, procedure: Procedure, counts_differ: bool
) -> dict[str, Metric]:
    """Return the metrics by which to compare two scenes.

    If their numbers of pieces differ, a metric that grows with those is not tested, and rates are added.
    """
    known, asked = known_metrics(first, len(procedure.bots)), set(procedure.metrics)
    counts = {name for name in asked if counts_differ and known[name].is_count}
    if any(known[name].needs_bot for name in counts) and (of_games := game_metrics_of(first)):
        asked.update(of_games.per_attempt)
    untested = dict.fromkeys(counts, "the numbers of pieces differ")
    for name, (count, total_key, _) in shares_of(first).items():
        if count in asked and value_of(first, total_key) != value_of(second, total_key):
            asked.add(name)
            untested[count] = f"{total_key} differs, so see the share"
        elif count in asked:
            asked.discard(name)  # Testing a share would only repeat the test of its count.
            untested.pop(count, None)
    return {
        name: metric._replace(untested=untested.get(name, metric.untested))
        for name, metric in known.items()
        if name in asked
    }


def measure_game(scene: Scene, metrics: GameMetrics, game: GameResult) -> dict[str, Any]:
    """Return a game's metrics. The first seat's advantage is its share of the win, less a fair share."""
    winners = metrics.winning_seats(game)
    sharers, rivals = (1, 2) if metrics.two_sides else (len(winners), len(game["bots"]))
    share = 1 / sharers if 0 in winners else 0
    return {**with_shares(scene, metrics.measure(game)), ADVANTAGE: share - 1 / rivals}


def metric_named(text: str, known: Collection[str]) -> str:
    """Return the metric that a user's word means, or raise InputError."""
    if not known:
        raise InputError("the scene has neither a pile nor a referee, so there is nothing to measure.")
    if metric := meant(text.strip(), known):
        return metric
    fix = advice(text, known, "The metrics are")
    raise InputError(f"there is no metric called {shortened(text.strip())!r}. {fix}")


def choose_procedure(
    scene: Scene, metrics: str | Sequence[str] | None, bearings: int, bot: str | None
) -> Procedure:
    """Return the procedure for a command's `--metrics`, `--bearings` and `--bot`, or raise InputError.

    By default it has every metric of piles. Those of games are added if there is a bot, or no pile.
    """
    if isinstance(metrics, str):
        metrics = metrics.replace(",", " ").split()
    known, bots = known_metrics(scene), () if bot is None else _bots(scene, bot)
    if not known:
        raise InputError(f"{scene.name} has neither a pile nor a referee, so there is nothing to measure.")
    if metrics is None:
        usual = {name for name, metric in known.items() if not metric.own_bots}
        wanted = {name for name in usual if bots or not known[name].needs_bot} or usual
    else:
        try:
            wanted = {metric_named(text, known) for text in metrics or [""]}
        except InputError as error:
            raise InputError(f"--metrics: {error}") from None
    of_games = game_metrics_of(scene) if any(known[name].needs_bot for name in wanted) else None
    # If every game is played for a metric with bots of its own, those are the players.
    lineups = {known[name].own_bots for name in wanted if known[name].needs_bot}
    own = lineups.pop() if len(lineups) == 1 else ()
    seated = (own or bots or (of_games.bot,) * 2) if of_games else ()
    return Procedure(tuple(name for name in known if name in wanted), bearings, seated)


def _bots(scene: Scene, text: str) -> tuple[str, ...]:
    """Return the bot in each seat: those listed, or two of the one named."""
    if not (seats := seating_of(scene)):
        raise InputError(f"{scene.name} has no bots. Leave out --bot.")
    kinds = tuple(str(bot_kind(word, seats)) for word in text.split(","))
    kinds *= 2 if len(kinds) == 1 else 1
    seat_players([f"bot:{kind}" for kind in kinds], seats)
    return kinds
