"""Each duty of the Python SDK, against the real services."""

import asyncio
import contextlib
import dataclasses
import json
import re
import secrets
import time
import typing

import pytest

import python_sdk
from app_keys import APP_KEY, OTHER_APP_KEY, PUBLIC_KEY
from faults.certificate import make_certificate
from faults.ledger import Caller, Table, use_up_wrong_codes
from faults.meters import joins, moves_by_path
from harness.api import deck, game
from harness.programs import PREFIX, ROOT, free_port, wait_until
from harness.routing import listed_for
from python_sdk import asynchronous
from silent_proxy import SilentProxy

Move = game.Move


@pytest.fixture
def sdk():
    return python_sdk.load()


@pytest.fixture
def start_proxy(cleanup):
    return lambda service: cleanup.enter_context(SilentProxy(service))


@pytest.fixture
def refused(sdk):
    @contextlib.contextmanager
    def expect(reason):
        with pytest.raises(sdk.Refusal) as caught:
            yield caught
        assert caught.value.reason is sdk.Reason[reason]
    return expect


def nobody_listens():
    return f"http://127.0.0.1:{free_port()}"


def retries(caplog):
    return [record for record in caplog.records if record.name == "yearworm"]


async def started(client, **settings):
    """Ann's session and Bo's, both at Ann's first turn."""
    ann = await client.create_match("Ann", game.Settings(**settings))
    bo = await client.join_match(ann.view.join_code, "Bo")
    await ann.start()
    return ann, await client.open_match(bo.credentials)


def test_the_reasons_are_those_of_the_manual(sdk):
    page = (ROOT / "docs/reference/reason.md").read_text()
    rows = re.findall(r"^\| `([A-Z_]+)` \| ([A-Z_]+) \|", page, re.M)
    assert {reason.name: reason.value for reason in sdk.Reason} == {name: name for name, _ in rows}
    assert {code for _, code in rows} <= set(sdk.Code.__members__)


def test_a_reason_from_a_newer_server_stays_a_string(sdk):
    assert sdk.Refusal(sdk.Code.ABORTED, "NEW_REASON", "No.").reason == "NEW_REASON"


def test_every_move_is_an_action(sdk):
    assert ([action.DESCRIPTOR for action in typing.get_args(sdk.Action)]
            == [field.message_type for field in Move.DESCRIPTOR.oneofs_by_name["kind"].fields])


@asynchronous
async def test_every_call_with_one_response_is_typed_and_reaches_its_service(sdk, stack):
    typed = {hints["request"]: hints["return"]
             for hints in map(typing.get_type_hints, typing.get_overloads(sdk.Yearworm.call))}
    protos = "".join(path.read_text() for path in ROOT.glob("proto/yearworm/*/v1/*.proto"))
    assert ({(request.__name__, response.__name__) for request, response in typed.items()}
            == set(re.findall(r"rpc \w+\((\w+)\) returns \((\w+)\)", protos)))
    async with sdk.Yearworm(stack.game.http_url, deck=stack.deck.http_url,
                            admin_token=stack.admin_token) as client:
        for request, response in typed.items():
            try:
                assert isinstance(await client.call(request()), response)
            except sdk.Refusal as refusal:
                assert refusal.reason not in ("UNKNOWN_CALL", "UNREADABLE_REQUEST"), request


@asynchronous
async def test_a_refusal_has_its_code_reason_message_and_delay(sdk, stack, refused, caplog):
    async with sdk.Yearworm(stack.game.http_url) as client:
        ann, bo = await started(client, challenge_window_seconds=600)
        with refused("NOT_YOUR_TURN") as caught:
            await bo.move(Move.Place(slot=0))
        assert (caught.value.code, caught.value.retry_delay) == (sdk.Code.FAILED_PRECONDITION, None)
        assert "Ann" in caught.value.message == str(caught.value)
        assert caught.value.parameters == {"player": "Ann"}
        await ann.move(Move.Place(slot=0))
        with refused("CHALLENGE_WINDOW_OPEN") as caught:
            await ann.move(Move.Reveal())
        assert 500 < caught.value.retry_delay <= 600
    assert not retries(caplog)


