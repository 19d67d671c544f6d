"""`yearworm deck check`, `import --look-up` and previews, against mock music services."""

import signal

import pytest

from harness.api import bearer, deck
from harness.programs import ADMIN_TOKEN, SERVICE_TOKEN, wait_until
from mock_music_services import SERVICES, MockMusicServices


@pytest.fixture
def music(cleanup):
    return cleanup.enter_context(MockMusicServices())


@pytest.fixture
def service(music, database_url, start_service):
    return start_service("deck", database_url, env=music.env())


@pytest.fixture
def owner(service, new_cli):
    return new_cli({"YEARWORM_DECK_SERVER": service.address, "YEARWORM_ADMIN_TOKEN": ADMIN_TOKEN})


def make_deck(owner, *rows):
    playlist = "\n".join(["title,artist,year", *rows])
    owner.run("deck", "import", "-", "--name", "mine", stdin=playlist)


def songs(owner):
    return {song["title"]: song for song in owner.lines("deck", "export", "mine")}


def years(owner):
    return {title: song["year"] for title, song in songs(owner).items()}


def preview(service, **song):
    request = deck.ResolvePreviewRequest(song=deck.Song(year=1974, **song))
    return service.stub.ResolvePreview.future(request, metadata=bearer(SERVICE_TOKEN), timeout=30)


def test_check_proposes_only_older_years_and_saves_them_when_asked(music, owner):
    track = music.add_song("Waterloo", "ABBA", 1974)
    music.add_song("Heroes", "David Bowie", 1977)
    music.add_song("Kiss", "Prince", 1990)
    music.add_imitations("Ours", "Garage Band", 1980)
    make_deck(owner, "Waterloo,ABBA,2008", "Heroes,David Bowie,2017", "Kiss,Prince,1986",
              "Ours,Garage Band,2020")
    before = songs(owner)
    done = owner.run("deck", "check", "mine")
    assert '2008 -> 1974  "Waterloo" by ABBA' in done.stdout
    assert "Checked 4 songs: 2 older years, 3 new previews, 1 not found." in done.stdout
    assert "Looked up 4 of 4 songs" in done.stderr
    assert songs(owner) == before

    calls = len(music.calls)
    owner.run("deck", "check", "mine", "--apply", "--keep", before["Heroes"]["song_id"])
    assert len(music.calls) == calls
    assert years(owner) == {"Waterloo": 1974, "Heroes": 2017, "Kiss": 1986, "Ours": 2020}
    assert songs(owner)["Waterloo"] == {
        **before["Waterloo"], "year": 1974, "preview_source": track.source,
        "corrected_fields": ["year", "preview_source"]}
    owner.run("deck", "check", "mine", "--refresh")
    assert len(music.calls) > calls


def test_an_interrupted_check_resumes_even_after_a_restart(music, service, owner):
    titles = [f"Number {letter * 3}" for letter in "abcdefgh"]
    for title in titles:
        music.add_song(title, "Band", 1970)
    make_deck(owner, *(f"{title},Band,2000" for title in titles))
    owner.run("deck", "check", "mine", "--search", "aaa")
    music.outages["musicbrainz"] = "hang"
    calls = len(music.calls)
    running = owner.start("deck", "check", "mine", "--apply")
    wait_until(lambda: len(music.calls) > calls)
    running.stop(signal.SIGINT)
    service.restart()
    assert set(years(owner).values()) == {2000}

    music.outages.clear()
    music.calls.clear()
    owner.run("deck", "check", "mine", "--apply")
    assert set(years(owner).values()) == {1970}
    assert not [call for call in music.calls if "aaa" in str(call.query)]


def test_an_outage_is_not_remembered_as_not_found(music, owner):
    music.add_song("Waterloo", "ABBA", 1974)
    make_deck(owner, "Waterloo,ABBA,2008")
    music.outages.update({name: (500, b"") for name in SERVICES})
    *_, last = owner.lines("deck", "check", "mine", "--apply", status=1)
    assert last["error"]["reason"] == "LOOKUP_INCOMPLETE"
    music.outages.clear()
    owner.run("deck", "check", "mine", "--apply")
    assert years(owner) == {"Waterloo": 1974}


def test_a_list_without_years_is_imported_with_look_ups(music, owner):
    track = music.add_song("Waterloo", "ABBA", 1974)
    command = ("deck", "import", "-", "--name", "mine")
    playlist = "Track name,Artist name\nWaterloo,ABBA\nOurs,Garage Band\n"
    assert "--look-up" in owner.refusal(*command, stdin=playlist)["message"]
    music.outages.update({name: (500, b"") for name in SERVICES})
    assert owner.refusal(*command, "--look-up", stdin=playlist)["reason"] == "LOOKUP_INCOMPLETE"

    music.outages.clear()
    report = owner.json(*command, "--look-up", stdin=playlist)
    assert (report["imported"], [row["row"] for row in report["skipped"]]) == (1, [3])
    assert years(owner) == {"Waterloo": 1974}
    assert songs(owner)["Waterloo"]["preview_source"] == track.source


def test_a_table_of_phones_shares_one_search_for_a_preview(music, service):
    track = music.add_song("Waterloo", "ABBA", 1974)
    asked = [preview(service, title="Waterloo", artist="ABBA") for _ in range(12)]
    urls = {answer.result().preview_url for answer in asked}
    # The cache turns over every few minutes, which may fall between two of the calls.
    assert len(urls) <= 2 and all(url.startswith(music.preview_url(track)) for url in urls)
    assert preview(service, title="Unknown", artist="Nobody").result().preview_url == ""
    assert service.metrics()['yearworm_deck_lookups_total{result="ok",service="deezer"}'] > 0


def test_services_that_hang_hold_up_neither_a_deal_nor_a_stop(music, service):
    music.outages.update({name: "hang" for name in SERVICES})
    waiting = [preview(service, title=f"Song {n}", artist="Band") for n in range(20)]
    wait_until(lambda: music.calls)
    request = deck.DealRequest(decks=["builtin"], shuffle_key=b"key", count=5)
    assert len(service.stub.Deal(request, metadata=bearer(SERVICE_TOKEN)).songs) == 5
    assert not any(answer.done() for answer in waiting)
    assert service.stop() == 0


def test_quick_fire_gets_a_preview_of_a_builtin_song_and_plays_on_without_one(
        music, start_stack, new_cli):
    cli = new_cli(start_stack(env=music.env()).client_env)
    tracks = {song["qr_payload"]: music.add("deezer", song["title"], song["main_artist"])
              for song in cli.lines("deck", "export", "builtin")}
    match = cli.json("match", "create", "--players", "Ann", "--mode", "quick-fire")["match_id"]
    cli.run("match", "start", match)
    link = cli.json("move", match, "play")["match"]["turn"]["qr_payload"]
    media = cli.json("match", "media", match)
    assert media["preview_url"].startswith(music.preview_url(tracks[link]))

    music.outages.update({name: (500, b"") for name in SERVICES})
    cli.run("move", match, "skip")
    link = cli.json("move", match, "play")["match"]["turn"]["qr_payload"]
    media = cli.json("match", "media", match)
    assert (media["preview_url"], media["qr_payload"]) == ("", link)
