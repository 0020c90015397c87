"""Plain words for every outcome, in each game's own names for its pieces."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from sim.games.dexterity.rules import SET_DOWN_S, Attempt, Ending, Noun, Rulebook, Seat, State
from sim.spelling import listed

PIECE, POINT = Noun("piece", "pieces"), Noun("point", "points")
STACKED = "It stands!"


def counted(number: int, noun: Noun) -> str:
    """Return a number with its noun, such as "1 stick" or "3 sticks"."""
    return f"{number} {noun.one if number == 1 else noun.many}"


def some(number: int, noun: Noun) -> str:
    """Return a number with its noun, such as "a stick" or "3 sticks"."""
    article = "an" if noun.one[0].lower() in "aeiou" else "a"
    return f"{article} {noun.one}" if number == 1 else counted(number, noun)


def few(names: Sequence[str]) -> str:
    """Return the first three names and how many others there are, such as "a, b, c and 2 more"."""
    return listed([*names[:3], *[f"{len(names) - 3} more"] * (len(names) > 3)])


def opening(words: str) -> str:
    """Return words with a capital at the start, and no other change."""
    return words[:1].upper() + words[1:]


def noun_for(book: Rulebook, pieces: Iterable[str]) -> Noun:
    """Return one noun for some pieces: their kind's, or the last word that their kinds share, or "piece"."""
    nouns = {book.kind_of[name].noun for name in pieces}
    if len(nouns) > 1:
        nouns = {Noun(noun.one.split()[-1], noun.many.split()[-1]) for noun in nouns}
    return nouns.pop() if len(nouns) == 1 else PIECE


def target(book: Rulebook) -> Noun:
    """Return the noun for whatever may be taken."""
    return noun_for(book, book.targets)


def named(book: Rulebook, pieces: Collection[str]) -> str:
    """Return some pieces by kind, such as "a marble and 2 monkeys". Those whose fall costs most are first."""
    counts = Counter(book.kind_of[name].key for name in pieces)
    kinds = sorted((kind for kind in book.kinds if kind.key in counts), key=lambda kind: kind.fall)
    return listed([some(counts[kind.key], kind.noun) for kind in kinds])


def _counts(pieces: Collection[str]) -> str:
    return "counts" if len(pieces) == 1 else "count"


def rules_of(book: Rulebook) -> list[str]:
    """Return the paragraphs that explain a game: the scene's own, or else ones made from its keys."""
    if book.keys.paragraphs:
        return book.keys.paragraphs
    keys, noun = book.keys, target(book)
    worth = [f"{some(1, kind.noun)} scores {kind.take}" for kind in book.kinds if kind.take is not None]
    falls = [f"a fallen {kind.noun.one} scores {kind.fall}" for kind in book.kinds if kind.fall]
    fall = "Whoever makes anything fall loses." if keys.fall_loses else "Whatever falls ends your turn."
    limit = f", up to {keys.most_in_a_row} in a row" if keys.most_in_a_row else ""
    deed = f"lift {some(1, noun)} clear of {book.place}"
    if book.is_tower:
        deed = f"draw {some(1, noun)} out of {book.place}" + ", and set it on top" * (keys.then == "stack")
    paragraphs = [
        f"Take turns to {deed}. {opening(listed(worth))}."
        + f" If you take one, you go again{limit}." * keys.again_after_taking,
        fall + f" {opening(listed(falls))}." * bool(falls),
        keys.foul_moved_mm
        and f"Moving any other piece by {keys.foul_moved_mm:g} mm is a foul, and ends your turn.",
        book.others
        and not book.is_tower
        and f"If {some(1, noun_for(book, book.others))} rides up, you have {SET_DOWN_S} seconds to lower it.",
        "The top layer may not be taken, nor the next until the top is full."
        if book.is_tower
        else "Letting go ends your turn too, and so does closing on nothing three times.",
        "At the end, the best score wins."
        if book.is_tower
        else f"When the last {noun.one} is gone, the best score wins.",
    ]
    return [each for each in paragraphs if isinstance(each, str)]


def mishap(book: Rulebook) -> str:
    """Return what a costly attempt did, such as "dropped a marble"."""
    if book.is_tower and not book.keys.foul_moved_mm:
        return f"holds {book.place} up"
    if book.keys.foul_moved_mm:
        return f"moved another {noun_for(book, book.kind_of).one}"
    return f"dropped {some(1, noun_for(book, book.costly))}"


def missed(book: Rulebook, tries_left: int) -> str:
    """Return the message for a closing of the jaws that gripped no target."""
    tries = "One try" if tries_left == 1 else f"{tries_left} tries"
    return f"The jaws closed on no {target(book).one}. {tries} left."


def felt(book: Rulebook, piece: str, is_loose: bool) -> str:
    """Return the message of what a tap has shown."""
    return f"That {book.kind_of[piece].noun.one} is {'loose' if is_loose else 'tight'}."


def foul(book: Rulebook, moved: Collection[str]) -> str:
    """Return the message that other pieces have moved."""
    return f"Foul! {opening(named(book, moved))} moved, which ends the turn."


def fell(book: Rulebook, fallen: Collection[str]) -> str:
    """Return the message that pieces have fallen."""
    ended = "game" if book.keys.fall_loses else "turn"
    return f"Oh no! {opening(named(book, fallen))} fell, which ends the {ended}."