@asynchronous
async def test_a_removed_players_updates_end_with_the_refusal(sdk, stack, refused):
    async with sdk.Yearworm(stack.game.http_url) as client:
        ann, bo = await started(client)
        updates = bo.updates()
        await anext(updates)
        await ann.move(Move.Remove(target_seat=1))
        assert (await anext(updates)).match.players[1].departed and bo.my_seats == []
        with refused("PLAYER_DEPARTED") as caught:
            await anext(updates)
        assert caught.value.code is sdk.Code.PERMISSION_DENIED


@asynchronous
async def test_commands_whose_answers_are_lost_happen_once(sdk, stack, start_proxy):
    proxy = start_proxy(stack.game)
    async with sdk.Yearworm(proxy.url) as client:
        proxy.lose_answer(b"200")
        ann = await client.create_match("Ann")
        proxy.lose_answer(b"200")
        await client.join_match(ann.view.join_code, "Bo")
        proxy.lose_answer(b"200")
        await ann.start()
        proxy.lose_answer(b"200")
        await ann.move(Move.Skip())
        found = await client.open_match(ann.credentials)
    assert proxy.cuts == 4
    assert (found.view.version, found.view.turn.draw, found.view.players[0].tokens) == (4, 2, 1)


@asynchronous
async def test_a_call_passes_over_dead_foreign_and_silent_urls_and_stays_with_the_good_one(
        sdk, stack, start_proxy, caplog):
    proxy = start_proxy(stack.game)
    proxy.silent = True
    urls = [nobody_listens(), stack.game.metrics_url.removesuffix("/metrics"), proxy.url,
            stack.game.http_url]
    async with sdk.Yearworm(urls, try_seconds=2) as client:
        ann = await client.create_match(["Ann", "Bo"])
        await ann.start()
    assert ann.my_seats == [0, 1]
    assert [record.args[0] for record in retries(caplog)] == urls[:3]


@asynchronous
async def test_without_an_answer_calls_and_updates_give_up(sdk, stack, start_proxy):
    proxy = start_proxy(stack.game)
    async with sdk.Yearworm(proxy.url, try_seconds=1, retry_seconds=1.5) as client:
        ann = await client.create_match("Ann")
        proxy.silent = True
        outcomes = await asyncio.gather(ann.start(), anext(ann.updates()), return_exceptions=True)
        assert [type(outcome) for outcome in outcomes] == [sdk.NoAnswer] * 2
        proxy.silent = False
        assert (await client.open_match(ann.credentials)).view.turn.number == 1


@asynchronous
async def test_an_unavailable_server_is_retried_and_leaves_the_outcome_unknown(
        sdk, start_stack, caplog):
    stack = start_stack()
    stack.deck.kill()
    async with sdk.Yearworm(stack.game.http_url, try_seconds=20, retry_seconds=0) as impatient:
        with pytest.raises(sdk.NoAnswer) as caught:
            await (await impatient.create_match("Ann")).start()
    assert caught.value.__cause__.reason is sdk.Reason.DECK_UNAVAILABLE
    async with sdk.Yearworm(stack.game.http_url) as client:
        starting = asyncio.create_task((await client.create_match("Ann")).start())
        await asyncio.to_thread(wait_until, lambda: retries(caplog), what="a retry")
        stack.deck.start()
        assert (await starting).turn.number == 1


@asynchronous
async def test_a_retry_delay_is_waited_out_unless_it_is_too_long(sdk, start_stack, refused, caplog):
    url = start_stack(game_flags=["--failed-joins-per-minute", 30]).game.http_url
    async with sdk.Yearworm(url, retry_seconds=0) as impatient, sdk.Yearworm(url) as client:
        code = (await client.create_match()).view.join_code
        with refused("RATE_LIMITED") as caught:
            for _ in range(200):
                try:
                    await impatient.join_match("0000-0000")
                except sdk.Refusal as refusal:
                    if refusal.reason != "JOIN_CODE_NOT_FOUND":
                        raise
        assert caught.value.retry_delay > 0
        assert (await client.join_match(code, "Ann")).my_seats == [0]
    assert len(retries(caplog)) <= 1


