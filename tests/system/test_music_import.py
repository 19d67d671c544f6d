"""`yearworm deck import` of a folder of music or an M3U playlist."""

import os
import shutil
import signal
import uuid

import pytest

from deck_calls import call, deal_all, songs_of
from harness.programs import wait_until
from mock_music_services import MockMusicServices
from music_files import fetch, loudness, make_folder, needs_taglib, probe, tags_of, write_files

pytestmark = needs_taglib

COUNTS = ("imported", "updated", "unchanged", "duplicates")


@pytest.fixture
def name():
    return f"music-{uuid.uuid4()}"


@pytest.fixture
def run(cli, name):
    return lambda source, *flags, **options: cli.json("deck", "import", source, "--name", name,
                                                      *flags, **options)


def counts(report):
    assert report["files"] == (sum(report[key] for key in COUNTS) + len(report["skipped"]) +
                               len(report["not_audio"]))
    return {key: report[key] for key in COUNTS if report[key]}


def reasons(report):
    return {entry["file"]: entry["reason"] for entry in report["skipped"]}


def years(stack, name):
    return {song.title: song.year for song in songs_of(stack.deck, name)}


def clips(stack, name):
    return {song.title: fetch(song.qr_payload + "/audio").body
            for song in deal_all(stack.deck, decks=[name])}


def test_every_format_gives_its_original_year_and_a_clip_that_names_nothing(
        stack, run, name, tmp_path):
    def song(title, **tags):
        return {"title": title, "artist": "Björk Quartet", "album": "Secret Album",
                "date": "2011-05-02", **tags}
    # ffmpeg writes no free-form MP4 tag, so a comment of the same length is turned into one.
    free_form = (b"----\0\0\0\x1cmean\0\0\0\0com.apple.iTunes\0\0\0\x18name\0\0\0\0originalyear"
                 b"\0\0\0\x14data\0\0\0\1\0\0\0\0" b"1973")
    comment = "x" * (len(free_form) - 20)
    write_files({tmp_path / "a.mp3": song("Maple", TDOR="1971-03", TSRC="GB-AYE-06-01498"),
                 tmp_path / "b.flac": song("Fir", ORIGINALDATE="1972-01-01", genre="Rock; Soul"),
                 tmp_path / "c.m4a": song("Mulberry", comment=comment),
                 tmp_path / "d.ogg": song("Oak", **{"Original Year": "1974"}),
                 tmp_path / "e.OPUS": song("Olive", ITUNESADVISORY="1", album="Greatest Hits")})
    m4a = (tmp_path / "c.m4a").read_bytes()
    at = m4a.index(b"\xa9cmt")
    (tmp_path / "c.m4a").write_bytes(m4a[:at] + free_form + m4a[at + len(free_form):])

    report = run(tmp_path)
    assert counts(report) == {"imported": 5}
    assert [entry["file"] for entry in report["doubtful_years"]] == ["e.OPUS"]
    assert years(stack, name) == {"Maple": 1971, "Fir": 1972, "Mulberry": 1973, "Oak": 1974,
                                  "Olive": 2011}
    songs = {song.title: song for song in songs_of(stack.deck, name)}
    assert {song.artist for song in songs.values()} == {"Björk Quartet"}
    assert songs["Maple"].isrc == "GBAYE0601498" and songs["Fir"].tags == ["rock", "soul"]
    assert [title for title, song in songs.items() if song.explicit_lyrics] == ["Olive"]
    for title, clip in clips(stack, name).items():
        [stream] = probe(clip)["streams"]
        assert (stream["codec_name"], stream["profile"]) == ("aac", "LC")
        assert clip.index(b"moov") < clip.index(b"mdat")
        for secret in (title + "\0", "Quartet", "Secret", "2011", "\xa9nam"):
            assert secret.encode("latin-1") not in clip
        assert set(probe(clip)["format"]["tags"]) == {"major_brand", "minor_version",
                                                      "compatible_brands"}


def test_clips_start_past_the_intro_at_one_loudness_unless_flags_say_otherwise(
        stack, run, name, tmp_path):
    for number, volume in enumerate((0.02, 6)):
        write_files({tmp_path / f"{number}.flac": tags_of(number)},
                    f"sine=duration=18,volume={volume},adelay=6s")
    run(tmp_path, "--clip-seconds", 4)
    for clip in clips(stack, name).values():
        assert float(probe(clip)["format"]["duration"]) == pytest.approx(4, abs=0.1)
        assert loudness(clip, seconds=2) == pytest.approx(-16, abs=1)

    corrected = songs_of(stack.deck, name)[0]
    call(stack.deck, "UpdateSong", deck=name, song={"song_id": corrected.song_id, "year": 1999})
    assert counts(run(tmp_path, "--clip-seconds", 8, "--clip-start", 2)) == {"updated": 2}
    clip = clips(stack, name)[corrected.title]
    assert float(probe(clip)["format"]["duration"]) == pytest.approx(8, abs=0.1)
    assert loudness(clip, seconds=3) == -70 and loudness(clip) > -20
    assert years(stack, name)[corrected.title] == 1999


