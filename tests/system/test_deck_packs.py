"""`yearworm deck packs` and `deck install`, with made-up packs on a loopback server."""

import re

import pytest

from deck_calls import deal_all, songs_of
from harness.apps import unique
from pack_mirror import CREDIT, LICENCE, PackMirror, song


@pytest.fixture
def mirror(tmp_path):
    with PackMirror(tmp_path) as served:
        yield served


@pytest.fixture
def user(stack, new_cli, mirror):
    return new_cli({**stack.client_env, **mirror.env})


@pytest.fixture
def two(mirror):
    """The names of two packs, which share two songs and disagree on the year of one."""
    first, second = f"a-{unique()}", f"b-{unique()}"
    mirror.add(f"{first}.json", [song("Night Ferry", 1981), song("Slow River", 1985),
                                 song("Glass Garden", 1990)])
    mirror.add(f"community/{second}.json", [song("Night Ferry - 2011 Remaster", 1979),
                                            song("Slow River", 1985)])
    return first, second


def decks_among(user, names):
    return {deck["name"]: deck for deck in user.json("deck", "list")["decks"]
            if deck["name"] in names}


def test_the_packs_are_listed_with_their_credit_and_licence_without_starting_a_server(new_cli):
    user = new_cli()
    packs = user.lines("deck", "packs")
    assert len({pack["name"] for pack in packs}) == len(packs) == 55
    assert all(pack["songs"] > 0 and pack["about"] and "MIT" in pack["licence"] for pack in packs)
    text = user.run("deck", "packs").stdout
    assert re.search(r"^yacht-rock +100 ", text, re.M) and "Beatify" in text and "MIT" in text
    assert "Try yacht-rock" in user.refusal("deck", "install", "yacht")["message"]
    assert not (user.home / "database").exists()


def test_installing_shows_progress_credit_licence_and_the_songs_with_different_years(user, two):
    first, second = two
    done = user.run("deck", "install", first, second.upper(), first)
    assert f"Downloading 2 of 2: {second}" in done.stderr
    assert CREDIT in done.stdout and LICENCE in done.stdout
    assert f'"Night Ferry" by Mira Holt: 1979 in {second}, 1981 in {first}' in done.stdout
    assert "Slow River" not in done.stdout
    songs = user.lines("deck", "export", first)
    assert [(s["title"], s["year"], s["other_artists"]) for s in songs] == [
        ("Night Ferry", 1981, []), ("Slow River", 1985, []), ("Glass Garden", 1990, [])]


def test_a_pack_is_also_compared_with_those_installed_earlier(user, two):
    first, second = two
    assert user.json("deck", "install", first)["different_years"] == []
    line = user.json("deck", "install", second)
    assert (line["name"], line["songs"], line["report"]["imported"]) == (second, 2, 2)
    [disputed] = line["different_years"]
    assert disputed["years"] == [{"pack": second, "year": 1979}, {"pack": first, "year": 1981}]


def test_installing_again_downloads_nothing_and_keeps_edits_unless_told_to_replace(
        user, mirror, two):
    user.run("deck", "install", "--all")
    user.run("deck", "remove", two[0], "glass garden")
    before, asked = decks_among(user, two), len(mirror.requests)
    assert [line["report"] for line in user.lines("deck", "install", "--all")] == [None, None]
    assert (decks_among(user, two), len(mirror.requests)) == (before, asked)
    assert user.json("deck", "install", two[0], "--replace")["songs"] == 3


@pytest.mark.parametrize("fault, reason", [
    ("changed", "PACK_CHANGED"), ("short", "PACK_CHANGED"), ("cut off", "DOWNLOAD_FAILED"),
    ("missing", "DOWNLOAD_FAILED")])
def test_one_bad_download_installs_no_pack_at_all(user, mirror, two, fault, reason):
    path = f"community/{two[1]}.json"
    good = mirror.files.pop(path)
    if fault != "missing":
        mirror.files[path] = {"changed": good.replace(b"1979", b"1978"), "short": good[:-1],
                              "cut off": good}[fault]
    if fault == "cut off":
        mirror.cut_off.add(path)
    refusal = user.refusal("deck", "install", "--all")
    assert refusal["reason"] == reason
    assert two[1] in refusal["message"] and "Nothing was installed" in refusal["message"]
    assert decks_among(user, two) == {}


def test_a_mirror_stands_in_for_the_source_and_is_held_to_the_projects_checksums(cli, mirror):
    mirror.add("community/yacht-rock.json", [song("Night Ferry", 1981)])
    refusal = cli.refusal("deck", "install", "yacht-rock", "--from", mirror.url + "/")
    assert refusal["reason"] == "PACK_CHANGED"
    assert mirror.requests == ["community/yacht-rock.json"]


