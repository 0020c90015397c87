"""Runs a shared table on a thread of its own, with the simulation in another process as for a local game."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Thread
from typing import NamedTuple, Self

from sim.core.contest import Contest
from sim.core.definition import lay_out_for_play, seating_of
from sim.core.records import Checkpoint
from sim.engine.layout import Layout
from sim.errors import InputError, RecordingError
from sim.live.protocol import (
    ClientMessage,
    Company,
    Failed,
    HostMessage,
    MoveStarted,
    Notice,
    RecordingPart,
    Welcome,
)
from sim.live.transport import Sender, Transport
from sim.net import keys, limits
from sim.net.invitation import Address, invitation_to, new_code
from sim.net.keys import hosting_of, new_hosting_key
from sim.net.recording_copy import copy_for_guests, without_folders
from sim.net.room import Room
from sim.net.roster import GUEST, Member, Place, Roster, places_again, places_for
from sim.net.server import GuestServer
from sim.replay.format import Setup
from sim.replay.recording import Recording, open_recording
from sim.replay.storage import fresh_seed
from sim.scene.schema import Scene
from sim.session.match import Match

HOSTS_NAME = "Host"  # A host who has no seat goes by this name.

_PART_BYTES = 2**18
_OPENING_S = 30.0  # Looking up the name of the address to listen at can hang.
_TIMEOUT_CHECK_S = 0.25
_CLOSING_S = 20.0  # The recording has this long to be closed and read back.
_PARTING_S = 2.0  # Guests have this long to hang up when there is no recording to send them.


class HostingPlan(NamedTuple):
    """A match whose players are not all known yet, and how guests will reach it."""

    match: Match
    layout: Layout
    places: Sequence[Place]
    address: Address
    code: str

    @classmethod
    def new(
        cls,
        scene: Scene,
        entries: Sequence[str],
        record: Path | None,
        address: Address,
        seed: int | None = None,
        aids: bool = True,
    ) -> Self:
        """Plan a new game for a list of names, bots and `guest`, or raise InputError if it refuses them."""
        seating = seating_of(scene)
        places = places_for(entries, seating) if seating else []
        seed = fresh_seed() if seed is None else seed
        match = Match(scene, seed, (), record, hosted_as=new_hosting_key(), contest=Contest(aids=aids))
        return cls(match, lay_out_for_play(scene), places, address, new_code())

    @classmethod
    def resuming(
        cls, recording: Recording, record: Path | None, address: Address | None, has_a_window: bool
    ) -> Self:
        """Plan to go on with a recorded game, under the invitation that it had if this user hosted it.

        A seat that was not a guest's stays at the host's window. If there is none, or the game was never
        hosted and the seat is not its first person's, it goes to whoever joins under its name.
        """
        match, hosted = Match.resuming(recording, record), hosting_of(recording.setup)
        if recording.game.is_over(recording.history[-1]):
            raise InputError(f"The game in {recording.path} is over. Watch it with replay view.")
        people = [seat for seat, player in enumerate(match.players) if not player.bot]
        others = [seat for seat in people if match.players[seat].name != match.players[people[0]].name]
        by_name = people if not has_a_window else [] if hosted else others
        places = places_again(match.players, dict.fromkeys(by_name, "") | (hosted.guests if hosted else {}))
        address = address or (Address(hosted.host, hosted.port) if hosted else Address())
        # A copy gets a key of its own, so that finishing it does not forget the original's guests.
        in_place = not record or record.resolve() == recording.path.resolve()
        match = match._replace(
            hosted_as=recording.setup.hosting_key if hosted and in_place else new_hosting_key()
        )
        return cls(match, recording.setup.layout, places, address, hosted.code if hosted else new_code())

    def require_no_window(self) -> None:
        """Raise InputError if a seat is for someone at the host's own mouse."""
        for place in self.places:
            if not (place.is_guests or place.bot):
                raise InputError(f"With --no-window, {place.name} has no mouse. Write {GUEST} in that seat.")

    def welcome(self) -> Welcome:
        """Return what a guest is told of the table: neither its seed, nor where the host keeps its models."""
        scene, contest = self.match.scene, Contest(aids=self.match.contest.aids)
        setup = Setup(started="", seed=0, scene=scene, layout=self.layout, contest=contest)
        return Welcome(without_folders(setup))