@asynchronous
async def test_a_deck_change_is_repeated_only_if_it_cannot_have_arrived(sdk, stack, start_proxy):
    proxy = start_proxy(stack.deck)
    async with sdk.Yearworm(stack.game.http_url, deck=[nobody_listens(), proxy.url],
                            admin_token=stack.admin_token) as client:
        proxy.lose_answer(b"200")
        with pytest.raises(sdk.NoAnswer):
            await client.call(deck.CreateDeckRequest(deck="made once"))
        proxy.lose_answer(b"200")
        assert (await client.call(deck.GetDeckRequest(deck="made once"))).deck.name == "made once"
        await client.call(deck.DeleteDeckRequest(deck="made once"))
    assert proxy.cuts == 2


@asynchronous
async def test_a_read_that_waits_may_outlast_a_try(sdk, stack, caplog):
    async with sdk.Yearworm(stack.game.http_url) as client:
        ann = await client.create_match("Ann")
    async with sdk.Yearworm(stack.game.http_url, try_seconds=1.5) as client:
        request = game.GetMatchRequest(match_id=ann.view.match_id, after_version=1, wait_seconds=2)
        assert (await client.call(request, token=ann.credentials.access_token)).match.version == 1
    assert not retries(caplog)


@pytest.mark.parametrize("fault", ["killed", "drained", "silent"])
@asynchronous
async def test_updates_resume_with_no_gap_and_no_repeat(fault, sdk, start_stack, start_proxy):
    stack = start_stack(replicas=2)
    first, second = stack.games
    proxy = start_proxy(first)
    async with sdk.Yearworm(second.http_url) as creator:
        credentials = (await creator.create_match("Ann")).credentials
    urls = listed_for(credentials.match_id, [proxy.url, second.http_url])
    async with (sdk.Yearworm(urls, silence_seconds=1) as client,
                sdk.Yearworm(second.http_url) as others):
        ann = await client.open_match(credentials)
        updates = ann.updates()
        seen = [await anext(updates)]
        assert first.metrics()["yearworm_game_streams"] == 1
        if fault == "silent":
            proxy.silent = True
        else:
            first.kill() if fault == "killed" else first.stop()
        await others.join_match(ann.view.join_code, "Bo")
        elsewhere = await others.open_match(ann.credentials)
        await elsewhere.start()
        await elsewhere.move(Move.Finish())
        seen += [update async for update in updates]
    assert [(update.version, update.snapshot) for update in seen] == [
        (1, True), (2, False), (3, False), (4, False)]
    assert ann.view.finished


@asynchronous
async def test_a_restored_database_gives_a_snapshot_and_its_own_time(
        sdk, start_postgres, start_stack):
    [faketime] = PREFIX.glob("lib/*/faketime/libfaketime.so.1")
    database = start_postgres()
    stack = start_stack(database.url)
    async with sdk.Yearworm(stack.game.http_url) as client:
        credentials = (await client.create_match("Ann")).credentials
    restored = start_stack(start_postgres(copy_of=database, variables={
        "LD_PRELOAD": str(faketime), "FAKETIME": "+3600", "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_DISABLE_SHM": "1"}).url)

    def hours_ahead(session):
        return round((session.server_now().timestamp() - time.time()) / 3600)

    urls = listed_for(credentials.match_id, [stack.game.http_url, restored.game.http_url])
    async with (sdk.Yearworm(urls) as client, sdk.Yearworm(stack.game.http_url) as before,
                sdk.Yearworm(restored.game.http_url) as others):
        ann = await client.open_match(credentials)
        await before.join_match(ann.view.join_code, "Bo")
        cy = await others.join_match(ann.view.join_code, "Cy")
        assert (hours_ahead(ann), hours_ahead(cy)) == (0, 1)
        updates = ann.updates()
        assert (await anext(updates)).version == 2
        stack.game.kill()
        update = await anext(updates)
        assert (update.version, update.snapshot, ann.view.players[1].name) == (2, True, "Cy")
        waiting = asyncio.ensure_future(anext(updates, None))
        await asyncio.to_thread(wait_until, lambda: hours_ahead(ann) == 1, what="the heartbeat")
    assert await waiting is None


