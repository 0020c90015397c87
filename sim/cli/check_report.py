"""Words the result of `check` for a terminal."""

from typing import Any

from sim.cli import output

_HEADS = ("Pieces", "Size (mm)", "Mass (g)", "Centre (mm)", "Collider")


def check_report(scene: str, result: dict[str, Any]) -> str:
    """Return the verdict, a table with a row for each set of identical pieces, and the warnings."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for piece in result["pieces"]:
        groups.setdefault(_cells(piece), []).append(piece["name"])
    rows = [(_names(names), *cells) for cells, names in groups.items()]
    name, game, moving = result["name"], result["game"], result["moving_pieces"]
    return "\n".join(
        [
            f"{scene} is valid: {name} ({game}), moving pieces: {moving}.",
            *([output.table(_HEADS, rows)] if rows else []),
            *(f"Warning: {warning}" for warning in result["warnings"]),
        ]
    )


def _cells(piece: dict[str, Any]) -> tuple[str, ...]:
    count, kind = piece["hulls"], "part" if piece["collider"] == "mixed" else piece["collider"]
    return (
        " x ".join(map(_number, piece["size_mm"])),
        "fixed" if piece["fixed"] else f"{float(format(piece['mass_g'], '.3g')):g}",
        ", ".join(map(_number, piece["centre_mm"])),
        kind if count == 1 else f"{count} {kind}{'es' if kind == 'box' else 's'}",
    )


def _number(mm: float) -> str:
    return f"{round(mm, 2 if abs(mm) < 10 else 1) + 0.0:g}"


def _names(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 2 else f"{names[0]} and {len(names) - 1} more"
