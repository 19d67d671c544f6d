"""PostgreSQL dies, fails over, goes back in time and loses its answers."""

import json
import urllib.parse

import grpc
import pytest
from google.protobuf import json_format

import deck_calls
from faults import songs, stored_database
from faults.crowd import Crowd
from faults.ledger import Caller, Table, new_id
from faults.proxy import Proxy
from harness.api import bearer, deck, game, open_channel, refused
from harness.apps import APP_KEYS, BOT_KEY, AppMatch, call, feed_of
from harness.postgres import query
from harness.programs import wait_until
from music_files import fetch


def test_postgres_is_killed_under_load_and_nothing_needs_a_restart(start_postgres, start_stack,
                                                                   cleanup):
    server = start_postgres()
    stack = start_stack(server.create_database(), replicas=2)
    crowd = cleanup.enter_context(Crowd(Caller(stack.games), 30))
    table = Table(Caller(stack.games)).start()
    watcher = table.watch()
    watcher.wait_for(table.view.version)
    crowd.wait_for_play(300)

    server.kill()
    for replica in stack.games:
        with refused("DATABASE_UNAVAILABLE", grpc.StatusCode.UNAVAILABLE):
            table.get(replica)
        with refused("DATABASE_UNAVAILABLE", grpc.StatusCode.UNAVAILABLE):
            replica.stub.SubmitMove(table.move_request(finish={}), metadata=bearer(table.tokens[0]))
        wait_until(lambda: not replica.is_serving(), what="readiness to end")
        assert replica.is_serving("liveness")
    wait_until(lambda: "DATABASE_UNAVAILABLE" in watcher.interruptions, what="the watch to end")

    server.start()
    crowd.wait_for_play(300)
    table.take_turn()
    Table(table.caller).start()
    wait_until(lambda: all(service.is_serving() for service in (*stack.games, stack.deck)))
    table.verify(stack.database_url)
    crowd.finish(stack.database_url)


@pytest.mark.parametrize("retry_elsewhere", [False, True], ids=["same_replica", "other_replica"])
@pytest.mark.parametrize("cut", ["from_postgres", "to_the_client"])
def test_a_retry_after_a_lost_answer_has_one_effect_and_its_token_works(start_stack, cleanup, cut,
                                                                        retry_elsewhere):
    stack = start_stack()
    if cut == "from_postgres":
        url = urllib.parse.urlsplit(stack.database_url)
        proxy = cleanup.enter_context(Proxy(url.port))
        first = stack.add_game(env={"YEARWORM_DATABASE_URL":
                                    f"postgresql://{url.username}@{proxy.address}{url.path}"})
        stub, trap = first.stub, (b"(SELECT|INSERT 0) 1\0", b"INSERT INTO game.log")
    else:
        first = stack.add_game()
        proxy = cleanup.enter_context(Proxy(int(first.address.rpartition(":")[2])))
        stub = game.GameServiceStub(cleanup.enter_context(open_channel(proxy.address)))
        trap = (b"Annabel",)

    def rows():
        return stack.query("SELECT count(*) FROM game.log")[0][0]

    class UnluckyCaller(Caller):
        def call(self, method, request, token=None):
            if method == "ListUpdates":
                return super().call(method, request, token)
            before = rows()
            proxy.lose_answer(*trap)
            with pytest.raises(grpc.RpcError) as lost:
                getattr(stub, method)(request, metadata=bearer(token), wait_for_ready=True)
            assert lost.value.code() == grpc.StatusCode.UNAVAILABLE
            assert rows() == before + 1
            return super().call(method, request, token)

    table = Table(UnluckyCaller([stack.game if retry_elsewhere else first]), ["Annabel", "Bo"])
    for replica in stack.games:
        table.watch(replica)
    table.start()
    table.move(0, skip={})
    table.move(0, place={"slot": 0})
    table.move(1, challenge={"slot": 1})
    assert [player.tokens for player in table.view.players] == [1, 1]
    assert proxy.cuts == rows() == 6
    table.verify(stack.database_url)


def test_a_request_id_gives_its_first_outcome_after_a_crash_and_fits_no_other_move(start_stack):
    stack = start_stack()
    table = Table(Caller(stack.games)).start()
    request = table.move_request(skip={})
    first = table.note(table.caller.call("SubmitMove", request, table.tokens[0]))
    table.take_turn()
    stack.game.kill()
    stack.game.start()
    assert table.caller.call("SubmitMove", request, table.tokens[0]) == first
    request.move.finish.SetInParent()
    with refused("REQUEST_ID_REUSED"):
        table.caller.call("SubmitMove", request, table.tokens[0])
    table.verify(stack.database_url)