@asynchronous
async def test_a_move_meant_for_an_earlier_card_is_refused(sdk, stack, refused):
    async with sdk.Yearworm(stack.game.http_url) as client:
        ann, bo = await started(client)
        seen = ann.view
        assert (await bo.media()).qr_payload == seen.turn.qr_payload
        await ann.move(Move.Skip())
        with refused("STALE_MOVE"):
            await ann.move(Move.Place(slot=0), view=seen)
        await ann.move(Move.Place(slot=0))
        with refused("STALE_MOVE"):
            await bo.move(Move.Pass())
        with refused("STALE_MOVE"):
            await bo.media()
        assert (await bo.move(Move.Leave())).match.players[1].departed


@asynchronous
async def test_a_move_is_tied_to_the_update_in_hand_even_if_an_answer_was_newer(
        sdk, stack, refused):
    async with sdk.Yearworm(stack.game.http_url) as client:
        ann, _ = await started(client)
        updates = ann.updates()
        await anext(updates)
        await ann.move(Move.Place(slot=0))
        await ann.move(Move.Skip())
        assert (await anext(updates)).match.turn.draw == 1
        with refused("STALE_MOVE"):
            await ann.move(Move.Place(slot=1))


@asynchronous
async def test_a_challenge_of_an_earlier_placement_is_refused(sdk, stack, refused):
    async with sdk.Yearworm(stack.game.http_url) as client:
        ann, bo = await started(client)
        await ann.move(Move.Place(slot=0))
        updates = bo.updates()
        await anext(updates)
        await ann.move(Move.Place(slot=1))
        challenge = Move.Challenge()
        with refused("STALE_MOVE"):
            await bo.move(challenge)
        await anext(updates)
        assert (await bo.move(challenge)).match.turn.challenge.seat == 1


@asynchronous
async def test_the_lobby_changes_and_seats_are_found_again_after_they_close_up(sdk, stack):
    async with sdk.Yearworm(stack.game.http_url) as client:
        host = await client.create_match(settings=game.Settings(target=4))
        ann = await client.join_match(host.view.join_code, "Ann")
        pair = await client.join_match(host.view.join_code, ["Bo", "Cy"])
        assert (host.is_host, host.my_seats) == (True, [])
        assert (pair.is_host, pair.my_seats) == (False, [1, 2])
        await ann.move(Move.Leave())
        saved = json.dumps(dataclasses.asdict(pair.credentials))
        assert (await client.open_match(sdk.Credentials(**json.loads(saved)))).my_seats == [0, 1]
        assert pair.credentials.access_token not in repr(pair.credentials)
        await host.update_lobby(game.Settings(turn_seconds=90))
        assert (host.view.settings.target, host.view.settings.turn_seconds) == (4, 90)
        await host.update_lobby(game.Settings(), fields=["target"])
        assert (host.view.settings.target, host.view.settings.turn_seconds) == (10, 90)


@asynchronous
async def test_sessions_follow_a_rematch_whoever_asks_for_it(sdk, stack):
    async with sdk.Yearworm(stack.game.http_url) as client:
        ann, bo = await started(client)
        first = ann.view.match_id
        streams = {session: session.updates(follow_rematch=True) for session in (ann, bo)}
        for updates in streams.values():
            await anext(updates)
        await ann.move(Move.Finish())
        second = (await ann.rematch()).match_id
        assert ann.credentials.match_id == second != first
        for session, updates in streams.items():
            assert (await anext(updates)).match.finished
            assert (await anext(updates)).match.rematch_id == second
            assert ann.view.match_id == second
            assert (await anext(updates)).snapshot and session.credentials.match_id == second
        await ann.start()
        assert (await anext(streams[bo])).match.active_seat == 1 and bo.my_seats == [1]
        assert (await bo.move(Move.Place(slot=0))).match.match_id == second


