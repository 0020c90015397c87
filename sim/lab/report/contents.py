"""Assembles each lab command's report from tables, charts and drawings."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from sim.core.definition import lay_out
from sim.engine.layout import Layout
from sim.lab.autoplay import AutoplayResult
from sim.lab.calibrate.result import Calibration
from sim.lab.measure.piles import Findings, Pile, limits_of, value_of, weakest_limit
from sim.lab.measure.statics import JointRecord
from sim.lab.measure.topple import METRICS_OF, UNITS, against_statics
from sim.lab.report import charts, page
from sim.lab.report.pile_drawing import from_above, from_the_side, with_joints
from sim.lab.results import DataTable, LabResult, counted, figure
from sim.lab.stability import StabilityResult
from sim.lab.subject import listed
from sim.lab.sweep import SweepResult
from sim.lab.tune.result import SearchResult

_MOST_DRAWN = 10  # At most this many piles of each scene are drawn.
_MOST_JOINTS = 8
_WEAKNESSES = ("weakest_tilt_deg", "weakest_knock_mm_s", "weakest_static_tilt_deg")


def write_report(result: LabResult, out: Path) -> None:
    """Write any lab command's result as an HTML file, or raise InputError if it cannot be written."""
    match result:
        case StabilityResult():
            name = result.findings[0].subject.scene.name
            title = f"Stability: {name}" if len(result.findings) == 1 else _title_of_comparison(result)
            body = _stability(result)
        case SweepResult():
            title = f"Sweep of {' and '.join(result.values)}: {result.subject.scene.name}"
            body = _sweep(result)
        case SearchResult():
            title, body = f"Tuning: {result.fresh.subject.scene.name}", _tuning(result)
        case AutoplayResult():
            title, body = f"Games between bots: {result.subject.scene.name}", _games(result)
        case Calibration():
            title, body = f"Calibration: {result.scene.name}", _calibration(result)
    page.write_page(title, result, list(body), out)


def _title_of_comparison(result: StabilityResult) -> str:
    first, second = (each.subject.scene.name for each in result.findings)
    changes = result.comparison.changes if result.comparison else ()
    if first != second:
        return f"Stability: {first} against {second}"
    if not changes:
        return f"Stability: {first} against itself"
    keys = " and ".join(change.key for change in changes) if len(changes) <= 2 else f"{len(changes)} keys"
    return f"{first}: the effect of {keys}"


def _stability(result: StabilityResult) -> Iterator[str]:
    settling = [str(result.settling)] if result.settling else []
    if comparison := result.comparison:
        yield page.answer([comparison.changed, *comparison.verdicts, *settling])
        yield page.blocks(result.findings[0].who_played, *comparison.table())
    else:
        yield page.answer(settling)
    if check := result.cross_check:
        yield page.heading("On both engines") + page.answer(check.verdicts) + page.blocks(*check.blocks())
    roles = ("First: ", "Second: ") if comparison else ("",)
    scenes = list(zip(result.findings, roles, charts.COLOURS, strict=False))
    yield page.side_by_side(
        *(
            page.heading(f"{role}means".capitalize(), colour) + page.blocks(each.means(), each.headline())
            for each, role, colour in scenes
        )
    )
    yield charts.spread(result.findings)
    yield charts.by_bearing(result.findings)
    for each, role, colour in scenes:
        topic = "why it falls" if any("structure" in pile for pile in each.piles) else "every game"
        yield page.heading(f"{role}{topic}".capitalize(), colour)
        yield from _piles(each)


def _piles(findings: Findings) -> Iterator[str]:
    """Yield the drawings of the weakest piles, the first of them unfolded, and tables of them all."""
    scene, source, _ = findings.subject
    layout = lay_out(scene)
    built = [pile for pile in findings.piles if "structure" in pile]
    yield page.answer(_first_to_fall(layout, findings))
    built.sort(key=lambda pile: [value_of(pile, metric) or 0 for metric in _WEAKNESSES])
    for pile in built[:_MOST_DRAWN]:
        forces = [
            [each["piece"], each["on"], figure(1000 * each["force_n"])]
            for each in pile["structure"]["supports"]
        ]
        joints = pile["structure"].get("joints", [])
        side = with_joints(layout, pile) if joints else from_the_side(layout, pile)
        tilt = weakest_limit(pile, "tilt")
        parts = [
            page.blocks(against_statics(tilt) if tilt else ""),
            page.side_by_side(from_above(layout, pile), side),
            _nearest_joints(joints),
            page.folded(
                "What rests on what", page.blocks(DataTable(["Piece", "Rests on", "Force (mN)"], forces))
            ),
        ]
        label = f"Seed {pile['seed']}"
        if test := _weakest_test(pile):
            words, flags = test
            label += f": {words}"
            parts.append(
                page.command(
                    "Record it:", f"topple {source} --seed {pile['seed']} {flags} --record test.mcap"
                )
            )
        elif static := min(pile.get("static_tilts", ()), key=lambda each: each["held"], default=None):
            label += f": holds a tilt of at most {figure(static['held'])}° towards {static['bearing_deg']:g}°"
        yield page.folded(label, "".join(parts), is_open=pile is built[0])
    yield page.blocks(findings.by_pile(), findings.first_falls())
    yield page.command("Open a pile with", f"play {source} --seed SEED")
    yield page.settings(scene)


