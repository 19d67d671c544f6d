"""Decks that improve with play: players' reports, and each song's figures."""

import grpc
import pytest

import deck_calls
from faults import songs
from harness.api import deck, refused
from harness.apps import WAITING_NOTES, AppMatch, call, feed_of, new_app
from harness.programs import SERVICE_TOKEN, wait_until
from harness.stack import Stack

YEAR, NAME, SOUND = 1, 2, 3


@pytest.fixture(scope="module")
def stack(postgres):
    with Stack(postgres.create_database(), game_flags=["--open-to-all"]) as own:
        yield own


class Venue:
    """A new app with the invented songs, and a match on them."""

    def __init__(self, stack, **settings):
        self.stack, self.key = stack, new_app(stack.game)[1]
        songs.import_deck(stack.deck, range(30), credential=self.key)
        self.match = AppMatch(stack.game, self.key, player_names=["Ann"],
                              settings={"decks": [songs.DECK], **settings})
        self.guests = [call(stack.game, "JoinMatch", join_code=self.match.code,
                            player_names=[name]).access_token for name in ("Bo", "Cy")]
        self.match.start()

    @property
    def in_play(self):
        return songs.number_of(self.match.view.turn.qr_payload)

    def deck(self, method, **fields):
        return deck_calls.call(self.stack.deck, method, self.key, deck=songs.DECK, **fields)

    def report(self, token, problem, **fields):
        call(self.stack.game, "ReportSong", token, match_id=self.match.id, problem=problem,
             **fields)

    def turn(self):
        """Turns Ann's card, and gives it."""
        self.match.move(place={"slot": 0})
        for token in self.guests:
            self.match.move(token, **{"pass": {}})
        if not self.match.view.turn.HasField("result"):
            self.match.move(reveal={})
        return self.match.view.turn.result.card

    def settle(self):
        wait_until(lambda: not self.stack.query(WAITING_NOTES), what="the notes")

    def reports(self):
        self.settle()
        return list(self.deck("ListReports").reports)

    def figures(self, card):
        self.settle()
        [one] = self.deck("ListSongs", song_key=card.song_key, with_figures=True).figures
        assert one.song_id == card.song_id
        return one.placed, one.placed_right, one.named, one.named_right


def test_players_and_the_host_report_a_year_and_the_owner_accepts_it_with_one_call(stack):
    venue, other = Venue(stack), Venue(stack)
    card = venue.turn()
    for token in (*venue.guests, venue.guests[0]):
        venue.report(token, YEAR, suggestion={"year": 1999})
    venue.match.move(correct={"year": 1998}).move(correct={"year": 1999})
    venue.report(venue.guests[0], NAME, suggestion={"title": " <i>Other</i> "})

    year, name = venue.reports()
    assert (year.problem, year.suggestion.year, year.count, year.by_host) == (YEAR, 1999, 3, True)
    assert (year.song.song_id, year.song.year) == (card.song_id, card.year)
    assert (name.suggestion.title, name.count, year.figures.placed) == ("<i>Other</i>", 1, 1)
    told = [event.report for event in feed_of(stack.game, venue.key)[1:]]
    assert [(each.by_host, each.suggestion.year) for each in told] == [
        (False, 1999), (False, 1999), (True, 1998), (True, 1999), (False, 0)]
    assert {each.card.year for each in told} == {card.year}

    assert other.reports() == []
    for method in ("AcceptReport", "DismissReport"):
        with refused("REPORT_NOT_FOUND"):
            other.deck(method, report_id=year.report_id)
    assert venue.deck("AcceptReport", report_id=year.report_id).song.year == 1999
    venue.deck("DismissReport", report_id=name.report_id)
    assert venue.reports() == []
    with refused("REPORT_NOT_FOUND"):
        venue.deck("AcceptReport", report_id=year.report_id)
    songs.import_deck(stack.deck, range(30), credential=venue.key)
    assert venue.deck("ListSongs", song_key=card.song_key).songs[0].year == 1999
    assert venue.figures(card)[0] == 1


