"""The limits of a shared table. docs/network.md states them."""

MOST_HANDS = 4  # A table that has no seats takes this many players.
MOST_WATCHERS = 32
JOINS_A_SECOND, JOINS_AT_ONCE = 2, 60
MOST_STRANGERS = 64  # So many connections may wait to be admitted. A new one displaces the oldest.

GREETING_S = 3.0  # A guest has this long for the handshake, and again for the first message.
WRONG_CODE_S = 1.0  # A wrong code is answered only after this delay.
# Each end pings this often, and gives the other up after this long with no sign of it.
PING_S, SILENCE_S = 2.0, 8.0

GUEST_MESSAGE_BYTES = 4096
GUEST_MESSAGES_A_SECOND, GUEST_BURST = 200, 600
GUEST_BYTES_A_SECOND = 100_000
# The largest message is the table itself, with users' models and their images.
HOST_MESSAGE_BYTES = 64 * 2**20
# A longer message goes in parts, so that a guest can tell a slow link from a dead one.
FRAGMENT_BYTES = 2**14
STALLED_TABLE_S = 30.0  # A joining guest waits this long for each part of the table.
SLOWEST_BYTES_A_SECOND = 10_000  # A host that is closing allows for a link as slow as this.
RECORDING_BYTES = 256 * 2**20
MOST_UNSENT = 2000  # A guest who leaves this many messages unread is dropped.

TEXT_LENGTH = 2000  # No text from a host may be longer.

FRAMES_A_SECOND = 30
FRAME_BYTES_A_SECOND = 45_000  # This is counted before compression. Larger frames come less often.

# After this long, silence counts as no. A refused player waits as long before asking again.
QUESTION_S = 20.0
IDLE_HAND_S = 15.0  # A piece that is held still for this long may be taken over.
LONGEST_HOLD_S = 60.0  # A piece that is held for this long may be taken over, however it is moved.
LONGEST_WAIT_S = 600.0  # A bot plays for a guest who holds a move up for this long.
FAREWELL_S = 30.0  # The last messages have this long to reach a guest.
REJOIN_S = 600.0  # A guest keeps trying to reach a lost host for this long.


def farewell_s(size: int) -> float:
    """Return how long to wait for a guest to take in the last messages, which have so many bytes."""
    return FAREWELL_S + size / SLOWEST_BYTES_A_SECOND
