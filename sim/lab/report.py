"""Writes findings as one HTML page that needs no other file and no network."""

import base64
import io
from collections.abc import Sequence
from html import escape
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from sim.files.writing import written_atomically
from sim.lab import statistics
from sim.lab.stability import Findings, TextTable, comparison
from sim.replay.fingerprint import build_fingerprint

_COLOURS = ("#12808a", "#d9731a")
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; text-align: right; border-bottom: 1px solid #ddd }
th:first-child, td:first-child { text-align: left }
img { max-width: 100% } pre { overflow: auto } footer { color: #666; margin-top: 2rem }
"""


def write_report(findings: Sequence[Findings], out: Path) -> None:
    """Write the tables and plots of one scene's findings, or of two compared, as an HTML file."""
    title = escape(" against ".join(each.scene.name for each in findings))
    body = [f"<h1>Stability: {title}</h1>"]
    if len(findings) == 2:
        verdict, differences = comparison(*findings)
        body += [f"<p><b>{escape(verdict)}</b></p>", _table(differences)]
    for each, colour in zip(findings, _COLOURS, strict=False):
        body += [
            f'<h2 style="color: {colour}">{escape(each.source)}</h2>',
            f"<p>{escape(each.headline())}</p>",
        ]
        body.append(_table(each.summary()))
    body += ["<h2>Every pile</h2>", _plots(findings)]
    for each in findings:
        command = f"tabletop play {each.source} --seed SEED"
        body += [f"<p>Open one with <code>{escape(command)}</code></p>", _table(each.by_pile())]
        settings = escape(each.scene.model_dump_json(indent=2, exclude_none=True))
        body.append(f"<details><summary>Settings</summary><pre>{settings}</pre></details>")
    body.append(
        f"<footer>Simulated pieces, not calibrated against a real toy. {escape(build_fingerprint())}</footer>"
    )
    head = (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>'
    )
    with written_atomically(out) as draft:
        draft.write_text("\n".join([head, *body, "</html>"]), encoding="utf-8")


def _table(table: TextTable) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return "\n".join(
        ["<table>", row(table.heads, "th"), *(row(cells, "td") for cells in table.rows), "</table>"]
    )


def _plots(findings: Sequence[Findings]) -> str:
    known = findings[0].known
    metrics = [metric for metric in known if any(metric in each.metrics for each in findings)]
    if not metrics:
        return "<p>No pile was built, so there is nothing to plot.</p>"
    figure = Figure(figsize=(10, 1.35 * ((len(metrics) + 1) // 2)), layout="constrained")
    for place, metric in enumerate(metrics, 1):
        axes = figure.add_subplot((len(metrics) + 1) // 2, 2, place)
        for row, (each, colour) in enumerate(zip(findings, _COLOURS, strict=False)):
            values = statistics.values_of(each.piles, metric)
            axes.scatter(values, np.linspace(-0.25, 0.25, len(values)) - row, s=16, color=colour, alpha=0.55)
            found = statistics.estimate_of(each.piles, metric)
            if found["low"] is not None:
                axes.plot(
                    [found["low"], found["mean"], found["high"]],
                    [-row] * 3,
                    "|-",
                    color="#222",
                    markersize=12,
                )
        axes.locator_params(axis="x", nbins=5)
        axes.set(yticks=[], ylim=(0.4 - len(findings), 0.6))
        axes.set_title(known[metric].label, loc="left", fontsize=11)
        axes.spines[["left", "top", "right"]].set_visible(False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=130)
    caption = "A dot is a pile. The black bar is the mean with its 95% interval."
    data = base64.b64encode(picture.getvalue()).decode()
    return f'<p>{caption}</p><img alt="{caption}" src="data:image/png;base64,{data}">'
