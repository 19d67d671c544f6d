"""How a match begins in the terminal: teams, the saved match, children's songs and packs."""

import pytest

from harness import api
from pack_mirror import PackMirror, song
from play_fixtures import *  # noqa: F401,F403
from play_terminal import ENTER


def seats_of(view):
    return {player["name"]: [member["name"] for member in player["members"]]
            for player in view["players"]}


def saved_view(cli):
    [newest, *_] = cli.lines("match", "list", "--saved")
    return cli.json("match", "show", newest["match_id"])["match"]


def test_two_teams_share_a_terminal(play, cli):
    terminal = play("Gran", "--team", "Kids=Ann,Bo", "--team", "Parents=Cy, Di", "--first", "Kids")
    terminal.see("Kids, when")
    assert seats_of(saved_view(cli)) == {"Gran": [], "Kids": ["Ann", "Bo"], "Parents": ["Cy", "Di"]}
    terminal.press("0", then="place it here")
    terminal.press(ENTER)
    terminal.reveal()
    terminal.go_on(then="Parents, when")


def test_several_teams_are_never_made_one_in_silence(cli):
    teams = ("--team", "Kids", "--team", "Parents")
    created = cli.json("match", "create", *teams)
    assert seats_of(created["match"]) == {"Kids": [], "Parents": []}
    for command in (("play", "Ann", "Bo"), ("match", "create", "--players", "Ann,Bo"),
                    ("match", "join", created["join_code"], "--name", "Cy")):
        assert "who is in which team" in cli.refusal(*command, *teams, status=2)["message"]


@pytest.mark.parametrize("names, teams, reason", [
    ("Ann Bo", ["Owls"], "BAD_NAME"), ("Ann ann", ["Owls", "Cats"], "NAME_TAKEN"),
    ("Ann Bo", ["", "Ann"], "NAME_TAKEN"), ("Ann Bo", ["Owls", "OWLS"], "NAME_TAKEN"),
    (" ".join("ABCDEFGHJKM"), ["Owls"] * 11, "TEAM_FULL"),
    (" ".join(f"P{n}x" for n in range(21)), [""] * 21, "MATCH_FULL")])
def test_the_teams_of_a_new_match_keep_the_rules_of_names_and_seats(stack, names, teams, reason):
    with api.refused(reason):
        stack.game.stub.CreateMatch(
            api.game.CreateMatchRequest(player_names=names.split(), player_teams=teams))


def test_a_refused_play_leaves_no_lobby(new_cli, start_stack):
    stack = start_stack()
    for env, left in ((stack.client_env, []),
                      ({**stack.client_env, "YEARWORM_ADMIN_TOKEN": None}, [True])):
        cli = new_cli(env)
        assert cli.refusal("play", "Ann", "--years", "1700-1800")["reason"] == "DECK_TOO_SMALL"
        assert cli.lines("match", "list", "--saved") == []
        listed = new_cli(stack.client_env).lines("admin", "list")
        assert [match["finished"] for match in listed] == left


def test_the_questions_offer_teams_childrens_songs_and_then_the_saved_match(play, cli):
    terminal = play()
    terminal.see("Kids = Ann, Bo")
    assert "resume" not in terminal.text
    terminal.press(f"Kids = Ann, Bo{ENTER}Gran{ENTER * 4}", then="1 Kids +2 Gran")
    terminal.press(ENTER, then="fit for children")
    terminal.press(f"kids{ENTER * 2}", then="Kids, when")
    view = saved_view(cli)
    assert seats_of(view) == {"Kids": ["Ann", "Bo"], "Gran": []}
    assert view["settings"]["tags"] == ["family-friendly"]
    terminal.quit()

    terminal = play()
    terminal.see("saved match of Kids, Gran")
    terminal.press(f"resume{ENTER}", then="Kids, when")
    assert saved_view(cli)["match_id"] == view["match_id"]


def test_the_packs_come_a_screen_at_a_time_and_take_names_with_spaces_between(play, cli, tmp_path):
    with PackMirror(tmp_path) as mirror:
        for number in range(55):
            mirror.add(f"pack-{number:02}.json", [song(f"Tune {number} {n}", 1970 + n)
                                                  for n in range(3)])
        terminal = play("--mode", "chill", "--target", 3, rows=24, columns=80, env=mirror.env)
        terminal.see("Player 1")
        terminal.press(f"Ann{ENTER * 2}", then="Which songs")
        terminal.press(f"packs{ENTER}", then=r"pack-33[\s\S]*Type more")
        assert "pack-00" in terminal.text
        terminal.press(f"more{ENTER}", then="pack-54")
        terminal.press(f"pack-07 pack-54, builtin{ENTER * 2}", then="Ann, when")
    assert sorted(saved_view(cli)["settings"]["decks"]) == ["builtin", "pack-07", "pack-54"]


def test_a_shared_terminal_is_not_shown_a_single_players_guess(cli):
    match = cli.json("match", "create", "--players", "Ann,Bo")["match_id"]
    cli.run("match", "start", match)
    cli.run("move", match, "guess", "--title", "Her secret")
    assert "secret" not in str(cli.json("match", "show", match))
    assert "secret" not in str(cli.start("match", "watch", match, "--json").read_json())