class Hosting:
    """A game that is being hosted. It is the `Link` of the host's own window, if there is one.

    Creating it claims the recording and starts to listen, or raises InputError.
    """

    def __init__(self, plan: HostingPlan, host_name: str | None, bot_after_s: float | None = None) -> None:
        """With no `host_name` there is no window, and it ends by itself once the game has."""
        match, self._claim = plan.match.claimed()
        self.plan = plan._replace(match=match)
        self.is_recorded = False  # Whether the game is over and its file has been read back whole.
        self._inbox: deque[HostMessage] = deque()
        self._roster = Roster(plan.places, seating_of(plan.match.scene))
        self._room = Room(plan.welcome(), self._roster, self._start_simulation, bot_after_s)
        self._room.on_change = self._note_a_change
        self._own = self._roster.seat_host(host_name, self._inbox.append) if host_name else None
        self._transport: Transport | None = None
        self._saved: keys.HostedGame | None = None
        self._recording: bytes | None = None  # This is the guests' copy, once the game is over.
        self._has_failed = False
        self._copied: set[Member] = set()
        self._closing_recording: asyncio.Task[None] | None = None
        listening: Future[Address] = Future()
        self._thread = Thread(target=asyncio.run, args=(self._serve(listening),), daemon=True)
        self._thread.start()
        if not wait([listening], _OPENING_S).done and listening.cancel():
            self._claim.close()
            raise InputError(f"Cannot listen at {plan.address.host}: no answer came in {_OPENING_S:g} s.")
        self.address = listening.result(_OPENING_S)
        self.invitation = invitation_to(self.address, plan.code)

    @property
    def has_ended(self) -> bool:
        """Whether it no longer listens."""
        return not self._thread.is_alive()

    def send(self, message: ClientMessage) -> None:
        """Send a message from the host's own window."""
        if self._own:
            self._soon(partial(self._room.hear, self._own, message))

    def received(self) -> Iterator[HostMessage]:
        """Yield what has arrived for the host. With no window, that is `Company`, `Notice` and `Failed`."""
        for _ in range(len(self._inbox)):
            yield self._inbox.popleft()

    def close(self) -> None:
        """Send the guests away, stop listening, and wait for the recording to be closed."""
        self._soon(self._stopping.set)
        self._thread.join(self._farewell_s + _PARTING_S + _CLOSING_S)

    @property
    def _farewell_s(self) -> float:
        return _PARTING_S if self._recording is None else limits.farewell_s(len(self._recording))

    def _soon(self, act: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # The table has closed.
            self._loop.call_soon_threadsafe(act)

    async def _serve(self, listening: Future[Address]) -> None:
        self._loop, self._stopping = asyncio.get_running_loop(), asyncio.Event()
        try:
            server = await GuestServer(self._room, self.plan.code).open(self.plan.address)
        except Exception as error:
            self._claim.close()
            with suppress(InvalidStateError):  # The caller has stopped waiting.
                listening.set_exception(error)
            return
        self._address = self.plan.address._replace(port=next(iter(server.sockets)).getsockname()[1])
        async with server:
            if not listening.set_running_or_notify_cancel():  # The caller has stopped waiting.
                return
            listening.set_result(self._address)
            try:
                self._room.open()
                while not self._stopping.is_set():
                    self._room.check_timeouts()
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._stopping.wait(), _TIMEOUT_CHECK_S)
                await self._send_everyone_away()
            finally:
                if self._transport:
                    self._sender.send(None)
                    await asyncio.to_thread(self._transport.close)
                self._claim.close()

    async def _send_everyone_away(self) -> None:
        def guests() -> list[Member]:
            return [member for member in self._roster.members if not member.is_host]

        if self._closing_recording:
            await self._closing_recording
        if self._has_failed:  # Guests who are told nothing keep trying, and so come back to a resumed game.
            return
        for guest in guests():
            guest.send(Failed("The host has closed the table."))
        deadline = self._loop.time() + self._farewell_s
        while guests() and self._loop.time() < deadline:
            await asyncio.sleep(0.02)

    def _start_simulation(self) -> Callable[[ClientMessage], None]:
        match = self.plan.match._replace(players=self._roster.players)
        self._transport = Transport(
            match, lambda message: self._soon(partial(self._hear_simulation, message))
        )
        self._sender = Sender(self._transport.send)  # A busy simulation may be slow to read.
        return self._sender.send

    def _hear_simulation(self, message: HostMessage) -> None:
        if isinstance(message, Failed):  # Guests are not sent this, since its text may name the host's files.
            self._inbox.append(message)
            self._has_failed = True
            self._stopping.set()
            return
        if isinstance(message, Notice) and message.is_warning and not self._own:
            self._inbox.append(message)
        self._room.from_simulation(message)
        if isinstance(message, MoveStarted) and message.over:
            self._closing_recording = asyncio.create_task(self._finish(message.checkpoint))

    async def _finish(self, end: Checkpoint) -> None:
        """Close the recording, and give each player a copy."""
        assert self._transport, "a hosted game has been played"
        await asyncio.to_thread(self._transport.close)
        copy = await asyncio.to_thread(self._read_back, end)
        self._claim.close()
        self.is_recorded = copy is not None
        if self.is_recorded:  # A file that stops short can still be resumed.
            keys.forget_hosting(self._key)
        elif self._own:
            self._inbox.append(
                Notice(f"The end of this game could not be recorded in {self._claim.path}.", True)
            )
        if copy and len(copy) <= limits.RECORDING_BYTES:
            self._recording = copy
        else:
            for member in self._roster.members:
                if member.plays and not member.is_host:
                    member.send(Notice("The host has no copy of the game to send you.", True))
        self._hand_out_copies()
        if not self._own:
            self._stopping.set()

    def _read_back(self, end: Checkpoint) -> bytes | None:
        """Return the guests' copy of the recording, or None unless its file holds this game to its end."""
        with suppress(RecordingError):
            recording = open_recording(self._claim.file)
            if recording.setup.hosted_as == self._key and recording.history[-1] == end:
                return copy_for_guests(recording)
        return None

    @property
    def _key(self) -> str:
        assert self.plan.match.hosted_as, "every plan has one"
        return self.plan.match.hosted_as

    def _hand_out_copies(self) -> None:
        data = self._recording or b""
        for member in self._roster.members:
            if data and member.plays and not member.is_host and member not in self._copied:
                self._copied.add(member)
                for start in range(0, len(data), _PART_BYTES):
                    member.send(
                        RecordingPart(data[start : start + _PART_BYTES], start + _PART_BYTES >= len(data))
                    )

    def _note_a_change(self) -> None:
        company: Company = self._room.company()
        if not self._own:
            self._inbox.append(company)
        self._hand_out_copies()
        guests = {seat: place.ticket for seat, place in enumerate(self._roster.places) if place.is_guests}
        hosted = keys.HostedGame(
            host=self._address.host, port=self._address.port, code=self.plan.code, guests=guests
        )
        if company.started and hosted != self._saved and not self._room.relay.over:
            self._saved = hosted
            try:
                keys.keep_hosting(self._key, hosted)
            except InputError as error:
                self._inbox.append(Notice(f"{error} A resumed game will need a new invitation.", True))
