"""Draws a report's charts with Matplotlib. Each function returns the HTML of a picture with its caption."""

import base64
import io
import math
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.core.metrics import Metric
from sim.lab.measure import statistics, topple
from sim.lab.measure.piles import Findings, limits_of
from sim.lab.report.page import captioned
from sim.lab.results import Estimate, setting
from sim.lab.sweep import SweepResult
from sim.lab.tune.result import SearchResult

COLOURS = ("#12808a", "#d9731a")  # The first scene has one, and the second the other.
_INK, _FAINT, _WIDTH_IN = "#222222", "#b9c0c6", 10.5


def spread(findings: Sequence[Findings]) -> str:
    """Return a strip for each metric, with a dot for each pile and a bar for each scene's mean."""
    metrics = _worth_plotting({name: metric for each in findings for name, metric in each.measured.items()})
    figure, panels = _panels(len(metrics), 2, 0.9 + 0.3 * len(findings))
    for axes, (name, metric) in zip(panels, metrics.items(), strict=True):
        for row, (each, colour) in enumerate(zip(findings, COLOURS, strict=False)):
            values = statistics.values_of(each.piles, name)
            axes.scatter(values, np.linspace(-0.25, 0.25, len(values)) - row, s=18, color=colour, alpha=0.6)
            _interval(axes, each.summary.metrics[name], -row)
        axes.locator_params(axis="x", nbins=5)
        axes.set(xlim=_widened(axes.get_xlim(), metric), yticks=[], ylim=(0.4 - len(findings), 0.6))
        axes.set_title(metric.label, loc="left", fontsize=11)
        axes.spines["left"].set_visible(False)
    return _picture(figure, "A dot is a pile. The black bar is the mean with its 95% interval.")


def by_bearing(findings: Sequence[Findings]) -> str:
    """Return a polar chart of what each pile held on each bearing, for each scene and kind of test."""
    tested = [
        (kind, topple.METRICS[metrics[0]].label, each, colour)
        for kind, metrics in topple.METRICS_OF.items()
        for each, colour in zip(findings, COLOURS, strict=False)
        if metrics[0] in each.measured
    ]
    figure = Figure(figsize=(min(_WIDTH_IN, 3.8 * len(tested)), 3.4), layout="constrained")
    for place, (kind, label, each, colour) in enumerate(tested, 1):
        axes = figure.add_subplot(1, len(tested), place, projection="polar")
        for tests in filter(None, (limits_of(pile, kind) for pile in each.piles)):
            angles = np.radians([test["bearing_deg"] for test in tests])
            held = [test["held"] for test in tests]
            axes.plot([*angles, angles[0]], [*held, held[0]], color=colour, alpha=0.4, linewidth=1)
            axes.plot(angles[np.argmin(held)], min(held), "o", color=colour, markersize=5)
        most = max(test["held"] for one in findings for pile in one.piles for test in limits_of(pile, kind))
        axes.set_ylim(0, 1.05 * most or 1)
        axes.set_xticks(np.radians([0, 90, 180, 270]), ["0°", "90°", "180°", "270°"], fontsize=9)
        axes.yaxis.set_major_locator(MaxNLocator(4))
        axes.set_title(label, fontsize=11)
    caption = "A line is a pile, and its dot the weakest bearing. 0° is towards +X, and 90° towards +Y."
    return _picture(figure, caption)


def sweep_lines(result: SweepResult) -> str:
    """Return a chart of each metric against a sweep's first key, with a line for each value of its second."""
    (key, values), *other = result.values.items()
    labels = [f"{name} = {setting(value)}" for name, listed in other for value in listed] or [""]
    numeric = all(type(value) in (int, float) for value in values)
    places = np.array(values if numeric else range(len(values)), dtype=float)
    order = np.argsort(places)
    colours = COLOURS if len(labels) <= 2 else colormaps["viridis"](np.linspace(0, 0.88, len(labels)))
    metrics = _worth_plotting(result.measured)
    figure, panels = _panels(len(metrics), 2, 3)
    for axes, (name, metric) in zip(panels, metrics.items(), strict=True):
        for line, (label, colour) in enumerate(zip(labels, colours, strict=False)):
            found = [point.findings.summary.metrics[name] for point in result.points[line :: len(labels)]]
            low, mean, high = (
                np.array([each[end] for each in found], float)[order] for end in ("low", "mean", "high")
            )
            dodged = places[order] + (line - (len(labels) - 1) / 2) * 0.03 * np.ptp(places) / len(labels)
            axes.plot(dodged, mean, "o-", color=colour, label=label, markersize=5)
            axes.vlines(dodged, low, high, color=colour)
        if not numeric:
            axes.set_xticks(places, list(map(setting, values)))
        axes.set(xlabel=key, ylim=_widened(axes.get_ylim(), metric))
        axes.set_title(metric.label, loc="left", fontsize=11)
    if other and panels:
        figure.legend(
            *panels[0].get_legend_handles_labels(), loc="outside upper left", ncols=3, frameon=False
        )
    return _picture(figure, "A dot is a mean, and its upright bar the 95% interval.")


