"""Libraries as people keep them: each file gives the right card, or its true cause."""

import shutil
import unicodedata

import pytest

from deck_calls import call, deal_all, songs_of
from harness.apps import unique
from music_files import make_folder, needs_taglib, write_files, write_old_mp3

pytestmark = needs_taglib


@pytest.fixture
def library(stack, cli, tmp_path):
    """Imports a source into one deck. Gives the report, and the songs by title."""
    def run(source=tmp_path, *flags):
        report = cli.json("deck", "import", source, "--name", run.deck, *flags)
        report["skipped"] = {entry["file"]: entry["reason"] for entry in report["skipped"]}
        return report, {song.title: song for song in songs_of(stack.deck, run.deck)}
    run.deck = unique()
    return run


def tagged(title, artist="Mira Holt", date="1990", **tags):
    return {"title": title, "artist": artist, "date": date, **tags}


def test_old_encodings_are_read_or_named(library, cli, tmp_path):
    for encoding, title, artist in (("cp1251", "Ночной паром", "Мира Хольт"),
                                    ("utf-8", "Café Blue", "Renée Holt"),
                                    ("cp1252", "Don’t Wait", "Nuša Björk")):
        write_old_mp3(tmp_path / f"{encoding}.mp3", encoding,
                      {"TIT2": title, "TPE1": artist, "TYER": "1991"})
    assert "Nuša Björk" in cli.run("deck", "import", tmp_path, "--dry-run").stderr
    report, songs = library()
    assert {title: song.artist for title, song in songs.items()} == {
        "Café Blue": "Renée Holt", "Don’t Wait": "Nuša Björk"}
    assert "--encoding" in report["skipped"]["cp1251.mp3"]
    (tmp_path / "cp1252.mp3").unlink()
    report, songs = library(tmp_path, "--encoding", "windows-1251")
    assert songs["Ночной паром"].artist == "Мира Хольт" and report["unchanged"] == 1
    assert "--encoding" in cli.refusal("deck", "import", tmp_path, "--dry-run", "--encoding", "x-y",
                                       status=2)["message"]


def test_lists_of_artists_have_a_main_one_and_names_stay_whole(library, tmp_path):
    lists = ["Mira Holt/Otto Brand", "Mira Holt / Otto Brand", "Mira Holt; Otto Brand",
             "Mira Holt, Otto Brand", "Mira Holt, Otto Brand & Lena Fisk", "Mira Holt feat. AC/DC"]
    names = ["AC/DC", "OWLS/X", "M/A/R/S", "Owl, Lark & Wren", "Holt /\\ Brand"]
    write_files({
        **{tmp_path / f"{n}.flac": tagged(f"Song {n}", artist)
           for n, artist in enumerate(lists + names)},
        tmp_path / "again.flac": tagged("Song 3", "Mira Holt;Otto Brand"),
        tmp_path / "a.flac": tagged("Duet", "Mira Holt & Otto Brand",
                                    ARTISTS="Mira Holt;Otto Brand"),
        tmp_path / "b.flac": tagged("Band", "Old Town, New Road", ARTISTS="Old Town, New Road")})
    report, songs = library()
    assert report["duplicates"] == 1
    assert [songs[f"Song {n}"].main_artist for n in range(11)] == ["Mira Holt"] * 6 + names
    assert (songs["Duet"].main_artist, songs["Band"].main_artist) == (
        "Mira Holt", "Old Town, New Road")


def test_a_year_is_the_oldest_in_any_tag_and_a_compilations_or_an_uploads_is_doubtful(
        library, tmp_path):
    video = {"purl": "https://www.youtube.com/watch?v=aaaaaaaaaaa"}
    write_files({
        tmp_path / "a.flac": tagged("Older", date="1990", ORIGINALDATE="2014"),
        tmp_path / "b.flac": tagged("Plain - 2011 Remaster", date="2011", ORIGINALDATE="1991",
                                    album="Harbour (Remastered)"),
        tmp_path / "c.flac": tagged("Typed", date="2008", ORIGINALDATE="1992",
                                    RELEASETYPE="album; compilation"),
        tmp_path / "d.flac": tagged("Various", date="2006", ORIGINALDATE="1998", COMPILATION="1"),
        tmp_path / "e.opus": tagged("Mira Holt - Clip (Official Video) [HD]", "MiraHoltVEVO",
                                    "20091025", **video),
        tmp_path / "f.opus": tagged("Topical", "Mira Holt - Topic", "20141108", **video,
                                    synopsis="Released on: 1967-03-01"),
        tmp_path / "g.opus": tagged("Turned - Mira Holt", "Mira Holt", "20120101", **video)})
    names = {"TPE1": "Mira Holt"}
    write_old_mp3(tmp_path / "h.mp3", "latin1",
                  {**names, "TIT2": "Rare", "TYER": "2011", "XDOR": "1972-03-04"})
    write_old_mp3(tmp_path / "i.mp3", "latin1", {**names, "TIT2": "Hidden"}, year_v1="1976")
    _, songs = library()
    assert {song.artist for song in songs.values()} == {"Mira Holt"}
    assert {title: (song.year, bool(song.year_doubt)) for title, song in songs.items()} == {
        "Older": (1990, False), "Plain - 2011 Remaster": (1991, False), "Rare": (1972, False),
        "Hidden": (1976, False), "Typed": (1992, True), "Various": (1998, True),
        "Clip": (2009, True), "Topical": (1967, True), "Turned": (2012, True)}


