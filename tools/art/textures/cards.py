"""The pictures on Conan's item and spell cards, sculpted and lit as the miniatures are."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageColor, ImageFilter
from scipy.ndimage import gaussian_filter
from scipy.spatial.transform import Rotation

from tools.art.colour import linear
from tools.art.conan import forms, gear, heroes, portraits
from tools.art.conan.palette import (
    BONE,
    CHALK,
    CRIMSON,
    CUT_WOOD,
    DARK_LEATHER,
    DARK_WOOD,
    EDGE,
    GOLD,
    HIDE,
    INK,
    IRON,
    JADE,
    LEAF,
    LEATHER,
    RAVEN,
    STEEL,
    WOAD,
    WOOD,
)
from tools.art.conan.sculpture import SIDES, Sculpture, eased, lump
from tools.art.geometry import Floats, floats, frame, mix
from tools.art.occlusion import shaded
from tools.art.surface import ball, circle, merge, tube

SIZE = (420, 300)
_DRAWN = 840  # The side of the square that is drawn, from which the picture is cut and reduced.
_FRONT = (1, 0, 0)
_TEAL, _VENOM, _VIOLET = linear("#52e0e8"), linear("#8fe03a"), linear("#d29bff")


class _Card(NamedTuple):
    sculpt: Callable[[], Sculpture]
    backdrop: str
    lean_deg: float = 0  # clockwise from upright
    fill: float = 0.62  # The subject takes up this much of the card's height.
    glow: str = "#ffe9b8"


class _Fine(Sculpture):
    """A sculpture that is seen from close by, and so has rounder parts than a miniature."""

    def ball(self, centre: ArrayLike, radii: ArrayLike, colour: ArrayLike, sides: int = 0) -> None:
        self.high.append(ball(lump(centre, radii), 20).painted(colour))

    def tube(self, joints: ArrayLike, colours: ArrayLike, sides: int = 0) -> None:
        rows = floats(joints)
        steps = 5 if 2 < len(rows) < 9 else 2
        paint = np.broadcast_to(floats(colours), (len(rows), 3))
        self.high.append(tube(eased(rows, steps), 10, eased(paint, steps)))


def _skull() -> Sculpture:
    skull = _Fine()
    skull.ball((0, 0, 0.5), (1.9, 1.8, 1.75), BONE)
    skull.ball((0.8, 0, -1), (1.05, 1.05, 0.8), BONE)
    skull.ball((0.7, 0, -1.9), (1, 0.95, 0.5), BONE * 0.8)
    for side in SIDES:
        skull.ball((0.9, side * 1.05, -0.55), (0.7, 0.55, 0.4), BONE)
        skull.ball((1.5, side * 0.72, 0.1), (0.38, 0.55, 0.5), INK)
        skull.tube([(1.8, side * 0.2, 0.4, 0.16), (1.45, side * 1.2, 0.75, 0.18)], BONE)
    skull.spike((1.8, 0, -0.85), (1.9, 0, -0.2), 0.26, INK)
    skull.ball((1.2, 0, -1.55), (0.62, 0.8, 0.22), INK)
    for y in np.linspace(-0.55, 0.55, 5):
        skull.ball((1.8 - 0.6 * y * y, y, -1.5), (0.1, 0.12, 0.24), CHALK)
    return skull


def _helix(
    bottom: float, top: float, radius: Floats | float, turns: float, thickness: Floats | float
) -> Floats:
    """Return the joints of a tube that winds round the Z axis. A radius or a thickness may be a profile."""
    along = np.linspace(0, 1, round(10 * turns) + 1)
    radii, widths = (
        np.interp(along, np.linspace(0, 1, np.size(profile)), np.ravel(profile))
        for profile in (radius, thickness)
    )
    angles = 2 * np.pi * turns * along
    return np.column_stack(
        [radii * np.cos(angles), radii * np.sin(angles), mix((bottom,), (top,), along), widths]
    )


def _grip(item: Sculpture, bottom: float, top: float, radius: float, colour: Floats = LEATHER) -> None:
    item.tube([(0, 0, bottom, radius), (0, 0, top, radius)], colour * 0.4)
    item.tube(_helix(bottom, top, 0.8 * radius, (top - bottom) / radius, 0.42 * radius), colour)


def _blade(item: Sculpture, joints: Floats, colour: Floats = STEEL) -> None:
    """Add a blade with a ridge, through rows of Y, Z and half width."""
    rows = eased(np.column_stack([np.zeros(len(joints)), joints]), 5)
    item.add(
        forms.faceted(forms.vane(rows, _FRONT, 1.3, mix(colour, EDGE, np.linspace(0.2, 0.9, len(rows)))))
    )


def _axe() -> Sculpture:
    axe = gear.battle_axe()
    _grip(axe, -2.2, 5, 0.95)
    for z in 5.6, 13.5:
        axe.ball((0, 0, z), (1.1, 1.1, 0.5), GOLD)
    axe.ball((1, 0, 17.3), 0.75, CRIMSON)
    return axe


def _saber() -> Sculpture:
    saber = _Fine()
    _blade(saber, floats([(0, 1.5, 1), (0, 3, 1.3), (-0.3, 12, 1.5), (-1.6, 19, 2), (-4.6, 25, 0)]))
    _grip(saber, -3.5, 1.4, 0.9, CRIMSON)
    saber.tube(
        [(0, -2.8, 3, 0.3), (0, 0, 1.8, 0.7), (0, 3.2, 0.8, 0.5), (0, 3, -2.8, 0.4), (0, 0, -4, 0.5)], GOLD
    )
    saber.ball((0, 0, -4), 1.1, GOLD)
    return saber


def _dagger() -> Sculpture:
    dagger = _Fine()
    _blade(dagger, floats([(0, 1.2, 1), (0, 2.4, 1.35), (0, 10, 0.95), (0, 16, 0)]))
    _grip(dagger, -3.4, 1.2, 0.85, WOAD)
    for side in SIDES:
        dagger.tube([(0, 0, 1.5, 0.7), (0, side * 2.6, 1.4, 0.45), (0, side * 3.6, 4.4, 0.3)], GOLD)
        dagger.ball((0, side * 3.6, 4.6), 0.6, GOLD)
    dagger.ball((0, 0, -3.9), 1.15, GOLD)
    return dagger


def _kris() -> Sculpture:
    kris = _Fine()
    waves = [(0.75 * (-1) ** n * (0 < n < 6), 1.4 + 2.5 * n, 1.6 * (1 - n / 6) ** 0.6) for n in range(7)]
    _blade(kris, floats(waves), IRON)
    _grip(kris, -3.4, 1, 0.85, BONE)
    kris.tube([(0, -2.8, 0.4, 0.3), (0, 0, 1.5, 0.85), (0, 2.8, 0.4, 0.3)], GOLD)
    kris.ball((0.8, 0, 1.5), 0.7, CRIMSON)
    kris.attach(_skull(), (0, 0, -4.4), scale=0.75)
    return kris


def _staff() -> Sculpture:
    staff = _Fine()
    staff.tube([(0, 0, -10, 0.6), (0, 0, 13, 0.85)], RAVEN * 2)
    staff.tube(_helix(-3, 13, 0.85, 4, 0.3), GOLD)
    staff.ball((0, 0, 16.2), 2.3, _TEAL)
    for y, x in circle(4) @ floats([(0.9, 0.4), (-0.4, 0.9)]):
        claw = [(0, 0, 12.5, 0.7), (2.5 * x, 2.5 * y, 15, 0.5), (1.9 * x, 1.9 * y, 19, 0.1)]
        staff.tube(claw, RAVEN * 2)
    return staff


def _javelin() -> Sculpture:
    javelin = _Fine()
    javelin.tube([(0, 0, -14, 0.5), (0, 0, 12, 0.65)], CUT_WOOD * 0.7)
    _blade(javelin, floats([(0, 11, 0.3), (0, 13.6, 2), (0, 21, 0)]))
    _grip(javelin, 8.6, 11.2, 0.85, CRIMSON)
    _grip(javelin, -5, -1, 0.8)
    for reach in 2.4, 4.2:
        gear.feather(javelin, (0.8, 0, 9), (0.8, reach, 1 + reach / 2), CHALK, CRIMSON)
    return javelin


def _armour() -> Sculpture:
    armour = _Fine()
    rows = [(0, 0, 3.2, 5), (0, 3, 3, 4.5), (0, 7.5, 3.9, 5.9), (0, 10.5, 3, 6), (0, 12, 1.8, 2.6)]
    armour.column(rows, LEATHER * 1.5)
    armour.column([(0, 0.6, 3.5, 5.2), (0, 2.2, 3.4, 5)], DARK_LEATHER)
    armour.add(forms.block((3.3, -1, 0.4), (3.8, 1, 2.4), GOLD))
    armour.ball((0.6, 0, 12), (1.8, 2.3, 1.1), INK)
    for angle in np.radians(np.arange(-75, 76, 25)):
        x, y = np.cos(angle), np.sin(angle)
        strip = [((3.3 + out) * x, (5 + out) * y, z, wide) for out, z, wide in _STRIP]
        armour.vane(strip, (x, y, 0), LEATHER * 1.2)
        armour.ball((4.3 * x, 6 * y, -2.6), 0.35, GOLD)
        for z, depth, width in (4.6, 3.3, 4.9), (7.4, 3.9, 5.9):
            armour.ball((depth * x, width * y, z), 0.36, GOLD)
    for side in SIDES:
        for tier in range(3):
            armour.ball(
                (0, side * (5.6 + 0.9 * tier), 11 - 1.1 * tier), (2.9, 2.5, 1.2), HIDE * (0.6 - 0.12 * tier)
            )
    return armour


_STRIP = ((0, 1, 0), (0.1, 0.5, 1), (0.8, -3, 1), (1, -4, 0))  # how far out, how high, and half how wide


def _fetish() -> Sculpture:
    fetish = _Fine()
    fetish.tube([(-1, 0, -8, 0.6), (-1, 0, 0, 0.7)], WOOD)
    for angle in np.radians(np.arange(-96, 97, 24)):
        tip = (-1.5 - abs(angle) / 4, 11 * np.sin(angle), 8 * np.cos(angle))
        gear.feather(fetish, (-1, 0, 0), tip, JADE if round(np.degrees(angle)) % 48 else CHALK, CRIMSON, 1.3)
    fetish.attach(_skull(), (0, 0, 0), scale=1.7)
    for y in np.linspace(-3.4, 3.4, 7):
        fetish.spike((1, y, -4.6 + y * y / 6), (1, 1.3 * y, -7 + y * y / 6), 0.5, BONE)
    return fetish


def _elixir() -> Sculpture:
    flask = _Fine()
    profile = [(0, 2.4), (1.6, 4.6), (4.4, 5.2), (6, 4.7), (6.2, 4.6), (8.4, 2), (11, 1.4), (11.6, 2)]
    colours = [_VENOM * 0.3, _VENOM * 0.6, _VENOM, _VENOM * 1.2, *[linear("#9cc8b8")] * 4]
    flask.column([(0, z, radius, radius) for z, radius in profile], colours)
    flask.column([(0, 11.6, 1.2, 1.2), (0, 13.4, 1.5, 1.5)], CUT_WOOD)
    flask.tube(_helix(9, 10.6, 1.7, 3, 0.3), HIDE)
    flask.attach(_skull(), (4.6, 0, 3.8), scale=0.85)
    return flask


def _stars(scene: Sculpture, colour: Floats, reach: tuple[float, float], size: float) -> None:
    """Scatter four-pointed sparks over an oval round the origin."""
    random = np.random.default_rng(4)
    for y, z in circle(9) * reach * random.uniform(0.75, 1, (9, 1)):
        span = size * random.uniform(0.5, 1)
        for dy, dz in (1, 0), (0, 1):
            joints = [
                (9, y + along * dy, z + along * dz, (not along) * span / 5) for along in (-span, 0, span)
            ]
            scene.vane(joints, _FRONT, colour * 1.6, 0.1)


def _teleportation() -> Sculpture:
    scene = _Fine()
    scene.attach(heroes.pelias(), (0, 0, -22))
    scene.tube(_helix(-20, 18, floats((26, 13, 24)), 2.6, floats((0.2, 1.3, 1.1, 0.2))), _TEAL * 1.5)
    _stars(scene, CHALK, (42, 20), 4)
    return scene


def _withering() -> Sculpture:
    scene = _Fine()
    scene.attach(_skull(), (0, 0, 0), frame((1, -0.3, -0.1)), 2.6)
    for side in SIDES:
        scene.ball((4.6 + side / 2, side * 1.8 - 1.4, -0.1), 0.55, _VENOM * 2)
        for rise in -2, 2, 6:
            vine = floats(
                [(-2, 3, -5, 0.6), (-2, 7, rise - 1, 0.5), (-2, 10, rise, 0.35), (-2, 12, rise - 2, 0.1)]
            )
            scene.tube(vine * (1, side, 1, 1), DARK_WOOD * 1.6)
            gear.feather(scene, (-1, side * 9, rise), (-1, side * 8.4, rise - 4), HIDE * 0.5, DARK_WOOD)
    return scene


def _eel() -> Sculpture:
    eel, along = _Fine(), np.linspace(0, 1, 16)
    girth = np.interp(along, (0, 0.5, 0.85, 0.93, 1), (0.15, 1.5, 1.7, 1.9, 0.9))
    spine = np.column_stack([0 * along, 28 * along - 14, 3.6 * np.sin(9 * along + 0.6), girth])
    eel.tube(spine, mix(WOAD * 0.5, _TEAL * 0.7, np.arange(16) % 2 * 0.4 + along / 2))
    eel.vane(np.column_stack([spine[:14, :3] + (-0.5, 0, 0.8), girth[:14] + 0.4]), _FRONT, GOLD * 0.8)
    eel.ball(spine[-2, :3] + (1.6, 0.4, 0.4), 0.5, CHALK)
    eel.ball(spine[-2, :3] + (2, 0.5, 0.4), 0.28, INK)
    for y, z, radius in (13, 5, 0.7), (11, 6.6, 0.5), (-9, -4, 0.6), (-11, -2.6, 0.4), (1, 5, 0.5):
        eel.ball((0, y, z), radius, CHALK)
    return eel


def _cobra() -> Sculpture:
    cobra = _Fine()
    coils = _helix(-7, -3.4, floats((8, 3.4)), 2.25, floats((0.5, 1.5, 1.5)))
    neck = [(-1, 1.5, 0, 1.4), (-1, 0, 3, 1.3), (0, 0, 6, 1.3)]
    cobra.tube(np.vstack([coils, neck]), mix(JADE * 0.4, LEAF, np.arange(len(coils) + 3) % 2))
    cobra.ball((-1.4, 0, 4), (0.7, 4.4, 4.8), JADE * 0.45)
    cobra.ball((-0.9, 0, 3.8), (0.6, 3.2, 4), GOLD * 0.7)
    cobra.ball((1, 0, 7), (2.4, 2.1, 1.1), LEAF)
    cobra.ball((1.4, 0, 5.3), (1.3, 1.5, 1.5), CRIMSON * 0.6)
    for side in SIDES:
        cobra.spike((3, side, 6.6), (3.1, side * 0.8, 4.2), 0.38, CHALK)
        cobra.ball((2.6, side * 1.2, 7.5), 0.45, CRIMSON * 2)
    return cobra


def _dizziness() -> Sculpture:
    scene = _Fine()
    x, y, _, girth = _helix(0, 0, floats((3.4, 9)), 2.4, floats((0.5, 0.8, 0.1))).T
    scene.tube(np.column_stack([0 * x - 2, 1.4 * x, 0.85 * y, girth]), _VIOLET)
    for x, radii, colour in (
        (0, (1.5, 4.4, 2.5), CHALK),
        (1.2, (0.6, 2, 2), _VIOLET * 0.4),
        (1.6, (0.5, 0.9, 0.9), INK),
    ):
        scene.ball((x, 0, 0), radii, colour)
    _stars(scene, GOLD, (14, 7), 2)
    return scene


CARDS = {
    "axe": _Card(_axe, "#a8482a", 72, 0.68),
    "saber": _Card(_saber, "#1f6f78", 80),
    "dagger": _Card(_dagger, "#3a5a8c", 72),
    "kris": _Card(_kris, "#8c2434", 72),
    "staff": _Card(_staff, "#8a7a9a", 74, glow="#9af4ff"),
    "bow": _Card(gear.drawn_bow, "#5a6a2c", 80),
    "shield": _Card(lambda: _facing_us(gear.hide_shield()), "#6a5230"),
    "armour": _Card(_armour, "#5c6a72"),
    "javelin": _Card(_javelin, "#b0782a", 76),
    "fetish": _Card(_fetish, "#7a4a22"),
    "elixir": _Card(_elixir, "#2a5a3c", 12, glow="#c8ff80"),
    "teleportation": _Card(_teleportation, "#30307c", fill=0.68, glow="#9af4ff"),
    "withering": _Card(_withering, "#4a3a5c", glow="#b4f060"),
    "eel-skin": _Card(_eel, "#16507c", glow="#9af4ff"),
    "sets-bite": _Card(_cobra, "#5c2440", glow="#ff9a60"),
    "magical-dizziness": _Card(_dizziness, "#442a70", glow="#f0c0ff"),
}


def _facing_us(item: Sculpture) -> Sculpture:
    turned = _Fine()
    turned.attach(item, (0, 0, 0), frame((0, 0, -1), _FRONT))
    return turned


def _write(card: _Card, path: Path) -> None:
    """Draw a card's subject with a glow and a shadow, on a ground of rays and mottled paint."""
    leaning = Rotation.from_euler("xz", (-card.lean_deg, -12), degrees=True).as_matrix().T
    subject = forms.moved(shaded(merge(card.sculpt().high), 0.15, 0.35), (0, 0, 0), leaning)
    low, high = subject.vertices.min(axis=0), subject.vertices.max(axis=0)
    width, height = SIZE
    span = max((high - low)[1] / 0.9, (high - low)[2] / card.fill * width / height)
    drawn = portraits.draw(subject, (low + high) / 2, span, floats((1, 0, 0.12)), _DRAWN)
    top = (width - height) // 2
    figure = drawn.resize((width, width), Image.Resampling.LANCZOS).crop((0, top, width, top + height))

    y, x = np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    paint = gaussian_filter(np.random.default_rng(0).normal(size=x.shape), (2, 7))
    light = (1.25 - 0.7 * np.hypot(x, 0.8 * y)) * (1 + 0.07 * np.sin(18 * np.arctan2(y, x)) + 0.7 * paint)
    ground = np.clip(light[..., None] * ImageColor.getrgb(card.backdrop), 0, 255)
    picture, outline = Image.fromarray(ground.astype(np.uint8)), figure.getchannel("A")
    picture.paste(card.glow, mask=outline.filter(ImageFilter.GaussianBlur(24)))
    picture.paste("#140a08", (3, 5), outline.filter(ImageFilter.GaussianBlur(3)))
    picture.paste(figure, mask=figure)
    picture.save(path, quality=80)


TEXTURES = {f"{name}-card": (f"cards/{name}.webp", partial(_write, card)) for name, card in CARDS.items()}
