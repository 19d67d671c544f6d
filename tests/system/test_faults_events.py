"""Replicas and PostgreSQL are killed while matches end, and their receiver fails and hangs.

YEARWORM_ENDINGS is the number of matches. scripts/soak runs it long.
"""

import collections
import concurrent.futures
import os
import random
import time

from faults.ledger import PATIENCE_SECONDS, Caller, new_id
from harness.api import game
from harness.apps import call, new_app
from harness.programs import ADMIN_TOKEN, wait_until
from harness.receiver import Receiver

ENDINGS = int(os.environ.get("YEARWORM_ENDINGS", 300))


def test_each_ending_is_once_in_the_feed_and_at_least_once_at_the_webhook(start_postgres,
                                                                          start_stack, cleanup):
    chance, postgres = random.Random(1), start_postgres()
    stack = start_stack(postgres.create_database(), replicas=3)
    app, key, _ = new_app(stack.game)
    receiver = cleanup.enter_context(
        Receiver(lambda: chance.choices([204, 500, None], [900, 95, 5])[0]))
    call(stack.game, "SetWebhook", ADMIN_TOKEN, app=app, url=receiver.url)
    caller, ended, read = Caller(stack.games), [], []

    def play(_):
        made = caller.call("CreateMatch", game.CreateMatchRequest(
            request_id=new_id(), player_names=["Ann", "Bo"]), key)
        caller.call("StartMatch", game.StartMatchRequest(
            match_id=made.match_id, request_id=new_id()), key)
        caller.call("SubmitMove", game.SubmitMoveRequest(
            match_id=made.match_id, request_id=new_id(), move={"finish": {}}), key)
        ended.append(made.match_id)

    def follow():
        while len(read) < 2 * ENDINGS:
            read.extend(caller.call("ListEvents", game.ListEventsRequest(
                after=read[-1].cursor if read else "", wait_seconds=1), key).events)
            assert time.monotonic() < give_up

    kills, give_up = collections.Counter(), time.monotonic() + 120 + ENDINGS / 10
    with concurrent.futures.ThreadPoolExecutor(9) as threads:
        reader, players = threads.submit(follow), threads.map(play, range(ENDINGS))
        for number, goal in enumerate(range(20, ENDINGS, max(40, ENDINGS // 100))):
            wait_until(lambda: len(ended) >= goal, PATIENCE_SECONDS, "matches to end")
            victim = postgres if number % 5 == 2 else chance.choice(stack.games)
            victim.kill()
            victim.start()
            kills[type(victim).__name__] += 1
        list(players)
        reader.result()

    kinds = collections.defaultdict(list)
    for event in read:
        kinds[event.match_id].append(event.kind)
    assert kinds == dict.fromkeys(ended, ["match.started", "match.ended"])
    assert not caller.call("ListEvents", game.ListEventsRequest(after=read[-1].cursor), key).events
    days = caller.call("GetUsage", game.GetUsageRequest(), key).days
    assert [sum(getattr(day, name) for day in days) for name in (
        "matches_started", "players", "moves")] == [ENDINGS, 2 * ENDINGS, ENDINGS]
    wait_until(lambda: not stack.query("SELECT 1 FROM game.events WHERE next_try IS NOT NULL"),
               120 + ENDINGS / 20, "the deliveries")
    assert {event["cursor"] for event in receiver.delivered()} == {event.cursor for event in read}
    print(f"{ENDINGS} matches, kills {dict(kills)}, tries by status "
          f"{dict(collections.Counter(each.status for each in receiver.tries))}")
    assert caller.failures.total() > 0
