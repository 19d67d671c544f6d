"""The built-in deck's labels, in a new database and in those that earlier releases wrote."""

from pathlib import Path

import pytest

from deck_calls import call, deal_all, refusal, songs_of
from faults import stored_database
from harness.api import game
from harness.apps import AppMatch
from harness.postgres import query
from harness.service import Service

UNLABELLED = (Path(__file__).parent / "unlabelled_builtin.sql").read_text()
UNLABELLED_REVISION = 1000


def restore(url, release, builtin=UNLABELLED):
    query(url, (stored_database.FOLDER / f"{release}.sql").read_text() + builtin)


@pytest.fixture
def before_the_upgrade(database_url, start_stack):
    """Services on a stored database, which hold the labels back until upgrade()."""
    restore(database_url, "1.2", UNLABELLED + "INSERT INTO deck.seeded VALUES ('builtin labels');")
    return start_stack(database_url)


def upgrade(stack):
    stack.query("DELETE FROM deck.seeded WHERE name = 'builtin labels'")
    stack.deck.restart()


def without_ids(songs):
    for song in songs:
        song.ClearField("song_id")
    return songs


@pytest.mark.parametrize("stored, title, artist", [
    ("Rock Around the Clock", "rock around the clock", "bill haley"),
    ("I Want You Back", "i want you back", "jackson five"),
    ("Killing Me Softly with His Song", "killing me softly", "the fugees"),
    ("Nothing Compares 2 U", "nothing compares to you", "sinead oconnor"),
    ("Mambo No. 5", "mambo number 5", "lou bega"),
    ("Die with a Smile", "die with a smile", "bruno mars")])
def test_its_songs_are_right_by_the_names_that_people_know_them_by(stack, stored, title, artist):
    [song] = [song for song in songs_of(stack.deck, "builtin") if song.title == stored]
    settings = {"min_year": song.year - 1, "max_year": song.year + 1}
    matches = (AppMatch(stack.game, None, settings={**settings, "seed": seed}).start()
               for seed in range(1, 500))
    match = next(match for match in matches if match.view.turn.qr_payload == song.qr_payload)
    match.move(guess={"title": title, "artist": artist}).move(place={"slot": 0}).move(reveal={})
    attempt = match.view.turn.result.placement
    assert (attempt.title_verdict, attempt.artist_verdict) == (game.VERDICT_RIGHT,) * 2


@pytest.mark.parametrize("release", ["1.0", "1.2"])
def test_replicas_that_start_together_label_it_once_and_keep_its_ids_and_keys(
        release, stack, database_url, cleanup):
    restore(database_url, release)
    keys = query(database_url, "SELECT song_id, lpad(to_hex(fingerprint), 16, '0') FROM deck.songs"
                               f" WHERE lineage_id = {UNLABELLED_REVISION} ORDER BY position")
    replicas = [cleanup.enter_context(Service("deck", database_url, wait=False)) for _ in range(3)]
    for replica in replicas:
        replica.wait_ready()
    replicas[0].restart()
    songs = songs_of(replicas[0], "builtin")
    assert [(song.song_id, song.song_key) for song in songs] == keys
    assert without_ids(songs) == without_ids(songs_of(stack.deck, "builtin"))
    assert all(song.tags for song in songs)
    assert query(database_url, "SELECT count(*) FROM deck.revisions"
                               f" WHERE lineage_id = {UNLABELLED_REVISION}") == [(2,)]


def test_a_match_that_began_before_the_labels_deals_the_same_songs_after(before_the_upgrade):
    stack = before_the_upgrade
    order = deal_all(stack.deck, revision_ids=[UNLABELLED_REVISION])
    match = AppMatch(stack.game, None, settings={"target": 50}).start()
    upgrade(stack)
    assert songs_of(stack.deck, "builtin")[0].tags
    assert deal_all(stack.deck, revision_ids=[UNLABELLED_REVISION]) == order
    stack.game.restart()
    for _ in range(40):
        match.move(place={"slot": 0}).move(reveal={}).move(next={})
    shown = [card.title for card in match.cards_shown()]
    assert len(set(shown)) == len(shown) == 42


@pytest.mark.parametrize("change", ["edit", "replace"])
def test_a_deck_that_its_owner_has_changed_is_left_alone(before_the_upgrade, new_cli, change):
    stack = before_the_upgrade
    cli = new_cli(stack.client_env)
    if change == "edit":
        cli.run("deck", "edit", "builtin", "wonderwall", "--year", 1996)
    else:
        csv = cli.run("deck", "export", "builtin").stdout.replace("Wonderwall", "Wonder Wall")
        cli.run("deck", "import", "-", "--name", "builtin", "--replace", stdin=csv)
    before = call(stack.deck, "GetDeck", deck="builtin")
    upgrade(stack)
    assert call(stack.deck, "GetDeck", deck="builtin") == before
    assert not before.tags


def test_a_deleted_deck_stays_deleted(database_url, start_service):
    restore(database_url, "1.2", builtin="")
    service = start_service("deck", database_url)
    assert refusal(service, "GetDeck", deck="builtin")[0] == "DECK_NOT_FOUND"
