"""The controls of a table with no referee, where pieces are carried, selected, added, locked and deleted."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from sim.core.free_table import EDITED, TRADED, TableState, traded
from sim.core.inputs import MAX_LIFE, Delete, Edit, Lock, SetLife, SetSnapping
from sim.core.records import Checkpoint, Event
from sim.engine.geometry import Array, from_degrees
from sim.engine.inputs import MAX_GROUP
from sim.engine.layout import Layout
from sim.live.protocol import Frame, PlayInput
from sim.view.input.carrying import Carrier
from sim.view.input.play_controls import PlayContext, PlayControls
from sim.view.input.selection import PieceSelection, SelectionMarks
from sim.view.input.table_kit import Slot, Sort, TableKit
from sim.view.input.table_panels import SelectionPanel, Tray
from sim.view.input.table_saving import ask_for_a_name
from sim.view.render.orbit import Orbit
from sim.view.ui.layout import Button, Column, Widget, place
from sim.view.ui.pages import Help
from sim.view.ui.widgets import GOLD, INK

_ROTATIONS_DEG = {"flip": (0, 180, 0), "tip": (0, 90, 0)}
_FIRST_LIFE = 10
_MOST_TRIES = 3  # An edit is sent at most this many times.
_OUT_OF_THE_TRAY_PIXELS = 30  # After a shorter drag from the tray, the piece stays in hand.

_Action = Callable[[Frame, Sequence[str]], object]


class EditSender:
    """Sends edits, and sends again any that came too late for their move, since the host drops those.

    `state` is how the table will stand once they are made, so that quick clicks add up.
    """

    def __init__(self, layout: Layout, send: Callable[[PlayInput], None]) -> None:
        self.state = TableState()
        self._layout, self._send = layout, send
        self._move = 0
        self._unanswered: list[tuple[Edit, int]] = []  # Each edit is paired with its number of tries.

    def put(self, edit: Edit, tries: int = 0) -> None:
        """Send an edit, unless it only repeats the last or has been tried too often."""
        if tries < _MOST_TRIES and not (self._unanswered and edit == self._unanswered[-1][0]):
            self._unanswered.append((edit, tries + 1))
            self._send(PlayInput(self._move, edit))
            self._expect(edit)

    def hear(self, event: Event) -> None:
        """Note that the oldest edit has been made, if an event says so."""
        if event.kind == EDITED:
            del self._unanswered[:1]

    def begin(self, checkpoint: Checkpoint) -> None:
        """Start on a move. Edits that are still unanswered are sent again, or after an undo forgotten."""
        again = self._unanswered if checkpoint.moves > self._move else []
        self.state, self._move, self._unanswered = TableState.of(checkpoint), checkpoint.moves, []
        for edit, tries in again:
            self.put(edit, tries)

    def _expect(self, edit: Edit) -> None:
        state, moving = self.state, self._layout.moving
        match edit:
            case Lock(lock=rows, on=on):
                locked, names = set(state.locked), {moving[row].name for row in rows}
                self.state = state.replace(locked=tuple(locked | names if on else locked - names))
            case SetLife(row=row, life=life):
                counts = {**state.life, moving[row].name: life}
                self.state = state.replace(life={name: n for name, n in counts.items() if n is not None})
            case SetSnapping(snapping=on):
                self.state = state.replace(snapping=on)


class FreeTableControls(PlayControls):
    """Lets the player do anything with any moving piece. A game extends it, and supplies its kit."""

    help = Help(
        (
            "There is no referee here, so put any piece wherever you like.",
            "A piece is lifted over what lies in its way, and lowered onto whatever is under it. "
            "One that leaves the table is put back.",
            "The tray adds pieces, and takes back those that you delete. A locked piece cannot be moved.",
            "Save as scene puts the table, as it lies, in the main menu, under a name that you give.",
        ),
        (
            ("{Left drag|Click, and click again}", "Carry a piece, or the selection"),
            ("… and {turn_left}  {turn_right}, wheel", "Turn it"),
            ("{flip}  {tip}", "Flip it, or tip it by a quarter turn"),
            ("{Click, |}Shift+click", "Select a piece"),
            ("Drag from the bare table", "Select all in a box"),
            ("{duplicate}", "Duplicate"),
            ("{lock}", "Lock or unlock"),
            ("{remove}", "Delete"),
        ),
    )

    def __init__(self, context: PlayContext, kit: TableKit, more_buttons: Sequence[Button] = ()) -> None:
        super().__init__(context)
        layout, hud = context.table_view.renderer.layout, context.hud
        self.frame: Frame | None = None
        self.tints: Mapping[str, str] = {}  # These pieces are shown in other colours than their own.
        self.selection = PieceSelection(layout, kit.sorts)
        self.carrier = Carrier(context, lambda piece: self.selection.click(piece, self._adding))
        # A fixed shape of many parts, such as a village, is left out, since its box is mostly air.
        plain = {piece.name for piece in layout.pieces if len(layout.shapes[piece.shape].parts) == 1}
        self.carrier.pointable = self.carrier.supports = {*layout.rows, *plain}
        self.carrier.snap = self._slot
        self._kit, self._layout = kit, layout
        self._checkpoint: Checkpoint | None = None
        self._sender, self._marks = EditSender(layout, context.send), SelectionMarks(context)
        self._sweep_start: Array | None = None
        self._tray_press: Array | None = None
        self._for_players: list[Widget] = []
        self._tray = Tray(hud, layout, kit.sorts, self._press_tray)
        self._tray_button = Button("Add a piece…", self._tray.toggle, 0.52)
        self._snap_button = Button("Snapping", self._toggle_snapping, 0.52)
        buttons = (self._tray_button, self._snap_button, Button("Save as scene", self._save, 0.52))
        column = Column(*buttons, *more_buttons, gap=0.009)
        self.place_for_players(column, (1, 1))
        self._label_buttons()
        edits: dict[str, _Action] = {"duplicate": self._duplicate, "remove": self._delete, "lock": self._lock}
        duplicate, delete, lock = (partial(self._on_selection, act) for act in edits.values())
        self._panel = SelectionPanel(
            hud, column.height_at(0.52), duplicate, delete, lock, self._toggle_counter, self._add_life
        )
        for key, act in edits.items():
            context.keys.on(key, self._on_pointed, act)
        for key, degrees in _ROTATIONS_DEG.items():
            context.keys.on(key, self._rotate, degrees)

    @property
    def holding(self) -> bool:
        """Whether a piece is being carried."""
        return self.carrier.held is not None

    @property
    def locked(self) -> Sequence[str]:
        """The pieces that are locked."""
        return self._sender.state.locked

    def place_for_players(self, widget: Widget, anchor: tuple[int, int]) -> None:
        """Draw a widget at one of the window's anchors, and hide it from a watcher."""
        place(self.context.hud, widget, anchor)
        self._for_players.append(widget)
        widget.show(False)

    def destroy(self) -> None:
        """Stop listening to the mouse."""
        self.carrier.destroy()

    def begin(self, checkpoint: Checkpoint) -> None:
        """Take in the locks and counters, and forget the piece that is held if a move was undone."""
        if self._checkpoint and checkpoint.moves <= self._checkpoint.moves:
            self.carrier.forget()  # After an ordinary move, the next piece may be in hand already.
        self._checkpoint = checkpoint
        self._sender.begin(checkpoint)
        for widget in self._for_players:
            widget.show(self.context.is_yours())

    def hear(self, event: Event) -> None:
        """Show the event's text, and follow pieces that have traded places."""
        self._sender.hear(event)
        if event.kind == TRADED and self._layout.rows.keys() >= set(event.pieces):
            self.carrier.trade(event.pieces)
            self.selection.choose([traded(name, event.pieces) for name in self.selection.pieces])
        if event.text:
            self.context.say(event.text, INK)

    def update(self, frame: Frame, orbit: Orbit, seconds: float) -> str:
        """Select and carry pieces, name the one that is pointed at, and return a line of advice."""
        if not self.context.is_yours():
            self.carrier.forget()
            self.context.table_view.renderer.recolour(None, self.tints)
            return "You are watching."
        self.frame, carrier, selection = frame, self.carrier, self.selection
        selection.state = self._sender.state
        selection.keep_in_play(frame.poses, carrier.in_hand)
        carrier.liftable = () if self._adding else set(selection.loose(frame.poses))
        carrier.together = selection.unlocked(selection.pieces)
        carrier.update(frame, orbit, seconds)
        if carrier.held and carrier.held not in selection.pieces:
            selection.choose([])
        self._sweep(frame, orbit)
        self._draw(frame, orbit)
        return self._advice()

    def rest(self) -> None:
        """Keep the piece that is held until the game goes on."""
        self.carrier.pause()
        self.frame = self._sweep_start = None
        self._marks.hide()
        self._panel.show("")

    @property
    def _adding(self) -> bool:
        return self.context.keys.down("shift")

    def _sweep(self, frame: Frame, orbit: Orbit) -> None:
        """Draw the box that is being dragged, and select what is in it once the button is let go."""
        start, keys = self.carrier.sweeping_from, self.context.keys
        self._marks.box(None if start is None else np.array([start, keys.pixel()]))
        if start is None and self._sweep_start is not None:
            inside = self.selection.in_box(
                frame.poses, np.array([self._sweep_start, keys.pixel()]), orbit, keys.size
            )
            if not self.selection.choose(inside, self._adding):
                self.context.say(f"At most {MAX_GROUP} pieces can be selected.", GOLD)
        self._sweep_start = start

    def _draw(self, frame: Frame, orbit: Orbit) -> None:
        poses, pieces, state = frame.poses, self.selection.pieces, self._sender.state
        pointed = self.carrier.pointed if self._sweep_start is None else None
        self.context.table_view.renderer.recolour(pointed, self.tints)
        self._marks.name(
            "" if self.holding or not pointed else self._name(pointed, poses), pointed, poses, orbit
        )
        self._marks.select(pieces, poses, orbit)
        self._tray.count(lambda sort: len(self.selection.spares(sort, poses)))
        self._label_buttons()
        if self.holding or not pieces:
            self._panel.show("")
        else:
            title = self._kit.title(pieces[0], poses) if len(pieces) == 1 else f"{len(pieces)} pieces"
            self._panel.show(
                title, len(pieces) == 1, not self.selection.unlocked(pieces), state.life.get(pieces[0])
            )

    def _label_buttons(self) -> None:
        self._tray_button.caption.say("Close the tray" if self._tray.is_open else "Add a piece…")
        self._snap_button.caption.say(f"Snapping: {'on' if self._sender.state.snapping else 'off'}")

    def _name(self, piece: str, poses: Array) -> str:
        title = self._kit.title(piece, poses)
        if piece not in self._layout.rows:
            return title and f"{title} · fixed"
        area = self._kit.place(*poses[self._layout.rows[piece], :2])
        return " · ".join(filter(None, [title, area, "locked" * (piece in self._sender.state.locked)]))

    def _advice(self) -> str:
        spot, keys = self.carrier.spot, self.context.keys
        area = self._kit.place(*spot[:2]) if spot is not None and keys.on_the_table else ""
        area = area[:1].upper() + area[1:]
        if self.holding:
            how = (
                "Click to set it down. " * (not keys.down("mouse1")) + "{turn_left} and {turn_right} turn it"
            )
            how += "." if len(self.carrier.in_hand) > 1 else ", {flip} flips it, {tip} tips it."
            return f"{area}\n{how}".strip()
        if self._tray.is_open and not keys.on_the_table:
            return "Drag a piece from the tray onto the table."
        if self._checkpoint and self._checkpoint.moves:
            return area
        how = "{Drag any piece to move it|Click any piece to pick it up}, or drag a box round several."
        return f"{area}\n{how}".strip()

    def _slot(self, piece: str, spot: Array) -> Slot | None:
        if not (self.frame and self._sender.state.snapping):
            return None
        poses = self.frame.poses.copy()
        poses[list(self.selection.rows(self.carrier.in_hand))] = np.nan  # Carried pieces occupy no slot.
        return self._kit.slot(piece, spot, poses)

    def _on_selection(self, act: _Action) -> None:
        if self.frame and self.selection.pieces:
            act(self.frame, self.selection.pieces)

    def _on_pointed(self, act: _Action) -> None:
        if self.frame and (pieces := self.carrier.in_hand or self.selection.aimed_at(self.carrier.pointed)):
            act(self.frame, pieces)

    def _duplicate(self, frame: Frame, pieces: Sequence[str]) -> None:
        if self.holding:
            return
        if isinstance(copies := self.selection.copies(pieces, frame.poses), Sort):
            self._say_too_few(copies)
        else:
            self.carrier.take_copies(frame, copies, pieces)
            self.selection.choose(copies)

    def _delete(self, frame: Frame, pieces: Sequence[str]) -> None:
        self.carrier.let_go()
        if loose := self.selection.unlocked(pieces):
            self._sender.put(Delete(delete=self.selection.rows(loose)))
        else:
            self.context.say("Unlock it first.", GOLD)

    def _lock(self, frame: Frame, pieces: Sequence[str]) -> None:
        if not self.holding:
            self._sender.put(Lock(lock=self.selection.rows(pieces), on=bool(self.selection.unlocked(pieces))))

    def _toggle_counter(self) -> None:
        for piece in self.selection.pieces[:1]:
            life = None if piece in self._sender.state.life else _FIRST_LIFE
            self._sender.put(SetLife(row=self._layout.rows[piece], life=life))

    def _add_life(self, change: int) -> None:
        for piece in self.selection.pieces[:1]:
            life = min(max(self._sender.state.life.get(piece, 0) + change, 0), MAX_LIFE)
            self._sender.put(SetLife(row=self._layout.rows[piece], life=life))

    def _toggle_snapping(self) -> None:
        if self.frame:
            self._sender.put(SetSnapping(snapping=not self._sender.state.snapping))

    def _press_tray(self, sort: Sort, down: bool) -> None:
        pixel, pressed_at, self._tray_press = self.context.keys.pixel(), self._tray_press, None
        if down and self.frame and not self.holding:
            if spares := self.selection.spares(sort, self.frame.poses):
                self.carrier.take_new(spares[0], sort.rotation)
                self._tray_press = pixel
            else:
                self._say_too_few(sort)
        elif pressed_at is not None and self.context.keys.is_drag(pressed_at, pixel, _OUT_OF_THE_TRAY_PIXELS):
            self.carrier.set_down_at_the_pointer()

    def _say_too_few(self, sort: Sort) -> None:
        self.context.say(f"The tray has run out of “{sort.title}”. Deleted pieces go back to it.", GOLD)

    def _save(self) -> None:
        if self.frame and (self.frame.under_way or self.holding):
            self.context.say("Wait until every piece is at rest.", GOLD)
        elif self.frame and self._checkpoint:
            ask_for_a_name(self.context, self._kit, self._checkpoint)

    def _rotate(self, degrees: tuple[float, float, float]) -> None:
        if len(self.carrier.in_hand) == 1:
            self.carrier.rotate(from_degrees(*degrees))
        elif self.frame and not self.holding:
            self.carrier.rotate_in_place(self.frame, from_degrees(*degrees))
