"""Rule N9: a guess that is another name of the match's decks is no typo."""

import pytest

from harness.apps import unique


@pytest.mark.parametrize("mode", [(), ("--together",)])
def test_forgiven_typos_do_not_include_another_song_of_the_decks(cli, mode):
    played, other = unique(), unique()
    cli.run("deck", "import", "-", "--name", played, stdin="title,artist,year\n" + "".join(
        f"Night Ferry ({chr(65 + n) * 9}),Johnny Bash,{1950 + 2 * n}\n" for n in range(26)))
    # The filter keeps this song from being dealt.
    cli.run("deck", "import", "-", "--name", other,
            stdin="title,artist,year\nNight Fairy - Live Version,Johnny Dash,1920\n")

    def verdicts(title, artist):
        match = cli.json("match", "create", "--players", "Ann", "--deck", played, "--deck", other,
                         "--years", "1950-", "--forgive-typos", *mode)["match_id"]
        started = cli.run("match", "start", match, "--json").stdout
        assert "dash" not in started.lower()
        cli.run("move", match, "play", status=None)
        cli.run("move", match, "guess", "--title", title, "--artist", artist)
        cli.run("move", match, "place", 0)
        cli.run("move", match, "reveal", status=None)
        shown = cli.run("match", "show", match, "--json").stdout
        return {each for each in ("NEAR_MISS", "WRONG") if f"VERDICT_{each}" in shown}
    assert verdicts("Night Ferri", "Jonny Bash") == {"NEAR_MISS"}
    assert verdicts("Night Fairy", "Johnny Dash") == {"WRONG"}
