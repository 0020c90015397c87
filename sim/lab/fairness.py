"""Sums up many games between bots: who wins from which seat, how long they last, and what they cost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sim.core.metrics import GameMetrics, GameResult, Metric
from sim.lab.procedure import ADVANTAGE, measure_game
from sim.lab.statistics import RATE, Estimate, estimate, values_of
from sim.lab.tables import NONE, Table, shown
from sim.scene.schema import Scene

_COUNT = Metric("Count in a game", resolution=1, needs_bot=True)


@dataclass(frozen=True)
class Fairness:
    """The figures of games that were played to their end. A win is outright, so wins and ties add up."""

    games: Sequence[GameResult]
    scene: Scene
    metrics: GameMetrics
    known: Mapping[str, Metric]  # those of games
    bots: Sequence[str]  # as they were listed
    seat_names: Sequence[str]

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The rates of wins and ties, and the mean of each metric and breakdown, ready for JSON."""
        games, metrics = self.games, self.metrics
        winners = [seats[0] if len(seats := metrics.winning_seats(game)) == 1 else None for game in games]
        kinds = [
            None if seat is None else game["bots"][seat] for game, seat in zip(games, winners, strict=True)
        ]
        means = {name: estimate(self.values_of(name), metric) for name, metric in self.known.items()}
        return {
            "by_seat": [
                {"seat": seat + 1, "name": name, **_rate(winners, seat)}
                for seat, name in enumerate(self.seat_names)
            ],
            "by_bot": [
                {"bot": kind, "seats": self.bots.count(kind), **_rate(kinds, kind)}
                for kind in dict.fromkeys(self.bots)
            ],
            "ties": _rate(winners, None),
            "length": {"metric": metrics.length, **means[metrics.length]},
            **means,
            **{
                key: [estimate([game[key][part] for game in games], _COUNT) for part in range(len(labels))]
                for key, labels in metrics.breakdowns.items()
            },
        }

    def values_of(self, metric: str) -> list[float]:
        """Return a metric's value in each game that has one."""
        return values_of([measure_game(self.scene, self.metrics, game) for game in self.games], metric)

    def rates(self) -> dict[str, Estimate]:
        """Return the rate of wins for each seat and each kind of bot, and of ties, by a label."""
        summary = self.summary
        rates = {each["name"]: each for each in summary["by_seat"]}
        if len(summary["by_bot"]) > 1:
            for each in summary["by_bot"]:
                rates[f"bot:{each['bot']}" + f", in {each['seats']} seats" * (each["seats"] > 1)] = each
        return rates | {"Ties": summary["ties"]}

    def breakdowns(self) -> list[dict[str, Estimate]]:
        """Return each breakdown's means, by their labels."""
        return [
            dict(zip(labels, self.summary[key], strict=True))
            for key, labels in self.metrics.breakdowns.items()
        ]

    def tables(self) -> list[Table]:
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
        means = {metric.label: self.summary[name] for name, metric in self.known.items()}
        for breakdown in self.breakdowns():
            means |= breakdown
        return [
            Table(["Won by", "Games", "Share", "95% interval"], wins),
            Table(["", "Mean", "95% interval"], [[label, *shown(found)] for label, found in means.items()]),
        ]

    @property
    def confounded(self) -> bool:
        """Whether unlike bots always had the same seats, so that a seat's wins are its bot's."""
        unmoved = len({tuple(game["bots"]) for game in self.games}) == 1
        return unmoved and len(set(self.bots)) > 1 and self.summary[ADVANTAGE]["n"] > 1


def _rate(outcomes: Sequence[object], wanted: object) -> Estimate:
    hits = [outcome == wanted for outcome in outcomes]
    return {"count": sum(hits), **estimate(hits, RATE)}
