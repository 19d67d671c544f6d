"""Teams, the newer modes, take-backs and presence, through the command line."""

from harness.programs import wait_until
from play_fixtures import *  # noqa: F401,F403


def test_thirty_people_in_six_teams_finish_a_match(cli, songs):
    lobby = cli.json("match", "create", "--target", 3, "--challenge-window-seconds", 0)
    match_id, teams = lobby["match_id"], [f"Team {letter}" for letter in "ABCDEF"]
    for number in range(30):
        cli.run("match", "join", lobby["join_code"], "--name", f"Guest {number}",
                "--team", teams[number % 6])
    view = cli.json("match", "start", match_id)["match"]
    assert [len(team["members"]) for team in view["players"]] == [5] * 6
    while not view["finished"]:
        team = view["players"][view["active_seat"]]
        year = songs[view["turn"]["qr_payload"]]["year"]
        slot = sum(card["year"] < year for card in team["timeline"])
        for member, move in zip(team["members"], [("place", slot), ("reveal",), ("next",)]):
            view = cli.json("move", match_id, *move, "--as", member["name"])["match"]
    assert view["winner_seats"] == list(range(6))
    assert "Guest 11 moves for Team F" in cli.run("match", "history", match_id).stdout


def test_a_member_is_removed_reassigned_or_leaves_without_their_team(cli):
    lobby = cli.json("match", "create", "--players", "Ann")
    match_id = lobby["match_id"]
    for name in ("Bo", "Cy", "Di"):
        cli.run("match", "join", lobby["join_code"], "--name", name, "--team", "Owls")
    assert "Owls is a team: Bo, Cy, Di" in cli.run("match", "preview", lobby["join_code"]).stdout
    cli.run("match", "start", match_id)
    cli.run("move", match_id, "remove", "bo")
    assert "Cy's new access token" in cli.run("match", "reassign", match_id, "Cy").stdout
    team = cli.json("move", match_id, "leave", "--as", "Di")["match"]["players"][1]
    assert [member["name"] for member in team["members"]] == ["Cy"] and not team["departed"]


def test_expert_with_rounds_a_take_back_and_a_pass_over(cli, songs):
    match_id = cli.json("match", "create", "--players", "Ann,Bo", "--mode", "expert",
                        "--rounds", 1)["match_id"]
    cli.run("match", "start", match_id)
    cli.run("move", match_id, "buy")
    view = cli.json("move", match_id, "take-back")["match"]
    assert [player["tokens"] for player in view["players"]] == [3, 3]
    song = songs[view["turn"]["qr_payload"]]
    cli.run("move", match_id, "place",
            int(view["players"][0]["timeline"][0]["year"] < song["year"]))
    cli.run("move", match_id, "guess", f"--title={song['title']}", f"--artist={song['artist']}",
            "--year", song["year"])
    cli.run("move", match_id, "reveal")
    cli.run("move", match_id, "next")
    view = cli.json("move", match_id, "pass-over")["match"]
    assert (view["end_reason"], view["winner_seats"]) == ("END_REASON_ROUNDS_PLAYED", [0])


def test_a_match_can_leave_out_the_songs_that_an_export_marks_as_explicit(cli):
    cli.run("deck", "import", "-", "--name", "marked",
            stdin="title,artist,year,explicit\n" + "".join(
                f"Song {n},Band {n},{1970 + n},{n % 2 == 0}\n" for n in range(20)))

    def songs_dealt(*flags):
        match_id = cli.json("match", "create", "--players", "Ann", "--deck", "marked",
                            *flags)["match_id"]
        return cli.json("match", "start", match_id)["match"]["cards_left"] + 2
    assert (songs_dealt(), songs_dealt("--exclude-explicit")) == (20, 10)
    cli.run("deck", "edit", "marked", "Song 19", "--explicit", "yes")
    assert songs_dealt("--exclude-explicit") == 9


def test_a_lost_connection_shows_on_another_replica_and_writes_no_row(start_stack, new_cli):
    stack = start_stack(replicas=2)
    ann, bo = (new_cli({**stack.client_env, "YEARWORM_SERVER": replica.address})
               for replica in stack.games)
    lobby = ann.json("match", "create", "--players", "Ann")
    match_id = lobby["match_id"]
    version = bo.json("match", "join", lobby["join_code"], "--name", "Bo")["match"]["version"]

    def watch(user):
        watcher = user.start("match", "watch", match_id, "--json")
        watcher.read_json()
        return watcher.process

    def is_away():
        return "A connection has gone (Bo)" in ann.run("match", "show", match_id).stdout

    watch(ann)
    watch(bo).kill()
    wait_until(is_away)
    watch(bo)
    wait_until(lambda: not is_away())
    assert ann.json("match", "show", match_id)["match"]["version"] == version