def test_promoting_a_synchronous_standby_loses_nothing(start_postgres, start_stack, cleanup):
    primary = start_postgres()
    standby = start_postgres(copy_of=primary, standby=True)
    primary.query("ALTER SYSTEM SET synchronous_standby_names = '*'")
    primary.query("SELECT pg_reload_conf()")
    wait_until(lambda: primary.query("SELECT sync_state FROM pg_stat_replication") == [("sync",)])
    stack = start_stack(f"postgresql://yearworm@127.0.0.1:{primary.port},127.0.0.1:{standby.port}"
                        "/postgres?target_session_attrs=read-write", replicas=2)
    crowd = cleanup.enter_context(Crowd(Caller(stack.games), 30))
    crowd.wait_for_play(500)
    primary.kill()
    standby.promote()
    crowd.wait_for_play(300)
    crowd.finish(standby.url)


def test_an_older_backup_under_warm_caches_is_never_spliced(start_postgres, start_stack):
    server = start_postgres()
    stack = start_stack(server.url, replicas=3)
    ahead, level, behind = stack.games
    table = Table(Caller(stack.games), starting_tokens=5).start()
    backup = start_postgres(copy_of=server)
    backup.stop()
    kept = list(table.acknowledged)
    table.take_turn()
    for replica in stack.games:
        table.watch(replica).wait_for(table.view.version)
    lost_version = table.view.version

    for replica in stack.games:
        replica.freeze()
    server.kill()
    backup.port = server.port
    backup.url = server.url
    backup.start()
    table.acknowledged = kept

    # Each replica wakes to another history, which is shorter than its own, as long, or longer.
    for replica, moves in ((ahead, ["skip", "replace", "skip"]), (level, ["skip"]),
                           (behind, ["skip"])):
        assert replica is not level or table.view.version == lost_version
        replica.thaw()
        table.caller = Caller([replica])
        for move in moves:
            table.move(0, **{move: {}})
    assert table.view.players[0].tokens == 1 and table.view.turn.number == 1
    for replica in stack.games:
        assert table.get(replica) == table.view
        assert replica.metrics()["yearworm_game_history_resets_total"] == 1
    table.verify(server.url, resets=1)


def test_a_lost_history_is_counted_though_the_first_reload_fails(start_stack):
    stack = start_stack()
    table = Table(Caller(stack.games)).start()
    table.take_turn()
    # The log loses its last row, and its first cannot be read for now.
    stack.query("DELETE FROM game.log WHERE version = %s; "
                "UPDATE game.log SET format = format + 1000 WHERE version = 1",
                [table.view.version])
    with refused("MATCH_TOO_NEW"):
        call(stack.game, "GetMatch", table.tokens[0], match_id=table.id)
    stack.query("UPDATE game.log SET format = format - 1000 WHERE version = 1")
    wait_until(lambda: stack.game.metrics()["yearworm_game_history_resets_total"] == 1,
               what="the replica to count the reset, with no further call")
    assert table.get(stack.game).version == table.view.version - 1
    assert stack.game.metrics()["yearworm_game_history_resets_total"] == 1


def test_a_watcher_hears_of_a_move_whose_notification_was_lost(start_stack):
    stack = start_stack()
    # It listens on a database to which no hint is sent.
    deaf = stack.add_game(["--database-listen-url",
                           stack.database_url.rpartition("/")[0] + "/postgres"])
    table = Table(Caller([stack.game])).start()
    table.watch(deaf).wait_for(table.view.version)
    table.take_turn()
    table.verify(stack.database_url)


def test_a_match_with_rows_of_a_newer_release_is_left_to_another_replica(start_stack):
    stack = start_stack()
    table = Table(Caller(stack.games)).start()
    stack.query("UPDATE game.log SET format = 30000 WHERE version = 3")
    with refused("MATCH_TOO_NEW", grpc.StatusCode.UNAVAILABLE):
        table.get(stack.add_game())