def test_every_file_is_accounted_for_whatever_its_name_or_state(stack, cli, run, name, tmp_path):
    odd = ["-i.mp3", "concat:a|b.flac", "two\nlines\x1b[31m.ogg", os.fsdecode(b"caf\xe9.m4a"),
           "$(echo) %d 'x'/deep/song.opus"]
    write_files({**{tmp_path / file: tags_of(number) for number, file in enumerate(odd)},
                 tmp_path / "wrong.flac": tags_of(5), tmp_path / "untagged.mp3": {},
                 tmp_path / "no year\n.flac": {"title": "When", "artist": "Who", "date": "0000"},
                 tmp_path / "long.ogg": {**tags_of(6), "title": "x" * 5000},
                 tmp_path / "cut.flac": tags_of(7)})
    (tmp_path / "wrong.flac").rename(tmp_path / "really flac.mp3")
    os.truncate(tmp_path / "cut.flac", 12_000)
    (tmp_path / os.fsdecode(b"empty\xff.mp3")).touch()
    (tmp_path / "list.mp3").write_text("ffconcat version 1.0\nfile untagged.mp3\n")
    (tmp_path / "cover.jpg").write_bytes(b"\xff\xd8")
    (tmp_path / "broken.mp3").symlink_to("nowhere")
    (tmp_path / "circle").symlink_to(".")
    os.mkfifo(tmp_path / "pipe.mp3")

    report = run(tmp_path)
    assert counts(report) == {"imported": 6} and report["files"] == 15
    assert sorted(years(stack, name)) == [f"Serenade {number}" for number in range(6)]
    expected = {"untagged.mp3": "no title", "no year\n.flac": "--look-up", "long.ogg": "longer",
                "cut.flac": "", "empty\ufffd.mp3": "damaged", "list.mp3": "damaged",
                "broken.mp3": "No such file", "pipe.mp3": "not an ordinary file"}
    assert reasons(report).keys() == expected.keys()
    assert all(expected[file] in reason for file, reason in reasons(report).items())

    text = cli.run("deck", "import", tmp_path, "--name", name)
    assert "Read 15 of 15 files" in text.stderr
    assert "6 unchanged, 0 duplicates, 8 skipped, 1 not audio" in text.stdout
    assert "  no year\\x0a.flac: " in text.stdout and "  empty\\xff.mp3: " in text.stdout


def test_a_second_run_handles_only_what_changed(stack, run, name, tmp_path):
    make_folder(tmp_path, 4)
    assert counts(run(tmp_path)) == {"imported": 4}
    before = {song.title: song for song in songs_of(stack.deck, name)}
    revision = call(stack.deck, "GetDeck", deck=name).deck.revision_id
    assert counts(run(tmp_path)) == {"unchanged": 4}
    assert call(stack.deck, "GetDeck", deck=name).deck.revision_id == revision

    (tmp_path / "0.mp3").rename(tmp_path / "moved.mp3")
    (tmp_path / "2.m4a").unlink()
    write_files({tmp_path / "1.flac": {**tags_of(1), "title": "Retitled", "date": "1980"},
                 tmp_path / "new.ogg": tags_of(9)})
    assert counts(run(tmp_path, "--dry-run")) == {"imported": 1, "updated": 1, "unchanged": 2}
    assert call(stack.deck, "GetDeck", deck=name).deck.revision_id == revision
    report = run(tmp_path)
    assert counts(report) == {"imported": 1, "updated": 1, "unchanged": 2}
    assert report["songs_without_file"] == 1
    after = {song.title: song for song in songs_of(stack.deck, name)}
    assert after["Retitled"].song_id == before["Serenade 1"].song_id
    assert [after[f"Serenade {n}"] == before[f"Serenade {n}"] for n in (0, 2, 3)] == [True] * 3

    assert run(tmp_path, "--replace")["songs_removed"] == 1
    assert years(stack, name) == {"Serenade 0": 1950, "Retitled": 1980, "Serenade 3": 1953,
                                  "Serenade 9": 1959}