def riding(book: Rulebook, riders: Collection[str], seconds_left: int | None) -> str:
    """Return the warning that riders are coming up. There is a count once they hang clear."""
    verb, it = ("is", "it") if len(riders) == 1 else ("are", "them")
    warning = f"{opening(named(book, riders))} {verb} riding up!"
    if seconds_left is None:
        return f"{warning} Lower the pincher, or ease the {target(book).one} out from under {it}."
    if book.keys.fall_loses:
        cost = ", or lose the game"
    else:
        points = -book.points(fallen=riders)
        cost = f", or lose {some(points, POINT)}" * (points > 0)
    return f"{warning} Lower {it} onto the pile within {seconds_left} s{cost}."


def unloaded(book: Rulebook) -> str:
    """Return the message that a rider has been set down."""
    return f"No {noun_for(book, book.others).one} is riding now."


def carried_off(book: Rulebook, riders: Collection[str], taken: Collection[str]) -> str:
    """Return the message that riders have been taken away in a load."""
    company = f" with {named(book, taken)}" * bool(taken)
    return f"{opening(named(book, riders))} came away{company}, and {_counts(riders)} as dropped."


def removed(book: Rulebook, taken: Collection[str], fallen: Collection[str]) -> str:
    """Return the message that targets have been lifted clear, after any pieces have fallen."""
    if against := sorted(set(book.costly).intersection(fallen)):
        came = f"{opening(named(book, taken))} came away"
        return f"{came}, but {named(book, against)} fell and {_counts(against)} against it."
    return "Got it!" if len(taken) == 1 else f"{opening(named(book, taken))} hooked together!"


def outcome(book: Rulebook, name: str, attempt: Attempt, near: Collection[str] = ()) -> str:
    """Return the sentence that sums up a player's turn. A safe lift may name the costly pieces near it."""
    deeds, noun = [], target(book).one
    dropped = list(attempt.fallen) if book.keys.fall_loses else book.scoring(attempt.fallen)
    if attempt.ending is Ending.FOUL:
        deeds.append(mishap(book))
    if attempt.removed:
        feat = f" from beside {named(book, near)}" if near and not dropped else ""
        taken = named(book, attempt.removed)
        deeds.append(f"set {taken} on top" if book.keys.then == "stack" else f"took {taken}{feat}")
    if dropped:
        deeds.append(f"dropped {named(book, dropped)}")
    if boxed := [piece for piece in attempt.fallen if piece not in dropped]:
        deeds.append(f"knocked {named(book, boxed)} off, into the box")
    if deeds:
        return f"{name} {listed(deeds)}."
    if book.is_tower:
        return f"{name} {'ran out of time' if attempt.ending is Ending.MISSED else f'scored no {noun}'}."
    return {
        Ending.LET_GO: f"{name} let go of the {noun}, which ends the turn.",
        Ending.SLIPPED: f"The {noun} slipped out of {name}’s pincher.",
        Ending.FALL: f"What fell came back up, and costs {name} only the turn.",
    }.get(attempt.ending, f"{name} closed the pincher three times and gripped no {noun}.")


def takings(book: Rulebook, seat: Seat) -> list[str]:
    """Return how many pieces a seat has taken and, if any fall scores, how many such it has dropped."""
    found = [counted(len(seat.taken), target(book))]
    if scoring := book.scoring(book.kind_of):
        noun, dropped = noun_for(book, scoring), len(book.scoring(seat.dropped))
        found.append(f"{dropped} dropped" if noun in (target(book), PIECE) else counted(dropped, noun))
    return found


def arithmetic(book: Rulebook, seat: Seat) -> str:
    """Return how a seat's score was made, such as "5 monkeys − 1 marble = 4"."""
    parts = takings(book, seat)
    if all(kind.take in (None, 1) and kind.fall in (0, -1) for kind in book.kinds) and len(parts) > 1:
        made = f"{' − '.join(parts)} = {seat.score}"
    else:
        made = f"{', '.join(parts)}: {counted(seat.score, POINT)}"
    return made + f" (never below {seat.score})" * (book.points(seat.taken, seat.dropped) < seat.score)


def left(book: Rulebook, state: State) -> str:
    """Return how many pieces are still in play, and how many are in the box."""
    if book.keys.then == "stack":
        return f"{counted(sum(len(seat.taken) for seat in state.seats), target(book))} set on top"
    counts = [counted(state.targets_left, target(book))]
    # A kind may have no pieces, as the dragon's eggs may, and is then still counted.
    if others := next((kind for kind in book.kinds if kind.take is None), None):
        counts.append(counted(state.others_left, noun_for(book, book.others) if book.others else others.noun))
    return f"{listed(counts)} left" + f" · {state.boxed} in the box" * bool(state.boxed)


def verdict(state: State) -> str:
    """Return the announcement of who has won, or of a lone player's score."""
    names = [seat.name for seat in state.winners]
    if len(state.seats) == 1:
        return f"{state.seats[0].name} scored {state.seats[0].score}."
    return f"{names[0]} wins!" if len(names) == 1 else f"{listed(names)} share the win!"


def why_over(book: Rulebook, state: State) -> str:
    """Return the sentence that says why the game has ended."""
    noun = target(book)
    if state.loser is not None and book.is_tower:
        return f"{state.seats[state.loser].name} brought {book.place} down, and loses."
    if state.loser is not None and state.last:
        return f"{state.seats[state.loser].name} made {named(book, state.last.fallen)} fall, and loses."
    if state.stalled:
        return f"Nothing came off for {book.idle_rounds} rounds, so the last {noun.many} went to the box."
    return f"The last {noun.one} is off {book.place}."
