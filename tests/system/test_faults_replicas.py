"""Game and deck replicas die, freeze, race and drain, and no acknowledged move is lost."""

import json
import os
import random
import socket
import time

import grpc
import pytest
import websocket

from faults import songs
from faults.crowd import Crowd, kill_replicas_during_play
from faults.ledger import Caller, Table
from faults.meters import SANITIZED
from faults.streams import open_unread_stream
from harness.api import bearer, deck, game, open_channel, reason_of, refused
from harness.programs import wait_until
from harness.transports import over

KILLS = 10
SEED = int(os.environ.get("YEARWORM_SEED", 1))


# Over HTTP, each match's watcher has a connection of its own.
@pytest.mark.parametrize("transport, matches", [("grpc", 200), ("http", 40), ("websocket", 40)])
def test_every_match_finishes_while_replicas_are_killed(start_stack, cleanup, transport, matches):
    stack = start_stack(replicas=3)
    caller = Caller(over(transport, *stack.games))
    crowd = cleanup.enter_context(Crowd(caller, matches))
    crowd.wait_for_play(5 * matches)
    kill_replicas_during_play(stack, crowd, KILLS, random.Random(SEED))
    crowd.finish(stack.database_url)
    assert caller.failures[grpc.StatusCode.UNAVAILABLE] >= KILLS


def test_of_five_challengers_on_different_replicas_one_gets_it_and_one_pays(start_stack):
    stack = start_stack(replicas=3)
    for _ in range(10):
        table = Table(Caller(stack.games), "ABCDEF").start()
        table.move(0, place={"slot": 0})
        for replica in stack.games:
            table.watch(replica).wait_for(table.view.version)
        stubs = table.caller.stubs
        calls = {seat: stubs[seat % 3].SubmitMove.future(table.move_request(challenge={"slot": 1}),
                                                         metadata=bearer(table.tokens[seat]))
                 for seat in range(1, 6)}
        [winner] = [seat for seat, call in calls.items() if not call.exception()]
        table.note(calls.pop(winner).result())
        assert {reason_of(call.exception()) for call in calls.values()} == {"ALREADY_CHALLENGED"}
        for replica in stack.games:
            assert [player.tokens for player in table.get(replica).players] == [
                1 if seat == winner else 2 for seat in range(6)]
        table.verify(stack.database_url)


def test_a_frozen_replica_holds_nobody_up_and_serves_nothing_stale(start_stack, cleanup):
    stack = start_stack(replicas=3)
    frozen, *others = stack.games
    crowd = cleanup.enter_context(Crowd(Caller(stack.games, timeout=1), 20))
    watched, unwatched = (Table(Caller([frozen])).start() for _ in range(2))
    watched.watch(frozen).wait_for(watched.view.version)
    crowd.wait_for_play(100)

    frozen.freeze()
    calls = []
    for table in (watched, unwatched):
        table.caller = Caller(others)
        table.take_turn()
        # By what the frozen replica remembers, it is still Ann's turn and not Bo's.
        calls.append([
            frozen.stub.GetMatch.future(game.GetMatchRequest(match_id=table.id),
                                        metadata=bearer(table.tokens[0])),
            *(frozen.stub.SubmitMove.future(table.move_request(place={"slot": 0}),
                                            metadata=bearer(token)) for token in table.tokens)])
    crowd.wait_for_play(100)
    frozen.thaw()

    for table, (read, anns_move, bos_move) in zip((watched, unwatched), calls):
        assert read.result().match.version >= table.view.version
        assert reason_of(anns_move.exception()) == "NOT_YOUR_TURN"
        table.note(bos_move.result())
        table.verify(stack.database_url)
    crowd.finish(stack.database_url)