@pytest.mark.parametrize("order", ["old new copy", "new copy old"])
def test_a_song_in_several_files_gets_one_card_with_the_oldest_year(stack, run, name, tmp_path,
                                                                    order):
    write_files({tmp_path / "old.mp3": tags_of(1),
                 tmp_path / "new.mp3": {**tags_of(1), "title": "Serenade 1 - 2009 Remaster",
                                        "date": "2009"}})
    shutil.copy(tmp_path / "new.mp3", tmp_path / "copy.mp3")
    playlist = tmp_path / "list.m3u"
    playlist.write_text("".join(f"{file}.mp3\n" for file in order.split()))
    assert counts(run(playlist)) == {"imported": 1, "duplicates": 2}
    assert counts(run(playlist, "--replace")) == {"unchanged": 1, "duplicates": 2}
    assert years(stack, name) == {"Serenade 1": 1951}


def test_an_import_goes_on_after_ctrl_c(stack, cli, run, name, tmp_path):
    make_folder(tmp_path, 17, "sine=duration=1")
    # On one core, a batch has 16 files and runs ffmpeg twice. The second is never finished.
    cli.prefix = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    slow = tmp_path.with_name(name) / "ffmpeg"
    slow.parent.mkdir()
    slow.write_text(f'#!/bin/sh\necho >>"$0.runs"\n'
                    f'[ $(wc -l <"$0.runs") -gt 3 ] && exec sleep 60\n'
                    f'exec {shutil.which("ffmpeg")} "$@"\n')
    slow.chmod(0o755)
    first = cli.start("deck", "import", tmp_path, "--name", name,
                      env={"PATH": f"{slow.parent}:{os.environ['PATH']}"})
    runs = slow.with_suffix(".runs")
    wait_until(lambda: runs.exists() and len(runs.read_text()) == 4, 60, "the second batch")
    assert first.stop(signal.SIGINT) == -signal.SIGINT
    assert len(years(stack, name)) == 16
    assert counts(run(tmp_path)) == {"imported": 1, "unchanged": 16}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_playlist_names_files_in_any_usual_way(cli, tmp_path, encoding):
    write_files({tmp_path / file: tags_of(number) for number, file in enumerate(
        ["lists/near.mp3", "Café/é 1.flac", "Café/é 2.ogg", "far.mp3", "unlisted.mp3"])})
    playlist = tmp_path / "lists/party.M3U8"
    playlist.write_bytes("\r\n".join([
        "#EXTM3U", "#EXTINF:3,Someone - Something", "near.mp3", "", "..\\Café\\é 1.flac",
        (tmp_path / "Café/é 2.ogg").as_uri(), str(tmp_path / "far.mp3"), "gone.mp3",
        "http://127.0.0.1:1/radio.mp3"]).encode(encoding))
    report = cli.json("deck", "import", playlist, "--dry-run")
    assert counts(report) == {"imported": 4}
    assert list(reasons(report)) == ["gone.mp3", "http://127.0.0.1:1/radio.mp3"]


def test_without_ffmpeg_the_message_says_how_to_install_it(cli, name, tmp_path):
    refusal = cli.refusal("deck", "import", tmp_path, "--name", name, env={"PATH": str(tmp_path)})
    assert refusal["reason"] == "FFMPEG_MISSING" and "apt install ffmpeg" in refusal["message"]


def test_another_kind_of_deck_takes_files_only_when_asked_and_no_files_never_empty_it(
        stack, cli, run, name, tmp_path):
    cli.run("deck", "import", "-", "--name", name,
            stdin="title,artist,year\nSerenade 0,Orchestra 0,1940\nOther,Band,1990\n")
    empty = cli.run("deck", "import", tmp_path, "--name", name, "--replace", status=1)
    assert "nothing was changed" in empty.stderr
    make_folder(tmp_path, 1)
    assert run(tmp_path, status=1)["error"]["reason"] == "DECK_EXISTS"
    assert counts(run(tmp_path, "--add")) == {"updated": 1}
    assert [(song.year, bool(song.clip_id)) for song in songs_of(stack.deck, name)] == [
        (1940, True), (1990, False)]


def test_a_look_up_finds_the_years_that_tags_lack(start_service, database_url, new_cli, cleanup,
                                                  tmp_path):
    music = cleanup.enter_context(MockMusicServices())
    music.add_song("Known", "Band", 1984)
    deck = start_service("deck", database_url, env=music.env())
    cli = new_cli({"YEARWORM_DECK_SERVER": deck.address,
                   "YEARWORM_ADMIN_TOKEN": deck.env["YEARWORM_ADMIN_TOKEN"]})
    write_files({tmp_path / f"{title}.mp3": {"title": title, "artist": "Band"}
                 for title in ("Known", "Obscure")})
    report = cli.json("deck", "import", tmp_path, "--name", "mine", "--look-up")
    assert "know none" in reasons(report)["Obscure.mp3"]
    assert [(song.title, song.year) for song in songs_of(deck, "mine")] == [("Known", 1984)]
    assert counts(cli.json("deck", "import", tmp_path, "--name", "mine")) == {"unchanged": 1}
