"""Sends a free table's edits, and repeats any that the host drops. Needs no Panda3D."""

from collections.abc import Callable

from sim.core.inputs import Edit, Lock, SetLife, SetSnapping
from sim.core.records import Checkpoint, Event
from sim.core.table_edits import EDITED, TableState
from sim.engine.layout import Layout
from sim.live.protocol import PlayInput

_MOST_TRIES = 3


class EditSender:
    """Sends edits, and sends again any that came too late for their move, since the host drops those.

    `state` is how the table will stand once they are made, so that quick clicks add up.
    """

    def __init__(self, layout: Layout, send: Callable[[PlayInput], None]) -> None:
        self.state = TableState()
        self._layout, self._send = layout, send
        self._move = 0
        self._unanswered: list[tuple[Edit, int]] = []  # each with how often it has been sent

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