@asynchronous
async def test_one_client_watches_150_matches_and_closing_ends_every_loop(sdk, start_stack):
    stack = start_stack()

    async def count_updates(session):
        return len([update async for update in session.updates()])

    async def expect_streams(count):
        await asyncio.to_thread(wait_until, lambda: count == stack.game.metrics()[
            "yearworm_game_streams"], what=f"{count} streams")

    async with sdk.Yearworm(stack.game.http_url, try_seconds=30) as client:
        sessions = [await client.create_match("Ann") for _ in range(150)]
        loops = [asyncio.create_task(count_updates(session)) for session in sessions]
        await expect_streams(150)
        await sessions[0].start()
        await sessions[1].close()
        assert await loops[1] <= 1
        loops[2].cancel()
        await expect_streams(148)
    await asyncio.wait(loops)
    assert [loop for loop in loops if loop.cancelled() or loop.exception()] == [loops[2]]
    await expect_streams(0)
    with pytest.raises(RuntimeError, match="closed"):
        await sessions[0].move(Move.Finish())


@asynchronous
async def test_an_app_key_creates_and_an_admin_token_erases(sdk, start_stack, refused):
    key = "the-key-of-the-party-app"
    stack = start_stack(env={"YEARWORM_APP_KEYS": f"party:{key}"})
    url = stack.game.http_url
    async with (sdk.Yearworm(url) as stranger,
                sdk.Yearworm(url, app_key=key, admin_token=stack.admin_token) as client):
        with refused("BAD_APP_KEY"):
            await stranger.create_match()
        with refused("BAD_TOKEN"):
            await stranger.call(game.ListMatchesRequest())
        ann = await client.create_match("Ann")
        [summary] = (await client.call(game.ListMatchesRequest())).matches
        assert summary.app == "party"
        await client.call(game.DeleteMatchRequest(match_id=summary.match_id))
        with refused("MATCH_NOT_FOUND"):
            await anext(ann.updates())


@asynchronous
async def test_a_seat_means_the_player_who_had_it_in_the_view(sdk, stack):
    async with sdk.Yearworm(stack.game.http_url) as client:
        host = await client.create_match(["Ann", "Bo", "Cy", "Di", "Ed"])
        seen = host.view
        await host.move(Move.Leave(), seat=0)
        await host.move(Move.Remove(target_seat=1), view=seen)
        await host.move(Move.Leave(), seat=2, view=seen)
        di = await client.open_match(await host.reassign_seat(3, view=seen))
        assert [player.name for player in di.view.players] == ["Di", "Ed"] and di.my_seats == [0]
        ed = await client.open_match(await host.reassign_seat(player_id=seen.players[4].player_id))
        assert ed.my_seats == [1]


@asynchronous
async def test_a_host_keeps_strangers_out_and_hands_the_role_on(sdk, stack, refused, start_proxy):
    proxy = start_proxy(stack.game)
    async with sdk.Yearworm(proxy.url) as client:
        ann = await client.create_match("Ann")
        code = ann.view.join_code
        bo, stranger = await client.join_match(code, "Bo"), await client.join_match(code)
        assert (await ann.lock()).locked
        with refused("MATCH_LOCKED"):
            await client.join_match(code, "Cy")
        assert not (await ann.unlock()).locked
        await ann.revoke_access(stranger.access_id)
        with refused("PLAYER_DEPARTED"):
            await stranger.move(Move.Finish())
        await ann.change_join_code()
        with refused("JOIN_CODE_NOT_FOUND"):
            await client.join_match(code, "Cy")
        preview = await client.call(game.PreviewMatchRequest(join_code=ann.view.join_code))
        assert preview.player_names == ["Ann", "Bo"]

        await ann.transfer_host(bo.access_id)
        proxy.lose_answer(b"200")
        anew = await client.open_match(await bo.reissue_host_token())
        assert (ann.is_host, bo.is_host, anew.is_host, anew.my_seats) == (False, False, True, [1])
        with refused("PLAYER_DEPARTED"):
            await bo.start()
    assert proxy.cuts == 1


