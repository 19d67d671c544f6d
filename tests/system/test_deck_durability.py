"""Nobody hears of a change to a deck that a failover could lose, and the operator hears why not."""

import contextlib
import signal

import grpc
import psycopg2
import pytest

from harness.api import bearer, deck, reason_of, refused
from harness.programs import ADMIN_TOKEN, wait_until

PLAYLIST = b"title,artist,year\n" + b"".join(b"Song %d,Band,1980\n" % n for n in range(20))
# Those of changes, and not those of the probes.
WAITING_COMMITS = "FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND query ~ 'deck.app_usage'"


def begin(service, method, **fields):
    request = getattr(deck, f"{method}Request")(**fields)
    return getattr(service.stub, method).future(request, metadata=bearer(ADMIN_TOKEN), timeout=30)


def call(service, method, **fields):
    return begin(service, method, **fields).result()


def outcome(future):
    return reason_of(future.exception()) if future.exception() else "answered"


def configure(server, name, value):
    server.query(f"ALTER SYSTEM SET {name} = '{value}'")
    server.query("SELECT pg_reload_conf()")
    wait_until(lambda: server.query(f"SHOW {name}") == [(value,)])


def trouble(service):
    return {name.split('"')[1] for name, value in service.metrics().items()
            if name.startswith("yearworm_database_trouble") and value}


def end_the_wait(primary, how):
    """Makes a commit that waits for the standby visible without it."""
    wait_until(lambda: primary.query(f"SELECT pid {WAITING_COMMITS}"), what="the commit to wait")
    if how == "restart":
        primary.restart()
    else:
        primary.query(f"SELECT {how}(pid) {WAITING_COMMITS}")


@pytest.fixture
def cluster(start_postgres, start_service):
    """A primary, its synchronous standby, and two replicas that follow a failover."""
    primary = start_postgres()
    standby = start_postgres(copy_of=primary, standby=True)
    configure(primary, "synchronous_standby_names", "*")
    wait_until(lambda: primary.query("SELECT sync_state FROM pg_stat_replication") == [("sync",)])
    url = (f"postgresql://yearworm@127.0.0.1:{primary.port},127.0.0.1:{standby.port}"
           "/postgres?target_session_attrs=read-write")
    return primary, standby, [start_service("deck", url) for _ in range(2)]


@pytest.mark.parametrize("how", ["pg_cancel_backend", "pg_terminate_backend", "restart"])
def test_nobody_hears_of_a_deck_that_the_standby_does_not_have(cluster, how):
    primary, standby, (first, second) = cluster
    # The standby stops in the middle of the import, which the lock holds up.
    with contextlib.closing(psycopg2.connect(primary.url)) as locker:
        locker.cursor().execute("LOCK deck.songs IN SHARE MODE")
        heard = {"first answer": begin(first, "ImportDeck", deck="new", file=PLAYLIST)}
        wait_until(lambda: primary.query("SELECT 1 FROM pg_locks WHERE NOT granted"))
        standby.stop(signal.SIGQUIT)
    end_the_wait(primary, how)
    [(revision,)] = wait_until(
        lambda: primary.query("SELECT revision_id FROM deck.decks WHERE name = 'new'"))

    song = deck.Song(title="Song 1", artist="Band", year=1980)
    heard |= {
        "retry": begin(first, "ImportDeck", deck="new", file=PLAYLIST),
        "dry run": begin(second, "ImportDeck", deck="new", file=PLAYLIST, dry_run=True),
        "create": begin(first, "CreateDeck", deck="new"),
        "add": begin(first, "AddSong", deck="new", song=song),
        "list": begin(second, "ListDecks"),
        "get": begin(second, "GetDeck", deck="new"),
        "deal": begin(second, "Deal", decks=["new"]),
        "deal by id": begin(second, "Deal", revision_ids=[revision]),
        "songs": begin(second, "ListSongs", page_token=f"{revision}-0"),
        "export": begin(second, "ExportDeck", deck="new")}
    assert {path: outcome(answer) for path, answer in heard.items()} == dict.fromkeys(
        heard, "DATABASE_UNAVAILABLE")

    primary.kill()
    standby.start()
    standby.promote()
    wait_until(lambda: outcome(begin(first, "GetDeck", deck="new")) == "DECK_NOT_FOUND")
    wait_until(lambda: outcome(begin(second, "Deal", revision_ids=[revision]))
               == "REVISION_NOT_FOUND")
    wait_until(lambda: outcome(begin(first, "ImportDeck", deck="new", file=PLAYLIST)) == "answered")


def test_nobody_hears_of_a_deletion_until_the_standby_has_it(cluster):
    primary, standby, (first, second) = cluster
    standby.stop()
    heard = [begin(first, "DeleteDeck", deck="builtin")]
    end_the_wait(primary, "pg_cancel_backend")
    wait_until(lambda: not primary.query("SELECT 1 FROM deck.decks"))
    heard += [begin(first, "DeleteDeck", deck="builtin"), begin(second, "ListDecks"),
              begin(second, "GetDeck", deck="builtin"), begin(second, "Deal", decks=["builtin"])]
    assert [outcome(answer) for answer in heard] == ["DATABASE_UNAVAILABLE"] * len(heard)

    standby.start()
    wait_until(lambda: outcome(begin(second, "GetDeck", deck="builtin")) == "DECK_NOT_FOUND")


