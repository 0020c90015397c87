"""Addresses to listen at, and invitations such as ws://127.0.0.1:8765/CODE."""

import ipaddress
import re
import secrets
import socket
from contextlib import suppress
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from sim.errors import InputError
from sim.spelling import shortened

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"
ONLY_THIS_COMPUTER = "Only windows on this computer can join."
OPEN_TO_THE_NETWORK = (
    "Other computers can reach this game, and anyone who has the invitation can join. "
    "The link is not encrypted, so use it only on a network that you trust."
)

_CODE_LETTERS = "abcdefghijkmnpqrstuvwxyz23456789"  # None of these characters is easily mistaken for another.
_CODE_LENGTH = 20  # 100 bits
_IN_A_MESSAGE = re.compile(r"wss?://[\w.:/%@\[\]~-]+", re.IGNORECASE | re.ASCII)
# These addresses are reserved for documentation, so they belong to no computer.
_SOMEWHERE_ELSE = {socket.AF_INET: "192.0.2.1", socket.AF_INET6: "2001:db8::1"}


class Address(NamedTuple):
    """Where a host listens. Port 0 picks a free one."""

    host: str = LOOPBACK
    port: int = 0

    @classmethod
    def parsed(cls, text: str) -> Self:
        """Read HOST:PORT, or raise InputError."""
        try:
            parts = urlsplit(f"//{text.strip()}")
            if parts.hostname and parts.port is not None and not parts.path:
                return cls(parts.hostname, parts.port)
        except ValueError:
            pass
        raise InputError(f"--listen {shortened(text)} must be HOST:PORT, as in {LOOPBACK}:8765.")

    @property
    def is_loopback(self) -> bool:
        """Whether only this computer can reach it."""
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Invitation(NamedTuple):
    """Where a game is, and the code that lets a guest in."""

    url: str
    address: Address
    code: str

    @classmethod
    def parsed(cls, text: str) -> Self:
        """Find an invitation in some pasted text, or raise InputError."""
        found = _IN_A_MESSAGE.search(text)
        try:
            parts = urlsplit(found[0].rstrip(".:/") if found else "")
            code = parts.path.rpartition("/")[2]
            if parts.hostname and code and not parts.username:
                port = parts.port or (443 if parts.scheme == "wss" else 80)
                return cls(parts.geturl(), Address(parts.hostname, port), code.lower())
        except ValueError:
            pass
        raise InputError(
            "That is not an invitation. Ask the host for one, which looks like ws://HOST:PORT/CODE."
        )


def new_code() -> str:
    """Return a code that cannot be guessed."""
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))


def invitation_to(address: Address, code: str) -> str:
    """Return the text that lets a guest join a host who listens at an address."""
    host = address.host
    with suppress(ValueError):  # The host is a name and not an IP address.
        if (number := ipaddress.ip_address(host)).is_unspecified:
            host = _own_address(socket.AF_INET6 if number.version == 6 else socket.AF_INET)
    return f"ws://{address._replace(host=host)}/{code}"


def _own_address(family: socket.AddressFamily) -> str:
    """Return this computer's address of one family, since a socket serves only its own.

    With no route out, the computer's name may still serve for IPv4, and only loopback does for IPv6.
    """
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            # Connecting a UDP socket chooses a route, and sends nothing.
            probe.connect((_SOMEWHERE_ELSE[family], 9))
            return str(probe.getsockname()[0])
    except OSError:
        return socket.gethostname() if family == socket.AF_INET else "::1"
