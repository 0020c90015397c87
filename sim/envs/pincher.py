"""Pincher-v0: one attempt at a fresh pile, with the pincher under continuous control."""

import math
from itertools import repeat
from typing import Any

import numpy as np
from gymnasium import spaces

from sim.api.driver import Driver
from sim.core.game import Move
from sim.core.pincher.contact_graph import ContactGraph
from sim.engine.inputs import PincherCommand
from sim.engine.layout import TICKS_PER_SECOND, Layout
from sim.engine.pincher import MAX_GAP_MM, MAX_TILT_DEG
from sim.envs.dragon_turns import bounded, float_space, last_turn, piece_rows, pieces_space
from sim.envs.solo import SoloEnv
from sim.errors import InputError

_TICKS_A_STEP = 3
_STRIDE_MM, _STRIDE_DEG = 15.0, 10.0  # of the aim, in a step with an action of 1
_LEASH_MM, _LEASH_DEG = 30.0, 45.0  # so that the aim cannot run far ahead of a pincher that is blocked


class PincherEnv(SoloEnv):
    """A step moves the aim for a twentieth of a second. The last is rewarded with lizards less eggs."""

    _attempt: Move
    _aim: PincherCommand

    metadata = {"render_modes": ["rgb_array"], "render_fps": TICKS_PER_SECOND // _TICKS_A_STEP}  # noqa: RUF012

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Move the aim. The step in which the referee ends the attempt runs on until the pile is at rest."""
        driver = self._episodes.driver
        if driver.session.move is not self._attempt:
            return self._observe(), 0.0, True, False, {}
        start, self._aim = self._aim, self._aimed(_clipped(action))
        for x, y, z in np.linspace(start.tip, self._aim.tip, _TICKS_A_STEP + 1)[1:].tolist():
            driver.held = self._aim._replace(x=x, y=y, z=z)
            driver.tick()
            if not self._attempt.accepts_input:
                if driver.session.move is self._attempt:
                    driver.finish_move(repeat(None))
                outcome = last_turn(driver)
                return self._observe(), float(outcome["lizards"] - outcome["eggs"]), True, False, outcome
        return self._observe(), 0.0, False, False, {}

    def _spaces(self, layout: Layout) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        seen = spaces.Dict(
            aim=float_space(6),
            gripped=spaces.MultiBinary(len(layout.moving)),
            pieces=pieces_space(layout),
            pincher=float_space(6),
        )
        return seen, spaces.Box(-1, 1, (6,), np.float32)

    def _begin(self, driver: Driver) -> tuple[Any, dict[str, Any]]:
        self._attempt = driver.session.move
        self._aim = self._pincher()
        return self._observe(), {}

    def _pincher(self) -> PincherCommand:
        pincher = self._episodes.driver.session.move.world.pincher
        assert pincher, "a turn has a pincher"
        return pincher.state

    def _aimed(self, action: list[float]) -> PincherCommand:
        *shift, turn, lean, opening = action
        aim, now = self._aim, self._pincher()
        ahead = np.add(aim.tip, np.multiply(shift, _STRIDE_MM)) - now.tip
        x, y, z = (now.tip + np.clip(ahead, -_LEASH_MM, _LEASH_MM)).tolist()
        yaw_ahead = math.remainder(aim.yaw_deg + turn * _STRIDE_DEG - now.yaw_deg, 360)
        yaw = now.yaw_deg + float(np.clip(yaw_ahead, -_LEASH_DEG, _LEASH_DEG))
        tilt = float(np.clip(aim.tilt_deg + lean * _STRIDE_DEG, -MAX_TILT_DEG, MAX_TILT_DEG))
        return PincherCommand(x, y, z, yaw, max(opening, 0) * MAX_GAP_MM, tilt)

    def _observe(self) -> dict[str, Any]:
        world = self._episodes.driver.session.move.world
        gripped = ContactGraph(world).squeezed
        aim, pincher = (
            bounded([*each.tip, math.remainder(each.yaw_deg, 360), each.tilt_deg, each.gap_mm])
            for each in (self._aim, self._pincher())
        )
        return {
            "aim": aim,
            "gripped": np.array([piece.name in gripped for piece in world.layout.moving], np.int8),
            "pieces": piece_rows(world),
            "pincher": pincher,
        }


def _clipped(action: Any) -> list[float]:
    """Return an action within its limits, or raise InputError if it is not six numbers."""
    values = np.asarray(action)
    if values.shape != (6,) or values.dtype.kind not in "iuf" or not np.isfinite(values).all():
        raise InputError(f"An action is six numbers from -1 to 1, not {action!r}.")
    return [float(value) for value in np.clip(values, -1, 1)]
