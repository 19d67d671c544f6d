"""What nobody knows to be right is not dealt: unmarked lyrics, and doubtful years. And what
someone has corrected stays so."""

import pytest

from deck_calls import call, deal_all, songs_of
from harness.postgres import query
from harness.programs import ADMIN_TOKEN, wait_until
from mock_music_services import MockMusicServices

ALBUMS = ("title,artist,year,album\nWaterloo,ABBA,2008,Greatest Hits\n"
          "Heroes,David Bowie,2002,Best of Bowie\nKiss,Prince,1993,The Hits Collection\n"
          "Rehab,Amy Winehouse,2006,Back to Black\n")


@pytest.fixture
def music(cleanup):
    return cleanup.enter_context(MockMusicServices())


@pytest.fixture
def servers(music, start_stack):
    stack = start_stack(env=music.env())
    call(stack.deck, "DeleteDeck", deck="builtin")
    return stack


@pytest.fixture
def owner(servers, new_cli):
    return new_cli(servers.client_env)


def load(owner, name, text, *flags):
    return owner.run("deck", "import", "-", "--name", name, *flags, stdin=text).stdout


def dealt(servers, *decks, **filters):
    return {song.title: song.year for song in deal_all(servers.deck, decks=decks, filter=filters)}


def test_only_songs_that_are_known_to_be_clean_are_dealt_and_a_check_fetches_the_marks(
        music, servers, owner):
    ratings = {"Lullaby": 0, "Nursery": 0, "Filth": 1, "Unrated": 2}
    for title, rating in ratings.items():
        music.add_song(title, "Band", 1990).rating = rating
    load(owner, "mine", "title,artist,year\n" + "".join(f"{t},Band,1990\n" for t in ratings))
    match = owner.json("match", "create", "--players", "Ann", "--deck", "mine",
                       "--exclude-explicit")["match_id"]
    refusal = owner.refusal("match", "start", match)
    assert refusal["reason"] == "DECK_TOO_SMALL"
    assert "Of 4 more, nobody knows" in refusal["message"] and "deck check" in refusal["message"]

    assert owner.lines("deck", "check", "mine", "--apply")[-1]["marks"] == 3
    assert set(dealt(servers, "mine", exclude_explicit=True)) == {"Lullaby", "Nursery"}
    owner.run("match", "start", match)
    assert "Not known to be clean: 1 song." in owner.run("match", "history", match).stdout
    owner.run("deck", "edit", "mine", "unrated", "--explicit", "no")
    assert "Unrated" in dealt(servers, "mine", exclude_explicit=True)


@pytest.mark.parametrize("marks, clean", [
    (["true", "false", ""], {"1"}), (["E", "", ""], {"1", "2"}), (["", "", ""], set())])
def test_a_blank_mark_is_clean_only_in_a_file_that_marks_nothing_but_explicit_songs(
        servers, owner, marks, clean):
    rows = "".join(f"{n},Band,1990,{mark}\n" for n, mark in enumerate(marks))
    load(owner, "mine", "title,artist,year,explicit\n" + rows)
    assert set(dealt(servers, "mine", exclude_explicit=True)) == clean


def test_a_doubtful_year_is_mended_from_other_decks_or_a_look_up_and_else_held_back(
        music, servers, owner):
    load(owner, "known", "title,artist,year\nWaterloo,ABBA,1974\n")
    report = load(owner, "mine", ALBUMS)
    assert "Years mended from other decks (1)" in report
    assert "Held back for a doubtful year: 2 songs" in report
    assert dealt(servers, "mine") == {"Waterloo": 1974, "Rehab": 2006}
    assert call(servers.deck, "GetDeck", None, deck="mine").held_back_songs == 2

    music.add_song("Heroes", "David Bowie", 1977)
    owner.run("deck", "check", "mine", "--apply")
    assert dealt(servers, "mine") == {"Waterloo": 1974, "Heroes": 1977, "Rehab": 2006}
    assert owner.json("deck", "accept", "mine") == {"accepted": 1}
    everything = dealt(servers, "mine")
    assert everything["Kiss"] == 1993
    load(owner, "mine", ALBUMS, "--replace")
    assert dealt(servers, "mine") == everything


