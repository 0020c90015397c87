"""Clicks pieces with the mouse, and carries them clear of whatever lies in the way."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from sim.core.free_table import traded
from sim.engine import geometry
from sim.engine.inputs import MAX_GROUP, Hold
from sim.live.protocol import Frame, PlayInput
from sim.view.input.devices import NEARER_KEYS, MouseAndKeys
from sim.view.input.picking import Boxes, on_table
from sim.view.input.play_controls import PlayContext
from sim.view.input.table_kit import Slot
from sim.view.render.marks import Ring
from sim.view.render.orbit import Orbit

_CLEARANCE_MM = 8.0
_ROTATION_DEG_S = 180.0
_WHEEL_DEG = 15.0
_LEVEL_RAD = 0.3


class _Press(NamedTuple):
    piece: str | None
    pixel: geometry.Array


class _Group(NamedTuple):
    along: tuple[str, ...] = ()
    radius_mm: float = 0  # The radius of the whole group, measured from the leading piece.
    below_mm: float = 0  # How far the group reaches below the leading piece's origin.


class Carrier:
    """Picks pieces up and carries them with the mouse.

    Tell it what may be pointed at, lifted and stacked on; it reports what is `pointed` at and `held`.
    """

    def __init__(
        self, context: PlayContext, clicked: Callable[[str | None], object] = lambda piece: None
    ) -> None:
        self.pointable: Collection[str] = ()
        self.liftable: Collection[str] = ()
        self.supports: Collection[str] = ()
        self.upright: Collection[str] = ()  # These pieces stand up as they are lifted.
        self.together: Collection[str] = ()  # Lifting one of these lifts them all.
        self.snap: Callable[[str, geometry.Array], Slot | None] = lambda piece, spot: None
        self.pointed: str | None = None
        self.held: str | None = None
        self.spot: geometry.Array | None = None  # The point of the table or a support under the pointer.
        self._context, self._clicked = context, clicked
        self._layout = context.table_view.renderer.layout
        self._boxes = Boxes(self._layout)
        self._ring = Ring(context.table_view.renderer)
        self._rotation = geometry.IDENTITY
        self._group = _Group()
        self._copy_of: tuple[str, ...] | None = None  # It is None unless new pieces are in hand.
        self._hold: Hold | None = None
        self._move = 0
        self._pressed_at: geometry.Array | None = None
        self._press: _Press | None = None
        self._button_down = False
        self._input = MouseAndKeys(context.window)
        self._input.on("mouse1", self._button, True)
        self._input.on("mouse1-up", self._button, False)
        for key, sign in NEARER_KEYS.items():
            self._input.on(key, self.rotate, geometry.from_degrees(0, 0, sign * _WHEEL_DEG), repeat=True)

    @property
    def in_hand(self) -> tuple[str, ...]:
        """The piece that is held, and then those that go along with it."""
        return (self.held, *self._group.along) if self.held else ()

    @property
    def sweeping_from(self) -> geometry.Array | None:
        """The pixel at which a drag began that has lifted nothing, while it lasts."""
        press = self._press
        swept = press and not self.held and self._input.is_drag(press.pixel, self._input.pixel())
        return press.pixel if press and swept else None

    def destroy(self) -> None:
        """Stop listening to the mouse and keys."""
        self._input.destroy()

    def rotate(self, by: geometry.Quaternion) -> None:
        """Rotate the piece that is held, about the table's axes."""
        self._rotation = geometry.compose(by, self._rotation)

    def forget(self) -> None:
        """Forget the piece that is held and any press, without telling the simulation."""
        self.held = self.pointed = self._press = self._pressed_at = self._hold = None
        self._ring.show(None)

    def trade(self, pair: Sequence[str]) -> None:
        """Carry, or go on pressing, whichever of two pieces has taken the other's place."""
        self.held, self.pointed = (name and traded(name, pair) for name in (self.held, self.pointed))
        self._group = self._group._replace(along=tuple(traded(name, pair) for name in self._group.along))
        if self._press and self._press.piece:
            self._press = self._press._replace(piece=traded(self._press.piece, pair))

    def pause(self) -> None:
        """Forget any press, but keep the piece that is held: the next click sets it down."""
        self._press = self._pressed_at = None

    def let_go(self) -> None:
        """Set down the piece that is held, if any."""
        if self._hold:
            self._context.send(PlayInput(self._move, self._hold.replace(letting_go=True)))
        self.forget()

    def take_new(self, piece: str, rotation: geometry.Quaternion) -> None:
        """Bring a piece that is out of play into the hand. The next click sets it down."""
        self.held, self._rotation, self._group, self._copy_of = piece, rotation, _Group(), ()

    def take_copies(self, frame: Frame, copies: Sequence[str], sources: Sequence[str]) -> None:
        """Bring pieces that are out of play into the hand, arranged as some others lie."""
        self._lift(frame, sources[0], self.upright, sources)
        self.held, self._copy_of = copies[0], tuple(sources)
        self._group = self._group._replace(along=tuple(copies[1:]))

    def set_down_at_the_pointer(self) -> None:
        """Set down what is in hand at the next update, as a click would."""
        self._pressed_at = self._input.pixel()

    def rotate_in_place(self, frame: Frame, by: geometry.Quaternion) -> None:
        """Lift the piece that is pointed at, rotate it, and set it down again."""
        if self.pointed and self.pointed in self.liftable:
            self._lift(frame, self.pointed, ())
            self.rotate(by)
            self._carry(frame, frame.poses[self._layout.rows[self.pointed], :3])
            self.let_go()

    def update(self, frame: Frame, orbit: Orbit, seconds: float) -> None:
        """Point at, click, lift, carry or set down a piece, by what the mouse has done."""

        def sight(pixel: geometry.Array) -> tuple[geometry.Array, geometry.Array]:
            return orbit.eye, np.array(orbit.sight((pixel[0], pixel[1]), self._input.size))

        def piece_at(pixel: geometry.Array) -> str | None:
            hit = self._boxes.pick(frame.poses, *sight(pixel), self.pointable)
            return hit and hit.piece

        pixel = self._input.pixel()
        setting_down = self._pressed_at is not None and self.held  # An earlier click picked it up.
        if self._pressed_at is not None and not setting_down:
            self._press, self._pressed_at = _Press(piece_at(self._pressed_at), self._pressed_at), None
        support = self._boxes.pick(frame.poses, *sight(pixel), set(self.supports) - set(self.in_hand))
        self.spot = support.point if support else on_table(*sight(pixel))
        dragged = self._press is not None and self._input.is_drag(self._press.pixel, pixel)
        if self._press and self._press.piece in self.liftable and dragged and not self.held:
            self._lift(frame, self._press.piece, self.upright, self.together)
        if self.held:
            turn_deg = self._input.axis("turn_right", "turn_left") * _ROTATION_DEG_S * seconds
            self.rotate(geometry.from_degrees(0, 0, turn_deg))
            self._carry(frame, self.spot, self.snap(self.held, self.spot))
        if setting_down:
            self.let_go()
        self.pointed = self.held or (piece_at(pixel) if self._input.on_the_table else None)
        if self._press and not self._button_down:
            piece = self._press.piece
            self.let_go()
            if not dragged and self._input.click_to_grip and piece in self.liftable:
                self._lift(frame, piece, self.upright, self.together)
            elif not dragged:
                self._clicked(piece)

    def _button(self, down: bool) -> None:
        self._button_down = down
        if down:
            self._pressed_at = self._input.pixel()

    def _lift(
        self, frame: Frame, piece: str | None, upright: Collection[str], together: Collection[str] = ()
    ) -> None:
        assert piece, "only a piece can be lifted"
        self.held, self._group, self._copy_of = piece, _Group(), None
        at = frame.poses[self._layout.rows[piece]]
        self._rotation = geometry.pose(at[:3], at[3:])[3:]
        if piece in together and (along := tuple(name for name in together if name != piece)[:MAX_GROUP]):
            low, high = (
                side[self._rows((piece, *along))] - at[:3] for side in self._boxes.bounds(frame.poses)
            )
            radius_mm = np.hypot(*np.maximum(-low, high)[:, :2].T).max()
            self._group = _Group(along, float(radius_mm), -float(low[:, 2].min()))
        else:
            self._rotation = geometry.axis_aligned(self._rotation, piece in upright)

    def _carry(self, frame: Frame, spot: geometry.Array, slot: Slot | None = None) -> None:
        assert self.held, "a piece is in hand"
        shape, now = self._layout.shape_of(self.held), frame.poses[self._layout.rows[self.held]]
        wanted = self._rotation
        if slot:
            spot = np.array([slot.x, slot.y, spot[2]])
            if slot.heading_deg is not None and not self._group.along:
                wanted = geometry.from_degrees(0, 0, slot.heading_deg)
        if np.isnan(now).any():
            if self._copy_of is None:
                return
            now = np.array(geometry.pose(spot, wanted))
        width = float(np.abs(shape.corners()[:, :2]).max()) + 2
        # A piece that is rolling over needs room to swing.
        still_to_turn = geometry.rotation_between(geometry.pose(now[:3], now[3:])[3:], wanted)
        tumbling = math.hypot(*still_to_turn[:2]) > _LEVEL_RAD
        below = max(shape.reach() if tumbling else shape.below(wanted), self._group.below_mm)
        rows = self._rows(self.in_hand)
        top = self._boxes.top_along(frame.poses, now[:3], spot, rows, max(width, self._group.radius_mm))
        rotation = np.round(np.array(wanted) / math.hypot(*wanted), 4)
        at = geometry.pose(np.round([spot[0], spot[1], top + _CLEARANCE_MM + below], 1), rotation)
        copy_of = tuple(self._rows(self._copy_of or ()))
        hold = Hold(piece=self.held, at=at, along=tuple(rows[1:]), copy_of=copy_of)
        self._ring.show(spot, min(width, 25))
        if (hold, frame.move) != (self._hold, self._move):
            self._hold, self._move = hold, frame.move
            self._context.send(PlayInput(frame.move, hold))

    def _rows(self, pieces: Sequence[str]) -> list[int]:
        return [self._layout.rows[name] for name in pieces]
