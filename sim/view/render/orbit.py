"""A camera that circles a point, and the lines of sight through its pixels. In mm; needs no Panda3D."""

import math
from dataclasses import dataclass, replace

import numpy as np

from sim.engine.geometry import Array, Vector, vector

FIELD_OF_VIEW_DEG = 32.0  # from top to bottom, in a window at least as wide as 4:3
_NARROWEST = 4 / 3
_PITCHES_DEG = (6.0, 88.0)
_UNSEEN = 3e-4  # A move of less than this fraction of the distance is under about half a pixel.
_BANDS = 32  # The window's height is searched in so many bands for the table's edge.
_DISTANCES_MM = (130.0, 60_000.0)


@dataclass(frozen=True)
class Orbit:
    """A camera's place: the point that it looks at, its distance and its direction."""

    target: Vector
    distance_mm: float
    heading_deg: float = 0
    pitch_deg: float = 50
    shift: float = 0  # how far left of the middle the target is drawn, in focal lengths

    @property
    def axes(self) -> Array:
        """The unit vectors right, forward and up, as rows."""
        heading, pitch = math.radians(self.heading_deg), math.radians(self.pitch_deg)
        right = np.array([math.cos(heading), math.sin(heading), 0])
        forward = np.array([-right[1] * math.cos(pitch), right[0] * math.cos(pitch), -math.sin(pitch)])
        return np.array([right, forward, np.cross(right, forward)])

    @property
    def away(self) -> Array:
        """The unit vector that points forward along the table."""
        x, y, _ = self.axes[0]
        return np.array([-y, x, 0])

    @property
    def eye(self) -> Array:
        """The camera's position."""
        eye: Array = np.array(self.target) - self.axes[1] * self.distance_mm
        return eye

    def rotated(self, heading_deg: float, pitch_deg: float) -> "Orbit":
        """Return the view circled by these angles, within the limits of pitch."""
        pitch = float(np.clip(self.pitch_deg + pitch_deg, *_PITCHES_DEG))
        return replace(self, heading_deg=self.heading_deg + heading_deg, pitch_deg=pitch)

    def zoomed(self, factor: float) -> "Orbit":
        """Return the view with its distance multiplied, within limits."""
        return replace(self, distance_mm=float(np.clip(self.distance_mm * factor, *_DISTANCES_MM)))

    def zoomed_at(self, factor: float, sight: Vector) -> "Orbit":
        """Return the view zoomed so that what lies along a line of sight keeps its place in the window."""
        zoomed, eye = self.zoomed(factor), self.eye
        # The fixed point is level with the target, unless the line is too flat to get down there soon.
        length = min((eye[2] - self.target[2]) / max(-sight[2], 1e-6), 2 * self.distance_mm)
        fixed = eye + np.array(sight) * length
        target = fixed + (self.target - fixed) * zoomed.distance_mm / self.distance_mm
        return replace(zoomed, target=vector(target))

    def panned(self, right_mm: float, away_mm: float) -> "Orbit":
        """Return the view with its target moved along the table."""
        return replace(
            self, target=vector(np.array(self.target) + self.axes[0] * right_mm + self.away * away_mm)
        )

    def towards(self, goal: "Orbit", fraction: float) -> "Orbit":
        """Return a view part of the way to a goal, or the goal itself once it is too near to tell apart."""
        way = self.way_to(goal)
        return goal.moved(way * (fraction - 1)) if goal.would_show(way) else goal

    def way_to(self, goal: "Orbit") -> Array:
        """Return the changes of target, distance, heading, pitch and shift that lead to another view."""
        way: Array = goal._numbers - self._numbers
        way[4] = math.remainder(way[4], 360)
        return way

    def moved(self, way: Array) -> "Orbit":
        """Return the view after the changes that `way_to` gives, within the limits of distance and pitch."""
        now = self._numbers + way
        return Orbit(vector(now), *map(float, now[3:])).rotated(0, 0).zoomed(1) if way.any() else self

    def would_show(self, way: Array) -> bool:
        """Say whether the changes that `way_to` gives are large enough to be seen."""
        return bool((np.abs(way) / (*[self.distance_mm] * 4, 180, 180, 1)).max() >= _UNSEEN)

    @property
    def _numbers(self) -> Array:
        return np.array([*self.target, self.distance_mm, self.heading_deg, self.pitch_deg, self.shift])

    def mm_per_pixel(self, size: tuple[int, int]) -> float:
        """Return the width of a pixel at the target's distance, in a window of this size."""
        return self.distance_mm / focal_length(size)

    def sight(self, pixel: tuple[float, float], size: tuple[int, int]) -> Vector:
        """Return the direction through a pixel, counted from the top left."""
        focal = focal_length(size)
        line = (
            np.array([pixel[0] - size[0] / 2 + self.shift * focal, focal, size[1] / 2 - pixel[1]]) @ self.axes
        )
        return vector(line / np.linalg.norm(line))

    def height_filled(self, half_table: Array, size: tuple[int, int]) -> float:
        """Return the fraction of the window's height, from the bottom, that shows nothing past the table."""
        focal, eye = focal_length(size), self.eye
        across, up = np.meshgrid(
            np.array([-0.5, 0.5]) * size[0], np.linspace(-0.5, 0.5, _BANDS + 1) * size[1]
        )
        sights = np.stack([across + self.shift * focal, np.full_like(up, focal), up], axis=-1) @ self.axes
        met = eye[:2] + sights[..., :2] * eye[2] / np.maximum(-sights[..., 2:], 1e-9)
        rows_filled = np.logical_and.accumulate((np.abs(met) <= half_table).all(axis=(1, 2))).sum()
        return max(int(rows_filled) - 1, 0) / _BANDS

    def pixel(self, point: Vector, size: tuple[int, int]) -> tuple[float, float]:
        """Return the pixel at which a point is seen, counted from the top left."""
        right, forward, up = self.axes @ (np.array(point) - self.eye)
        scale = focal_length(size) / forward
        return size[0] / 2 + (right - self.shift * forward) * scale, size[1] / 2 - up * scale


def focal_length(size: tuple[int, int]) -> float:
    """Return the focal length in pixels for a window of this size.

    A narrow window sees more above and below, never less at the sides.
    """
    height = max(min(size[1], size[0] / _NARROWEST), 1)
    return height / 2 / math.tan(math.radians(FIELD_OF_VIEW_DEG / 2))
