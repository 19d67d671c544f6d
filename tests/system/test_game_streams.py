"""WatchMatch, PlayMatch and the rematch, across replicas."""

import queue

import pytest

from faults.ledger import Caller, Table, new_id
from harness.api import bearer, game, refused
from harness.stack import Stack


@pytest.fixture(scope="module")
def pair(postgres):
    with Stack(postgres.create_database(), replicas=2) as stack:
        yield stack


def watch(replica, table, **fields):
    stream = replica.stub.WatchMatch(game.WatchMatchRequest(match_id=table.id, **fields),
                                     metadata=bearer(table.tokens[0]), timeout=60)
    return (message.update for message in stream if message.HasField("update"))


class PlayStream:
    def __init__(self, replica, table, seat):
        self.updates = {}
        self._requests = queue.SimpleQueue()
        self.send(watch={"match_id": table.id, "after_version": 0})
        self.messages = replica.stub.PlayMatch(iter(self._requests.get, None),
                                               metadata=bearer(table.tokens[seat]), timeout=60)

    def send(self, **fields):
        self._requests.put(game.PlayMatchRequest(**fields))

    def close(self):
        self._requests.put(None)
        self.messages.cancel()

    def answer(self):
        for message in self.messages:
            if message.HasField("update"):
                assert message.update.version == len(self.updates) + 1
                self.updates[message.update.version] = message.update
            if message.HasField("answer"):
                return message.answer


def test_a_watch_resumes_after_any_version_with_the_views_of_that_time(pair):
    table = Table(Caller(pair.games)).start()
    live = table.watch(pair.game)
    for _ in range(150):
        table.move(0, place={"slot": table.view.version % 2})
    table.move(0, finish={})
    table.verify(pair.database_url)
    for after in (0, 1, 127, 128, 129, len(live.updates) - 1, len(live.updates)):
        assert list(watch(pair.games[1], table, after_version=after)) == live.updates[after:]


@pytest.mark.parametrize("place", [{}, {"after_version": 999},
                                   {"after_version": 2, "after_fingerprint": 1},
                                   {"after_version": 3, "after_fingerprint": 1}], ids=str)
def test_a_watch_from_nowhere_or_from_another_history_begins_with_a_snapshot(pair, place):
    table = Table(Caller(pair.games)).start()
    first = next(watch(pair.game, table, **place))
    assert first.snapshot and first.match == table.view


def test_a_phone_that_wakes_up_beside_its_old_stream_has_the_same_seat(pair):
    table = Table(Caller(pair.games)).start()
    table.take_turn()
    old = PlayStream(pair.games[0], table, 1)
    new = PlayStream(pair.games[1], table, 1)
    new.send(move={"move": {"place": {"slot": 0}}})
    version = new.answer().version
    before, after = table.view.players[1], table.note(new.updates[version]).match.players[1]
    assert (after.timeline, after.tokens) == (before.timeline, before.tokens)
    for stream in (old, new):
        stream.close()
    table.verify(pair.database_url)


def test_play_match_answers_moves_in_order_with_their_updates(pair):
    table = Table(Caller(pair.games)).start()
    table.watch(pair.games[1])
    stream = PlayStream(pair.game, table, 0)
    skip = {"request_id": new_id(), "move": {"skip": {}}}
    for move in (skip, {"move": {"reveal": {}}}, skip, {"move": {"place": {"slot": 0}}}):
        stream.send(move=move)
    skipped, refusal, retried, placed = (stream.answer() for _ in range(4))
    assert (refusal.version, refusal.refusal.reason) == (0, "NOT_PLACED")
    assert skipped.version == retried.version == placed.version - 1
    table.note(stream.updates[skipped.version])
    table.note(stream.updates[placed.version])

    # A retry may go by the other call, to another replica.
    again = pair.games[1].stub.SubmitMove(game.SubmitMoveRequest(match_id=table.id, **skip),
                                          metadata=bearer(table.tokens[0]))
    assert again.match == stream.updates[skipped.version].match
    table.move(1, challenge={"slot": 1})
    stream.send(move={"move": {"finish": {}}})
    last = stream.answer().version
    table.note(stream.updates[last])
    assert stream.answer() is None
    stream.close()
    assert len(table.verify(pair.database_url)) == len(stream.updates)


def test_play_match_must_begin_with_what_to_watch(pair):
    with refused("BAD_STREAM"):
        list(pair.game.stub.PlayMatch(iter([game.PlayMatchRequest(move={})]), timeout=30))


def test_players_who_ask_at_once_get_one_rematch_with_fresh_songs(pair):
    table = Table(Caller(pair.games)).start()
    table.take_turn()
    heard = {card.title for player in table.view.players for card in player.timeline}
    cards_left = table.move(0, finish={}).cards_left
    waiting = watch(pair.game, table, after_version=table.view.version, await_rematch=True)
    calls = [replica.stub.CreateRematch.future(game.CreateRematchRequest(match_id=table.id),
                                               metadata=bearer(token))
             for replica in pair.games for token in table.tokens]
    [rematch_id] = {call.result().match.match_id for call in calls}
    assert [update.match.rematch_id for update in waiting] == [rematch_id]

    table.id = rematch_id
    table.start().take_turn()
    assert table.view.settings.first_player == "Bo" and table.view.cards_left == cards_left
    assert not heard & {card.title for player in table.view.players for card in player.timeline}
