"""The MCAP file round a recording's messages: appended so that a crash loses little, read with bounds."""

import io
import json
import os
import struct
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, NamedTuple

import zstandard
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, Message
from mcap.stream_reader import breakup_chunk
from mcap.writer import MCAP0_MAGIC, IndexType, Writer

from sim.engine.layout import MAX_LAYOUT_BYTES
from sim.errors import InputError, RecordingError
from sim.files.reading import describe_os_error
from sim.files.writing import with_retries, written_atomically
from sim.replay.format import Topic
from sim.replay.storage import Claim

# The largest record is the set-up, which holds the scene as well as the layout.
MAX_RECORD_BYTES = MAX_LAYOUT_BYTES + 6_000_000
_MAX_INFLATION = 10  # Apart from their set-up, real recordings inflate less than three times.
_CHUNK_BYTES = 256_000
_MAX_BACKLOG_BYTES = 64_000_000  # This much holds hours of play.
_RECORD_HEAD = struct.Struct("<BQ")


class Entry(NamedTuple):
    """One message of a recording, with its topic and its time in the game."""

    topic: str
    nanoseconds: int
    data: bytes

    def with_keys(self, **changes: object) -> "Entry":
        """Return an entry in JSON with some keys changed, and the others as they were stored."""
        return self._replace(data=json.dumps(json.loads(self.data) | changes, separators=(",", ":")).encode())


class _Spool(io.BytesIO):
    """A buffer that holds the MCAP writer's output until it is drained, but counts from the file's start."""

    drained = 0

    def tell(self) -> int:
        return self.drained + super().tell()

    def drain(self) -> bytes:
        data = self.getvalue()
        self.drained += len(data)
        self.seek(0)
        self.truncate()
        return data


def _start_writing(output: io.BytesIO) -> tuple[Writer, Callable[[Entry], None]]:
    """Return an MCAP writer that has a channel for each topic, and a function that adds an entry to it."""
    writer = Writer(output, chunk_size=_CHUNK_BYTES, index_types=IndexType.NONE)
    writer.start(library="dragon-tabletop")
    channels: dict[str, int] = {
        topic: writer.register_channel(topic, "tabletop-clip" if topic is Topic.POSES else "json", 0)
        for topic in Topic
    }

    def add(entry: Entry) -> None:
        writer.add_message(channels[entry.topic], entry.nanoseconds, entry.data, entry.nanoseconds)

    return writer, add


def packed(entries: Iterable[Entry]) -> bytes:
    """Return a complete MCAP file that holds these entries."""
    writer, add = _start_writing(file := io.BytesIO())
    for entry in entries:
        add(entry)
    writer.finish()
    return file.getvalue()


class Appender:
    """A writer of entries to a claimed MCAP file. It gives the claim up when it is closed.

    What the disk refuses is kept, and offered again at each commit. It warns once, and the game goes on.
    """

    def __init__(self, claim: Claim, warn: Callable[[str], None], replaces_size: int | None = None) -> None:
        self._claim, self._path = claim, claim.file
        self._warn = warn
        self._size_on_disk = replaces_size  # None: there must be no file yet
        self._failed = False  # Whether writing has failed for good.
        self._backlog = b""
        self._begun = False  # Whether the file on the disk is this writer's.
        self._interrupted = False  # Whether the last append may have got only part of the way.
        self._warned = False
        self._spool = _Spool()
        self._writer, self._add = _start_writing(self._spool)

    def add(self, entry: Entry) -> None:
        """Buffer an entry until the next `commit` or `close`."""
        if not self._failed:
            self._add(entry)

    def commit(self) -> None:
        """Put everything so far on the disk."""
        if not self._failed:
            self._writer.flush()
            self._store()

    def close(self) -> None:
        """Write what is buffered, and then the ending that marks the file as complete."""
        with self._claim:
            if not self._failed:
                self._writer.finish()
                self._store()

    def _store(self) -> None:
        self._backlog += self._spool.drain()
        try:
            if not self._begun:
                self._claim.hold()
        except InputError:
            self._give_up(f"Cannot write {self._path}: another game has taken that name.")
            return
        try:
            if not self._is_as_left():
                self._give_up(f"Cannot write {self._path}: something else has changed it.")
            elif self._warned:  # Waiting at every commit for a lasting refusal would hold the game up.
                self._write_backlog()
            else:
                with_retries(self._write_backlog)
        except OSError as error:
            self._postpone(f"Cannot write {self._path}: {describe_os_error(error)}.")
        except InputError as error:
            self._postpone(str(error))

    def _is_as_left(self) -> bool:
        size = self._path.stat().st_size if self._path.exists() else None
        if self._interrupted and size and self._size_on_disk:
            return self._size_on_disk <= size <= self._spool.drained
        return size == self._size_on_disk

    def _write_backlog(self) -> None:
        if self._begun:
            self._interrupted = True
            with self._path.open("rb+") as file:
                file.seek(self._spool.drained - len(self._backlog))
                file.write(self._backlog)
                file.flush()
                os.fsync(file.fileno())
        else:
            with written_atomically(self._path, make_folder=True) as draft:
                draft.write_bytes(self._backlog)
        self._size_on_disk, self._backlog = self._spool.drained, b""
        self._begun, self._interrupted, self._warned = True, False, False

    def _postpone(self, cause: str) -> None:
        if len(self._backlog) > _MAX_BACKLOG_BYTES:
            self._give_up(cause)
        elif not self._warned:
            self._warned = True
            self._warn(f"{cause} The game goes on unrecorded, and catches up if that is put right.")

    def _give_up(self, cause: str) -> None:
        self._failed, self._backlog = True, b""
        self._warn(f"{cause} The game goes on unrecorded.")


