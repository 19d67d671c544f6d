"""The command line with an app's key: its decks, matches, groups and people."""

import uuid

import pytest

from harness.cli import Cli
from harness.script_match import ScriptMatch, import_deck
from harness.stack import Stack

KEYS = {"quiz": "the-secret-key-of-quiz", "rival": "the-secret-key-of-rival",
        "public": "the-public-key-of-quiz"}
SONGS = "title,artist,year\nAlpha,One,1970\nOmega,Two,1980\n"


@pytest.fixture(scope="module")
def apps(postgres, tmp_path_factory):
    keys = {"YEARWORM_APP_KEYS": f"quiz:{KEYS['quiz']},rival:{KEYS['rival']}",
            "YEARWORM_PUBLIC_APP_KEYS": f"quiz:{KEYS['public']}"}
    with Stack(postgres.create_database(), env=keys) as stack:
        import_deck(Cli(tmp_path_factory.mktemp("home"), stack.client_env))
        yield stack


@pytest.fixture
def user(apps, new_cli):
    """Makes a user with a new home, and the key that is named, if any."""
    return lambda key=None: new_cli({**apps.client_env, "YEARWORM_ADMIN_TOKEN": None,
                                     "YEARWORM_APP_KEY": KEYS.get(key)})


def ids(listing):
    return [match["match_id"] for match in listing]


def test_deck_commands_work_on_the_apps_own_decks_unless_an_admin_token_is_set(user, apps):
    quiz, admin = user("quiz"), {"YEARWORM_ADMIN_TOKEN": apps.admin_token}
    quiz.run("deck", "import", "-", "--name", "own", stdin=SONGS)
    rows = [line.split()[-2:] for line in quiz.run("deck", "list").stdout.splitlines()]
    assert ["quiz", "own"] in rows and ["(shared)", "builtin"] in rows
    assert len(quiz.lines("deck", "export", "own")) == 2
    assert user("rival").refusal("deck", "export", "own")["reason"] == "DECK_NOT_FOUND"
    quiz.refusal("deck", "export", "builtin")
    quiz.run("deck", "export", "builtin", env=admin)

    quiz.run("deck", "delete", "own")
    quiz.refusal("deck", "delete", "own")
    assert "erased its songs" in quiz.run("deck", "delete", "own", "--purge").stdout


def test_an_app_finds_reads_and_hosts_its_match_from_an_empty_home(user):
    match = ScriptMatch(user("quiz"), "Ann,Bo", "--group", "lounge", start=False)
    restarted = user("quiz")
    [listed] = restarted.lines("match", "list", "--group", "lounge", "--state", "unfinished")
    assert (listed["match_id"], listed["group"], listed["app"]) == (match.id, "lounge", "quiz")
    assert ids(restarted.lines("match", "list", "--limit", 1)) == [match.id]
    restarted.run("match", "start", match.id[:8])
    restarted.run("move", match.code, "place", 0, "--as", "Ann")
    assert restarted.json("match", "show", match.id[:13])["match"] == match.show()
    assert "Ann places" in restarted.run("match", "history", match.id).stdout
    assert not restarted.home.joinpath("groups").exists()

    request = ("match", "reissue-host-token", match.id, "--request-id", uuid.uuid4())
    assert restarted.json(*request) == restarted.json(*request)
    assert user().refusal("match", "show", match.id, "--token", match.token)["reason"] == (
        "PLAYER_DEPARTED")
    # The first home's only token is revoked, so its key takes over.
    assert match.move("finish")["finished"]


def test_another_app_sees_nothing_of_a_match_and_an_admin_token_sees_all(user, apps):
    match = ScriptMatch(user("quiz"), "Ann", "--group", "private")
    rival, admin = user("rival"), {"YEARWORM_ADMIN_TOKEN": apps.admin_token}
    for name in (match.id, match.id[:13], match.code):
        assert rival.refusal("match", "show", name)["reason"] == "MATCH_NOT_FOUND"
    assert rival.lines("match", "list") == rival.lines("match", "list", "--group", "private") == []
    assert match.id in ids(rival.lines("match", "list", env=admin))
    assert rival.json("match", "show", match.id[:13], env=admin)["match"] == match.view


def test_a_guest_with_a_key_of_their_own_reads_and_moves_by_their_token(user):
    match, guest = ScriptMatch(user("quiz"), "Ann", start=False), user("rival")
    guest.run("match", "join", match.code, "--name", "Bo")
    assert guest.json("match", "show", match.id)["match"] == match.show()
    assert guest.refusal("match", "start", match.id)["reason"] == "HOST_ONLY"


@pytest.mark.parametrize("group", ["fridays", "a name that is long enough to pass for a secret"])
def test_with_a_public_key_a_group_goes_by_the_homes_secret(user, group):
    page, neighbour = user("public"), user("public")
    match = ScriptMatch(page, "Ann", "--group", group)
    neighbour.run("match", "create", "--group", group)
    assert match.show()["match_id"] == match.id
    assert ids(page.lines("match", "list", "--group", group)) == [match.id]
    assert ids(page.lines("match", "list", "--saved")) == [match.id]
    error = page.refusal("match", "list")
    assert error["reason"] == "BAD_APP_KEY" and "--saved" in error["message"]
    assert user("quiz").lines("match", "list", "--group", group) == []
    page.run("group", "forget", group)


def test_a_person_is_found_seated_again_and_erased(user, apps):
    quiz = user("quiz")
    match = ScriptMatch(quiz, "Ann,Bo", "--person", "", "--person", "user-bo", "--group", "club",
                        start=False)
    join = ("match", "join", match.code, "--name", "Cyrilla", "--person", "user-cy")
    assert user().refusal(*join)["reason"] == "BAD_APP_KEY"
    quiz.run(*join)
    assert quiz.json("match", "show", match.id)["people"] == [
        {"player_id": 2, "person_id": "user-bo"}, {"player_id": 3, "person_id": "user-cy"}]
    assert 'Bo is the person "user-bo".' in quiz.run("match", "show", match.id).stdout
    assert ids(quiz.lines("person", "matches", "user-cy", "--state", "unfinished")) == [match.id]

    quiz.run("match", "update", match.id, "--first", "Cyrilla", "--challenge-window-seconds", 0)
    match.start()
    token = quiz.json("match", "reassign", match.id, "--person", "user-cy",
                      "--request-id", uuid.uuid4())["access_token"]
    user().run("move", match.id, "place", 0, "--token", token)
    match.move("guess", "--title", "Telltale", "--as", "Cyrilla", "--request-id", "first")
    match.move("reveal", "--as", "Cyrilla")
    match.move("finish")
    [standing] = quiz.lines("person", "standings", "user-cy")
    assert (standing["name"], standing["group"], standing["matches"]) == ("Cyrilla", "club", 1)

    erase = ("person", "erase", "user-cy")
    assert quiz.refusal(*erase, env={"YEARWORM_ADMIN_TOKEN": apps.admin_token})["reason"] == (
        "BAD_APP_KEY")
    assert user("rival").json(*erase) == {"matches": 0}
    assert quiz.json(*erase) == {"matches": 1}
    assert quiz.lines("person", "matches", "user-cy") == []
    left = "".join(quiz.run(*command).stdout for command in (
        ("match", "show", match.id), ("match", "history", match.id), ("match", "list", "--saved"),
        ("group", "standings", "club")))
    left += "".join(path.read_text() for path in quiz.home.rglob("*") if path.is_file())
    assert "Bo" in left
    assert [word for word in ("Cyrilla", "user-cy", "Telltale") if word in left] == []