@asynchronous
async def test_an_app_hosts_and_plays_by_its_key_alone(sdk, app_stack, refused):
    url = app_stack.game.http_url
    async with (sdk.Yearworm(url, app_key=APP_KEY) as client,
                sdk.Yearworm(url, app_key=OTHER_APP_KEY) as rival, sdk.Yearworm(url) as keyless):
        lobby = (await client.create_match("Ann", person_ids="py-ann")).view
        await client.join_match(lobby.join_code, ["Bo", "Cy"], person_ids=["py-bo", "py-cy"])
        assert await (await rival.join_match(lobby.join_code, "Guest")).people() == {}
        with refused("MATCH_NOT_FOUND"):
            await rival.open_as_app(lobby.match_id)
        with pytest.raises(ValueError, match="app_key"):
            await keyless.open_as_app(lobby.match_id)

        app = await client.open_as_app(lobby.match_id)
        assert (app.is_host, app.my_seats, app.access_id) == (True, [], 0)
        with pytest.raises(RuntimeError, match="no access token"):
            app.credentials
        updates = app.updates()
        await anext(updates)
        await app.start()
        assert (await anext(updates)).match.turn.number == 1
        await app.move(Move.Leave(), seat=2)
        people = await app.people()
        assert people == {"py-ann": 1, "py-bo": 2}
        with refused("NOT_YOUR_TURN"):
            await app.move(Move.Place(slot=0), player_id=people["py-bo"])
        await app.move(Move.Place(slot=0), player_id=people["py-ann"])
        bo = await keyless.open_match(await app.reassign_seat(person_id="py-bo"))
        assert (bo.my_seats, bo.view.turn.HasField("slot")) == ([1], True)
        await bo.move(Move.Pass())
        await app.move(game.Guess(title="Not its name"), seat=0)
        await app.move(Move.Challenge(slot=1), seat=3)
        await app.move(Move.Reveal(), seat=0)
        assert (await bo.move(Move.Override(author_seat=0))).match.turn.result.placement.overridden


@pytest.mark.parametrize("key", [APP_KEY, PUBLIC_KEY])
@asynchronous
async def test_a_groups_matches_and_standings_come_page_after_page(key, sdk, app_stack):
    group = secrets.token_urlsafe()
    async with sdk.Yearworm(app_stack.game.http_url, app_key=key) as client:
        hosts = [await client.create_match(["Ann", "Bo", "Cy"], group=group) for _ in range(3)]
        ids = [host.view.match_id for host in hosts]
        await hosts[0].start()
        for move in (Move.Place(slot=0), Move.Reveal(), Move.Finish()):
            await hosts[0].move(move, seat=0)

        async def found(**filters):
            return [each.match_id async for each in client.find_matches(group=group, **filters)]

        async def names():
            return sorted([each.name
                           async for each in client.list_standings(group=group, page_size=2)])

        assert await found(page_size=2) == ids[::-1]
        assert await found(finished=False) == [ids[2], ids[1]]
        assert await found(match_id_prefix=ids[1][:13]) == [ids[1]]
        assert await names() == ["Ann", "Bo", "Cy"]
        await client.call(game.ResetGroupRequest(group=group, standings=True))
        assert await names() == []


@asynchronous
async def test_erase_person_is_repeated_and_erase_player_is_not(sdk, app_stack, start_proxy):
    proxy = start_proxy(app_stack.game)
    async with sdk.Yearworm(proxy.url, app_key=APP_KEY,
                            admin_token=app_stack.admin_token) as client:
        host = await client.create_match(["Ann", "Bo", "Cy"], person_ids=["py-gone", "", ""])
        updates = host.updates()
        await anext(updates)
        proxy.lose_answer(b"200 OK", b"ErasePerson")
        await client.call(game.ErasePersonRequest(person_id="py-gone"))
        update = await anext(updates)
        assert update.snapshot and update.match.players[0].erased
        assert [each async for each in client.find_matches(person_id="py-gone")] == []
        proxy.lose_answer(b"200 OK", b"ErasePlayer")
        with pytest.raises(sdk.NoAnswer):
            await client.call(game.ErasePlayerRequest(match_id=host.view.match_id, name="Bo"))
        view = (await anext(updates)).match
    assert [player.erased for player in view.players] == [True, True, False] and proxy.cuts == 2


