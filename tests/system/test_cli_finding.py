"""Finding a match again: a home's own list, join codes, and the start of an id."""

import pytest

from harness.script_match import ScriptMatch

pytestmark = pytest.mark.usefixtures("known_deck")


@pytest.fixture
def player(new_cli, stack):
    """Has no admin token."""
    return new_cli({**stack.client_env, "YEARWORM_ADMIN_TOKEN": None})


def states(listing):
    return [(match["match_id"], match["finished"]) for match in listing]


def test_a_home_lists_what_it_created_joined_and_played_as_those_stand_now(cli, player):
    ScriptMatch(cli, "Stranger")
    deleted = ScriptMatch(player, "Bo").id
    created = ScriptMatch(player, "Bo").id
    joined = ScriptMatch(cli, "Ann", start=False)
    player.run("match", "join", joined.code, "--name", "Bo")
    played = player.lines("play", "Bo")[0]["match"]["match_id"]
    joined.start()
    joined.move("finish")
    rematch = cli.json("match", "rematch", joined.id)["match"]["match_id"]
    cli.run("admin", "delete", deleted)

    listing = player.lines("match", "list")
    assert states(listing) == [(played, False), (rematch, False), (joined.id, True),
                               (created, False)]
    updates = cli.lines("match", "history", joined.id)
    assert listing[2] == {
        "match_id": joined.id, "app": "", "group": "", "version": len(updates), "finished": True,
        "join_code": joined.code, "create_time": updates[0]["time"],
        "update_time": updates[-1]["time"], "started": True,
        "end_reason": "END_REASON_FINISHED_EARLY"}
    assert states(player.lines("match", "list", "--state", "finished")) == [(joined.id, True)]
    assert len(player.lines("match", "list", "--state", "unfinished", "--limit", 2)) == 2
    assert "Ann, Bo" in player.run("match", "list", "--state", "finished").stdout


def test_matches_on_another_server_are_pointed_to_and_not_asked_for(player, stack):
    ScriptMatch(player, "Bo")
    elsewhere = stack.game.address.replace("127.0.0.1", "localhost")
    done = player.run("match", "list", "--server", elsewhere)
    assert done.stdout == "" and f"--server {stack.game.address}" in done.stderr


def test_a_code_or_the_start_of_an_id_names_a_match(player):
    match = ScriptMatch(player, "Ann")
    for name in (match.code, match.code.lower().replace("-", " "), match.id[:1],
                 match.id[:8].upper(), match.id[:-1]):
        assert player.json("match", "show", name)["match"] == match.view
    player.run("move", match.id[:4], "place", 0)
    assert "Ann places" in player.run("match", "history", match.code).stdout
    assert player.json("play", "--resume", "--match", match.id[:4])["match"] == match.show()


def test_a_start_that_fits_several_matches_is_refused_and_they_are_named(player):
    by_start = {}
    while True:
        match_id = player.json("match", "create")["match_id"]
        if by_start.setdefault(match_id[0], match_id) != match_id:
            break
    error = player.refusal("match", "start", match_id[0])
    assert error["reason"] == "AMBIGUOUS_MATCH"
    assert match_id in error["message"] and by_start[match_id[0]] in error["message"]


def test_finding_someone_elses_match_does_not_open_it(cli, player, new_cli, stack):
    match = ScriptMatch(cli, "Ann")
    assert player.refusal("match", "show", match.code)["reason"] == "BAD_TOKEN"
    assert "match list" in player.refusal("match", "show", match.id[:13])["message"]
    operator = new_cli(stack.client_env)
    assert operator.json("match", "show", match.id[:13], "--admin")["match"] == match.view


def test_the_start_of_an_id_finds_a_rematch_that_someone_else_opened(cli, player):
    match = ScriptMatch(cli, "Ann", start=False)
    player.run("match", "join", match.code, "--name", "Bo")
    match.start()
    match.move("finish")
    rematch = cli.json("match", "rematch", match.id)["match"]
    assert player.json("match", "show", rematch["match_id"][:13])["match"] == rematch