def test_nobody_hears_of_a_purge_until_the_standby_has_it(cluster):
    primary, standby, (first, second) = cluster
    pinned = {"revision_ids": call(second, "Deal", decks=["builtin"]).revision_ids}
    # The standby stops before the revisions go, which the lock holds up.
    with contextlib.closing(psycopg2.connect(primary.url)) as locker:
        locker.cursor().execute("LOCK deck.unswept_lineages IN SHARE MODE")
        purge = begin(first, "DeleteDeck", deck="builtin", purge=True)
        wait_until(lambda: primary.query("SELECT 1 FROM pg_locks JOIN pg_stat_activity USING (pid) "
                                         "WHERE NOT granted AND query ~ 'deck.app_usage'"))
        standby.stop(signal.SIGQUIT)
    end_the_wait(primary, "pg_cancel_backend")
    wait_until(lambda: not primary.query("SELECT 1 FROM deck.revisions"))
    assert outcome(begin(second, "Deal", **pinned)) in ("answered", "DATABASE_UNAVAILABLE")
    assert outcome(purge) == "DATABASE_UNAVAILABLE"

    standby.start()
    wait_until(lambda: outcome(begin(second, "Deal", **pinned)) == "REVISION_NOT_FOUND")


def test_a_revision_lost_in_a_restore_is_not_dealt_with_another_ones_songs(start_postgres,
                                                                           start_service):
    server = start_postgres()
    service = start_service("deck", server.url)
    call(service, "CreateDeck", deck="party")
    backup = start_postgres(copy_of=server)
    backup.stop()

    def add(title):
        song = deck.Song(title=title, artist="Band", year=2000)
        return begin(service, "AddSong", deck="party", song=song)

    lost = add("Lost").result().deck.revision_id
    assert call(service, "Deal", revision_ids=[lost]).total == 1
    server.kill()
    backup.port, backup.url = server.port, server.url
    backup.start()
    wait_until(lambda: outcome(add("Another")) == "answered")

    def deal():
        return outcome(begin(service, "Deal", revision_ids=[lost], shuffle_key=b"k", count=1))

    assert wait_until(lambda: {deal()} - {"DATABASE_UNAVAILABLE"}) == {"REVISION_NOT_FOUND"}


def test_a_missing_standby_is_reported_and_holds_up_neither_calls_nor_a_stop(start_postgres,
                                                                             start_service):
    server = start_postgres()
    service, stopping = (start_service("deck", server.url) for _ in range(2))
    pinned = {"revision_ids": call(service, "Deal", decks=["builtin"]).revision_ids}
    configure(server, "synchronous_standby_names", "missing")
    changes = [begin(service, "CreateDeck", deck=f"deck {n}") for n in range(30)]
    changes.append(begin(stopping, "CreateDeck", deck="last"))
    # A change waits at its first read already. The other statements are the probes'.
    wait_until(lambda: len(server.query("SELECT pid FROM pg_stat_activity WHERE wait_event = "
                                        "'SyncRep' AND query !~ 'deck.migrations'")) == 3)
    assert stopping.stop() == 0
    assert {outcome(change) for change in changes} == {"DATABASE_UNAVAILABLE"}
    wait_until(lambda: not service.is_serving())
    assert trouble(service) == {"standby"} and "synchronous standby" in service.log()
    assert service.is_serving("liveness") and call(service, "Deal", **pinned).total

    configure(server, "synchronous_standby_names", "")
    wait_until(service.is_serving)
    assert not trouble(service)
    call(service, "CreateDeck", deck="afterwards")


def test_a_read_only_database_is_reported(start_postgres, start_service):
    server = start_postgres()
    service = start_service("deck", server.url)
    configure(server, "default_transaction_read_only", "on")
    with refused("DATABASE_UNAVAILABLE", grpc.StatusCode.UNAVAILABLE):
        call(service, "CreateDeck", deck="new")
    wait_until(lambda: not service.is_serving(), 15)
    assert trouble(service) == {"read_only"} and "read-only" in service.log()

    configure(server, "default_transaction_read_only", "off")
    wait_until(service.is_serving)
    call(service, "CreateDeck", deck="new")


def test_a_full_disk_is_reported(start_postgres, start_service):
    server = start_postgres()
    service = start_service("deck", server.url)
    # The error that PostgreSQL gives when it cannot extend a table.
    server.query("""
        CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql
          AS $$ BEGIN RAISE disk_full; END $$;
        CREATE TRIGGER no_room AFTER INSERT ON deck.songs
          FOR EACH ROW EXECUTE FUNCTION no_room()""")
    with refused("DATABASE_UNAVAILABLE", grpc.StatusCode.UNAVAILABLE):
        call(service, "ImportDeck", deck="new", file=PLAYLIST)
    wait_until(lambda: not service.is_serving(), 15)
    assert trouble(service) == {"disk_full"} and "disk is full" in service.log()

    server.query("DROP FUNCTION no_room CASCADE")
    wait_until(service.is_serving)
    call(service, "ImportDeck", deck="new", file=PLAYLIST)
    assert server.query("SELECT count(*) FROM deck.songs WHERE lineage_id = 0") == [(0,)]