@pytest.mark.parametrize("dump", sorted(stored_database.FOLDER.glob("*.sql")), ids=lambda p: p.stem)
def test_a_stored_database_opens_and_its_matches_go_on(dump, database_url, start_stack):
    query(database_url, dump.read_text())
    stack = start_stack(database_url, game_flags=["--idle-match-seconds", 0, "--open-to-all"])
    caller = Caller(stack.games)
    stored = json.loads(dump.with_suffix(".json").read_text())

    def ask(name, method, seat=0, **fields):
        request = getattr(game, f"{method}Request")(match_id=stored[name]["view"]["matchId"],
                                                    **fields)
        return caller.call(method, request, stored[name]["tokens"][seat]).match

    for name, match in stored.items():
        view = json_format.ParseDict(match["view"], game.Match())
        read = ask(name, "GetMatch", version=view.version)
        if not view.players[0].player_id:
            # The stored release had no ids yet. They are worked out from the order of the joins.
            for number, player in enumerate(view.players, 1):
                player.player_id = number
            # Likewise, a lobby shows the default of a setting that came later.
            if view.phase == game.PHASE_LOBBY:
                view.settings.host_only_finish = False
        if dump.stem < "1.5":
            # The view listed no pause, and no turns to take back.
            for moves in (read.host_moves, *(player.allowed_moves for player in read.players)):
                del moves[sum(move.kind < game.MOVE_KIND_PAUSE for move in moves):]
                for move in moves:
                    move.ClearField("turns")
        if dump.stem < "1.3":
            # The view had no rounds yet, and listed fewer kinds of move.
            read.ClearField("round")
            read.ClearField("last_round")
            for moves in (read.host_moves, *(player.allowed_moves for player in read.players)):
                del moves[sum(move.kind <= game.MOVE_KIND_CORRECT for move in moves):]
        assert read == view
        if "creation" in match:
            retried = caller.call(
                "CreateMatch", json_format.ParseDict(match["creation"], game.CreateMatchRequest()))
            assert (retried.match_id, retried.access_token) == (view.match_id, match["tokens"][0])

    view = ask("running", "SubmitMove", move={"reveal": {}})
    assert view.turn.result.placement.guess.title == "A Secret Guess"
    assert view.turn.result.fate == game.CARD_FATE_STOLEN
    titles = [card.title for player in view.players for card in player.timeline]
    view = ask("running", "SubmitMove", move={"next": {}})
    while view.cards_left:
        titles.append(songs.title(songs.number_of(view.turn.qr_payload)))
        view = ask("running", "SubmitMove", move={"replace": {}})
    assert len(set(titles)) == len(titles) == stored_database.SONGS - 1

    caller.call("JoinMatch", game.JoinMatchRequest(
        request_id=new_id(), join_code=stored["lobby"]["view"]["joinCode"], player_names=["Cy"]))
    assert len(ask("lobby", "StartMatch").players) == 3
    assert ask("finished", "CreateRematch", seat=1).settings.first_player == "Bo"
    if "together" in stored:
        judged = ask("together", "SubmitMove", move={"reveal": {}}).players[0].result.placement
        assert (judged.slot, judged.guess.title) == (1, "A Sealed Guess")


def test_a_stored_team_year_clip_and_explicit_mark_are_whole(database_url, start_stack):
    query(database_url, (stored_database.FOLDER / "1.3.sql").read_text())
    stack = start_stack(database_url, game_flags=["--idle-match-seconds", 2_000_000_000])
    match = json.loads((stored_database.FOLDER / "1.3.json").read_text())["teams"]
    view = call(stack.game, "SubmitMove", match["tokens"][0], match_id=match["view"]["matchId"],
                move={"reveal": {}}).match
    assert view.turn.result.placement.guess.year == 1066 and view.players[0].tokens == 3
    assert [member.name for member in view.players[1].members] == ["Bo", "Cy"]

    def deal(**filters):
        request = deck.DealRequest(decks=[stored_database.CLIP_DECK], count=1, shuffle_key=b"key",
                                   filter=filters)
        return stack.deck.stub.Deal(request, metadata=bearer(stack.admin_token)).songs
    assert fetch(deal()[0].qr_payload + "/audio").body == stored_database.CLIP
    assert not deal(exclude_explicit=True)


def test_a_stored_match_with_a_checkpoint_is_whole(database_url, start_stack):
    query(database_url, (stored_database.FOLDER / "1.4.sql").read_text())
    stack = start_stack(database_url, game_flags=["--idle-match-seconds", 2_000_000_000])
    match = json.loads((stored_database.FOLDER / "1.4.json").read_text())["long"]
    assert stack.query("SELECT version FROM game.checkpoints WHERE match_id = %s",
                       [match["view"]["matchId"]])
    view = call(stack.game, "SubmitMove", match["tokens"][0], match_id=match["view"]["matchId"],
                move={"reveal": {}}).match
    assert view.turn.result.placement.guess.title == "An Early Guess"