def test_play_outlasts_the_deck_service_and_the_deck_with_no_song_repeated(start_stack,
                                                                           start_service):
    stack = start_stack(replicas=2)
    songs.import_deck(stack.deck, range(60))
    table = Table(Caller(stack.games), decks=[songs.DECK], target=50).start()
    table.watch()
    stack.deck.kill()

    with refused("DECK_UNAVAILABLE", grpc.StatusCode.UNAVAILABLE):
        for _ in range(60):
            table.note(stack.game.stub.SubmitMove(table.move_request(replace={}),
                                                  metadata=bearer(table.tokens[0])))
    assert table.view.cards_left > 0
    table.move(0, place={"slot": 0})
    table.move(0, reveal={})

    # Through a replica that the game service does not know, so that it cannot deal in between.
    editor = start_service("deck", stack.database_url)
    songs.import_deck(editor, range(40, 100))
    editor.stub.DeleteDeck(deck.DeleteDeckRequest(deck=songs.DECK),
                           metadata=bearer(stack.admin_token))
    stack.deck.start()
    table.move(0, next={})
    while not table.view.finished:
        table.take_turn()

    assert table.view.end_reason == game.END_REASON_DECK_EMPTY
    shown = [card.title for update in table.verify(stack.database_url) for event in update.events
             for card in (event.starter_dealt.card, event.card_discarded.card,
                          event.card_revealed.result.card) if card.title]
    assert sorted(shown) == [songs.title(number) for number in range(60)]


def test_a_watcher_that_never_reads_costs_little_and_holds_nothing_up(start_stack, cleanup):
    stack = start_stack()
    replica = stack.game
    # Long names make each update about 3 KB.
    table = Table(Caller(stack.games), [f"{'봄' * 30}{seat}" for seat in range(20)]).start()
    table.watch()
    unread = [open_unread_stream(replica, table, cleanup) for _ in range(20)]
    wait_until(lambda: replica.metrics()["yearworm_game_streams"] == 21)

    def chatter(moves):
        for move in range(moves):
            table.move(0, **({"place": {"slot": 0}} if move % 150 else {"replace": {}}))
        return replica.metrics()

    at_first = chatter(1)
    for _ in range(10):
        if chatter(400)["yearworm_game_slow_watchers_total"] == len(unread):
            break
    at_last = chatter(1000)
    assert at_last["yearworm_game_slow_watchers_total"] == len(unread)
    growth = at_last["process_resident_memory_bytes"] - at_first["process_resident_memory_bytes"]
    assert SANITIZED or growth < 16e6
    table.verify(stack.database_url)

    versions = []
    with refused("WATCHER_TOO_SLOW", grpc.StatusCode.RESOURCE_EXHAUSTED):
        for message in unread[0]:
            versions += [message.update.version] if message.HasField("update") else []
    assert versions == list(range(1, len(versions) + 1))
    assert replica.stop(timeout=9) == 0


def test_a_draining_replica_serves_on_until_balancers_notice_and_hands_over(start_stack, cleanup):
    stack = start_stack()
    staying, leaving = stack.game, stack.add_game(["--drain-delay-seconds", 2])
    crowd = cleanup.enter_context(Crowd(Caller(stack.games), 10))
    table = Table(Caller([leaving])).start()
    stream = game.GameServiceStub(cleanup.enter_context(open_channel(leaving.address))).WatchMatch(
        game.WatchMatchRequest(match_id=table.id), metadata=bearer(table.tokens[0]))
    next(stream)
    crowd.wait_for_play(50)

    began = time.monotonic()
    leaving.process.terminate()
    wait_until(lambda: not leaving.is_serving(), what="readiness to end")
    assert leaving.is_serving("liveness")
    table.move(0, place={"slot": 0})
    with refused("DRAINING", grpc.StatusCode.UNAVAILABLE):
        list(stream)
    assert leaving.process.wait(30) == 0
    assert time.monotonic() - began >= 2

    table.caller = Caller([staying])
    table.move(0, reveal={})
    table.verify(stack.database_url)
    crowd.finish(stack.database_url)


def test_a_drain_does_not_wait_for_clients_that_are_gone(start_stack, cleanup):
    stack = start_stack(game_flags=["--drain-seconds", 60])
    table = Table(Caller(stack.games)).start()
    host, port = stack.game.address.split(":")
    silent = cleanup.enter_context(socket.create_connection((host, port)))
    silent.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes.fromhex("000000040000000000"))
    silent.recv(9)
    url = stack.game.http_url.replace("http", "ws") + "/yearworm.game.v1.GameService/PlayMatch"
    deaf = websocket.create_connection(url, suppress_origin=True)
    cleanup.callback(deaf.shutdown)
    deaf.send(json.dumps({"access_token": table.tokens[0], "watch": {"match_id": table.id}}))
    assert "update" in deaf.recv()

    assert stack.game.stop(timeout=15) == 0
    assert "gRPC connections whose clients do not answer" in stack.game.log()