class Contents:
    """An iterable of a file's entries, which afterwards knows whether the file was closed or cut off.

    The library's own readers trust the sizes that a file claims, so the records are framed here.

    Raises:
        RecordingError: if the file is not MCAP.
        ValueError: if it is damaged.
    """

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.complete = False
        self.size = os.fstat(file.fileno()).st_size
        self._file = file
        self._inflation_budget = 2 * MAX_RECORD_BYTES
        if not self.size:
            raise RecordingError(f"{path} is empty, so it is not a recording.")
        if not MCAP0_MAGIC.startswith(file.read(len(MCAP0_MAGIC))):
            raise RecordingError(f"{path} is not a recording: those are MCAP files made by play or --record.")

    def __iter__(self) -> Iterator[Entry]:
        topics: dict[int, str] = {}
        try:
            for record in self._records():
                if isinstance(record, Channel):
                    topics[record.id] = record.topic
                elif isinstance(record, Message):
                    yield Entry(topics[record.channel_id], record.log_time, record.data)
        except (McapError, struct.error, zstandard.ZstdError, KeyError, OverflowError) as error:
            raise ValueError("a record is malformed") from error

    def _records(self) -> Iterator[object]:
        file = self._file
        start = file.tell()
        file.seek(max(self.size - len(MCAP0_MAGIC), start))
        has_its_end = file.read() == MCAP0_MAGIC
        file.seek(start)
        while len(head := file.read(_RECORD_HEAD.size)) == _RECORD_HEAD.size:
            opcode, length = _RECORD_HEAD.unpack(head)
            if not any(head) and not has_its_end:  # A power cut can leave zeros where the last write went.
                return
            if length > MAX_RECORD_BYTES:
                raise ValueError(f"a record claims to be {length} bytes long")
            body = file.read(length)
            if len(body) < length:
                break
            if opcode == Opcode.DATA_END and length == 4:
                self.complete = has_its_end
                return
            yield from self._parse(opcode, body)
        if has_its_end:
            raise ValueError("a record runs past the end of the file")

    def _parse(self, opcode: int, body: bytes) -> Iterator[object]:
        stream = ReadDataStream(io.BytesIO(body))
        self._inflation_budget += _MAX_INFLATION * len(body)
        if opcode == Opcode.CHUNK:
            yield from breakup_chunk(self._inflated(Chunk.read(stream)), validate_crc=True)
        elif opcode == Opcode.CHANNEL:
            yield Channel.read(stream)
        elif opcode == Opcode.MESSAGE:
            yield Message.read(stream, len(body))
        elif opcode == Opcode.MESSAGE_INDEX and int.from_bytes(body[2:6], "little") == len(body) - 6:
            return
        elif opcode not in (Opcode.HEADER, Opcode.SCHEMA, Opcode.METADATA, Opcode.ATTACHMENT):
            raise ValueError("a record is of no known kind")
        else:
            return
        if stream.count != len(body):
            raise ValueError("a record is not of the length that it claims")

    def _inflated(self, chunk: Chunk) -> Chunk:
        self._inflation_budget -= chunk.uncompressed_size
        if chunk.uncompressed_size > MAX_RECORD_BYTES or self._inflation_budget < 0:
            raise ValueError(f"a chunk claims to unpack to {chunk.uncompressed_size} bytes")
        if not chunk.compression:
            return chunk
        if chunk.compression != "zstd":
            raise ValueError("a chunk is compressed in an unknown way")
        with zstandard.ZstdDecompressor(max_window_size=2 * MAX_RECORD_BYTES).stream_reader(
            chunk.data
        ) as reader:
            return replace(chunk, compression="", data=reader.read(chunk.uncompressed_size))
