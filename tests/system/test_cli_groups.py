"""Groups by command line: no repeats, standings, and the secrets that a home keeps for them."""

import pytest

from harness.script_match import ScriptMatch

SIX = ("Ann", "Bo", "Cy", "Di", "Ed", "Flo")
TURN = "place 0\nreveal\nnext\n"


def songs_shown(cli, match_id):
    """Every card that the match has turned face up, in order."""
    cards = [event.get("starter_dealt") or event.get("card_revealed", {}).get("result")
             for update in cli.lines("match", "history", match_id) for event in update["events"]]
    return [(shown["card"]["title"], shown["card"]["artist"]) for shown in cards if shown]


def evening(cli, turns, *flags):
    script = TURN * (turns - 1) + "place 0\nreveal\nfinish\n"
    match = cli.lines("play", *SIX, "--target", 50, *flags, stdin=script)[-1]["match"]
    assert match["finished"]
    return songs_shown(cli, match["match_id"])


def test_six_players_hear_the_whole_built_in_deck_before_any_song_comes_again(cli):
    size = cli.json("deck", "show", "builtin")["deck"]["song_count"]
    heard = []
    while len(heard) < size + 6:
        heard += evening(cli, 60)
    assert len(set(heard[:size])) == size
    assert set(heard[size:size + 6]) <= set(heard[:size // 2 + 1])


@pytest.mark.usefixtures("known_deck")
def test_a_group_can_forget_and_other_groups_and_homes_have_their_own_memory(cli, new_cli, stack):
    def starters(user, *flags):
        """Twenty of the deck's hundred songs."""
        match = ScriptMatch(user, ",".join(f"Player {letter}" for letter in "abcdefghijklmnopqrst"),
                            *flags)
        match.move("finish")
        return set(songs_shown(user, match.id))

    def repeats(user, *flags):
        return bool((starters(user, *flags) | starters(user, *flags)) & heard)

    first = starters(cli, "--group", "fridays")
    heard = first.union(*(starters(cli, "--group", "fridays") for _ in range(2)))
    assert len(heard) == 60
    assert repeats(cli) and repeats(cli, "--group", "sundays")
    assert repeats(new_cli(stack.client_env), "--group", "fridays")
    assert cli.json("group", "forget", "fridays") == {}
    # Had it remembered, these would be the songs left, and then those of its first match.
    assert set().union(*(starters(cli, "--group", "fridays") for _ in range(2))) & (heard - first)


def test_play_keeps_standings_in_the_group_home_unless_told_otherwise(cli):
    for flags in ([], [], ["--no-group"], ["--group", "fridays"]):
        cli.run("play", "Ann", "Bo", "--starting-tokens", 3, *flags, stdin="buy\nfinish\n")
    standings = cli.lines("group", "standings")
    assert [(row["name"], row["matches"], row["wins"]) for row in standings] == [
        ("Ann", 2, 2), ("Bo", 2, 0)]
    assert cli.run("group", "standings").stdout.splitlines()[1].split()[:2] == ["2", "2"]
    assert [match["finished"] for match in cli.lines("match", "list", "--group", "home")] == [
        True, True]

    cli.run("group", "clear-standings")
    assert cli.lines("group", "standings") == []
    assert [row["matches"] for row in cli.lines("group", "standings", "fridays")] == [1, 1]


def test_a_mistyped_group_is_told_the_right_names_and_is_not_made(cli):
    cli.run("match", "create", "--group", "fridays")
    before = (cli.home / "groups").read_text()
    error = cli.refusal("group", "forget", "friday")
    assert error["reason"] == "GROUP_NOT_FOUND" and '"fridays"' in error["message"]
    listed = cli.run("match", "list", "--group", "friday", "--json")
    assert listed.stdout == "" and '"fridays"' in listed.stderr
    assert (cli.home / "groups").read_text() == before
    assert (cli.home / "groups").stat().st_mode & 0o077 == 0


def test_a_key_that_the_server_has_no_use_for_leaves_the_group_as_it_is(cli):
    stray = {"YEARWORM_APP_KEY": "a-key-for-some-other-server"}
    ids = [cli.json("match", "create", "--group", "fridays", env=env)["match_id"]
           for env in (stray, None)]
    for env in (stray, None):
        listed = cli.lines("match", "list", "--group", "fridays", env=env)
        assert [match["match_id"] for match in listed] == ids[::-1]