@asynchronous
async def test_deck_calls_go_by_the_app_key_unless_there_is_an_admin_token(sdk, app_stack):
    async def owners(**credentials):
        async with sdk.Yearworm(app_stack.deck.http_url, **credentials) as other:
            listed = await other.call(deck.ListDecksRequest())
            return [each.app for each in listed.decks if each.name == "py-own"]

    async with sdk.Yearworm(app_stack.deck.http_url, app_key=APP_KEY) as client:
        await client.call(deck.CreateDeckRequest(deck="py-own"))
        assert await owners(app_key=PUBLIC_KEY) == ["party"]
        assert await owners(app_key=APP_KEY, admin_token=app_stack.admin_token) == []
        await client.call(deck.DeleteDeckRequest(deck="py-own", purge=True))
        assert await owners(app_key=APP_KEY) == []


@asynchronous
async def test_a_private_authority_is_trusted_only_if_it_is_given(sdk, start_stack, tmp_path):
    certificate, key = make_certificate(tmp_path / "tls")
    url = start_stack(game_flags=["--tls-cert", certificate, "--tls-key", key]).game.http_url
    async with sdk.Yearworm(url, ca_file=certificate) as client:
        assert (await anext((await client.create_match("Ann")).updates())).snapshot
    async with sdk.Yearworm(url, retry_seconds=0) as client:
        with pytest.raises(sdk.NoAnswer, match="CERTIFICATE_VERIFY_FAILED"):
            await client.create_match("Ann")


@pytest.mark.parametrize("urls", ["127.0.0.1:7412", "ws://127.0.0.1:7412", "http://", []])
def test_a_bad_url_is_reported_at_once(urls, sdk):
    with pytest.raises(ValueError, match="URL"):
        sdk.Yearworm(urls)


@asynchronous
async def test_a_take_back_means_the_turn_in_its_view_and_a_pause_any_card(sdk, stack, refused):
    async with sdk.Yearworm(stack.game.http_url) as client:
        ann, bo = await started(client, challenge_window_seconds=0)
        for action in (Move.Place(slot=0), Move.Reveal(), Move.Next()):
            await ann.move(action)
        bo = await client.open_match(bo.credentials)
        await bo.move(game.Guess(title="W"))
        await ann.move(Move.TakeBack())
        assert (ann.view.active_seat, ann.view.turn.number) == (0, 1)

        await ann.move(Move.Pause())
        with refused("MATCH_PAUSED"):
            await ann.move(Move.Place(slot=0))
        await ann.move(Move.Resume())
        assert not ann.view.paused


@asynchronous
async def test_a_move_goes_on_the_open_stream_and_as_a_call_if_that_breaks(
        sdk, start_stack, start_proxy, refused):
    stack = start_stack()
    proxy = start_proxy(stack.game)
    async with sdk.Yearworm(proxy.url) as client:
        ann, _ = await started(client)
        updates = ann.updates()
        await anext(updates)
        placed = await ann.move(Move.Place(slot=0))
        assert placed.match.turn.HasField("slot") and placed.events
        with refused("BAD_SLOT"):
            await ann.move(Move.Place(slot=9))
        assert moves_by_path(stack.game) == (2, 0)

        with refused("REQUEST_TOO_LARGE"):
            await ann.move(game.Guess(title="x" * 100_000))
        proxy.lose_answer(b"Ann", question=b"PlayMatch")
        assert (await ann.move(Move.Place(slot=1))).match.version == placed.match.version + 1
        assert proxy.cuts == 1 and moves_by_path(stack.game) == (3, 2)
        assert [(await anext(updates)).version - placed.match.version for _ in range(2)] == [0, 1]


@asynchronous
async def test_a_rate_limit_is_waited_out_where_it_was_met_and_a_full_replica_is_left(
        sdk, start_stack):
    stack = start_stack(replicas=2,
                        game_flags=["--failed-joins-per-minute", 10, "--max-streams", 1])
    first, second = stack.games
    # The first replica has not seen this code, so it takes it for one more guess.
    code = Table(Caller([second]), ["Ann"]).code
    async with sdk.Yearworm([first.http_url, second.http_url]) as client:
        use_up_wrong_codes(first)
        ann = await client.join_match(code, "Cy")
        assert joins(first)["RESOURCE_EXHAUSTED"] >= 2 and not joins(second)
    async with sdk.Yearworm([first.http_url, second.http_url]) as client:
        streams = [(await client.open_match(ann.credentials)).updates() for _ in range(2)]
        assert [(await anext(stream)).snapshot for stream in streams] == [True, True]
