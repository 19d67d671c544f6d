"""How the deck service stores clips, and serves them to players."""

import socket
import urllib.parse

import pytest

from deck_calls import APPS, BOT, QUIZ, call, deal_all, refusal, songs_of
from harness.api import deck
from harness.postgres import query
from harness.programs import ADMIN_TOKEN, wait_until
from music_files import HAS_TAGLIB, fetch, make_folder, needs_taglib


def audio(number, size=1000):
    """The service decodes nothing, so this passes for a clip."""
    return (b"\0\0\0\x18ftyp" + bytes([number]) + bytes(range(256)) * (size // 256 + 1))[:size]


def addition(number, size=1000):
    return {"add": {"title": f"Song {number}", "artist": f"Band {number}", "year": 1960 + number},
            "clip": {"audio": audio(number, size), "source": {"content": bytes([number])}}}


def make_deck(service, name, count, token=ADMIN_TOKEN):
    call(service, "CreateDeck", token, deck=name)
    return call(service, "EditSongs", token, deck=name,
                edits=[addition(number) for number in range(count)]).songs


def start_match(cli, name, *flags):
    match = cli.json("match", "create", "--players", "Ann,Bo", "--deck", name, *flags)["match_id"]
    return match, cli.json("match", "start", match)["match"]["turn"]


def host_of(url):
    return urllib.parse.urlsplit(url).netloc


@pytest.fixture(scope="module")
def page(stack):
    make_deck(stack.deck, "one-clip", 1)
    [song] = deal_all(stack.deck, decks=["one-clip"])
    return song.qr_payload


def test_a_cards_code_and_preview_are_its_clip_at_an_address_of_that_match_alone(stack, cli):
    make_deck(stack.deck, "clips", 12)
    pages, clips = set(), set()
    for _ in range(2):
        match, turn = start_match(cli, "clips", "--seed", 7)
        media = cli.json("match", "media", match)
        assert media["preview_is_clip"] and not turn["qr_payload_is_search"]
        assert media["qr_payload"] == turn["qr_payload"]
        page, clip = fetch(turn["qr_payload"]), fetch(media["preview_url"])
        assert page.headers["content-type"].startswith("text/html") and b"<audio" in page.body
        cli.run("move", match, "place", 0)
        card = cli.json("move", match, "reveal")["match"]["turn"]["result"]["card"]
        assert clip.body == audio(card["year"] - 1960)
        said = f"{turn} {media} {page.headers} {clip.headers} {page.body}"
        assert not any(card[key] in said for key in ("title", "artist", "song_key"))
        assert not {"etag", "last-modified", "content-disposition"} & set(clip.headers)
        pages.add(turn["qr_payload"])
        clips.add(clip.body)
    assert (len(pages), len(clips)) == (2, 1)


@pytest.mark.parametrize("asked, status, first, end", [
    ("bytes=0-1", 206, 0, 2), ("bytes=990-", 206, 990, 1000), ("bytes=-10", 206, 990, 1000),
    ("bytes=5-99999", 206, 5, 1000), ("bytes=-5000", 206, 0, 1000), ("bytes=1000-", 416, 0, 0),
    ("bytes=-0", 416, 0, 0), ("bytes=9-3", 200, 0, 1000), ("bytes=0-1,5-6", 200, 0, 1000),
    ("lines=0-1", 200, 0, 1000)])
def test_audio_is_served_in_ranges_and_to_head(page, asked, status, first, end):
    answer = fetch(page + "/audio", range=asked, origin="http://party.test")
    assert (answer.status, answer.body) == (status, audio(0)[first:end])
    assert answer.headers["content-range"] == {
        200: None, 206: f"bytes {first}-{end - 1}/1000", 416: "bytes */1000"}[status]
    head = fetch(page + "/audio", "HEAD", range=asked)
    assert (head.status, head.headers.items(), head.body) == (status, answer.headers.items(), b"")
    assert (head.headers["content-type"], head.headers["accept-ranges"]) == ("audio/mp4", "bytes")


def test_an_address_that_is_changed_in_any_way_gives_nothing(page):
    site, ticket = page.rsplit("/", 1)
    changed = [ticket[:at] + ("B" if ticket[at] == "A" else "A") + ticket[at + 1:]
               for at in range(len(ticket))]
    for wrong in [*changed, "", ticket[:-1], ticket + "A", ticket + '"<b>', ticket + "/other"]:
        assert fetch(f"{site}/{wrong}").status == fetch(f"{site}/{wrong}/audio").status == 404
    assert fetch(page, "POST").status == 405


def test_any_replica_serves_a_clip_and_a_match_gets_a_new_address_for_an_expired_one(
        start_stack, start_service, new_cli):
    stack = start_stack(deck_flags=["--clip-url=https://music.test/", "--clip-address-seconds=2"])
    other = host_of(start_service("deck", stack.database_url).http_url)
    cli = new_cli(stack.client_env)
    make_deck(stack.deck, "clips", 12)
    match, turn = start_match(cli, "clips")
    assert turn["qr_payload"].startswith("https://music.test/clip/")
    wait_until(lambda: fetch(turn["qr_payload"], host=other).status == 404, what="the expiry")

    def renewed():
        media = cli.json("match", "media", match)
        return fetch(media["qr_payload"], host=other).status == fetch(
            media["preview_url"], host=other).status == 200
    wait_until(renewed, what="an address that works")


def test_clips_count_in_the_quota_and_go_with_their_songs(start_service, database_url):
    service = start_service("deck", database_url,
                            ["--app-max-megabytes=1", "--revision-keep-seconds=1"], APPS)

    def stored():
        [(clips, size, used)] = query(database_url, """
            SELECT count(*), coalesce(sum(length(audio)), 0) + (
                SELECT coalesce(sum(length(song)), 0) FROM deck.songs
                WHERE lineage_id IN (SELECT lineage_id FROM deck.app_revisions)),
              (SELECT bytes FROM deck.app_usage)
            FROM deck.clips""")
        return clips if size == used else None

    gone, recut, renamed, *_ = make_deck(service, "mine", 60, QUIZ)
    assert refusal(service, "EditSongs", QUIZ, deck="mine",
                   edits=[addition(99, size=1 << 20)])[0] == "DECK_QUOTA_EXCEEDED"
    assert stored() == 60
    call(service, "EditSongs", QUIZ, deck="mine", edits=[
        {"delete_song_id": gone.song_id},
        {"update": {"song": {"song_id": recut.song_id}}, "clip": {"audio": audio(77)}},
        {"update": {"song": {"song_id": renamed.song_id, "title": "Renamed"}}}])
    wait_until(lambda: stored() == 59, what="the collector")
    pages = {song.title: song.qr_payload for song in deal_all(service, decks=["mine"], app="quiz")}
    assert fetch(pages["Song 1"] + "/audio").body == audio(77)
    assert fetch(pages["Renamed"] + "/audio").body == audio(2)

    call(service, "DeleteDeck", QUIZ, deck="mine", purge=True)
    assert stored() == 0 and fetch(pages["Renamed"]).status == 404


def test_a_song_gets_a_clip_only_by_bringing_a_valid_one(stack):
    service = stack.deck
    [song] = make_deck(service, "owned", 1)
    call(service, "CreateDeck", deck="copied")
    assert call(service, "AddSong", deck="copied", song=song).song.clip_id == 0

    def reason(**edit):
        return refusal(service, "EditSongs", deck="copied", edits=[edit])[0]
    new = addition(1)["add"]
    assert reason(add={**new, "preview_source": f"clip:{song.clip_id}"}) == "BAD_SONG"
    assert reason(update={"song": {"song_id": songs_of(service, "copied")[0].song_id},
                          "update_mask": {"paths": ["clip_id"]}}) == "BAD_EDIT"
    for clip in ({"audio": b"<html>a page</html>"}, {"audio": audio(1, (2 << 20) + 1)},
                 {"audio": audio(1), "source": {"path": bytes(33)}}):
        assert reason(add=new, clip=clip) == "BAD_CLIP"


def test_an_app_learns_nothing_of_the_files_in_others_decks(start_service, database_url):
    service = start_service("deck", database_url, env=APPS)
    make_deck(service, "mine", 1, QUIZ)
    call(service, "CreateDeck", BOT, deck="mine")
    files = [deck.AudioFile(song=addition(0)["add"], fingerprint={"content": b"\0"})]
    for token, known in ((QUIZ, True), (BOT, False)):
        [checked] = call(service, "CheckAudioFiles", token, deck="mine", files=files).files
        assert checked.HasField("same_content") == checked.HasField("same_song") == known
    assert refusal(service, "CheckAudioFiles", BOT, deck="builtin", files=files)[0] == "ADMIN_ONLY"
    assert refusal(service, "CheckAudioFiles", BOT, files=files * 101)[0] == "BAD_CLIP"


@needs_taglib
def test_the_local_servers_open_a_port_for_clips_alone_and_keep_its_address(new_cli, tmp_path):
    cli = new_cli()
    server = cli.serve()
    cli.run("deck", "import", make_folder(tmp_path, 4, "sine=duration=1"), "--name", "mine")
    assert "serving clips" not in server.log()
    _, turn = start_match(cli, "mine")
    page = urllib.parse.urlsplit(turn["qr_payload"])
    assert fetch(turn["qr_payload"]).status == 200
    # Only a computer without a network has no other address to give.
    has_network = any(name != "lo" for _, name in socket.if_nameindex())
    assert page.hostname != "0.0.0.0" and (page.hostname != "127.0.0.1" or not has_network)
    for path in ("/ready", "/metrics", "/yearworm.deck.v1.DeckService/ListDecks"):
        assert fetch(path, "POST", host=page.netloc).status == 404

    server.stop()
    cli.serve()
    assert fetch(turn["qr_payload"] + "/audio").status == 200


@pytest.mark.skipif(HAS_TAGLIB, reason="Only a build without TagLib refuses.")
def test_a_build_without_taglib_says_how_to_get_it_and_makes_no_deck(cli, tmp_path):
    refused = cli.refusal("deck", "import", make_folder(tmp_path, 1), "--name", "no-taglib")
    assert refused["reason"] == "TAGLIB_MISSING" and "libtag1-dev" in refused["message"]
    assert cli.refusal("deck", "show", "no-taglib")["reason"] == "DECK_NOT_FOUND"