def test_a_folder_can_be_the_mirror(user, mirror, two, tmp_path):
    (tmp_path / f"{two[0]}.json").write_bytes(mirror.files[f"{two[0]}.json"])
    assert user.json("deck", "install", two[0], "--from", tmp_path)["songs"] == 3
    assert mirror.requests == []


def test_a_wrong_name_or_list_is_refused_before_any_download(user, mirror, two):
    assert user.refusal("deck", "install", two[0], "polka")["reason"] == "PACK_NOT_FOUND"
    user.run("deck", "install", status=2)
    user.run("deck", "install", two[0], "--all", status=2)
    with mirror.list.open("a") as lines:
        lines.write("pack\tpolka.json\tmany\n")
    assert "Line 6" in user.refusal("deck", "install", "--all")["message"]
    assert mirror.requests == []


def test_sixty_packs_are_dealt_as_one_mix_with_a_shared_song_at_its_most_common_year(
        start_stack, new_cli, mirror):
    stack = start_stack()
    names = [f"pack-{number}" for number in range(60)]
    for number, name in enumerate(names):
        mirror.add(f"{name}.json", [song(f"Song {number}", 1990),
                                    song("Shared", min(1950 + number, 1999))])
    new_cli({**stack.client_env, **mirror.env}).run("deck", "install", "--all")
    dealt = deal_all(stack.deck, decks=names)
    assert len(dealt) == 61
    assert [card.year for card in dealt if card.title == "Shared"] == [1999]


def test_a_mix_has_one_card_for_a_song_and_none_whose_link_is_anothers(stack, user, mirror):
    def linked(title, year, track, artist="Mira Holt"):
        return {**song(title, year, artist), "uri": "spotify:track:" + track * 22}
    first, second = f"a-{unique()}", f"b-{unique()}"
    mirror.add(f"{first}.json", [
        linked("Mambo Ferry", 1999, "a"), linked("Tick Tock", 2009, "b", "Mi$a"),
        linked("Here Without", 2003, "c"), linked("Without", 1994, "c", "Otto Brand"),
        linked("Hero Street", 2001, "d"), song("Main Title (Sharks)", 1975)])
    mirror.add(f"{second}.json", [
        linked("Mambo Ferry (a Little Bit)", 1999, "e", "Mira Holt & Otto Brand"),
        linked("Tick Tock", 2009, "b", "Misha"), linked("Without", 1994, "f", "Otto Brand"),
        linked("Another Hero", 1985, "d", "Lena Fisk"), song("Main Title (Stars)", 1977)])
    user.run("deck", "install", second, first)

    def dealt(*decks):
        return {each.title: each.qr_payload[-1] for each in deal_all(stack.deck, decks=decks)}
    assert sorted(dealt(first)) == ["Hero Street", "Main Title (Sharks)", "Mambo Ferry",
                                    "Tick Tock"]
    mix = deal_all(stack.deck, decks=[first, second])
    assert sorted(each.title for each in mix) == [
        "Main Title (Sharks)", "Main Title (Stars)", "Mambo Ferry", "Tick Tock", "Without"]
    assert dealt(first, second)["Without"] == "f"

    # Only a link settles such a doubt.
    assert "2 songs" in user.run("deck", "accept", first).stdout and len(dealt(first)) == 4
    [held] = songs_of(stack.deck, first, query="Here Without")
    user.run("deck", "edit", first, "--id", held.song_id, "--link", "spotify:track:" + "g" * 22)
    assert dealt(first)["Here Without"] == "g"


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_name_that_one_pack_cut_short_is_made_whole_by_another(stack, user, mirror, order):
    names = f"a-{unique()}", f"b-{unique()}"
    mirror.add(f"{names[0]}.json", [song("Autumn", 1978, "Owl"), song("Wonderland", 1979, "Owl"),
                                    song("Joy", 1982, "Al"), song("Alone", 1983, "Al")])
    mirror.add(f"{names[1]}.json", [song("Autumn", 1978, "Owl, Lark & Wren"),
                                    song("Joy", 1982, "Al And Mina"),
                                    song("Alone", 2010, "Al & Bo")])
    for index in order:
        user.run("deck", "install", names[index])
    assert {each.title: [each.artist, *each.other_artists]
            for each in deal_all(stack.deck, decks=names[:1])} == {
        "Autumn": ["Owl, Lark & Wren"], "Wonderland": ["Owl, Lark & Wren"],
        "Joy": ["Al", "Al And Mina"], "Alone": ["Al"]}
