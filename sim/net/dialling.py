"""Opens a connection to a host, and says plainly why if that fails."""

import socket
import ssl
import time
from http import HTTPStatus

from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.frames import DATA_OPCODES, Frame
from websockets.protocol import Event
from websockets.sync.client import ClientConnection, connect

from sim.errors import InputError
from sim.files.reading import describe_os_error
from sim.net import limits
from sim.net.invitation import Invitation
from sim.net.server import QUIET


class UnreachableError(InputError):
    """No game answers at an address, though one may later."""


class HostConnection(ClientConnection):
    """A connection that is alive for as long as anything arrives, even if a pong waits behind a table."""

    _heard_at = _data_at = 0.0

    def process_event(self, event: Event) -> None:
        """Note the time of the handshake's answer or of a frame, on the library's own thread."""
        self._heard_at = time.monotonic()
        if not isinstance(event, Frame) or event.opcode in DATA_OPCODES:
            self._data_at = self._heard_at
        super().process_event(event)

    def next_message(self, is_due: bool) -> str | bytes:
        """Wait for a message. If one `is_due`, pings alone do not keep the wait going.

        Raises:
            TimeoutError: if the host has fallen silent, or `ConnectionClosed` if it has gone.
        """
        while True:
            try:
                return self.recv(limits.PING_S / 2)
            except TimeoutError:
                now = time.monotonic()
                is_stalled = is_due and now - self._data_at > limits.STALLED_TABLE_S
                if is_stalled or now - self._heard_at > limits.SILENCE_S:
                    raise


def dial(invitation: Invitation) -> HostConnection:
    """Return an open connection. A wss address must have a certificate that this computer trusts.

    Raises:
        InputError: if the host turns the code down, or `UnreachableError` if there is no host to ask.
    """
    where = invitation.address
    try:
        # On a socket of our own, which no proxy setting or redirection can send elsewhere.
        sock = socket.create_connection(where, limits.GREETING_S)
        sock.settimeout(None)
        connection = connect(
            invitation.url,
            sock=sock,
            open_timeout=limits.GREETING_S,
            ping_interval=limits.PING_S,
            ping_timeout=None,
            close_timeout=1,
            max_size=limits.HOST_MESSAGE_BYTES,
            user_agent_header=None,
            logger=QUIET,
            create_connection=HostConnection,
        )
    except ssl.SSLCertVerificationError as error:
        raise InputError(f"The certificate of {where} is not trusted: {error.verify_message}.") from error
    except InvalidStatus as error:
        if error.response.status_code == HTTPStatus.FORBIDDEN:
            raise InputError("The invitation's code is wrong. Ask the host for it again.") from error
        raise UnreachableError(
            f"No game is hosted at {where}: it answers {error.response.status_code}."
        ) from error
    except TimeoutError as error:
        raise UnreachableError(no_answer(invitation)) from error
    except ssl.SSLError as error:
        raise UnreachableError(f"{where} does not speak TLS. Try ws:// in place of wss://.") from error
    except OSError as error:
        raise UnreachableError(f"No game is hosted at {where}: {describe_os_error(error)}.") from error
    except (WebSocketException, ValueError) as error:
        raise UnreachableError(f"What answers at {where} is not a game. Check the invitation.") from error
    assert isinstance(connection, HostConnection), "it was asked for"
    return connection


def no_answer(invitation: Invitation) -> str:
    """Return what to say of an address at which nothing is heard."""
    return f"Nothing answers at {invitation.address}. Check the invitation, and the host's firewall."