def trials_by_key(result: SearchResult) -> str:
    """Return a chart of each target's metric against each key, with a dot for each trial."""
    pairs = [(target, key) for target in result.search.targets for key in sorted(result.search.ranges)]
    figure, panels = _panels(len(pairs), min(max(len(result.search.ranges), 2), 3), 2.8)
    for axes, (target, key) in zip(panels, pairs, strict=True):
        metric = result.fresh.known[target.metric]
        _trials(axes, result, [(each.settings[key], each.means[target.metric]) for each in result.trials])
        if span := target.span(metric):
            ends = [*axes.get_ylim(), *filter(math.isfinite, span)]
            limits = min(ends) - 0.05 * np.ptp(ends), max(ends) + 0.05 * np.ptp(ends)
            axes.axhspan(*np.clip(span, *limits), color=COLOURS[0], alpha=0.12, linewidth=0)
            axes.set_ylim(limits)
        axes.set_xlabel(key)
        axes.set_title(metric.label, loc="left", fontsize=11)
    caption = "A dot is a trial, the star the best, and a cross one with a failed seed."
    if any(not isinstance(target.value, str) for target in result.search.targets):
        caption += " The band meets the target."
    return _picture(figure, caption)


def trade_off(result: SearchResult) -> str:
    """Return a chart of the first target's metric against each other one, if the targets conflict."""
    first, *others = dict.fromkeys(target.metric for target in result.search.targets)
    figure, panels = _panels(len(others) * bool(result.trade_off), 2, 3.4)
    for axes, other in zip(panels, others, strict=False):
        _trials(axes, result, [(each.means[first], each.means[other]) for each in result.trials])
        front = np.array(sorted((each.means[first], each.means[other]) for each in result.trade_off))
        axes.plot(*front.T, "o-", color=COLOURS[0], markersize=6)
        axes.set(xlabel=result.fresh.known[first].label, ylabel=result.fresh.known[other].label)
    return _picture(figure, "The line joins the trials that no other beats on every target.")


def outcomes(
    rates: Mapping[str, Estimate],
    length: tuple[str, Sequence[float]],
    breakdowns: Sequence[Mapping[str, Estimate]],
) -> str:
    """Return charts of who won, of how long the games were, and of each breakdown."""
    figure, (wins, lengths, *rest) = _panels(2 + len(breakdowns), 2, 2.8)
    _bars(wins, rates, "Share of games won")
    wins.set_xlim(0, 1)
    wins.xaxis.set_major_formatter(PercentFormatter(1))
    games = Counter(length[1])
    lengths.bar(list(games), list(games.values()), color=COLOURS[0], alpha=0.6)
    lengths.set_title(length[0], loc="left", fontsize=11)
    lengths.set_ylabel("Games")
    for axis in (lengths.xaxis, lengths.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    for axes, breakdown in zip(rest, breakdowns, strict=True):
        _bars(axes, breakdown, "In the mean game")
    return _picture(figure, "A black bar is a mean with its 95% interval.")


def _worth_plotting(metrics: dict[str, Metric]) -> dict[str, Metric]:
    return {name: metric for name, metric in metrics.items() if metric.untested != "an input"} or metrics


def _widened(limits: tuple[float, float], metric: Metric) -> tuple[float, float]:
    """Return an axis's limits, at least the metric's margin apart, so that noise does not fill the chart."""
    if (lacking := metric.margin - np.ptp(limits)) <= 0:
        return limits
    low = max(limits[0] - lacking / 2, min(limits[0], metric.least - 0.05 * metric.margin))
    return low, low + metric.margin


def _bars(axes: Axes, estimates: Mapping[str, Estimate], title: str) -> None:
    axes.barh(
        list(estimates),
        np.array([each["mean"] for each in estimates.values()], float),
        color=COLOURS[0],
        alpha=0.6,
    )
    for row, each in enumerate(estimates.values()):
        _interval(axes, each, row)
    axes.invert_yaxis()
    axes.set_title(title, loc="left", fontsize=11)


def _trials(axes: Axes, result: SearchResult, points: Sequence[tuple[float | None, float | None]]) -> None:
    places, failed = np.array(points, float), np.array([bool(each.failed) for each in result.trials])
    axes.plot(*places[~failed].T, "o", color=_FAINT if result.trade_off else COLOURS[0], markersize=5)
    axes.plot(*places[failed].T, "x", color=_INK)
    best = [each is result.best for each in result.trials]
    axes.plot(*places[best].T, "*", color=COLOURS[1], markersize=15, zorder=3)


def _interval(axes: Axes, found: Estimate, row: float) -> None:
    if found["low"] is not None:
        axes.plot(
            np.array([found["low"], found["mean"], found["high"]]), [row] * 3, "|-", color=_INK, markersize=12
        )


def _panels(count: int, columns: int, height_in: float) -> tuple[Figure, list[Axes]]:
    rows, across = math.ceil(count / columns), min(count, columns)
    figure = Figure(figsize=(_WIDTH_IN * (0.65 if across == 1 else 1), height_in * rows))
    figure.set_layout_engine("constrained", wspace=0.06, hspace=0.08)
    panels = [figure.add_subplot(rows, across, place + 1) for place in range(count)]
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def _picture(figure: Figure, caption: str) -> str:
    if not figure.axes:
        return ""
    for text in figure.findobj(Text):
        # A user's key may hold dollar signs, which Matplotlib would read as mathematics.
        text.set_parse_math(False)
    picture = io.BytesIO()
    # Matplotlib warns of letters that its font lacks. The report's tables still show them.
    with warnings.catch_warnings(action="ignore"):
        figure.savefig(picture, format="png", dpi=130)
    data, width = base64.b64encode(picture.getvalue()).decode(), round(figure.get_figwidth() * 100)
    return captioned(
        f'<img alt="{escape(caption)}" width="{width}" src="data:image/png;base64,{data}">', caption
    )
