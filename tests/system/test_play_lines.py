"""`yearworm play` with pipes: plain lines out, and the words of `yearworm move` in."""

import re

import pytest

from harness.programs import read_line


def test_a_script_plays_to_the_end_in_plain_text(cli):
    script = 'skip\nplace 0\nchallenge 1\nreveal\nnext\nbuy\nnext\nfinish\n'
    done = cli.run("play", "Ann", "Bo", "--starting-tokens", 4, stdin=script)
    assert done.stderr == ""
    assert "\x1b" not in done.stdout
    assert len(re.findall(r"Listen: https://open.spotify.com/track/\w{22}\n", done.stdout)) == 4
    assert re.search(r"Bo: \d cards, 0 tokens", done.stdout)
    assert re.search(r"Ann: \d cards?, 3 tokens", done.stdout)


def test_bad_lines_are_explained_and_the_end_of_input_leaves_a_match_to_resume(cli):
    done = cli.run("play", "Ann", stdin=b"dance\nplace x\nplace 9\n\xff\nplace 1\r\n")
    assert len(done.stderr.splitlines()) == 4
    assert "yearworm play --resume" in done.stdout
    [resumed] = cli.lines("play", "--resume")
    assert (resumed["match"]["turn"]["slot"], resumed["match"]["version"]) == (1, 3)


def test_the_questions_and_the_moves_can_come_down_one_pipe(cli):
    updates = cli.lines("play", stdin="Ann\nBo\n\n3\n7\nBo\nfinish")
    match = updates[-1]["match"]
    assert match["finished"] and match["active_seat"] == 1
    assert (match["settings"]["mode"], match["settings"]["target"]) == ("MODE_PRO", 7)


def test_a_script_waits_for_the_bots(cli):
    done = cli.run("play", "Ann", "--bots", 2, "--json", stdin="place 0\nreveal\nnext\n" * 3)
    assert '"error"' not in done.stdout
    assert cli.json("play", "--resume")["match"]["turn"]["number"] in (8, 9)


def test_a_script_waits_out_the_challenge_window(cli):
    updates = cli.lines("play", "Ann", "Bo", "--challenge-window-seconds", 1,
                        stdin="place 0\nreveal\n")
    assert updates[-1]["match"]["phase"] == "PHASE_RESULT"


@pytest.mark.parametrize("mode", ["original", "chill", "pro", "quick-fire", "expert"])
def test_bots_alone_finish_a_match_without_input(cli, mode):
    updates = cli.lines("play", "--bots", 4, "--mode", mode, "--target", 5)
    assert updates[-1]["match"]["finished"] and updates[-1]["match"]["winner_seats"]
    versions = [update["version"] for update in updates]
    assert versions == list(range(versions[0], versions[-1] + 1))


@pytest.mark.parametrize("mode", ["pro", "expert", "co-op"])
def test_t9_bots_that_may_read_the_deck_win_cards_by_name_and_the_table_is_told(cli, mode):
    arguments = ("play", "--bots", 2, "--bot-level", "hard", "--mode", mode, "--starting-tokens", 2,
                 "--target", 4, "--seed", 1)
    text = cli.run(*arguments).stdout
    assert "each knows 70% of its songs" in text and "keeps the card" in text
    assert re.search(r'named ".*: right', text)


def test_bots_know_more_at_each_level_and_nothing_without_a_credential(cli, new_cli, stack):
    def names_given(user, level):
        text = user.run("play", "--bots", 1, "--bot-level", level, "--target", 50, "--rounds", 40,
                        "--seed", 1).stdout
        return text.count("names the song")
    assert 0 < names_given(cli, "easy") < names_given(cli, "medium") < names_given(cli, "hard") < 40
    assert names_given(new_cli({**stack.client_env, "YEARWORM_ADMIN_TOKEN": None}), "hard") == 0


def test_a_script_takes_back_passes_over_and_names_a_year(cli):
    script = "buy\ntake-back\npass-over\nplace 0\nguess --title X --year 1066\nreveal\n"
    done = cli.run("play", "Ann", "Bo", "--mode", "expert", stdin=script)
    assert done.stderr == ""
    for words in ("takes back Ann's turn", "Ann is passed over", "The year 1066 is wrong"):
        assert words in done.stdout


def test_bots_from_two_terminals_finish_an_online_match(cli, new_cli, stack):
    host = cli.start("play", "--bots", 2, "--online", "--target", 3, "--json")
    code = host.read_json()["match"]["join_code"]
    guest = new_cli(stack.client_env).start("play", "--join", code, "--bots", 2)
    assert len(host.read_json()["match"]["players"]) == 4
    host.process.stdin.write(b"start\n")
    while not host.read_json()["match"]["finished"]:
        pass
    assert re.search("wins the match|share the win", "".join(
        iter(lambda: read_line(guest.process.stdout), "")))


def test_a_search_link_is_never_printed(cli):
    cli.run("deck", "import", "-", "--name", "unlinked",
            stdin="title,artist,year\nAlpha,One,1970\nOmega,Two,1980\n")
    text = cli.run("play", "Ann", "--deck", "unlinked", stdin="show\n").stdout
    assert "/clip/song/" in text and "spotify" not in text
    assert ("Alpha" in text) + ("Omega" in text) == 1


@pytest.mark.parametrize("arguments, status, words", [
    ((), 2, "needs players"),
    (("--resume",), 1, "no match to resume"),
    (("Ann", "--resume"), 2, "--resume"),
    (("Ann", "--join", "AAAA-AAAA", "--mode", "pro"), 2, "host chooses"),
    (("Ann", "--watch"), 2, "--join CODE --watch"),
    (("Ann", "--join", "AAAA-AAAA"), 1, "code"),
    (("Ann", "ann"), 1, "name"),
    (("Ann", "--deck", "nowhere"), 1, "nowhere"),
])
def test_a_match_that_cannot_begin_gets_one_sentence(cli, arguments, status, words):
    [sentence] = cli.run("play", *arguments, status=status).stderr.splitlines()
    assert words in sentence
