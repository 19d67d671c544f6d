"""The `yearworm deck` commands, but for those that look songs up."""

import csv
import functools
import html.parser
import http.server
import io
import os
import re
import threading
import uuid

import pytest

from harness.programs import BIN_DIR
from harness.qr import scan
from manual import code_blocks, run_script

TRACK = "https://open.spotify.com/track/" + "1aB" * 7 + "z"
PLAYLIST = f"""Title;Artist;Year;Link;Tags
Heroes - 2017 Remaster;David Bowie;2017;;rock
Waterloo;ABBA;1974;{TRACK}?si=abc;pop
Heroes;David Bowie;1977;;rock
Lost;Nobody;;;
1999;Prince;1982;;pop
"""


@pytest.fixture
def name():
    return uuid.uuid4().hex


@pytest.fixture
def imported(cli, name):
    cli.run("deck", "import", "-", "--name", name, stdin=PLAYLIST)
    return name


@pytest.fixture
def web(tmp_path):
    """The URL at which the test's folder is served."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def songs(cli, name):
    exported = cli.lines("deck", "export", name)
    return [{key: value for key, value in song.items() if key != "song_id"} for song in exported]


def years(cli, name):
    return {song["artist"]: song["year"] for song in songs(cli, name)}


def numbered(count):
    return "title,artist,year\n" + "".join(f"Song {n},Band {n},{1960 + n}\n" for n in range(count))


def test_a_file_standard_input_and_a_url_give_the_same_deck(cli, imported, tmp_path, web):
    (tmp_path / "list.csv").write_text(PLAYLIST)
    for source in (tmp_path / "list.csv", f"{web}/list.csv"):
        report = cli.json("deck", "import", source, "--name", f"{imported} 2", "--replace")
        assert (report["imported"], report["duplicates"]) == (3, 1)
        assert [row["row"] for row in report["skipped"]] == [5]
        assert songs(cli, f"{imported} 2") == songs(cli, imported)
    assert years(cli, imported) == {"David Bowie": 1977, "ABBA": 1974, "Prince": 1982}
    assert songs(cli, imported)[1]["qr_payload"] == TRACK


def test_a_dry_run_reports_every_row_with_a_chart_and_saves_nothing(cli, name):
    report = cli.run("deck", "import", "-", "--name", name, "--dry-run", stdin=PLAYLIST).stdout
    assert "5 rows: 3 songs, 1 duplicate, 1 skipped." in report
    assert 'row 5: "Lost" by Nobody' in report
    assert re.search(r"1970s +2 █{40}\n +1980s +1 █{20}\n", report)
    assert cli.refusal("deck", "show", name)["reason"] == "DECK_NOT_FOUND"


def test_a_source_that_gives_no_playlist_gets_its_cause(cli, name, tmp_path, web):
    with open(tmp_path / "huge.csv", "wb") as huge:
        huge.truncate((64 << 20) + 1)
    for source, reason, words in [
            ("spotify:playlist:" + "a" * 22, "PLAYLIST_LINK", "Exportify"),
            (tmp_path / "missing.csv", "FILE_ERROR", "No such file"),
            (tmp_path / "huge.csv", "FILE_TOO_LARGE", "64 MiB"),
            (f"{web}/huge.csv", "FILE_TOO_LARGE", "64 MiB"),
            (f"{web}/missing.csv", "DOWNLOAD_FAILED", "404"),
            (f"{web}/", "DOWNLOAD_FAILED", "web page")]:
        error = cli.refusal("deck", "import", source, "--name", name)
        assert error["reason"] == reason and words in error["message"], error


def test_an_option_settles_two_columns_that_could_be_the_year(cli, name):
    chart = "title,artist,release,year\nA,B,1975,1999\nC,D,1977,1999\n"
    message = cli.refusal("deck", "import", "-", "--name", name, stdin=chart)["message"]
    assert "release" in message and "--year-column" in message
    cli.run("deck", "import", "-", "--name", name, "--year-column", "release", stdin=chart)
    assert years(cli, name) == {"B": 1975, "D": 1977}


def test_songs_are_added_edited_and_removed(cli, name):
    cli.run("deck", "create", name)
    for title, artist in (("Crazy", "Seal"), ("Crazy", "Aerosmith"), ("1999", "Prince")):
        added = cli.json("deck", "add", name, "--title", title, "--artist", artist, "--year", 2000,
                         "--tag", "Pop", "--tag", "party")
    assert cli.refusal("deck", "remove", name, "crazy")["reason"] == "AMBIGUOUS_SONG"
    cli.run("deck", "edit", name, "seal crazy", "--year", 1990, "--tag", "")
    cli.run("deck", "edit", name, "1999", status=2)
    cli.run("deck", "edit", name, "--id", added["song"]["song_id"], "--year", 1982)
    assert "Aerosmith" in cli.run("deck", "remove", name, "aerosmith").stdout
    assert years(cli, name) == {"Seal": 1990, "Prince": 1982}
    for choice in (("--tag", "party"), ("--years", "1980-1989"), ("--search", "prince")):
        assert [song["title"] for song in cli.lines("deck", "show", name, *choice)] == ["1999"]


def test_listing_and_showing_are_open_and_tell_no_song(stack, new_cli, cli, imported):
    guest = new_cli({**stack.client_env, "YEARWORM_ADMIN_TOKEN": None})
    listed = {deck["name"]: deck["song_count"] for deck in guest.json("deck", "list")["decks"]}
    assert listed[imported] == 3
    overview = guest.run("deck", "show", imported).stdout
    assert "pop (2)" in overview and "Waterloo" not in overview
    for command in (("export",), ("delete",), ("show", "--songs")):
        assert guest.refusal("deck", command[0], imported, *command[1:])["reason"] == "BAD_TOKEN"
    cli.run("deck", "delete", imported)
    assert imported not in guest.run("deck", "list").stdout


def test_an_export_imports_unchanged_and_runs_no_formula(cli, imported, tmp_path):
    for title in ("=1+1", "+44", "-M-", "@home", "'Round Midnight", "'=quoted",
                  'Say "a, b"; c', "봄날"):
        cli.run("deck", "add", imported, f"--title={title}", "--artist", f"Tyler, {title} & Co",
                "--year", 1999, "--main-artist", "Tyler", f"--other-title={title} | too",
                "--other-artist", "A; B", "--tag", "=x y", "--preview-source", "deezer:12")
    for name in (imported, "builtin"):
        cli.run("deck", "export", name, "--out", tmp_path / "deck.csv")
        text = (tmp_path / "deck.csv").read_bytes().decode()
        assert text == cli.run("deck", "export", name).stdout
        assert not [cell for row in csv.reader(io.StringIO(text)) for cell in row
                    if cell.startswith(("=", "+", "-", "@"))]
        cli.run("deck", "import", tmp_path / "deck.csv", "--name", f"{imported} 2", "--replace")
        assert songs(cli, f"{imported} 2") == songs(cli, name)


def test_qr_writes_a_png_that_scans_and_an_svg(cli, tmp_path):
    cli.run("deck", "qr", TRACK, "--out", tmp_path / "code.png")
    assert scan(tmp_path / "code.png") == TRACK
    cli.run("deck", "qr", TRACK, "--out", tmp_path / "code.svg")
    assert (tmp_path / "code.svg").read_text().startswith("<svg ")
    cli.run("deck", "qr", TRACK, "--out", tmp_path / "code.gif", status=2)


class Sheets(html.parser.HTMLParser):
    """For each page, what each card holds, by its centre in millimetres."""

    def __init__(self, page):
        super().__init__()
        self.pages, self.card = [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if tag == "section":
            self.pages.append({})
        elif attributes.get("class") == "card":
            corner = re.findall(r"[\d.]+", attributes["style"])
            centre = tuple(round(float(side) + 30, 2) for side in corner)
            self.card = self.pages[-1][centre] = []
        elif tag == "path":
            self.card.append(attributes["d"])

    def handle_data(self, data):
        self.card += [data] if data.strip() else []


@pytest.mark.parametrize("flags, turned", [
    ((), lambda x, y: (210 - x, y)),
    (("--paper", "letter", "--flip", "short"), lambda x, y: (x, 279.4 - y))])
def test_each_printed_answer_lies_behind_its_code(cli, name, tmp_path, flags, turned):
    cli.run("deck", "import", "-", "--name", name, stdin=numbered(13) + "<b>&amp;,</div>,1999\n")
    answers = {}
    for song in songs(cli, name):
        cli.run("deck", "qr", song["qr_payload"], "--out", tmp_path / "code.svg")
        [path] = re.findall(r' d="([^"]*)"', (tmp_path / "code.svg").read_text())
        answers[path] = [song["artist"], str(song["year"]), song["title"]]
    pages = Sheets(cli.run("deck", "cards", name, "--out", "-", "--with-searches",
                           *flags).stdout).pages
    assert [len(page) for page in pages] == [12, 12, 2, 2]
    for front, back in zip(pages[::2], pages[1::2]):
        for centre, [path] in front.items():
            assert back[tuple(round(side, 2) for side in turned(*centre))] == answers.pop(path)


def test_a_year_corrected_at_the_table_is_saved_to_the_deck(cli, name):
    cli.run("deck", "import", "-", "--name", name, stdin=numbered(6))
    before = years(cli, name)
    match = cli.json("match", "create", "--players", "Ann", "--deck", name)["match_id"]
    cli.run("match", "start", match)
    for move in (("place", 0), ("reveal",), ("correct", 1902), ("correct", 1901)):
        view = cli.json("move", match, *move)["match"]
    cli.run("deck", "save-years", match, "--dry-run")
    assert years(cli, name) == before
    assert "-> 1901" in cli.run("deck", "save-years", match).stdout
    assert years(cli, name) == {**before, view["turn"]["result"]["card"]["artist"]: 1901}


def test_a_start_with_too_few_songs_says_how_many_are_needed(cli, imported):
    match = cli.json("match", "create", "--players", "A,B,C,D", "--deck", imported)["match_id"]
    assert "5" in cli.refusal("match", "start", match)["message"]


def test_a_match_mixes_decks_and_filters_them_by_year_and_tag(cli, imported):
    cli.run("deck", "import", "-", "--name", f"{imported} 2",
            stdin="title,artist,year,tags\nWaterloo,Abba,1975,pop\nKiss,Prince,1986,pop\n")
    for choice, size in (((), 4), (("--tag", "pop"), 3), (("--years", "1980-1989"), 2)):
        match = cli.json("match", "create", "--players", "Ann", "--deck", imported,
                         "--deck", f"{imported} 2", *choice)["match_id"]
        # One card starts the timeline, and one is in play.
        assert cli.json("match", "start", match)["match"]["cards_left"] == size - 2


def test_decks_work_with_no_server_running(new_cli):
    alone = new_cli()
    alone.run("deck", "import", "-", "--name", "mine", stdin=PLAYLIST)
    assert len(songs(alone, "mine")) == 3


@pytest.mark.parametrize("heading, made, text", [
    ("Editing songs", "party.csv", "Heroes,David Bowie,1977"),
    ("Printing cards", "eighties.html", "Purple Rain")])
def test_the_manuals_examples_work(cli, tmp_path, heading, made, text):
    [script] = code_blocks("decks.md", heading)
    run_script(script, tmp_path, {**cli.env, "PATH": f"{BIN_DIR}:{os.environ['PATH']}"})
    assert text in (tmp_path / made).read_text()