def test_a_stored_pause_link_correction_and_doubt_are_whole(database_url, start_stack):
    query(database_url, (stored_database.FOLDER / "1.5.sql").read_text())
    stack = start_stack(database_url, game_flags=["--idle-match-seconds", 0])
    match = json.loads((stored_database.FOLDER / "1.5.json").read_text())["paused"]
    assert call(stack.game, "PreviewMatch", join_code=match["view"]["linkCode"]).settings.seeded
    view = call(stack.game, "SubmitMove", match["tokens"][0], match_id=match["view"]["matchId"],
                move={"resume": {}}).match
    assert view.deadlines[0].clock == game.CLOCK_TURN
    with refused("BAD_APP_KEY"):
        AppMatch(stack.game, None)
    doubtful, corrected = stack.deck.stub.ListSongs(
        deck.ListSongsRequest(deck=stored_database.DOUBTED_DECK),
        metadata=bearer(stack.admin_token)).songs
    assert doubtful.year_doubt and doubtful.clean_lyrics
    assert (corrected.year, corrected.corrected_fields) == (1977, ["year"])


def test_a_stored_apps_deck_group_and_people_are_whole(database_url, start_stack):
    query(database_url, (stored_database.FOLDER / "1.2.sql").read_text())
    replica = start_stack(database_url, env=APP_KEYS,
                          game_flags=["--idle-match-seconds", 2_000_000_000]).game
    group = {"credential": BOT_KEY, "group": stored_database.GROUP}
    [running, finished] = call(replica, "FindMatches", person_id="ann", **group).matches
    view = call(replica, "GetMatch", BOT_KEY, match_id=running.match_id).match
    assert view.locked and [player.erased for player in view.players] == [False, True]
    [standing] = call(replica, "ListStandings", **group).standings
    assert (standing.person_id, standing.matches, standing.placements) == ("ann", 1, 1)

    heard = {card.title for summary in (running, finished) for player in call(
        replica, "GetMatch", BOT_KEY, match_id=summary.match_id).match.players
        for card in player.timeline}
    match = AppMatch(replica, BOT_KEY, group=stored_database.GROUP,
                     settings={"decks": [songs.DECK]}).start()
    while match.view.cards_left:
        match.move(replace={})
    titles = [card.title for card in match.move(finish={}).cards_shown()]
    assert len(titles) == stored_database.APP_SONGS and heard <= set(titles[-6:])
    assert call(replica, "ErasePerson", BOT_KEY, person_id="ann").matches == 2


def test_a_stored_apps_key_quota_events_usage_and_reports_are_whole(database_url, start_stack):
    query(database_url, (stored_database.FOLDER / "1.5.sql").read_text())
    stored = json.loads((stored_database.FOLDER / "1.5.json").read_text())
    key = stored["lobby"]["key_of_the_stored_app"]
    # Before the services start, which would let the events expire.
    query(database_url, "UPDATE game.events SET commit_time = now()")
    stack = start_stack(database_url)
    started, reported, ended = feed_of(stack.game, key)
    assert ended.results.seats[0].player.person_id == "ann"
    day = str(started.time.ToDatetime().date())
    assert call(stack.game, "GetUsage", key, last_day=day).days[0].matches_started == 1
    [report] = deck_calls.call(stack.deck, "ListReports", key, deck=songs.DECK).reports
    assert (report.song.title, report.figures.placed) == (reported.report.card.title, 1)
    assert deck_calls.refusal(stack.deck, "CreateDeck", key, deck="two")[0] == "DECK_QUOTA_EXCEEDED"
    assert call(stack.game, "ListApps", stack.admin_token).apps[-1].webhook.url


def test_an_app_of_an_older_release_is_listed_and_can_be_deleted(database_url, start_stack):
    query(database_url, (stored_database.FOLDER / "1.4.sql").read_text())
    stack = start_stack(database_url)
    [app] = call(stack.game, "ListApps", stack.admin_token).apps
    assert (app.name, app.has_key, app.matches) == ("bot", False, 2)
    call(stack.game, "DeleteApp", stack.admin_token, app="bot")
    wait_until(lambda: not call(stack.game, "ListApps", stack.admin_token).apps)
    assert stack.query("SELECT * FROM deck.app_revisions") == []


def test_moves_are_committed_synchronously_even_where_the_database_default_is_not(
        start_stack, database_url):
    query(database_url, "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET synchronous_commit = "
                        "off', current_database()); END $$")
    stack = start_stack(database_url)
    stack.query("ALTER TABLE game.log ADD setting text "
                "DEFAULT current_setting('synchronous_commit')")
    Table(Caller(stack.games)).start().take_turn()
    assert stack.query("SHOW synchronous_commit") == [("off",)]
    assert stack.query("SELECT DISTINCT setting FROM game.log") == [("on",)]