def _nearest_joints(joints: Sequence[JointRecord]) -> str:
    """Return a table of the joints that give way first and those nearest to going, if there are any."""
    if not joints:
        return ""
    first = sorted(joints, key=lambda each: not each["gives_way"])[:_MOST_JOINTS]
    rows = [
        [
            f"{each['piece']} on {each['on']}",
            f"{each['opening']:.0%}",
            f"{each['slipping']:.0%}",
            figure(1000 * math.hypot(*each["force_n"])),
            ", ".join(f"{round(mm, 1) + 0.0:g}" for mm in each["at_mm"]),
            "yes" if each["gives_way"] else "no",
        ]
        for each in joints
        if each in first or each in joints[:_MOST_JOINTS]
    ]
    heads = ["Joint", "To opening", "To slipping", "Force (mN)", "Acts at x, y, z (mm)", "Gives way first"]
    which = "The joints" if len(rows) == len(joints) else f"{len(rows)} of the {len(joints)} joints"
    return page.blocks(
        f"{which}, the nearest to going first. At 100% a joint's force has reached its edge, or uses all its "
        "friction. Where many sets of forces could hold the stack, this one keeps the worst joint safest.",
        DataTable(heads, rows),
    )


def _first_to_fall(layout: Layout, findings: Findings) -> Iterator[str]:
    """Yield a sentence for each kind of test, which counts the first pieces to fall."""
    for kind in METRICS_OF:
        if tally := findings.first_to_fall(layout, kind):
            tests = sum(len(limits_of(pile, kind)) for pile in findings.piles)
            counts = listed([f"{name} in {count}" for name, count in tally.most_common()])
            yield f"The first to fall, in {counted(tests, f'{kind} test')}: {counts}."


def _weakest_test(pile: Pile) -> tuple[str, str] | None:
    """Return what a pile's weakest test found, in words, and the flags of `topple` that repeat it."""
    for kind, unit in UNITS.items():
        if test := weakest_limit(pile, kind):
            fall = f", and then {test['first_to_fall']} falls" if test["first_to_fall"] else ""
            fall += f" (it {how})" if fall and (how := test.get("how")) else ""
            words = f"holds a {kind} of {figure(test['held'])}{unit} towards {test['bearing_deg']:g}°{fall}"
            return words, f"--test {kind} --bearing {test['bearing_deg']:g}"
    return None


def _sweep(result: SweepResult) -> Iterator[str]:
    yield page.blocks(f"Scene: {result.subject.source}")
    yield charts.sweep_lines(result)
    yield page.blocks(*result.blocks())
    yield page.settings(result.subject.scene)


def _tuning(result: SearchResult) -> Iterator[str]:
    yield page.answer(
        f"{target}. {found['verdict']} The best settings give {figure(found['achieved'])} on fresh seeds."
        if found["achieved"] is not None
        else f"{target}. {found['verdict']}"
        for target, found in zip(result.search.targets, result.targets, strict=True)
    )
    blocks = [f"Scene: {result.fresh.subject.source}", *result.blocks()]
    for pile in result.fresh.piles[:1]:
        if "structure" in pile and pile["structure"].get("joints"):
            yield page.side_by_side(page.blocks(*blocks[:2]), with_joints(lay_out(result.scene), pile))
            del blocks[:2]
    yield page.blocks(*blocks)
    yield charts.trade_off(result)
    yield page.heading("Every trial")
    yield charts.trials_by_key(result)
    yield page.folded("The figures of every trial", page.blocks(result.table_of(result.trials)))
    yield page.settings(result.fresh.subject.scene)


def _calibration(result: Calibration) -> Iterator[str]:
    matched, total = sum(each.matched for each in result.comparisons), len(result.comparisons)
    yield page.answer([f"The fitted scene matches {matched} of {counted(total, 'measurement')}."])
    yield page.blocks(*result.blocks())
    yield page.settings(result.scene)


def _games(result: AutoplayResult) -> Iterator[str]:
    yield page.answer([result.headline()])
    if (fairness := result.fairness) and fairness.games:
        length = fairness.metrics.length
        yield page.side_by_side(*map(page.blocks, fairness.tables()))
        yield charts.outcomes(
            fairness.rates(),
            (fairness.known[length].label, fairness.values_of(length)),
            list(fairness.breakdowns.values()),
        )
    yield page.heading("Every game")
    yield page.blocks(*result.by_game())
    yield page.settings(result.subject.scene)
