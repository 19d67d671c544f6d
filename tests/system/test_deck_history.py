"""Songs' keys, and deals that put the songs that a group has heard last."""

import re
import uuid

import pytest

from deck_calls import call, deal_all, playlist, songs_of
from harness.api import refused
from harness.postgres import query
from harness.service import Service


@pytest.fixture(scope="module")
def service(postgres):
    with Service("deck", postgres.create_database()) as running:
        yield running


def new_deck(service, numbers):
    return call(service, "ImportDeck", deck=uuid.uuid4().hex, file=playlist(numbers)).deck.name


def keys_of(songs):
    return [int(song.song_key, 16) for song in songs]


def history_of(heard, dealt=()):
    return {"heard_keys": keys_of(heard), "heard_song_ids": [song.song_id for song in heard],
            "dealt_keys": keys_of(dealt)}


def test_a_song_has_the_same_key_in_every_deck_and_answer(service):
    [song] = songs_of(service, new_deck(service, [1]))
    assert re.fullmatch("[0-9a-f]{16}", song.song_key)
    name, forged = new_deck(service, [2]), "f" * 16
    added = call(service, "AddSong", deck=name, song={
        "title": "SONG 1 - Remastered", "artist": "Band 1", "year": 2011, "song_key": forged}).song
    updated = call(service, "UpdateSong", deck=name,
                   song={"song_id": added.song_id, "year": 2012, "song_key": forged}).song
    [dealt] = deal_all(service, decks=[name], filter={"min_year": 2012})
    [undated] = call(service, "ImportDeck", file=b"title,artist,year\nSong 1,Band 1,\nA,B,1999\n",
                     dry_run=True, options={"list_undated": True}).report.undated
    assert {each.song_key for each in (added, updated, dealt, undated.song)} == {song.song_key}
    with refused("BAD_EDIT"):
        call(service, "UpdateSong", deck=name, song=updated, update_mask={"paths": ["song_key"]})

    rows = query(service.env["YEARWORM_DATABASE_URL"],
                 "SELECT fingerprint, song FROM deck.songs WHERE song_id = %s", [added.song_id])
    for fingerprint, stored in rows:
        assert f"{fingerprint % 2 ** 64:016x}" == song.song_key
        assert not re.search(f"{forged}|{song.song_key}".encode(), bytes(stored))


@pytest.mark.parametrize("decks, choice, heard_count", [
    ([range(150)], {}, 0), ([range(150)], {}, 100), ([range(150)], {}, 150),
    ([range(1200)], {}, 1100), ([range(100), range(50, 300)], {"tags": ["odd"]}, 70)])
def test_unheard_songs_come_in_the_shuffles_order_and_then_those_heard_longer_ago(
        service, decks, choice, heard_count):
    source = {"decks": [new_deck(service, numbers) for numbers in decks], "filter": choice}
    shuffled = deal_all(service, **source)
    heard = sorted(shuffled, key=lambda song: song.song_key)[:heard_count]
    dealt = []
    while len(dealt) < len(shuffled):
        # Hearing the second song first as well changes nothing: the last mention counts.
        hand = call(service, "Deal", **source, shuffle_key=b"key", offset=7, count=64,
                    history=history_of(heard[1:2] + heard, dealt))
        assert (hand.shuffle_version, hand.total) == (4, len(shuffled))
        assert len(hand.songs) == min(64, len(shuffled) - len(dealt))
        dealt += hand.songs
    heard_keys = set(keys_of(heard))
    unheard = [key for key in keys_of(shuffled) if key not in heard_keys]
    assert keys_of(dealt)[:len(unheard)] == unheard
    again = keys_of(dealt)[len(unheard):]
    assert sorted(again) == keys_of(heard)
    assert set(again[:8]) <= set(keys_of(heard)[:heard_count // 2 + 8])
    assert not heard or again[:8] != keys_of(heard)[:8]


def test_a_song_stays_heard_through_a_new_title_and_in_another_deck(service):
    name = new_deck(service, range(10))
    heard = songs_of(service, name)[:9]
    call(service, "UpdateSong", deck=name, song={"song_id": heard[0].song_id, "title": "Renamed"})
    call(service, "DeleteSong", deck=name, song_id=heard[1].song_id)
    for source in (name, new_deck(service, range(10))):
        firsts = {call(service, "Deal", decks=[source], shuffle_key=b"key %d" % key, count=3,
                       history=history_of(heard)).songs[0].title for key in range(20)}
        assert firsts == {"Song 9"}


@pytest.mark.parametrize("version", [1, 3])
def test_the_plain_shuffles_ignore_a_history(service, version):
    request = {"decks": ["builtin"], "shuffle_key": b"key", "offset": 3, "count": 5}
    plain = call(service, "Deal", **request)
    assert plain.shuffle_version == 3
    assert call(service, "Deal", **request, shuffle_version=version,
                history=history_of(plain.songs)).songs == plain.songs


@pytest.mark.parametrize("reason, fields", [
    ("BAD_DEAL", {"shuffle_version": 2}), ("SHUFFLE_TOO_NEW", {"shuffle_version": 5}),
    ("BAD_DEAL", {"history": {"heard_keys": [1, 2], "heard_song_ids": [1]}}),
    ("BAD_DEAL", {"history": {"heard_keys": range(60_001)}}),
    ("REQUEST_TOO_LARGE", {"history": {"dealt_keys": range(300_000)}})])
def test_a_bad_history_is_refused(service, reason, fields):
    with refused(reason):
        call(service, "Deal", decks=["builtin"], **fields)


def test_the_longest_history_fits(service):
    numbers = range(2 ** 62, 2 ** 62 + 60_000)
    history = {"heard_keys": numbers, "heard_song_ids": numbers, "dealt_keys": numbers[:20_000]}
    hand = call(service, "Deal", decks=["builtin"], shuffle_key=b"k", count=1, history=history)
    assert len(hand.songs) == 1
