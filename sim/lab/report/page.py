"""The parts of a report's page. Every function escapes the text that it is given, and returns HTML."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from sim.files.writing import written_atomically
from sim.lab.results import Block, DataTable, LabResult, engine_line
from sim.replay.fingerprint import build_fingerprints
from sim.scene.schema import Scene

_MOST_ROWS = 2000
_WORDY = 24  # A column with a cell of more letters than this is set as text, and not as figures.
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 66rem; margin: 2rem auto; padding: 0 1rem;
  color: #1d2329; background: #fff; overflow-wrap: anywhere }
h1 { font-size: 1.6rem; margin-bottom: .3rem } h2 { margin-top: 2.2rem; border-bottom: 1px solid #ddd }
.table { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal }
th, td { padding: .2rem .7rem; text-align: right; border-bottom: 1px solid #ddd }
td { white-space: nowrap } td.words { white-space: normal }
th:first-child, td:first-child, .words { text-align: left }
.answer, .notice { padding: .5rem 1rem; margin: 1rem 0; border-left: 4px solid #12808a; background: #eef7f7 }
.answer p { margin: .2rem 0 } .notice { border-color: #c22; background: #fdeeee; font-weight: 600 }
.row { display: flex; flex-wrap: wrap; gap: 0 2rem } .row > * { flex: 1 1 24rem; min-width: 0 }
figure { margin: 1rem 0 } figcaption, footer { color: #555; font-size: .9rem } footer { margin-top: 2rem }
img, svg { max-width: 100% } pre { overflow: auto } summary { cursor: pointer; margin: .4rem 0 }
"""


def write_page(title: str, result: LabResult, body: Iterable[str], out: Path) -> None:
    """Write a page of HTML parts under a title, with a notice if its command was interrupted."""
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f"<title>{escape(title)}{' (interrupted)' * result.interrupted}</title><style>{_STYLE}</style>",
        f"<h1>{escape(title)}</h1>",
        blocks(engine_line(result.engines)),
        *(f'<p class="notice">{escape(notice)}</p>' for notice in result.notices()),
        *body,
        "<footer>The pieces are simulated, and are like a real toy's only as far as the scene is calibrated.",
        f"{escape(build_fingerprints(result.engines))}</footer></html>",
    ]
    with written_atomically(out) as draft:
        draft.write_text("\n".join(parts), encoding="utf-8", errors="backslashreplace")


def heading(text: str, colour: str = "inherit") -> str:
    """Return a section's heading."""
    return f'<h2 style="color: {colour}">{escape(text)}</h2>'


def blocks(*given: Block) -> str:
    """Return paragraphs and tables, leaving out any that is empty."""
    return "\n".join(
        _table(each) if isinstance(each, DataTable) else f"<p>{escape(each)}</p>" for each in given if each
    )


def answer(sentences: Iterable[str]) -> str:
    """Return a highlighted box of the main conclusions, or "" if there are none."""
    html = blocks(*sentences)
    return html and f'<div class="answer">{html}</div>'


def command(purpose: str, words: str) -> str:
    """Return a paragraph that offers a command."""
    return f"<p>{escape(purpose)} <code>tabletop {escape(words)}</code></p>"


def folded(label: str, html: str, is_open: bool = False) -> str:
    """Return HTML that a click on a label shows or hides."""
    return f"<details{' open' * is_open}><summary>{escape(label)}</summary>{html}</details>"


def side_by_side(*parts: str) -> str:
    """Return HTML parts in a row, as far as the window is wide enough."""
    return f'<div class="row">{"".join(f"<div>{part}</div>" for part in parts)}</div>'


def captioned(html: str, caption: str) -> str:
    """Return a picture's HTML above a caption."""
    return f"<figure>{html}<figcaption>{escape(caption)}</figcaption></figure>"


def settings(scene: Scene) -> str:
    """Return a collapsed section that lists every key of a scene."""
    return folded(
        "Every key of the scene", f"<pre>{escape(scene.model_dump_json(indent=2, exclude_none=True))}</pre>"
    )


def _table(table: DataTable) -> str:
    rows = [[str(cell) for cell in row] for row in table.rows[:_MOST_ROWS]]
    if not rows:
        return ""
    styles = [' class="words"' * (max(map(len, column)) > _WORDY) for column in zip(*rows, strict=True)]

    def line(cells: Sequence[str], tag: str) -> str:
        pairs = zip(cells, styles, strict=True)
        return f"<tr>{''.join(f'<{tag}{style}>{escape(cell)}</{tag}>' for cell, style in pairs)}</tr>"

    lines = "\n".join([line(table.heads, "th"), *(line(row, "td") for row in rows)])
    more = f"<p>The first {_MOST_ROWS:,} rows are shown. --json has them all.</p>" * (
        len(rows) < len(table.rows)
    )
    return f'<div class="table"><table>{lines}</table></div>{more}'
