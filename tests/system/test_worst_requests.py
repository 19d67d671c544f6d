"""Every call, by every transport, costs no more than a multiple of its request's limit.

The calls are taken from the API's descriptors, and their limits from their refusals. So a new call
is covered as soon as it exists. docs/architecture.md states these multiples.
"""

import itertools
import operator
import re

import pytest
from google.protobuf import json_format, symbol_database

from deck_calls import APPS, QUIZ, call, playlist
from faults.allocations import LIBRARY, Allocations
from faults.raw_calls import STAGES, RawCall, over_grpc, send, transports_of
from faults.worst_requests import Limits, padded, spaced, worst_bodies
from harness.api import deck, game, reason_of
from harness.apps import AppMatch
from harness.programs import ADMIN_TOKEN, wait_until
from harness.service import Service

pytestmark = pytest.mark.skipif(not LIBRARY.exists(), reason="A sanitizer has its own allocator.")

# For each byte of a request's limit: the bytes held at once, the bytes allocated in all, and the
# allocations. The last stands for the work, since parsing and normalising allocate as they go.
HELD, ALLOCATED, ALLOCATIONS = 16, 32, 0.5
# What any call may need beside that, as for its connection and its response.
OVERHEAD_BYTES, OVERHEAD_ALLOCATIONS = 512 << 10, 5000
# What may remain of all of a method's calls together: a few lobbies, and connections to the
# database that were not open yet. Small requests are repeated, so that a leak comes to more.
REMAINDER_BYTES = 768 << 10

METHODS = [method for request in (game.GetMatchRequest, game.EndMatchRequest, deck.DealRequest)
           for service in request.DESCRIPTOR.file.services_by_name.values()
           for method in service.methods]
NOT_LET_IN = {"BAD_TOKEN", "BAD_APP_KEY", "ADMIN_ONLY"}


@pytest.fixture(scope="module")
def counted(postgres, tmp_path_factory):
    """Each service by its kind, with its counts."""
    url, folder = postgres.create_database(), tmp_path_factory.mktemp("allocations")
    counts = {kind: Allocations(folder / kind) for kind in ("deck", "game")}
    with Service("deck", url, env={**APPS, **counts["deck"].env}) as decks:
        with Service("game", url, ["--deck-server", decks.address, "--failed-joins-per-minute", 0],
                     {**APPS, **counts["game"].env}) as games:
            yield {"deck": (decks, counts["deck"]), "game": (games, counts["game"])}


def request_for(method, **known):
    """Names what there is, so that a call gets as far as it can."""
    def fields_of(message):
        found = {field.name: known[field.name] for field in message.fields if field.name in known}
        if "watch" in message.fields_by_name:
            found["watch"] = fields_of(message.fields_by_name["watch"].message_type)
        return found
    request = symbol_database.Default().GetSymbol(method.input_type.full_name)()
    return json_format.ParseDict(fields_of(method.input_type), request)


def limits_of(service, method, token):
    def limit_past(data):
        refusal = over_grpc(service, RawCall(method, data, token))
        if not refusal or reason_of(refusal) != "REQUEST_TOO_LARGE":
            return None
        [(number, unit)] = re.findall(r"at most ([\d,]+) (KiB|MiB|fields)", refusal.details())
        return int(number.replace(",", "")) << {"KiB": 10, "MiB": 20, "fields": 0}[unit]

    size = next(filter(None, (limit_past(bytes(1 << bits)) for bits in (15, 18, 22, 25, 27))))
    fields = limit_past(b"\x7a\x00" * (size // 2))
    assert fields, "it has no limit on fields"
    return Limits(size, fields)


def calls_of(method, token, limits, request, waiting):
    """Each with a name and a transport."""
    for body in worst_bodies(request, limits):
        yield (body.name, transports_of(method, body.is_json)[0],
               RawCall(method, body.data, token, body.is_json))
    for is_json, fill in ((False, padded), (True, spaced)):
        plain, patient = fill(request, limits), fill(waiting, limits)
        bomb = bytes(min(100 * limits.size, 2 * limits.size + (16 << 20)))
        for transport, credential in itertools.product(transports_of(method, is_json),
                                                       (token, None)):
            for stage in STAGES * (4 if credential and limits.size < 1 << 16 else 1):
                yield (stage, transport, RawCall(method, plain if stage == "answered" else patient,
                                                 credential, is_json, stage=stage))
            if credential or limits.size < 1 << 20:
                yield "a bomb", transport, RawCall(method, bomb, credential, is_json, True)


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
def test_a_call_costs_a_multiple_of_its_limit_at_most_and_leaves_nothing_behind(counted, method):
    service, allocations = counted[method.full_name.split(".")[1]]
    call(counted["deck"][0], "ImportDeck", QUIZ, deck="own", file=playlist(range(9)), replace=True)
    match = AppMatch(counted["game"][0], QUIZ)
    known = {"match_id": match.id, "join_code": match.code, "deck": "own"}
    request = request_for(method, **known)
    waiting = request_for(method, **known, after_version=match.view.version, wait_seconds=30)

    def is_let_in(token):
        refusal = over_grpc(service, RawCall(method, request.SerializeToString(), token))
        return not refusal or reason_of(refusal) not in NOT_LET_IN
    token = next(filter(is_let_in, (match.token, QUIZ, ADMIN_TOKEN)))
    limits = limits_of(service, method, token)
    at_rest = allocations.read().held

    def wait_for_rest():
        wait_until(lambda: allocations.read().held < at_rest + REMAINDER_BYTES, 20,
                   "the calls' memory to be freed")

    too_dear = []
    for name, transport, raw in calls_of(method, token, limits, request, waiting):
        before = allocations.begin()
        send(service, transport, raw)
        wait_for_rest()
        after = allocations.read()
        cost = (after.most_held - before.held - OVERHEAD_BYTES,
                after.allocated - before.allocated - OVERHEAD_BYTES,
                after.calls - before.calls - OVERHEAD_ALLOCATIONS)
        multiples = [round(each / limits.size, 1) for each in cost]
        if any(map(operator.gt, multiples, (HELD, ALLOCATED, ALLOCATIONS))):
            too_dear.append((name, transport, multiples))
    assert not too_dear

    open_calls = ("yearworm_game_waiting_reads", "yearworm_game_streams",
                  "yearworm_game_pending_commands", "yearworm_http_connections")
    wait_until(lambda: not any(map(service.metrics().get, open_calls)), 20, "every call to end")
