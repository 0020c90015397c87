"""The limits of a shared table. docs/network.md states them."""

MOST_HANDS = 4  # at a table that has no seats
MOST_WATCHERS = 32
JOINS_A_SECOND, JOINS_AT_ONCE = 2, 60
MOST_STRANGERS = 64  # connections that have not yet been admitted; a new one displaces the oldest

GREETING_S = 3.0  # for the handshake, and again for the first message
WRONG_CODE_S = 1.0  # before a wrong code is answered
PING_S, SILENCE_S = 2.0, 8.0  # how often each end pings, and how long it waits to hear anything at all

GUEST_MESSAGE_BYTES = 4096
GUEST_MESSAGES_A_SECOND, GUEST_BURST = 200, 600
GUEST_BYTES_A_SECOND = 100_000
HOST_MESSAGE_BYTES = 64 * 2**20  # the table itself, with users' models and their images
FRAGMENT_BYTES = 2**14  # a longer message goes in parts, so that a guest can tell a slow link from a dead one
STALLED_TABLE_S = 30.0  # for which a joining guest waits for the next part of the table
SLOWEST_BYTES_A_SECOND = 10_000  # of a link for which a host that is closing waits
RECORDING_BYTES = 256 * 2**20
MOST_UNSENT = 2000  # messages, after which a guest who does not read is dropped

TEXT_LENGTH = 2000  # of any one text from a host

FRAMES_A_SECOND = 30
FRAME_BYTES_A_SECOND = 45_000  # before compression; larger frames come less often

QUESTION_S = 20.0  # after which silence counts as no, and before a refused player may ask again
IDLE_HAND_S = 15.0  # after which a piece that is held still may be taken over
LONGEST_HOLD_S = 60.0  # after which it may be taken over however it is moved
LONGEST_WAIT_S = 600.0  # for a guest's move, after which a bot plays for them
FAREWELL_S = 30.0  # for the last messages to reach a guest
REJOIN_S = 600.0  # for which a guest keeps trying to reach a lost host


def farewell_s(size: int) -> float:
    """Return how long to wait for a guest to take in the last messages, which have so many bytes."""
    return FAREWELL_S + size / SLOWEST_BYTES_A_SECOND
