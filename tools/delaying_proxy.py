"""A TCP proxy on loopback that delays what passes and counts it, for the tests and the benchmark."""

import math
import random
import socket
import time
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread

_LOOPBACK = "127.0.0.1"


class DelayingProxy:
    """Passes connections on to a port. Each way takes half the round trip, give or take half the jitter."""

    def __init__(
        self, port: int, round_trip_s: float = 0, jitter_s: float = 0, bytes_a_second: float = math.inf
    ) -> None:
        self._bytes_a_second = bytes_a_second
        self.bytes_to_guests = 0
        self.is_silent = False  # nothing passes, and nothing is closed, as when a cable is pulled
        self._target, self._delay_s, self._jitter_s = port, round_trip_s / 2, jitter_s
        self._chance = random.Random(0)
        self._sockets: list[socket.socket] = []
        self._listener = socket.create_server((_LOOPBACK, 0))
        self.port: int = self._listener.getsockname()[1]
        Thread(target=self._accept, daemon=True).start()

    def cut(self) -> None:
        """Close every connection that is open."""
        cut, self._sockets = self._sockets, []
        for each in cut:
            _shut(each)

    def close(self) -> None:
        """Stop listening, and close every connection."""
        _shut(self._listener)
        self.cut()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                guest = self._listener.accept()[0]
                host = socket.create_connection((_LOOPBACK, self._target))
                self._sockets += [guest, host]
                for source, sink in (guest, host), (host, guest):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    line: SimpleQueue[tuple[float, bytes]] = SimpleQueue()
                    Thread(target=self._read, args=(source, line, source is host), daemon=True).start()
                    Thread(target=self._write, args=(line, sink), daemon=True).start()

    def _read(self, source: socket.socket, line: SimpleQueue[tuple[float, bytes]], counts: bool) -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                self.bytes_to_guests += len(data) * counts
                delay_s = self._delay_s + self._chance.uniform(-0.5, 0.5) * self._jitter_s
                if not self.is_silent:
                    line.put((time.monotonic() + delay_s, data))
        line.put((0, b""))

    def _write(self, line: SimpleQueue[tuple[float, bytes]], sink: socket.socket) -> None:
        with suppress(OSError):
            for due, data in iter(line.get, (0, b"")):
                time.sleep(max(due - time.monotonic(), 0))
                sink.sendall(data)
                time.sleep(len(data) / self._bytes_a_second)
        if not self.is_silent:
            _shut(sink)


def _shut(each: socket.socket) -> None:
    with suppress(OSError), each:
        each.shutdown(socket.SHUT_RDWR)
