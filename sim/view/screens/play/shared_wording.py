"""What a shared table has to say. Needs no Panda3D."""

from sim.live.protocol import Company, Question

_REQUESTS = {"undo": "to take back a move", "pause": "to pause"}


def asking(question: Question) -> str:
    """Return an open request as a sentence."""
    asked = f"{question.asker} asks {_REQUESTS[question.request]}."
    return asked if question.yours_to_answer else f"{asked} Waiting for answers…"


def waiting_for(company: Company, mover: int | None) -> str:
    """Return whom the game waits for, if that is someone at another window."""
    if company.hand and not any(each.is_you and each.name == company.hand for each in company.people):
        return f"{company.hand} is moving a piece."
    for person in company.people:
        if person.seat == mover and mover is not None and not person.is_you:
            if person.status == "away":
                return f"{person.name} is away. The game waits for them."
            return f"{person.name} is to move." if person.status == "playing" else ""
    return ""


def news(before: Company, after: Company) -> str:
    """Return who has come or gone between two reports."""
    was, now = (
        {each.name: each.status for each in company.people if each.name} for company in (before, after)
    )
    lines = [f"{name} has left." for name in was if name not in now]
    for name, status in now.items():
        if status != was.get(name):
            came = "is back" if name in was else "has joined"
            told = {"playing": came, "watching": "is watching", "away": "has lost the connection"}
            lines.append(
                f"A bot plays for {name}." if status == "replaced" else f"{name} {told.get(status, 'plays')}."
            )
    return " ".join(lines[:3])
