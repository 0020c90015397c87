"""Shows a challenge's par while it is played, keeps the score, and leads on up the ladder."""

from functools import partial

from sim.core.definition import start_game
from sim.errors import InputError
from sim.live.protocol import MoveStarted
from sim.replay.format import Cause
from sim.session.ladder import Challenge, keep_score, ladder, load_progress
from sim.view.input.play_controls import PlayContext
from sim.view.screens.play.table import LocalTable
from sim.view.screens.screen import AppContext
from sim.view.ui import pages
from sim.view.ui.layout import Button, Column, Icon, Row, Text, heading, place, spring
from sim.view.ui.widgets import BAD, CHOSEN, DARK, FAINT, GOLD, PAPER, Layer

_CAPTION_WIDTH = 1.2  # A caption this wide clears the card in a 4:3 window.


def verdict(challenge: Challenge, score: int) -> str:
    """Return how a score compares with a challenge's par."""
    if score < challenge.par:
        return f"{challenge.par - score} short of par"
    return "Challenge passed!" if score == challenge.par else "Better than par!"


class ChallengeTable(LocalTable):
    """One game of a challenge, with a card that says what it asks."""

    def __init__(self, app: AppContext, context: PlayContext, challenge: Challenge) -> None:
        super().__init__(app, context.match)
        self._challenge = challenge
        self._game = start_game(context.match.scene, 0, context.table_view.renderer.layout)
        self._score, self._fault = 0, ""
        self._card = Layer(context.window)
        self._card.keep_under_pages()
        card = Column(
            heading(f"{ladder().challenges.index(challenge) + 1}. {challenge.title}", 0.056),
            Text(challenge.about, 0.036, PAPER, wrap=True),
            Row(
                Text(f"Par {challenge.par}", 0.052, bold=True, grow=1),
                Button("Start over", self._play_again, 0.32, icon="rotate-right"),
            ),
            padding=(0.034, 0.026),
            width=0.63,
            colour=DARK,
        )
        place(self._card, card, (1, 1))
        context.table_view.narrow_caption(_CAPTION_WIDTH)

    def destroy(self) -> None:
        """Remove the card."""
        self._card.destroy()

    def begin(self, started: MoveStarted) -> None:
        """Keep the score of a game that has just been played to its end."""
        self._score = self._game.scores(started.checkpoint)[0]
        if started.over and started.cause is Cause.PLAYED:
            try:
                keep_score(self._challenge, self._score)
            except InputError as error:
                self._fault = f"{error} This score is not kept."

    def final_page(self) -> Layer:
        """Draw the score against par, and a trophy for each challenge that has been passed."""
        challenge, (progress, _) = self._challenge, load_progress()
        again, menu = ("Try again", self._play_again), ("Main menu", self._app.menu)
        choices: pages.Buttons
        if self._score < challenge.par:
            choices = [again, ("Watch a bot do it", partial(self._app.watch, challenge.proof)), menu]
        elif to_pass := [each for each in progress.to_pass if each != challenge]:
            place_of = ladder().challenges.index
            higher = [each for each in to_pass if place_of(each) > place_of(challenge)]
            onward = next(filter(progress.is_open, higher), to_pass[0])
            choices = [("Next challenge", partial(self._play, onward)), again, menu]
        else:
            choices = [menu, again]
        trophies = (
            Icon(
                "trophy", 0.12 if each == challenge else 0.07, GOLD if each.key in progress.passed else CHOSEN
            )
            for each in ladder().challenges
        )
        tally = progress.tally if progress.to_pass else "You have passed them all. Well done!"
        details = [
            Row(spring(), *trophies, spring(), gap=0.03),
            Text(self._fault or tally, 0.04, BAD if self._fault else FAINT, align="centre", wrap=True),
        ]
        reason = f"You scored {self._score} in {challenge.title}, and par is {challenge.par}."
        return pages.result_page(self._app.window, verdict(challenge, self._score), reason, details, choices)

    def _play_again(self) -> None:
        self._play(self._challenge)

    def _play(self, challenge: Challenge) -> None:
        try:
            self._app.play(challenge.match(self._match.players[0].name))
        except InputError as error:
            self._app.refuse(str(error))