def test_what_is_no_song_gets_no_card_and_what_is_the_systems_is_passed_over(library, tmp_path):
    write_files({
        tmp_path / "track.mp3": {"title": "Track 01", "artist": "Mira Holt"},
        tmp_path / "unknown.mp3": tagged("Night Ferry", "Unknown Artist"),
        tmp_path / "various.mp3": tagged("Mira Holt / Night Ferry", "Various Artists"),
        tmp_path / "talk.mp3": tagged("Episode 12", "Money Talk", genre="Podcast"),
        tmp_path / "Album/whole.flac": tagged("Harbour Lights"),
        tmp_path / "Album/01.flac": tagged("Track Down"),
        tmp_path / "...Once More/01.flac": tagged("Once More"),
        tmp_path / ".Trash-1000/files/old.flac": tagged("Thrown Away"),
        tmp_path / "$RECYCLE.BIN/old.flac": tagged("Thrown Out")})
    (tmp_path / "Album/._01.flac").write_bytes(bytes(4096))
    (tmp_path / "Album/album.cue").write_text(
        'FILE "whole.wav" WAVE\n  TRACK 01 AUDIO\n  TRACK 02 AUDIO\n')
    (tmp_path / "Album/split.cue").write_text('FILE "01.flac" WAVE\n  TRACK 01 AUDIO\n')
    report, songs = library()
    assert sorted(songs) == ["Once More", "Track Down"] and report["files"] == 9
    causes = {"track.mp3": "names no song", "unknown.mp3": "names nobody", "talk.mp3": "podcast",
              "various.mp3": "names nobody", "Album/whole.flac": "CUE", "Album/album.cue": "CUE"}
    assert report["skipped"].keys() == causes.keys()
    assert all(cause in report["skipped"][file] for file, cause in causes.items())


def test_a_playlist_of_another_program_or_computer_finds_its_files(library, tmp_path):
    lines = {"Mira Holt/01 Café.mp3": "../Mira%20Holt/01%20Caf%C3%A9.mp3",
             "Mira Holt/02.mp3": r"D:\Music\MIRA HOLT\02.MP3",
             "Otto Brand/02.mp3": "file:///D:/Music/Otto%20Brand/02.mp3",
             "Otto Brand/100% Sure.mp3": "/Users/ann/Music/Otto Brand/100% Sure.mp3",
             unicodedata.normalize("NFD", "Zoë/01.mp3"): "../Zoë/01.mp3"}
    write_files({tmp_path / path: tagged(f"Song {n}")
                 for n, path in enumerate([*lines, "Lists/01.mp3"])})
    (tmp_path / "Lists/all.m3u8").write_text("\r\n".join([*lines.values(), r"D:\Gone\01.mp3"]))
    report, songs = library(tmp_path / "Lists/all.m3u8")
    assert sorted(songs) == [f"Song {n}" for n in range(5)]
    assert "No such file" in report["skipped"][r"D:\Gone\01.mp3"]


def test_an_earlier_imports_deck_gets_todays_cards_and_keeps_its_clips(library, stack, tmp_path):
    write_files({tmp_path / "a.flac": tagged("Duet", "Mira Holt/Otto Brand", RELEASETYPE="live")})
    [song] = library()[1].values()
    call(stack.deck, "EditSongs", deck=library.deck, edits=[{"from_source": True, "update": {
        "song": {"song_id": song.song_id, "artist": "Mira Holt/Otto Brand"},
        "update_mask": {"paths": ["artist", "year_doubt"]}}}])
    report, songs = library()
    assert report["updated"] == 1 and songs["Duet"] == song
    assert library()[0]["unchanged"] == 1


def test_a_library_that_is_read_in_two_passes_has_each_file_once(
        library, stack, tmp_path):
    make_folder(tmp_path / "songs", 5)
    for album in range(30):
        shutil.copytree(tmp_path / "songs", tmp_path / str(album))
        for number in range(20):
            (tmp_path / f"{album}/{number}.jpg").touch()
    report, songs = library()
    assert (report["files"], report["duplicates"], len(report["not_audio"])) == (755, 150, 600)
    assert len(deal_all(stack.deck, decks=[library.deck])) == len(songs) == 5
