"""Turns messages into tagged JSON and back. All that is read is validated, and none of it is run."""

from functools import cache
from threading import Lock
from types import UnionType
from typing import Any, Generic, NamedTuple, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, TypeAdapter
from pydantic_core import from_json, to_json

from sim.live.protocol import VERSION, ClientMessage, Hello, HostMessage, PoseChanges
from sim.processes import Channel

Message = TypeVar("Message")


class ProtocolError(ValueError):
    """What arrived is no message of this protocol."""


class OtherVersionError(ProtocolError):
    """A greeting is in another version of the protocol."""


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    # In a tuple, since pydantic takes no configuration for a bare model.
    return TypeAdapter(tuple[kind], config=ConfigDict(allow_inf_nan=False))  # type: ignore[valid-type]


class Encoder:
    """Writes the messages that go one way along one link, in the order in which they are sent."""

    def __init__(self) -> None:
        self._poses = PoseChanges()

    def encode(self, message: "NamedTuple | BaseModel") -> bytes:
        """Return a JSON object that has the message's class as its `type`, and a key for each field."""
        kind: type = type(message)
        (fields,) = _adapter(kind).dump_python((message,), mode="json", context=self._poses)
        named = fields if isinstance(message, BaseModel) else dict(zip(message._fields, fields, strict=True))
        return to_json({"type": kind.__name__, **named})


class Decoder(Generic[Message]):
    """Reads the messages that come one way along one link. After an error it must not be used again."""

    def __init__(self, kinds: UnionType) -> None:
        self._kinds = {kind.__name__: kind for kind in get_args(kinds)}
        self._poses = PoseChanges()

    def decode(self, data: bytes | str) -> Message:
        """Return the message that some JSON holds, or raise ProtocolError."""
        try:
            fields = from_json(data, allow_inf_nan=False)
            kind = self._kinds[fields.pop("type")]
        except (ValueError, KeyError, TypeError, AttributeError):
            raise ProtocolError("it is not JSON with a known type") from None
        # The version is checked first, since another version's fields may differ.
        if kind is Hello and fields.get("version") != VERSION:
            raise OtherVersionError
        try:
            message: Message = _adapter(kind).validate_json(to_json([fields]), context=self._poses)[0]
        except ValueError:
            raise ProtocolError(f"a {kind.__name__} is malformed") from None
        return message


def from_a_client() -> Decoder[ClientMessage]:
    """Return a decoder for what a window sends."""
    return Decoder(ClientMessage)


def from_a_host() -> Decoder[HostMessage]:
    """Return a decoder for what a window is sent."""
    return Decoder(HostMessage)


class ClientPipe:
    """The simulation's end of the link to its window. It raises OSError or EOFError once that has gone."""

    def __init__(self, window: Channel) -> None:
        self._window = window
        self._encoder, self._decoder = Encoder(), from_a_client()
        self._sending = Lock()  # Poses are encoded as changes, so they must be sent in that order.

    def send(self, message: HostMessage) -> None:
        """Send a message, from any thread."""
        with self._sending:
            self._window.send(self._encoder.encode(message))

    def poll(self, timeout_s: float | None) -> bool:
        """Say whether a message has come, after waiting up to `timeout_s` for one."""
        return self._window.poll(timeout_s)

    def recv(self) -> ClientMessage:
        """Wait for a message, and return it."""
        return self._decoder.decode(self._window.receive())
