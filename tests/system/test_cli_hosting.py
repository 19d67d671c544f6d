"""The host's commands for playing with strangers."""

import uuid

import pytest

from harness.script_match import ScriptMatch

pytestmark = pytest.mark.usefixtures("known_deck")


@pytest.fixture
def match(cli):
    return ScriptMatch(cli, "Ann", start=False)


@pytest.fixture
def guest(new_cli, stack):
    return new_cli({**stack.client_env, "YEARWORM_ADMIN_TOKEN": None})


def test_a_lobby_can_be_previewed_until_it_is_locked(cli, match, guest):
    assert guest.json("match", "preview", match.code)["player_names"] == ["Ann"]
    assert "1 player: Ann." in guest.run("match", "preview", match.code).stdout
    assert match.show()["version"] == 1

    assert "is locked" in cli.run("match", "lock", match.id).stdout
    page = guest.run("match", "preview", match.code).stdout
    assert "is locked" in page and "Ann" not in page
    assert guest.refusal("match", "join", match.code, "--name", "Bo")["reason"] == "MATCH_LOCKED"
    cli.run("match", "unlock", match.code)
    guest.run("match", "join", match.code, "--name", "Bo")
    story = cli.run("match", "history", match.id).stdout
    assert "The host locks the match" in story and "The host unlocks the match." in story


def test_saved_tokens_outlast_a_change_of_code(cli, match, guest):
    guest.run("match", "join", match.code, "--name", "Bo")
    code = cli.json("match", "change-code", match.id)["match"]["join_code"]
    assert guest.refusal("match", "show", match.code)["reason"] == "MATCH_NOT_FOUND"
    assert f"changes the join code to {code}." in guest.run("match", "history", code).stdout
    assert guest.json("match", "list")["join_code"] == code


def test_a_player_is_revoked_by_name_and_a_spectator_by_the_number_in_the_history(cli, match,
                                                                                  guest):
    guest.run("match", "join", match.code, "--name", "Bo")
    guest.run("match", "join", match.code, "--spectate")
    assert cli.refusal("match", "revoke", match.id, "Ann")["reason"] == "OWN_TOKEN"
    cli.run("match", "revoke", match.id, "bo")
    story = guest.run("match", "history", match.id).stdout
    assert "access id 2 (Bo) is revoked." in story and "spectator joins, with access id 3." in story
    cli.run("match", "revoke", match.id, "--access-id", 3)
    assert guest.refusal("match", "show", match.id)["reason"] == "PLAYER_DEPARTED"
    assert guest.lines("match", "list") == []


def test_handing_the_hosts_role_on_can_be_retried_though_the_host_has_changed(cli, match):
    cli.run("match", "join", match.code, "--name", "Bo")
    request = ("match", "transfer-host", match.id, "Bo", "--request-id", "first")
    assert cli.json(*request) == cli.json(*request)
    assert match.start()["host_access_id"] == 2
    assert "The match has a new host (Bo)." in cli.run("match", "history", match.id).stdout


def test_a_reissued_host_token_is_saved_for_every_later_command(cli, guest):
    match_id = cli.lines("play", "Ann", "Bo", stdin="place 0\n")[0]["match"]["match_id"]
    token = cli.json("match", "reissue-host-token", match_id)["access_token"]
    assert guest.json("match", "lock", match_id, "--token", token)["match"]["locked"]
    cli.run("move", match_id, "reveal")
    assert cli.lines("play", "--resume", stdin="finish\n")[-1]["match"]["finished"]
    cli.run("match", "rematch", match_id)


def test_only_the_host_finishes_if_the_match_says_so(cli, match, guest):
    guest.run("match", "join", match.code, "--name", "Bo")
    cli.run("match", "update", match.id, "--host-only-finish")
    match.start()
    assert guest.refusal("move", match.id, "finish")["reason"] == "HOST_ONLY"
    assert match.move("finish")["finished"]


def test_a_reassignment_that_is_retried_after_the_seats_closed_up_gives_the_same_token(cli, match):
    for name in ("Bo", "Cy"):
        cli.run("match", "join", match.code, "--name", name)
    request = ("match", "reassign", match.id, "Cy", "--request-id", uuid.uuid4())
    first = cli.json(*request)
    match.move("remove", "Bo")
    assert cli.json(*request) == first


def test_a_removal_that_lands_after_the_seats_closed_up_takes_the_player_who_was_named(cli, match,
                                                                                       guest):
    guest.run("match", "join", match.code, "--name", "Bo")
    cli.run("match", "join", match.code, "--name", "Cy", "--name", "Di")
    request = ("move", match.id, "remove", "Cy", "--as", "Bo", "--request-id", "first")
    assert guest.refusal(*request)["reason"] == "HOST_ONLY"
    match.move("leave", "--as", "Ann")
    assert [player["name"] for player in guest.json(*request)["match"]["players"]] == ["Bo", "Di"]


def test_an_operator_erases_a_name_and_a_watch_goes_on(cli, match, guest):
    guest.run("match", "join", match.code, "--name", "Borislav")
    watch = guest.start("match", "watch", match.id, "--json")
    watch.read_json()
    assert cli.refusal("admin", "erase", match.id[:8], "Borislav")["reason"] == "MATCH_NOT_FOUND"
    assert cli.json("admin", "erase", match.id, "borislav") == {"matches": 1}
    while not (update := watch.read_json())["snapshot"]:
        pass
    assert update["match"]["players"][1]["erased"]
    match.start()
    while watch.read_json()["version"] < match.view["version"]:
        pass
    story = guest.run("match", "history", match.id).stdout
    assert "Borislav" not in story and "name and guesses are erased." in story
