"""The commands that run a scene with no screen."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sim.cli import options, output
from sim.cli.options import Quality
from sim.engine import ENGINE_TITLES
from sim.registry import DEFAULT_SCENE

_HEADS = ("Pieces", "Size (mm)", "Mass (g)", "Centre (mm)", "Collider")


def check(
    scene: options.SceneName = DEFAULT_SCENE,
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    engine: options.EngineChoice = None,
    as_json: options.Json = False,
) -> None:
    """Validate a scene file, and report what was made of each piece."""
    from sim.session.inspection import inspect_scene

    loaded = options.scene_from(scene, overrides, (), engine)
    with output.progress("Setting up", None):
        result = inspect_scene(loaded, seed)
    output.report(result, as_json, _check_report(scene, result))


def simulate(
    scene: options.SceneName = DEFAULT_SCENE,
    seconds: Annotated[
        float, typer.Option(min=0, max=86_400, metavar="S", callback=options.finite, help="How long to run.")
    ] = 10,
    awake: Annotated[bool, typer.Option("--awake", help="Forbid sleeping.")] = False,
    flags: options.SceneFlags = (),
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    engine: options.EngineChoice = None,
    record: options.Record = None,
    as_json: options.Json = False,
) -> None:
    """Set a scene up, then run it untouched."""
    from statistics import median

    from sim.engine.layout import ticks
    from sim.session import headless

    loaded = options.scene_from(
        scene, [*(overrides or ()), *["physics.sleeping=false"] * awake], flags, engine
    )
    with output.progress("Simulating", ticks(seconds)) as advance:
        result = headless.simulate(
            loaded, seconds, seed=seed, record=record, warn=output.warn, progress=advance
        )
    pieces = result["pieces"]
    moved = sorted(piece["moved_mm"] for piece in pieces) or [0]
    fallen = [piece["name"] for piece in pieces if piece["fallen"]]
    text = (
        f"{loaded.name}, seed {seed}: {len(pieces)} moving pieces after {result['seconds']:g} s "
        f"on {ENGINE_TITLES[loaded.physics.engine]}.\n"
        f"Moved: median {median(moved):.2f} mm, most {moved[-1]:.2f} mm.\n"
        f"Fallen: {', '.join(fallen) or 'none'}.\nState hash: {result['state_hash']}"
    )
    output.report(result, as_json, text + "".join(f"\nWarning: {each}" for each in result["warnings"]))


def screenshot(
    scene: options.SceneName = DEFAULT_SCENE,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .png or .jpg file; a new screenshot.png by default."),
    ] = None,
    size: Annotated[str, typer.Option(metavar="WxH", help="In pixels.")] = "1280x720",
    quality: options.QualityChoice = Quality.HIGH,
    colliders: Annotated[
        bool, typer.Option("--colliders", help="Draw the colliders over the models.")
    ] = False,
    flags: options.SceneFlags = (),
    seed: options.Seed = 0,
    overrides: options.Overrides = None,
    engine: options.EngineChoice = None,
    as_json: options.Json = False,
) -> None:
    """Set a scene up and draw it into a picture."""
    if out is not None:
        options.suffix_of(out, (".png", ".jpg", ".jpeg"))
    pixels = options.picture_size(size)
    loaded = options.scene_from(scene, overrides, flags, engine)
    from sim.files.writing import written_atomically
    from sim.session.headless import ONLOOKER
    from sim.session.session import Session
    from sim.view.export.pictures import OffscreenRenderer

    with output.progress("Setting up", None), Session.new(loaded, seed, ONLOOKER) as session:
        renderer = OffscreenRenderer(loaded, session.game.layout, pixels, quality)
        picture = renderer.still(session.move.world.poses, session.checkpoint, colliders)
    with options.given_or_free(out, Path("screenshot.png")) as path, written_atomically(path) as draft:
        picture.save(draft, quality=92)
    result = {"out": str(path), "quality": renderer.quality, "engine": loaded.physics.engine}
    output.report(result, as_json, f"Wrote {path}")


def _check_report(scene: str, result: dict[str, Any]) -> str:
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
            *([_statics_verdict(result)] if "statics" in result else []),
            *(f"Warning: {warning}" for warning in result["warnings"]),
        ]
    )


def _statics_verdict(result: dict[str, Any]) -> str:
    """Return what statics finds, in words. Only a fall is certain, since a limit is an upper bound."""
    if not (found := result["statics"]):
        return f"Statics cannot judge it: {result['statics_reason']}"
    if not found["how"]:
        return "Statics: forces exist that hold it at any tilt. They may not arise, so it may hold less."
    verb = {"slid": "sliding", "tipped": "tipping", "rolled": "rolling"}[found["how"]]
    going = f"{_names(found['gives_way'])} {'give' if found['gives_way'][1:] else 'gives'} way by {verb}"
    if not found["stands"]:
        return f"Statics: no forces can hold it, so it does not stand as written. {going}."
    return (
        f"Statics: forces exist that hold it up to a tilt of {found['weakest_tilt_deg']:.2f}° towards "
        f"{found['weakest_bearing_deg']:g}°, its weakest bearing. Then {going}. "
        "That is an upper bound, so it may hold less."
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
