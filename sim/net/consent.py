"""A request to undo or to pause, which waits for the other players' consent."""

from collections.abc import Collection
from dataclasses import dataclass

from sim.live.protocol import Question, Request
from sim.net.roster import Member


@dataclass
class Vote:
    """One open request."""

    number: int
    request: Request
    asker: Member
    awaited: set[Member]
    lapses_at: float

    def as_seen_by(self, member: Member | None) -> Question:
        """Return the question, saying whether this member has still to answer it."""
        return Question(self.number, self.request, self.asker.name, member in self.awaited)


def voters(members: Collection[Member], asker: Member) -> set[Member]:
    """Return those who must agree to a request."""
    return {member for member in members if member.plays and member is not asker}
