"""Calls that wait at the same time share their round trips to the database."""

import concurrent.futures
import uuid

import pytest

from deck_calls import call as deck_call
from deck_calls import playlist
from faults.ledger import Caller, Table
from faults.proxy import Proxy, port_of, through
from faults.streams import open_watch, updates_of
from harness.api import bearer, game, refused
from harness.apps import AppMatch, call
from harness.service import Service
from harness.stack import Stack

KEY = "the-key-of-faraway"
DECKS = [f"far deck {number}" for number in range(100)]


@pytest.fixture(scope="module")
def far(postgres):
    """A stack whose database is 20 ms away, and the proxy in between."""
    url, keys = postgres.create_database(), {"YEARWORM_APP_KEYS": f"faraway:{KEY}::100000"}
    with Service("deck", url, ["--app-max-decks", 100], keys) as near:
        for number, name in enumerate(DECKS):
            deck_call(near, "ImportDeck", KEY, deck=name, file=playlist(range(number, number + 9)))
    with Proxy(port_of(url), delay=0.02) as proxy:
        with Stack(through(proxy.address, url), env=keys) as stack:
            yield stack, proxy


def trips_with(proxy, text):
    return sum(text in question for question in proxy.questions)


def test_creates_share_their_counts_their_checks_of_decks_and_their_commits(far):
    stack, proxy = far
    proxy.questions.clear()
    calls = [stack.game.stub.CreateMatch.future(game.CreateMatchRequest(settings={"decks": [name]}),
                                                metadata=bearer(KEY)) for name in DECKS * 3]
    assert len({each.result().match_id for each in calls}) == 300
    assert trips_with(proxy, b"faraway") < 150
    with refused("DECK_NOT_FOUND"):
        call(stack.game, "CreateMatch", KEY, settings={"decks": [DECKS[0], "another"]})


def test_look_ups_of_join_codes_share_a_round_trip(far):
    stack, proxy = far
    code, other = AppMatch(stack.game, KEY).code, stack.add_game()
    proxy.questions.clear()
    calls = [other.stub.PreviewMatch.future(game.PreviewMatchRequest(join_code=code), timeout=120)
             for _ in range(200)]
    assert {each.result().player_names[0] for each in calls} == {"Ann"}
    assert trips_with(proxy, code.encode()) < 50


def test_a_first_deal_from_a_hundred_decks_takes_few_round_trips(far):
    stack, proxy = far
    proxy.questions.clear()
    hand = deck_call(stack.deck, "Deal", decks=DECKS, app="faraway", shuffle_key=b"k", count=100)
    assert (hand.total, len(hand.songs)) == (108, 100)
    last = hand.revision_ids[-1].to_bytes(8, "big")
    assert trips_with(proxy, b"far deck") == 1
    assert 0 < trips_with(proxy, last) < 7


@pytest.mark.parametrize("omit_views", [False, True])
def test_members_who_resume_at_once_share_their_reads(far, omit_views):
    stack, proxy = far
    table = Table(Caller([stack.game]), ["Host"], KEY, mode=game.MODE_CO_OP)
    tokens = [table.join(f"Member {number}") for number in range(40)] * 5
    head = table.view.version
    proxy.questions.clear()

    streams = [open_watch(stack.game.channel, table.id, token, omit_views=omit_views,
                          after_version=head - 1 - number % 40)
               for number, token in enumerate(tokens)]
    with concurrent.futures.ThreadPoolExecutor(8) as threads:
        firsts = list(threads.map(lambda stream: next(updates_of(stream)), streams))
    trips = trips_with(proxy, uuid.UUID(table.id).bytes)
    for stream in streams:
        stream.cancel()

    assert [update.version for update in firsts] == [head - number % 40 for number in range(200)]
    assert omit_views or all(len(update.match.players[0].members) == update.version
                             for update in firsts)
    assert 0 < trips < 100