def test_a_correction_that_is_undone_is_no_report_and_one_without_an_answer_needs_one(stack):
    venue = Venue(stack)
    card = venue.turn()
    venue.match.move(correct={"year": 1999}).move(correct={"year": card.year}).move(next={})
    venue.report(venue.guests[0], NAME, song_key=card.song_key)
    [report] = venue.reports()
    with refused("BAD_EDIT"):
        venue.deck("AcceptReport", report_id=report.report_id)
    song = venue.deck("AcceptReport", report_id=report.report_id, suggestion={"artist": "Us"}).song
    assert (song.title, song.artist, song.year) == (card.title, "Us", card.year)


def test_a_face_down_song_can_only_be_reported_as_silent_and_stays_secret(stack):
    venue = Venue(stack)
    number, token = venue.in_play, venue.guests[0]
    by_title = {song.title: song.song_key for song in venue.deck("ListSongs").songs}
    said = {sentence_for(venue, token, YEAR, song_key=key)
            for key in (by_title[songs.title(number)], "0123456789abcdef")}
    assert len(said) == 1
    for problem, fields in ((YEAR, {}), (0, {}), (9, {}), (SOUND, {"draw": 99})):
        with refused("BAD_REPORT"):
            venue.report(token, problem, **fields)
    venue.report(token, SOUND)
    assert not feed_of(stack.game, venue.key)[-1].report.HasField("card")

    assert venue.reports() == []

    venue.match.move(replace={}).move(finish={})
    wait_until(lambda: not stack.query("SELECT 1 FROM game.held_notes"), what="the report")
    [report] = venue.reports()
    assert (report.song.title, report.count, report.by_host) == (songs.title(number), 2, True)
    venue.deck("AcceptReport", report_id=report.report_id)
    assert venue.deck("GetDeck").deck.song_count == 29


def sentence_for(venue, *arguments, **fields):
    with pytest.raises(grpc.RpcError) as refusal:
        venue.report(*arguments, **fields)
    return refusal.value.details()


def test_figures_follow_guesses_corrections_and_take_backs(stack):
    venue = Venue(stack)
    number, starter = venue.in_play, venue.match.view.players[0].timeline[0].year
    venue.match.move(guess={"title": songs.title(number), "artist": songs.artist(number)})
    card = venue.turn()
    assert venue.figures(card) == (1, card.year < starter, 1, 1)
    venue.match.move(correct={"year": 1800 if card.year > starter else 2020})
    assert venue.figures(card) == (1, card.year > starter, 1, 1)
    venue.match.move(take_back={})
    assert venue.figures(card) == (0, 0, 0, 0)


def test_a_round_of_together_counts_every_answer(stack):
    venue = Venue(stack, together=True, preview_seconds=0)
    venue.match.move(guess={"title": "Wrong"})
    for slot, token in zip((0, 0, 1), (venue.match.token, *venue.guests)):
        venue.match.move(token, place={"slot": slot}).move(token, commit={})
    result = venue.match.view.crowd.result
    assert venue.figures(result.card) == (3, result.right_slots, 1, 0)
    venue.match.move(next={}).move(take_back={"turn": 1})
    assert venue.figures(result.card) == (0, 0, 0, 0)


def test_notes_wait_for_the_deck_service_and_count_once(start_stack, new_cli):
    stack = start_stack()
    songs.import_deck(stack.deck, range(30))
    match = AppMatch(stack.game, None, settings={"decks": [songs.DECK]}).start()
    stack.deck.kill()
    card = match.reveal().move(correct={"year": 1999}).view.turn.result.card
    [(batch, notes)] = wait_until(lambda: stack.query(
        "SELECT batch_id, notes FROM game.deck_notes WHERE batch_id IS NOT NULL"))
    stack.game.restart()
    stack.deck.start()
    wait_until(lambda: not stack.query(WAITING_NOTES), what="the notes")
    again = deck.RecordPlaysRequest.FromString(bytes(notes))
    deck_calls.call(stack.deck, "RecordPlays", SERVICE_TOKEN, batch_id=batch, figures=again.figures)

    cli = new_cli(stack.client_env)
    report = cli.json("deck", "reports", songs.DECK)
    assert (report["song"]["title"], report["figures"]["placed"]) == (card.title, "1")
    assert "is from 1999: 1 report, one by a host" in cli.run("deck", "reports", songs.DECK).stdout
    cli.run("deck", "reports", songs.DECK, "--accept", report["report_id"])
    assert deck_calls.songs_of(stack.deck, songs.DECK, query=card.title)[0].year == 1999