def test_a_held_back_song_is_still_held_back_after_an_export_and_an_import(servers, owner):
    load(owner, "mine", ALBUMS)
    exported = owner.run("deck", "export", "mine").stdout
    owner.run("deck", "delete", "mine")
    load(owner, "copy", exported)
    assert dealt(servers, "copy") == {"Rehab": 2006}


def test_most_decks_decide_a_year_and_a_wide_tie_waits_until_it_is_accepted(servers, owner):
    for name, outvoted, tied in [("a", 1960, 1980), ("b", 1975, 1985), ("c", 1975, None)]:
        load(owner, name, f"title,artist,year\nOutvoted,Band,{outvoted}\n"
             + (f"Tied,Band,{tied}\n" if tied else ""))
    assert dealt(servers, "a", "b", "c") == {"Outvoted": 1975}
    assert owner.json("deck", "accept") == {"accepted": 2}
    assert dealt(servers, "a", "b") == {"Outvoted": 1975, "Tied": 1980}


def test_corrections_outlive_an_import_unless_they_are_dropped(servers, owner):
    playlist = "title,artist,year,tags\nHeros,David Bowie,2017,{0}\nKiss,Prince,1999,{0}\n"
    load(owner, "mine", playlist.format("old"))
    owner.run("deck", "edit", "mine", "heros", "--title", "Heroes")
    owner.run("deck", "edit", "mine", "kiss", "--year", 1986)
    assert "Kept the corrections of 2 songs" in load(owner, "mine", playlist.format("new"),
                                                     "--replace")
    assert [(song.title, song.year, song.tags) for song in songs_of(servers.deck, "mine")] == [
        ("Heroes", 2017, ["new"]), ("Kiss", 1986, ["new"])]
    load(owner, "mine", playlist.format("new"), "--replace", "--drop-corrections")
    assert dealt(servers, "mine") == {"Heros": 2017, "Kiss": 1999}


def correct_a_year(user):
    """Returns the deck's years by title, as they should be afterwards."""
    load(user, "mine", "title,artist,year\nOne,Band,1971\nTwo,Band,1972\nThree,Band,1973\n")
    match = user.json("match", "create", "--players", "Ann", "--deck", "mine")["match_id"]
    user.run("match", "start", match)
    for move in (["place", 0], ["reveal"], ["correct", 1066]):
        user.run("move", match, *move)
    card = user.json("move", match, "correct", 1966)["match"]["turn"]["result"]["card"]
    return {"One": 1971, "Two": 1972, "Three": 1973, card["title"]: 1966}


def years_of(user):
    return {song["title"]: song["year"] for song in user.lines("deck", "export", "mine")}


def test_at_home_a_hosts_correction_reaches_the_deck_by_itself(new_cli):
    user = new_cli()
    user.serve()
    corrected = correct_a_year(user)
    wait_until(lambda: years_of(user) == corrected, what="the correction")


def test_on_a_shared_server_a_hosts_correction_changes_no_deck(servers, owner):
    correct_a_year(owner)
    servers.game.stop()
    assert years_of(owner) == {"One": 1971, "Two": 1972, "Three": 1973}


def test_a_stored_deck_that_has_any_mark_counts_as_labelled(start_service, database_url):
    service = start_service("deck", database_url)
    for name, marks in {"labelled": ["yes", "no"], "bare": ["no", "no"]}.items():
        rows = "".join(f"{n},Band,1990,{mark}\n" for n, mark in enumerate(marks))
        call(service, "ImportDeck", ADMIN_TOKEN, deck=name,
             file=f"title,artist,year,explicit\n{rows}".encode())
    service.stop()
    # Back to the schema that knew only of explicit songs.
    query(database_url, """ALTER TABLE deck.songs DROP clean, DROP doubtful, DROP corrected;
                           ALTER TABLE deck.findings DROP lyrics; DROP TABLE deck.drafts,
                             deck.song_figures, deck.reports, deck.recorded_batches;
                           DELETE FROM deck.migrations WHERE number >= 5""")
    service.start()
    clean = {name: [song.title for song in deal_all(service, decks=[name],
                                                    filter={"exclude_explicit": True})]
             for name in ("labelled", "bare")}
    assert clean == {"labelled": ["1"], "bare": []}
